"""A worker runs one process at a time, in a folder of its own, on the engine that suits."""

import os
import re
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from harness.run import limits
from harness.run.calls import (
    all_outcomes,
    read_inspection,
    read_outcomes,
    write_inspection,
    write_order,
)
from harness.run.facts import (
    Calls,
    Input,
    Job,
    Loaded,
    Order,
    Outcome,
    Programs,
    Questions,
)
from harness.run.inside import REQUESTS, SOURCE
from harness.run.installation import as_word, callers_library_path
from harness.run.machine import Machine
from harness.run.process import Launch, Process
from harness.run.runtime import Runtime, own_python
from harness.run.scratch import DiskFull, Folder
from harness.run.servers import ExecRequest, ForkRequest, Launcher, LauncherRequest, ServerHandle
from harness.run.templates import Templates
from harness.run.tidying import tidied

_NEEDS_A_FRESH_START = re.compile(
    # A zygote has already taken its file to be neither a zip archive nor bytecode.
    rb"PK\x05\x06|\A(?s:..)\r\n"
    # These can see, or slip past, the hook that ends a forked run early.
    rb"|__excepthook__|get_objects|__subclasses__|_ncallbacks|set(?:trace|profile)|\.__del__"
)


class _Choice(NamedTuple):
    """This template was chosen for a job. None stands for the plain engine."""

    job: Job
    is_driven: bool
    template: ServerHandle | None


