"""What a pull request does to the rules, and what keeps it from being merged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from harness import files
from harness.board.rounds import placings
from harness.entry.entry import Entry
from harness.entry.round import Round
from harness.errors import FileError
from harness.judge.result import Result
from harness.pages import FOLDER, SCOREBOARD
from harness.puzzle.cases import ANSWER_SUFFIXES, PARSERS
from harness.puzzle.config import Config
from harness.puzzle.puzzle import RULES_FILE
from harness.repository import CASES
from harness.review.findings import Problem, PuzzleChange, Review, RoundChange, RuleChange
from harness.review.pull_request import CONFIG, PullRequest, Sides, is_round, puzzle_of
from harness.text import plural

_CASE_FILES = (".in", *ANSWER_SUFFIXES, *PARSERS)
_BEAR_ON_ROUNDS = ("points", "standings", "python", "languages")


def is_generated(path: str) -> bool:
    """Whether the main branch writes this file, as part of the board."""
    return path == SCOREBOARD or path.startswith(f"{FOLDER}/")


def puzzle_changes(pull: PullRequest, sides: Sides) -> Iterator[PuzzleChange]:
    for name in sorted(pull.new_puzzles):
        yield PuzzleChange(name, "added")
    for name in sorted(pull.changed_puzzles):
        change = PuzzleChange(name, "changed" if name in pull.puzzles_after else "removed")
        if sides.merged and sides.merged.has_puzzle(name):
            with suppress(FileError):  # A broken side has nothing to compare.
                old, new = sides.base.suite(name), sides.merged.suite(name)
                had, has = (
                    Counter((case.kind.name, case.identity, case.output) for case in suite.cases)
                    for suite in (old, new)
                )
                edits = {
                    "reference": old.reference != new.reference,
                    "checker": old.checker != new.checker,
                }
                programs = tuple(filter(edits.get, edits))
                counts = (has - had).total(), (had - has).total()
                change = PuzzleChange(name, "changed", *counts, programs)
        yield change


def rule_changes(pull: PullRequest, sides: Sides) -> Iterator[RuleChange]:
    pairs: dict[str | None, tuple[object, object]] = {}
    pairs[None] = sides.base.config, sides.merged_config
    for name in sorted(pull.changed_puzzles - sides.faults.keys()):
        if sides.merged and sides.merged.has_puzzle(name):
            pairs[name] = sides.base.rules(name), sides.merged.rules(name)
    for puzzle, pair in pairs.items():
        old, new = (dict(_settings(msgspec.to_builtins(each))) for each in pair)
        for key in new | old:
            if old.get(key) != new.get(key):
                yield RuleChange(puzzle, key, old.get(key, "null"), new.get(key, "null"))


def _settings(table: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Each value as JSON, under the dotted key that a file would give it."""
    for key, value in table.items():
        if isinstance(value, dict) and not within:
            yield from _settings(value, "" if key == "defaults" else f"{key}.")
        else:
            yield within + key, msgspec.json.encode(value, order="sorted").decode()


def round_changes(sides: Sides) -> Iterator[RoundChange]:
    for name, (old, new) in _changed_rounds(sides).items():
        if new is None:
            yield RoundChange(name, "removed")
        elif old and old.is_open and not new.is_open:
            yield RoundChange(name, "closed", new.standings)
        else:
            yield RoundChange(name, "changed" if old else "opened")


def _changed_rounds(sides: Sides) -> dict[str, tuple[Round | None, Round | None]]:
    old = {each.name: each for each in sides.base.rounds}
    new = {each.name: each for each in sides.merged.rounds} if sides.merged else old
    pairs = {name: (old.get(name), new.get(name)) for name in sorted(old | new)}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def is_maintainer(author: str, config: Config) -> bool:
    return author.casefold() in map(str.casefold, config.maintainers)


def gain(old: Result, new: Result) -> str | None:
    """How an entry is better off under changed rules."""
    gains = []
    if new.passed and not old.passed:
        gains.append(f"would pass, and is {old.verdict} today")
    before, after = old.entry.score, new.entry.score
    if before is not None and after is not None and after < before:
        gains.append(f"would score {after:,} in place of {before:,}")
    return "; it ".join(gains) or None


