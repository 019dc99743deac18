"""This module finds the ways to write one program that differ only in how well they deflate.

They are the variables' letters, tabs or spaces, and tweaks such as a redundant bracket.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import accumulate
from typing import NamedTuple

from harness.shorten.deflate.tweaks import Blanks, Tweak, Tweaker, meaning, touch, tweaked
from harness.shorten.names import LETTERS, find_names

_OUTSIDE_STRINGS = re.compile(
    rb"""#[^\n]*|('''|\"""|'|")(?:\\.|(?!\1).)*+\1|(?P<indent>^[ \t]+)|(?P<gap>[ \t])""",
    re.DOTALL | re.MULTILINE,
)
_LONGEST_TWEAKED = 4096
# A change of letters, and a tweak, is drawn this many times as often as a change of blanks.
_LETTER_WEIGHT = 10
_TWEAK_WEIGHT = 8


class Spelling(NamedTuple):
    table: bytes
    """It tells `bytes.translate` what each placeholder stands for."""
    tweaks: frozenset[Tweak]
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
        self._meaning: str | None = None
        if len(code) <= _LONGEST_TWEAKED:
            self._meaning = meaning(code)
        self._blanks = self._mark_blanks(code)
        self._names: list[int] = []
        self._rivals: dict[int, list[int]] = {}
        self._unfit: dict[int, set[int]] = {}
        self._mark_names(text, keep, proven)
        self.given = Spelling(bytes(self._table), frozenset(), bytes(self._template))
        self._tweaks: list[Tweak] = []
        if self._blanks:
            self._tweaks += Tweaker(self.given.template, self.given.table, self._blanks).tweaks()
        self._is_sound: dict[frozenset[Tweak], bool] = {frozenset(): True}
        # A letter that the text has anyway is cheap.
        fixed = [byte for byte in self._template if chr(byte) in LETTERS]
        self._letters = [*fixed, *b"abcdefghijklmnopqrstuvwxyz" * (1 + len(fixed) // 200)]
        self._changes: list[Callable[[Spelling, random.Random], Spelling]] = []
        if self._blanks:
            self._changes.append(self._with_blank)
        if self._names:
            self._changes += [self.with_letter] * _LETTER_WEIGHT
        if self._tweaks:
            self._changes += [self._with_tweak] * _TWEAK_WEIGHT

    def _placeholder(self, byte: int) -> int:
        self._table[self._spare[-1]] = byte
        return self._spare.pop()

    def _mark_blanks(self, code: bytes) -> Blanks | None:
        """Put placeholders for the blanks into the template, if tabs and spaces mean the same."""
        if self._meaning is None or len(self._spare) < len(Blanks._fields):
            return None
        found = [each for each in _OUTSIDE_STRINGS.finditer(code) if each.lastgroup]
        blanks, template = {}, bytearray(code)
        for kind in ("gap", "indent"):
            first = next((each[kind] for each in found if each[kind]), b" ")
            blanks[kind] = self._placeholder(first[0])
        for each in found:
            template[each.start() : each.end()] = [blanks[str(each.lastgroup)]] * len(each[0])
        for blank in (b"  ", b"\t\t"):
            table = bytes.maketrans(bytes(blanks.values()), blank)
            if meaning(bytes(template.translate(table))) != self._meaning:
                return None
        self._template = template
        return Blanks(**blanks)

    def _mark_names(self, text: str, keep: Collection[str], proven: bool) -> None:
        """Put a placeholder for each one-letter name, and note which letters it may not take."""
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
        staying[0].update(ord(word) for word in keep if len(word) == 1)
        for mark, name in marked.items():
            for place in name.places:
                self._template[starts[place]] = mark
            rivals = (other for other in marked if marked[other].scopes & name.scopes)
            self._rivals[mark] = [other for other in rivals if other != mark]
            self._unfit[mark] = reserved.union(*(staying[each] for each in name.scopes))
        self._names = list(marked)

    def near(self, spelling: Spelling, rng: random.Random) -> Spelling:
        """Return a spelling one small change away, or the same if that change cannot be made."""
        if not self._changes:
            return spelling
        return rng.choice(self._changes)(spelling, rng)

    def is_sound(self, spelling: Spelling) -> bool:
        """Ask the parser whether its tweaks keep the meaning. That is slow: ask about few."""
        return self._are_sound(spelling.tweaks)

    def _are_sound(self, tweaks: frozenset[Tweak]) -> bool:
        if tweaks not in self._is_sound:
            code = tweaked(self.given.template, tweaks).translate(self.given.table)
            self._is_sound[tweaks] = meaning(code) == self._meaning
        return self._is_sound[tweaks]

    def _with_blank(self, spelling: Spelling, rng: random.Random) -> Spelling:
        table, blank = bytearray(spelling.table), rng.choice(b" \t")
        marks = list(self._blanks or ())
        if rng.random() >= 0.8:
            marks = [rng.choice(marks)]
        for mark in marks:
            table[mark] = blank
        return spelling._replace(table=bytes(table))

    def _with_tweak(self, spelling: Spelling, rng: random.Random) -> Spelling:
        """Make a tweak in the place of those that it touches, or undo one that is made."""
        if spelling.tweaks and rng.random() < 0.2:
            tweak = rng.choice(sorted(spelling.tweaks))
        else:
            tweak = rng.choice(self._tweaks)
        if not self._are_sound(frozenset([tweak])):
            return spelling
        tweaks = frozenset(each for each in spelling.tweaks if not touch(each, tweak))
        if tweak not in spelling.tweaks:
            tweaks |= {tweak}
        return Spelling(spelling.table, tweaks, tweaked(self.given.template, tweaks))

    def with_letter(self, spelling: Spelling, rng: random.Random) -> Spelling:
        """Let some variables of one letter take another, and those in their way take the first."""
        if not self._names:
            return spelling
        old, first = spelling.table, rng.choice(self._names)
        one = old[first]
        if rng.random() < 0.5:
            other = old[rng.choice(self._names)]
        else:
            other = rng.choice(self._letters)
        if one == other:
            return spelling
        draw, moving = rng.random(), [first]
        if draw < 0.3:
            moving = [name for name in self._names if old[name] in (one, other)]
        elif draw < 0.5:
            moving += [name for name in self._names if old[name] == one and rng.random() < 0.5]
        table, swapped = bytearray(old), {one: other, other: one}
        for name in moving:
            if table[name] == old[name]:
                letter = swapped[old[name]]
                table[name] = letter
                if letter in self._unfit[name]:
                    return spelling
                moving += [rival for rival in self._rivals[name] if old[rival] == letter]
        return Spelling(bytes(table), spelling.tweaks, spelling.template)
