"""This module finds what keeps a pull request from being merged."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from harness import files
from harness.board.ranking import round_standings
from harness.entry.entry import Entry
from harness.entry.round import Round
from harness.features.review.findings import Problem, PuzzleChange, Review
from harness.features.review.owners import belongs_to
from harness.features.review.pull_request import PullRequest, is_round, puzzle_of
from harness.features.review.sides import Sides
from harness.judge.result import Result
from harness.judge.trust import HOUSE
from harness.puzzle.cases import ANSWER_SUFFIXES, PARSERS
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.puzzle import RULES_FILE
from harness.repository import CASES, SOLUTIONS

_CASE_FILES = (".in", *ANSWER_SUFFIXES, *PARSERS)
_BEAR_ON_ROUNDS = ("points", "standings", "python", "languages")


class Policy:
    def __init__(self, pull: PullRequest, sides: Sides, found: Review, at: datetime) -> None:
        """Hold deadlines against the time `at`, when the pull request arrived."""
        self._pull, self._sides, self._found, self._at = pull, sides, found, at
        self._base = sides.base

    def for_everyone(self, along: list[str], rejudged: Sequence[Result]) -> Iterator[Problem]:
        """Yield the problems that hold for maintainers too.

        The files in `along` may not come with entries. The results in `rejudged` are those of the
        entries that stay, by the proposed rules.
        """
        for fault in self._sides.faults.values():
            yield Problem("broken-file", [str(fault.path)], fault.cause)
        failing = [entry.path for entry in self._found.entries if entry.fails]
        if failing:
            yield Problem("failing-entry", failing)
        for entry in self._found.entries:
            if entry.sealed and not entry.fails and not self._base.open_round(entry.puzzle):
                yield Problem("late", [entry.path], "its round is closed; enter the plain file")
            elif entry.sealed:
                yield from self._late(entry.path, entry.puzzle)
        if along:
            yield Problem("other-files", along)
        for old, new in self._sides.changed_rounds().values():
            yield from self._unsound(old, new, rejudged)

    def for_a_golfer(self, author: str, touched: Sequence[Entry]) -> Iterator[Problem]:
        """Yield the problems of an author who is no maintainer, and who changes these entries."""
        foreign = [e.path for e in touched if not belongs_to(e, author, self._base.config)]
        if foreign and author.casefold() == HOUSE:
            yield Problem("maintainers-only", foreign, f"the name {HOUSE} is the maintainers’")
        elif foreign:
            yield Problem("not-yours", foreign)
        for entry in touched:
            # A seal that is withdrawn moves the others' points.
            if entry.sealed and entry.path in self._found.deleted:
                yield from self._late(entry.path, entry.puzzle)
        for path, cause in self._reserved():
            yield Problem("maintainers-only", [files.printable_name(path)], cause)

    def _late(self, path: str, puzzle: str) -> Iterator[Problem]:
        contest = self._base.open_round(puzzle)
        if contest and contest.deadline and self._at > contest.deadline:
            yield Problem("late", [path], f"{contest.name} ended at {contest.deadline_text}")

    def _reserved(self) -> Iterator[tuple[str, str]]:
        """Yield each changed path that only a maintainer may change, with the reason."""
        keys = {rule.key.partition(".")[0] for rule in self._found.rules if not rule.puzzle}
        open_rounds = [each for each in self._base.rounds if each.is_open]
        in_play = [name for each in open_rounds for name in each.puzzles]
        guards = {f"{SOLUTIONS}/{name}/.gitignore" for name in in_play}
        if "maintainers" in keys:
            yield CONFIG_FILE, "it changes who maintains the repository"
        if keys & {"auto_merge", "site", "repository"}:
            yield CONFIG_FILE, "it changes how entries get in, or what is published"
        for path in self._pull.changes:
            if is_round(path):
                yield path, "it changes the rounds"
            elif path in guards:
                yield path, "it keeps plain entries out of git while their round is open"
            elif path.lower().rpartition("/")[2] == ".gitattributes":
                yield path, "it can change the bytes of entries and cases as git checks them out"
        for change in self._found.puzzles:
            if change.puzzle in in_play and not self._only_adds_cases(change):
                yield f"{CASES}/{change.puzzle}", "a golfer may only add cases in an open round"
        for each in open_rounds:
            if keys.intersection(_BEAR_ON_ROUNDS) or (keys and self._changes_rules_of(each)):
                yield CONFIG_FILE, f"it changes the rules of the open round {each.name}"

    def _changes_rules_of(self, contest: Round) -> bool:
        merged = self._sides.merged
        if merged is None:
            return False
        names = set(contest.puzzles) - self._sides.faults.keys()
        return any(self._base.rules(name) != merged.rules(name) for name in names)

    def _only_adds_cases(self, change: PuzzleChange) -> bool:
        # The cases of a broken puzzle may be uncounted.
        adds_cases = change.cases_added > 0 or change.puzzle in self._sides.faults
        if not adds_cases or change.cases_removed:
            return False
        names = [path.lower() for path in self._pull.changes if puzzle_of(path) == change.puzzle]
        return all(n.endswith(_CASE_FILES) and not n.endswith(f"/{RULES_FILE}") for n in names)

    def _unsound(
        self, old: Round | None, new: Round | None, rejudged: Sequence[Result]
    ) -> Iterator[Problem]:
        """Yield the faults of a change to a round, whoever makes it."""
        if old and not old.is_open:
            if not new or (new.secret_key, new.standings) != (old.secret_key, old.standings):
                yield Problem("round", [old.path], "the result of a closed round never changes")
            return
        if new is None:
            return
        field = [result for result in rejudged if result.entry.puzzle in new.puzzles]
        if not new.is_open:
            yield from self._unsound_closing(new, [each for each in field if each.entry.sealed])
            return
        for entry in (result.entry for result in field):
            was_in_round = old is not None and entry.puzzle in old.puzzles
            if not entry.sealed and not was_in_round:
                cause = f"anyone could copy it, so its puzzle cannot join {new.name}"
                yield Problem("round", [entry.path], cause)

    def _unsound_closing(self, closed: Round, sealed: Sequence[Result]) -> Iterator[Problem]:
        opened = {each.entry.path for each in sealed if each.entry.receipt}
        left = opened.intersection(map(files.printable_name, self._pull.after))
        if left:
            cause = "is still sealed; run `golf round close` again, on the newest commit"
            yield Problem("round", sorted(left), cause)
        elif set(round_standings(sealed, self._sides.merged_config)) != set(closed.standings):
            yield Problem("round", [closed.path], "its entries do not score to these standings")
