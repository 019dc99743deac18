"""What a review found. It is plain data, so that a trusted job can render an untrusted one."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from harness.board.document import FORMAT
from harness.case.kinds import Form
from harness.judge.result import Failure, Verdict

Number = Annotated[int, Meta(ge=0, le=1 << 62)]


class Rival(Struct, frozen=True):
    path: str
    golfer: str
    score: Number


class CaseFile(Struct, frozen=True):
    """A file that would add one case to a puzzle."""

    path: str
    text: str


class Submission(Struct, frozen=True, kw_only=True):
    """An entry as every command's JSON has it, and what merging it would change."""

    path: str
    puzzle: str
    golfer: str
    language: str | None
    form: Form | None
    verdict: Verdict
    score: Number | None
    file_bytes: Number | None
    chars: Number | None
    packed: bool
    rank: Number | None
    history: list[Number]
    failure: Failure | None
    old_path: str | None = None
    """Where the base has it; None for a new entry."""
    old_score: Number | None = None
    old_rank: Number | None = None
    overtakes: tuple[Rival, ...] = ()
    is_record: bool = False
    old_record: Rival | None = None
    """The base's leader in its puzzle and language."""
    next_ahead: Rival | None = None
    par: Number | None = None
    identical_to: str | None = None
    fresh_cases: Number = 0
    """How many inputs from the review's seed it was given."""
    case_to_add: CaseFile | None = None


class Breakage(Struct, frozen=True):
    """A standing entry that would no longer pass."""

    path: str
    verdict: Verdict
    old_rank: Number | None
    failure: Failure | None


class PuzzleChange(Struct, frozen=True):
    puzzle: str
    change: Literal["added", "changed", "removed"]


class StandingChange(Struct, frozen=True):
    golfer: str
    old_rank: Number | None
    rank: Number | None
    old_points: Number
    points: Number


class Problem(Struct, frozen=True):
    """One reason not to merge."""

    kind: Literal["failing-entry", "other-files", "not-yours", "broken-file"]
    paths: Annotated[list[str], Meta(min_length=1)]
    cause: str = ""


class Report(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    sandbox: bool
    runtimes: dict[str, str]
    entries: list[Submission]
    base: str
    head: str
    merge_base: str
    author: str | None
    seed: str
    problems: list[Problem]
    deleted: list[str]
    puzzles: list[PuzzleChange]
    changes_config: bool
    breaks: list[Breakage]
    standings: list[StandingChange]
    board_files: list[str]
    """Generated files that the pull request need not have changed."""
    misplaced: list[str]
    """Files that look like the author's entries, but are not where entries go."""
