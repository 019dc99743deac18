"""This folder makes a Python source shorter. It runs nothing, and knows of no puzzle.

A text goes in, with a `Goal` that says how to score it and a way to test it, and steps come out.

    openings   takes the steps that come first: layout, literals and names
    moves      lists what the table in `rewrites/` can do to one text
    search     combines moves, and keeps those that pass the test
    lessons    reduces what a search found to the steps of the net change
    deflate/   packs a text into a file that unpacks and runs it
    hints, tips   show a golfer what could go, with no test at all; `misuse` vets a tip
"""
