"""A worker runs one process at a time, in a folder of its own."""

import os
import re
from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from harness.run import launch, warm
from harness.run.calls import Replies, Task, write_requests
from harness.run.facts import HASH_SEEDS, Job, Loaded, Outcome
from harness.run.folder import Folder
from harness.run.machine import Machine
from harness.run.process import Process
from harness.run.programs import run_to_end
from harness.run.runtime import Runtime, own_python
from harness.run.spawner import Spawner

_MOST_BRANCHES = 24
_PYTHON_OUT_OF_MEMORY = re.compile(
    rb"^(?:MemoryError\b|OSError: \[Errno 12\]).*\n?\Z", re.MULTILINE
)


class Worker:
    def __init__(self, machine: Machine, path: Path) -> None:
        self._machine = machine
        self._folder = Folder(path)
        self._zygotes: dict[tuple[str, int], Spawner] = {}
        self._branches: dict[object, Spawner] = {}
        self._ready: tuple[object, Spawner] | None = None
        self._twig: Spawner | None = None
        self._rulesets: dict[tuple[str, str], tuple[int, int]] = {}

    @cached_property
    def partner(self) -> "Worker":
        """A second worker, for code that must not share an entry's folder."""
        return Worker(self._machine, self._folder.path.with_suffix(".partner"))

    def run(self, job: Job, stdin: bytes, argv: Sequence[str] = ()) -> Outcome:
        """Run the source as a program."""
        with self._start(job, [stdin], 1, argv) as process:
            return self._tidied(job, run_to_end(process, job.limits))

    def inspect(self, job: Job, stdin: bytes, argv: Sequence[str] = ()) -> Loaded:
        """Run the source's top level, to see whether it reads input or offers a function."""
        marker, requests = write_requests(job, "inspect", [], stdin_bytes=len(stdin))
        with self._start(job, [stdin, requests], 1, argv) as process:
            loaded = Replies(process, marker, job.limits, "inspect").loaded()
        return replace(loaded, outcome=self._tidied(job, loaded.outcome))

    def call(
        self,
        job: Job,
        task: Task,
        requests: Sequence[str],
        takes: str | None = None,
        gives: str | None = None,
        **header: object,
    ) -> Generator[Outcome, None, None]:
        """Call the source's function with each JSON list of arguments, all in one process.

        `takes` and `gives` name other shapes of its text argument and of its result.
        The outcomes end early when the process does; the last one then says why.
        """
        marker, data = write_requests(job, task, requests, takes=takes, gives=gives, **header)
        with self._start(job, [b"", data], cases=len(requests) + 1) as process:
            replies = Replies(process, marker, job.limits, task)
            loaded = replies.loaded()
            if loaded.outcome.crashed or loaded.outcome.limit or not loaded.has_function:
                yield self._tidied(job, replace(loaded.outcome, crashed=True, process_ended=True))
            else:
                for outcome in replies.outcomes(len(requests)):
                    yield self._tidied(job, outcome)

    def hang_up(self) -> None:
        if "partner" in vars(self):
            self.partner.hang_up()
        self._drop_twig()
        for spawner in (*self._branches.values(), *self._zygotes.values()):
            spawner.hang_up()
        for _, ruleset in self._rulesets.values():
            os.close(ruleset)

    def wait(self) -> None:
        if "partner" in vars(self):
            self.partner.wait()
        for spawner in self._zygotes.values():
            spawner.wait()

    def _start(
        self, job: Job, inputs: list[bytes], cases: int, argv: Sequence[str] = ()
    ) -> Process:
        self._folder.hold(launch.file_name(job), job.source)
        purpose = job, len(inputs) > 1, cases, tuple(argv), self._folder.generation
        if self._ready is None or self._ready[0] != purpose:
            self._ready = None
            self._drop_twig()
            self._ready = purpose, self._spawner(*purpose[:4])
        stops = [self._machine.stop, job.stop] if job.stop else [self._machine.stop]
        return Process(self._ready[1], self._folder, job.limits, inputs, stops)

    def _spawner(self, job: Job, is_driven: bool, cases: int, arguments: Sequence[str]) -> Spawner:
        """One that is set up for this job."""
        installation = self._machine.installation(job.runtime)
        enclosure = str(self._folder.path), launch.resource_limits(job), installation.reads_own_proc
        ruleset, cpu_seconds = self._ruleset(job.runtime), launch.cpu_backstop(job, cases)
        can_fork = job.engine == "fast" and installation.can_fork and not arguments
        if can_fork and warm.suits_fast_engine(job.source):
            zygote = self._zygote(job.runtime, job.hash_seed)
            kind = is_driven, job.imports + warm.leading_imports(job.source), enclosure
            key = zygote, kind, self._folder.generation
            spawner = self._branches.pop(key, None) or zygote.branch(*kind, ruleset)
            self._branches[key] = spawner
            if len(self._branches) > _MOST_BRANCHES:
                self._branches.pop(next(iter(self._branches))).hang_up()  # The least recently used.
            spawner.set_up(cpu_seconds)
            self._twig = None if is_driven else spawner.twig()
        else:
            spawner = self._zygote(own_python(), HASH_SEEDS[0])
            argv, environment = launch.command(job, installation, self._folder.path, is_driven)
            spawner.set_up(cpu_seconds, ([*argv, *arguments], environment, enclosure), ruleset)
        return self._twig or spawner

    def _drop_twig(self) -> None:
        if self._twig:
            self._twig.hang_up()
            self._twig = None

    def _zygote(self, runtime: Runtime, hash_seed: int) -> Spawner:
        key = runtime.executable, hash_seed
        if key not in self._zygotes:
            installation, folder = self._machine.installation(runtime), self._folder.path
            environment = launch.python_environment(installation, folder, hash_seed)
            self._zygotes[key] = Spawner.start(
                installation.executable, environment, folder, self._machine.filters
            )
        return self._zygotes[key]

    def _ruleset(self, runtime: Runtime) -> list[int]:
        """Landlock's descriptor, if there is Landlock."""
        if not self._machine.support.landlock:
            return []
        key = runtime.language.name, runtime.executable
        generation, ruleset = self._rulesets.get(key, (None, -1))
        if generation != self._folder.generation:
            from harness.sandbox import landlock

            stale, grants = ruleset, self._machine.installation(runtime).grants
            ruleset = landlock.ruleset(self._machine.support.landlock, grants, self._folder.path)
            self._rulesets[key] = self._folder.generation, ruleset
            if generation is not None:
                os.close(stale)
        return [ruleset]

    def _tidied(self, job: Job, outcome: Outcome) -> Outcome:
        if not outcome.stderr:
            return outcome
        if b"No space left" in outcome.stderr:
            self._folder.check_disk()
        if not outcome.limit and _was_refused_memory(job.runtime, outcome):
            outcome = replace(outcome, limit="memory")
        folder = os.fsencode(os.path.join(self._folder.path, ""))
        return replace(outcome, stderr=outcome.stderr.replace(folder, b""))


def _was_refused_memory(runtime: Runtime, outcome: Outcome) -> bool:
    """A request far past the limit fails at once, so only the error that follows shows it."""
    if runtime.is_python:
        return outcome.crashed and bool(_PYTHON_OUT_OF_MEMORY.search(outcome.stderr))
    return any(words.encode() in outcome.stderr for words in runtime.language.out_of_memory)
