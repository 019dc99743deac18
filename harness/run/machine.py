"""What all workers share: the scratch folder, the confinement, and how each runtime starts."""

import ast
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from glob import escape, glob
from importlib.machinery import SourceFileLoader
from pathlib import Path

from msgspec import Struct, field

from harness.errors import MachineError
from harness.run import limits
from harness.run.facts import Job
from harness.run.runtime import Runtime
from harness.run.sandbox import readable, seccomp
from harness.run.sandbox.support import Support

_INSIDE = Path(__file__).with_name("inside")
_ENVIRONMENT = {"LC_ALL": "C.UTF-8", "TZ": "UTC"}
# The last two hold wheels of pip, setuptools and the like.
_NOT_STANDARD = ("site-packages", "dist-packages", "ensurepip/_bundled", "test")
_OWN_PROC = "/proc/self"
_LIBRARY_PATH = "LD_LIBRARY_PATH"
_LIBRARY = re.compile(r"^\t(?:\S+ => )?(/.*)/[^/]+ \(0x", re.MULTILINE)


class Installation(Struct):
    """A runtime made ready to start. Its self-test may amend the last two fields."""

    executable: str
    environment: dict[str, str]
    grants: set[readable.Grant]
    places: dict[str, str] = field(default_factory=dict)
    """The paths that the language's row may mention."""
    reads_own_proc: bool = False
    fork_obstacle: str = ""
    """Why the fast engine cannot serve it; "" if it can."""
    end_of_flags: tuple[str, ...] = ()
    """What keeps it from taking an entry's arguments for its own."""

    def command(
        self, job: Job, folder: Path, task: str, argv: Sequence[str] = ()
    ) -> tuple[list[bytes], dict[str, str]]:
        """The words and the environment that start a "program", a "function" or a "zygote"."""
        language = job.runtime.language
        environment = {"HOME": str(folder)} | self.environment
        if job.runtime.is_python:
            words, after = [job.file_name], list(argv)
            environment |= {"PYTHONHASHSEED": str(job.hash_seed), "GOLF_TASK": task}
        else:
            memory_mib = job.limits.memory_mib - language.own_mib
            values = self.places | {
                "entry": job.file_name,
                "memory_mib": str(memory_mib),
                "memory_hex": hex(memory_mib << 20),
            }
            row = language.driver if task == "function" else language.command[1:]
            after = [*self.end_of_flags, *argv] if argv else []
            if argv and task == "program" and language.with_arguments:
                *row, each = language.with_arguments  # type: ignore[assignment]
                after = [each.replace("{argument}", argument) for argument in argv]
            words = [_fill(word, values) for word in row]
            environment = {"TMPDIR": str(folder)} | environment
            environment = {name: _fill(value, values) for name, value in environment.items()}
        return [*map(os.fsencode, (self.executable, *words)), *map(as_word, after)], environment


