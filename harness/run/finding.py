"""This module looks on this machine for the program that runs a language."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.errors import GolfError
from harness.language import BUILT_IN, PYTHON, Language
from harness.run.runtime import BrokenRuntime, Failing, Runtime, own_python, python_runtime
from harness.text import visible

OLDEST_PYTHON = (3, 8)

_MOST_ANSWER_SECONDS = 60
_MOST_INSTALL_SECONDS = 600
_ASK_PYTHON = (
    "import sys;print(sys.implementation.name);print(sys.version.replace(chr(10),' '));"
    "print(getattr(sys,'_base_executable',sys.executable))"
)


def python_at(command: str, language: Language = BUILT_IN[PYTHON]) -> Runtime:
    """Return the CPython that a command starts, past any shim or virtual environment."""
    found = shutil.which(command)
    if found is None:
        raise GolfError(f"{command}: no such program")
    try:
        answer = _ask([found, "-I", "-S", "-c", _ASK_PYTHON], {})
        implementation, build, executable = answer.splitlines()
    except BrokenRuntime as error:
        raise GolfError(f"{command}: is not a working Python 3; {error}") from error
    except ValueError as error:
        raise GolfError(f"{command}: is not a working Python 3") from error
    runtime = python_runtime(language, os.path.realpath(executable), build)
    release = tuple(map(int, runtime.version.split(".")[:2]))
    if implementation != "cpython" or release < OLDEST_PYTHON:
        cause = f"is {implementation} {runtime.version}; entries need CPython 3.8 or later"
        raise GolfError(f"{command}: {cause}")
    return runtime


def find_python(version: str, language: Language = BUILT_IN[PYTHON]) -> Runtime | None:
    """Find a CPython of a release such as "3.13" or "3.13.2": on PATH, or from uv or pyenv."""
    own = own_python(language)
    if own.is_release(version):
        return own
    for candidate in _candidates(version):
        try:
            runtime = python_at(str(candidate), language)
        except GolfError:
            continue  # It may be a shim of pyenv's, for a version that is not selected.
        if runtime.is_release(version) and "free-threading" not in runtime.build:
            return runtime
    return None


def minor_release(version: str) -> str:
    """Return "3.13" for "3.13.2"."""
    return ".".join(version.split(".")[:2])


def fetch_python(version: str) -> None:
    """Have uv install a CPython where `find_python` looks, or raise BrokenRuntime.

    On a machine without uv, pip brings one for this once.
    """
    with tempfile.TemporaryDirectory() as folder:
        uv = shutil.which("uv")
        if uv is None:
            pip = [sys.executable, "-m", "pip", "install", "--retries=0", "--only-binary=:all:"]
            _install("pip", [*pip, "--disable-pip-version-check", "--target", folder, "uv>=0.8"])
            uv = os.path.join(folder, "bin", "uv")
        _install("uv", [uv, "python", "install", version])


def find_runtime(language: Language) -> Runtime:
    """Find on PATH what runs a language other than Python, or raise BrokenRuntime."""
    command = language.command[0]
    found = shutil.which(command)
    if found is None:
        raise BrokenRuntime(f"`{command}` is not installed")
    executable = os.path.realpath(found)
    environment = language.fixed_environment
    if language.locate and _is_wrapper(executable, command):
        executable = os.path.realpath(_ask([found, *language.locate], environment))
    build = _ask([executable, *language.version], environment)
    version = re.search(r"(\d+)(?:\.\d+)+", build)
    if version is None:
        raise BrokenRuntime(f"`{command}` does not tell its version")
    if int(version[1]) < language.oldest:
        raise BrokenRuntime(f"`{command}` is version {version[0]}, which is too old")
    return Runtime(language, executable, version[0], build)


def _candidates(version: str) -> list[Path]:
    """List the programs that are named for a release, with the likeliest first."""
    name = f"python{minor_release(version)}"
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    of_uv = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or f"{data}/uv/python")
    of_pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"), "versions")
    installs = [*of_uv.glob(f"cpython-{version}*"), *of_pyenv.glob(f"{version}*")]
    installs.sort(key=_numbers_in, reverse=True)
    on_path = [Path(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder)]
    return on_path + [install / "bin" / name for install in installs]


def _numbers_in(install: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", install.name)[:3]]


def _install(name: str, command: list[str]) -> None:
    # These keep uv from adding a program to the user's PATH, and from waiting long when offline.
    settings = {"UV_PYTHON_INSTALL_BIN": "0", "UV_HTTP_RETRIES": "0"}
    try:
        _run(command, settings, _MOST_INSTALL_SECONDS)
    except subprocess.CalledProcessError as error:
        raise BrokenRuntime(f"{name} failed{_first_line(error.stderr)}") from error
    except (OSError, subprocess.SubprocessError) as error:
        raise BrokenRuntime(f"{name} failed ({error})") from error


def _is_wrapper(executable: str, command: str) -> bool:
    """Tell whether a program is a script, or a version manager that goes by many names."""
    try:
        with open(executable, "rb") as file:
            return file.read(2) == b"#!" or Path(executable).name != Path(command).name
    except OSError:
        return False


def _ask(command: list[str], environment: dict[str, str]) -> str:
    """Return what a command prints, or raise Failing."""
    failure = f"`{Path(command[0]).name}` does not start"
    try:
        answer = _run(command, environment, _MOST_ANSWER_SECONDS)
    except subprocess.CalledProcessError as error:
        raise Failing(failure + _first_line(error.stderr)) from error
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        raise Failing(failure) from error
    return os.fsdecode(answer.stdout or answer.stderr).strip()


def _run(
    command: list[str], environment: dict[str, str], seconds: int
) -> "subprocess.CompletedProcess[bytes]":
    """Run a command without the harness's own variables, one of which holds the rounds' keys."""
    inherited = {name: os.environ[name] for name in os.environ if not name.startswith("GOLF_")}
    return subprocess.run(
        command,
        env=inherited | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=seconds,
        check=True,
    )


def _first_line(stderr: bytes) -> str:
    """Return what a program first complained of, in brackets to follow a sentence."""
    lines = os.fsdecode(stderr).strip().splitlines()
    if not lines:
        return ""
    return f" ({visible(lines[0][:200])})"
