"""This module recognises a packed source and decodes it, without running it."""

import ast
import codecs
import re
from collections.abc import Iterator
from importlib import import_module
from operator import add, xor
from typing import Any

from harness.pysource.encoding import declared_encoding, source_text
from harness.pysource.modules import exports
from harness.pysource.syntax import parse

MOST_UNPACKED_KIB = 1024
COMPRESSORS = ("zlib", "gzip", "bz2", "lzma")

_MOST_BYTES = MOST_UNPACKED_KIB << 10
_MOST_LAYERS = 8
_MOST_STEPS = 32
_RUNS = re.compile(rb"exec|eval")
_DECODES = re.compile(rb"decompress|bytes|bytearray|fromhex|(?:en|de)code")
_BASE_N = ("a85decode", "b85decode", "b64decode", "b32decode", "b16decode")
_UNKNOWN = "it is packed in a way that only running it would undo"
_TOO_LARGE = f"it unpacks to more than the limit of {MOST_UNPACKED_KIB:,} KiB"


class CannotUnpack(Exception):
    """Its message says why a source cannot be unpacked."""


def is_packed(source: bytes) -> bool:
    """Tell whether a source runs code that it holds compressed or encoded. It decodes nothing."""
    return _wrapper(source) is not None


def unpack(source: bytes) -> str:
    """Return the innermost source of a packed one, or raise CannotUnpack."""
    for _ in range(_MOST_LAYERS):
        wrapper = _wrapper(source)
        if wrapper is None:
            return _text(source)
        source = wrapper.contents()
    raise CannotUnpack(f"it is packed more than {_MOST_LAYERS - 1} times over")


def plain(file: bytes) -> str:
    """Return the code in a packed file, after whatever its wrapper imports for it.

    It raises CannotUnpack as `unpack` does.
    """
    inner = unpack(file)
    wrapper = _wrapper(file)
    if wrapper is None:
        return inner
    words = set(re.findall(r"\w+", inner))
    lines = []
    for node in wrapper.tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [each for each in node.names if _is_for_inner_code(node, each, words)]
            if node.names:
                lines.append(ast.unparse(node).replace(", ", ","))
    return "\n".join([*lines, inner])


def only_unpacks(file: bytes) -> bool:
    """Tell whether a packed file does nothing but what its `plain` text does.

    It raises CannotUnpack as `unpack` does.
    """
    inner_words = set(re.findall(r"\w+", unpack(file)))
    wrapper, is_outermost = _wrapper(file), True
    while wrapper:
        for statement in wrapper.tree.body:
            match statement:
                case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                    is_needed = any(_is_for_inner_code(statement, a, inner_words) for a in aliases)
                    is_idle = is_outermost or not is_needed
                case ast.Assign([ast.Name(name)], ast.Constant()):
                    is_idle = name not in inner_words
                case ast.Expr(ast.Call(ast.Name("exec"), [code], [])):
                    is_idle = code in wrapper.payloads
                case _:
                    is_idle = False
            if not is_idle:
                return False
        wrapper, is_outermost = _wrapper(wrapper.contents()), False
    return True


def _is_for_inner_code(statement: ast.AST, alias: ast.alias, inner_words: set[str]) -> bool:
    if alias.name == "*":
        module = getattr(statement, "module", "")
        return module not in COMPRESSORS or not inner_words.isdisjoint(exports(module) or ())
    return (alias.asname or alias.name).partition(".")[0] in inner_words


def _text(source: bytes) -> str:
    return source_text(source, declared_encoding(source))


def _wrapper(source: bytes) -> "_Wrapper | None":
    if not _RUNS.search(source) or not _DECODES.search(source):
        return None
    tree = parse(_text(source))
    if tree is None:
        return None
    wrapper = _Wrapper(tree, source)
    if not wrapper.payloads:
        return None
    return wrapper