class Policy:
    """`found` is the review but for its problems. `after` holds every entry that would stand."""

    def __init__(
        self, pull: PullRequest, sides: Sides, found: Review, after: Sequence[Result]
    ) -> None:
        self._pull, self._sides, self._found, self._after = pull, sides, found, after
        self._base = sides.base

    def for_everyone(self, others: list[str]) -> Iterator[Problem]:
        """`others` are the changed files that may not come with entries."""
        for fault in self._sides.faults.values():
            yield Problem("broken-file", [str(fault.path)], fault.cause)
        if failing := [entry.path for entry in self._found.entries if entry.fails]:
            yield Problem("failing-entry", failing)
        for entry in self._found.entries:
            if entry.sealed and not entry.fails and not self._base.open_round(entry.puzzle):
                yield Problem("late", [entry.path], "its round is closed; enter the plain file")
            elif entry.sealed:
                yield from self._late(entry.path, entry.puzzle)
        if others:
            yield Problem("other-files", others)
        for old, new in _changed_rounds(self._sides).values():
            yield from self._unsound(old, new)

    def for_a_golfer(self, author: str, touched: Sequence[Entry]) -> Iterator[Problem]:
        """`touched` are the entries that are added, changed or deleted."""
        if foreign := [e.path for e in touched if e.golfer.casefold() != author.casefold()]:
            yield Problem("not-yours", foreign)
        for entry in touched:  # Withdrawing one moves the others' points.
            if entry.sealed and entry.path in self._found.deleted:
                yield from self._late(entry.path, entry.puzzle)
        for path, cause in self._reserved(author):
            yield Problem("maintainers-only", [files.printable_name(path)], cause)
        yield from self._untried_gains(author)

    def _late(self, path: str, puzzle: str) -> Iterator[Problem]:
        if (current := self._base.open_round(puzzle)) and current.is_past_deadline:
            yield Problem("late", [path], f"{current.name} ended at {current.deadline_text}")

    def _reserved(self, author: str) -> Iterator[tuple[str, str]]:
        keys = {change.key.partition(".")[0] for change in self._found.rules if not change.puzzle}
        if "maintainers" in keys:
            yield CONFIG, "it changes who maintains the repository"
        for path in self._pull.changes:
            if is_round(path):
                yield path, "it changes the rounds"
            elif path.lower().rpartition("/")[2] == ".gitattributes":
                yield path, "it can change the bytes of entries and cases as git checks them out"
        for change in self._found.puzzles:
            folder = f"{CASES}/{change.puzzle}"
            field = [each.entry for each in self._after if each.entry.puzzle == change.puzzle]
            rivals = sum(entry.golfer.casefold() != author.casefold() for entry in field)
            if change.change == "removed" and rivals:
                yield folder, f"removing it voids {plural(rivals, 'entry', 'entries')} of others"
            elif self._base.open_round(change.puzzle) and not self._only_adds_cases(change):
                yield folder, "its round is open, so a golfer may only add cases"
        if keys and (merged := self._sides.merged):
            for each in filter(lambda each: each.is_open, self._base.rounds):
                names = set(each.puzzles) - self._sides.faults.keys()
                differ = any(self._base.rules(name) != merged.rules(name) for name in names)
                if differ or keys.intersection(_BEAR_ON_ROUNDS):
                    yield CONFIG, f"it changes the rules of the open round {each.name}"

    def _only_adds_cases(self, change: PuzzleChange) -> bool:
        names = [path.lower() for path in self._pull.changes if puzzle_of(path) == change.puzzle]
        return change.puzzle in self._sides.faults or (
            change.cases_added > 0
            and not change.cases_removed
            and all(n.endswith(_CASE_FILES) and not n.endswith(f"/{RULES_FILE}") for n in names)
        )

    def _untried_gains(self, author: str) -> Iterator[Problem]:
        """A review starts no runtime that the head names, so it cannot rule these out."""
        keys = [change.key for change in self._found.rules if not change.puzzle]
        changed = {key.removeprefix("languages.") for key in keys if key.startswith("languages.")}
        changed |= {"python"} & set(keys)
        for result in self._after if changed else ():
            entry = result.entry
            is_own = entry.golfer.casefold() == author.casefold() and not entry.sealed
            if is_own and not result.passed and entry.language in (*changed, None):
                cause = f"is {result.verdict} today, and might pass on the changed runtime"
                yield Problem("own-gain", [entry.path], cause)

    def _unsound(self, old: Round | None, new: Round | None) -> Iterator[Problem]:
        """The faults of a change to a round, whoever makes it."""
        field = [each for each in self._after if new and each.entry.puzzle in new.puzzles]
        sealed = [each for each in field if each.entry.sealed]
        if old and not old.is_open:
            if not new or (new.secret_key, new.standings) != (old.secret_key, old.standings):
                yield Problem("round", [old.path], "the result of a closed round never changes")
        elif new and new.is_open:
            for entry in (each.entry for each in field if not each.entry.sealed):
                if not (old and entry.puzzle in old.puzzles):
                    cause = f"anyone could copy it, so its puzzle cannot join {new.name}"
                    yield Problem("round", [entry.path], cause)
        elif new:
            paths = map(files.printable_name, self._pull.after)
            left = {each.entry.path for each in sealed if each.entry.receipt}.intersection(paths)
            if left:
                cause = "is still sealed; run `golf round close` again, on the newest commit"
                yield Problem("round", sorted(left), cause)
            elif set(placings(sealed, self._sides.merged_config)) != set(new.standings):
                yield Problem("round", [new.path], "its entries do not score to these standings")
