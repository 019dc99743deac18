"""This folder turns the facts of runs into verdicts, and remembers them.

`PuzzleJudge` holds all the rules, and runs on any `Engine`. `Judge` is a session on this machine:
it adds the cache, the threads and the engine that starts processes.
"""
