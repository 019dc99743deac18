"""This module makes the site's folder `python`: CPython, its library, the harness and the workers.

The files of a library travel as one bundle, which `interpreter.ts` unpacks under `/lib`.
"""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from harness.errors import MachineError

_HARNESS = Path(__file__).parents[2]
_SITE = Path(__file__).parent
_TOOLS = _SITE / "web/tools"
_NOT_IN_THE_PAGE = ("cli", "features/create", "features/site/web", "run/helpers", "run/sandbox")
# Cached bytecode names the time of its source. `interpreter.ts` gives every source this one.
_FILE_TIME = 1_000_000_000
# These are compiled ahead, with all that they import. Any other module is compiled in the page.
_COMPILED = """
    harness.features.site.engine.bridge boot inside.driver
    array ast base64 bisect bz2 calendar codecs collections colorsys copy csv datetime decimal
    difflib encodings.cp437 encodings.latin_1 encodings.raw_unicode_escape encodings.unicode_escape
    encodings.utf_16 encodings.utf_8_sig fileinput fnmatch fractions functools graphlib gzip hashlib
    heapq json linecache lzma operator pprint random re shlex statistics string struct textwrap
    threading tokenize traceback typing warnings _colorize _pylong _strptime
"""

LICENCES = [
    (
        "Pyodide",
        "MPL-2.0",
        "Pyodide is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/\n"
        "It is used unchanged. Its source is at https://github.com/pyodide/pyodide",
    ),
    (
        "CPython, within Pyodide",
        "PSF-2.0",
        "Copyright (c) 2001 Python Software Foundation; All Rights Reserved.\n"
        "Its licence, and those of the libraries that it holds, such as zlib, libffi, expat and\n"
        "libmpdec, are at https://docs.python.org/3/license.html",
    ),
    (
        "Emscripten and musl, within Pyodide",
        "MIT",
        "Copyright (c) the Emscripten authors, and Rich Felker and others.\n"
        "The licences are at https://github.com/emscripten-core/emscripten/blob/main/LICENSE",
    ),
    (
        "msgspec",
        "BSD-3-Clause",
        "Copyright (c) 2021, Jim Crist-Harif. Its licence travels with it in this site's bundle,\n"
        "and is at https://github.com/jcrist/msgspec/blob/main/LICENSE",
    ),
]


def write_runtime(web: Path, out: Path) -> None:
    """Fill `out`. `web` holds the page's code and packages, and keeps the last result."""
    sources = dict(_own_files())
    built = web / f"runtime-{_digest_of(web, sources)}"
    if not built.exists():
        for stale in web.glob("runtime-*"):
            shutil.rmtree(stale)
        with tempfile.TemporaryDirectory(prefix="runtime-", dir=web) as workshop:
            _build(web, sources, Path(workshop)).rename(built)
    shutil.copytree(built, out)


def _own_files() -> Iterator[tuple[str, Path]]:
    """Yield the harness's files that the page needs, each with its place in the library."""
    for file in sorted([*_HARNESS.rglob("*.py"), *_HARNESS.rglob("*.toml")]):
        path = file.relative_to(_HARNESS)
        if file.name.startswith(".") or any(map(path.is_relative_to, _NOT_IN_THE_PAGE)):
            continue
        yield f"judge/harness/{path}", file
        if path.is_relative_to("run/inside"):
            yield f"runner/inside/{file.name}", file
    yield "runner/boot.py", _SITE / "engine/boot.py"


def _digest_of(web: Path, sources: dict[str, Path]) -> str:
    digest = hashlib.sha256(" ".join(sources).encode())
    for file in [*sources.values(), *sorted([*web.glob("src/runtime/*"), *_TOOLS.iterdir()])]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _build(web: Path, sources: dict[str, Path], workshop: Path) -> Path:
    """Make all the parts in the workshop, and return the folder that holds them."""
    wasm, library = web / "node_modules/pyodide/pyodide.asm.wasm", workshop / "lib"
    standard = _fill_library(web, sources, library)
    interpreter = _bundle_script(web, "interpreter", workshop)
    run(["node", _TOOLS / "precompile.mjs", interpreter, wasm, library, *_COMPILED.split()], web)
    parts = {
        "wasm.wasm": wasm.read_bytes(),
        "worker.js": _bundle_script(web, "worker", workshop).read_bytes(),
        "standard.bin": _bundle_files(library, [standard, "runner"]),
        "judge.bin": _bundle_files(library, ["judge"]),
    }
    built, manifest = workshop / "built", {}
    built.mkdir()
    for plain_name, data in parts.items():
        part, extension = plain_name.split(".")
        name = f"{part}-{hashlib.sha256(data).hexdigest()[:8]}.{extension}"
        (built / name).write_bytes(data)
        manifest[part] = {"name": name, "size": len(data)}
    (built / "manifest.json").write_text(json.dumps(manifest))
    return built


def _fill_library(web: Path, sources: dict[str, Path], library: Path) -> str:
    """Lay out the page's `/lib`, and return the name of the standard library's folder in it."""
    pyodide = web / "node_modules/pyodide"
    about = json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"]
    version = about["python"].rpartition(".")[0]
    standard = f"python{version}"
    with zipfile.ZipFile(pyodide / "python_stdlib.zip") as archive:
        # Without Pyodide's own packages, nothing can set up its bridge to JavaScript.
        names = [name for name in archive.namelist() if "pyodide/" not in name]
        archive.extractall(library / standard, names)
    for wheel in _fetch_wheels(web, version, about["abi_version"]):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(library / "judge")
    for place, file in sources.items():
        (library / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, library / place)
    for file in library.rglob("*.py"):
        os.utime(file, (_FILE_TIME, _FILE_TIME))
    return standard


def _fetch_wheels(web: Path, python: str, abi: str) -> list[Path]:
    pins = _TOOLS / "wheels.txt"
    folder = web / f"wheels-{hashlib.sha256(pins.read_bytes()).hexdigest()[:16]}"
    if not (folder / "fetched").exists():
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += [f"--python-version={python}", f"--platform=pyemscripten_{abi}_wasm32"]
        run([*command, "--requirement", pins, "--dest", folder], web)
        (folder / "fetched").touch()
    return sorted(folder.glob("*.whl"))


def _bundle_script(web: Path, name: str, workshop: Path) -> Path:
    script = workshop / f"{name}.mjs"
    command = ["node_modules/.bin/esbuild", f"src/runtime/{name}.ts", f"--outfile={script}"]
    # Pyodide imports these only under Node.
    command += ["--external:node:*", "--external:ws"]
    run([*command, "--bundle", "--minify", "--format=esm", "--log-level=error"], web)
    return script


def _bundle_files(library: Path, folders: list[str]) -> bytes:
    """Write a line of JSON with each file's name and size, and then the files, all compressed."""
    contents = {}
    for folder in folders:
        for file in sorted((library / folder).rglob("*")):
            if file.is_file():
                contents[file.relative_to(library).as_posix()] = file.read_bytes()
    index = json.dumps([[name, len(data)] for name, data in contents.items()])
    return gzip.compress(b"".join([index.encode(), b"\n", *contents.values()]), 6, mtime=0)


def run(command: list[str | Path], folder: Path) -> str:
    """Run one of the tools that build the site, and return what it printed."""
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        name = " ".join(Path(word).name for word in command[:3])
        raise MachineError(f"the site was not built, as `{name}` failed:\n{done.stderr[-2000:]}")
    return done.stdout
