"""A copy is another golfer's earlier, public source, but for names and layout.

Any version of an entry is an original, so it stays one when it is tidied or golfed on. One that
fails is none: where names or layout decide the verdict, mending them is real work. A withdrawn one
is none either, so that an obvious answer can be given back to everyone. A seal is its golfer's own
from the day that it arrived, but nobody can copy it before it is opened.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from harness.board.timeline import Line, Version, Work, work
from harness.entry.entry import Entry
from harness.text import clip

Shapes = dict[Work, int]
"""Two sources have the same number if they differ only in names and layout."""
ShapeFinder = Callable[[Sequence[Entry]], Shapes]


class Original(Struct, frozen=True):
    """An original is the first public source of its shape."""

    entry: Entry
    """This is the version that had the shape."""
    path: str
    """The entry is here today."""
    is_outdated: bool
    """The entry has another shape today."""
    owners: tuple[str, ...]
    """These golfers had the shape before they could have read it."""

    @property
    def warning(self) -> str:
        """Return what to tell a golfer who is about to enter a copy."""
        return (
            f"it is {clip(self.entry.golfer)}'s earlier entry but for names and layout, so it"
            " earns nothing; your best other entry or earlier version counts"
        )


class Copies(Struct, frozen=True):
    """This tells which of one puzzle's versions are copies."""

    shapes: Shapes = {}
    originals: dict[int, Original] = {}

    def original_of(self, version: Entry) -> Original | None:
        """Return what a version of the timeline copies, if it is a copy."""
        original = self.originals.get(self.shapes.get(work(version), -1))
        if original is None or version.owner in original.owners:
            return None
        return original

    def doubtful_originals(self, versions: Iterable[Entry]) -> list[Entry]:
        """Return the originals that could fail although their copies among these versions pass."""
        doubtful = {}
        for version in versions:
            original = self.original_of(version)
            if original and original.entry.source != version.source:
                doubtful[work(original.entry)] = original.entry
        return list(doubtful.values())


def original_of(draft: Entry, originals: Iterable[Original]) -> Original | None:
    """Return what a draft would be a copy of, if its golfer entered it now."""
    for original in originals:
        if draft.owner in original.owners:
            continue
        if _fingerprint(original.entry) == _fingerprint(draft):
            return original
    return None


@lru_cache(maxsize=1 << 12)
def _fingerprint(entry: Entry) -> bytes:
    """Import the parser late, since a run with nothing changed needs none of it."""
    from harness.board.fingerprint import fingerprint

    return fingerprint(entry)


def shapes_of(entries: Sequence[Entry]) -> Shapes:
    """Number the shapes of these sources, in the order of their first use."""
    numbers: dict[bytes, int] = {}
    distinct = {work(entry): entry for entry in entries}
    return {
        key: numbers.setdefault(_fingerprint(entry), len(numbers))
        for key, entry in distinct.items()
    }


def find_copies(
    versions: Sequence[Version],
    lines: Mapping[str, Line],
    find_shapes: ShapeFinder = shapes_of,
    failing: Container[Work] = (),
) -> Copies:
    """Find the originals among one puzzle's versions. The `failing` works are no originals."""
    public_lines = {path: line for path, line in lines.items() if not line[-1].sealed}
    if not public_lines:
        return Copies()
    held = [(version.step, version.entry) for version in versions if version.entry]
    shapes = find_shapes([entry for _, entry in held])

    # These hold the step at which each golfer, or each path, first had each shape.
    had: defaultdict[int, dict[str, int]] = defaultdict(dict)
    published: dict[tuple[str, int], int] = {}
    at_path: dict[tuple[str, int], int] = {}
    for step, entry in held:
        owner, shape = entry.owner, shapes[work(entry)]
        had[shape].setdefault(owner, step)
        at_path.setdefault((entry.path, shape), step)
        if (owner, shape) not in published and _can_be_copied(entry, failing):
            published[owner, shape] = step

    # The lowest claim to a shape wins: the earliest, then one that still has the shape.
    claims: dict[int, tuple[int, bool, int, str]] = {}
    claimants: dict[int, Entry] = {}
    for path, line in public_lines.items():
        owner, latest = line[-1].owner, shapes[work(line[-1])]
        for entry in line:
            shape = shapes[work(entry)]
            if (owner, shape) not in published:
                continue
            claim = published[owner, shape], shape != latest, at_path[entry.path, shape], path
            is_lowest = shape not in claims or claim < claims[shape]
            if is_lowest and _can_be_copied(entry, failing):
                claims[shape], claimants[shape] = claim, entry

    originals = {}
    for shape, (public_since, is_outdated, _, path) in claims.items():
        owners = tuple(owner for owner, step in had[shape].items() if step <= public_since)
        originals[shape] = Original(claimants[shape], path, is_outdated, owners)
    return Copies(shapes, originals)


def _can_be_copied(entry: Entry, failing: Container[Work]) -> bool:
    return not entry.sealed and work(entry) not in failing
