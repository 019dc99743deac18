"""This module gathers a program's nodes and variables, with those of the code that it executes."""

import ast
from collections import defaultdict

from harness.pysource.observation.vocabulary import RUNS_CODE
from harness.pysource.scopes import Scopes, Variable
from harness.pysource.syntax import is_star_import, parse


class Code:
    """This is all the code that a program is known to run."""

    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.executed = executed_code(tree)
        self.scopes = Scopes(tree, self.executed)
        if any(each.name in RUNS_CODE and each.bindings for each in self.scopes.variables):
            # The program has an `exec` of its own, which may do anything with its string.
            self.executed = {}
            self.scopes = Scopes(tree)
        self.nodes = [node for root in (tree, *self.executed.values()) for node in ast.walk(root)]
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.strings = [text for text in map(text_of, self.nodes) if text]
        self.stars = [node for node in self.nodes if is_star_import(node)]
        self.named: dict[str, list[Variable]] = defaultdict(list)
        for variable in self.scopes.variables:
            self.named[variable.name].append(variable)

    def given_reads(self, name: str) -> list[ast.AST]:
        """Return the reads of a name that may find a builtin, or what `import*` has defined."""
        reads = []
        for variable in self.named.get(name, ()):
            if variable.scope.kind not in ("function", "comprehension"):
                reads += [use.node for use in variable.reads if use.is_early]
        return reads

    def reads(self, node: ast.AST) -> list[ast.AST]:
        """Return every read of the variable that a node binds or names."""
        return [use.node for use in self.scopes.variable_of[node].reads]

    def call_of(self, function: ast.AST) -> ast.Call | None:
        """Return the call of a node, if it is called where it stands."""
        call = self.parent[function]
        if isinstance(call, ast.Call) and call.func is function:
            return call
        return None


def executed_code(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    """Map each call of `exec` or `eval` whose code is written out to the tree of that code."""
    found: dict[ast.AST, ast.AST] = {}
    for node in ast.walk(tree):
        text = _executed_text(node)
        if text is not None and (code := parse(text.lstrip(" \t"))):
            found[node] = code
    return found


def _executed_text(node: ast.AST) -> str | None:
    """Return the string of `exec("…")`, or of `exec("…;"*n)`, whose copies all mean the same."""
    match node:
        case ast.Call(ast.Name("exec" | "eval"), [ast.Constant(str(text))], []):
            return text
        case ast.Call(ast.Name("exec" | "eval"), [ast.BinOp(left, ast.Mult(), right)], []):
            for side in left, right:
                match side:
                    case ast.Constant(str(text)) if text.endswith((";", "\n", ",")):
                        return text
    return None


def text_of(node: ast.AST) -> str:
    """Return the text of a string or bytes literal, and nothing for any other node."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(data)):
            return data.decode("latin-1")
    return ""
