"""Edits that make a source no shorter, but may let it repeat itself or do without a character."""

import ast
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from harness.pysource.syntax import identifiers, parse
from harness.shorten.program import MIRRORED

_PURE = ast.Name | ast.Constant | ast.Subscript | ast.Slice | ast.BinOp | ast.UnaryOp | ast.Tuple
_PLAIN_MODULES = {"re", "math", "itertools", "sys"}
_KEYWORDS = re.compile(rb"(?<![a-z])(?:for|in|if|else|or|and|not|return|while|lambda)(?![a-z])")


class Change(NamedTuple):
    start: int
    end: int
    text: bytes


class Edit(tuple[Change, ...]):
    def touches(self, other: "Edit") -> bool:
        return any(a.start <= b.end and b.start <= a.end for a in self for b in other)


def meaning(code: bytes) -> str | None:
    """Equal for two sources that differ only by the edits here."""
    tree = parse(code.decode(errors="replace"))
    if not tree:
        return None
    may_swap = _has_plain_types(tree)
    try:
        for node in reversed([*ast.walk(tree)]):
            for holder, field in _any_sequence(node):
                items = getattr(holder, field)
                setattr(holder, field, ast.Tuple(items.elts, items.ctx))
            if may_swap and (sides := _swappable(node)) and ast.dump(sides[0]) > ast.dump(sides[1]):
                if isinstance(node, ast.Compare):
                    node.left, node.comparators = sides[1], [sides[0]]
                    node.ops = [MIRRORED[type(node.ops[0])]()]
                elif isinstance(node, ast.BinOp):
                    node.right, node.left = sides
        return ast.dump(tree)
    except (RecursionError, ValueError):
        return None


