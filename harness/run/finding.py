"""Looks on this machine for the program that runs a language."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness.errors import GolfError
from harness.language import BUILT_IN, PYTHON, Language
from harness.run.runtime import Failing, Runtime, Unusable, python_runtime
from harness.text import visible

OLDEST_PYTHON = (3, 8)

_ASK_PYTHON = (
    "import sys;print(sys.implementation.name);print(sys.version.replace(chr(10),' '));"
    "print(getattr(sys,'_base_executable',sys.executable))"
)


def python_at(command: str, language: Language = BUILT_IN[PYTHON]) -> Runtime:
    """The CPython that a command starts, past any shim or virtual environment."""
    found = shutil.which(command)
    if found is None:
        raise GolfError(f"{command}: no such program")
    try:
        answer = _ask([found, "-I", "-S", "-c", _ASK_PYTHON], {})
        implementation, build, executable = answer.splitlines()
    except (Unusable, ValueError) as error:
        cause = f"; {error}" if isinstance(error, Unusable) else ""
        raise GolfError(f"{command}: is not a working Python 3{cause}") from error
    runtime = python_runtime(language, os.path.realpath(executable), build)
    release = tuple(map(int, runtime.version.split(".")[:2]))
    if implementation != "cpython" or release < OLDEST_PYTHON:
        cause = f"is {implementation} {runtime.version}; entries need CPython 3.8 or later"
        raise GolfError(f"{command}: {cause}")
    return runtime


def find_runtime(language: Language) -> Runtime:
    command = language.command[0]
    found = shutil.which(command)
    if found is None:
        raise Unusable(f"`{command}` is not installed")
    executable = os.path.realpath(found)
    environment = language.fixed_environment
    if language.locate and _is_wrapper(executable, command):
        executable = os.path.realpath(_ask([found, *language.locate], environment))
    build = _ask([executable, *language.version], environment)
    version = re.search(r"(\d+)(?:\.\d+)+", build)
    if version is None:
        raise Unusable(f"`{command}` does not tell its version")
    if int(version[1]) < language.oldest:
        raise Unusable(f"`{command}` is version {version[0]}, which is too old")
    return Runtime(language, executable, version[0], build)


def _is_wrapper(executable: str, command: str) -> bool:
    """A script, or a version manager that goes by many names."""
    try:
        with open(executable, "rb") as file:
            return file.read(2) == b"#!" or Path(executable).name != Path(command).name
    except OSError:
        return False


def _ask(command: list[str], environment: dict[str, str]) -> str:
    inherited = {name: os.environ[name] for name in os.environ if not name.startswith("GOLF_")}
    try:
        answer = subprocess.run(
            command,
            env=inherited | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        said = os.fsdecode(getattr(error, "stderr", None) or b"").strip().partition("\n")[0]
        cause = f" ({visible(said[:200])})" if said else ""
        raise Failing(f"`{Path(command[0]).name}` does not start{cause}") from error
    return os.fsdecode(answer.stdout or answer.stderr).strip()
