"""Running an entry on any cases, under the one reading of the rules that it was judged by."""

import math
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from harness.judge.batches import outcomes
from harness.judge.compare import is_right
from harness.judge.result import Judgement, Reading
from harness.judge.verdicts import explain
from harness.puzzle.cases import Case
from harness.puzzle.rules import Form
from harness.run.facts import HASH_SEEDS, Job, Outcome
from harness.run.pool import Pool
from harness.run.scratch import remove_tree
from harness.run.worker import Worker

# Warming an interpreter up costs about as much as this many plain starts.
_WARMING_COST = 4


class Run(Struct, frozen=True):
    cases: Sequence[Case]
    """Those that were tried, in order. A run ends at its first miss."""
    hash_seed: int
    miss: Outcome | None = None
    """What came of the last case, if that was not right."""
    most_seconds: float = 0
    """The CPU time of its slowest case."""

    @property
    def last(self) -> Case:
        return self.cases[-1]


class Runner(Struct, frozen=True):
    pool: Pool
    job: Job
    form: Form
    reading: Reading

    def start(
        self, cases: Sequence[Case], hash_seed: int = HASH_SEEDS[0], deadline: float = math.inf
    ) -> Future[Run]:
        """A function gets all the cases in one process. None starts after the deadline."""
        job = replace(self.job, hash_seed=hash_seed)
        is_new = hash_seed not in HASH_SEEDS
        if is_new and (self.form == "function" or len(cases) <= _WARMING_COST):
            job = replace(job, engine="plain")

        def task(worker: Worker) -> Run:
            if is_new and job.engine == "fast":
                with self._passing_worker() as worker:
                    return self._run(worker, job, cases, deadline)
            return self._run(worker, job, cases, deadline)

        return self.pool.submit(task)

    def run(
        self, cases: Sequence[Case], hash_seed: int = HASH_SEEDS[0], deadline: float = math.inf
    ) -> Run:
        return self.start(cases, hash_seed, deadline).result()

    def with_job(self, **changes: Any) -> Self:
        return replace(self, job=replace(self.job, **changes))

    def within(self, seconds: float) -> Self:
        """With at most this much CPU time per case."""
        limits = self.job.limits
        return self.with_job(limits=replace(limits, seconds=min(seconds, limits.seconds)))

    def judgement(self, case: Case, miss: Outcome) -> Judgement:
        verdict, failure = explain(case, miss, self.reading.substitutes, self.job.limits)
        return Judgement(verdict, self.form, failure, self.reading)

    def _run(self, worker: Worker, job: Job, cases: Sequence[Case], deadline: float) -> Run:
        tried, most_seconds = 0, 0.0
        with closing(outcomes(worker, job, self.form, cases, self.reading.other_newline)) as found:
            for tried, (case, outcome) in enumerate(zip(cases, found, strict=False), 1):
                most_seconds = max(most_seconds, outcome.cpu_seconds)
                if not is_right(case, outcome, self.reading.substitutes):
                    return Run(cases[:tried], job.hash_seed, outcome, most_seconds)
                if time.monotonic() > deadline:
                    break
        return Run(cases[:tried], job.hash_seed, None, most_seconds)

    @contextmanager
    def _passing_worker(self) -> Iterator[Worker]:
        """One for a single hash seed: the pool's own would keep an interpreter for each."""
        folder = Path(tempfile.mkdtemp(prefix="seed-", dir=self.pool.machine.scratch))
        worker = Worker(self.pool.machine, folder / "work")
        try:
            yield worker
        finally:
            worker.hang_up()
            worker.wait()
            remove_tree(folder)
