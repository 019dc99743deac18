"""This module knows what the Python of code.golf cannot run.

The site takes an answer as UTF-8 text. Its `langs/python/Dockerfile` builds CPython with no
library for compression, databases or encryption, and then removes some more modules.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from harness.puzzle.rules import Rules
from harness.pysource.packed import CannotUnpack, unpack
from harness.pysource.syntax import parse

_ADDRESS = re.compile(r"https?://(www\.)?code\.golf(/|$)", re.IGNORECASE)
_REMOVED = "zlib binascii unittest tkinter turtle turtledemo idlelib ensurepip pydoc_data"
_NOT_BUILT = "bz2 lzma compression ctypes sqlite3 ssl curses readline"
_NEED_ONE_OF_THOSE = """
    base64 gzip zipfile zipapp secrets plistlib doctest pydoc smtplib imaplib mailbox xmlrpc
"""
_MISSING_MODULES = frozenset(f"{_REMOVED} {_NOT_BUILT} {_NEED_ONE_OF_THOSE}".split())


def is_from_code_golf(rules: Rules) -> bool:
    return _ADDRESS.match(rules.source or "") is not None


def why_it_cannot_run(source: bytes) -> str | None:
    """Return a clause that says why code.golf cannot run a source, or None if it can."""
    try:
        texts = [source.decode()]
    except UnicodeDecodeError:
        return "it is not UTF-8"
    with suppress(CannotUnpack):
        texts.append(unpack(source))
    for text in texts:
        for module in _imported_by(text):
            if module.partition(".")[0] in _MISSING_MODULES:
                return f"it imports {module}"
    return None


def _imported_by(text: str) -> Iterator[str]:
    for node in ast.walk(parse(text) or ast.Module([], [])):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module)):
                yield module
            case ast.Call(ast.Name("__import__"), [ast.Constant(str(module)), *_]):
                yield module
