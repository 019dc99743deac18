"""This module shares out the time of `pack` between rewriting, compressing and judging.

Threads and their workers search, and offer what they find. The calling thread has it judged.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import cycle, islice

from msgspec.structs import replace

from harness.features.pack.finalists import Finalist, Finalists, LastStep
from harness.features.pack.given import Unwrapped
from harness.features.pack.workers import Workers
from harness.notices import Progress, log
from harness.puzzle.suite import Suite
from harness.pysource.packed import plain
from harness.run.facts import Stop
from harness.shorten.goal import LONG_SOURCE, Goal
from harness.shorten.moves import moves
from harness.shorten.openings import openings, printing, renamings
from harness.shorten.probes import probes, start_of_branch
from harness.shorten.search import Search
from harness.shorten.steps import Variant
from harness.text import clip, every_blank_shown

_WITHIN_REACH = 0.9
"""A search for the best packing seldom gets below this share of the estimate."""
# Where packing may win, these shares of the time go to rewriting, vetting and the race.
_REWRITING = 0.3
_VETTING = 0.1
_RACE = 0.2
_EARLY_JUDGING = 0.15
"""This share of the time may go to having something to write on Ctrl-C."""
_MENDING = 1 / 15
_MOST_MENDINGS = 4
_POLL_SECONDS = 0.1


class Schedule:
    def __init__(
        self, given: Unwrapped, goal: Goal, suite: Suite, finalists: Finalists, seconds: float
    ) -> None:
        self._given = Variant(given.text, goal.score(given.text))
        self._goal = goal
        self._suite = suite
        self._finalists = finalists
        self._screen = finalists.screen
        self._seconds = seconds
        self._is_wrapping_proven = not given.may_notice_wrapper
        self._is_start_proven = self._is_wrapping_proven or given.first_step is None
        self._may_wrap = self._is_wrapping_proven or "judged" in goal.trusts
        self._searches: list[Search] = []

    def run(self, jobs: int, progress: Progress) -> None:
        if len(self._given.text) >= LONG_SOURCE:
            jobs = 1  # Each worker would hold its large tree.
        stop = Stop()
        self._screen.run_until(stop)
        try:
            with ThreadPoolExecutor(1) as thread, Workers(jobs, stop) as self._workers:
                self._workers.wait_until_ready()
                self._started = time.monotonic()
                searching = thread.submit(self._search)
                with progress("Searching", round(self._seconds)) as advance:
                    self._judge_meanwhile(searching, advance)
                searching.result()
                with progress("Judging the best", None):
                    self._conclude()
        finally:
            self._screen.run_until(None)

    def _time_at(self, share: float) -> float:
        return self._started + share * self._seconds

    # Rewriting.

    def _search(self) -> None:
        start = self._opened()
        self._offer(start)
        if self._goal.trusts[-1] == "judged":
            self._goal = replace(self._goal, untested=self._untested(start))
        written_out = self._written_out()
        estimate = min(self._goal.packer.estimate(each.text) for each in [start, *written_out])
        may_win_packed = self._may_wrap and estimate * _WITHIN_REACH < start.size
        may_win_unpacked = not may_win_packed or start.size * _WITHIN_REACH**3 < estimate
        unpacked = self._new_search(start, self._goal)
        if may_win_packed:
            packed_goal = replace(self._goal, is_packed=True, most_growth=math.inf)
            packed = self._new_search(start, packed_goal)
            if may_win_unpacked:
                self._walk(unpacked, _REWRITING / 2, latest=_REWRITING)
            self._walk(packed, _REWRITING, latest=_REWRITING + _VETTING)
            if min(packed.best.size, estimate) * _WITHIN_REACH < unpacked.best.size:
                rivals = [self._vetted(packed), start, self._only_renamed(), unpacked.best]
                self._compress([*rivals, *written_out])
        if may_win_unpacked:
            self._walk(unpacked, 1, latest=1)

    def _opened(self) -> Variant:
        """Take the steps that need no search, as far as they hold."""
        variant = self._given
        for move in self._workers.run(openings, variant.text, self._goal):
            variant = variant.after(move)
        # A program that looks at its own source, or whose checker does, may not bear them all.
        while variant.parent and not self._holds(variant):
            variant = variant.parent
        return variant

    def _holds(self, variant: Variant) -> bool:
        is_sure = variant.is_proven and self._is_start_proven and self._suite.checker is None
        return is_sure or self._screen.passes(variant.text)

    def _untested(self, start: Variant) -> tuple[str, ...]:
        """Find the code around each branch that no case takes, which may well be needed."""
        deadline = self._time_at(1)
        missed = []
        for probe in self._workers.run(probes, start.text, self._goal):
            if time.monotonic() > deadline or self._screen.passes_more(probe.text, deadline):
                missed.append(probe)
        if missed and time.monotonic() < deadline:
            branch = start_of_branch(self._given.text, missed[0].branch, self._goal)
            shown = every_blank_shown(clip(branch, 48))
            log.warning(f"No case reaches `{shown}`, so the code around it gets only proven steps.")
        return tuple(probe.around for probe in missed)

    def _written_out(self) -> list[Variant]:
        """Offer a program that just prints the answer, where there is only one, and return it."""
        output = self._suite.cases[0].output
        is_program = self._finalists.original.form == "program"
        if self._suite.kind.has_input or not output or not is_program:
            return []
        if "judged" not in self._goal.trusts:
            return []
        variant = self._given.after(printing(output, self._given.text, self._goal))
        self._offer(variant)
        return [variant]

    def _new_search(self, start: Variant, goal: Goal) -> Search:
        find_moves = partial(self._workers.run, moves)
        self._searches.append(Search(start, goal, self._screen, self._offer, find_moves))
        return self._searches[-1]

    def _walk(self, search: Search, share: float, latest: float) -> None:
        search.set_deadline(self._time_at(latest))
        self._workers.each(search.walk_on, [self._time_at(share)] * self._workers.count)

    def _vetted(self, search: Search) -> Variant:
        """Return a search's best after a longer look, since the rest of the time is spent on it."""
        variant, seconds = search.best, _VETTING * self._seconds
        for _ in range(2):
            deadline = time.monotonic() + seconds
            if variant.is_proven or self._screen.passes_more(variant.text, deadline):
                break
            variant = search.mend(variant, time.monotonic() + seconds / 2)
        return variant

    def _only_renamed(self) -> Variant:
        """Return the text in its author's own layout, which may have been made to pack well."""
        variant = self._given
        if len(variant.text) < LONG_SOURCE:
            for move in self._workers.run(renamings, variant.text, self._goal):
                variant = variant.after(move)
        return variant

    # Compressing.

    def _compress(self, variants: list[Variant]) -> None:
        """Hold a race between the variants, and then put every core on the winner."""
        by_text = {each.text: each for each in variants if self._holds(each)}
        if not by_text:
            return
        estimates = {text: self._goal.packer.estimate(text) for text in by_text}
        least = min(estimates.values())
        racers = [by_text[text] for text in by_text if estimates[text] * _WITHIN_REACH < least]
        cores = self._workers.count
        turns = math.ceil(len(racers) / cores)
        seconds = _RACE * self._seconds / turns
        race = list(enumerate(islice(cycle(racers), turns * cores)))

        def run_racer(place: tuple[int, Variant]) -> Finalist | None:
            seed, variant = place
            return self._packed(variant, variant.text, seconds, seed)

        finished = [each for each in self._workers.each(run_racer, race) if each]
        if finished:
            winner = min(finished, key=lambda each: self._goal.packer.size(each.data))
            seconds = max(self._time_at(1) - time.monotonic(), _RACE * self._seconds)
            again = partial(self._packed, winner.variant, plain(winner.data), seconds)
            self._workers.each(again, range(len(race), len(race) + cores))

    def _packed(self, variant: Variant, text: str, seconds: float, seed: int) -> Finalist | None:
        """Pack one spelling of a variant, and offer the file."""
        namings = [move.step for move in variant.moves if move.step.name == "short-names"]
        is_careful = all(step.proven for step in namings)
        deadline = time.monotonic() + seconds
        shortest_file = self._goal.packer.shortest_file
        data = self._workers.run(shortest_file, text, self._goal.keep, deadline, seed, is_careful)
        if data is None:
            return None
        return self._offer_file(data, variant, "compress")

    # Judging.

    def _offer(self, variant: Variant) -> None:
        text = variant.text
        self._offer_file(text.encode(), variant, None)
        if self._may_wrap and not text.isascii() and max(text) <= "\xff":
            self._offer_file(b"#coding:L1\n" + text.encode("latin-1"), variant, "latin-1")

    def _offer_file(self, data: bytes, variant: Variant, last_step: LastStep | None) -> Finalist:
        is_proven = variant.is_proven and self._is_start_proven
        if last_step and not self._is_wrapping_proven:
            is_proven = False
        finalist = Finalist(data, variant, last_step, is_proven)
        self._finalists.offer(finalist)
        return finalist

    def _judge_meanwhile(self, searching: Future[None], advance: Callable[[float], None]) -> None:
        shown = spent = 0.0
        while not wait([searching], _POLL_SECONDS).done:
            elapsed = min(time.monotonic() - self._started, self._seconds)
            advance(elapsed - shown)
            shown = elapsed
            allowed = _EARLY_JUDGING * (elapsed + self._seconds) / 2 - spent
            for finalist in self._finalists.waiting():
                if self._finalists.seconds_to_judge(finalist) < allowed:
                    started = time.monotonic()
                    self._finalists.try_out(finalist)
                    spent += time.monotonic() - started
                    break

    def _conclude(self) -> None:
        mendings = 0
        while waiting := self._finalists.waiting():
            if not self._finalists.try_out(waiting[0]) and mendings < _MOST_MENDINGS:
                mendings += 1
                self._mend(waiting[0])

    def _mend(self, failed: Finalist) -> None:
        """Search on for a moment from before the step that made a finalist fail."""
        seconds = _MENDING * self._seconds
        deadline = time.monotonic() + seconds
        if failed.last_step == "compress":
            mended = self._searches[-1].mend(failed.variant, deadline)
            self._packed(mended, mended.text, seconds, seed=0)
        else:
            self._searches[0].mend(failed.variant, deadline)
