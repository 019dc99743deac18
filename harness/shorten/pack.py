"""Finding the shortest form of an entry that still passes.

Threads and their workers search, and offer what they find. This thread has the finalists judged.
"""

import re
import secrets
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from harness.entry.entry import Entry
from harness.entry.receipt import count, declared_encoding
from harness.errors import FileError
from harness.extra import need
from harness.judge.judge import FRESH_INPUTS, Judge
from harness.judge.result import Result
from harness.judge.runner import Stop
from harness.language import PYTHON
from harness.notices import Progress, log, no_progress
from harness.pysource.packed import CannotUnpack, plain
from harness.shorten.compress import compressed, estimate
from harness.shorten.rewrites import Trust
from harness.shorten.screen import Screen
from harness.shorten.search import Draft, Search
from harness.shorten.steps import (
    LONG_SOURCE,
    WHY,
    Goal,
    Move,
    Step,
    obstacle_in,
    openings,
    printing,
    probes,
    renamings,
)
from harness.shorten.workers import Workers
from harness.text import clip, visible

SECONDS = 15.0

_FEW_FRESH_INPUTS = 200
"""For the original, and for what is proven to mean the same."""
_MANY_INPUTS = 50
_WITHIN_REACH = 0.9
"""A search for the best packing seldom gets below this share of the estimate."""
# Where packing may win, these shares of the time go to rewriting, vetting and the race.
_REWRITING, _VETTING, _RACE = 0.3, 0.1, 0.2
_EARLY_JUDGING = 0.15
"""The share of the time that may go to having something to write on Ctrl-C."""
_MOST_MENDINGS, _MOST_REJECTED = 4, 8
_POLL_SECONDS = 0.1


class Finalist(NamedTuple):
    score: int
    data: bytes
    """As it would be saved."""
    steps: tuple[Step, ...] = ()
    draft: Draft | None = None
    """What it is, or holds packed."""


class Packing(Struct):
    original: Result
    result: Result
    best: Finalist
    """The original's source, with no steps, if nothing shorter passes."""
    fresh_inputs: int
    rejected: int = 0
    """Shorter finalists that failed."""
    was_interrupted: bool = False


def pack(
    judge: Judge,
    entry: Entry,
    seconds: float = SECONDS,
    proven: bool = False,
    progress: Progress = no_progress,
) -> Packing:
    if entry.language != PYTHON and not entry.fault:
        raise FileError(entry.path, "is not Python, and only Python can be packed")
    need("deflate")
    with progress("Judging", None):
        _insist_on_pass(judge.judge(entry), "does not pass", "check")
        packer = _Packer(judge, entry, seconds, proven)
    try:
        packer.run(progress)
    except KeyboardInterrupt:
        packer.packing.was_interrupted = True
    return packer.packing


