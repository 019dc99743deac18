"""What keeps a pull request from being merged."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from harness import files
from harness.entry.entry import Entry, name_entry
from harness.errors import FileError
from harness.language import Language
from harness.pages import FOLDER, SCOREBOARD
from harness.repository import SOLUTIONS
from harness.review.proposal import Proposal
from harness.review.report import Problem, Submission


def is_generated(path: str) -> bool:
    """Whether the main branch writes this file, as part of the board."""
    return path == SCOREBOARD or path.startswith(f"{FOLDER}/")


def misplaced(proposal: Proposal, author: str, languages: Mapping[str, Language]) -> Iterator[str]:
    """New files that are named like the author's entry, but lie outside `solutions/`."""
    for path in proposal.changes:
        if path not in proposal.before and not path.startswith(f"{SOLUTIONS}/"):
            named = name_entry(files.printable_name(path), "", languages)
            if named.language and named.golfer.casefold() == author.casefold():
                yield named.path


def problems(
    submitted: Sequence[Submission],
    touched: Sequence[Entry],
    other_files: Sequence[str],
    faults: Iterable[FileError],
    author: str | None,
    maintainers: Collection[str],
) -> Iterator[Problem]:
    """`touched` are the entries added, changed or deleted. `other_files` came with entries."""
    for fault in faults:
        yield Problem("broken-file", [str(fault.path)], fault.cause)
    if failing := [entry.path for entry in submitted if entry.verdict != "pass"]:
        yield Problem("failing-entry", failing)
    if author is not None and author.casefold() not in map(str.casefold, maintainers):
        foreign = [entry.path for entry in touched if entry.golfer.casefold() != author.casefold()]
        if foreign:
            yield Problem("not-yours", foreign)
    if other_files:
        yield Problem("other-files", list(other_files))
