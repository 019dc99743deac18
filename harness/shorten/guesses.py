"""This module guesses what type an expression has, and what its value is used for.

Guesses keep hopeless rewrites from the tests and from the tips. No proof rests on a type.
"""

import ast
from collections import deque
from collections.abc import Iterable, Iterator

from harness.pysource.scopes import Variable
from harness.shorten.program import MIRRORED, Program, children, loads, walk

NUMBERS = (int, bool, float)

_RESULTS: dict[type, str] = {
    int: "int len ord round count find rfind index bit_count bit_length comb gcd factorial",
    bool: "bool all any isinstance startswith endswith isdigit isalpha isupper islower isspace",
    float: "float sqrt",
    str: "str input chr bin hex oct repr format join lower upper title capitalize swapcase strip "
    "lstrip rstrip replace center ljust rjust zfill read readline translate sub decode",
    list: "list sorted split rsplit splitlines readlines findall",
    tuple: "tuple divmod partition rpartition",
    set: "set",
    dict: "dict Counter defaultdict",
    deque: "deque",
    bytes: "bytes encode",
    range: "range",
    type(None): "print append extend",
    map: "map filter zip enumerate reversed open iter",
}
_CALLS = {name: kind for kind, names in _RESULTS.items() for name in names.split()}
_DISPLAYS: dict[type, type] = {
    ast.List: list,
    ast.ListComp: list,
    ast.Tuple: tuple,
    ast.Set: set,
    ast.SetComp: set,
    ast.Dict: dict,
    ast.DictComp: dict,
    ast.JoinedStr: str,
    ast.GeneratorExp: map,
    ast.Compare: bool,
}
_ARGUMENTS: dict[str, type] = dict.fromkeys(["range", "chr", "bin", "hex", "oct", "abs"], int)
_ARGUMENTS |= dict.fromkeys(["pow", "divmod", "sqrt", "floor", "ceil", "factorial", "gcd"], int)
_ARGUMENTS |= dict.fromkeys(["ord", "eval", "startswith", "endswith"], str)
_ON_NUMBERS = (ast.Div, ast.FloorDiv, ast.Pow, ast.LShift, ast.RShift)
_ITEMS: dict[type | None, type] = {range: int, bytes: int, str: str}
_ITERATES = "sum min max all any sorted set list tuple map filter zip enumerate join len Counter"
_CONSUMERS = ("input", "open", "next", "pop", "read", "readline", "print", "random", "randint")


