"""This module finds tweaks, which save nothing but may let a source repeat itself more."""

import ast
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from harness.pysource.syntax import identifiers, parse
from harness.shorten.edits import Edit, edited
from harness.shorten.program import MIRRORED

Tweak = tuple[Edit[bytes], ...]
"""The edits of a tweak are made all together, or not at all."""

_PURE = ast.Name | ast.Constant | ast.Subscript | ast.Slice | ast.BinOp | ast.UnaryOp | ast.Tuple
_PLAIN_MODULES = {"re", "math", "itertools", "sys"}
_KEYWORDS = re.compile(rb"(?<![a-z])(?:for|in|if|else|or|and|not|return|while|lambda)(?![a-z])")
_PLAIN_STRING = re.compile(rb"""\w*(['"])[^'"]*\1""")
_OTHER_QUOTE = {b'"': b"'", b"'": b'"'}
_SIGN = re.compile(rb"[*+&|^<>=!]+")
_MIRROR = bytes.maketrans(b"<>", b"><")


class Blanks(NamedTuple):
    """These are a template's placeholders for a blank between two words, and for an indent."""

    gap: int
    indent: int


def touch(one: Tweak, other: Tweak) -> bool:
    return any(a.start <= b.end and b.start <= a.end for a in one for b in other)


def meaning(code: bytes) -> str | None:
    """Describe a source so that no tweak changes the description. Return None if that fails."""
    tree = parse(code.decode(errors="replace"))
    if tree is None:
        return None
    may_swap = _has_plain_types(tree)
    try:
        for node in reversed(list(ast.walk(tree))):
            for field, items in _any_sequences(node):
                setattr(node, field, ast.Tuple(items.elts, items.ctx))
            if may_swap:
                _put_sides_in_order(node)
        return ast.dump(tree)
    except (RecursionError, ValueError):
        return None


def _put_sides_in_order(node: ast.AST) -> None:
    sides = _swappable(node)
    if sides is None or ast.dump(sides[0]) <= ast.dump(sides[1]):
        return
    if isinstance(node, ast.Compare):
        node.left, node.comparators = sides[1], [sides[0]]
        node.ops = [MIRRORED[type(node.ops[0])]()]
    elif isinstance(node, ast.BinOp):
        node.right, node.left = sides


def _any_sequences(node: ast.AST) -> Iterator[tuple[str, ast.List | ast.Tuple]]:
    """Yield the fields of a node in which a list does what a tuple does, with their values."""
    if isinstance(node, ast.For | ast.comprehension):
        for field, value in ("target", node.target), ("iter", node.iter):
            if isinstance(value, ast.List | ast.Tuple):
                yield field, value


def _has_plain_types(tree: ast.AST) -> bool:
    """Tell whether all its values are of built-in types. Another's operators need not commute."""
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
    """Return the two sides of an operation, if they may change places."""
    match node:
        case ast.Compare(left, [operator], [right]):
            commutes = type(operator) in MIRRORED
        case ast.BinOp(left, ast.Mult(), right):
            commutes = True
        case ast.BinOp(left, ast.Add() | ast.BitAnd() | ast.BitOr() | ast.BitXor(), right):
            commutes = any(type(getattr(each, "value", None)) is int for each in (left, right))
        case _:
            return None
    has_constant = isinstance(left, ast.Constant) or isinstance(right, ast.Constant)
    parts = (each for each in chain(ast.walk(left), ast.walk(right)) if isinstance(each, ast.expr))
    if commutes and (has_constant or all(isinstance(part, _PURE) for part in parts)):
        return left, right
    return None


