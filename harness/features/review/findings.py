"""What a review found. It is plain data, so that a trusted job can render an untrusted one."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from harness.board.document import FORMAT
from harness.entry.round import RoundStanding
from harness.judge.result import Failure, Verdict
from harness.puzzle.kinds import Form

Number = Annotated[int, Meta(ge=0, le=1 << 62)]
Unit = Literal["byte", "character"]
ProblemKind = Literal[
    "broken-file",
    "failing-entry",
    "not-yours",
    "other-files",
    "own-gain",
    "maintainers-only",
    "late",
    "round",
]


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
    sealed: bool = False
    copy_of: str | None = None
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
    place: Number | None = None
    """Its golfer's, as the board shows it; None unless this is their best entry."""
    old_place: Number | None = None
    ignores_input: bool = False
    title: str = ""
    """Its puzzle's, with its language unless that is Python."""
    unit: Unit = "byte"

    @property
    def fails(self) -> bool:
        return self.verdict not in ("pass", "sealed")


class Breakage(Struct, frozen=True):
    """A standing entry that would no longer pass."""

    path: str
    verdict: Verdict
    old_rank: Number | None
    failure: Failure | None


class Revival(Struct, frozen=True):
    """A standing entry that would pass, and does not today."""

    path: str
    old_verdict: Verdict
    rank: Number | None


class Recount(Struct, frozen=True):
    """A standing entry whose score would change."""

    path: str
    old_score: Number
    score: Number


class PuzzleChange(Struct, frozen=True, omit_defaults=True):
    puzzle: str
    change: Literal["added", "changed", "removed"]
    cases_added: Number = 0
    cases_removed: Number = 0
    """An edited case counts as both."""
    programs: tuple[str, ...] = ()
    """Which of its reference and its checker change."""


class RuleChange(Struct, frozen=True):
    puzzle: str | None
    """None for `golf.toml`."""
    key: str
    old: str
    new: str


class RoundChange(Struct, frozen=True):
    name: str
    change: Literal["opened", "closed", "changed", "removed"]
    standings: tuple[RoundStanding, ...] = ()


class StandingChange(Struct, frozen=True):
    golfer: str
    old_rank: Number | None
    rank: Number | None
    old_points: Number
    points: Number


class Problem(Struct, frozen=True):
    """One reason not to merge."""

    kind: ProblemKind
    paths: Annotated[list[str], Meta(min_length=1)]
    cause: str = ""


class Review(Struct, frozen=True, kw_only=True):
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
    revives: list[Revival] = field(default_factory=list)
    recounts: list[Recount] = field(default_factory=list)
    rules: list[RuleChange] = field(default_factory=list)
    rounds: list[RoundChange] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    """Changed files that are no entry, puzzle, round or config."""
    exposed: list[str] = field(default_factory=list)
    """Plain entries to an open round that the head has dropped, but its commits still hold."""
    sealed_entries: Number = 0
    """Standing entries that the review cannot open, and so leaves out of all its figures."""
