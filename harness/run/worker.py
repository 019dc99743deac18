"""A worker runs one process at a time, in a folder of its own, on the engine that suits."""

import os
import re
from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from harness.run import limits
from harness.run.calls import Replies, Task, write_requests
from harness.run.facts import HASH_SEEDS, Job, Loaded, Outcome
from harness.run.imports import leading_imports, warning_imports  # noqa: F401
from harness.run.inside import REQUESTS, SOURCE
from harness.run.machine import Machine, as_word, callers_library_path
from harness.run.process import Launcher, Process, Server
from harness.run.runtime import Runtime, own_python
from harness.run.scratch import Folder
from harness.run.tidying import tidied

_MOST_TEMPLATES = 24
_NEEDS_A_FRESH_START = re.compile(
    # A zip archive or bytecode, which a zygote has already taken its file not to be.
    rb"PK\x05\x06|\A(?s:..)\r\n"
    # Ways to see, or to slip past, the hook that ends a forked run early.
    rb"|__excepthook__|get_objects|__subclasses__|_ncallbacks|set(?:trace|profile)|\.__del__"
)


class Worker:
    def __init__(self, machine: Machine, path: Path) -> None:
        self._machine = machine
        self._folder = Folder(path)
        self._launcher = Launcher(own_python().executable, callers_library_path(), machine.filters)
        self._zygotes: dict[tuple[str, int], Server] = {}
        self._templates: dict[tuple[object, ...], Server] = {}
        self._rulesets: dict[tuple[str, str], int] = {}
        self._latest: tuple[object, Server | None] = None, None

    @cached_property
    def partner(self) -> "Worker":
        """A second worker, for code that must not share an entry's folder."""
        return Worker(self._machine, Path(f"{self._folder.path}-partner"))

    def run(self, job: Job, stdin: bytes, argv: Sequence[str] = ()) -> Outcome:
        """Run the source as a program."""
        with self._start(job, stdin, argv) as process:
            return self._tidied(job, process.run_to_end())

    def inspect(self, job: Job, stdin: bytes, argv: Sequence[str] = ()) -> Loaded:
        """Run the source's top level, to see whether it reads input or offers a function."""
        marker, requests = write_requests(job, "inspect", [], stdin_bytes=len(stdin))
        with self._start(job, stdin, argv, requests) as process:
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
        with self._start(job, b"", (), data, cases=len(requests) + 1) as process:
            for outcome in Replies(process, marker, job.limits, task).calls(len(requests)):
                yield self._tidied(job, outcome)

    def hang_up(self) -> None:
        self._leave_folder()
        self._folder.close()
        for server in (*self._zygotes.values(), self._launcher):
            server.hang_up()
        if "partner" in vars(self):
            self.partner.hang_up()

    def wait(self) -> None:
        self._launcher.wait()
        if "partner" in vars(self):
            self.partner.wait()

    def _start(
        self, job: Job, stdin: bytes, argv: Sequence[str], requests: bytes = b"", cases: int = 1
    ) -> Process:
        """With `requests`, the process is a driver."""
        if self._folder.renew():
            self._leave_folder()
        if self._latest[0] != (job, not requests):
            self._latest = None, None
            self._latest = (job, not requests), self._template(job, bool(requests))
        template, cpu_limit = self._latest[1], limits.of_cpu(job, cases)
        ruleset: list[int] = []
        if template:
            arguments = b"".join([as_word(argument) + b"\0" for argument in argv])
            order: object = cpu_limit, len(arguments), not job.read_source
            requests = arguments + requests
        else:
            ruleset = self._ruleset(job.runtime)
            order = self._plain_order(job, bool(requests), argv, cpu_limit)
        stops = [self._machine.stop, job.stop] if job.stop else [self._machine.stop]
        process = Process(template or self._launcher, self._folder, job.limits, stops)
        source = self._folder.hold(job.file_name, job.source, job.read_source)
        return process.start(order, stdin, requests, [source, *ruleset])

    def _plain_order(
        self, job: Job, is_driven: bool, argv: Sequence[str], cpu_limit: tuple[int, int]
    ) -> object:
        installation = self._machine.installation(job.runtime)
        task = "function" if is_driven else "program"
        descriptors = REQUESTS + is_driven
        if job.runtime.is_python and (is_driven or not job.read_source):
            task, descriptors = task if job.read_source else f"hidden {task}", SOURCE + 1
        command = installation.command(job, self._folder.path, task, argv)
        enclosure = str(self._folder.path), limits.of_run(job, cpu_limit)
        has_ruleset = bool(self._machine.support.landlock)
        return *command, enclosure, descriptors, has_ruleset, installation.reads_own_proc

    def _template(self, job: Job, is_driven: bool) -> Server | None:
        """The server that forks this job's processes; None if the launcher must start them."""
        if (
            job.engine != "fast"
            or not self._machine.support.is_sandbox
            or self._machine.installation(job.runtime).fork_obstacle
            or _NEEDS_A_FRESH_START.search(job.source)
        ):
            return None
        zygote, modules = self._zygote(job), job.imports + leading_imports(job.source)
        key = zygote, is_driven, modules, job.limits.memory_mib
        template = self._templates.pop(key, None)
        if template is None:
            enclosure = str(self._folder.path), limits.of_run(job)
            order = is_driven, modules, enclosure, self._machine.filters
            template = zygote.new_server(order, self._ruleset(job.runtime))
        self._templates[key] = template
        if len(self._templates) > _MOST_TEMPLATES:
            self._templates.pop(next(iter(self._templates))).hang_up()  # The least recently used.
        return template

    def _zygote(self, job: Job) -> Server:
        key = job.runtime.executable, job.hash_seed
        if key not in self._zygotes:
            if job.hash_seed not in HASH_SEEDS:
                self._drop_unusual_zygotes()
            folder, installation = self._folder.path, self._machine.installation(job.runtime)
            command, environment = installation.command(job, folder, "zygote")
            # Binding every library function now saves each child from binding those it calls.
            environment["LD_BIND_NOW"] = "1"
            enclosure = str(folder), limits.of_stack()
            self._folder.hold(job.file_name, b"")
            order = command, environment, enclosure, SOURCE, False, False
            self._zygotes[key] = self._launcher.new_zygote(order)
        return self._zygotes[key]

    def _drop_unusual_zygotes(self) -> None:
        """There is no end to the hash seeds that may be asked for."""
        for key in [key for key in self._zygotes if key[1] not in HASH_SEEDS]:
            zygote = self._zygotes.pop(key)
            zygote.hang_up()
            for its_own in [each for each in self._templates if each[0] is zygote]:
                self._templates.pop(its_own).hang_up()

    def _ruleset(self, runtime: Runtime) -> list[int]:
        """Landlock's descriptor, if there is Landlock."""
        key, abi = (runtime.language.name, runtime.executable), self._machine.support.landlock
        if abi and key not in self._rulesets:
            from harness.run.sandbox import landlock

            grants = self._machine.installation(runtime).grants
            self._rulesets[key] = landlock.ruleset(abi, grants, self._folder.path)
        return [self._rulesets[key]] if abi else []

    def _leave_folder(self) -> None:
        """Templates and Landlock rules are bound to a folder, not to its name."""
        self._latest = None, None
        while self._templates:
            self._templates.popitem()[1].hang_up()
        while self._rulesets:
            os.close(self._rulesets.popitem()[1])

    def _tidied(self, job: Job, outcome: Outcome) -> Outcome:
        if outcome.crashed and not outcome.limit:
            limits.check_blame(job.source, outcome.stderr)
        if b"No space left" in outcome.stderr:
            self._folder.check_disk()
        return tidied(outcome, job.runtime, str(self._folder.path))
