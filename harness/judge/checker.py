"""A puzzle's `checker.py`, run confined and in a process that no entry has touched."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from harness.puzzle.kinds import Case
from harness.run.facts import Job, Outcome
from harness.run.pool import Pool
from harness.run.worker import Worker

# Answers are checked in groups, since a process costs more than a hundred checks do.
# The first group is brief, so that a wrong entry is stopped soon.
_FIRST_WAIT_SECONDS = 0.02
_MOST_WAITING_CHARACTERS = 4 << 20

Answered = tuple[Case, Outcome, str | None]
Checked = tuple[Case, Outcome, str | None, Outcome | None]
"""With the outcome of calling the checker; None where there was no answer to give it."""


def is_accepted(check: Outcome | None) -> bool:
    return check is not None and check.returned == b"null" and not check.limit


class Checker(Struct, frozen=True):
    job: Job

    def check_all(
        self, worker: Worker, entry: Job, answers: Iterable[Answered]
    ) -> Iterator[Checked]:
        """`worker` may be running the entry meanwhile, so its partner does this."""
        waiting: list[Answered] = []
        size, wait, since = 0, _FIRST_WAIT_SECONDS, time.monotonic()
        for each in answers:
            waiting.append(each)
            size += len(each[2] or "")
            is_due = time.monotonic() - since > wait or size > _MOST_WAITING_CHARACTERS
            if is_due or each[2] is None:
                yield from self._checked(worker.partner, entry, waiting)
                waiting, size, wait, since = [], 0, 4 * wait, time.monotonic()
        yield from self._checked(worker.partner, entry, waiting)

    def opinions(
        self, pool: Pool, source: bytes, answers: Sequence[tuple[Case, str]]
    ) -> list[Outcome | None]:
        """On answers that no entry gave. They end early when the checker's process does."""
        return pool.submit(lambda worker: self._ask(worker, source, answers)).result()

    def _checked(
        self, worker: Worker, entry: Job, answers: Sequence[Answered]
    ) -> Iterator[Checked]:
        checker = Checker(replace(self.job, stop=entry.stop))
        while answers:
            checks = checker._ask(worker, entry.source, [(case, text) for case, _, text in answers])
            yield from ((*each, check) for each, check in zip(answers, checks, strict=False))
            answers = answers[len(checks) :]

    def _ask(
        self, worker: Worker, source: bytes, answers: Sequence[tuple[Case, str | None]]
    ) -> list[Outcome | None]:
        requests = [_request(case, answer) for case, answer in answers]
        asked = list(filter(None, requests))
        replies = (
            list(worker.call(self.job, "reference", asked, source=source.hex())) if asked else []
        )
        checks: list[Outcome | None] = []
        for request in requests:
            if request and not replies:
                break
            checks.append(replies.pop(0) if request else None)
        return checks


def _request(case: Case, answer: str | None) -> str | None:
    if answer is not None:
        with suppress(ValueError):  # It is not Unicode, or not JSON.
            answer.encode()
            return f'["check",[{",".join(case.kind.to_check(case.input, case.output, answer))}]]'
    return None