def _any_sequence(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """Where a list does what a tuple does."""
    fields = ("target", "iter") if isinstance(node, ast.For | ast.comprehension) else ()
    for field in fields:
        if isinstance(getattr(node, field), ast.List | ast.Tuple):
            yield node, field


def _has_plain_types(tree: ast.AST) -> bool:
    """Another type's operators need not commute."""
    for node in ast.walk(tree):
        match node:
            case ast.ClassDef() | ast.Name("type" | "__import__" | "exec" | "eval"):
                return False
            case ast.Import() if identifiers(node) - _PLAIN_MODULES:
                return False
            case ast.ImportFrom(module) if module not in _PLAIN_MODULES:
                return False
    return True


def _swappable(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    match node:
        case ast.Compare(left, [operator], [right]) if type(operator) in MIRRORED:
            pass
        case ast.BinOp(left, ast.Mult(), right):
            pass
        case ast.BinOp(left, ast.Add() | ast.BitAnd() | ast.BitOr() | ast.BitXor(), right):
            if not any(type(getattr(each, "value", None)) is int for each in (left, right)):
                return None
        case _:
            return None
    has_constant = any(isinstance(each, ast.Constant) for each in (left, right))
    parts = (each for each in ast.walk(node) if isinstance(each, ast.expr) and each is not node)
    return (left, right) if has_constant or all(isinstance(p, _PURE) for p in parts) else None


class Editor:
    """Works on a template, in which `blanks` are the placeholders for a gap and an indent.

    It proposes freely. Whoever takes an edit must compare the `meaning`.
    """

    def __init__(self, template: bytes, table: bytes, blanks: Sequence[int]) -> None:
        self._template, self._code = template, template.translate(table)
        self._gap, self._indent = bytes(blanks[:1]), bytes(blanks[1:])
        self._starts = [0, 0, *accumulate(map(len, self._code.splitlines(keepends=True)))]
        names = {byte for byte in template if table[byte] != byte} - {*blanks}
        self._wordy = {*names, *(string.ascii_letters + string.digits + "_").encode()}
        self._blind = template.translate(bytes.maketrans(bytes(names), b"_" * len(names)))

    def edited(self, edits: Iterable[Edit]) -> bytes:
        pieces: list[bytes] = []
        at = 0
        for start, end, text in sorted(change for edit in edits for change in edit):
            pieces += self._template[at:start], text
            at = end
        return b"".join(pieces) + self._template[at:]

    def edits(self) -> Iterator[Edit]:
        tree = parse(self._code.decode()) or ast.Module([], [])
        nodes = list(_outside_strings(tree))
        yield from self._gaps()
        for kind in (self._line_ends, self._quotes, self._brackets, self._sequences):
            yield from kind(nodes)
        if _has_plain_types(tree):
            yield from self._swaps(nodes)

    def _span(self, node: ast.AST) -> tuple[int, int]:
        at = vars(node)
        start = self._starts[at["lineno"]] + at["col_offset"]
        return start, self._starts[at["end_lineno"]] + at["end_col_offset"]

    def _change(self, start: int, end: int, text: bytes) -> Change:
        """With a gap on either side only if two words would meet."""
        template, gap = self._template, self._gap
        start -= template[:start].endswith(gap)
        end += template.startswith(gap, end)
        parts = [template[start - 1 : start], *filter(None, [text]), template[end : end + 1]]
        needs = [
            bool(a and b) and a[-1] in self._wordy and b[0] in self._wordy and not a[-1:].isdigit()
            for a, b in pairwise(parts)
        ]
        return Change(start, end, gap * needs[0] + (text and text + gap * needs[-1]))

    def _gaps(self) -> Iterator[Edit]:
        """Beside a keyword, where a gap may stand or not."""
        for found in _KEYWORDS.finditer(self._template):
            before, after = found.span()
            for at, outer in (before, before - 1), (after, after):
                if self._template[outer : outer + 1] == self._gap:
                    beyond = self._template[outer - 1 if outer < at else outer + 1 :][:1]
                    if beyond and (beyond.isdigit() or beyond[0] not in self._wordy):
                        yield Edit([Change(outer, outer + 1, b"")])
                elif self._template[outer : outer + 1] not in b"\n" + self._indent:
                    yield Edit([Change(at, at, self._gap)])

    def _line_ends(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        """A `;` or a new line between two statements, and a block on its header's line or not."""
        everywhere: dict[bool, list[Change]] = defaultdict(list)
        for node in nodes:
            for block in (getattr(node, each, None) for each in ("body", "orelse")):
                if not isinstance(block, list) or not block:
                    continue
                spans = [self._span(statement) for statement in block]
                line = self._template[self._starts[block[0].lineno] : spans[0][0]]
                indent = line[: len(line) - len(line.lstrip(self._indent))]
                is_inline = indent != line
                new_line = b"\n" + indent + self._indent * is_inline
                compound = {
                    at for each in block if hasattr(each, "body") for at in self._span(each)
                }
                breaks = [
                    Change(end, start, new_line if self._template[end:start] == b";" else b";")
                    for (_, end), (start, _) in pairwise(spans)
                    if end not in compound and start not in compound
                ]
                if is_inline:
                    breaks.append(Change(spans[0][0], spans[0][0], new_line))
                    yield Edit(breaks)
                    everywhere[True] += breaks * (len(block) > 1)
                    continue
                for each in breaks:
                    yield Edit([each])
                    everywhere[each.text != b";"].append(each)
                if indent and not compound:
                    joined = [each for each in breaks if each.text == b";"]
                    yield Edit([Change(spans[0][0] - len(new_line), spans[0][0], b""), *joined])
        yield from (Edit(changes) for changes in everywhere.values() if changes)

    def _quotes(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        everywhere = defaultdict(list)
        for node in nodes:
            if isinstance(node, ast.Constant | ast.JoinedStr):
                start, end = self._span(node)
                found = re.fullmatch(rb"""\w*(['"])[^'"]*\1""", self._template[start:end])
                if found:
                    other = b"'" if found[1] == b'"' else b'"'
                    everywhere[other].append(Change(start, end, found[0].replace(found[1], other)))
                    yield Edit(everywhere[other][-1:])
        yield from map(Edit, everywhere.values())

    def _brackets(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        """They are added only where the text then repeats itself."""
        blind = self._blind
        for node in nodes:
            if isinstance(node, ast.expr) and not isinstance(node, ast.Starred | ast.Slice):
                start, end = self._span(node)
                if blind[start - 1 : start] + blind[end : end + 1] == b"()":
                    # Whether these need their brackets depends on the version of Python.
                    if not isinstance(node, ast.NamedExpr):
                        yield self._enclosed(start, end, b"", cut=1)
                else:
                    inner, before, after = blind[start:end], blind[:start][-2:], blind[end:][:3]
                    after = after.lstrip(self._gap)
                    repeats = b"(%b)%b" % (inner, after), b"%b(%b)" % (before, inner)
                    if any(each in blind for each in repeats):
                        yield self._enclosed(start, end, b"()", cut=0)

    def _enclosed(self, start: int, end: int, brackets: bytes, cut: int) -> Edit:
        opening = self._change(start - cut, start, brackets[:1])
        return Edit([opening, self._change(end, end + cut, brackets[1:])])

    def _sequences(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        """`for x in(1,2)`, `[1,2]` or `1,2`."""
        for node in nodes:
            for holder, field in _any_sequence(node):
                items = getattr(holder, field)
                start, end = self._span(items)
                cut = self._span(items.elts[0])[0] > start if items.elts else True
                has_star = any(isinstance(each, ast.Starred) for each in items.elts)
                for brackets in (b"()", b"[]", b"")[: 2 if has_star else 3]:
                    if brackets[:1] != self._template[start : start + cut]:
                        yield self._enclosed(start + cut, end - cut, brackets, cut)

    def _swaps(self, nodes: list[ast.AST]) -> Iterator[Edit]:
        alike = defaultdict(list)
        for node in nodes:
            if sides := _swappable(node):
                start, end = self._span(node)
                between = self._span(sides[0])[1], self._span(sides[1])[0]
                if sign := re.compile(rb"[*+&|^<>=!]+").search(self._template, *between):
                    left, right = (
                        self._template[start : sign.start()],
                        self._template[sign.end() : end],
                    )
                    mirrored = sign[0].translate(bytes.maketrans(b"<>", b"><"))
                    change = self._change(start, end, right + mirrored + left)
                    yield Edit([change])
                    alike[self._blind[start:end]].append(change)
                    if mirrored != sign[0]:
                        alike[sign[0][:1]].append(change)
        yield from (Edit(changes) for changes in alike.values() if changes[1:])


def _outside_strings(tree: ast.AST) -> Iterator[ast.AST]:
    """Positions inside an f-string cannot be trusted."""
    nodes = [tree]
    for node in nodes:
        yield node
        if not isinstance(node, ast.JoinedStr):
            nodes += ast.iter_child_nodes(node)
