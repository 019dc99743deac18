"""This module makes programs that show whether the tests ever take a branch."""

import ast
from typing import NamedTuple

from harness.shorten.goal import LONG_SOURCE, Goal, unindented
from harness.shorten.literals import Unprintable
from harness.shorten.program import Program, changed, children, read_program

_MOST_PROBES = 40


class Probe(NamedTuple):
    branch: int
    """This is the branch's number, which layout and renaming do not change."""
    text: str
    """This program fails any test that takes the branch."""
    around: str
    """This is the code that the branch is part of, as `Goal.untested` takes it."""


def probes(text: str, goal: Goal) -> list[Probe]:
    if len(text) >= LONG_SOURCE or (program := read_program(text, goal.version)) is None:
        return []
    trap = ast.parse("exit(print('reached'))", mode="eval").body
    found = []
    for number, branch in enumerate(_branches(program)[:_MOST_PROBES]):
        trapped: ast.AST = trap
        if isinstance(branch, ast.stmt):
            trapped = ast.Expr(trap)
        try:
            probe = program.text(program.rewritten({branch: trapped}))
            around = unindented(_code_around(program, branch))
        except Unprintable:
            continue
        if around in unindented(program.tight):
            found.append(Probe(number, probe, around))
    return found


def start_of_branch(text: str, number: int, goal: Goal) -> str:
    """Return a branch's first line, with the names that this text gives its variables."""
    program = read_program(text, goal.version)
    assert program
    return program.text(_branches(program)[number]).partition("\n")[0]


def _branches(program: Program) -> list[ast.AST]:
    found: list[ast.AST] = [block[0] for block in program.blocks[1:]]
    for node in program.nodes:
        if isinstance(node, ast.IfExp | ast.BoolOp | ast.Lambda):
            found += children(node)[1:]
    return found


def _code_around(program: Program, branch: ast.AST) -> str:
    owner = program.parent[branch]
    if isinstance(owner, ast.If) and owner.orelse and branch is owner.body[0]:
        # The other branches may change, as long as they stay other branches.
        return program.text(changed(owner, orelse=[])) + "\nel"
    return program.text(owner)
