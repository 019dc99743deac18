"""This module keeps what the runners have reported, and reads it as outcomes."""

from harness.features.site.engine.messages import End, News
from harness.puzzle.rules import Limits
from harness.run.calls import outcome_if_enough
from harness.run.facts import STDERR_KEPT, Enough, Limit, Outcome


class Unfinished(BaseException):
    """An outcome has not come yet. No handler in the judge may take this for a fault."""

    def __init__(self, task: int) -> None:
        self.task = task


class Recording:
    """This is all that has come from one start of a task."""

    def __init__(self, task: int) -> None:
        self.task = task
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.end: End | None = None

    def add(self, news: News) -> None:
        self.stdout += news.stdout
        self.stderr += news.stderr
        self.end = news.end

    def program_outcome(self, enough: Enough | None, limits: Limits) -> Outcome:
        if self.end is None:
            raise Unfinished(self.task)
        most_output = limits.output_kib << 10
        if sufficient := outcome_if_enough(enough, self.stdout, self.stderr, most_output):
            return sufficient
        limit = self.end.limit
        if limit is None and self.end.seconds > limits.seconds:
            limit = "cpu"
        return Outcome(
            stdout=bytes(self.stdout[:most_output]),
            stderr=bytes(self.stderr[-STDERR_KEPT:]),
            crashed=self.end.status != 0,
            limit=limit,
            cpu_seconds=self.end.seconds,
        )


class Playback:
    """This shows a driver's recording to `harness.run.calls` as if it were a running process."""

    own_signal = 0

    def __init__(self, recording: Recording) -> None:
        self._task = recording.task
        self.stdout = recording.stdout.copy()
        self.stderr = recording.stderr.copy()
        self.has_ended = recording.end is not None
        self.limit: Limit | None = None
        if recording.end is not None:
            self.limit = recording.end.limit

    def step(self) -> None:
        raise Unfinished(self._task)

    def start_next_case(self) -> None:
        """Do nothing, since the page keeps the time."""

    def exceed(self, limit: Limit) -> None:
        self.limit = self.limit or limit
        self.has_ended = True
