"""This module searches for the shortest packed file that holds a source."""

import math
import random
import sys
import time
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from harness.extra import need
from harness.shorten.deflate import wrappers
from harness.shorten.deflate.block import Block, Codes
from harness.shorten.deflate.spelling import Spelling, Spellings

# Past these sizes, in bytes, one step would take too long, and the libraries do nearly as well.
_LONGEST_POLISHED = 4096
_LONGEST_SEARCHED = 32768
_BEST_HOPE = 0.8
"""There is no search where even this share of the first stream would be too long."""

_WALK_STEPS = 6000
_POLISH_STEPS = 400
_IDLE_ROUNDS = 8
# These are in bits. The first three are temperatures.
_WALK_START = 6.0
_WALK_END = 1.5
_POLISH = 1.5
_NEARLY = 6
_OUT_OF_REACH = 32


class Packer(NamedTuple):
    in_characters: bool = False
    """Characters are counted, so several bytes of code can be put into each."""
    may_deflate: bool = True
    """The Python that runs the file has `zlib`."""

    def size(self, file: bytes) -> int:
        return wrappers.size(file, self.in_characters)

    def estimate(self, text: str) -> int:
        """Find the size of a packed file in a moment. A search takes a few hundredths off it."""
        code = text.encode()
        sizes = [self.size(file) for file in self._widened(code)]
        if self.may_deflate:
            sizes.append(math.ceil(_best_wrapper(code, self.in_characters)[0]))
        return min(sizes, default=sys.maxsize)

    def files(
        self, text: str, keep: Collection[str], deadline: float, seed: int, proven: bool = True
    ) -> Iterator[bytes]:
        """Yield ever shorter packed files, until the `time.monotonic` deadline or the search's end.

        `keep` and `proven` are as for `shortest_names`, which the text should have been through.
        """
        code = text.encode()
        quick_files = self._widened(code)
        if self.may_deflate:
            _, wrapper, inner = _best_wrapper(code, self.in_characters)
            quick_files += [wrapper.around(stream) for stream in _quick_streams(inner)]
        best = min([code, *sorted(quick_files)], key=self.size)
        if best != code:
            yield best
        if not self.may_deflate:
            return
        if wrapper.size(b"") + _BEST_HOPE * _quick_bits(inner) / 8 < self.size(best):
            annealer = _Annealer(wrapper, self.size(best), deadline, seed)
            yield from annealer.files(inner, keep, proven)

    def shortest_file(
        self, text: str, keep: Collection[str], deadline: float, seed: int, proven: bool = True
    ) -> bytes | None:
        """Return the last of `files`, or None if packing makes the text no shorter."""
        return min(self.files(text, keep, deadline, seed, proven), key=self.size, default=None)

    def _widened(self, code: bytes) -> list[bytes]:
        if not self.in_characters:
            return []
        return list(wrappers.widened(code))


def _best_wrapper(code: bytes, in_characters: bool) -> tuple[float, wrappers.Deflated, bytes]:
    """Return the likely size of the best wrapper, that wrapper, and the code for its stream."""
    choices = wrappers.deflated(code, in_characters)
    return min((each.size(b"") + _quick_bits(inner) / 8, each, inner) for each, inner in choices)


def _quick_streams(code: bytes) -> list[bytes]:
    return [bytes(need("deflate").deflate_compress(code, 12)), *wrappers.zlib_streams(code)]


def _quick_bits(code: bytes) -> int:
    """Count the bits of libdeflate's stream, which fills its last byte up with zeros."""
    stream: bytearray = need("deflate").deflate_compress(code, 10)
    return 8 * len(stream) - 8 + stream[-1].bit_length()


class _Encoded(NamedTuple):
    spelling: Spelling
    codes: Codes


