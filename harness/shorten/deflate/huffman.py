"""This module chooses a block's Huffman codes together with the header that describes them.

In a stream of 170 bytes the header is a fifth. It lists each symbol's code length in a code of its
own, so a length that is rare in that list, or that breaks a run, costs more than it seems to.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

LONGEST = 15
LONGEST_IN_HEADER = 7
HEADER_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
REPEAT, FEW_ZEROS, MANY_ZEROS = 16, 17, 18
RUNS = {REPEAT: (range(3, 7), 2), FEW_ZEROS: (range(3, 11), 3), MANY_ZEROS: (range(11, 139), 7)}
"""Each of these symbols stands for so many lengths, and has so many extra bits."""

_FIXED_HEADER_BITS = 3 + 5 + 5 + 4  # These give the block's type, and the sizes of three lists.
_WHOLE = 1 << LONGEST  # A code of length n takes `_WHOLE >> n` of this, and all must be taken.
_SLACKS = (1.5, 3, 6, 12, 24, 48)

Step = tuple[int, float, int, int]
"""A step gives some symbols one length. It holds the next symbol, bits, share and that length."""


def plain_lengths(counts: Sequence[int], longest: int) -> list[int]:
    """Return Huffman's own code, with the counts levelled until no length is over `longest`."""
    lengths = [0] * len(counts)
    trees = sorted((uses, 0, [symbol]) for symbol, uses in enumerate(counts) if uses)
    if len(trees) == 1:
        lengths[trees[0][2][0]] = 1
    while len(trees) > 1:
        one, other = heapq.heappop(trees), heapq.heappop(trees)
        symbols = one[2] + other[2]
        for symbol in symbols:
            lengths[symbol] += 1
        heapq.heappush(trees, (one[0] + other[0], max(one[1], other[1]) + 1, symbols))
    if max(lengths) > longest:
        return plain_lengths([uses // 2 + 1 if uses else 0 for uses in counts], longest)
    return lengths


def code_words(lengths: Sequence[int]) -> list[int]:
    """Return the canonical code, each word reversed, as deflate writes it."""
    words, word = [0] * len(lengths), 0
    for length, symbol in sorted((length, at) for at, length in enumerate(lengths) if length):
        words[symbol] = int(f"{word:0{LONGEST}b}"[::-1], 2)
        word += _WHOLE >> length
    return words


def cheapest_lengths(counts: Sequence[int], header: Sequence[int]) -> list[int]:
    """Return the complete code with the fewest bits in the data and the header together.

    `header` is what each of the header's symbols costs. This is a shortest path under one
    constraint. With a price on the share of the code that a step takes, few steps are near enough
    to the best to matter, and only those are tried.
    """
    used = [symbol for symbol, uses in enumerate(counts) if uses]
    if len(used) < 3:
        return plain_lengths(counts, LONGEST)
    steps = _steps(counts, used, header)
    to_go = [0.0] * (len(used) + 1)
    for at in reversed(range(len(used))):
        to_go[at] = min([bits + to_go[end] for end, bits, _, _ in steps[at]])
    for slack in _SLACKS:
        if path := _path(steps, to_go, slack):
            break
    else:
        return plain_lengths(counts, LONGEST)
    lengths = [0] * len(counts)
    for start, end, length in path:
        first, last = used[start], used[end - 1]
        lengths[first : last + 1] = [length] * (last + 1 - first)
    return lengths


def _steps(counts: Sequence[int], used: list[int], header: Sequence[int]) -> list[list[Step]]:
    """Return the steps that are worth trying from each used symbol."""
    total = sum(counts)
    price = total / math.log(2) / _WHOLE
    repeat = header[REPEAT] + RUNS[REPEAT][1]
    steps = []
    for at, first in enumerate(used):
        uses = counts[first]
        here = [
            (at + 1, uses * length + header[length] + price * share, share, length)
            for length, share in _likely_lengths(total // uses)
        ]
        # A run may take in unused symbols, which then need not be listed as zeros.
        skipped = 0
        for end in range(at + 1, min(at + 7, len(used))):
            run = used[end] + 1 - first
            if run > 7 or run > end - at + 3:
                break
            uses += counts[used[end]]
            skipped += (used[end] - used[end - 1] - 1) * header[0]
            if run > 3 and repeat - skipped < (end - at) * 3:
                for length, share in _likely_lengths(total * run // uses):
                    bits = uses * length + header[length] + repeat - skipped
                    here.append((end + 1, bits + price * share * run, share * run, length))
        steps.append(here)
    return steps


@cache
def _likely_lengths(one_in: int) -> list[tuple[int, int]]:
    ideal = min(one_in.bit_length(), LONGEST - 1)
    return [(length, _WHOLE >> length) for length in range(max(ideal - 2, 1), ideal + 2)]


def _path(steps: list[list[Step]], to_go: list[float], slack: float) -> list[tuple[int, int, int]]:
    """Return the steps of a complete code within `slack` bits of the best incomplete one."""
    # Each symbol maps the share taken before it to the bits lost and the last step.
    reached: list[dict[int, tuple[float, int, int, int]]] = [{} for _ in to_go]
    reached[0][0] = (0, 0, 0, 0)
    for at, here in enumerate(steps):
        for end, bits, share, length in here:
            loss = bits + to_go[end] - to_go[at]
            if loss > slack:
                continue
            ahead = reached[end]
            for taken, state in reached[at].items():
                lost = state[0] + loss
                if lost <= slack:
                    rival = ahead.get(taken + share)
                    if not rival or lost < rival[0]:
                        ahead[taken + share] = (lost, at, taken, length)
    path, end, taken = [], len(steps), _WHOLE
    while end and taken in reached[end]:
        _, start, taken, length = reached[end][taken]
        path.append((start, end, length))
        end = start
    return path


def header_code(lengths: Sequence[int], costs: Sequence[int]) -> tuple[list[int], int]:
    """Return the code for a header that lists these lengths, and that header's bits.

    `costs` is a guess at that code, which decides how the runs are written.
    """
    counts = [0] * len(HEADER_ORDER)
    of_runs = costs[REPEAT], costs[FEW_ZEROS], costs[MANY_ZEROS]
    for length, run in groupby(lengths):
        for symbol in _run(length, len([*run]), costs[length], of_runs)[1]:
            counts[symbol] += 1
    code = plain_lengths(counts, LONGEST_IN_HEADER)
    bits = sum(uses * length for uses, length in zip(counts, code, strict=True))
    bits += sum(counts[symbol] * extra for symbol, (_, extra) in RUNS.items())
    return code, _FIXED_HEADER_BITS + 3 * listed(code) + bits


def listed(code: Sequence[int]) -> int:
    """Count how many of the header code's own lengths must be written."""
    return max(4, *(at + 1 for at, symbol in enumerate(HEADER_ORDER) if code[symbol]))


def ways_to_list(length: int, run: int, follows_same: bool) -> Iterator[tuple[int, int]]:
    """Yield each symbol that can start a run of one length, with how much of it that takes."""
    yield length, 1
    symbols = []
    if follows_same:
        symbols.append(REPEAT)
    if length == 0:
        symbols += [FEW_ZEROS, MANY_ZEROS]
    for symbol in symbols:
        sizes = RUNS[symbol][0]
        for size in range(sizes.start, min(run + 1, sizes.stop))[-8:]:
            yield symbol, size


@cache
def _run(length: int, run: int, cost: int, of_runs: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """Return the bits and the symbols of the cheapest way to list a run."""
    best: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for left in range(1, run + 1):
        ways = []
        for symbol, size in ways_to_list(length, left, follows_same=left < run):
            bits = cost
            if symbol in RUNS:
                bits = of_runs[symbol - REPEAT] + RUNS[symbol][1]
            ways.append((bits + best[left - size][0], size, symbol))
        bits, size, symbol = min(ways)
        best.append((bits, (symbol, *best[left - size][1])))
    return best[run]