class Machine:
    def __init__(self, scratch: Path, support: Support, private: Iterable[Path]) -> None:
        self.scratch = scratch
        self.support = support
        self.stop = threading.Event()
        self.filters = seccomp.filters(os.uname().machine) if support.seccomp else None
        self._private = [*map(str, private), os.path.expanduser("~"), str(scratch)]
        self._installations: dict[tuple[str, str], Installation] = {}
        self._lock = threading.Lock()

    def installation(self, runtime: Runtime) -> Installation:
        key = runtime.language.name, runtime.executable
        with self._lock:
            if key not in self._installations:
                install = self._install_python if runtime.is_python else self._install_other
                self._installations[key] = install(runtime)
            return self._installations[key]

    def _install_other(self, runtime: Runtime) -> Installation:
        language, home = runtime.language, Path(runtime.executable).parent
        helpers = tempfile.mkdtemp(prefix="helpers-", dir=self.scratch)
        _copy(_INSIDE.with_name("helpers"), Path(helpers))
        places = {"home": str(home), "prefix": str(home.parent), "helpers": helpers}
        escaped = {name: escape(place) for name, place in places.items()}
        reads = [_fill(each, escaped) for each in ("{helpers}", *language.reads)]
        libraries, environment = _libraries(runtime, str(home.parent))
        patterns = [*libraries, *(each for each in reads if each != _OWN_PROC)]
        return Installation(
            runtime.executable,
            environment | language.environment,
            readable.grants(patterns, self._private),
            places,
            reads_own_proc=_OWN_PROC in reads,
            fork_obstacle="it is not Python",
        )

    def _install_python(self, runtime: Runtime) -> Installation:
        """Set a CPython up as a bare virtual environment, so that it has no packages to import."""
        home = Path(tempfile.mkdtemp(prefix="python-", dir=self.scratch))
        executable = home / "bin" / "python"
        executable.parent.mkdir()
        executable.symlink_to(runtime.executable)
        base = os.path.dirname(runtime.executable)
        settings = f"home = {base}\ninclude-system-site-packages = false\n"
        (home / "pyvenv.cfg").write_bytes(os.fsencode(settings))
        hook = home / "hook" / "sitecustomize"
        for module in _INSIDE.glob("*.py"):  # Saves its bytecode, as an import would.
            SourceFileLoader(module.stem, str(module)).get_code(module.stem)
        _copy(_INSIDE, hook)
        own = {"PYTHONUTF8": "1", "PYTHONPATH": str(hook.parent)}
        answer = _output(
            [str(executable), "-c", ""], own | {"GOLF_TASK": "describe", "HOME": str(home)}
        )
        if not answer.stdout:
            cause = answer.stderr.decode(errors="replace").strip()
            raise MachineError(f"{runtime.executable} does not start: {cause}{limits.suspects()}")
        import_path, prefix, time_zones, fork_obstacle = ast.literal_eval(answer.stdout.decode())
        libraries, environment = _libraries(runtime, prefix, import_path)
        places = map(escape, (str(home), *import_path, *time_zones))
        patterns = [*libraries, *runtime.language.reads, *places]
        packages = [f"{folder}/{name}" for folder in import_path for name in _NOT_STANDARD]
        grants = readable.grants(patterns, self._private, filter(os.path.isdir, packages))
        return Installation(str(executable), environment | own, grants, fork_obstacle=fork_obstacle)


def as_word(argument: str) -> bytes:
    return argument.encode(errors="surrogatepass")


def callers_library_path() -> dict[str, str]:
    return {_LIBRARY_PATH: os.environ[_LIBRARY_PATH]} if _LIBRARY_PATH in os.environ else {}


def _libraries(
    runtime: Runtime, prefix: str, import_path: Sequence[str] = ()
) -> tuple[list[str], dict[str, str]]:
    """Patterns for a runtime's program and shared libraries, and an environment that finds them.

    They may lie anywhere, as on Nix. So glibc's loader is asked, as `ldd` asks it, for those of
    the program and of all its extension modules.
    """
    dynamic = next((folder for folder in import_path if folder.endswith("lib-dynload")), None)
    modules = glob("./*.so", root_dir=dynamic) if dynamic else []
    trace = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": " ".join(modules)}
    command = [runtime.executable, *runtime.language.version]  # Any other loader runs it.
    trace |= runtime.language.fixed_environment
    listing = _output(command, trace, dynamic if modules else None).stdout
    found = [f"{prefix}/lib", *_LIBRARY.findall(os.fsdecode(listing))]
    folders = dict.fromkeys(map(os.path.realpath, found))
    searched = map(os.path.realpath, filter(None, os.environ.get(_LIBRARY_PATH, "").split(":")))
    needed = ":".join(folder for folder in searched if folder in folders)
    patterns = [f"{escape(folder)}/{name}" for folder in folders for name in ("*.so*", "locale")]
    environment = _ENVIRONMENT | ({_LIBRARY_PATH: needed} if needed else {})
    return [*readable.SYSTEM, escape(runtime.executable), *patterns], environment


def _output(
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
    """With the times that bytecode is checked by, but not the modes of a read-only install."""
    target.mkdir(parents=True, exist_ok=True)
    for item in source.iterdir():
        if item.is_dir():
            _copy(item, target / item.name)
        else:
            with suppress(FileNotFoundError):  # Bytecode that another process is just writing.
                shutil.copy2(item, target)


def _fill(template: str, values: dict[str, str]) -> str:
    """Fill in the `{name}`s that are known, and leave a language's own braces alone."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
