"""Throwing fresh inputs at an entry, on every core, until it misses or time is up."""

import math
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count

from harness.hunt.luck import new_hash_seed, shuffled
from harness.hunt.suspect import Lead
from harness.judge.reference import Reference
from harness.judge.runner import Runner
from harness.puzzle.cases import Case
from harness.run.facts import HASH_SEEDS, Stopped

_FEWEST_INPUTS, _MOST_INPUTS = 4, 250
_ROUND_SECONDS = 0.25
_SHARE_FOR_LUCK = 0.2


class Search:
    def __init__(self, reference: Reference, shared: list[Case]) -> None:
        """The `shared` cases are run now and then, in a new order and under a new hash seed."""
        self.inputs = self.reshuffles = 0
        self.seconds = 0.0
        self._reference, self._shared = reference, shared
        prefix = secrets.token_hex(4)
        self._seeds = map(f"{prefix}:{{}}".format, count())
        self._lock = threading.Lock()

    def next_lead(
        self, runner: Runner, deadline: float, advance: Callable[[float], None]
    ) -> Lead | None:
        """The first miss. A case that is running at the deadline may finish: it may be one."""
        stop, size = threading.Event(), runner.pool.size
        runner, last = runner.with_job(stop=stop), time.monotonic()
        with ThreadPoolExecutor(size, thread_name_prefix="hunt") as threads:
            try:
                lanes = {threads.submit(self._lane, runner, deadline, stop) for _ in range(size)}
                while lanes:
                    done, lanes = wait(lanes, _ROUND_SECONDS, FIRST_COMPLETED)
                    spent = time.monotonic() - last
                    self.seconds, last = self.seconds + spent, last + spent
                    advance(spent)
                    if leads := [lead for lane in done if (lead := lane.result())]:
                        return leads[0]
            finally:
                stop.set()
        return None

    def _lane(self, runner: Runner, deadline: float, stop: threading.Event) -> Lead | None:
        size, owed_to_luck, quickest = _FEWEST_INPUTS, 0.0, math.inf
        with suppress(Stopped):
            for number in count():
                started = time.monotonic()
                seeds = [next(self._seeds) for _ in range(size)]
                cases = self._reference.generate(seeds)
                generating = time.monotonic() - started
                seed_of = dict(zip(cases, seeds, strict=True))
                run = runner.run(cases, HASH_SEEDS[number % len(HASH_SEEDS)], deadline)
                with self._lock:
                    self.inputs += len(run.cases)
                ended = time.monotonic()
                owed_to_luck += (ended - started) * _SHARE_FOR_LUCK
                if self._shared and owed_to_luck > 0 and not run.miss:
                    mixed = shuffled([*self._shared, *cases[:_FEWEST_INPUTS]])
                    run = runner.run(mixed, new_hash_seed(), min(deadline, ended + _ROUND_SECONDS))
                    owed_to_luck -= time.monotonic() - ended
                    with self._lock:
                        self.reshuffles += 1
                if run.miss:
                    return Lead(run, seed_of.get(run.last))
                if stop.is_set() or time.monotonic() > deadline:
                    break
                # Grow until the inputs, not the start of a process, are what takes the time.
                quickest = min(quickest, generating)
                if generating < max(_ROUND_SECONDS, 3 * quickest):
                    size = min(2 * size, _MOST_INPUTS)
        return None
