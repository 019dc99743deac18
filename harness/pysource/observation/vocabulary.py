"""This module lists the words by which a program can look at itself, and what each shows it."""

import re
from enum import Flag, auto
from functools import lru_cache

from harness.pysource.modules import PURE_MODULES


class Sees(Flag):
    """A program that sees one of these things can notice a change to it."""

    NOTHING = 0
    STRUCTURE = auto()
    """It can tell two ways of working out a value apart, as by `id` or an error's words."""
    NAMES = auto()
    """It can reach any of its names."""
    SOURCE = auto()
    """It can read its own text, where every space can matter."""
    EVERYTHING = STRUCTURE | NAMES | SOURCE


RUNS_CODE = frozenset({"exec", "eval"})
LISTS_NAMES = frozenset({"vars", "locals", "globals", "dir"})
LOOKS_UP_NAMES = RUNS_CODE | LISTS_NAMES | {"getattr", "__import__"}
TAKES_TEXT_FOR_CODE = RUNS_CODE | {"compile", "getattr", "globals", "vars", "attrgetter"}
SHOWS_A_FUNCTIONS_NAME = ("__name__", "__qualname__")

INPUTS = frozenset(
    {"input", "open", "stdin", "__stdin__", "argv", "orig_argv", "read", "fdopen", "environ"}
)
"""Text from outside comes into a program by one of these, or as a function's argument."""
STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/fd/0", "/dev/fd/1")

NAMELESS_ERRORS = frozenset(
    {"ValueError", "KeyError", "IndexError", "EOFError", "ZeroDivisionError"}
)
"""The message of any other error may have a variable's name in it."""
_CALLERS = """
    map filter sorted sort min max reduce accumulate starmap sub groupby takewhile dropwhile
    cmp_to_key cache lru_cache
"""
CALLERS = frozenset(_CALLERS.split())
"""These call a function, or wrap it, and never show its name."""

_BUILTINS = {
    Sees.EVERYTHING: "help|breakpoint|__loader__|__builtins__",
    Sees.SOURCE: "__spec__",
    Sees.NAMES: "compile|__annotations__|__file__",
    Sees.STRUCTURE: "|".join(
        [*LOOKS_UP_NAMES, "setattr|id|__doc__|StopIteration|RuntimeError|NameError"]
    ),
}
_ATTRIBUTES = {
    Sees.EVERYTHING: (
        "__(code|traceback|globals|self)__|_getframe|(f|gi|cr|ag)_(code|frame)"
        "|exc_info|excepthook|modules|set(trace|profile)"
    ),
    Sees.SOURCE: (
        r"__(builtins|loader|spec|subclasses)__|_current_frames|\w+hook|monitoring|meta_path"
        r"|(f|co|tb)_(frame|\w*line\w*|lnotab|positions)|_?os|_?sys|builtins|open|FileIO"
    ),
    Sees.NAMES: (
        "__(annotations|annotate|kwdefaults|getattribute|reduce|reduce_ex)__|f_(locals|globals)"
        "|exception|attrgetter|methodcaller|import_module|get_type_hints"
    ),
    Sees.STRUCTURE: "__(dict|doc|defaults|name|qualname|sizeof)__|getsizeof|getrefcount",
}

_PRYING_MODULES = """
    inspect dis traceback gc pdb code timeit doctest unittest pickle builtins __main__ linecache
    cProfile trace annotationlib logging asyncio pydoc
"""
PRYING_MODULES = frozenset(_PRYING_MODULES.split())
"""With any of these a program can see everything."""

_HARMLESS_MODULES = """
    sys this threading resource __future__ pprint dataclasses abc ipaddress contextlib contextvars
    csv errno fnmatch getopt hmac locale quopri reprlib sched secrets stat stringprep token types
    uuid weakref atexit signal urllib.parse email.utils xml.sax.saxutils http.HTTPStatus tomllib
"""
_PATH_MEMBERS = """
    basename commonpath commonprefix dirname isabs join normcase normpath relpath split splitdrive
    splitext splitroot sep extsep altsep pathsep curdir pardir abspath realpath expanduser
    expandvars exists lexists isdir isfile islink
"""
_HARMLESS_MEMBERS = {
    "os": "read write close fdopen _exit urandom environ getenv getcwd strerror fspath fsencode "
    "fsdecode name linesep sep extsep pathsep curdir pardir",
    "os.path": _PATH_MEMBERS,
    "posixpath": _PATH_MEMBERS,
    "ntpath": _PATH_MEMBERS,
    "pathlib": "PurePath PurePosixPath PureWindowsPath",
    "io": "StringIO BytesIO TextIOWrapper BufferedReader BufferedWriter",
    "codecs": "encode decode lookup escape_decode escape_encode",
    "gzip": "compress decompress",
    "bz2": "compress decompress",
    "lzma": "compress decompress",
    "shlex": "split join quote",
    "tokenize": "generate_tokens untokenize tok_name",
    "zoneinfo": "ZoneInfo available_timezones",
    "xml.etree.ElementTree": "fromstring tostring XML Element SubElement",
    "warnings": "filterwarnings simplefilter",
}
_HARMLESS_PATHS = PURE_MODULES | {*_HARMLESS_MODULES.split()}
_HARMLESS_PATHS |= {
    f"{module}.{member}"
    for module, members in _HARMLESS_MEMBERS.items()
    for member in members.split()
}


@lru_cache(maxsize=4096)
def shown_by_builtin(name: str) -> Sees:
    return _look_up(name, _BUILTINS)


@lru_cache(maxsize=4096)
def shown_by_attribute(name: str) -> Sees:
    """Say what an attribute of this name can show, whatever object or module has it."""
    return _look_up(name, _ATTRIBUTES)


def is_harmless(path: str) -> bool:
    """Tell whether a module or its member, such as `os.path.join`, is known to reach no file."""
    while path and path not in _HARMLESS_PATHS:
        path = path.rpartition(".")[0]
    return bool(path)


def _look_up(name: str, table: dict[Sees, str]) -> Sees:
    for sees, pattern in table.items():
        if re.fullmatch(pattern, name):
            return sees
    return Sees.NOTHING