class Tweaker:
    """A tweaker works on a template, which `table` translates into the source.

    It proposes freely. Whoever takes a tweak must compare the `meaning`.
    """

    def __init__(self, template: bytes, table: bytes, blanks: Blanks) -> None:
        self._template = template
        self._code = template.translate(table)
        self._gap = bytes([blanks.gap])
        self._indent = bytes([blanks.indent])
        self._line_starts = [0, 0, *accumulate(map(len, self._code.splitlines(keepends=True)))]
        names = bytes({byte for byte in template if table[byte] != byte} - set(blanks))
        self._in_words = set(names + (string.ascii_letters + string.digits + "_").encode())
        self._nameless = template.translate(bytes.maketrans(names, b"_" * len(names)))

    def tweaks(self) -> Iterator[Tweak]:
        tree = parse(self._code.decode()) or ast.Module([], [])
        nodes = list(_outside_strings(tree))
        yield from self._gaps()
        for kind in (self._line_ends, self._quotes, self._brackets, self._sequences):
            yield from kind(nodes)
        if _has_plain_types(tree):
            yield from self._swaps(nodes)

    def _span(self, node: ast.AST) -> tuple[int, int]:
        at = vars(node)
        start = self._line_starts[at["lineno"]] + at["col_offset"]
        return start, self._line_starts[at["end_lineno"]] + at["end_col_offset"]

    def _edit(self, start: int, end: int, text: bytes) -> Edit[bytes]:
        """Replace a span, leaving a gap on either side only if two words would meet."""
        template = self._template
        if template[:start].endswith(self._gap):
            start -= 1
        if template.startswith(self._gap, end):
            end += 1
        before, after = template[start - 1 : start], template[end : end + 1]
        if self._words_meet(before, text or after):
            text = self._gap + text
        if self._words_meet(text, after):
            text += self._gap
        return Edit(start, end, text)

    def _words_meet(self, left: bytes, right: bytes) -> bool:
        if not left or not right or left[-1:].isdigit():
            return False
        return left[-1] in self._in_words and right[0] in self._in_words

    def _gaps(self) -> Iterator[Tweak]:
        """Add or remove a gap beside a keyword, where one may stand or not."""
        for found in _KEYWORDS.finditer(self._template):
            start, end = found.span()
            # Each side has an edge, the byte next to it, and the byte beyond that.
            for edge, near, far in (start, start - 1, start - 2), (end, end, end + 1):
                neighbour, beyond = self._template[near : near + 1], self._template[far : far + 1]
                if neighbour == self._gap:
                    if beyond and (beyond.isdigit() or beyond[0] not in self._in_words):
                        yield (Edit(near, near + 1, b""),)
                elif neighbour not in (b"", b"\n", self._indent):
                    yield (Edit(edge, edge, self._gap),)

    def _line_ends(self, nodes: list[ast.AST]) -> Iterator[Tweak]:
        """Swap a `;` and a line end, and move a block onto its header's line or off it."""
        all_splits: list[Edit[bytes]] = []
        all_joins: list[Edit[bytes]] = []
        for block in _blocks(nodes):
            start = self._span(block[0])[0]
            before = self._template[self._line_starts[block[0].lineno] : start]
            indent = before[: len(before) - len(before.lstrip(self._indent))]
            if indent != before:  # The block stands on its header's line.
                new_line = b"\n" + indent + self._indent
                splits = (*self._swapped_ends(block, new_line), Edit(start, start, new_line))
                yield splits
                if len(block) > 1:
                    all_splits += splits
                continue
            new_line = b"\n" + indent
            swaps = self._swapped_ends(block, new_line)
            yield from ((each,) for each in swaps)
            joins = [each for each in swaps if each.text == b";"]
            all_joins += joins
            all_splits += [each for each in swaps if each.text != b";"]
            if indent and not any(hasattr(each, "body") for each in block):
                yield (Edit(start - len(new_line), start, b""), *joins)
        yield from (tuple(edits) for edits in (all_splits, all_joins) if edits)

    def _swapped_ends(self, block: list[ast.stmt], new_line: bytes) -> list[Edit[bytes]]:
        edits = []
        for one, other in pairwise(block):
            if hasattr(one, "body") or hasattr(other, "body"):
                continue
            start, end = self._span(one)[1], self._span(other)[0]
            if self._template[start:end] == b";":
                edits.append(Edit(start, end, new_line))
            else:
                edits.append(Edit(start, end, b";"))
        return edits

    def _quotes(self, nodes: list[ast.AST]) -> Iterator[Tweak]:
        by_quote = defaultdict(list)
        for node in nodes:
            if isinstance(node, ast.Constant | ast.JoinedStr):
                start, end = self._span(node)
                if found := _PLAIN_STRING.fullmatch(self._template[start:end]):
                    edit = Edit(start, end, found[0].replace(found[1], _OTHER_QUOTE[found[1]]))
                    by_quote[found[1]].append(edit)
                    yield (edit,)
        yield from map(tuple, by_quote.values())

    def _brackets(self, nodes: list[ast.AST]) -> Iterator[Tweak]:
        """Remove brackets, or add them where the text then repeats itself."""
        text = self._nameless
        for node in nodes:
            if not isinstance(node, ast.expr) or isinstance(node, ast.Starred | ast.Slice):
                continue
            start, end = self._span(node)
            if text[start - 1 : start] + text[end : end + 1] == b"()":
                # Whether a `:=` needs its brackets depends on the version of Python.
                if not isinstance(node, ast.NamedExpr):
                    yield self._enclosed(start, end, b"", old_width=1)
                continue
            bracketed = b"(%b)" % text[start:end]
            before, after = text[:start][-2:], text[end : end + 3].lstrip(self._gap)
            if bracketed + after in text or before + bracketed in text:
                yield self._enclosed(start, end, b"()", old_width=0)

    def _enclosed(self, start: int, end: int, brackets: bytes, old_width: int) -> Tweak:
        """Put brackets, or none, in the place of those of `old_width` around a span."""
        opening = self._edit(start - old_width, start, brackets[:1])
        return opening, self._edit(end, end + old_width, brackets[1:])

    def _sequences(self, nodes: list[ast.AST]) -> Iterator[Tweak]:
        """Write a loop's items, or its targets, as `(1,2)`, `[1,2]` or `1,2`."""
        for node in nodes:
            for _, items in _any_sequences(node):
                start, end = self._span(items)
                is_bare = bool(items.elts) and self._span(items.elts[0])[0] == start
                width = 0 if is_bare else 1
                choices = [b"()", b"[]"]
                if not any(isinstance(each, ast.Starred) for each in items.elts):
                    choices.append(b"")
                for brackets in choices:
                    if brackets[:1] != self._template[start : start + width]:
                        yield self._enclosed(start + width, end - width, brackets, width)

    def _swaps(self, nodes: list[ast.AST]) -> Iterator[Tweak]:
        """Swap the sides of one operation, or of all that are alike."""
        alike = defaultdict(list)
        for node in nodes:
            sides = _swappable(node)
            if sides is None:
                continue
            sign = _SIGN.search(self._template, self._span(sides[0])[1], self._span(sides[1])[0])
            if sign is None:
                continue
            start, end = self._span(node)
            left, right = self._template[start : sign.start()], self._template[sign.end() : end]
            mirrored = sign[0].translate(_MIRROR)
            edit = self._edit(start, end, right + mirrored + left)
            yield (edit,)
            alike[self._nameless[start:end]].append(edit)
            if mirrored != sign[0]:
                alike[sign[0][:1]].append(edit)
        yield from (tuple(edits) for edits in alike.values() if len(edits) > 1)


def tweaked(template: bytes, tweaks: Iterable[Tweak]) -> bytes:
    return edited(template, chain.from_iterable(tweaks))


def _blocks(nodes: list[ast.AST]) -> Iterator[list[ast.stmt]]:
    for node in nodes:
        for block in getattr(node, "body", None), getattr(node, "orelse", None):
            if isinstance(block, list) and block:
                yield block


def _outside_strings(tree: ast.AST) -> Iterator[ast.AST]:
    """Walk a tree, but not into an f-string, where positions cannot be trusted."""
    nodes = [tree]
    for node in nodes:
        yield node
        if not isinstance(node, ast.JoinedStr):
            nodes += ast.iter_child_nodes(node)
