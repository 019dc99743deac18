"""This module deflates a short text, in which every bit counts, as one dynamic block.

RFC 1951 has the format. The parse is the best for the codes and the codes are the best for the
parse, so each is improved in turn.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import product
from operator import itemgetter, mul
from typing import NamedTuple

from harness.shorten.deflate import huffman
from harness.shorten.deflate.huffman import HEADER_ORDER, RUNS

# The two alphabets are numbered as one: bytes, the end, lengths, and then distances.
_END, _FIRST_DISTANCE, _SYMBOLS = 256, 286, 316
_LONGEST_MATCH = 258
_NEAREST_TRIED = 24
_LENGTHS_TRIED = 6
_NEVER = 99
_WORTH_A_DETOUR = 8
_FOLLOWED = 8
_NO_WAY = 1 << 30


class Coded(NamedTuple):
    """This is a length or a distance, as deflate writes it."""

    symbol: int
    extra: int
    extra_bits: int


Match = tuple[int, int, int, int, int]
"""A match has a length, symbols for its length and distance, their extra bits, and a distance.

It is a plain tuple because the parse, where most of the time goes, unpacks those fastest.
"""


class Costs(NamedTuple):
    """Each symbol of the data and of the header is taken to cost this many bits."""

    data: list[int]
    header: list[int]


class Codes(NamedTuple):
    """These are the bits of a whole block, and the length of each symbol's code in it."""

    bits: int
    data: list[int]
    header: list[int]

    def costs(self) -> Costs:
        """Price each symbol. One without a code counts as rare, and as new to the header."""
        rare = max(self.data) + 4
        data = [each or 6 for each in self.data[:_END]] + [n or rare for n in self.data[_END:]]
        return Costs(data, [each or 8 for each in self.header])

    def shaken(self, rng: random.Random) -> Costs:
        """Return costs that lead to other codes, with a symbol or two ruled out or favoured."""
        costs = self.costs()
        for _ in range(rng.choice((1, 1, 2, 3))):
            if rng.random() < 0.5:
                symbol = rng.choice([*range(1, max(self.data) + 2), *RUNS, huffman.REPEAT])
                costs.header[symbol] = rng.choice((1, 2, 3, 4, 12, 12))
            else:
                used = [at for at in range(_END + 1, _SYMBOLS) if self.data[at]] or [_END + 1]
                symbol = min(rng.choice(used) + rng.choice((0, 0, 1, -1)), _SYMBOLS - 1)
                costs.data[symbol] = 3
                if self.data[symbol]:
                    costs.data[symbol] = rng.choice((2, 4, _NEVER, _NEVER))
        return costs


@cache
def _length(length: int) -> Coded:
    if length == _LONGEST_MATCH:
        return Coded(_FIRST_DISTANCE - 1, 0, 0)
    bits = max((length - 3).bit_length() - 3, 0)
    return Coded(_END + 1 + 4 * bits + ((length - 3) >> bits), (length - 3) % (1 << bits), bits)


@cache
def _distance(distance: int) -> Coded:
    bits = max((distance - 1).bit_length() - 2, 0)
    symbol = _FIRST_DISTANCE + 2 * bits + ((distance - 1) >> bits)
    return Coded(symbol, (distance - 1) % (1 << bits), bits)


@lru_cache(1 << 14)
def _matches(longest: int, distance: int) -> list[Match]:
    far = _distance(distance)
    lengths = range(longest, max(longest - _LENGTHS_TRIED, 2), -1)
    return [
        (length, each.symbol, far.symbol, each.extra_bits + far.extra_bits, distance)
        for length, each in zip(lengths, map(_length, lengths), strict=True)
    ]


