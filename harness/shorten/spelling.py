"""The ways to write one program that differ only in how well they deflate.

They are the variables' letters, tabs or spaces, and small edits such as a redundant bracket.
"""

import random
import re
from collections import defaultdict
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from harness.shorten.edits import Edit, Editor, meaning
from harness.shorten.names import LETTERS, find_names

_OUTSIDE_STRINGS = re.compile(
    rb"""#[^\n]*|('''|\"""|'|")(?:\\.|(?!\1).)*+\1|(?P<indent>^[ \t]+)|(?P<gap>[ \t])""",
    re.DOTALL | re.MULTILINE,
)
_LONGEST_EDITED = 4096


class Spelling(NamedTuple):
    table: bytes
    """For `bytes.translate`: what each placeholder stands for."""
    edits: frozenset[Edit]
    template: bytes

    @property
    def code(self) -> bytes:
        return self.template.translate(self.table)


class Spellings:
    """In a template, each variable and each kind of blank is a byte that the text does not have."""

    def __init__(self, text: str, keep: Collection[str], proven: bool) -> None:
        code = text.encode()
        self._template, self._table = bytearray(code), bytearray(range(256))
        self._spare: list[int] = sorted({*range(128, 256), *range(14, 32)} - {*code})
        self._meaning = meaning(code) if len(code) <= _LONGEST_EDITED else None
        self._blanks = self._mark_blanks(code) if self._meaning else []
        self._names: list[int] = []
        self._rivals: dict[int, list[int]] = {}
        self._unfit: dict[int, set[int]] = {}
        self._mark_names(text, keep, proven)
        self.given = Spelling(bytes(self._table), frozenset(), bytes(self._template))
        self._editor = Editor(self.given.template, self.given.table, self._blanks)
        self._edits = list(self._editor.edits()) if self._blanks else []
        self._is_sound: dict[frozenset[Edit], bool] = {frozenset(): True}
        # A letter that the text has anyway is cheap.
        fixed = [byte for byte in self._template if chr(byte) in LETTERS]
        self._letters = [*fixed, *b"abcdefghijklmnopqrstuvwxyz" * (1 + len(fixed) // 200)]
        self._moves = [self._with_blank] * bool(self._blanks)
        self._moves += [self.with_letter] * 10 * bool(self._names)
        self._moves += [self._with_edit] * 8 * bool(self._edits)

    def _placeholder(self, byte: int) -> int:
        self._table[self._spare[-1]] = byte
        return self._spare.pop()

    def _mark_blanks(self, code: bytes) -> list[int]:
        """The placeholders for a gap and for an indent, if tabs and spaces mean the same here."""
        found = [each for each in _OUTSIDE_STRINGS.finditer(code) if each.lastgroup]
        blanks, template = {}, bytearray(code)
        for kind in ("gap", "indent"):
            blanks[kind] = self._placeholder(next((e[0][0] for e in found if e[kind]), ord(" ")))
        for each in found:
            template[each.start() : each.end()] = [blanks[str(each.lastgroup)]] * len(each[0])
        for blank in (b"  ", b"\t\t"):
            table = bytes.maketrans(bytes(blanks.values()), blank)
            if meaning(bytes(template.translate(table))) != self._meaning:
                return []
        self._template = template
        return list(blanks.values())

    def _mark_names(self, text: str, keep: Collection[str], proven: bool) -> None:
        naming = find_names(text, keep, proven)
        starts = [0, *accumulate(len(piece.encode()) for piece in naming.pieces)]
        marked, staying = {}, defaultdict(set)
        for name in sorted(naming.names, key=lambda name: -len(name.places)):
            if len(name.word.encode()) > 1:
                continue
            if name.is_fixed or not self._spare:
                for scope in name.scopes:
                    staying[scope].add(ord(name.word))
            else:
                marked[self._placeholder(ord(name.word))] = name
        reserved = {ord(word) for word in naming.reserved - {*keep} if len(word) == 1}
        for mark, name in marked.items():
            for place in name.places:
                self._template[starts[place]] = mark
            rivals = (other for other in marked if marked[other].scopes & name.scopes)
            self._rivals[mark] = [other for other in rivals if other != mark]
            kept = {ord(word) for word in keep if len(word) == 1} if 0 in name.scopes else ()
            self._unfit[mark] = reserved.union(kept, *(staying[each] for each in name.scopes))
        self._names = list(marked)

    def near(self, spelling: Spelling, rng: random.Random) -> Spelling:
        """One small change away, or the same if the change that was drawn cannot be made."""
        return rng.choice(self._moves)(spelling, rng) if self._moves else spelling

    def is_sound(self, spelling: Spelling) -> bool:
        """Edits are guesses, so the parser is asked. That is slow: ask only about a good one."""
        return self._are_sound(spelling.edits)

    def _are_sound(self, edits: frozenset[Edit]) -> bool:
        if edits not in self._is_sound:
            code = self._editor.edited(edits).translate(self.given.table)
            self._is_sound[edits] = meaning(code) == self._meaning
        return self._is_sound[edits]

    def _with_blank(self, spelling: Spelling, rng: random.Random) -> Spelling:
        table, blank = bytearray(spelling.table), rng.choice(b" \t")
        for mark in self._blanks if rng.random() < 0.8 else [rng.choice(self._blanks)]:
            table[mark] = blank
        return spelling._replace(table=bytes(table))

    def _with_edit(self, spelling: Spelling, rng: random.Random) -> Spelling:
        edit = rng.choice(
            sorted(spelling.edits) if spelling.edits and rng.random() < 0.2 else self._edits
        )
        if not self._are_sound(frozenset([edit])):
            return spelling
        edits = frozenset(each for each in spelling.edits if not each.touches(edit))
        if edit not in spelling.edits:
            edits |= {edit}
        return Spelling(spelling.table, edits, self._editor.edited(edits))

    def with_letter(self, spelling: Spelling, rng: random.Random) -> Spelling:
        """Some variables of one letter take another, and those in their way take the first."""
        if not self._names:
            return spelling
        old, first = spelling.table, rng.choice(self._names)
        one = old[first]
        other = old[rng.choice(self._names)] if rng.random() < 0.5 else rng.choice(self._letters)
        if one == other:
            return spelling
        draw, moving = rng.random(), [first]
        if draw < 0.3:
            moving = [name for name in self._names if old[name] in (one, other)]
        elif draw < 0.5:
            moving += [name for name in self._names if old[name] == one and rng.random() < 0.5]
        table = bytearray(old)
        for name in moving:
            if table[name] == old[name]:
                table[name] = letter = one + other - old[name]
                if letter in self._unfit[name]:
                    return spelling
                moving += [rival for rival in self._rivals[name] if old[rival] == letter]
        return Spelling(bytes(table), spelling.edits, spelling.template)
