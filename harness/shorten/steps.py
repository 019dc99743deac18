"""The steps that can be taken from one source. Nothing is run, so any of them may be wrong."""

import ast
import gc
import math
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import Struct

from harness.entry.receipt import count
from harness.puzzle.rules import Count
from harness.pysource.syntax import identifiers, parse, shape
from harness.shorten import literals, rewrites
from harness.shorten.compress import estimate
from harness.shorten.hints import layout_hints
from harness.shorten.layout import Edit, edited
from harness.shorten.literals import Unprintable, shared_ends
from harness.shorten.names import shortest_names
from harness.shorten.patterns import Finder, Form
from harness.shorten.printer import Printer, Version
from harness.shorten.program import Edits, Gamble, Program, changed, children, listed, walk
from harness.shorten.rewrites import Rewrite
from harness.shorten.self_reading import may_read_itself

MOST_GROWTH = 16
"""The most that a step may cost, in the hope of opening the way for another."""
LONG_SOURCE = 16_384
"""From this many characters up, there is neither the time nor the memory for small gains."""

_MOST_NODES = 6000
_MOST_CHARACTERS_KEPT = 2_000_000
_MOST_LITERALS, _MOST_WORDS, _MOST_PROBES = 200, 6, 40
_WHOLE_UP_TO, _CONTEXT, _LONGEST_SHOWN = 48, 10, 160
WHY = {
    "layout": "Python needs none of these spaces, comments and blank lines.",
    "raw-character": "Nearly any character may stand in a string as itself.",
    "needless-backslash": "A backslash needs no second one where it starts no escape.",
    "shortest-literal": "The same value has a shorter spelling.",
    "join-lines": "Simple statements can share a line, after a `:` or a `;`.",
    "drop-brackets": "It is parsed the same without these brackets or spaces.",
    "short-names": "One letter is name enough.",
    "print-the-answer": "There is only one answer, and it is shorter than its working.",
    "unpack": "What is inside a packed source can be packed again.",
    "utf-8": "UTF-8 needs no declaring.",
    "latin-1": "In Latin-1 each of these characters is one byte.",
    "compress": "Packed, with the code that unpacks it, it is shorter.",
}


class Step(Struct, frozen=True):
    name: str
    before: str
    after: str
    saving: int
    """In the puzzle's unit. A step that only opens the way for another saves nothing, or less."""
    why: str
    proven: bool
    """It keeps the meaning for every input. Otherwise only the judge can tell."""


class Move(NamedTuple):
    step: Step
    text: str
    """The whole source after it."""
    size: int
    """By the measure of the search."""
    key: int = 0
    """The same for this change of this part, whatever has become of the rest."""
    line: int = 1
    is_tip: bool = False
    """It is likely to be right, and changes one place."""
    part: int = 0
    """The same for every change of this part."""


class Goal(Struct, frozen=True):
    """What a source is shortened for, and by what means."""

    count: Count
    version: Version
    keep: tuple[str, ...] = ()
    trusts: tuple[rewrites.Trust, ...] = ("proven", "judged")
    is_packed: bool = False
    """The measure is the size after packing."""
    untested: tuple[str, ...] = ()
    """Code for proven steps only, since no case could tell whether a change to it is right."""

    def spares_untested(self, text: str) -> bool:
        return all(code in _unindented(text) for code in self.untested)

    def score(self, text: str) -> int:
        return len(text) if text.isascii() else count(text.encode(), self.count)[1].score

    def size(self, text: str) -> int:
        return estimate(text, self.count.unit) if self.is_packed else self.score(text)

    def step(self, name: str, before: str, after: str, proven: bool = True) -> Step:
        """One that is not in the table of rewrites."""
        saving = self.score(before) - self.score(after)
        show = {"short-names": _changed_words, "print-the-answer": excerpts}.get(
            name, _first_change
        )
        return Step(name, *show(before, after), saving, WHY[name], proven)


def obstacle_in(text: str) -> Literal["syntax", "source", "names"] | None:
    """Why there is no proof that it would mean the same inside a wrapper."""
    if (tree := parse(text)) is None:
        return "syntax"
    if may_read_itself(tree):
        return "source"
    return "names" if identifiers(tree) & {"vars", "globals", "locals", "dir"} else None


def openings(text: str, goal: Goal) -> list[Move]:
    """The steps that come first, one after the other."""
    found = _tidyings(text, goal)
    if len(text) >= LONG_SOURCE:
        gc.collect()  # Its tree is large, and renaming makes two more.
    return found + renamings(found[-1].text if found else text, goal)


