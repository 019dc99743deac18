"""This module finds what an author's own entries would gain from the rules that they change."""

from collections.abc import Iterator, Sequence

from harness.entry.entry import Entry, most_file_bytes
from harness.errors import FileError
from harness.features.review.findings import Problem, RuleChange
from harness.features.review.pull_request import PullRequest
from harness.features.review.sides import Sides
from harness.git import GitError, read_blobs, read_changes
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.repository import SOLUTIONS, Repository


class Gains:
    def __init__(self, pull: PullRequest, sides: Sides, judge: Judge, author: str) -> None:
        self._pull, self._sides, self._judge = pull, sides, judge
        self._owner = author.casefold()

    def problems(
        self, rules: Sequence[RuleChange], old: Sequence[Result], new: Sequence[Result]
    ) -> Iterator[Problem]:
        """Compare the entries that stay by today's rules, in `old`, and by the proposed ones."""
        own = [result for result in new if result.entry.owner == self._owner]
        yield from _untried_gains(rules, own)
        today = {result.entry.path: result for result in old}
        for result in own:
            gain = _gain(today[result.entry.path], result)
            if gain:
                yield Problem("own-gain", [result.entry.path], f"it {gain}")
        if self._sides.merged:
            yield from self._earlier_gains(self._sides.merged, own)

    def _earlier_gains(self, merged: Repository, own: Sequence[Result]) -> Iterator[Problem]:
        """Try earlier versions too, or an entry could be withdrawn first and entered again."""
        best: dict[tuple[str, str | None], int] = {}
        for result in own:
            if result.passed:
                group = result.entry.puzzle, result.entry.language
                best[group] = min(result.score, best.get(group, result.score))
        for named, data in self._earlier_versions(merged):
            entry, group = merged.entry_from(named, data), (named.puzzle, named.language)
            if entry.score is None or (group in best and entry.score >= best[group]):
                continue
            try:
                was = self._judge.judge(self._sides.base.entry_from(named, data))
                now = self._judge.judge(entry, merged.suite(entry.puzzle))
            except FileError:
                continue  # The head mends a broken puzzle.
            gain = _gain(was, now)
            if now.passed and gain:
                best[group] = now.score
                yield Problem("own-gain", [entry.path], f"an earlier version of it {gain}")

    def _earlier_versions(self, merged: Repository) -> list[tuple[Entry, bytes]]:
        pull = self._pull
        names = (pull.puzzles_to_rejudge & pull.puzzles_after.keys()) - self._sides.faults.keys()
        if not names:
            return []
        most = max(most_file_bytes(merged.rules(name)) for name in names)
        versions = []
        try:
            for change in read_changes(pull.checkout, pull.base, SOLUTIONS):
                entry = self._sides.base.name_entry(change.path)
                if change.blob and entry and entry.puzzle in names and entry.owner == self._owner:
                    versions.append((entry, change.blob))
            blobs = read_blobs(pull.checkout, (blob for _, blob in versions), most, fetch=False)
        except GitError:
            return []  # The clone is partial, and the board has given notice of that.
        return [(entry, blobs[blob]) for entry, blob in versions if blob in blobs]


def _untried_gains(rules: Sequence[RuleChange], own: Sequence[Result]) -> Iterator[Problem]:
    """Name the failing entries of a changed runtime. A review starts none that the head names."""
    changed = {rule.key.removeprefix("languages.") for rule in rules if rule.changes_a_runtime}
    if not changed:
        return
    for result in own:
        entry = result.entry
        if not result.passed and not entry.sealed and entry.language in (*changed, None):
            cause = f"is {result.verdict} today, and might pass on the changed runtime"
            yield Problem("own-gain", [entry.path], cause)


def _gain(old: Result, new: Result) -> str:
    gains = []
    if new.passed and not old.passed:
        gains.append(f"would pass, and is {old.verdict} today")
    before, after = old.entry.score, new.entry.score
    if before is not None and after is not None and after < before:
        gains.append(f"would score {after:,} in place of {before:,}")
    return "; it ".join(gains)
