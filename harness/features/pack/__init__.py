"""This folder puts the shortener to work on entries, for `pack` and for `count`.

saving     `pack`: reads the file, and writes the result without losing anything
pack       judges the entry, and says which steps the puzzle's cases can vouch for
given      takes the entry's text out of its wrapper or its encoding
schedule   shares out the time and the `workers`, with a `screen` for quick tests
finalists  has what is found judged in full
teaching   lists the steps to the winner
code_golf  knows what code.golf cannot run

counting   `count`: reads the file
coaching   finds its hints and tips, among them those about its `characters`
free_bytes finds the hints about layout, which `check` counts too
"""
