"""This module finds the variable that each name in a Python program stands for."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Kind = Literal["module", "function", "class", "comprehension", "exec"]
Role = Literal["read", "bind", "unbind", "declare"]


@dataclass(eq=False)
class Scope:
    kind: Kind
    parent: "Scope | None" = None
    bound: set[str] = field(default_factory=set)
    declared: dict[str, type[ast.Global | ast.Nonlocal]] = field(default_factory=dict)
    variables: dict[str, "Variable"] = field(default_factory=dict)
    """The module's include the builtins, and whatever else is read but never bound."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def host(self) -> "Scope":
        """Return the scope in which a `:=` binds."""
        return next(scope for scope in self.outwards() if scope.kind != "comprehension")


class Use(NamedTuple):
    node: ast.AST
    name: str
    role: Role
    scope: Scope
    is_early: bool = False
    """A global of this name may still be unbound when the use runs."""


@dataclass(eq=False)
class Variable:
    name: str
    scope: Scope
    uses: list[Use] = field(default_factory=list)
    crossed: set[Scope] = field(default_factory=set)
    """In these scopes another variable of the same name would hide it, or be hidden."""

    @cached_property
    def bindings(self) -> list[ast.AST]:
        return [use.node for use in self.uses if use.role == "bind"]

    @cached_property
    def reads(self) -> list[Use]:
        return [use for use in self.uses if use.role == "read"]


class Scopes:
    """These are a program's scopes and variables. A very deep tree raises RecursionError.

    `executed` gives the code that a call of `exec` or `eval` is known to run. A name in such code
    is looked up while the program runs, so it belongs to a scope of the kind "exec".
    """

    def __init__(self, tree: ast.Module, executed: dict[ast.AST, ast.AST] | None = None) -> None:
        self.module = Scope("module")
        self.all = [self.module]
        self.scope_of: dict[ast.AST, Scope] = {}
        self.variable_of: dict[ast.AST, Variable] = {}
        """Its keys are names, parameters, definitions and imports."""
        self._executed = executed or {}
        self._uses: list[Use] = []
        self._surely_bound: dict[str, None] = {}
        self._visit(tree.body, self.module)
        for use in self._uses:
            self._resolve(use)
        self.variables = [each for scope in self.all for each in scope.variables.values()]

    def _visit(self, nodes: Iterable[ast.AST | None], scope: Scope) -> None:
        for node in filter(None, nodes):
            self.scope_of[node] = scope
            if isinstance(node, Function):
                self._visit_function(node, scope)
            elif isinstance(node, Comprehension):
                self._visit_comprehension(node, scope)
            else:
                self._visit_other(node, scope)

    def _visit_function(self, node: Function, scope: Scope) -> None:
        inner, named = self._open("function", scope), parameters(node)
        self._visit([*node.args.defaults, *node.args.kw_defaults], scope)
        self._visit([each.annotation for each in named], scope)
        for each in named:
            self._note(each, each.arg, "bind", inner)
        if isinstance(node, ast.Lambda):
            self._visit([node.body], inner)
        else:
            self._visit([*node.decorator_list, node.returns], scope)
            self._note(node, node.name, "bind", scope)
            self._visit(node.body, inner)

    def _visit_comprehension(self, node: Comprehension, scope: Scope) -> None:
        inner, first = self._open("comprehension", scope), node.generators[0]
        self._visit([first.iter], scope)
        self._visit([first.target, *first.ifs], inner)
        self._visit([each for each in ast.iter_child_nodes(node) if each is not first], inner)

    def _visit_other(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Name(name, ast.Load()):
                self._note(node, name, "read", scope)
            case ast.Name(name, ast.Del()):
                self._note(node, name, "unbind", scope)
            case ast.Name(name):
                self._note(node, name, "bind", scope)
            case ast.NamedExpr(target, value):
                self._visit([value], scope)
                scope.host.bound.add(target.id)
                self._uses.append(Use(target, target.id, "bind", scope))
            case ast.Assign(targets, value):
                self._visit([value, *targets], scope)
            case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, value):
                if isinstance(target, ast.Name):
                    self._note(target, target.id, "read", scope)
                self._visit_branch(ast.iter_child_nodes(node), scope)
            case ast.For(target, iterable, body, orelse):
                self._visit([iterable], scope)
                self._visit_branch([target, *body], scope)
                self._visit_branch(orelse, scope)
            case ast.ClassDef(name, bases, keywords, body, decorators):
                self._visit([*bases, *keywords, *decorators], scope)
                self._visit(body, self._open("class", scope))
                self._note(node, name, "bind", scope)
            case ast.Global(names) | ast.Nonlocal(names):
                for name in names:
                    scope.declared[name] = type(node)
                    self._note(node, name, "declare", scope)
            case ast.alias(name, alias) if name != "*":
                self._note(node, alias or name.partition(".")[0], "bind", scope)
            case ast.ExceptHandler(kind, str(name), body):
                self._note(node, name, "bind", scope)
                self._visit([kind, *body], scope)
                self._note(node, name, "unbind", scope)
            case (
                ast.MatchAs(name=str(name))
                | ast.MatchStar(str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                self._visit(ast.iter_child_nodes(node), scope)
                self._note(node, name, "bind", scope)
            case ast.Import() | ast.ImportFrom():
                self._visit(node.names, scope)
            case ast.stmt():
                for branch in _branches(node):
                    self._visit_branch(branch, scope)
            case _:
                self._visit(ast.iter_child_nodes(node), scope)
                if node in self._executed:
                    self._visit([self._executed[node]], self._open("exec", scope))

    def _visit_branch(self, nodes: Iterable[ast.AST], scope: Scope) -> None:
        """Visit code that may not run, or not to its end, so that it binds nothing for sure."""
        before = len(self._surely_bound)
        self._visit(nodes, scope)
        while len(self._surely_bound) > before:
            self._surely_bound.popitem()

    def _open(self, kind: Kind, parent: Scope) -> Scope:
        self.all.append(Scope(kind, parent))
        return self.all[-1]

    def _note(self, node: ast.AST, name: str, role: Role, scope: Scope) -> None:
        is_early = role == "unbind" or (role == "read" and name not in self._surely_bound)
        self._uses.append(Use(node, name, role, scope, is_early))
        if role in ("bind", "unbind"):
            scope.bound.add(name)
            if scope is self.module:
                self._surely_bound[name] = None

    def _resolve(self, use: Use) -> None:
        name, owner, crossed = use.name, self.module, []
        for scope in use.scope.outwards():
            if scope.kind == "class" and scope is not use.scope:
                continue
            crossed.append(scope)
            if scope.declared.get(name) is ast.Global:
                break
            if scope.kind == "exec" or (name in scope.bound and name not in scope.declared):
                owner = scope
                break
        if name not in owner.variables:
            owner.variables[name] = Variable(name, owner)
        variable = self.variable_of[use.node] = owner.variables[name]
        variable.uses.append(use)
        variable.crossed.update(crossed, [owner])


def parameters(function: Function) -> list[ast.arg]:
    return [each for each in ast.iter_child_nodes(function.args) if isinstance(each, ast.arg)]


def _branches(statement: ast.stmt) -> Iterator[list[ast.AST]]:
    """Yield the parts of a statement, in groups that each run from their start or not at all."""
    for name, part in ast.iter_fields(statement):
        if name in ("handlers", "cases"):
            yield from ([alternative] for alternative in part)
        elif isinstance(part, list):
            yield [each for each in part if isinstance(each, ast.AST)]
        elif isinstance(part, ast.AST):
            yield [part]
