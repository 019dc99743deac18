"""What keeps a pull request from being merged."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from harness import files
from harness.board.ranking import round_standings
from harness.board.timeline import work
from harness.entry.entry import Entry, most_file_bytes
from harness.entry.round import Round
from harness.errors import FileError
from harness.features.review.findings import Problem, PuzzleChange, Review
from harness.features.review.pull_request import PullRequest, Sides, is_round, puzzle_of
from harness.git import GitError, read_blobs, read_changes
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.puzzle.cases import ANSWER_SUFFIXES, PARSERS
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.puzzle import RULES_FILE
from harness.repository import CASES, SOLUTIONS, Repository

_CASE_FILES = (".in", *ANSWER_SUFFIXES, *PARSERS)
_BEAR_ON_ROUNDS = ("points", "standings", "python", "languages")


class Policy:
    def __init__(
        self,
        pull: PullRequest,
        sides: Sides,
        judge: Judge,
        found: Review,
        old: Sequence[Result],
        new: Sequence[Result],
    ) -> None:
        """`old` and `new` are the entries that stay, by today's rules and by the proposed ones."""
        self._pull, self._sides, self._base, self._judge = pull, sides, sides.base, judge
        self._found, self._old, self._new = found, old, new
        self._config_keys = [change.key for change in found.rules if not change.puzzle]

    def problems(self, touched: Sequence[Entry], along: list[str]) -> Iterator[Problem]:
        """`touched` are the entries that change, and `along` the files that may not come along."""
        yield from self._for_everyone(along)
        maintainers = map(str.casefold, self._base.config.maintainers)
        if self._found.author is not None and self._found.author.casefold() not in maintainers:
            own = self._for_a_golfer(touched)
            yield from (problem for problem in own if problem.paths[0] not in along)
            for entry, cause in [*self._untried_gains(), *self._gains(), *self._earlier_gains()]:
                yield Problem("own-gain", [entry.path], cause)

    def _for_everyone(self, along: list[str]) -> Iterator[Problem]:
        for fault in self._sides.faults.values():
            yield Problem("broken-file", [str(fault.path)], fault.cause)
        if failing := [entry.path for entry in self._found.entries if entry.fails]:
            yield Problem("failing-entry", failing)
        for entry in self._found.entries:
            if entry.sealed and not entry.fails and not self._base.open_round(entry.puzzle):
                yield Problem("late", [entry.path], "its round is closed; enter the plain file")
            elif entry.sealed:
                yield from self._late(entry.path, entry.puzzle)
        if along:
            yield Problem("other-files", along)
        for old, new in self._sides.changed_rounds().values():
            yield from self._unsound(old, new)

    def _for_a_golfer(self, touched: Sequence[Entry]) -> Iterator[Problem]:
        if foreign := [entry.path for entry in touched if not self._is_own(entry)]:
            yield Problem("not-yours", foreign)
        for entry in touched:  # Withdrawing one moves the others' points.
            if entry.sealed and entry.path in self._found.deleted:
                yield from self._late(entry.path, entry.puzzle)
        for path, cause in self._reserved():
            yield Problem("maintainers-only", [files.printable_name(path)], cause)

    def _is_own(self, entry: Entry) -> bool:
        return entry.owner == (self._found.author or "").casefold()

    # Rounds, and what else is for maintainers.

    def _late(self, path: str, puzzle: str) -> Iterator[Problem]:
        if (current := self._base.open_round(puzzle)) and current.is_past_deadline:
            yield Problem("late", [path], f"{current.name} ended at {current.deadline_text}")

    def _reserved(self) -> Iterator[tuple[str, str]]:
        base, keys = self._base, {key.partition(".")[0] for key in self._config_keys}
        open_rounds = [each for each in base.rounds if each.is_open]
        guards = {f"{SOLUTIONS}/{name}/.gitignore" for r in open_rounds for name in r.puzzles}
        if "maintainers" in keys:
            yield CONFIG_FILE, "it changes who maintains the repository"
        for path in self._pull.changes:
            if is_round(path):
                yield path, "it changes the rounds"
            elif path in guards:
                yield path, "it keeps plain entries out of git while their round is open"
            elif path.lower().rpartition("/")[2] == ".gitattributes":
                yield path, "it can change the bytes of entries and cases as git checks them out"
        for change in self._found.puzzles:
            if base.open_round(change.puzzle) and not self._only_adds_cases(change):
                yield (
                    f"{CASES}/{change.puzzle}",
                    "a golfer may only add cases in an open round",
                )
        if keys and (merged := self._sides.merged):
            for each in open_rounds:
                names = set(each.puzzles) - self._sides.faults.keys()
                differ = any(base.rules(name) != merged.rules(name) for name in names)
                if differ or keys.intersection(_BEAR_ON_ROUNDS):
                    yield CONFIG_FILE, f"it changes the rules of the open round {each.name}"

    def _only_adds_cases(self, change: PuzzleChange) -> bool:
        names = [path.lower() for path in self._pull.changes if puzzle_of(path) == change.puzzle]
        is_broken = change.puzzle in self._sides.faults  # Then its cases may be uncounted.
        return (
            (change.cases_added > 0 or is_broken)
            and not change.cases_removed
            and all(n.endswith(_CASE_FILES) and not n.endswith(f"/{RULES_FILE}") for n in names)
        )

    def _unsound(self, old: Round | None, new: Round | None) -> Iterator[Problem]:
        """The faults of a change to a round, whoever makes it."""
        field = [each for each in self._new if new and each.entry.puzzle in new.puzzles]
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
            elif set(round_standings(sealed, self._sides.merged_config)) != set(new.standings):
                yield Problem("round", [new.path], "its entries do not score to these standings")

    # What the author's entries gain from the changed rules.

    def _gains(self) -> Iterator[tuple[Entry, str]]:
        for was, now in zip(self._old, self._new, strict=True):
            if self._is_own(now.entry) and (gain := _gain(was, now)):
                yield now.entry, f"it {gain}"

    def _untried_gains(self) -> Iterator[tuple[Entry, str]]:
        """A review starts no runtime that the head names, so it cannot rule these out."""
        keys = [key for key in self._config_keys if key.startswith(("python", "languages."))]
        changed = {key.removeprefix("languages.") for key in keys}
        for result in self._new if changed else ():
            entry = result.entry
            is_failing = not result.passed and not entry.sealed
            if self._is_own(entry) and is_failing and entry.language in (*changed, None):
                yield entry, f"is {result.verdict} today, and might pass on the changed runtime"

    def _earlier_gains(self) -> Iterator[tuple[Entry, str]]:
        """Without these, an entry could be withdrawn first and entered again afterwards."""
        if (merged := self._sides.merged) is None:
            return
        passing = [each for each in self._new if each.passed and self._is_own(each.entry)]
        best = {work(r.entry)[:2]: r.score for r in sorted(passing, key=lambda r: -r.score)}
        for named, data in self._earlier_versions(merged):
            entry, group = merged.entry_from(named, data), work(named)[:2]
            if entry.score is None or (group in best and entry.score >= best[group]):
                continue
            with suppress(FileError):  # The head mends a broken puzzle.
                was = self._judge.judge(self._base.entry_from(named, data))
                now = self._judge.judge(entry, merged.suite(entry.puzzle))
                if now.passed and (gain := _gain(was, now)):
                    best[group] = now.score
                    yield entry, f"an earlier version of it {gain}"

    def _earlier_versions(self, merged: Repository) -> Iterator[tuple[Entry, bytes]]:
        pull = self._pull
        names = (pull.puzzles_to_rejudge & pull.puzzles_after.keys()) - self._sides.faults.keys()
        with suppress(GitError):  # A partial clone, of which the board has given notice.
            versions = [
                (entry, change.blob)
                for change in (read_changes(pull.checkout, pull.base, SOLUTIONS) if names else ())
                if change.blob and (entry := self._base.name_entry(change.path))
                if entry.puzzle in names and self._is_own(entry)
            ]
            most = max((most_file_bytes(merged.rules(name)) for name in names), default=0)
            blobs = read_blobs(pull.checkout, (blob for _, blob in versions), most, fetch=False)
            yield from ((entry, blobs[blob]) for entry, blob in versions if blob in blobs)


def _gain(old: Result, new: Result) -> str:
    gains = []
    if new.passed and not old.passed:
        gains.append(f"would pass, and is {old.verdict} today")
    before, after = old.entry.score, new.entry.score
    if before is not None and after is not None and after < before:
        gains.append(f"would score {after:,} in place of {before:,}")
    return "; it ".join(gains)