class Block:
    """A block holds a text that fits deflate's window of 32 KiB, with all its matches."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._matches: list[list[Match]] = [[] for _ in text]
        earlier = defaultdict(list)
        for at in range(len(text) - 2):
            earlier[text[at : at + 3]].append(at)
        # By distance, these are the lengths of the matches that start one byte later.
        after: dict[int, int] = {}
        for at in reversed(range(len(text) - 2)):
            starts, here = earlier[text[at : at + 3]], {}
            starts.pop()
            for start in starts[-_NEAREST_TRIED:]:
                distance = at - start
                here[distance] = length = min(after.get(distance, 2) + 1, _LONGEST_MATCH)
                self._matches[at] += _matches(length, distance)
            after = here

    def first_codes(self) -> Codes:
        costs = [6] * _FIRST_DISTANCE + [4] * (_SYMBOLS - _FIRST_DISTANCE)
        return self.settled(Costs(costs, [3] * len(HEADER_ORDER)))

    def settled(self, costs: Costs) -> Codes:
        """Return codes that one more turn does not improve."""
        best = self.codes(costs)
        while True:
            codes = self.codes(best.costs())
            if codes.bits >= best.bits:
                return best
            best = codes

    def codes(self, costs: Costs) -> Codes:
        """Return the best codes for the parse that is best at these costs."""
        counts, bits = self._parse(costs.data)
        letters = huffman.cheapest_lengths(counts[:_FIRST_DISTANCE], costs.header)
        distances = huffman.cheapest_lengths(counts[_FIRST_DISTANCE:], costs.header)
        data = letters + distances
        first, second = _listed(data)
        header, header_bits = huffman.header_code(first + second, costs.header)
        return Codes(bits + header_bits + sum(map(mul, counts, data)), data, header)

    def _parse(self, costs: list[int]) -> tuple[list[int], int]:
        """Count how often the cheapest parse uses each symbol, and its extra bits."""
        text, matches = self.text, self._matches
        to_go = [0] * (len(text) + 1)
        chosen: list[Match | None] = [None] * len(text)
        least = 0
        for at in reversed(range(len(text))):
            least += costs[text[at]]
            for match in matches[at]:
                length, symbol, far, extra_bits, _ = match
                bits = to_go[at + length] + costs[symbol] + costs[far] + extra_bits
                if bits < least:
                    least, chosen[at] = bits, match
            to_go[at] = least
        counts, all_extra, at = [0] * _SYMBOLS, 0, 0
        counts[_END] = 1
        while at < len(text):
            if taken := chosen[at]:
                length, symbol, far, extra_bits, _ = taken
                counts[symbol] += 1
                counts[far] += 1
                all_extra += extra_bits
                at += length
            else:
                counts[text[at]] += 1
                at += 1
        return counts, all_extra

    def ways(self, codes: Codes) -> "Ways":
        """Return every way to write the block in these codes."""
        first, second = _listed(codes.data)
        listed = huffman.listed(codes.header)
        start = [(0b101, 3), (len(first) - 257, 5), (len(second) - 1, 5)]
        # The header may list more of its own lengths than it must, which shifts all that follows.
        ways: Ways = [[]]
        for size in range(listed, min(listed + 2, len(HEADER_ORDER)) + 1):
            own = [(codes.header[symbol], 3) for symbol in HEADER_ORDER[:size]]
            ways[0].append((1, *_joined(*start, (size - 4, 4), *own)))
        ways += _ways_to_list(first + second, codes.header)
        words = huffman.code_words(codes.data[:_FIRST_DISTANCE])
        words += huffman.code_words(codes.data[_FIRST_DISTANCE:])
        coded = list(zip(words, codes.data, strict=True))
        for byte, matches in zip(self.text, self._matches, strict=True):
            ways.append([])
            if codes.data[byte]:
                ways[-1].append((1, *coded[byte]))
            for length, symbol, far, _, distance in matches:
                if codes.data[symbol] and codes.data[far]:
                    parts = coded[symbol], _length(length)[1:], coded[far], _distance(distance)[1:]
                    ways[-1].append((length, *_joined(*parts)))
        return [*ways, [(1, *coded[_END])]]


Ways = list[list[tuple[int, int, int]]]
"""Each point has its ways on: how many points ahead, the bits as a number, and how many bits."""


def _listed(lengths: list[int]) -> tuple[list[int], list[int]]:
    """Return the lengths that the header lists, without the zeros at the end of each alphabet."""
    letters, distances = bytes(lengths[:_FIRST_DISTANCE]), bytes(lengths[_FIRST_DISTANCE:])
    return [*letters.rstrip(b"\0")], [*distances.rstrip(b"\0")] or [0]


def _ways_to_list(lengths: list[int], code: list[int]) -> Ways:
    words, ways, run = huffman.code_words(code), [], 0
    for at in reversed(range(len(lengths))):
        length, here = lengths[at], []
        if lengths[at + 1 : at + 2] != [length]:
            run = 0
        run += 1
        for symbol, size in huffman.ways_to_list(length, run, lengths[at - 1 : at] == [length]):
            if code[symbol]:
                sizes, extra_bits = RUNS.get(symbol, (range(1, 2), 0))
                number = words[symbol] | ((size - sizes.start) << code[symbol])
                here.append((size, number, code[symbol] + extra_bits))
        ways.append(here)
    return ways[::-1]


def _joined(*parts: Sequence[int]) -> tuple[int, int]:
    """Join runs of bits, each given as a number and a count, into one."""
    number = size = 0
    for value, bits in parts:
        number |= value << size
        size += bits
    return number, size


class NearShortest:
    """These streams are nearly as short as the shortest, and may have fewer bytes to escape."""

    def __init__(self, ways: Ways) -> None:
        to_go = [0] * (len(ways) + 1)
        for at in reversed(range(len(ways))):
            to_go[at] = min([size + to_go[at + step] for step, _, size in ways[at]] or [_NO_WAY])
        self._bits = to_go[0]
        self._ways: list[list[tuple[int, int, int, int]]] = []
        """Each way has its detour first, which is the number of bits that taking it adds."""
        least_detour = [0] + [_NO_WAY] * len(ways)
        for at, here in enumerate(ways):
            most = _WORTH_A_DETOUR - least_detour[at]
            rated = ((size + to_go[at + step] - to_go[at], step, n, size) for step, n, size in here)
            self._ways.append(sorted(way for way in rated if way[0] <= most)[:_FOLLOWED])
            for detour, step, _, _ in self._ways[at]:
                least_detour[at + step] = min(least_detour[at + step], least_detour[at] + detour)

    def cheapest(self, toll: Callable[[int, int], int], limit: int) -> bytes | None:
        """Return the cheapest stream, or None if it costs over `limit` bytes.

        A byte costs `toll(before, byte)` bytes extra.
        """
        # Each point maps the last whole byte and the bits after it to the cost and the bytes.
        reached: dict[int, dict[tuple[int, int, int], tuple[int, bytes]]] = defaultdict(dict)
        reached[0][1, 0, 0] = self._bits, b""
        for at, ways in enumerate(self._ways):
            if at not in reached:
                continue
            states = sorted(reached.pop(at).items(), key=itemgetter(1))[:_FOLLOWED]
            for ((last, rest, rest_bits), (cost, stream)), way in product(states, ways):
                detour, step, number, bits = way
                number = rest | (number << rest_bits)
                bits += rest_bits
                total = cost + detour
                if at + step == len(self._ways) and bits % 8:
                    # Padding is free, and high bytes have no toll.
                    number |= 0x80 << (bits - bits % 8)
                    bits += -bits % 8
                longer, byte = stream, last
                while bits >= 8:
                    total += 8 * toll(byte, number & 255)
                    byte, number, bits = number & 255, number >> 8, bits - 8
                    longer += byte.to_bytes()
                if total <= 8 * limit:
                    rival = reached[at + step].get((byte, number, bits))
                    if not rival or total < rival[0]:
                        reached[at + step][byte, number, bits] = total, longer
        return min(reached[len(self._ways)].values(), default=(0, None))[1]
