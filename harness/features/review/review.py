"""This module judges both sides of a pull request, and gathers what that shows."""

import hashlib
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.board.board import Board, make_board
from harness.board.history import History
from harness.entry.entry import Entry
from harness.errors import FileError, MachineError
from harness.features.review.comparison import Comparison
from harness.features.review.findings import CaseFile, Problem, Review, Submission
from harness.features.review.gains import Gains
from harness.features.review.ignoring_input import ignores_input
from harness.features.review.owners import is_maintainer
from harness.features.review.policy import Policy
from harness.features.review.pull_request import PullRequest
from harness.features.review.rule_changes import puzzle_changes, round_changes, rule_changes
from harness.features.review.sides import Sides, as_committed
from harness.features.review.touched import Touched
from harness.features.score.placing import judge_board
from harness.features.score.published import with_published_scores
from harness.git import is_modified
from harness.judge.judge import Judge, Options
from harness.judge.result import Fresh, Result, not_run
from harness.language import PYTHON
from harness.notices import Progress, collected, log, no_progress
from harness.puzzle.kinds import Case
from harness.puzzle.suite import Suite
from harness.repository import CASES, SOLUTIONS, Repository
from harness.run.sandbox.support import detect
from harness.run.scratch import scratch_folder

_USUAL_OPTIONS = Options()


def review(
    checkout: Path,
    base: str,
    head: str,
    seed: str | None = None,
    author: str | None = None,
    options: Options = _USUAL_OPTIONS,
    progress: Progress = no_progress,
    *,
    at: datetime | None = None,
    keys: str = "",
) -> Review:
    """Review the commit `head` as it arrived `at` some time, which by default is now.

    The `seed` repeats an earlier review's fresh inputs. Seals stay shut but for the given `keys`.
    """
    pull = PullRequest(checkout, base, head)
    if head == "HEAD" and is_modified(checkout, CASES, SOLUTIONS):
        log.warning("A review sees only commits; some entries or cases here are not committed.")
    if not pull.changes:
        log.warning(f"{head} changes nothing that {base} lacks. Commit on a branch, and review it.")
    lack = detect().lack
    if pull.needs_judging and lack and not options.unconfined:
        raise MachineError(
            f"a review runs nothing of the head unconfined, and {lack}. "
            "Let the pull request's workflow review it; or read all that it runs, and say "
            "--unconfined"
        )
    if seed is None:
        seed = secrets.token_hex(6)
    with scratch_folder() as scratch:
        try:
            sides = Sides(pull, scratch, keys)
            with Judge(sides.base, options) as judge:
                reviewer = _Reviewer(pull, sides, judge, files.printable_name(seed), progress)
                return reviewer.review(author, at or datetime.now(UTC))
        except FileError as error:
            fault = as_committed(error, scratch)
            raise FileError(f"{fault.path} (in the base)", fault.cause) from error


