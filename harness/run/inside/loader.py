"""This module runs an entry's top level, and finds the function that its golfer meant.

That is the last bare lambda. Without one it is the last function bound, unless that is a
helper: then it is the function that uses it. A callable that the entry did not write, such as
`str.upper`, counts if it stands bare, wraps one of the entry's, or if there is nothing else.
Where that leaves doubt, as between two that call each other, the judge is told of the others.

This module has no `from __future__` import, because an entry's `exec` would inherit it.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import CodeType
    from typing import Any

    Links = dict[str, set[str]]

# With this copy, the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_FUNCTION = type(lambda: 0)
_CODE = type((lambda: 0).__code__)
# These flags are documented, but their modules take milliseconds to import.
_ONLY_AST = 0x400  # ast.PyCF_ONLY_AST
_LAZY_ANNOTATIONS = 0x1000000  # __future__.annotations.compiler_flag
_VARARGS = 0x4  # inspect.CO_VARARGS

_BARE = ""  # The value of an expression statement is noted under this name.
_SIGNS = {"input": b"input(", "open": b"open(0", "print": b"print("}
_MOST_DECORATORS = 10
_MOST_UNPACKED = 1 << 16
_MOST_SCANNED = 200


def is_plainly_a_program(code: "CodeType", source: bytes) -> bool:
    """Tell whether it reads or prints and writes no function, so that it need not be run."""
    is_active = any(name in code.co_names and call in source for name, call in _SIGNS.items())
    return is_active and not _may_write_a_function(code)


def statements(source: "Any", file_name: str) -> "list[CodeType]":
    """Compile each top-level statement by itself. The code of an expression gives its value."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 4000))  # Up to 3.11 a tree may nest a third as deep as a text.
    try:
        tree: Any = compile(source, file_name, "exec", _ONLY_AST)
        expression: Any = compile("0", "", "eval", _ONLY_AST)
        codes: list[CodeType] = []
        flags = 0
        for node in tree.body:
            is_bare = type(node).__name__ == "Expr"
            if is_bare and (codes or type(node.value).__name__ != "Constant"):
                codes.append(compile(type(expression)(node.value), file_name, "eval", flags))
            else:
                codes.append(compile(type(tree)([node], []), file_name, "exec", flags))
                flags = codes[-1].co_flags & _LAZY_ANNOTATIONS
        return codes
    finally:
        sys.setrecursionlimit(limit)


