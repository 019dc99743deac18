"""This module finds the names that a program can tell from any other, so that they must stay."""

import ast
import builtins
import re
from collections.abc import Collection, Iterable, Iterator

from harness.pysource.observation import vocabulary as words
from harness.pysource.observation.code import text_of
from harness.pysource.observation.observation import WORD, Observation
from harness.pysource.observation.vocabulary import Sees
from harness.pysource.scopes import Function, Scope, Variable, parameters
from harness.pysource.syntax import position

_BUILT_IN = {*dir(builtins), "exit", "quit"} - {"_"}
# In a string that is run, these words are more often prose than code, or are followed anyway.
_OFTEN_INNOCENT = {"exec", "eval", "help", "dir"}
_GLOBAL_KINDS = ("module", "exec")
_BEAR_A_NAME = (ast.Yield, ast.YieldFrom, ast.Lambda, ast.GeneratorExp)
_MAKE_TEXT = ("str", "repr", "ascii", "format", "print")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef


class FixedNames:
    """These are the variables that must keep their names, and what else a renaming must heed.

    `keep` holds the globals that others know. Unless `proven`, code that is put together for `eval`
    or `exec` is taken to name only what the program's strings spell out. An input might name more.
    """

    def __init__(self, observation: Observation, keep: Collection[str], proven: bool) -> None:
        self.variables: set[Variable] = set()
        self.reserved: set[str] = set()
        """No variable may be given one of these names."""
        self.keywords: dict[ast.keyword, Variable] = {}
        """These keyword arguments change with their parameter."""
        self._code = observation.code
        self._scopes = self._code.scopes
        self._proven = proven
        self._listed: set[Scope] = set()
        """The program asks for the names of these scopes."""
        self._last_star = max(map(position, self._code.stars), default=None)
        if Sees.NAMES in observation.sees:
            self._fix_all()
            return
        self._follow_lookups()
        self._follow_keywords()
        self._fix_shared(keep)
        self._fix_shown_functions()

    def _fix_all(self) -> None:
        self.variables.update(self._scopes.variables)

    def _fix_names(self, names: Iterable[str]) -> None:
        for name in names:
            self.reserved.add(name)
            self.variables.update(self._code.named.get(name, ()))

    # Names that are looked up while the program runs.

    def _follow_lookups(self) -> None:
        assembled: list[ast.AST] = []
        for name in words.LOOKS_UP_NAMES:
            for read in self._code.given_reads(name):
                call = self._code.call_of(read)
                if call and self._follow(name, call):
                    continue
                if self._proven or name not in words.RUNS_CODE:
                    self._fix_all()
                    return
                assembled.append(self._code.parent[read])
        self.variables.update(v for v in self._scopes.variables if v.crossed & self._listed)
        if assembled:
            self._fix_spelled_out(assembled)

    def _follow(self, name: str, call: ast.Call) -> bool:
        """Note what a call looks up. Return False if there is no telling."""
        match name, call.args:
            case "exec" | "eval", _:
                return call in self._code.executed
            case ("getattr", [_, ast.Constant(), *_]) | ("vars" | "dir", [ast.Constant()]):
                return True
            case "__import__", [ast.Constant(module)]:
                return module not in words.PRYING_MODULES
            case _, [] if name in words.LISTS_NAMES:
                self._follow_listing(name, call)
                return True
        return False

    def _follow_listing(self, name: str, call: ast.Call) -> None:
        template = self._template_filled_by(call)
        if template is not None:
            self._fix_names(WORD.findall(template))
            return
        scope = self._scopes.scope_of[call]
        if name == "globals":
            scope = self._scopes.module
        # From 3.12 a comprehension's `locals()` are its function's too.
        for outer in scope.outwards():
            if scope.host.kind == "exec" or outer.host is scope.host:
                self._listed.add(outer)

    def _template_filled_by(self, call: ast.Call) -> str | None:
        """Return the format in `"…"%vars()`, `"…".format(**vars())` or `"…".format_map(vars())`."""
        user = self._code.parent[call]
        filling_method = "format_map"
        if isinstance(user, ast.keyword) and not user.arg:
            user, filling_method = self._code.parent[user], "format"
        match user:
            # A bare `%s` would show the whole dictionary.
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()) if not re.search("%[^(]", text):
                return text
            case ast.Call(ast.Attribute(ast.Constant(str(text)), name)) if name == filling_method:
                return text
        return None

    def _fix_spelled_out(self, calls: list[ast.AST]) -> None:
        """Fix each name that these calls of `exec` or `eval` could make from the strings."""
        strings, names = self._code.strings, self._code.named
        # In "a\\nb", `b` may start a line of code that is yet to be unescaped.
        spelled = {word for text in strings for word in WORD.findall(re.sub(r"\\\w", " ", text))}
        for word in spelled - _OFTEN_INNOCENT:
            if word in words.LOOKS_UP_NAMES or Sees.NAMES in words.shown_by_builtin(word):
                self._fix_all()
        # A stem starts a name, as in `eval("x%d"%n)` or `eval("x"+n)`.
        pieces = [text_of(node) for call in calls for node in ast.walk(call)]
        stems = tuple(stem for piece in pieces for stem in re.findall(r"(\w+)(?:[%{]|$)", piece))
        # Each letter may be a name, as in `map(eval,"abc")`.
        letters = {letter for text in strings if text.isalpha() for letter in text}
        self._fix_names(spelled | {name for name in names if name.startswith(stems)})
        self._fix_names(letters & names.keys())

    # Parameters that are given by keyword.

    def _follow_keywords(self) -> None:
        functions = self._sure_functions()
        loose: list[ast.keyword] = []
        for node in self._code.nodes:
            match node:
                case ast.Call(ast.Lambda() as function, _, keywords):
                    loose += self._tie_to_parameters(keywords, function)
                case ast.Call(callee, _, keywords) if not self._is_built_in(callee):
                    variable = self._scopes.variable_of.get(callee)
                    if variable in functions:
                        keywords = self._tie_to_parameters(keywords, functions[variable])
                    loose += keywords
                case ast.ClassDef(keywords=keywords):
                    loose += keywords
        # A library may pass on what it is given as `kwargs`.
        may_be_any = any(each.arg in (None, "kwargs", "kwds") for each in loose)
        names = {each.arg for each in loose if each.arg}
        self.reserved |= names
        for variable in filter(self._takes_keyword, self._scopes.variables):
            if may_be_any or variable.name in names:
                self.variables.add(variable)

    def _tie_to_parameters(
        self, keywords: list[ast.keyword], function: Function
    ) -> list[ast.keyword]:
        """Note which parameter each keyword of a call names, and return those that name none."""
        own = [self._scopes.variable_of[each] for each in parameters(function)]
        by_name = {each.name: each for each in own if self._takes_keyword(each)}
        loose = []
        for keyword in keywords:
            if keyword.arg is None:
                self.variables.update(own)
            elif keyword.arg in by_name:
                self.keywords[keyword] = by_name[keyword.arg]
            else:
                loose.append(keyword)
        return loose

    def _takes_keyword(self, variable: Variable) -> bool:
        node = variable.uses[0].node
        owner = self._code.parent.get(node)
        return isinstance(owner, ast.arguments) and node in owner.args + owner.kwonlyargs

    def _is_built_in(self, callee: ast.expr) -> bool:
        """Tell whether a callee hands its keywords to no function of the program's."""
        match callee:
            case ast.Name(name):
                return name in _BUILT_IN and not self._scopes.variable_of[callee].bindings
            case ast.Attribute(ast.Constant()):
                return True
        return False

    def _sure_functions(self) -> dict[Variable, Function]:
        """Map each variable that can hold only one function to that function."""
        variables = self._scopes.variables
        shared = {each.name for each in variables if each.scope.kind in ("exec", "class")}
        functions = {}
        for variable in variables:
            if len(variable.bindings) != 1 or variable.name in shared or variable in self.variables:
                continue
            if variable.scope is self._scopes.module and self._may_be_another(variable):
                continue
            [value] = variable.bindings
            statement = self._code.parent[value]
            if isinstance(statement, ast.Assign):
                value = statement.value
            if isinstance(value, Function) and not getattr(value, "decorator_list", ()):
                functions[variable] = value
        return functions

    # Names that others know.

    def _may_be_another(self, variable: Variable) -> bool:
        """Tell whether a global may also hold a builtin, or what `import*` brings."""
        may_be_unbound = any(use.is_early for use in variable.uses)
        if self._last_star is None:
            return may_be_unbound and variable.name in _BUILT_IN
        return may_be_unbound or any(position(at) < self._last_star for at in variable.bindings)

    def _fix_shared(self, keep: Collection[str]) -> None:
        """Fix the names that a caller, a class, a module or the builtins know too."""
        module = self._scopes.module
        globals_ = [each for each in self._scopes.variables if each.scope.kind in _GLOBAL_KINDS]
        bound = {each.name for each in globals_ if each.bindings}
        for variable in globals_:
            is_given = variable.scope is module and variable.name not in bound
            if variable.name in keep or is_given or self._may_be_another(variable):
                self.variables.add(variable)
        for variable in self._scopes.variables:
            if variable.name.startswith("__") or any(map(_is_named_elsewhere, variable.bindings)):
                self.variables.add(variable)
            if variable.scope.kind == "class":
                self._fix_member(variable)

    def _fix_member(self, member: Variable) -> None:
        self.variables.add(member)
        self.reserved.add(member.name)
        # `x = x` in a class reads the global.
        if twin := self._scopes.module.variables.get(member.name):
            self.variables.add(twin)
            twin.crossed.add(member.scope)

    def _fix_shown_functions(self) -> None:
        """Fix each function whose `repr` may be seen, and the functions around it or a class."""
        nodes = self._code.nodes
        texts = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        texts += self._code.strings
        are_asked = any(word in text for text in texts for word in words.SHOWS_A_FUNCTIONS_NAME)
        for node in nodes:
            is_shown = isinstance(node, ast.ClassDef)
            if isinstance(node, _Definition):
                is_shown = (
                    are_asked or not self._is_only_called(node) or self._shows_in_its_result(node)
                )
            if is_shown:
                self._fix_functions_around(node)

    def _fix_functions_around(self, node: ast.AST | None) -> None:
        while node:
            if isinstance(node, _Definition):
                self.variables.add(self._scopes.variable_of[node])
            node = self._code.parent.get(node)

    def _shows_in_its_result(self, function: _Definition) -> bool:
        """Tell whether a generator or a lambda, which bears its maker's name, is made into text."""
        if not any(isinstance(node, _BEAR_A_NAME) for node in _given_by(function)):
            return False
        calls = filter(None, map(self._code.call_of, self._code.reads(function)))
        for user in (self._code.parent[call] for call in calls):
            if isinstance(user, ast.FormattedValue | ast.BinOp) or _last_name(user) in _MAKE_TEXT:
                return True
        return False

    def _is_only_called(self, function: _Definition) -> bool:
        if not all(_last_name(each) in words.CALLERS for each in function.decorator_list):
            return False
        for read in self._code.reads(function):
            user = self._code.parent[read]
            if isinstance(user, ast.keyword):
                user = self._code.parent[user]
            is_handed_to_caller = isinstance(user, ast.Call) and _last_name(user) in words.CALLERS
            if not is_handed_to_caller and not self._code.call_of(read):
                return False
        return True


def _given_by(function: _Definition) -> Iterator[ast.AST | None]:
    """Yield each `yield` of a function, and each value that it returns."""
    for node in ast.walk(function):
        if isinstance(node, ast.Yield | ast.YieldFrom):
            yield node
        elif isinstance(node, ast.Return):
            yield node.value


def _last_name(node: ast.AST) -> str:
    match node:
        case ast.Call(function):
            return _last_name(function)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _is_named_elsewhere(binding: ast.AST) -> bool:
    """A class shows its name in its instances, and a plain import takes the module's."""
    if isinstance(binding, ast.alias):
        return not binding.asname
    return isinstance(binding, ast.ClassDef)
