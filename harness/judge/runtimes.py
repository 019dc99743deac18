"""Which runtime judges each language, and whether it can be trusted."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from harness.errors import GolfError, MachineError
from harness.language import PYTHON, Language
from harness.notices import log
from harness.puzzle.config import Config
from harness.run import limits
from harness.run.facts import EngineName
from harness.run.runtime import Failing, Runtime, Unusable, find_runtime, own_python, python_at

if TYPE_CHECKING:
    from harness.run.pool import Pool


class Runtimes:
    """A language is looked for only once an entry needs it."""

    def __init__(self, config: Config, python: str | None) -> None:
        limits.lift_inherited()
        self._languages = config.languages
        self.stand_in: str | None = None
        """This says which Python judges in the place of the one that golf.toml names."""
        language = config.languages[PYTHON]
        chosen = python_at(python, language) if python else self._named(config.python, language)
        self._found: dict[str, Runtime | None] = {PYTHON: chosen}
        self._tested = {PYTHON}
        self._guards: dict[tuple[str, EngineName], dict[str, bool]] = {}
        self._unforkable: set[str] = set()
        self._lock = threading.RLock()
        self.faults: dict[str, str] = {}
        """Why a language cannot be judged, and what would help."""

    def get(self, language: str) -> Runtime | None:
        """None when the language is not installed here, or has failed its self-test."""
        if language not in self._found:
            with self._lock:
                try:
                    if language not in self._found:
                        self._found[language] = find_runtime(self._languages[language])
                except Unusable as fault:
                    self._reject(language, fault)
        return self._found[language]

    def is_trusted(self, runtime: Runtime, pool: "Pool", engine: EngineName) -> bool:
        """Whether it passes its self-test. No run can do without Python, so that raises."""
        from harness.run.self_test import check_language

        # Python's probe is what shows that the confinement holds, for any language.
        python = runtime if runtime.is_python else own_python()
        guards = self.guards(python, pool, engine if runtime.is_python else "plain")
        broken = [guard for guard, held in guards.items() if not held]
        if broken and pool.machine.support.is_sandbox:
            raise MachineError(f"the confinement does not stop {', '.join(broken)}")
        name = runtime.language.name
        with self._lock:
            if name not in self._tested:
                try:
                    check_language(pool, runtime)
                except Unusable as fault:
                    self._reject(name, fault)
                self._tested.add(name)
        return name not in self.faults

    def guards(self, python: Runtime, pool: "Pool", engine: EngineName) -> dict[str, bool]:
        """Each guard, and whether it held when a probe tried it."""
        from harness.run.self_test import check_python

        with self._lock:
            if (python.executable, engine) not in self._guards:
                self._guards[python.executable, engine] = check_python(pool, python, engine)
                if pool.machine.installation(python).fork_obstacle:
                    self._unforkable.add(python.executable)
            return self._guards[python.executable, engine]

    def can_fork(self, runtime: Runtime) -> bool:
        """Whether the fast engine may serve a runtime that has had its self-test."""
        return runtime.is_python and runtime.executable not in self._unforkable

    @property
    def versions(self) -> dict[str, str]:
        return {name: runtime.version for name, runtime in sorted(self._found.items()) if runtime}

    def _reject(self, name: str, fault: Unusable) -> None:
        if isinstance(fault, Failing) and (suspects := limits.suspects()):
            raise MachineError(f"{fault}{suspects}")
        language = self._languages[name]
        advice = language.install or f"install it, or mend [languages.{name}] in golf.toml"
        self._found[name], self.faults[name] = None, f"{fault}; {advice}"
        log.warning(f"{language.title} entries are skipped: {self.faults[name]}.")

    def _named(self, version: str | None, language: Language) -> Runtime:
        own = own_python(language)
        if version is None or own.is_release(version):
            return own
        command = "python" + ".".join(version.split(".")[:2])
        used = own
        with suppress(GolfError):
            used = python_at(command, language)
        if not used.is_release(version):
            self.stand_in = f"golf.toml names Python {version}, but {used.version} judged"
            log.warning(
                f"golf.toml names Python {version}, which is not on PATH as {command}. "
                f"Judging on Python {used.version} instead; --python EXE picks another."
            )
        return used
