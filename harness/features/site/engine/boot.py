"""This module readies a runner's CPython for an entry, and then removes its own traces.

It lies beside a copy of `harness/run/inside`, where nothing else of the harness can be imported.
"""

import os
import sys

_FOLDER = os.path.dirname(__file__)
_entrys_modules: set[str] = set()


def warm_up(words: bytes) -> None:
    """Import what all the runs of one setup need. The interpreter is copied after this.

    The words are `driver` or `program`, the hash seed, and the modules that an entry imports.
    """
    role, hash_seed, *modules = words.decode().split()
    os.environ["PYTHONHASHSEED"] = hash_seed
    for name in modules:
        __import__(name)
    _entrys_modules.update(sys.modules)
    if role == "driver":
        __import__("inside.driver").driver.warm_up()


def begin(words: bytes) -> None:
    """Make a fresh copy of the interpreter what `python entry.py` would be before its first line.

    The words are divided by NUL. The first is the task, and the others are the entry's arguments.
    """
    task, *arguments = words.decode().split("\0")
    sys.argv += arguments
    sys.orig_argv += arguments
    if task != "program":
        __import__("inside").prepare("function" in task, "hidden" in task)
    if "random" in _entrys_modules:
        sys.modules["random"].seed()  # Otherwise every copy would draw the same numbers.
    for name in set(sys.modules) - _entrys_modules:
        del sys.modules[name]
    del sys.modules[__name__]
    sys.path.remove(_FOLDER)
