"""Whether a program may see its own text, where every space can matter."""

import ast
import re

from harness.pysource.scopes import Scopes, Variable
from harness.pysource.syntax import identifiers, parse

PURE_MODULES = frozenset(
    re.findall(
        r"\w+",
        "array base64 binascii bisect calendar cmath collections colorsys copy datetime decimal "
        "difflib enum fractions functools graphlib hashlib heapq html itertools json keyword math "
        "numbers operator queue random re statistics string struct textwrap time typing "
        "unicodedata zlib",
    )
)
"""They reach no file, and importing one only defines names. Any other might do anything."""

_HARMLESS_MODULES = PURE_MODULES | {"sys", "this", "threading", "resource", "__future__"}
_HARMLESS_MODULES |= {"pprint", "dataclasses", "abc", "ipaddress"}
_HARMLESS_MEMBERS = {
    "os": {"read", "write", "close", "fdopen", "linesep", "sep", "_exit", "urandom", "environ"},
    "io": {"StringIO", "BytesIO", "TextIOWrapper"},
    "codecs": {"encode", "decode"},
    "fileinput": {"input"},
}
_BUILTINS = "help|breakpoint|__loader__|__spec__|__builtins__"
_MEMBERS = (
    r"__(code|traceback|globals|builtins|loader|spec|self|subclasses)__|_getframe|_current_frames"
    r"|(f|co|tb|gi|cr|ag)_(code|frame|\w*line\w*|lnotab|positions)|exc_info|\w+hook|modules"
    r"|set(trace|profile)|monitoring|meta_path|_?os|_?sys|builtins|open|FileIO"
)
_LOOKS_UP_TEXT = {"exec", "eval", "compile", "getattr", "globals", "vars", "attrgetter"}
_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/fd/0", "/dev/fd/1")


def may_read_itself(tree: ast.Module) -> bool:
    try:
        return _Reader(tree).may_read()
    except RecursionError:
        return True


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self._tree, self._scopes = tree, Scopes(tree)
        self._globals = self._scopes.module.variables
        self._parent = {each: n for n in ast.walk(tree) for each in ast.iter_child_nodes(n)}

    def may_read(self) -> bool:
        stars = {
            n.module
            for n in self._parent
            if isinstance(n, ast.ImportFrom) and "*" in identifiers(n)
        }
        for name, variable in self._globals.items():
            reads = [use.node for use in variable.uses if use.role == "read" and use.is_early]
            if name == "open" and not all(map(self._opens_a_stream, reads)):
                return True
            if name == "__import__" and not all(map(self._imports_harmlessly, reads)):
                return True
            if reads and re.fullmatch(_BUILTINS, name):
                return True
            if reads and name != "open" and any(_is_unsafe(str(each), name) for each in stars):
                return True
        if any(map(self._is_suspect, self._parent)):
            return True
        texts = [n.value for n in self._parent if isinstance(n, ast.Constant)]
        words = identifiers(self._tree)
        # The type of a stream opens files too.
        has_its_name = "__file__" in words or any(map(_names_a_source, texts))
        if has_its_name and words & {*_LOOKS_UP_TEXT, "type", "__class__"}:
            return True
        return bool(words & _LOOKS_UP_TEXT) and any(map(_text_may_read, texts))

    def _is_suspect(self, node: ast.AST) -> bool:
        match node, self._parent[node]:
            case ast.Attribute(_, "stderr", ast.Store()), _:
                return True  # A traceback, which quotes the source, becomes output.
            case ast.Attribute(_, name), _:
                return bool(re.fullmatch(_MEMBERS, name))
            case ast.alias(name), ast.ImportFrom(module):
                is_known = module in _HARMLESS_MODULES or module in _HARMLESS_MEMBERS
                if module == "fileinput" and name in ("input", "*"):
                    named = self._scopes.variable_of.get(node) or self._globals.get("input")
                    return named is not None and not all(map(self._reads_input, _reads(named)))
                return not is_known or _is_unsafe(str(module), name)
            case ast.alias(name), _ if name not in _HARMLESS_MODULES:
                reads = _reads(self._scopes.variable_of[node])
                return not all(self._uses_harmlessly(name, read) for read in reads)
        return False

    def _uses_harmlessly(self, module: str, read: ast.AST) -> bool:
        member = self._parent[read]
        is_harmless = getattr(member, "attr", "") in _HARMLESS_MEMBERS.get(module, ())
        return is_harmless and (module != "fileinput" or self._reads_input(member))

    def _reads_input(self, function: ast.AST) -> bool:
        """With no names, `fileinput.input` reads standard input, or what argv names."""
        call = self._parent[function]
        is_bare = isinstance(call, ast.Call) and not call.args and not call.keywords
        return is_bare and "argv" not in identifiers(self._tree)

    def _imports_harmlessly(self, read: ast.AST) -> bool:
        match self._parent[read]:
            case ast.Call(_, [ast.Constant(module)]) as call:
                return module in _HARMLESS_MODULES or self._uses_harmlessly(str(module), call)
        return False

    def _opens_a_stream(self, read: ast.AST, is_alias: bool = False) -> bool:
        match self._parent[read]:
            case ast.Call(function, [first, *_]):
                return function is read and self._is_stream(first)
            case ast.Assign([ast.Name() as name]) if not is_alias:
                reads = _reads(self._scopes.variable_of[name])
                return all(self._opens_a_stream(each, is_alias=True) for each in reads)
        return False

    def _is_stream(self, node: ast.AST, is_value: bool = False) -> bool:
        match node:
            case ast.Constant(value):
                return isinstance(value, int) or value in _STREAMS
            case ast.Call(ast.Attribute(_, "fileno")):
                return True
            case ast.NamedExpr(_, inner):
                return self._is_stream(inner, is_value)
            case ast.Name() if not is_value:
                setters = [self._parent[each] for each in self._scopes.variable_of[node].bindings]
                values = [getattr(each, "value", each) for each in setters]
                return bool(values) and all(self._is_stream(each, True) for each in values)
        return False


def _reads(variable: Variable) -> list[ast.AST]:
    return [use.node for use in variable.uses if use.role == "read"]


def _is_unsafe(module: str, name: str) -> bool:
    """Whether it is a member of the module, and one that may reach the source."""
    if module in _HARMLESS_MEMBERS:
        return name not in _HARMLESS_MEMBERS[module] and hasattr(__import__(module), name)
    return bool(re.fullmatch(_MEMBERS, name))


def _names_a_source(text: object) -> bool:
    return isinstance(text, str | bytes) and ".py" in str(text)


def _text_may_read(text: object) -> bool:
    """For a string that may be run as code, or be a part of some, or name an attribute."""
    text = text.decode("latin-1") if isinstance(text, bytes) else text
    if not isinstance(text, str) or not re.search(
        rf"\b({_BUILTINS}|{_MEMBERS}|_*import_*)\b", text
    ):
        return False
    code = parse(text.strip())
    return code is None or text.isidentifier() or may_read_itself(code)
