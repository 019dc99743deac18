"""A puzzle's `checker.py` is asked here. It runs confined, in a process that no entry touched."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.puzzle.kinds import Case
from harness.run.engine import Engine
from harness.run.facts import Job, Outcome, Questions, Stop

# Answers are checked in groups, since a process costs more than a hundred checks do.
# The first group is brief, so that a wrong entry is stopped soon.
_FIRST_WAIT_SECONDS = 0.02
_MOST_WAITING_CHARACTERS = 4 << 20


class Answer(Struct, frozen=True):
    """An answer is what an entry gave for one case."""

    case: Case
    outcome: Outcome
    text: str | None
    """None stands for an outcome that is wrong whatever is expected."""
    check: Outcome | None = None
    """This is the checker's outcome, if there is a checker and there was a text to give it."""


def is_accepted(check: Outcome | None) -> bool:
    return check is not None and check.returned == b"null" and not check.limit


def is_unwritten(check: Outcome) -> bool:
    """Tell whether the checker raised NotImplementedError, by which it says that it can't tell."""
    return check.unusable == "not implemented"


class Checker(Struct, frozen=True):
    engine: Engine
    job: Job

    def check_all(
        self, source: bytes, answers: Iterable[Answer], stop: Stop | None
    ) -> Iterator[Answer]:
        """Add its check to each answer, while the entry may still be running."""
        for group in self._groups(answers):
            while group:
                requests = [_request(answer.case, answer.text) for answer in group]
                questions = self._questions(source, requests)
                replies = []
                if questions.requests:
                    replies = self.engine.ask_aside(questions, stop=stop)
                checks = _paired(requests, replies)
                for answer, check in zip(group, checks, strict=False):
                    yield replace(answer, check=check)
                group = group[len(checks) :]

    def opinions(self, source: bytes, answers: Sequence[tuple[Case, str]]) -> list[Outcome | None]:
        """Check answers that no entry gave. The list ends early when the checker's process does."""
        requests = [_request(case, text) for case, text in answers]
        questions = self._questions(source, requests)
        replies: list[Outcome] = []
        if questions.requests:
            replies = self.engine.start(questions, _as_list, stop=None, alone=False).result()
        return _paired(requests, replies)

    def _groups(self, answers: Iterable[Answer]) -> Iterator[list[Answer]]:
        group: list[Answer] = []
        size, wait, since = 0, _FIRST_WAIT_SECONDS, self.engine.now()
        for answer in answers:
            group.append(answer)
            size += len(answer.text or "")
            is_due = self.engine.now() - since > wait or size > _MOST_WAITING_CHARACTERS
            if is_due or answer.text is None:
                yield group
                group, size, wait, since = [], 0, 4 * wait, self.engine.now()
        yield group

    def _questions(self, source: bytes, requests: Sequence[str | None]) -> Questions:
        return Questions(self.job, [request for request in requests if request], source=source)


def _as_list(outcomes: Iterator[Outcome]) -> list[Outcome]:
    return list(outcomes)


def _paired(requests: Sequence[str | None], replies: Sequence[Outcome]) -> list[Outcome | None]:
    """Line the replies up with the requests, as far as they go."""
    checks: list[Outcome | None] = []
    unread = iter(replies)
    for request in requests:
        if request is None:
            checks.append(None)
            continue
        reply = next(unread, None)
        if reply is None:
            break
        checks.append(reply)
    return checks


def _request(case: Case, text: str | None) -> str | None:
    """Write the request for one answer. There is none for what is not Unicode, or not JSON."""
    if text is None:
        return None
    try:
        text.encode()
        arguments = case.kind.to_check(case.input, case.output, text)
    except ValueError:
        return None
    return f'["check",[{",".join(arguments)}]]'
