"""Reviewing a pull request: judging both sides of it, and gathering what that shows."""

import hashlib
import string
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.board.board import Board, make_board
from harness.board.timeline import work
from harness.entry.entry import Entry, name_entry
from harness.errors import FileError, MachineError
from harness.features.review.comparison import (
    Comparison,
    puzzle_changes,
    round_changes,
    rule_changes,
)
from harness.features.review.findings import CaseFile, Review, Submission
from harness.features.review.policy import Policy
from harness.features.review.pull_request import (
    PullRequest,
    Sides,
    as_committed,
    is_generated,
    is_reviewed,
    puzzle_of,
)
from harness.features.score.placing import judge_board
from harness.git import Tree, paths_added
from harness.judge.judge import Judge, Options
from harness.judge.result import Fresh, Result, not_run
from harness.language import PYTHON
from harness.notices import Progress, collected, log, no_progress
from harness.puzzle.kinds import Case
from harness.puzzle.suite import Suite
from harness.repository import CASES, SOLUTIONS
from harness.run.sandbox.support import detect
from harness.run.scratch import scratch_folder

_ALPHABETS = string.digits, string.ascii_lowercase, string.ascii_uppercase
_SHIFT = str.maketrans("".join(_ALPHABETS), "".join(each[1:] + each[0] for each in _ALPHABETS))


def review(
    checkout: Path,
    base: str,
    head: str,
    seed: str,
    author: str | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    progress: Progress = no_progress,
) -> Review:
    pull = PullRequest(checkout, base, head)
    if not pull.changes:
        log.warning(f"{head} changes nothing that {base} lacks. Commit on a branch, and review it.")
    if pull.needs_judging and (lack := detect().lack):
        raise MachineError(
            f"a review runs nothing of the head unconfined, and {lack}. "
            "Read the entry, then judge it with `golf check`; or let the pull request's workflow"
            " review it"
        )
    with scratch_folder() as scratch:
        try:
            sides = Sides(pull, scratch)
            with Judge(sides.base, options) as judge:
                return _Reviewer(pull, sides, judge, seed, progress).review(author)
        except FileError as error:
            fault = as_committed(error, scratch)
            raise FileError(f"{fault.path} (in the base)", fault.cause) from error


