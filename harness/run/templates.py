"""This module keeps one worker's zygotes for the fast engine, and the templates they fork."""

from typing import NamedTuple

from harness.run import limits
from harness.run.facts import HASH_SEEDS, Job
from harness.run.imports import leading_imports
from harness.run.inside import SOURCE
from harness.run.machine import Machine
from harness.run.scratch import Folder
from harness.run.servers import ExecRequest, Launcher, ServerHandle, TemplateRequest

_MOST_TEMPLATES = 24


class _ZygoteKey(NamedTuple):
    """An interpreter is started with these, and cannot change them later."""

    executable: str
    hash_seed: int
    is_endless: bool


class _TemplateKey(NamedTuple):
    zygote: _ZygoteKey
    for_functions: bool
    modules: tuple[str, ...]
    memory_mib: int


class Templates:
    def __init__(self, machine: Machine, folder: Folder, launcher: Launcher) -> None:
        self._machine = machine
        self._folder = folder
        self._launcher = launcher
        self._zygotes: dict[_ZygoteKey, ServerHandle] = {}
        self._templates: dict[_TemplateKey, ServerHandle] = {}  # The latest to be used comes last.

    def get(self, job: Job, for_functions: bool, ruleset: int) -> ServerHandle:
        """Return the template that forks this job's processes, which is started if need be."""
        zygote = _ZygoteKey(job.runtime.executable, job.hash_seed, job.is_endless)
        modules = job.imports + leading_imports(job.source)
        key = _TemplateKey(zygote, for_functions, modules, job.limits.memory_mib)
        template = self._templates.pop(key, None)
        if template is None:
            template = self._new_template(key, job, ruleset)
        self._templates[key] = template
        if len(self._templates) > _MOST_TEMPLATES:
            least_recent = next(iter(self._templates))
            self._templates.pop(least_recent).hang_up()
        return template

    def leave_folder(self) -> None:
        """End the templates, which are bound to the folder as it was and not to its name."""
        for template in self._templates.values():
            template.hang_up()
        self._templates.clear()

    def hang_up(self) -> None:
        self.leave_folder()
        for zygote in self._zygotes.values():
            zygote.hang_up()

    def _new_template(self, key: _TemplateKey, job: Job, ruleset: int) -> ServerHandle:
        if key.zygote not in self._zygotes:
            if job.hash_seed not in HASH_SEEDS:
                self._drop_unusual_zygotes()
            self._zygotes[key.zygote] = self._new_zygote(job)
        request = TemplateRequest(
            for_functions=key.for_functions,
            modules=key.modules,
            folder=str(self._folder.path),
            limits=limits.of_run(job),
            last_filter=self._machine.filters.last,
            own_pid_at=self._machine.filters.own_pid_at,
        )
        return self._zygotes[key.zygote].new_template(request, ruleset)

    def _new_zygote(self, job: Job) -> ServerHandle:
        command = self._machine.installation(job.runtime).command(job, self._folder.path, "zygote")
        self._folder.hold(job.file_name, b"")
        request = ExecRequest(
            command=command.words,
            # Binding every library function now saves each child from binding those it calls.
            environment=command.environment | {"LD_BIND_NOW": "1"},
            folder=str(self._folder.path),
            limits=limits.of_stack(),
            descriptors=SOURCE,
        )
        return self._launcher.new_zygote(request)

    def _drop_unusual_zygotes(self) -> None:
        """Keep only the zygotes of the usual hash seeds, since there is no end to the others."""
        for key in list(self._templates):
            if key.zygote.hash_seed not in HASH_SEEDS:
                self._templates.pop(key).hang_up()
        for zygote in list(self._zygotes):
            if zygote.hash_seed not in HASH_SEEDS:
                self._zygotes.pop(zygote).hang_up()