def _tidyings(text: str, goal: Goal) -> list[Move]:
    """They leave the parsed program as it is."""
    tree = parse(text)
    if tree is None:
        return []
    is_proven = not may_read_itself(tree)
    if not is_proven and "judged" not in goal.trusts:
        return []
    found: list[Move] = []

    def take(name: str, after: str) -> None:
        before = found[-1].text if found else text
        if goal.score(after) < goal.score(before):
            found.append(Move(goal.step(name, before, after, is_proven), after, goal.size(after)))

    if len(text) < LONG_SOURCE:
        take("layout", (layout_hints(text, "utf-8", goal.count).tidied or text.encode()).decode())
    for name in "raw-character", "needless-backslash", "shortest-literal":
        now = found[-1].text if found else text
        after = edited(now, [edit for kind, edit, _ in respellings(now, goal) if kind == name])
        if after != now and shape(after) == shape(now):
            take(name, after)
    now = found[-1].text if found else text
    if tight := tightened(tree, goal):
        is_joined = re.search(r"\n[ \t]", now) and tight.count("\n") < now.count("\n")
        take("join-lines" if is_joined else "drop-brackets", tight)
    return found


def printing(output: str, text: str, goal: Goal) -> Move:
    """For a puzzle that has no input."""
    literal = f"print({literals.string(output)})"
    return Move(goal.step("print-the-answer", text, literal, False), literal, goal.size(literal))


def tightened(tree: ast.Module, goal: Goal) -> str | None:
    try:
        return Printer(goal.version).text(tree)
    except (Unprintable, RecursionError):
        return None


def renamings(text: str, goal: Goal) -> list[Move]:
    found = []
    may_guess = "judged" in goal.trusts
    reads_itself = obstacle_in(text) == "source"
    for is_careful in (True, False) if may_guess and re.search("exec|eval", text) else (True,):
        after = shortest_names(text, goal.keep, is_careful)
        if goal.score(after) < goal.score(text) and (may_guess or not reads_itself):
            step = goal.step("short-names", text, after, is_careful and not reads_itself)
            found.append(Move(step, after, goal.size(after)))
            text = after
    return found


def respellings(text: str, goal: Goal) -> Iterator[tuple[str, Edit, int]]:
    """Each literal that has a shorter spelling: the kind of step, the edit, and its line."""
    tree = parse(text) if len(text) < LONG_SOURCE else None
    lines, printer = text.encode().splitlines(keepends=True), Printer(goal.version)
    nodes = [node for node in walk(tree or []) if isinstance(node, ast.Constant | ast.JoinedStr)]
    inner = {each for node in nodes for each in walk(node) if each is not node}

    def offset(line: int | None, column: int | None) -> int:
        return len(b"".join([*lines[: (line or 1) - 1], lines[(line or 1) - 1][:column]]).decode())

    for node in [each for each in nodes if each not in inner][:_MOST_LITERALS]:
        start, end = (
            offset(node.lineno, node.col_offset),
            offset(node.end_lineno, node.end_col_offset),
        )
        try:
            old, new = text[start:end], printer.text(node)
        except Unprintable:
            continue
        if goal.score(new) < goal.score(old):
            name = "shortest-literal"
            if old.count("\\") > new.count("\\") and old[-1] in "'\"":
                is_raw = any(char not in old for char in new.strip("'\"rbf"))
                name = (
                    "raw-character" if is_raw else "needless-backslash" if "\\\\" in old else name
                )
            yield name, Edit(start, end, new), node.lineno


def probes(text: str, goal: Goal) -> list[tuple[str, str, str]]:
    """For each branch: a source that fails if it is taken, its start, and what it is part of."""
    tree = parse(text) if len(text) < LONG_SOURCE else None
    if tree is None or not tightened(tree, goal):
        return []
    program, found = Program(tree, goal.version), []
    flat = _unindented(program.tight)
    trap = ast.parse("exit(print('reached'))", mode="eval").body
    traps: Edits = {block[0]: ast.Expr(trap) for block in program.blocks[1:]}
    choices = (n for n in program.nodes if isinstance(n, ast.IfExp | ast.BoolOp | ast.Lambda))
    traps |= {side: trap for each in choices for side in children(each)[1:]}
    for branch, new in [*traps.items()][:_MOST_PROBES]:
        with suppress(Unprintable):
            owner = program.parent[branch]
            probe, start, whole = map(program.text, [program.edited({branch: new}), branch, owner])
            if isinstance(owner, ast.If) and owner.orelse and branch is owner.body[0]:
                # The other branches may change, as long as they stay other branches.
                whole = program.text(changed(owner, orelse=[])) + "\nel"
            found.append((probe, start, _unindented(whole) * (_unindented(whole) in flat)))
    return found


def _unindented(text: str) -> str:
    return re.sub("\n +", "\n", text)


def moves(text: str, goal: Goal, deadline: float = math.inf) -> list[Move]:
    """Every rewrite that applies, at each place and at all places at once. The best come first."""
    tree = parse(text)
    if tree is None or sum(1 for _ in walk(tree)) > _MOST_NODES or not tightened(tree, goal):
        return []
    try:
        finder = Finder(Program(tree, goal.version, goal.keep))
    except RecursionError:
        return []
    found: dict[str, Move] = {}
    most = _MOST_CHARACTERS_KEPT // len(text or " ") + 1
    for rewrite, find in rewrites.table():
        if isinstance(find, Form) and not find.needs <= finder.has:
            continue
        is_demoted = rewrite.trust == "proven" and finder.program.is_opaque
        if ("judged" if is_demoted else rewrite.trust) not in goal.trusts:
            continue
        try:
            for move in moves_by(rewrite, find, finder, goal):
                if move.text not in found or _merit(move) > _merit(found[move.text]):
                    found[move.text] = move
                if len(found) > 2 * most:
                    found = {each.text: each for each in _best(found, most)}
                if time.monotonic() > deadline:
                    return _best(found, most)
        except Exception:  # A program that one rewrite cannot handle is left to the others.
            continue
    return _best(found, most)