class _Reviewer:
    """An entry is `standing` in the base, `offered` by the head, or `touched` in any way."""

    def __init__(
        self, pull: PullRequest, sides: Sides, judge: Judge, seed: str, progress: Progress
    ) -> None:
        self._pull, self._sides, self._judge = pull, sides, judge
        self._base, self._seed, self._progress = sides.base, seed, progress
        self._changes = {files.printable_name(path): file for path, file in pull.changes.items()}
        self._unjudged = self._broken_puzzles()
        self._standing = self._entries(pull.before) if pull.needs_judging else []
        offered = self._entries({path: file for path, file in pull.changes.items() if file})
        unsealed = self._unsealed_paths(offered)
        self._offered = [entry for entry in offered if entry.path not in unsealed]
        named = map(self._base.name_entry, self._changes.keys() - unsealed)
        self._touched = sorted(filter(None, named), key=lambda entry: entry.path)
        self._deleted = {entry.path for entry in self._touched if not self._changes[entry.path]}
        # A link there would stop the main branch from writing the board.
        self._board_files = [
            path
            for path, file in self._changes.items()
            if is_generated(path) and (file is None or file.is_regular)
        ]
        known = {*(entry.path for entry in self._touched), *unsealed, *self._board_files}
        self._others = sorted(self._changes.keys() - known)

    def review(self, author: str | None) -> Review:
        pull, sides, config = self._pull, self._sides, self._base.config
        touched = {entry.path for entry in self._touched}
        entered = {entry.puzzle for entry in self._offered}

        # Judge what stands, what is offered, and what stays under new rules.
        contested = {entry.puzzle for entry in self._touched} | pull.puzzles_to_rejudge
        standing = self._board(self._standing, contested)
        old = [row.result for row in standing.rows]
        kept = [result for result in old if result.entry.path not in touched]
        rivals = [e for e in self._standing if e.puzzle in entered and e.path not in touched]
        later = self._board([*rivals, *self._offered], entered)
        fresh = list(self._fresh([row.result for row in later.rows if row.entry.path in touched]))
        rejudged = self._rejudged(kept)

        # Set the boards against each other: for the rules alone, and for the whole.
        history = standing.history | later.history
        puzzles = [self._base.puzzle(name) for name in entered if self._base.has_puzzle(name)]
        by_new_rules = make_board(sides.merged_config, [], rejudged, history)
        breaks, revives, recounts = Comparison(
            make_board(config, [], kept, history), by_new_rules
        ).effects()
        before = [result for result in old if result.entry.puzzle not in pull.new_puzzles]
        after = [*kept, *(each.result for each in fresh)]
        comparison = Comparison(
            make_board(config, puzzles, before, standing.history),
            # Entries are ranked by the base's rules, even when they come with others.
            make_board(config, puzzles, after, history) if self._offered else by_new_rules,
        )
        entries = sorted((self._submission(comparison, f) for f in fresh), key=lambda e: e.path)
        found = Review(
            sandbox=self._judge.sandbox,
            runtimes=self._judge.runtimes.versions,
            entries=entries,
            base=pull.base,
            head=pull.head,
            merge_base=pull.merge_base,
            author=author,
            seed=self._seed,
            problems=[],
            deleted=sorted(self._deleted - {entry.old_path for entry in entries}),
            puzzles=list(puzzle_changes(pull, sides)),
            changes_config=pull.changes_config,
            breaks=breaks,
            standings=list(comparison.standings()),
            board_files=self._board_files,
            misplaced=list(self._misplaced(author)) if author else [],
            revives=revives,
            recounts=recounts,
            rules=list(rule_changes(pull, sides)),
            rounds=list(round_changes(sides)),
            untried=[path for path in self._others if not is_reviewed(path)],
            exposed=self._exposed(),
            sealed_entries=sum(result.verdict == "sealed" for result in kept),
        )
        others = self._others if self._offered else []
        along = [path for path in others if puzzle_of(path) not in pull.new_puzzles]
        policy = Policy(pull, sides, self._judge, found, kept, rejudged)
        return replace(found, problems=list(policy.problems(self._touched, along)))

    def _broken_puzzles(self) -> set[str]:
        """Those that the head brings broken, or mends. Nothing is judged on them."""
        pull, sides = self._pull, self._sides
        for name in sorted(pull.new_puzzles - sides.faults.keys()):
            with sides.blaming(name):
                self._try_puzzle(self._base.suite(name))
        broken = pull.new_puzzles & sides.faults.keys()
        for name in pull.changed_puzzles:
            try:
                self._judge.check_puzzle(self._base.suite(name))
            except FileError:
                broken.add(name)
        return broken

    def _try_puzzle(self, suite: Suite) -> None:
        """Once merged, a generator that fails even rarely would stop reviews and the board."""
        self._judge.check_puzzle(suite)
        self._judge.fresh_cases(suite, self._seed)

    def _entries(self, tree: Tree) -> list[Entry]:
        entries = self._pull.entries(tree, self._base)
        return [self._base.admit(entry) for entry in entries if entry.puzzle not in self._unjudged]

    def _unsealed_paths(self, offered: Sequence[Entry]) -> set[str]:
        """The seals that a closing round removes, and the plain files that hold the same.

        These are no new entries: the review goes on as if the seals had stayed.
        """
        gone = [e for e in self._standing if e.path in self._changes and not self._changes[e.path]]
        opened = [e for e in gone if e.sealed and e.receipt and self._base.open_round(e.puzzle)]
        kept = [entry for entry in self._standing if entry.path not in self._changes]
        plain = [entry for entry in (*offered, *kept) if entry.receipt and not entry.sealed]
        matched = {(e.golfer, work(e)) for e in opened} & {(e.golfer, work(e)) for e in plain}
        return {e.path for e in (*opened, *plain) if (e.golfer, work(e)) in matched}

    def _board(self, entries: Sequence[Entry], contested: set[str]) -> Board:
        """Only a `contested` puzzle needs its ties broken, and so its history judged."""
        pull, judge = self._pull, self._judge
        board = make_board(self._base.config, [], [])
        if near := [entry for entry in entries if entry.puzzle in contested]:
            board = judge_board(
                judge, near, (), revision=pull.base, checkout=pull.checkout, progress=self._progress
            )
        results = [row.result for row in board.rows]
        rest = [entry for entry in entries if entry.puzzle not in contested]
        label = "Judging the other puzzles"
        results += collected(judge.judge_all(rest), self._progress, label, len(rest))
        return make_board(board.config, [], results, board.history)

    def _fresh(self, results: Sequence[Result]) -> Iterator[Fresh]:
        with self._progress("Trying fresh inputs", len(results)) as advance:
            for result in results:
                name = result.entry.puzzle
                is_new = name in self._pull.new_puzzles
                with self._sides.blaming(name) if is_new else nullcontext():
                    yield self._judge.judge_fresh(result.entry, self._seed)
                advance(1)

    def _rejudged(self, results: Sequence[Result]) -> list[Result]:
        """These entries by the proposed rules. A puzzle that would be broken joins the faults."""
        pull, sides, merged = self._pull, self._sides, self._sides.merged
        if merged is None:
            return list(results)
        by_path = {result.entry.path: result for result in results}
        committed = {files.printable_name(path): file for path, file in pull.before.items()}
        names = sorted(pull.puzzles_to_rejudge - sides.faults.keys())
        with self._progress("Judging by the changed rules", len(names)) as advance:
            for name in names:
                entries = [r.entry for r in results if r.entry.puzzle == name and r.entry.language]
                if not merged.has_puzzle(name):
                    void = not_run("invalid", "its puzzle is removed")
                    by_path |= {entry.path: Result(entry, void) for entry in entries}
                    continue
                with sides.blaming(name):
                    self._try_puzzle(suite := merged.suite(name))
                    # They are read again, since the new rules may count them otherwise.
                    again = pull.entries({e.path: committed[e.path] for e in entries}, merged)
                    started = [self._judge.start(self._base.admit(e), suite) for e in again]
                    by_path |= {each.result().entry.path: each.result() for each in started}
                advance(1)
        return list(by_path.values())

    def _submission(self, comparison: Comparison, fresh: Fresh) -> Submission:
        entry, base = fresh.result.entry, self._base
        rules, language = base.rules(entry.puzzle), base.config.languages[entry.language or PYTHON]
        title = base.puzzle(entry.puzzle).title if base.has_puzzle(entry.puzzle) else entry.puzzle
        is_untested = fresh.result.passed and not fresh.inputs
        return replace(
            comparison.submission(entry.path),
            title=title if language.name == PYTHON else f"{title} in {language.title}",
            unit=rules.count.noun,
            par=rules.par.get(entry.language or ""),
            fresh_cases=fresh.inputs,
            case_to_add=fresh.case and _case_file(entry.puzzle, fresh.case),
            ignores_input=is_untested and self._ignores_input(entry),
        )

    def _ignores_input(self, entry: Entry) -> bool:
        """Whether it still gives each case's answer when that case's input is changed."""
        suite = self._base.suite(entry.puzzle)
        if suite.kind.has_input:
            with suppress(ValueError):  # A number with more digits than Python will read.
                cases = [_altered(case, blank) for blank in (False, True) for case in suite.cases]
                return self._judge.judge_on(entry, suite, cases).passed
        return False

    def _exposed(self) -> list[str]:
        """Plain entries to an open round that only the head's earlier commits hold."""
        pull, base = self._pull, self._base
        if not any(entry.sealed for entry in self._offered):
            return []
        gone = paths_added(pull.checkout, pull.base, pull.head, SOLUTIONS) - self._changes.keys()
        entries = filter(None, map(base.name_entry, sorted(gone)))
        return [e.path for e in entries if not e.sealed and base.open_round(e.puzzle)]

    def _misplaced(self, author: str) -> Iterator[str]:
        """New files that are named like the author's entry, but lie outside `solutions/`."""
        for path in self._pull.changes:
            if path not in self._pull.before and not path.startswith(f"{SOLUTIONS}/"):
                named = name_entry(files.printable_name(path), "", self._base.config.languages)
                if named.language and named.owner == author.casefold():
                    yield named.path


def _altered(case: Case, blank: bool) -> Case:
    def alter(value: object) -> object:
        match value:
            case str():
                return "" if blank else value.translate(_SHIFT) or "1"
            case bool():
                return not value
            case int() | float():
                return 0 if blank else value + 1
            case list():
                return list(map(alter, value))
            case dict():
                return {key: alter(item) for key, item in value.items()}
        return value

    return replace(case, input=case.kind.altered(case.input, alter))


def _case_file(puzzle: str, case: Case) -> CaseFile:
    name = f"review-{hashlib.sha256(case.input.encode()).hexdigest()[:6]}"
    extension, text = case.kind.as_file(replace(case, name=name))
    return CaseFile(f"{CASES}/{puzzle}/{name}{extension}", text)
