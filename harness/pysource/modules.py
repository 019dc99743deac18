"""This module knows what is in some modules of the standard library."""

from functools import cache
from importlib import import_module

_PURE = """
    array ast base64 binascii bisect calendar cmath collections colorsys copy datetime decimal
    difflib enum fractions functools graphlib hashlib heapq html itertools json keyword math numbers
    operator queue random re statistics string struct textwrap time typing unicodedata zlib
"""
PURE_MODULES = frozenset(_PURE.split())
"""These reach no file."""
QUIET_MODULES = PURE_MODULES | {"os", "sys"}
"""Importing one of these does nothing but define names."""

_ALSO_LISTED = {"os.path", "posixpath", "io", "codecs", "fileinput", "csv", "fnmatch", "pprint"}
_ALSO_LISTED |= {"collections.abc", "urllib.parse", "dataclasses", "abc", "contextlib", "shlex"}


@cache
def exports(module: str) -> frozenset[str] | None:
    """Return the names that `from module import*` defines, or None if they are not known."""
    if module not in QUIET_MODULES | _ALSO_LISTED:
        return None
    try:
        loaded = import_module(module)
    except ImportError:
        return None
    public = [name for name in dir(loaded) if not name.startswith("_")]
    return frozenset(getattr(loaded, "__all__", public))


def is_exported(module: str, name: str) -> bool:
    return name in (exports(module) or ())
