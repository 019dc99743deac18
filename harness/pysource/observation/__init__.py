"""This folder is the one analysis of what a program can observe of itself.

A change that the program can observe may change what it prints, however harmless it looks.
`Observation` makes the analysis from the words in `vocabulary`. It asks `files` which uses of a
module or of `open` can reach the source, and `outside` which code comes from the input.
`FixedNames` goes on from there to the single variables that must keep their names.
"""