class _Annealer:
    """An annealer searches by simulated annealing, in rounds.

    A round walks far among the spellings, by libdeflate's size. Then it polishes spelling and codes
    together by the true size, at which a step takes fifty times as long.
    """

    def __init__(self, wrapper: wrappers.Deflated, least: int, deadline: float, seed: int) -> None:
        self._wrapper, self._least, self._deadline = wrapper, least, deadline
        self._rng = random.Random(seed)
        self._written: set[int] = set()

    def files(self, code: bytes, keep: Collection[str], proven: bool) -> Iterator[bytes]:
        if len(code) > _LONGEST_POLISHED:
            yield from self._by_zopfli(code)
        if len(code) > _LONGEST_SEARCHED or not self._has_time():
            return
        imported = self._wrapper.modules.decode().replace(".", ",").split(",")
        self._spellings = Spellings(code.decode(), {*keep, *imported}, proven)
        if len(code) > _LONGEST_POLISHED:
            yield from self._long_rounds()
        else:
            yield from self._rounds()

    def _long_rounds(self) -> Iterator[bytes]:
        spelling = self._spellings.given
        for _ in range(_IDLE_ROUNDS):
            spelling = self._walk(spelling, _WALK_STEPS // 10)
            yield from self._by_zopfli(spelling.code)

    def _by_zopfli(self, code: bytes) -> Iterator[bytes]:
        """Try zopfli ever harder. It cannot be stopped, so each try is timed for the next."""
        took = 0.0
        for iterations in (1, 4, 16):
            started = time.monotonic()
            if started + 4 * took < self._deadline:
                stream = need("zopfli.zlib").compress(code, numiterations=iterations)
                took = time.monotonic() - started
                yield from self._if_shorter(stream[2:-4])  # It has a header and a checksum.

    def _rounds(self) -> Iterator[bytes]:
        given = self._spellings.given
        self._best = _Encoded(given, Block(given.code).first_codes())
        yield from self._polish(self._best, _POLISH_STEPS // 8)
        idle = 0
        while idle < _IDLE_ROUNDS and self._has_time():
            before = self._best
            spelling = self._walk(before.spelling, _WALK_STEPS)
            codes = Block(spelling.code).settled(before.codes.costs())
            yield from self._polish(_Encoded(spelling, codes), _POLISH_STEPS)
            yield from self._polish(self._best, _POLISH_STEPS)
            idle += 1
            if self._best.codes.bits < before.codes.bits:
                idle = 0
            if self._best.codes.bits > self._bits_to_beat() + _OUT_OF_REACH:
                return

    def _walk(self, start: Spelling, steps: int) -> Spelling:
        """Return the best spelling of a walk's second half, when it has left the start behind."""
        best = spelling = start
        bits, least = _quick_bits(start.code), math.inf
        for step in self._steps(steps):
            near = self._spellings.near(spelling, self._rng)
            if near is not spelling:
                temperature = _WALK_START * (_WALK_END / _WALK_START) ** (step / steps)
                near_bits = _quick_bits(near.code)
                if near_bits <= bits + self._allowance(temperature):
                    spelling, bits = near, near_bits
                    if bits <= least and step > steps / 2:
                        best, least = spelling, bits
        if self._spellings.is_sound(best):
            return best
        return start

    def _polish(self, start: _Encoded, steps: int) -> Iterator[bytes]:
        spelling, codes = start
        block = Block(spelling.code)
        yield from self._note(start, block)
        for _ in self._steps(steps):
            near, near_block = spelling, block
            if self._rng.random() < 0.5:
                near = self._promising(spelling)
            if near is spelling:
                new = block.codes(codes.shaken(self._rng))
            else:
                near_block = Block(near.code)
                new = near_block.codes(codes.costs())
            if new.bits <= codes.bits + _NEARLY and new != codes:
                new = min(new, near_block.codes(new.costs()))
            if new.bits <= codes.bits + self._allowance(_POLISH):
                spelling, block, codes = near, near_block, new
                yield from self._note(_Encoded(spelling, codes), block)

    def _promising(self, spelling: Spelling) -> Spelling:
        """Return a near spelling that deflates nearly as well, or the same if none is found."""
        code = spelling.code
        most = _quick_bits(code) + _NEARLY
        for _ in range(50):
            near = self._spellings.near(spelling, self._rng)
            if near.code != code and _quick_bits(near.code) <= most:
                return near
        return spelling

    def _note(self, found: _Encoded, block: Block) -> Iterator[bytes]:
        """Keep the best encoding, and yield its file if that is the shortest so far.

        One with more bits than the best may yet be shorter, for needing fewer escapes.
        """
        spelling, codes = found
        key = hash((block.text, *codes.data, *codes.header))
        if codes.bits <= self._best.codes.bits and self._spellings.is_sound(spelling):
            self._best = found
        if codes.bits <= self._bits_to_beat() and key not in self._written:
            self._written.add(key)
            stream = self._wrapper.best_stream(block.ways(codes), self._least)
            if stream and self._spellings.is_sound(spelling):
                yield from self._if_shorter(stream)

    def _if_shorter(self, stream: bytes) -> Iterator[bytes]:
        if (size := self._wrapper.size(stream)) < self._least:
            self._least = size
            yield self._wrapper.around(stream)

    def _bits_to_beat(self) -> int:
        return 8 * (self._least - 1 - self._wrapper.size(b""))

    def _allowance(self, temperature: float) -> float:
        """Draw how much worse a step may be, and still be taken."""
        return self._rng.expovariate(1 / temperature)

    def _steps(self, steps: int) -> Iterator[int]:
        return takewhile(lambda _: self._has_time(), range(steps))

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline
