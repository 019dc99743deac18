"""Making a runtime ready to start: its command, its environment and what it may read."""

import marshal
import os
import re
import shutil
import subprocess
import tempfile
from glob import escape
from pathlib import Path

from msgspec import Struct, field

from harness.errors import MachineError
from harness.run.runtime import Runtime
from harness.sandbox import readable

_ENVIRONMENT = {"LC_ALL": "C.UTF-8", "TZ": "UTC"}
# The last two hold wheels of pip, setuptools and the like.
_NOT_STANDARD = ("site-packages", "dist-packages", "ensurepip/_bundled", "test")
_OWN_PROC = "/proc/self"


class Installation(Struct, frozen=True):
    executable: str
    environment: dict[str, str]
    grants: set[readable.Grant]
    places: dict[str, str] = field(default_factory=dict)
    """The paths that the language's row may mention."""
    reads_own_proc: bool = False
    can_fork: bool = False
    """Whether the fast engine can serve it."""


def install(runtime: Runtime, scratch: Path, private: list[str]) -> Installation:
    return (_install_python if runtime.is_python else _install_other)(runtime, scratch, private)


def fill(template: str, values: dict[str, str]) -> str:
    """Fill in the `{name}`s that are known, and leave a language's own braces alone."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _install_other(runtime: Runtime, scratch: Path, private: list[str]) -> Installation:
    helpers = tempfile.mkdtemp(prefix="helpers-", dir=scratch)
    shutil.copytree(Path(__file__).with_name("helpers"), helpers, dirs_exist_ok=True)
    home = Path(runtime.executable).parent
    places = {"home": str(home), "prefix": str(home.parent), "helpers": helpers}
    reads = ["{helpers}", "{prefix}/lib/*.so*", *runtime.language.reads]
    escaped = {name: escape(place) for name, place in places.items()}
    patterns = [fill(pattern, escaped) for pattern in reads if pattern != _OWN_PROC]
    grants = readable.grants([*readable.SYSTEM, escape(runtime.executable), *patterns], private)
    environment = _ENVIRONMENT | _own_library_path(runtime) | runtime.language.environment
    return Installation(runtime.executable, environment, grants, places, _OWN_PROC in reads)


def _install_python(runtime: Runtime, scratch: Path, private: list[str]) -> Installation:
    """Set a CPython up as a bare virtual environment, so that it has no packages to import."""
    home = Path(tempfile.mkdtemp(prefix="python-", dir=scratch))
    executable = home / "bin" / "python"
    executable.parent.mkdir()
    executable.symlink_to(runtime.executable)
    settings = (
        f"home = {os.path.dirname(runtime.executable)}\ninclude-system-site-packages = false\n"
    )
    (home / "pyvenv.cfg").write_bytes(os.fsencode(settings))
    hook = home / "hook" / "sitecustomize"
    hook.mkdir(parents=True)
    for module in (Path(__file__).parent / "inside").glob("*.py"):
        shutil.copyfile(module, hook / module.name)
    environment = _ENVIRONMENT | {"PYTHONUTF8": "1", "PYTHONPATH": str(hook.parent)}
    environment |= _own_library_path(runtime)
    import_path, prefix, libraries, has_ctypes = _describe(runtime, executable, environment)
    patterns = [
        *readable.SYSTEM,
        *runtime.language.reads,
        *map(escape, (runtime.executable, str(home), *import_path)),
        *(f"{escape(folder)}/*.so*" for folder in (f"{prefix}/lib", *libraries)),
    ]
    packages = [f"{folder}/{name}" for folder in import_path for name in _NOT_STANDARD]
    grants = readable.grants(patterns, private, filter(os.path.isdir, packages))
    return Installation(str(executable), environment, grants, can_fork=has_ctypes)


def _own_library_path(runtime: Runtime) -> dict[str, str]:
    """Some builds find their own shared libraries only through LD_LIBRARY_PATH."""
    folder = str(Path(runtime.executable).parent.with_name("lib"))
    searched = map(os.path.realpath, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    return {"LD_LIBRARY_PATH": folder} if folder in searched else {}


def _describe(
    runtime: Runtime, executable: Path, environment: dict[str, str]
) -> tuple[list[str], str, list[str], bool]:
    answer = subprocess.run(
        [executable, "-c", ""],
        env=environment | {"GOLF_TASK": "describe", "HOME": str(executable.parent)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    if answer.returncode or not answer.stdout:
        cause = answer.stderr.decode(errors="replace").strip()
        raise MachineError(f"{runtime.executable} does not start: {cause}")
    description: tuple[list[str], str, list[str], bool] = marshal.loads(answer.stdout)
    return description
