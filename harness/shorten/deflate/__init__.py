"""This folder packs a source into a shorter file that unpacks and runs it.

`compress` searches among the `spelling`s of the source, some of which are `tweaks` of its text.
`block` and `huffman` encode a spelling, and `wrappers` put the stream into a program.
"""