class Worker:
    def __init__(self, machine: Machine, path: Path, pool_size: int) -> None:
        self._machine = machine
        self._pool_size = pool_size
        self._folder = Folder(path, sharers=pool_size)
        request = LauncherRequest(*machine.filters)
        self._launcher = Launcher(own_python().executable, callers_library_path(), request)
        self._templates = Templates(machine, self._folder, self._launcher)
        self._rulesets: dict[tuple[str, str], int] = {}
        self._latest: _Choice | None = None
        self._partner: Worker | None = None

    @property
    def partner(self) -> "Worker":
        """Return a second worker, for code that must not share an entry's folder."""
        if self._partner is None:
            path = Path(f"{self._folder.path}-partner")
            self._partner = Worker(self._machine, path, self._pool_size)
        return self._partner

    def perform(self, order: Order) -> Generator[Outcome, None, None]:
        """Yield an order's outcomes as they come. Closing this ends the running process."""
        if isinstance(order, Programs):
            for given in order.inputs:
                yield self.run_program(order.job, given)
        elif isinstance(order, Calls):
            yield from all_outcomes(order, self._drive)
        else:
            yield from self._drive(order)

    def run_program(self, job: Job, given: Input) -> Outcome:
        with self._process(job, given) as process:
            return self._finished(job, process.run_to_end(given.enough))

    def load(self, job: Job, given: Input) -> Loaded:
        """Run the source's top level, to see whether it reads input or offers a function."""
        requests = write_inspection(job, given)
        with self._process(job, given, requests.data) as process:
            loaded = read_inspection(job, given, process, requests.marker)
        return replace(loaded, outcome=self._finished(job, loaded.outcome))

    def hang_up(self) -> None:
        """Tell all its servers to end."""
        self._leave_folder()
        self._folder.close()
        self._templates.hang_up()
        self._launcher.hang_up()
        if self._partner:
            self._partner.hang_up()

    def wait(self) -> None:
        """Wait until all its servers have ended."""
        self._launcher.wait()
        if self._partner:
            self._partner.wait()

    def _drive(self, order: Calls | Questions) -> Generator[Outcome, None, None]:
        """Have a driver answer the order in one process, for as long as that lives."""
        job, requests = order.job, write_order(order)
        # Loading the source has the time of one more case.
        with self._process(job, Input(), requests.data, cases=requests.how_many + 1) as process:
            for outcome in read_outcomes(order, process, requests.marker):
                yield self._finished(job, outcome)

    def _process(self, job: Job, given: Input, requests: bytes = b"", cases: int = 1) -> Process:
        """Prepare a process, which is a driver if there are requests."""
        if self._folder.renew():
            self._leave_folder()
        is_driven = bool(requests)
        cpu_seconds = limits.cpu_backstop(job, cases)
        server = self._template(job, is_driven)
        request: ExecRequest | ForkRequest
        files = []
        if server is None:
            server = self._launcher
            request = self._exec_request(job, is_driven, given.argv, cpu_seconds)
            if request.has_ruleset:
                files.append(self._ruleset(job.runtime))
        else:
            arguments = b"".join([as_word(argument) + b"\0" for argument in given.argv])
            request = ForkRequest(cpu_seconds, len(arguments), is_hidden=not job.read_source)
            requests = arguments + requests
        source = self._folder.hold(job.file_name, job.source, job.read_source)
        on_terminal = job.is_endless and job.runtime.language.buffers_output
        launch = Launch(server, request, given.stdin, requests, [source, *files], on_terminal)
        stops = [self._machine.stop]
        if job.stop:
            stops.append(job.stop)
        return Process(launch, self._folder, job.limits, stops)

    def _exec_request(
        self, job: Job, is_driven: bool, argv: Sequence[str], cpu_seconds: int
    ) -> ExecRequest:
        installation = self._machine.installation(job.runtime)
        task, descriptors = "program", REQUESTS
        if is_driven:
            task, descriptors = "function", REQUESTS + 1
        if job.runtime.is_python and (is_driven or not job.read_source):
            descriptors = SOURCE + 1
        command = installation.command(job, self._folder.path, task, argv)
        return ExecRequest(
            command=self._machine.wrapper(job.runtime, self._folder.path) + command.words,
            environment=command.environment,
            folder=str(self._folder.path),
            limits=limits.of_run(job) | limits.of_cpu(cpu_seconds),
            descriptors=descriptors,
            has_ruleset=bool(self._machine.support.landlock),
            reads_own_proc=installation.reads_own_proc,
        )

    def _template(self, job: Job, is_driven: bool) -> ServerHandle | None:
        """Return the server that forks this job's processes, or None if the launcher must."""
        latest = self._latest
        if latest and latest.job == job and latest.is_driven == is_driven:
            return latest.template
        self._latest = None  # A failure below may have ended its template.
        template = None
        if self._can_fork(job):
            template = self._templates.get(job, is_driven, self._ruleset(job.runtime))
        self._latest = _Choice(job, is_driven, template)
        return template

    def _can_fork(self, job: Job) -> bool:
        return (
            job.engine == "fast"
            and self._machine.support.can_fork
            and not self._machine.installation(job.runtime).fork_obstacle
            and not _NEEDS_A_FRESH_START.search(job.source)
        )

    def _ruleset(self, runtime: Runtime) -> int:
        """Return the descriptor of Landlock's rules for this runtime in this folder."""
        key = runtime.language.name, runtime.executable
        if key not in self._rulesets:
            from harness.run.sandbox import landlock

            grants = self._machine.installation(runtime).readable.grants
            abi = self._machine.support.landlock
            self._rulesets[key] = landlock.ruleset(abi, grants, self._folder.path)
        return self._rulesets[key]

    def _leave_folder(self) -> None:
        """Drop the templates and Landlock rules, which are bound to a folder, not to its name."""
        self._latest = None
        self._templates.leave_folder()
        for ruleset in self._rulesets.values():
            os.close(ruleset)
        self._rulesets.clear()

    def _finished(self, job: Job, outcome: Outcome) -> Outcome:
        """Tidy an outcome, and raise if the machine may be to blame for its crash."""
        if outcome.limit != "disk" and self._folder.has_lacked_room(look_hard=outcome.crashed):
            fault = DiskFull(self._folder.path.parent)
            if outcome.crashed or outcome.limit:
                raise fault
            outcome = replace(outcome, shortage=str(fault))
        if outcome.crashed and not outcome.limit:
            limits.check_blame(job.source, outcome.stderr)
        return tidied(outcome, job.runtime, str(self._folder.path))