class _Reviewer:
    def __init__(
        self, pull: PullRequest, sides: Sides, judge: Judge, seed: str, progress: Progress
    ) -> None:
        self._pull, self._sides, self._judge = pull, sides, judge
        self._base, self._seed, self._progress = sides.base, seed, progress
        self._touched = Touched(pull, sides.base, self._broken_puzzles())
        self._ignoring_input: set[str] = set()

    def review(self, author: str | None, at: datetime) -> Review:
        pull, sides, touched = self._pull, self._sides, self._touched

        # Judge what stands, what is offered, and what stays under new rules.
        contested = {entry.puzzle for entry in touched.entries} | pull.puzzles_to_rejudge
        standing = self._board(touched.standing, contested)
        old = [row.result for row in standing.rows]
        kept = [result for result in old if result.entry.path not in touched.paths]
        later = self._board([*touched.rivals(), *touched.offered], touched.entered)
        fresh = list(self._fresh(touched.offered))
        rejudged = self._rejudged(kept)

        # Set the boards against each other: for the rules alone, and for the whole change.
        history = standing.history | later.history
        after = make_board(sides.merged_config, [], rejudged, history)
        breaks, revives, recounts = Comparison(self._ranked(kept, history), after).effects()
        if touched.offered:
            # Entries are ranked by the base's rules, even when they come with others.
            after = self._ranked([*kept, *(each.result for each in fresh)], history)
        before = [result for result in old if result.entry.puzzle not in pull.new_puzzles]
        comparison = Comparison(self._ranked(before, standing.history), after)
        entries = [self._submission(comparison, each) for each in fresh]

        found = Review(
            sandbox=self._judge.sandbox,
            runtimes=self._judge.runtimes.versions,
            entries=sorted(entries, key=lambda entry: entry.path),
            base=pull.base,
            head=pull.head,
            merge_base=pull.merge_base,
            author=author,
            seed=self._seed,
            problems=[],
            deleted=sorted(touched.deleted - {entry.old_path for entry in entries}),
            puzzles=list(puzzle_changes(pull, sides)),
            changes_config=pull.changes_config,
            breaks=breaks,
            standings=list(comparison.standings()),
            board_files=touched.board_files,
            misplaced=touched.misplaced(author),
            revives=revives,
            recounts=recounts,
            rules=list(rule_changes(pull, sides)),
            rounds=list(round_changes(sides)),
            untried=touched.untried(),
            exposed=touched.exposed(),
            sealed_entries=sum(result.verdict == "sealed" for result in kept),
            setbacks=list(comparison.setbacks(touched.paths)),
        )
        return replace(found, problems=list(self._problems(found, at, kept, rejudged)))

    def _problems(
        self, found: Review, at: datetime, kept: Sequence[Result], rejudged: Sequence[Result]
    ) -> Iterator[Problem]:
        policy = Policy(self._pull, self._sides, found, at)
        along = self._touched.along()
        yield from policy.for_everyone(along, rejudged)
        author = found.author
        if author is None or is_maintainer(author, self._base.config):
            return
        for problem in policy.for_a_golfer(author, self._touched.entries):
            if problem.paths[0] not in along:
                yield problem
        gains = Gains(self._pull, self._sides, self._judge, author)
        yield from gains.problems(found.rules, kept, rejudged)

    def _broken_puzzles(self) -> set[str]:
        """Find the puzzles that the head brings broken, or mends. Nothing is judged on them."""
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
        """Make many inputs, since a generator that fails even rarely would stop the board."""
        self._judge.check_puzzle(suite)
        self._judge.puzzle_judge(suite).fresh_cases(self._seed)

    def _board(self, entries: Sequence[Entry], contested: Collection[str]) -> Board:
        """Judge these entries. Only a contested puzzle has ties to break, and needs its history."""
        pull, judge = self._pull, self._judge
        results: list[Result] = []
        history: History = {}
        near = [entry for entry in entries if entry.puzzle in contested]
        if near:
            board = judge_board(
                judge, near, (), revision=pull.base, checkout=pull.checkout, progress=self._progress
            )
            results, history = [row.result for row in board.rows], board.history
        rest = [entry for entry in entries if entry.puzzle not in contested]
        label = "Judging the other puzzles"
        results += collected(judge.judge_all(rest), self._progress, label, len(rest))
        return make_board(self._base.config, [], results, history)

    def _ranked(self, results: Sequence[Result], history: History) -> Board:
        """Rank results by the base's rules, with a ranking for each puzzle that is entered."""
        base = self._base
        puzzles = [base.puzzle(name) for name in self._touched.entered if base.has_puzzle(name)]
        return with_published_scores(make_board(base.config, puzzles, results, history), base.root)

    def _fresh(self, entries: Sequence[Entry]) -> Iterator[Fresh]:
        """Judge the offered entries on fresh inputs, which each puzzle makes once for them all."""
        with self._progress("Trying fresh inputs", len(entries)) as advance:
            for name, group in groupby(entries, key=lambda entry: entry.puzzle):
                with self._blaming_if_new(name):
                    for fresh in self._fresh_on_puzzle(name, list(group)):
                        yield fresh
                        advance(1)

    def _fresh_on_puzzle(self, name: str, entries: Sequence[Entry]) -> Iterator[Fresh]:
        if not self._base.has_puzzle(name):
            yield from (Fresh(self._judge.judge(entry)) for entry in entries)
            return
        puzzle_judge = self._judge.puzzle_judge(self._base.suite(name))
        for entry in entries:
            fresh = puzzle_judge.judge_fresh(entry, self._seed)
            if fresh.result.passed and not fresh.inputs and ignores_input(puzzle_judge, entry):
                self._ignoring_input.add(entry.path)
            yield fresh

    def _blaming_if_new(self, name: str) -> AbstractContextManager[None]:
        if name in self._pull.new_puzzles:
            return self._sides.blaming(name)
        return nullcontext()

    def _rejudged(self, results: Sequence[Result]) -> list[Result]:
        """Judge these entries by the proposed rules. A puzzle that breaks joins the faults."""
        sides, merged = self._sides, self._sides.merged
        if merged is None:
            return list(results)
        by_path = {result.entry.path: result for result in results}
        names = sorted(self._pull.puzzles_to_rejudge - sides.faults.keys())
        with self._progress("Judging by the changed rules", len(names)) as advance:
            for name in names:
                entries = [r.entry for r in results if r.entry.puzzle == name and r.entry.language]
                with sides.blaming(name):
                    for result in self._rejudged_on_puzzle(merged, name, entries):
                        by_path[result.entry.path] = result
                advance(1)
        return list(by_path.values())

    def _rejudged_on_puzzle(
        self, merged: Repository, name: str, entries: Sequence[Entry]
    ) -> list[Result]:
        if not merged.has_puzzle(name):
            return [Result(entry, not_run("invalid", "its puzzle is removed")) for entry in entries]
        suite = merged.suite(name)
        self._try_puzzle(suite)
        # They are read again, since the new rules may count them otherwise.
        again = self._pull.entries(self._touched.files_of(entries), merged)
        started = [self._judge.start(self._base.admit(entry), suite) for entry in again]
        return [future.result() for future in started]

    def _submission(self, comparison: Comparison, fresh: Fresh) -> Submission:
        entry, rules = fresh.result.entry, self._base.rules(fresh.result.entry.puzzle)
        return replace(
            comparison.submission(entry.path),
            title=self._title(entry),
            unit=rules.count.noun,
            par=rules.par.get(entry.language or ""),
            fresh_cases=fresh.inputs,
            case_to_add=_case_file(entry.puzzle, fresh.case),
            ignores_input=entry.path in self._ignoring_input,
        )

    def _title(self, entry: Entry) -> str:
        title = entry.puzzle
        if self._base.has_puzzle(entry.puzzle):
            title = self._base.puzzle(entry.puzzle).title
        if entry.language is None or entry.language == PYTHON:
            return title
        return f"{title} in {self._base.config.languages[entry.language].title}"


def _case_file(puzzle: str, case: Case | None) -> CaseFile | None:
    if case is None:
        return None
    name = f"review-{hashlib.sha256(case.input.encode()).hexdigest()[:6]}"
    extension, text = case.kind.as_file(replace(case, name=name))
    return CaseFile(f"{CASES}/{puzzle}/{name}{extension}", text)
