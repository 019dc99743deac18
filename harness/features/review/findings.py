"""These types hold what a review found, as plain data that one job can hand to another."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from harness.board.document import FORMAT
from harness.board.prospect import Target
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
    """This file would add one case to a puzzle."""

    path: str
    text: str


class Submission(Struct, frozen=True, kw_only=True):
    """This is an offered entry as every command's JSON has it, and what merging it changes."""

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
    """The base has it at this path. A new entry has none."""
    old_score: Number | None = None
    old_rank: Number | None = None
    overtakes: tuple[Rival, ...] = ()
    is_record: bool = False
    old_record: Rival | None = None
    """This entry leads its puzzle and language in the base."""
    next_ahead: Rival | None = None
    par: Number | None = None
    identical_to: str | None = None
    fresh_cases: Number = 0
    """It was given this many inputs from the review's seed."""
    case_to_add: CaseFile | None = None
    place: Number | None = None
    """This is its golfer's place on the board, if it is their best entry."""
    old_place: Number | None = None
    ignores_input: bool = False
    title: str = ""
    """This is its puzzle's title, with its language unless that is Python."""
    unit: Unit = "byte"
    target: Target | None = None
    """This holds each golfer's best score after the merge, with an open round's public ones."""
    earns_nothing: bool = False
    """It is a copy, and the repository gives those no points."""

    @property
    def is_undecided(self) -> bool:
        """Tell whether the puzzle or the machine, and not the entry, kept it from passing."""
        return self.verdict in ("skipped", "unjudged")

    @property
    def fails(self) -> bool:
        """Tell whether it keeps the pull request out, as an undecided entry does too."""
        return self.verdict not in ("pass", "sealed")


class Breakage(Struct, frozen=True):
    """This standing entry would no longer pass."""

    path: str
    verdict: Verdict
    old_rank: Number | None
    failure: Failure | None


class Revival(Struct, frozen=True):
    """This standing entry would pass, and does not today."""

    path: str
    old_verdict: Verdict
    rank: Number | None


class Recount(Struct, frozen=True):
    """This standing entry's score would change."""

    path: str
    old_score: Number
    score: Number


class Setback(Struct, frozen=True):
    """This standing entry would give way to a worse one of its golfer's, or to none."""

    path: str
    score: Number


class PuzzleChange(Struct, frozen=True, omit_defaults=True):
    puzzle: str
    change: Literal["added", "changed", "removed"]
    cases_added: Number = 0
    cases_removed: Number = 0
    """An edited case counts as both added and removed."""
    programs: tuple[str, ...] = ()
    """These change, of its reference and its checker."""


class RuleChange(Struct, frozen=True):
    puzzle: str | None
    """A change to `golf.toml` has no puzzle."""
    key: str
    old: str
    new: str

    @property
    def changes_a_runtime(self) -> bool:
        return self.puzzle is None and self.key.startswith(("python", "languages."))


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
    """A problem is one reason not to merge."""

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
    """The pull request need not have changed these generated files."""
    misplaced: list[str]
    """These files look like the author's entries, but are not where entries go."""
    revives: list[Revival] = field(default_factory=list)
    recounts: list[Recount] = field(default_factory=list)
    rules: list[RuleChange] = field(default_factory=list)
    rounds: list[RoundChange] = field(default_factory=list)
    untried: list[str] = field(default_factory=list)
    """These changed files are no entry, puzzle, round or config."""
    exposed: list[str] = field(default_factory=list)
    """The head has dropped these plain entries to an open round, but its commits hold them."""
    sealed_entries: Number = 0
    """The review cannot open this many standing entries, and leaves them out of its standings."""
    setbacks: list[Setback] = field(default_factory=list)

    def problems_of(self, kind: ProblemKind) -> list[Problem]:
        return [problem for problem in self.problems if problem.kind == kind]

    def file_to_mend(self) -> Problem | None:
        """Return the first broken file, unless the author may not make the change at all."""
        if self.problems_of("maintainers-only"):
            return None
        return next(iter(self.problems_of("broken-file")), None)