class Guesses:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._types: dict[ast.AST | Variable, type | None] = {}

    def type_of(self, node: ast.AST) -> type | None:
        """Return None where there is no telling. `map` stands for every lazy iterable."""
        if node not in self._types:
            self._types[node] = self._type(node)
        return self._types[node]

    def evident_type(self, node: ast.AST) -> type | None:
        """Return a value's type as its making shows it, or failing that its use."""
        if any(map(self._may_change_type, _sources_of_type(node))):
            return None
        if kind := self.type_of(node):
            return kind
        mentions: list[ast.AST] = [node]
        if isinstance(node, ast.Name) and node in self._program.variable:
            mentions += loads(self._program.variable[node])
        return _common(kind for each in mentions if (kind := self._shown_by_use(each)))

    def _may_change_type(self, node: ast.AST) -> bool:
        """Tell whether a variable is set several times, and not plainly to one type."""
        variable = self._program.variable.get(node)
        if variable is None:
            return False
        parent = self._program.parent
        stores = [each for each in variable.bindings if not isinstance(parent[each], ast.AugAssign)]
        return len(stores) > 1 and _common(map(self._of_store, stores)) is None

    def _shown_by_use(self, node: ast.AST) -> type | None:
        match parent := self._program.parent.get(node):
            case ast.Attribute(_, method):
                return _only_owner_of(method)
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Invert()) | ast.Slice():
                return int
            case ast.BinOp(_, sign) | ast.AugAssign(_, sign) if isinstance(sign, _ON_NUMBERS):
                return int
            case ast.BinOp(_, ast.Mult()) if {*map(self.type_of, children(parent))} & {str, list}:
                return int
            case ast.BinOp(_, sign) if not isinstance(sign, ast.Mult):
                return self._of_other_operands(node, parent)
            case ast.Compare(_, signs) if all(type(sign) in MIRRORED for sign in signs):
                return self._of_other_operands(node, parent)
            case ast.Call(_, arguments) if node in arguments:
                return _ARGUMENTS.get(self.called(parent))
        return None

    def _of_other_operands(self, node: ast.AST, operation: ast.AST) -> type | None:
        kind = _common(self.type_of(each) for each in children(operation) if each is not node)
        if kind in NUMBERS:
            return int
        return kind

    def called(self, node: ast.AST) -> str:
        """Return the name of the function or method that a node calls, if it is a call."""
        match node:
            case ast.Call(ast.Name(name)):
                return self._program.aliases.get(name, name)
            case ast.Call(ast.Attribute(_, name)):
                return name
        return ""

    def is_consumed(self, value: ast.AST) -> bool:
        """Tell whether working a value out again would give something else."""
        return any(self.called(node) in _CONSUMERS for node in walk(value))

    def is_tested(self, node: ast.AST) -> bool:
        """Tell whether only a value's truth counts. This is no guess, so a proof may rest on it."""
        match parent := self._program.parent[node]:
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
                return node is test
            case ast.comprehension(ifs=tests):
                return node in tests
            case ast.BoolOp():
                return self.is_tested(parent) or self.is_discarded(parent)
        return False

    def may_be_tested(self, node: ast.AST) -> bool:
        match parent := self._program.parent[node]:
            case ast.BoolOp(operator, [first, _]):
                return self.may_be_tested(parent) or (node is first and type(operator) is ast.And)
            case ast.GeneratorExp() | ast.ListComp():
                return self.called(self._program.parent[parent]) in ("all", "any")
        return self.is_tested(node)

    def is_discarded(self, node: ast.AST) -> bool:
        match parent := self._program.parent[node]:
            case ast.BoolOp(_, [_, last]):
                return node is last and self.is_discarded(parent)
            case ast.IfExp(test):
                return node is not test and self.is_discarded(parent)
        return isinstance(parent, ast.Expr)

    def is_iterated(self, node: ast.AST) -> bool:
        """Tell whether only a value's items count, and not what holds them."""
        match parent := self._program.parent[node]:
            case ast.For(_, items) | ast.comprehension(_, items) | ast.Starred(items):
                return node is items
            case ast.Assign([ast.Tuple() | ast.List()], items):
                return node is items
            case ast.AugAssign(target, ast.Add(), items):
                return node is items and self.type_of(target) in (list, None)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [items]):
                return node is items
            case ast.Call(ast.Name("len")) if isinstance(node, ast.ListComp):
                return False  # A generator has no length.
            case ast.Call(_, args):
                return node in args and self.called(parent) in _ITERATES.split()
        return False

    def is_indexed(self, node: ast.AST) -> bool:
        """Tell whether a value is only looked into, at once or by way of a variable."""
        match self._program.parent[node]:
            case ast.Subscript(owner, _, ast.Load()) | ast.Attribute(owner, "index" | "count"):
                return node is owner
            case ast.Assign([ast.Name() as name]) if not isinstance(node, ast.Name):
                variable, parent = self._program.variable[name], self._program.parent
                if not any(isinstance(parent[each], ast.AugAssign) for each in variable.bindings):
                    return all(self.is_indexed(n) or self.is_iterated(n) for n in loads(variable))
        return False

    def is_printed(self, node: ast.AST) -> bool:
        match parent := self._program.parent[node]:
            case ast.IfExp() | ast.BoolOp():
                return self.is_printed(parent)
            case ast.List() if self.is_indexed(parent):
                return self.is_printed(self._program.parent[parent])
        return self.called(parent) == "print" or isinstance(parent, ast.FormattedValue)

    def _type(self, node: ast.AST) -> type | None:
        match node:
            case ast.Constant(value):
                return type(value)
            case ast.Name() if node in self._program.variable:
                return self._of_variable(self._program.variable[node])
            case ast.Call():
                return _CALLS.get(self.called(node))
            case ast.UnaryOp(ast.Not()):
                return bool
            case ast.UnaryOp():
                return int
            case ast.BinOp(left, operator, right):
                return self._of_operation(self.type_of(left), operator, self.type_of(right))
            case ast.BoolOp(_, values):
                return _common(map(self.type_of, values))
            case ast.IfExp(_, body, other):
                return _common(map(self.type_of, (body, other)))
            case ast.NamedExpr(_, value) | ast.Subscript(value, ast.Slice()):
                return self.type_of(value)
            case ast.Subscript(value):
                return self._of_items(value)
            case ast.Attribute(_, "argv"):
                return list
        return _DISPLAYS.get(type(node))

    @staticmethod
    def _of_operation(left: type | None, sign: ast.AST, right: type | None) -> type | None:
        if isinstance(sign, ast.Div):
            return float
        if isinstance(sign, ast.BitAnd | ast.BitOr | ast.BitXor) and left is right:
            return left
        if holders := [kind for kind in (left, right) if kind and kind not in NUMBERS]:
            return holders[0]
        if isinstance(sign, ast.Mult) and not (left and right):
            return None
        if float in (left, right):
            return float
        if left or right or isinstance(sign, ast.FloorDiv | ast.Pow):
            return int
        return None

    def _of_items(self, node: ast.AST) -> type | None:
        match node:
            case ast.List(items) | ast.Tuple(items):
                return _common(map(self.type_of, items))
            case ast.Subscript(value, ast.Slice()):
                return self._of_items(value)
            case ast.Call(ast.Name("map"), [ast.Name(function), _]):
                return _CALLS.get(function)
            case ast.Attribute(_, "argv") | ast.Name("argv"):
                return str
            case ast.Call() if self.called(node) in ("split", "splitlines", "open"):
                return str
        return _ITEMS.get(self.type_of(node))

    def _of_variable(self, variable: Variable) -> type | None:
        if variable not in self._types:
            self._types[variable] = None  # Its own value may mention it.
            kinds = {kind for store in variable.bindings if (kind := self._of_store(store))}
            is_given = any(isinstance(store, ast.arg) for store in variable.bindings)
            # A number that starts as a truth value seldom stays one.
            is_counted = kinds == {bool} and len(variable.bindings) > 1
            if not is_given and not is_counted:
                self._types[variable] = _common(kinds)
        return self._types[variable]

    def _of_store(self, store: ast.AST) -> type | None:
        match parent := self._program.parent[store]:
            case ast.Assign(_, value) | ast.NamedExpr(_, value):
                return self.type_of(value)
            case ast.For(_, items) | ast.comprehension(_, items):
                return self._of_items(items)
            case ast.Starred():
                return list
            case ast.Tuple() if isinstance(whole := self._program.parent[parent], ast.Assign):
                return self._of_items(whole.value)
        return None


def _sources_of_type(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a node, and those parts of it whose type may be its own."""
    yield node
    match node:
        case ast.Subscript(value) | ast.NamedExpr(_, value):
            yield from _sources_of_type(value)
        case ast.BoolOp(_, [one, other]) | ast.IfExp(_, one, other):
            yield from _sources_of_type(one)
            yield from _sources_of_type(other)


def _only_owner_of(method: str) -> type | None:
    owners = [kind for kind in (str, list, set, dict, int) if hasattr(kind, method)]
    return _common(owners)


def _common(kinds: Iterable[type | None]) -> type | None:
    found = set(kinds)
    if len(found) == 1:
        return found.pop()
    if found == {int, bool}:
        return int
    return None
