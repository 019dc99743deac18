"""This module tells which standard modules an engine may load ahead, unnoticed by an entry."""

import re

from harness.run.runtime import Runtime

# Importing these prints nothing, reads nothing, and keeps no state that a fork would share;
# `random` reseeds itself after a fork.
_QUIET_MODULES = frozenset(
    """
    array ast base64 binascii bisect bz2 calendar cmath codecs collections copy datetime decimal
    difflib enum fnmatch fractions functools gzip hashlib heapq io itertools json keyword lzma
    math numbers operator os pprint random re statistics string struct sys textwrap time typing
    unicodedata zlib
    """.split()  # noqa: SIM905
)
_IMPORT = re.compile(
    rb"(?:#[^\r\n]*|from +(\w+) +import[\w*, ]+|import +([\w, ]+)|)(?: *; *| *[\r\n]|\Z)"
)
_WARNING = re.compile(rb"entry\.py:\d+: SyntaxWarning: ")
_ALWAYS_LOADED = ("os", "sys")


def leading_imports(source: bytes) -> tuple[str, ...]:
    """List the standard modules that a source imports before it does anything else."""
    modules: list[str] = []
    position = 0
    while position < len(source):
        statement = _IMPORT.match(source, position)
        if statement is None:
            break
        position = statement.end()
        for name in _modules_in(statement):
            if name not in _QUIET_MODULES:
                return tuple(modules)
            if name not in modules and name not in _ALWAYS_LOADED:
                modules.append(name)
    return tuple(modules)


def warning_imports(runtime: Runtime, stderr: bytes) -> tuple[str, ...]:
    """List what CPython, from 3.13, imports to warn of `1if` before the first instruction."""
    if not runtime.is_python or not _WARNING.match(stderr):
        return ()
    minor = int(runtime.version.split(".")[1])
    if minor < 13:
        return ()
    return "warnings", "linecache", "tokenize"


def _modules_in(statement: re.Match[bytes]) -> list[str]:
    """List the modules that one statement names. A comment or a blank line names none."""
    clauses = statement[1] or statement[2] or b""
    return [clause.split()[0].decode() for clause in clauses.split(b",") if clause.strip()]
