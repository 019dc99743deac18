"""This module makes a runtime ready to start: finds what it must read, and writes its command."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from glob import escape, glob
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from harness.errors import MachineError
from harness.run import limits
from harness.run.facts import Job
from harness.run.runtime import Runtime
from harness.run.sandbox.readable import LINUX_SYSTEM, MACOS_SYSTEM, Readable

_INSIDE = Path(__file__).with_name("inside")
_HELPERS = Path(__file__).with_name("helpers")
_ENVIRONMENT = {"LC_ALL": "C.UTF-8", "TZ": "UTC"}
# The last two hold wheels of pip, setuptools and the like.
_NOT_STANDARD = ("site-packages", "dist-packages", "ensurepip/_bundled", "test")
_OWN_PROC = "/proc/self"
_LIBRARY_PATH = "LD_LIBRARY_PATH"
_LIBRARY = re.compile(r"^\t(?:\S+ => )?(/.*)/[^/]+ \(0x", re.MULTILINE)


class Command(NamedTuple):
    words: list[bytes]
    environment: dict[str, str]


class _Needs(NamedTuple):
    """A runtime cannot start unless it may read these glob patterns, in this environment."""

    patterns: list[str]
    environment: dict[str, str]


class _Description(NamedTuple):
    """A CPython tells this of itself, in `harness.run.inside`."""

    import_path: list[str]
    prefix: str
    time_zones: list[str]
    fork_obstacle: str


class Installation(Struct):
    """This is a runtime made ready to start. Its self-test may amend the last two fields."""

    executable: str
    environment: dict[str, str]
    readable: Readable
    places: dict[str, str] = field(default_factory=dict)
    """The language's row may mention these paths."""
    reads_own_proc: bool = False
    fork_obstacle: str = ""
    """This says why the fast engine cannot serve it, and is empty if it can."""
    end_of_flags: tuple[str, ...] = ()
    """These words keep it from taking an entry's arguments for its own."""

    def command(self, job: Job, folder: Path, task: str, argv: Sequence[str] = ()) -> Command:
        """Return the command that starts a "program", a "function" or a "zygote"."""
        if job.runtime.is_python:
            return self._python_command(job, folder, task, argv)
        return self._row_command(job, folder, task, argv)

    def _python_command(self, job: Job, folder: Path, task: str, argv: Sequence[str]) -> Command:
        if task != "zygote" and not job.read_source:
            task = f"hidden {task}"
        environment = {"HOME": str(folder)} | self.environment
        environment |= {"PYTHONHASHSEED": str(job.hash_seed), "GOLF_TASK": task}
        if job.is_endless:
            environment["PYTHONUNBUFFERED"] = "1"
        return Command(self._words([job.file_name], argv), environment)

    def _row_command(self, job: Job, folder: Path, task: str, argv: Sequence[str]) -> Command:
        language = job.runtime.language
        memory_mib = job.limits.memory_mib - language.own_mib
        values = self.places | {
            "entry": job.file_name,
            "memory_mib": str(memory_mib),
            "memory_hex": hex(memory_mib << 20),
        }
        row = language.command[1:]
        if task == "function":
            row = language.driver
        arguments = []
        if argv and task == "program" and language.with_arguments:
            row, pattern = language.with_arguments[:-1], language.with_arguments[-1]
            arguments = [pattern.replace("{argument}", argument) for argument in argv]
        elif argv:
            arguments = [*self.end_of_flags, *argv]
        environment = {"TMPDIR": str(folder), "HOME": str(folder)} | self.environment
        return Command(
            self._words([_fill(word, values) for word in row], arguments),
            {name: _fill(value, values) for name, value in environment.items()},
        )

    def _words(self, own: Sequence[str], arguments: Sequence[str]) -> list[bytes]:
        return [*map(os.fsencode, (self.executable, *own)), *map(as_word, arguments)]


def install(runtime: Runtime, scratch: Path, private: Sequence[str]) -> Installation:
    if runtime.is_python:
        return _install_python(runtime, scratch, private)
    return _install_other(runtime, scratch, private)


def as_word(argument: str) -> bytes:
    """Encode a case's argument, which is UTF-8 whatever the locale."""
    return argument.encode(errors="surrogatepass")


def callers_library_path() -> dict[str, str]:
    """Return the one variable of the user's without which a runtime may not start."""
    if _LIBRARY_PATH not in os.environ:
        return {}
    return {_LIBRARY_PATH: os.environ[_LIBRARY_PATH]}


def _install_other(runtime: Runtime, scratch: Path, private: Sequence[str]) -> Installation:
    language, home = runtime.language, Path(runtime.executable).parent
    helpers = tempfile.mkdtemp(prefix="helpers-", dir=scratch)
    _copy(_HELPERS, Path(helpers))
    places = {"home": str(home), "prefix": str(home.parent), "helpers": helpers}
    escaped = {name: escape(place) for name, place in places.items()}
    reads = [_fill(each, escaped) for each in ("{helpers}", *language.reads) if each != _OWN_PROC]
    needs = _needs(runtime, str(home.parent))
    return Installation(
        executable=runtime.executable,
        environment=needs.environment | language.environment,
        readable=Readable([*needs.patterns, *reads], private),
        places=places,
        reads_own_proc=_OWN_PROC in language.reads,
        fork_obstacle="it is not Python",
    )