def _merit(move: Move) -> tuple[bool, bool]:
    return move.step.proven, move.is_tip


def _best(found: dict[str, Move], most: int) -> list[Move]:
    return sorted(found.values(), key=lambda move: (move.size, not move.step.proven))[:most]


def moves_by(
    rewrite: Rewrite, find: rewrites.Find | Form, finder: Finder, goal: Goal
) -> Iterator[Move]:
    program = finder.program
    choices = _with_all_at_once(find, finder) if isinstance(find, Form) else find(finder)
    is_likely = not (rewrite.seldom or (isinstance(find, Form) and find.seldom))
    is_proven = rewrite.trust == "proven" and not program.is_opaque
    repeats: Counter[tuple[str, ...]] = Counter()
    for edits in filter(program.spares_observed, choices):
        try:
            text = program.printer.once(program.edited(edits))
            before, after = _printed(program, edits)
        except Unprintable:
            continue
        repeats[change := (rewrite.name, before, after)] += 1
        saving = goal.score(program.tight) - goal.score(text)
        is_allowed = text != program.tight and (is_proven or goal.spares_untested(text))
        if is_allowed and (saving >= -MOST_GROWTH or goal.is_packed):
            step = Step(rewrite.name, *excerpts(before, after), saving, rewrite.why, is_proven)
            line = min((getattr(node, "lineno", math.inf) for node in edits), default=1)
            key = hash((zlib.crc32("\0".join(change).encode()), repeats[change]))
            yield Move(
                step,
                text,
                goal.size(text),
                key,
                int(min(line, len(text))),
                is_likely and not isinstance(edits, Gamble),
                zlib.crc32(before.encode()),
            )


def _with_all_at_once(form: Form, finder: Finder) -> Iterator[Edits]:
    """In a long source that saves many steps, and in a packed one it keeps like parts alike."""
    together: Edits = {}
    covered: set[ast.AST] = set()
    places = 0
    for edits in form.edits(finder):
        yield edits
        if covered.isdisjoint(nodes := set(walk([*edits]))):
            together, covered, places = together | edits, covered | nodes, places + 1
    if places > 1 and not form.is_fresh:
        yield Gamble(together)


def _printed(program: Program, edits: Edits) -> tuple[str, str]:
    """What goes and what comes, in the order of the source."""
    old, new = [], []
    for node in sorted(edits, key=lambda n: (getattr(n, "lineno", 0), getattr(n, "col_offset", 0))):
        replacement = listed(edits[node])
        old.append("" if node in replacement else program.text(node))
        new.append(program.printer.once([each for each in replacement if each is not node]))
    gap = "\n" if all(isinstance(node, ast.stmt) for node in edits) else " … "
    return gap.join(dict.fromkeys(filter(None, old))), gap.join(dict.fromkeys(filter(None, new)))


def _changed_words(before: str, after: str) -> tuple[str, str]:
    pairs = zip(*(re.findall(r"\w+", text) for text in (before, after)), strict=False)
    changes = [*dict.fromkeys(pair for pair in pairs if pair[0] != pair[1])][:_MOST_WORDS]
    return ", ".join(old for old, _ in changes), ", ".join(new for _, new in changes)


def _first_change(before: str, after: str) -> tuple[str, str]:
    """The line on which two sources first differ by more than their kind of quote."""
    same = shared_ends(*(re.sub("\n(?![ \t])", ";", t.replace("'", '"')) for t in (before, after)))[
        0
    ]
    line_start = before.rfind("\n", 0, len(same)) + 1
    start = max(line_start, len(same) - 2 * _CONTEXT)

    def cut(text: str) -> str:
        line_end = (text + "\n").index("\n", min(len(same) + 1, len(text)))
        stop = min(line_end, len(same) + 3 * _CONTEXT)
        return "…" * (start > line_start) + text[start:stop] + "…" * (stop < line_end)

    return cut(before), cut(after)


def excerpts(before: str, after: str) -> tuple[str, str]:
    """Of two long texts, the part from where they first differ to where they last do."""
    if max(len(before), len(after)) <= _WHOLE_UP_TO:
        return before, after
    start, end = (max(0, len(each) - _CONTEXT) for each in shared_ends(before, after))

    def cut(text: str) -> str:
        stop = min(len(text) - end, start + _LONGEST_SHOWN)
        return "…" * bool(start) + text[start:stop] + "…" * (stop < len(text))

    return cut(before), cut(after)