class _Wrapper:
    """A wrapper follows what `exec` is given back to a literal, one decoding step at a time."""

    def __init__(self, tree: ast.Module, source: bytes) -> None:
        self.tree = tree
        self._source = source
        self._values: dict[str, ast.expr] = {}
        self._imports: dict[str, str] = {}
        self._starred: list[str] = []
        run = []
        for node in ast.walk(tree):
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self._values[name] = value
                case ast.Import(aliases):
                    self._imports |= {each.asname or each.name: each.name for each in aliases}
                case ast.ImportFrom(str(module), [ast.alias("*")]):
                    self._starred.append(module)
                case ast.ImportFrom(module, aliases):
                    self._imports |= {a.asname or a.name: f"{module}.{a.name}" for a in aliases}
                case ast.Call(ast.Name("exec" | "eval"), [code, *_]):
                    run.append(code)
        self.payloads = [code for code in run if self._is_encoded(code)]

    def contents(self) -> bytes:
        if len(self.payloads) > 1:
            raise CannotUnpack(_UNKNOWN)
        *steps, (_, origin) = self._steps(self.payloads[0])
        value = self._origin(origin)
        try:
            for name, node in reversed(steps):
                value = _take_step(name, node, value)
                if len(value) > _MOST_BYTES:
                    raise CannotUnpack(_TOO_LARGE)
            if isinstance(value, str):
                return value.encode()
            return bytes(value)
        except CannotUnpack:
            raise
        except Exception as error:  # Each decoder has errors of its own.
            raise CannotUnpack("its packed data cannot be decoded") from error

    def _is_encoded(self, code: ast.expr) -> bool:
        *steps, (_, origin) = self._steps(code)
        data, names = self._origin(origin), {name.rpartition(".")[2] for name, _ in steps}
        if data is None:
            return False
        if names & {"decompress", "fromhex", *_BASE_N}:
            return True
        # Merely encoding plain code, as in `exec("f()".encode())`, hides nothing.
        is_disguised = "each" in names or not data.isascii()
        return is_disguised and bool(names & {"bytes", "bytearray", "encode"})

    def _steps(self, node: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        """Yield what is done to the data, outermost first, and last where it comes from."""
        for _ in range(_MOST_STEPS):
            match node:
                case ast.Name(name) if name in self._values:
                    node = self._values[name]
                    continue
                case ast.Subscript(inner):
                    yield "slice", node
                case ast.Call(ast.Attribute(inner, "encode" | "decode" as method)):
                    yield method, node
                case ast.Call(ast.Name("map"), [ast.Name("ord"), inner]):
                    yield "ord", node
                case ast.Call(function, [inner, *_]):
                    yield self._function_name(function), node
                case ast.GeneratorExp(_, [loop, *_]) | ast.ListComp(_, [loop, *_]):
                    inner = loop.iter
                    yield "each", node
                case _:
                    break
            node = inner
        yield "", node

    def _origin(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(str(data) | bytes(data)):
                return data
            case ast.Call(ast.Attribute(ast.Call(ast.Name("open"), [ast.Name("__file__"), *_]))):
                return self._source
        return None

    def _function_name(self, function: ast.expr) -> str:
        match function:
            case ast.Name("decompress") if "decompress" not in self._imports:
                modules = [module for module in self._starred if module in COMPRESSORS]
                return ".".join([*modules[-1:], "decompress"])
            case ast.Name(name):
                return self._imports.get(name, name)
            case ast.Attribute(ast.Name(module), name):
                return f"{self._imports.get(module, module)}.{name}"
            case ast.Attribute(ast.Call(ast.Name("__import__"), [ast.Constant(str(module))]), name):
                return f"{module}.{name}"
        return ""


def _take_step(name: str, node: ast.expr, value: Any) -> Any:
    module, _, function = name.rpartition(".")
    match node, function:
        case ast.Subscript(_, ast.Slice(lower, upper, step)), _:
            return value[_bound(lower) : _bound(upper) : _bound(step)]
        case _, "ord":
            return value.encode("latin-1")
        case ast.Call(_, arguments), "encode" | "decode" if not module:
            return getattr(value, function)(_encoding(arguments))
        case ast.Call(_, [_]), "bytes" | "bytearray":
            return bytes(value)
        case ast.Call(_, [_, *arguments]), "bytes" | "bytearray":
            return value.encode(_encoding(arguments))
        case ast.Call(_, [_, _, *_] as arguments), "str":
            return value.decode(_encoding(arguments[1:]))
        case _, "each":
            return _remainders(node, value)
        case _, "fromhex":
            return bytes.fromhex(value)
        case _ if function in _BASE_N:
            return getattr(import_module("base64"), function)(value)
        case ast.Call(_, [_, *arguments], keywords), "decompress" if module in COMPRESSORS:
            return _decompress(module, value, [*arguments, *(each.value for each in keywords)])
    raise CannotUnpack(_UNKNOWN)


def _bound(node: ast.expr | None) -> Any:
    if node is None:
        return None
    return ast.literal_eval(node)


def _remainders(node: ast.expr, text: str) -> bytes:
    """Undo the 3:1 packer, which is `ord(c)%i+32for c in'…'for i in b'efg'`."""
    match node:
        case ast.GeneratorExp(
            ast.BinOp(remainder, ast.Add() | ast.BitXor() as operator, ast.Constant(int(key))),
            [
                ast.comprehension(ast.Name(char), _, []),
                ast.comprehension(ast.Name(modulus), ast.Constant(bytes(moduli)), []),
            ],
        ) if ast.unparse(remainder) == f"ord({char}) % {modulus}":
            if len(text) * len(moduli) > _MOST_BYTES:
                raise CannotUnpack(_TOO_LARGE)
            shift = add if isinstance(operator, ast.Add) else xor
            return bytes(shift(ord(each) % by, key) for each in text for by in moduli)
    raise CannotUnpack(_UNKNOWN)


def _encoding(arguments: list[ast.expr]) -> str:
    if not arguments:
        return "utf-8"
    name = codecs.lookup(ast.literal_eval(arguments[0])).name
    if not name.startswith(("utf", "iso8859", "cp", "ascii")):
        raise CannotUnpack(_UNKNOWN)
    return name


def _decompress(module: str, data: bytes, arguments: list[ast.expr]) -> bytes:
    """Decompress, but stop just past the limit, so that a bomb costs nothing."""
    if module == "lzma":
        decoder = import_module("lzma").LZMADecompressor(memlimit=128 << 20)
    elif module == "bz2":
        decoder = import_module("bz2").BZ2Decompressor()
    else:
        # A negative window, as `-9` or `~9`, means no header. 47 reads zlib's or gzip's.
        is_bare = bool(arguments) and isinstance(arguments[0], ast.UnaryOp)
        decoder = import_module("zlib").decompressobj(-15 if is_bare else 47)
    unpacked: bytes = decoder.decompress(data, _MOST_BYTES + 1)
    if len(unpacked) <= _MOST_BYTES and not decoder.eof:
        raise EOFError
    return unpacked
