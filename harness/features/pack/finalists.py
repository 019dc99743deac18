"""This module has the files that a search finds judged in full, the shortest first."""

import math
import secrets
from typing import Literal, NamedTuple

from harness.entry.entry import Entry, with_content
from harness.errors import FileError
from harness.features.pack.code_golf import is_from_code_golf, why_it_cannot_run
from harness.features.pack.scoring import score_of_file
from harness.features.pack.screen import Screen
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import FRESH_INPUTS, Fresh, Result
from harness.puzzle.kinds import Case
from harness.puzzle.rules import Rules
from harness.shorten.steps import Variant

_FEW_FRESH_INPUTS = 200
"""The original faces this many, and so does what is proven to mean the same."""
_MOST_REJECTED = 8
"""After this many have failed, only what is proven is judged."""
_LEAST_COST_IN_CASES = 8

LastStep = Literal["compress", "latin-1"]


class Finalist(NamedTuple):
    data: bytes
    """This is the file as it would be saved."""
    variant: Variant
    last_step: LastStep | None
    """This step leads from the variant's text to the file."""
    is_proven: bool

    @property
    def judged_steps(self) -> int:
        return len([move for move in self.variant.moves if not move.step.proven])


class Finalists:
    """Any thread may offer a finalist. Only one has them judged.

    Making this object judges the original, and raises FileError if that does not pass.
    """

    def __init__(self, judge: PuzzleJudge, entry: Entry) -> None:
        self._judge = judge
        self._entry = entry
        self._rules = judge.suite.rules
        self._seed = secrets.token_hex(8)
        self.trial = judge.judge_fresh(entry, self._seed, _FEW_FRESH_INPUTS)
        """This is the trial of the best so far, which at first is the original."""
        _insist_on_pass(self.trial.result, has_met_fresh_inputs=self.trial.inputs > 0)
        self.original = self.trial.result
        self.has_generator = self.trial.inputs > 0
        self.screen = Screen(judge.runner(self.original), self.cases_faced())
        self.best: Finalist | None = None
        self.rejected = 0
        self._to_beat: float = self.original.score
        if why_unfit(self._rules, entry.source):
            self._to_beat = math.inf
        self._scores: dict[bytes, int] = {}
        self._offered: dict[bytes, Finalist] = {}
        self._tried = {entry.source}

    def cases_faced(self) -> list[Case]:
        """Return the shared cases, and the fresh ones that the best so far has passed."""
        return [*self._judge.suite.cases, *self._judge.fresh_cases(self._seed, self.trial.inputs)]

    def offer(self, finalist: Finalist) -> None:
        if finalist.data not in self._offered and not why_unfit(self._rules, finalist.data):
            self._scores[finalist.data] = score_of_file(self._rules.count, finalist.data)
            self._offered.setdefault(finalist.data, finalist)

    def waiting(self) -> list[Finalist]:
        """Return those that could still win, the shortest first, and then the least doubtful."""
        waiting = []
        for data, finalist in self._offered.copy().items():
            is_trusted = finalist.is_proven or self.rejected < _MOST_REJECTED
            if is_trusted and self._scores[data] < self._to_beat and data not in self._tried:
                waiting.append(finalist)
        return sorted(waiting, key=lambda each: (self._scores[each.data], each.judged_steps))

    def seconds_to_judge(self, finalist: Finalist) -> float:
        cases = len(self._judge.suite.cases) + self._fresh_inputs_for(finalist)
        seconds_per_case = self.screen.seconds_per_case / self._judge.engine.size
        return max(cases, _LEAST_COST_IN_CASES) * seconds_per_case

    def try_out(self, finalist: Finalist) -> bool:
        """Give a finalist its one trial. If it passes, it is the new best."""
        self._tried.add(finalist.data)
        # The screen may have learned better since it let this one through.
        is_doubted = self.rejected > 0 and not finalist.is_proven
        if is_doubted and not self.screen.passes(finalist.data):
            return False
        entry = with_content(self._entry, finalist.data, self._rules)
        trial = self._judge.judge_fresh(entry, self._seed, self._fresh_inputs_for(finalist))
        if not trial.result.passed:
            self.rejected += 1
            self._learn_from(trial)
            return False
        self.best, self.trial, self._to_beat = finalist, trial, trial.result.score
        return True

    def _fresh_inputs_for(self, finalist: Finalist) -> int:
        if not self.has_generator:
            return 0
        if finalist.is_proven:
            return _FEW_FRESH_INPUTS
        return FRESH_INPUTS

    def _learn_from(self, failed: Fresh) -> None:
        """Give the screen the case that a finalist failed, unless the original fails it too."""
        case = failed.case or self._judge.case_of(failed.result)
        if case and not self.screen.learn(case):
            original = self._judge.judge_on(self._entry, [*self._judge.suite.cases, case])
            _insist_on_pass(original, has_met_fresh_inputs=True)


def why_unfit(rules: Rules, source: bytes) -> str | None:
    """Return a clause that says why the site that a puzzle is from cannot run a source."""
    if is_from_code_golf(rules) and (cause := why_it_cannot_run(source)):
        return f"code.golf cannot run it, since {cause}"
    return None


def _insist_on_pass(result: Result, has_met_fresh_inputs: bool) -> None:
    if result.failure is None:
        return
    fault, command = "does not pass", "check"
    if has_met_fresh_inputs:
        fault, command = "fails on a fresh input", "hunt"
    cause = f"{fault}, so it was not packed ({result.verdict}: {result.failure.message})"
    raise FileError(result.entry.path, f"{cause}; `golf {command}` shows more")
