"""A runtime is the program that runs a language. `finding` looks for one on this machine."""

import os
import sys
from functools import cache

from msgspec import Struct

from harness.language import BUILT_IN, PYTHON, Language


class Runtime(Struct, frozen=True):
    language: Language
    executable: str
    version: str
    build: str
    """This is the version in full, which tells two builds apart."""

    @property
    def is_python(self) -> bool:
        return self.language.name == PYTHON

    def is_release(self, version: str) -> bool:
        """Tell whether it belongs to a release: 3.13.2 belongs to "3.13", but not to "3.1"."""
        return f"{self.version}.".startswith(f"{version}.")

    @property
    def has_functions(self) -> bool:
        return self.is_python or bool(self.language.driver)

    @property
    def can_hide_source(self) -> bool:
        """Only Python can, since Node and PowerShell hand a program its own text."""
        return self.is_python


class BrokenRuntime(Exception):
    """A runtime is missing, too old or broken."""


class Failing(BrokenRuntime):
    """A runtime is there, but does not run."""


def python_runtime(language: Language, executable: str, build: str) -> Runtime:
    """Describe a CPython by its `sys.version`, which `build` holds."""
    return Runtime(language, executable, build.split()[0], build.replace("\n", " "))


def own_python(language: Language = BUILT_IN[PYTHON]) -> Runtime:
    """Return the interpreter that runs the harness, outside any virtual environment."""
    return python_runtime(language, _own_executable(), sys.version)


@cache
def _own_executable() -> str:
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))
