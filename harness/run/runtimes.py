"""This module decides which runtime judges each language, and whether it can be trusted."""

import os
import threading
from typing import TYPE_CHECKING

from harness.errors import MachineError
from harness.language import PYTHON, Language
from harness.notices import log
from harness.puzzle.config import Config
from harness.run import limits
from harness.run.facts import EngineName
from harness.run.finding import fetch_python, find_python, find_runtime, minor_release, python_at
from harness.run.runtime import BrokenRuntime, Failing, Runtime, own_python

# The self-tests are imported on first use: a run with nothing changed needs none of them.
if TYPE_CHECKING:
    from harness.run.pool import Pool
    from harness.run.self_test import Guards

FETCH_VARIABLE = "GOLF_FETCH_PYTHON"
"""The Makefiles set this, which lets the harness install the Python that golf.toml names."""


class Runtimes:
    """Python is chosen at once, and any other language only once an entry needs it."""

    def __init__(self, config: Config, python: str | None) -> None:
        """`python` is a command that the user has named, which overrules the config."""
        limits.lift_inherited()
        self._languages = config.languages
        self.stand_in: str | None = None
        """This says which Python judges in the place of the one that golf.toml names."""
        self.faults: dict[str, str] = {}
        """This says for a language why it cannot be judged, and what would help."""
        self.python = self._choose_python(python, config.python)
        self._found: dict[str, Runtime | None] = {PYTHON: self.python}
        self._tested = {PYTHON}
        self._guards: dict[tuple[str, EngineName], Guards] = {}
        self._unforkable: set[str] = set()
        self._lock = threading.RLock()

    @property
    def versions(self) -> dict[str, str]:
        return {name: runtime.version for name, runtime in sorted(self._found.items()) if runtime}

    def get(self, language: str) -> Runtime | None:
        """Return a language's runtime, unless it is not installed or has failed its self-test."""
        # The first look takes no lock, which another language's self-test may be holding.
        if language not in self._found:
            with self._lock:
                if language not in self._found:
                    self._look_for(language)
        return self._found[language]

    def is_trusted(self, runtime: Runtime, pool: "Pool", engine: EngineName) -> bool:
        """Tell whether it passes its self-test. No run can do without Python, so that raises."""
        from harness.run.self_test import check_language, require_all

        if runtime.is_python:
            guards = self.guards(runtime, pool, engine)
        else:
            # Python's probe is what shows that the confinement holds, for any language.
            guards = self.guards(own_python(), pool, "plain")
        if pool.machine.support.is_sandbox:
            require_all(guards)
        name = runtime.language.name
        with self._lock:
            if name not in self._tested:
                try:
                    check_language(pool, runtime)
                except BrokenRuntime as fault:
                    self._reject(name, fault)
                self._tested.add(name)
        return name not in self.faults

    def guards(self, python: Runtime, pool: "Pool", engine: EngineName) -> "Guards":
        """Tell for each guard whether it held when a probe tried it."""
        from harness.run.self_test import check_python

        key = python.executable, engine
        with self._lock:
            if key not in self._guards:
                self._guards[key] = check_python(pool, python, engine)
                if pool.machine.installation(python).fork_obstacle:
                    self._unforkable.add(python.executable)
            return self._guards[key]

    def can_fork(self, runtime: Runtime) -> bool:
        """Tell whether the fast engine may serve a runtime that has had its self-test."""
        return runtime.is_python and runtime.executable not in self._unforkable

    def _look_for(self, language: str) -> None:
        try:
            self._found[language] = find_runtime(self._languages[language])
        except BrokenRuntime as fault:
            self._reject(language, fault)

    def _reject(self, name: str, fault: BrokenRuntime) -> None:
        """Note that a language cannot be judged, or raise if the shell's limits may be why."""
        if isinstance(fault, Failing) and limits.suspects():
            raise MachineError(f"{fault}{limits.suspects()}")
        language = self._languages[name]
        advice = language.install or f"install it, or mend [languages.{name}] in golf.toml"
        self._found[name] = None
        self.faults[name] = f"{fault}; {advice}"
        log.warning(f"{language.title} entries are skipped: {self.faults[name]}.")

    def _choose_python(self, command: str | None, version: str | None) -> Runtime:
        language = self._languages[PYTHON]
        if command:
            return python_at(command, language)
        if version is None:
            return own_python(language)
        named = _find_or_fetch(version, language)
        if named is not None:
            return named
        nearest = None
        if version != minor_release(version):
            nearest = find_python(minor_release(version), language)
        used = nearest or own_python(language)
        self.stand_in = f"golf.toml names Python {version}, but {used.version} judged"
        log.warning(
            f"golf.toml names Python {version}, which is not here. "
            f"Judging on Python {used.version} instead. "
            f"`uv python install {version}` gets it, and --python EXE picks another."
        )
        return used


def _find_or_fetch(version: str, language: Language) -> Runtime | None:
    found = find_python(version, language)
    if found is not None or not os.environ.get(FETCH_VARIABLE):
        return found
    log.warning(f"Getting Python {version} through uv, since golf.toml names it...")
    try:
        fetch_python(version)
    except BrokenRuntime as fault:
        log.warning(f"Python {version} could not be installed: {fault}.")
        return None
    return find_python(version, language)