class Loader:
    """A loader runs a source one statement at a time, which shows the value of a bare expression.

    A packed source does its work in `exec`, so that is followed in the same way.
    """

    def __init__(self, namespace: "dict[str, Any]") -> None:
        self._namespace = namespace
        self._bare_lambda: Any = None
        self._callables: dict[str, Any] = {}  # They stand in the order of their binding.
        self._spent: set[str] = set()  # A later statement has named these again.
        self._uses: Links = {}  # Each name leads to those in the statements that bound it.
        self._values = dict(namespace)
        self._has_unpacked = False

    def load(self, codes: "list[CodeType]") -> None:
        builtins.exec = self._exec
        try:
            for code in codes:
                self._run(code)
        finally:
            builtins.exec = exec

    def functions(self, arguments: "int | None") -> "list[Any]":
        """List the function to call with this many arguments, then any others that may be meant."""
        if self._bare_lambda is not None:
            return [self._bare_lambda]
        found = {name: self._namespace.get(name, each) for name, each in self._callables.items()}
        return [found[name] for name in self._ranked(found, arguments)]

    def _ranked(self, found: "dict[str, Any]", arguments: "int | None") -> "list[str]":
        """Order the names of the callables by how likely each is to be the entry."""
        users = _reversed_links(self._uses)
        own = {name for name in found if name != _BARE and self._own_function(found[name])}
        built_on_own = _reach(own, users, set())
        unused = [name for name in found if name not in own and name not in self._spent]
        wrappers = {
            name for name in unused if name in built_on_own and not isinstance(found[name], type)
        }
        # Of the callables that the entry did not write, only the last counts.
        borrowed = [name for name in unused if name not in users and name not in wrappers][-1:]
        written = [name for name in found if name in own or name in wrappers]
        fitting = [name for name in written if self._accepts(found[name], arguments)]
        if not fitting:
            return borrowed or written[-1:]
        if arguments:  # A function without parameters, such as `main`, only tries the entry out.
            written = [name for name in written if self._has_parameters(found[name])]
        return self._ranked_by_use(written, fitting, borrowed, users)

    def _ranked_by_use(
        self, written: "list[str]", fitting: "list[str]", borrowed: "list[str]", users: "Links"
    ) -> "list[str]":
        """Order the functions that fit the arguments, starting from the last one written."""
        uses, last = self._uses, written[-1]
        helpers = _reach([each for name in written for each in uses[name]], uses, set())
        last_free = [name for name in fitting if name not in helpers and name != _BARE][-1:]
        callers = _reach([last], users, set())
        if callers.isdisjoint(fitting):
            if fitting[-1] in _reach([last], uses, set()):
                return last_free or [last]  # Its helper fits, but is not the entry.
            callers = _reach(fitting[-1:], users, set())
        latest_first = [name for name in reversed(fitting) if name in callers]
        # Helpers are dropped from both ends, since a function may stand on either side of one.
        earliest_first = _heads(latest_first, uses)[::-1]
        heads = _heads(earliest_first, uses)[::-1]
        in_a_circle = _reach(heads, users, set()).difference(heads)
        ranked = heads + [name for name in latest_first if name in in_a_circle]
        if last in fitting and last not in ranked:
            ranked.insert(1, last)  # What uses it may be only a test of it.
        ranked += [name for name in last_free if name not in ranked]
        if borrowed == [_BARE]:
            return borrowed + ranked
        return ranked + borrowed

    def _exec(self, source: "Any", /, *scopes: "Any", **options: "Any") -> None:
        """Stand in for `exec`, and run a packed source one statement at a time too."""
        caller = sys._getframe(1)
        if not scopes and "globals" not in options:
            scopes = caller.f_globals, options.pop("locals", caller.f_locals)
        at_top_level = not options and all(scope is self._namespace for scope in scopes)
        if at_top_level and isinstance(source, (str, bytes, bytearray)):
            # `exec` forgives an indented start, `compile` does not.
            if isinstance(source, str):
                source = source.lstrip(" \t")
            else:
                source = source.lstrip(b" \t")
            code = compile(source, "<string>", "exec")
            # Golfers also loop by `exec`, and that must stay quick.
            may_unpack = not self._has_unpacked and len(source) < _MOST_UNPACKED
            self._has_unpacked = True
            if may_unpack or _may_write_a_function(code):
                for statement in statements(source, "<string>"):
                    self._run(statement)
                return None
            source = code
        return exec(source, *scopes, **options)

    def _run(self, code: "CodeType") -> None:
        """Run one statement, and note the callables that it binds or leaves bare."""
        namespace, size = self._namespace, len(self._namespace)
        used = set(_names(code))
        self._spent |= used
        value = eval(code, namespace)
        # It may bind names that it does not spell out, by `global`, `globals()` or `import *`.
        # A look at all of many would make a long source quadratic, so then only at the new ones.
        scanned = len(namespace)
        if size > _MOST_SCANNED:
            scanned -= size
        newest = [name for _, name in zip(range(scanned), reversed(namespace))]
        for name in dict.fromkeys((*code.co_names, *reversed(newest), *sorted(used))):
            bound = namespace.get(name)
            # The compiler binds `__annotate__` by itself.
            if bound is self._values.get(name) or name == "__annotate__":
                continue
            # Holding any other value would keep alive a file that the entry has let go.
            self._values[name] = None
            if callable(bound):
                self._values[name] = bound
            if name in used or self._own_function(bound):
                self._note(name, bound, used)
        if self._own_function(value) and getattr(value, "__name__", "") == "<lambda>":
            self._bare_lambda = value
        elif callable(value):
            self._uses.pop(_BARE, None)
            self._note(_BARE, value, used)

    def _note(self, name: str, value: object, used: "set[str]") -> None:
        if name in self._uses and not callable(value) and name not in self._callables:
            return  # It may have been only read, as its value was not kept.
        self._uses.setdefault(name, set()).update(used - {name})
        self._spent.discard(name)
        self._callables.pop(name, None)
        if callable(value):
            self._callables[name] = value

    def _own_function(self, value: "Any") -> "Any":
        """Return the function that the entry wrote, from under any decorators, or else None."""
        for _ in range(_MOST_DECORATORS):
            if type(value) is _FUNCTION and value.__globals__ is self._namespace:
                return value
            if isinstance(value, type) or not callable(value):
                break
            value = getattr(value, "__wrapped__", None)
        return None

    def _has_parameters(self, value: object) -> bool:
        function = self._own_function(value)
        return not function or function.__code__.co_argcount > 0 or self._accepts(value, 1)

    def _accepts(self, value: object, arguments: "int | None") -> bool:
        function = self._own_function(value)
        if arguments is None or function is None:
            return True
        code = function.__code__
        if code.co_kwonlyargcount > len(function.__kwdefaults__ or ()):
            return False
        fewest = code.co_argcount - len(function.__defaults__ or ())
        takes_any_number = bool(code.co_flags & _VARARGS)
        return fewest <= arguments and (arguments <= code.co_argcount or takes_any_number)


def _may_write_a_function(code: "CodeType") -> bool:
    if "exec" in code.co_names or "eval" in code.co_names:
        return True
    for inner in code.co_consts:
        if isinstance(inner, _CODE):
            is_comprehension = inner.co_name.startswith("<") and inner.co_name != "<lambda>"
            if not is_comprehension or _may_write_a_function(inner):
                return True
    return False


def _names(code: "CodeType") -> "Iterator[str]":
    """Yield the globals that code may use, with those in the strings that it may evaluate."""
    codes = [code]
    for each in codes:
        yield from each.co_names
        evaluates = not {"eval", "exec", "globals"}.isdisjoint(each.co_names)
        for constant in each.co_consts:
            if isinstance(constant, _CODE):
                codes.append(constant)
            elif evaluates and isinstance(constant, str):
                yield from _words(constant)


def _words(text: str) -> "list[str]":
    """Split a text at all that cannot be part of a name. Importing `re` would take too long."""
    separators = {ord(each): " " for each in set(text) if not each.isalnum() and each != "_"}
    return text.translate(separators).split()


def _reversed_links(links: "Links") -> "Links":
    backwards: Links = {}
    for name, targets in links.items():
        for target in targets:
            backwards.setdefault(target, set()).add(name)
    return backwards


def _reach(names: "Iterable[str]", links: "Links", seen: "set[str]") -> "set[str]":
    """Add the names to `seen`, with all that the links lead to."""
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in seen:
            seen.add(name)
            waiting += links.get(name, ())
    return seen


def _heads(names: "list[str]", uses: "Links") -> "list[str]":
    """List the names that no earlier one uses, directly or not."""
    seen: set[str] = set()
    heads = []
    for name in names:
        if name not in seen:
            heads.append(name)
            _reach([name], uses, seen)
    return heads
