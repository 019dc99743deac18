"""This module lists what the rewrites can do to one text. Nothing is run, so any may be wrong."""

import ast
import math
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from harness.pysource.syntax import position
from harness.shorten import rewrites
from harness.shorten.excerpts import differing_parts
from harness.shorten.goal import Goal
from harness.shorten.literals import Unprintable
from harness.shorten.matching import Finder
from harness.shorten.patterns import Direction
from harness.shorten.program import Changes, Gamble, Program, children, listed, read_program, walk
from harness.shorten.rewrites import Find, Rewrite
from harness.shorten.steps import Move, Step

_MOST_CHARACTERS_KEPT = 2_000_000


def moves(
    text: str, goal: Goal, deadline: float = math.inf, only: str = "", most_tried: int | None = None
) -> list[Move]:
    """Return every rewrite that applies, at each place and at all at once, the best first.

    `only` names the one rewrite to look for. The list is cut short at the `deadline`, or after
    `most_tried` moves.
    """
    program = read_program(text, goal.version, goal.keep)
    if program is None:
        return []
    most = _MOST_CHARACTERS_KEPT // (len(text) + 1) + 1
    by_text: dict[str, Move] = {}
    for move in islice(_every_move(Finder(program), goal, only), most_tried):
        if move.text not in by_text or _merit(move) > _merit(by_text[move.text]):
            by_text[move.text] = move
        if len(by_text) > 2 * most:
            by_text = {each.text: each for each in _best(by_text, most)}
        if time.monotonic() > deadline:
            break
    return _best(by_text, most)


def _every_move(finder: Finder, goal: Goal, only: str) -> Iterator[Move]:
    for rewrite, find in rewrites.table():
        if only and rewrite.name != only:
            continue
        if isinstance(find, Direction) and not find.needs <= finder.has:
            continue
        trust = rewrite.trust
        if trust == "proven" and finder.program.is_opaque:
            trust = "judged"
        if trust in goal.trusts:
            with suppress(Unprintable):  # A rewrite may try to spell what has no spelling.
                yield from _moves_by(rewrite, find, finder, goal)


def _merit(move: Move) -> tuple[bool, bool]:
    return move.step.proven, move.is_tip


def _best(by_text: dict[str, Move], most: int) -> list[Move]:
    return sorted(by_text.values(), key=lambda move: (move.size, not move.step.proven))[:most]


def _moves_by(
    rewrite: Rewrite, find: Find | Direction, finder: Finder, goal: Goal
) -> Iterator[Move]:
    program = finder.program
    if isinstance(find, Direction):
        choices, is_seldom_right = _with_all_at_once(find, finder), rewrite.seldom or find.seldom
    else:
        choices, is_seldom_right = find(finder), rewrite.seldom
    repeats: Counter[str] = Counter()
    for changes in filter(program.spares_looked_up, choices):
        try:
            text = program.printer.once(program.rewritten(changes))
            before, after = _printed(program, changes)
        except Unprintable:
            continue
        summary = "\0".join([rewrite.name, before, after])
        repeats[summary] += 1
        saving = goal.score(program.tight) - goal.score(text)
        if text == program.tight or -saving > goal.most_growth:
            continue
        is_proven = rewrite.trust == "proven" and program.lets_prove(changes)
        if is_proven or ("judged" in goal.trusts and goal.spares_untested(text)):
            shown = differing_parts(before, after)
            yield Move(
                Step(rewrite.name, *shown, saving, rewrite.why, is_proven),
                text,
                goal.size(text),
                key=hash((zlib.crc32(summary.encode()), repeats[summary])),
                line=min((node.lineno for node in changes if hasattr(node, "lineno")), default=1),
                is_tip=not is_seldom_right and _is_likely(rewrite, changes, finder),
                part=zlib.crc32(before.encode()),
            )


def _is_likely(rewrite: Rewrite, changes: Changes, finder: Finder) -> bool:
    if isinstance(changes, Gamble):
        return False
    if not rewrite.whole:
        return True
    operands = [child for node in changes for child in children(node)]
    return float not in map(finder.guesses.type_of, operands)


def _with_all_at_once(form: Direction, finder: Finder) -> Iterator[Changes]:
    """Yield a form's changes at each place, and then at all of them together.

    In a long source that saves many steps, and in a packed one it keeps like parts alike.
    """
    together = Gamble()
    covered: set[ast.AST] = set()
    places = 0
    for changes in form.changes(finder):
        yield changes
        nodes = set(walk(list(changes)))
        if covered.isdisjoint(nodes):
            together.update(changes)
            covered |= nodes
            places += 1
    if places > 1 and not form.needs_new_name:
        yield together


def _printed(program: Program, changes: Changes) -> tuple[str, str]:
    """Return the code that goes and the code that comes, in the order of the source."""
    old, new = [], []
    for node in sorted(changes, key=position):
        replacement = listed(changes[node])
        if node not in replacement:
            old.append(program.text(node))
        new.append(program.printer.once([each for each in replacement if each is not node]))
    gap = " … "
    if all(isinstance(node, ast.stmt) for node in changes):
        gap = "\n"
    return _joined(old, gap), _joined(new, gap)


def _joined(pieces: list[str], gap: str) -> str:
    return gap.join(dict.fromkeys(piece for piece in pieces if piece))
