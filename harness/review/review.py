"""Reviewing a pull request: the board before it, the board after it, and what stands in its way."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from harness import files
from harness.board.board import make_board
from harness.board.history import History
from harness.board.placing import judge_board
from harness.entry.entry import Entry
from harness.errors import FileError, MachineError
from harness.judge.judge import Judge, Options
from harness.judge.result import Result
from harness.puzzle.suite import Suite
from harness.repository import SOLUTIONS
from harness.review.comparison import Comparison
from harness.review.fresh import Retrial, fresh_cases, retry, try_puzzle
from harness.review.policy import is_generated, misplaced, problems
from harness.review.proposal import Proposal, read_entries
from harness.review.rejudge import rejudge
from harness.review.report import Breakage, PuzzleChange, Report, Submission
from harness.review.stage import Stage
from harness.review.trees import puzzle_of
from harness.run.scratch import scratch_folder
from harness.sandbox.support import detect

Progress = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]


def review(
    checkout: Path,
    base: str,
    head: str,
    seed: str,
    author: str | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    notify: Callable[[str], None] = lambda notice: None,
    progress: Progress = lambda label, total: nullcontext(lambda steps: None),
) -> Report:
    proposal = Proposal(checkout, base, head)
    if not proposal.changes:
        notify(f"{head} changes nothing that {base} lacks. Commit on a branch, and review that.")
    brings_work = proposal.changes_config or any(
        puzzle_of(path) or path.startswith(f"{SOLUTIONS}/") for path in proposal.changes
    )
    if brings_work and (lack := detect().lack):
        raise MachineError(
            f"a review runs nothing of the head unconfined, and {lack}. "
            "Read the entry, then judge it with `golf check`; or let the pull request's workflow"
            " review it"
        )
    with scratch_folder() as scratch:
        stage = Stage(proposal, scratch)
        with stage.naming_files():
            puzzles = {*proposal.puzzles_before, *proposal.new_puzzles} if brings_work else set()
            with Judge(stage.base(puzzles), options) as judge:
                run = _Review(proposal, stage, judge, seed, notify, progress)
                return run.report(author, brings_work)


class _Review:
    def __init__(
        self,
        proposal: Proposal,
        stage: Stage,
        judge: Judge,
        seed: str,
        notify: Callable[[str], None],
        progress: Progress,
    ) -> None:
        self._proposal, self._stage, self._judge, self._seed = proposal, stage, judge, seed
        self._notify = cache(notify)  # History is read twice, but its notice is given once.
        self._progress = progress
        self._repository = judge.repository
        changes = {files.printable_name(path): file for path, file in proposal.changes.items()}
        self._touched = list(filter(None, map(self._repository.name_entry, changes)))
        self._deleted = {entry.path for entry in self._touched if not changes[entry.path]}
        self._offered = {entry.path for entry in self._touched} - self._deleted
        # A link there would stop the main branch from writing the board.
        self._board_files = [
            path
            for path, file in changes.items()
            if is_generated(path) and (file is None or file.is_regular)
        ]
        self._unjudged: set[str] = set()
        """Puzzles that are broken, and that the head brings or mends."""

    def report(self, author: str | None, brings_work: bool) -> Report:
        proposal, config = self._proposal, self._repository.config
        self._check_puzzles()
        standing, history = self._standing() if brings_work else ([], {})
        retrials, later_history = self._submitted(standing)
        kept = [each for each in standing if each.entry.path not in self._offered | self._deleted]
        rejudged = self._rejudged([result.entry for result in kept])
        # Entries are ranked by the base's cases, even when they come with others.
        after = kept if self._offered else [rejudged.get(each.entry.path, each) for each in kept]
        after = after + [retrial.result for retrial in retrials]
        before = [each for each in standing if each.entry.puzzle not in proposal.new_puzzles]
        rows = make_board(config, [], before, history).rows
        comparison = Comparison(rows, make_board(config, [], after, history | later_history).rows)
        entries = [self._submission(comparison, retrial) for retrial in retrials]
        faults = self._stage.faults.values()
        others = self._other_files() if self._offered else []
        return Report(
            sandbox=self._judge.sandbox,
            runtimes=self._judge.runtimes.versions,
            entries=sorted(entries, key=lambda entry: entry.path),
            base=proposal.base,
            head=proposal.head,
            merge_base=proposal.merge_base,
            author=author,
            seed=self._seed,
            problems=list(
                problems(entries, self._touched, others, faults, author, config.maintainers)
            ),
            deleted=sorted(self._deleted - {entry.old_path for entry in entries}),
            puzzles=list(self._puzzle_changes()),
            changes_config=proposal.changes_config,
            breaks=[
                Breakage(row.entry.path, result.verdict, row.rank, result.failure)
                for row in rows
                if row.rank and (result := rejudged.get(row.entry.path)) and not result.passed
            ],
            standings=list(comparison.standings(config)),
            board_files=self._board_files,
            misplaced=list(misplaced(proposal, author, config.languages)) if author else [],
        )

    def _check_puzzles(self) -> None:
        for name in sorted(self._proposal.new_puzzles - self._stage.faults.keys()):
            with self._stage.blaming(name):
                try_puzzle(self._judge, Suite(self._repository.puzzle(name)), self._seed)
        self._unjudged = self._proposal.new_puzzles & self._stage.faults.keys()
        self._unjudged |= {n for n in self._proposal.changed_puzzles if not self._is_sound(n)}

    def _is_sound(self, puzzle: str) -> bool:
        if self._repository.has_puzzle(puzzle):
            with suppress(FileError):
                self._judge.check_puzzle(Suite(self._repository.puzzle(puzzle)))
                return True
        return False

    def _standing(self) -> tuple[list[Result], History]:
        entries = read_entries(self._proposal.checkout, self._proposal.before, self._repository)
        entries = [entry for entry in entries if entry.puzzle not in self._unjudged]
        # Only a puzzle whose entries change needs its ties broken.
        contested = {entry.puzzle for entry in self._touched} | self._proposal.changed_puzzles
        results, history = self._with_history(
            "Judging the rivals", [entry for entry in entries if entry.puzzle in contested]
        )
        rest = [entry for entry in entries if entry.puzzle not in contested]
        with self._progress("Judging the other puzzles", len(rest)) as advance:
            for result in self._judge.judge_all(rest):
                results.append(result)
                advance(1)
        return results, history

    def _submitted(self, standing: list[Result]) -> tuple[list[Retrial], History]:
        tree = {path: file for path, file in self._proposal.changes.items() if file}
        entries = read_entries(self._proposal.checkout, tree, self._repository)
        puzzles = {entry.puzzle for entry in entries} - self._unjudged
        field = {each.entry.path: each.entry for each in standing} | {e.path: e for e in entries}
        results, history = self._with_history(
            "Judging the entries",
            [e for e in field.values() if e.puzzle in puzzles and e.path not in self._deleted],
        )
        results = [result for result in results if result.entry.path in self._offered]
        retrials: list[Retrial] = []
        with self._progress("Trying fresh inputs", len(results)) as advance:
            for name in sorted(puzzles):
                group = [result for result in results if result.entry.puzzle == name]
                is_new = name in self._proposal.new_puzzles
                with self._stage.blaming(name) if is_new else nullcontext():
                    for retrial in self._retried(name, group):
                        retrials.append(retrial)
                        advance(1)
        return retrials, history

    def _retried(self, puzzle: str, results: list[Result]) -> Iterator[Retrial]:
        if not self._repository.has_puzzle(puzzle):
            yield from map(Retrial, results)
            return
        suite = Suite(self._repository.puzzle(puzzle))
        is_needed = any(result.passed for result in results)
        fresh = fresh_cases(self._judge, suite, self._seed) if is_needed else []
        for result in results:
            yield retry(self._judge, suite, result, fresh)

    def _with_history(self, label: str, entries: list[Entry]) -> tuple[list[Result], History]:
        if not entries:
            return [], {}
        board = judge_board(
            self._judge,
            entries,
            puzzles=(),
            revision=self._proposal.base,
            checkout=self._proposal.checkout,
            progress=lambda _, total: self._progress(label, total or 0),
        )
        return [row.result for row in board.rows], board.history

    def _rejudged(self, standing: list[Entry]) -> dict[str, Result]:
        proposal, results = self._proposal, {}
        puzzles = set(
            proposal.puzzles_before if proposal.changes_config else proposal.changed_puzzles
        )
        affected = [entry for entry in standing if entry.puzzle in puzzles]
        if puzzles or proposal.changes_config:
            with self._progress("Judging by the changed puzzles", len(affected)) as advance:
                for result in rejudge(
                    proposal, self._stage, self._judge, puzzles, affected, self._seed
                ):
                    results[result.entry.path] = result
                    advance(1)
        return results

    def _submission(self, comparison: Comparison, retrial: Retrial) -> Submission:
        entry = retrial.result.entry
        return replace(
            comparison.submission(entry.path),
            par=self._repository.rules(entry.puzzle).par.get(entry.language or ""),
            fresh_cases=retrial.fresh_cases,
            case_to_add=retrial.case_to_add,
        )

    def _other_files(self) -> list[str]:
        allowed = {*self._offered, *self._deleted, *self._board_files}
        return [
            shown
            for path in self._proposal.changes
            if (shown := files.printable_name(path)) not in allowed
            and puzzle_of(path) not in self._proposal.new_puzzles
        ]

    def _puzzle_changes(self) -> Iterator[PuzzleChange]:
        for name in sorted(self._proposal.new_puzzles):
            yield PuzzleChange(name, "added")
        for name in sorted(self._proposal.changed_puzzles):
            stays = name in self._proposal.puzzles_after
            yield PuzzleChange(name, "changed" if stays else "removed")
