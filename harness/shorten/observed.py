"""Which of a program's names it can tell from any other, so that they must stay."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from harness.pysource.scopes import Function, Scope, Scopes, Variable, parameters
from harness.pysource.syntax import identifiers, parse

# With any of these a program can reach every name that it has, or its own text.
_MODULES = {"inspect", "dis", "traceback", "gc", "pdb", "code", "timeit", "doctest", "unittest"}
_MODULES |= {"pickle", "builtins", "__main__", "linecache", "cProfile", "trace", "annotationlib"}
_MODULES |= {"logging", "asyncio", "pydoc"}
_PRYING = {"help", "breakpoint", "compile", "__builtins__", "__annotations__", "__loader__"}
_PRYING |= {"__file__"}
_ATTRIBUTES = re.compile(
    r"\b(__(code|globals|annotations|annotate|kwdefaults|traceback|getattribute|self)__|"
    r"_getframe|f_(locals|globals|code)|(gi|cr|ag)_(frame|code)|exc_info|excepthook|modules|"
    r"exception|set(trace|profile)|attrgetter|methodcaller|import_module|get_type_hints)\b"
)
_LOOKS_UP = {"exec", "eval", "vars", "locals", "globals", "dir", "getattr", "__import__"}
# These call a function, or wrap it, and never show its name.
_CALLERS = {"map", "filter", "sorted", "sort", "min", "max", "reduce", "accumulate", "starmap"}
_CALLERS |= {"sub", "groupby", "takewhile", "dropwhile", "cmp_to_key", "cache", "lru_cache"}
_NAMELESS_ERRORS = {"ValueError", "KeyError", "IndexError", "EOFError", "ZeroDivisionError"}
_NEWER_SYNTAX = {"TypeVar", "ParamSpec", "TypeVarTuple", "TypeAlias", "TemplateStr"}
_BUILT_IN = {*dir(builtins), "exit", "quit"} - {"_"}
_WORD = re.compile(r"[^\W\d]\w*")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef


def _executed_literal(node: ast.AST) -> ast.Constant | None:
    """The string of `exec("…")`, or of `exec("…;"*n)`, whose copies all mean the same."""
    match node:
        case ast.Call(ast.Name("exec" | "eval"), [ast.Constant(str()) as literal], []):
            return literal
        case ast.Call(ast.Name("exec" | "eval"), [ast.BinOp(left, ast.Mult(), right)], []):
            for side in (left, right):
                if isinstance(side, ast.Constant) and str(side.value).endswith((";", "\n", ",")):
                    return side if isinstance(side.value, str) else None
    return None


def executed_code(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    """By the call that runs it."""
    literals = {node: each for node in ast.walk(tree) if (each := _executed_literal(node))}
    parsed = {call: parse(str(each.value).lstrip(" \t")) for call, each in literals.items()}
    return {call: code for call, code in parsed.items() if code}


class Observed:
    """The variables that must keep their names, and what else a renaming must heed.

    Unless `proven`, code that is put together for `eval` or `exec` is taken to name only what
    the program's strings spell out. An input might name more.
    """

    def __init__(self, tree: ast.Module, keep: Collection[str], proven: bool) -> None:
        self.executed = executed_code(tree)
        self.scopes = Scopes(tree, self.executed)
        if any(each.name in ("exec", "eval") and each.bindings for each in self.scopes.variables):
            self.executed, self.scopes = {}, Scopes(tree)
        self.fixed: set[Variable] = set()
        self.reserved: set[str] = set()
        """No variable may be given one of these names."""
        self.keywords: dict[ast.keyword, Variable] = {}
        """The keyword arguments that change with a parameter."""
        self._proven = proven
        self._listed: set[Scope] = set()
        """The scopes whose names the program asks for."""
        self._nodes = [node for each in (tree, *self.executed.values()) for node in ast.walk(each)]
        self._parent = {each: node for node in self._nodes for each in ast.iter_child_nodes(node)}
        self._named: dict[str, list[Variable]] = defaultdict(list)
        for variable in self.scopes.variables:
            self._named[variable.name].append(variable)
        stars = (each for each in self._nodes if isinstance(each, ast.alias) and each.name == "*")
        self._last_star = max(map(_position, stars), default=None)
        self._strings = [_string(node) for node in self._nodes]
        if self._sees_everything():
            self.fixed.update(self.scopes.variables)
            return
        self._follow_lookups()
        self._follow_keywords()
        self._fix_shared(keep)
        self._fix_shown_functions()

    def _sees_everything(self) -> bool:
        for node in self._nodes:
            match node:
                case ast.Import() if identifiers(node) & _MODULES:
                    return True
                case ast.ImportFrom(module) if module in _MODULES:
                    return True
                case ast.Attribute(_, name) | ast.alias(name) if _ATTRIBUTES.match(name):
                    return True
                case ast.ExceptHandler(kind, str()) if self._may_show_names(node, kind):
                    return True
                case _ if type(node).__name__ in _NEWER_SYNTAX:
                    return True
        in_strings = any("_" in each and _ATTRIBUTES.search(each) for each in self._strings)
        starred = filter(_ATTRIBUTES.match, self._named) if self._last_star else ()
        return in_strings or any(self._reads_of_builtin(name) for name in (*_PRYING, *starred))

    def _may_show_names(self, handler: ast.AST, kind: ast.expr | None) -> bool:
        """The message of a NameError or a TypeError has names in it."""
        is_read = bool(self.scopes.variable_of[handler].reads)
        return is_read and not (kind and identifiers(kind) <= _NAMELESS_ERRORS)

    def _reads_of_builtin(self, name: str) -> list[ast.AST]:
        reads = []
        for variable in self._named.get(name, ()):
            if variable.scope.kind not in ("function", "comprehension"):
                reads += [use.node for use in variable.reads if use.is_early]
        return reads

    def _follow_lookups(self) -> None:
        trusted: set[ast.AST] = set()
        for name in _LOOKS_UP:
            for read in self._reads_of_builtin(name):
                call = self._parent[read]
                if isinstance(call, ast.Call) and call.func is read and self._follow(name, call):
                    continue
                if self._proven or name not in ("exec", "eval"):
                    self.fixed.update(self.scopes.variables)
                    return
                trusted.add(call)
        self.fixed.update(each for each in self.scopes.variables if each.crossed & self._listed)
        if trusted:
            self._fix_spelled_out(trusted)

    def _follow(self, name: str, call: ast.Call) -> bool:
        """False if there is no telling what it looks up."""
        match name, call.args:
            case "exec" | "eval", _:
                return call in self.executed
            case ("getattr", [_, ast.Constant(), *_]) | ("vars" | "dir", [ast.Constant()]):
                return True
            case "__import__", [ast.Constant(module)]:
                return module not in _MODULES
            case "vars" | "locals" | "globals" | "dir", []:
                if (template := self._template_filled_by(call)) is not None:
                    self._fix_names(_WORD.findall(template))
                else:
                    scope = self.scopes.module if name == "globals" else self.scopes.scope_of[call]
                    # From 3.12 a comprehension's `locals()` are its function's too.
                    around = scope.outwards()
                    is_run = scope.host.kind == "exec"
                    self._listed.update(s for s in around if is_run or s.host is scope.host)
                return True
        return False

    def _template_filled_by(self, call: ast.Call) -> str | None:
        user = self._parent[call]
        match self._parent[user] if isinstance(user, ast.keyword) and not user.arg else user:
            # A bare `%s` would show the whole dictionary.
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()) if not re.search("%[^(]", text):
                return text
            case ast.Call(ast.Attribute(ast.Constant(str(text)), method)):
                is_filled = method == ("format" if isinstance(user, ast.keyword) else "format_map")
                return text if is_filled else None
        return None

    def _fix_spelled_out(self, calls: set[ast.AST]) -> None:
        # In "a\\nb", `b` may start a line of code that is yet to be unescaped.
        words = {w for each in self._strings for w in _WORD.findall(re.sub(r"\\\w", " ", each))}
        if words & (_LOOKS_UP | _PRYING) - {"exec", "eval", "help", "dir"}:
            self.fixed.update(self.scopes.variables)
        # As in `eval("x%d"%n)` or `eval("x"+n)`.
        pieces = (_string(node) for call in calls for node in ast.walk(call))
        stems = tuple(stem for each in pieces for stem in re.findall(r"(\w+)(?:[%{]|$)", each))
        # As in `map(eval,"abc")`.
        letters = {letter for each in self._strings if each.isalpha() for letter in each}
        self._fix_names(words | {name for name in self._named if name.startswith(stems)})
        self._fix_names(letters & self._named.keys())

    def _fix_names(self, names: Iterable[str]) -> None:
        for name in names:
            self.reserved.add(name)
            self.fixed.update(self._named.get(name, ()))

    def _follow_keywords(self) -> None:
        by_keyword = [each for each in self.scopes.variables if self._takes_keyword(each)]
        functions = self._sure_functions()
        loose: set[str | None] = set()
        for call in self._nodes:
            if isinstance(call, ast.Call | ast.ClassDef) and not self._is_built_in(call):
                callee = getattr(call, "func", None)
                function: Function | None = callee if isinstance(callee, ast.Lambda) else None
                if isinstance(callee, ast.Name):
                    function = functions.get(self.scopes.variable_of[callee])
                given = parameters(function) if function else []
                own = [self.scopes.variable_of[each] for each in given]
                named = {each.name: each for each in own if self._takes_keyword(each)}
                for keyword in call.keywords:
                    if keyword.arg in named:
                        self.keywords[keyword] = named[keyword.arg]
                    elif function and not keyword.arg:
                        self.fixed.update(own)
                    else:
                        # A library may pass on what it is given as `kwargs`.
                        loose.add(None if keyword.arg in ("kwargs", "kwds") else keyword.arg)
        self.fixed.update(each for each in by_keyword if each.name in loose or None in loose)
        self.reserved.update(filter(None, loose))

    def _takes_keyword(self, variable: Variable) -> bool:
        node = variable.uses[0].node
        owner = self._parent.get(node)
        return isinstance(owner, ast.arguments) and node in owner.args + owner.kwonlyargs

    def _is_built_in(self, call: ast.AST) -> bool:
        """Whether it calls what hands its keywords to no function of the program's."""
        match call:
            case ast.Call(ast.Name(name) as callee):
                return name in _BUILT_IN and not self.scopes.variable_of[callee].bindings
            case ast.Call(ast.Attribute(ast.Constant())):
                return True
        return False

    def _sure_functions(self) -> dict[Variable, Function]:
        """The variables that can hold only one function."""
        variables, functions = self.scopes.variables, {}
        shared = {each.name for each in variables if each.scope.kind in ("exec", "class")}
        for variable in variables:
            if len(variable.bindings) != 1 or variable.name in shared or variable in self.fixed:
                continue
            if variable.scope is self.scopes.module and self._may_be_another(variable):
                continue
            function: ast.AST | None = variable.bindings[0]
            if isinstance(assignment := self._parent[variable.bindings[0]], ast.Assign):
                function = assignment.value
            if isinstance(function, Function) and not getattr(function, "decorator_list", ()):
                functions[variable] = function
        return functions

    def _may_be_another(self, variable: Variable) -> bool:
        """Whether a global may also hold a builtin, or what `import *` brings."""
        if self._last_star and any(_position(at) < self._last_star for at in variable.bindings):
            return True
        has_twin = self._last_star or variable.name in _BUILT_IN
        return bool(has_twin) and any(use.is_early for use in variable.uses)

    def _fix_shared(self, keep: Collection[str]) -> None:
        """The names that a caller, a class, a module or the builtins know too."""
        module = self.scopes.module
        global_kinds = ("module", "exec")
        variables = self.scopes.variables
        bound = {v.name for v in variables if v.scope.kind in global_kinds and v.bindings}
        for variable in variables:
            name, scope = variable.name, variable.scope
            is_fixed = name.startswith("__") or any(map(_is_named_elsewhere, variable.bindings))
            if scope.kind == "class":
                is_fixed = True
                if name in module.variables:  # `x = x` in a class reads the global.
                    self.fixed.add(module.variables[name])
                    module.variables[name].crossed.add(scope)
                self.reserved.add(name)
            elif scope.kind in global_kinds:
                is_fixed |= name in keep or (scope is module and name not in bound)
                is_fixed |= self._may_be_another(variable)
            if is_fixed:
                self.fixed.add(variable)

    def _fix_shown_functions(self) -> None:
        """A function's `repr` has its name in it, and so has that of whatever it defines."""
        words = [node.attr for node in self._nodes if isinstance(node, ast.Attribute)]
        are_asked = any("__name__" in w or "__qualname__" in w for w in words + self._strings)
        shown: list[ast.AST] = [node for node in self._nodes if isinstance(node, ast.ClassDef)]
        for variable in self.scopes.variables:
            if defined := [each for each in variable.bindings if isinstance(each, _Definition)]:
                decorators = {_last_name(each) for node in defined for each in node.decorator_list}
                is_only_called = all(self._is_only_called(use.node) for use in variable.reads)
                if are_asked or decorators - _CALLERS or not is_only_called:
                    shown += defined
        for node in shown:
            outer: ast.AST | None = node
            while outer:
                if isinstance(outer, _Definition):
                    self.fixed.add(self.scopes.variable_of[outer])
                outer = self._parent.get(outer)

    def _is_only_called(self, read: ast.AST) -> bool:
        user = self._parent[read]
        call = self._parent[user] if isinstance(user, ast.keyword) else user
        return isinstance(call, ast.Call) and (call.func is read or _last_name(call) in _CALLERS)


def _string(node: ast.AST) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(data)):
            return data.decode("latin-1")
    return ""


def _last_name(node: ast.AST) -> str:
    match node:
        case ast.Call(function):
            return _last_name(function)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _is_named_elsewhere(binding: ast.AST) -> bool:
    """A class shows its name in its instances, and a plain import takes the module's."""
    return isinstance(binding, ast.ClassDef) or (
        isinstance(binding, ast.alias) and not binding.asname
    )