class _Packer:
    def __init__(self, judge: Judge, entry: Entry, seconds: float, proven: bool) -> None:
        self._judge, self._entry, self._seconds = judge, entry, seconds
        self._suite = suite = judge.repository.suite(entry.puzzle)
        self._seed, self._stop = secrets.token_hex(8), Stop()
        original = judge.judge_fresh(entry, self._seed, _FEW_FRESH_INPUTS, suite).result
        _insist_on_pass(original, "fails on a fresh input", "hunt")
        fresh = judge.fresh_cases(suite, self._seed, _FEW_FRESH_INPUTS)
        unchanged = Finalist(original.score, entry.source)
        self.packing = Packing(original, original, unchanged, len(fresh))
        runner = judge.runner(original, suite).with_job(stop=self._stop)
        self._screen = Screen(runner, [*suite.cases, *fresh])
        major, minor = map(int, re.findall(r"\d+", runner.job.runtime.version)[:2])
        # Only cases that are complete, or many, can vouch for a blind rewrite.
        inputs = sum(len(suite.kind.argv(case.input)) or 1 for case in [*suite.cases, *fresh])
        is_thorough = inputs >= _MANY_INPUTS or not suite.kind.has_input
        self._goal = Goal(
            suite.rules.count,
            version=min((major, minor), sys.version_info[:2]),
            keep=(suite.rules.function,) if suite.rules.function else (),
            trusts=get_args(Trust)[: 1 if proven else 3 if is_thorough else 2],
        )
        self._finalists: dict[bytes, Finalist] = {}
        self._tried: set[bytes] = set()
        self._may_judge, self._sees_wrapper = not proven, False
        self._searches: list[Search] = []

    def run(self, progress: Progress) -> None:
        jobs = self._judge.jobs if len(self._entry.source) < LONG_SOURCE else 1
        with ThreadPoolExecutor(1) as thread, Workers(jobs, self._stop) as self._workers:
            self._workers.wait_until_ready()
            self._started = time.monotonic()
            searching = thread.submit(self._search)
            with progress("Searching", round(self._seconds)) as advance:
                self._meanwhile(lambda: bool(wait([searching], _POLL_SECONDS).done), advance)
            searching.result()
            with progress("Judging the best", None):
                self._conclude()

    # Searching.

    def _search(self) -> None:
        if not (given := self._given()):
            return
        start = given
        for move in self._workers.run(openings, given.text, self._goal):
            start = start.after(move)
        # One that looks at its own source, or whose checker does, may not bear them all.
        start = next(d for d in start.lineage()[::-1] if d.parent is None or self._holds(d))
        self._offer(start)
        if self._goal.trusts[-1] == "judged":
            self._goal = replace(self._goal, untested=self._untested(start, given))
        written_out = self._written_out(start)
        packed_size = min(estimate(d.text, self._goal.count.unit) for d in [start, *written_out])
        may_pack = packed_size * _WITHIN_REACH < start.size and not self._forbids_wrapping
        may_not_pack = not may_pack or start.size * _WITHIN_REACH**3 < packed_size
        unpacked = self._new_search(start, self._goal)
        if may_pack:
            packed = self._new_search(start, replace(self._goal, is_packed=True))
            if may_not_pack:
                self._walk(unpacked, _REWRITING / 2, latest=_REWRITING)
            self._walk(packed, _REWRITING, latest=_REWRITING + 0.1)
            if min(packed.best.size, packed_size) * _WITHIN_REACH < unpacked.best.size:
                spellings = [self._vetted(packed), start, self._renamed(given), unpacked.best]
                self._compress([*spellings, *written_out])
        if may_not_pack:
            self._walk(unpacked, 1, latest=1)

    def _untested(self, start: Draft, given: Draft) -> tuple[str, ...]:
        """Where cases are few, a branch that none of them takes may well be needed."""
        found, own = (self._workers.run(probes, each.text, self._goal) for each in (start, given))
        screen, cores, deadline = self._screen, self._workers.count, self._deadline(1)
        missed = [
            (whole, branch)
            for (probe, _, whole), (_, branch, _) in zip(found, own, strict=False)
            if whole
            if time.monotonic() > deadline
            or (screen.passes(probe) and screen.passes_more(probe, cores, deadline))
        ]
        if missed and time.monotonic() < deadline:
            first = visible(clip(missed[0][1].split("\n")[0], 48))
            log.warning(f"No case reaches `{first}`, so the code around it gets only proven steps.")
        return tuple(whole for whole, _ in missed)

    def _written_out(self, start: Draft) -> list[Draft]:
        """A program that just prints the answer, where there is one answer."""
        [case, *_], is_program = self._suite.cases, self.packing.result.form == "program"
        if self._suite.kind.has_input or not (case.output and is_program and self._may_judge):
            return []
        self._offer(draft := start.after(printing(case.output, start.text, self._goal)))
        return [draft]

    def _holds(self, draft: Draft) -> bool:
        is_sure = _are_proven(draft.steps) and self._suite.checker is None
        return is_sure or self._screen.passes(draft.text)

    def _vetted(self, search: Search) -> Draft:
        """Its best, after a longer look: the rest of the time is to be spent on it."""
        draft, seconds = search.best, _VETTING * self._seconds
        for _ in range(2):
            deadline, cores = time.monotonic() + seconds, self._workers.count
            if _are_proven(draft.steps) or self._screen.passes_more(draft.text, cores, deadline):
                break
            draft = search.mend(draft, time.monotonic() + seconds / 2)
        return draft

    def _given(self) -> Draft | None:
        """The source as plain UTF-8, in its author's spelling."""
        entry = self._entry
        text, steps = entry.text, []
        try:
            if entry.packed:
                text = plain(entry.source)
                steps.append("unpack")
        except CannotUnpack as error:
            log.warning(f"{entry.path} is not unpacked: {error}.")
        if declared_encoding(text.encode(errors="replace")) != "utf-8":
            text = re.sub(r"#[^\r\n]*coding[:=][^\r\n]*[\r\n]?", "", text, count=1)
            steps.append("utf-8")
        if re.search("[\ud800-\udfff]", text):
            log.warning(f"{entry.path} has bytes that are not text, so it cannot be rewritten.")
            return None
        obstacle = self._workers.run(obstacle_in, text)
        self._sees_wrapper = obstacle is not None
        if obstacle == "source" and self._forbids_wrapping:
            log.warning(f"{entry.path} may read its own source, so no change to it is proven.")
        if steps and self._forbids_wrapping:
            return None
        if obstacle == "syntax":
            log.warning(
                f"{entry.path} is not rewritten, only compressed if that helps: golf runs on "
                f"Python {sys.version.split()[0]}, which cannot parse it. Run golf on a newer one."
            )
        draft, size = Draft(text, self.packing.best.score), self._goal.score(text)
        for name in steps[:1]:
            draft = draft.after(
                Move(Step(name, "", "", draft.size - size, WHY[name], not obstacle), text, size)
            )
        return draft

    @property
    def _forbids_wrapping(self) -> bool:
        return self._sees_wrapper and not self._may_judge

    def _renamed(self, draft: Draft) -> Draft:
        is_long = len(draft.text) >= LONG_SOURCE
        for move in () if is_long else self._workers.run(renamings, draft.text, self._goal):
            draft = draft.after(move)
        return draft

    def _new_search(self, start: Draft, goal: Goal) -> Search:
        self._searches.append(Search(start, goal, self._workers, self._screen, self._offer))
        return self._searches[-1]

    def _walk(self, search: Search, share: float, latest: float) -> None:
        search.set_deadline(self._deadline(latest))
        self._workers.each(search.walk_on, [self._deadline(share)] * self._workers.count)

    def _compress(self, drafts: list[Draft]) -> None:
        """A race between the spellings, then every core on the winner."""
        drafts = [*filter(self._holds, {each.text: each for each in drafts}.values())]
        estimates = {each.text: estimate(each.text, self._goal.count.unit) for each in drafts}
        drafts = [d for d in drafts if estimates[d.text] * _WITHIN_REACH < min(estimates.values())]
        cores = self._workers.count
        turns = -(-len(drafts) // cores)
        race = [*enumerate(islice(cycle(drafts), turns * cores))]
        seconds = _RACE * self._seconds / (turns or 1)
        found = self._workers.each(lambda job: self._packed(*job, job[1].text, seconds), race)
        if winner := min(filter(None, found), key=lambda each: each.score, default=None):
            assert winner.draft
            seconds = max(self._deadline(1) - time.monotonic(), _RACE * self._seconds)
            text = plain(winner.data)
            again = partial(self._packed, draft=winner.draft, text=text, seconds=seconds)
            self._workers.each(again, range(len(race), len(race) + cores))

    def _packed(self, seed: int, draft: Draft, text: str, seconds: float) -> Finalist | None:
        is_proven = all(step.proven for step in draft.steps if step.name == "short-names")
        deadline = time.monotonic() + seconds
        data = self._workers.run(_last_packed, text, self._goal, deadline, seed, is_proven)
        return self._offer_file(draft, data, "compress") if data else None

    def _offer(self, draft: Draft) -> None:
        self._offer_file(draft, draft.text.encode())
        if not (draft.text.isascii() or self._forbids_wrapping) and max(draft.text) <= "\xff":
            self._offer_file(draft, b"#coding:L1\n" + draft.text.encode("latin-1"), "latin-1")

    def _offer_file(self, draft: Draft, data: bytes, last_step: str = "") -> Finalist:
        score, steps = count(data, self._goal.count)[1].score, draft.steps
        if last_step:
            saving = self._goal.score(draft.text) - score
            steps += (Step(last_step, "", "", saving, WHY[last_step], not self._sees_wrapper),)
        return self._finalists.setdefault(data, Finalist(score, data, steps, draft))

    def _deadline(self, share: float) -> float:
        return self._started + share * self._seconds

    # Judging.

    def _meanwhile(self, is_done: Callable[[], bool], advance: Callable[[float], None]) -> None:
        shown = spent = 0.0
        while not is_done():
            elapsed = min(time.monotonic() - self._started, self._seconds)
            advance(elapsed - shown)
            shown, allowed = elapsed, _EARLY_JUDGING * (elapsed + self._seconds) / 2 - spent
            affordable = (each for each in self._waiting() if self._cost(each) < allowed)
            if finalist := next(affordable, None):
                started = time.monotonic()
                self._try(finalist)
                spent += time.monotonic() - started

    def _conclude(self) -> None:
        mendings = 0
        while waiting := self._waiting():
            best = waiting[0]
            if not self._try(best) and best.draft and mendings < _MOST_MENDINGS:
                mendings += 1
                is_packed = any(step.name == "compress" for step in best.steps)
                search = self._searches[-1 if is_packed else 0]
                seconds = self._seconds / 15
                mended = search.mend(best.draft, time.monotonic() + seconds)
                if is_packed:
                    self._packed(0, mended, mended.text, seconds)

    def _waiting(self) -> list[Finalist]:
        """The shortest first, and of those the one with the fewest judged steps."""
        shorter = [
            each
            for each in self._finalists.copy().values()
            if each.score < self.packing.best.score and each.data not in self._tried
            if self.packing.rejected < _MOST_REJECTED or _are_proven(each.steps)
        ]
        return sorted(shorter, key=lambda f: (f.score, sum(not step.proven for step in f.steps)))

    def _fresh_inputs(self, finalist: Finalist) -> int:
        is_proven = _are_proven(finalist.steps)
        return self.packing.fresh_inputs and (_FEW_FRESH_INPUTS if is_proven else FRESH_INPUTS)

    def _cost(self, finalist: Finalist) -> float:
        cases = len(self._suite.cases) + self._fresh_inputs(finalist)
        return max(cases, 8) * self._screen.seconds_per_case / self._judge.jobs

    def _try(self, finalist: Finalist) -> bool:
        self._tried.add(finalist.data)
        # The screen may have learned better since it let this one through.
        is_doubted = self.packing.rejected and not _are_proven(finalist.steps)
        if is_doubted and not self._screen.passes(finalist.data):
            return False
        judge, suite, inputs = self._judge, self._suite, self._fresh_inputs(finalist)
        entry = judge.repository.entry_from(self._entry, finalist.data)
        fresh = judge.judge_fresh(entry, self._seed, inputs, suite)
        packing, result = self.packing, fresh.result
        if result.passed:
            self.packing = replace(packing, result=result, best=finalist, fresh_inputs=fresh.inputs)
            return True
        packing.rejected += 1
        if (case := fresh.case or judge.case_of(result, suite)) and not self._screen.learn(case):
            original = judge.judge_on(self._entry, suite, [*suite.cases, case])
            _insist_on_pass(original, "fails on a fresh input", "hunt")
        return False


def _are_proven(steps: tuple[Step, ...]) -> bool:
    return all(step.proven for step in steps)


def _last_packed(text: str, goal: Goal, deadline: float, seed: int, is_proven: bool) -> bytes:
    return [b"", *compressed(text, goal.keep, goal.count.unit, deadline, seed, is_proven)][-1]


def _insist_on_pass(result: Result, fault: str, command: str) -> None:
    if result.failure:
        cause = f"{fault}, so it was not packed ({result.verdict}: {result.failure.message})"
        raise FileError(result.entry.path, f"{cause}; `golf {command}` shows more")