def _install_python(runtime: Runtime, scratch: Path, private: Sequence[str]) -> Installation:
    home = Path(tempfile.mkdtemp(prefix="python-", dir=scratch))
    executable = _make_bare_environment(runtime, home)
    hook = home / "hook" / "sitecustomize"
    for module in _INSIDE.glob("*.py"):  # This saves its bytecode, as an import would.
        SourceFileLoader(module.stem, str(module)).get_code(module.stem)
    _copy(_INSIDE, hook)
    environment = {"PYTHONUTF8": "1", "PYTHONPATH": str(hook.parent)}

    answer = _output_of(
        [executable, "-c", ""], environment | {"GOLF_TASK": "describe", "HOME": str(home)}
    )
    if not answer.stdout:
        cause = answer.stderr.decode(errors="replace").strip()
        raise MachineError(f"{runtime.executable} does not start: {cause}{limits.suspects()}")
    python = _Description(**ast.literal_eval(answer.stdout.decode()))

    needs = _needs(runtime, python.prefix, python.import_path)
    places = [escape(place) for place in (str(home), *python.import_path, *python.time_zones)]
    packages = [f"{folder}/{name}" for folder in python.import_path for name in _NOT_STANDARD]
    readable = Readable(
        [*needs.patterns, *runtime.language.reads, *places],
        private,
        packages=[folder for folder in packages if os.path.isdir(folder)],
    )
    return Installation(
        executable, needs.environment | environment, readable, fork_obstacle=python.fork_obstacle
    )


def _make_bare_environment(runtime: Runtime, home: Path) -> str:
    """Make a virtual environment that has no packages to import, and return its Python."""
    executable = home / "bin" / "python"
    executable.parent.mkdir()
    executable.symlink_to(runtime.executable)
    base = os.path.dirname(runtime.executable)
    settings = f"home = {base}\ninclude-system-site-packages = false\n"
    (home / "pyvenv.cfg").write_bytes(os.fsencode(settings))
    return str(executable)


def _needs(runtime: Runtime, prefix: str, import_path: Sequence[str] = ()) -> _Needs:
    """Find a runtime's program and its shared libraries."""
    program = escape(runtime.executable)
    if sys.platform == "darwin":
        patterns = [*MACOS_SYSTEM, program]
        if ".framework/" in prefix:
            # In such a build, as Homebrew's is, the program is a stub that starts the first of
            # these, and the second is its library. Seatbelt's profile names all other libraries.
            patterns += [f"{escape(prefix)}/Resources/Python.app", f"{escape(prefix)}/Python*"]
        return _Needs(patterns, dict(_ENVIRONMENT))

    found = [f"{prefix}/lib", *_library_folders(runtime, import_path)]
    folders = dict.fromkeys(os.path.realpath(folder) for folder in found)
    patterns = [f"{escape(folder)}/{name}" for folder in folders for name in ("*.so*", "locale")]
    searched = [
        os.path.realpath(each) for each in os.environ.get(_LIBRARY_PATH, "").split(":") if each
    ]
    needed = [folder for folder in searched if folder in folders]
    environment = dict(_ENVIRONMENT)
    if needed:
        environment[_LIBRARY_PATH] = ":".join(needed)
    return _Needs([*LINUX_SYSTEM, program, *patterns], environment)


def _library_folders(runtime: Runtime, import_path: Sequence[str]) -> list[str]:
    """List the folders of the libraries that a program and all its extension modules load.

    They may lie anywhere, as on Nix. So glibc's loader is asked, as `ldd` asks it.
    """
    modules_folder, modules = None, []
    for folder in import_path:
        if folder.endswith("lib-dynload") and os.path.isdir(folder):
            modules_folder, modules = folder, glob("./*.so", root_dir=folder)
    trace = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": " ".join(modules)}
    trace |= runtime.language.fixed_environment
    # Any other loader runs the command, so it must be a harmless one.
    listing = _output_of([runtime.executable, *runtime.language.version], trace, modules_folder)
    return _LIBRARY.findall(os.fsdecode(listing.stdout))


def _output_of(
    command: list[str], environment: dict[str, str], folder: str | None = None
) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(
        command,
        cwd=folder,
        env=_ENVIRONMENT | callers_library_path() | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        check=False,
    )


def _copy(source: Path, target: Path) -> None:
    """Copy a tree with the times that bytecode is checked by, but into folders that are ours.

    `shutil.copytree` would give the folders the modes of a read-only install.
    """
    target.mkdir(parents=True, exist_ok=True)
    for item in source.iterdir():
        if item.is_dir():
            _copy(item, target / item.name)
        else:
            with suppress(FileNotFoundError):  # Another process may be replacing this bytecode.
                shutil.copy2(item, target)


def _fill(template: str, values: dict[str, str]) -> str:
    """Fill in the `{name}`s that are known, and leave a language's own braces alone."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
