"""This module makes the scripts, styles and Python that all pages share.

Outside packages are fetched once, as the lock file pins them, into the user's cache. The page's
code is copied beside them and bundled there, so that an installed harness is never written to.
"""

import hashlib
import json
import shutil
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from harness.errors import MachineError
from harness.features.site import runtime
from harness.judge.cache import FOLDER_VARIABLE, cache_path
from harness.notices import log

WEB = Path(__file__).with_name("web")

_LEAST_NODE = 20
_STARTS = ("home.ts", "play.ts", "theme.ts", "site.css", "icon.svg")
_FOLDER = "assets"
_NODE_ADVICE = (
    f"install Node.js {_LEAST_NODE} or newer with npm, from https://nodejs.org, or by "
    "`brew install node` or `apt install nodejs npm`"
)


class Assets(Struct, frozen=True):
    addresses: dict[str, str]
    """These lead from the site's top to the bundles, by the names of the files that start them."""
    licences: list[tuple[str, str, str]]
    """A licence is a triple: the package's name, the licence's name, and its text."""


def check_node() -> None:
    for program in "node", "npm":
        if shutil.which(program) is None:
            raise MachineError(
                f"the site is built with {program}, which is missing; {_NODE_ADVICE}"
            )
    version = runtime.run(["node", "--print", "process.versions.node"], WEB).strip()
    if int(version.partition(".")[0]) < _LEAST_NODE:
        raise MachineError(f"Node.js {version} is too old to build the site; {_NODE_ADVICE}")


def write_assets(site: Path) -> Assets:
    """Fill the folders `assets` and `python` of a site."""
    web = _workshop()
    web.mkdir(parents=True, exist_ok=True)
    with FileLock(web / "building.lock"):
        shutil.rmtree(web / "src", ignore_errors=True)
        _copy_web(web)
        _fetch_packages(web)
        assets = _bundle(web, site)
        runtime.write_runtime(web, site / "python")
    return assets


def _workshop() -> Path:
    """Return the folder in the user's cache for the packages of this lock file."""
    cache = cache_path()
    if cache is None:
        raise MachineError(f"there is no folder for the site's packages; set {FOLDER_VARIABLE}")
    pins = hashlib.sha256((WEB / "package-lock.json").read_bytes()).hexdigest()
    return cache.absolute().parent / "site" / pins[:16]


def _copy_web(web: Path) -> None:
    """Copy no permissions, since an installed harness may be read-only."""
    for file in [*WEB.glob("*.json"), *WEB.glob("src/**/*.*")]:
        copy = web / file.relative_to(WEB)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _fetch_packages(web: Path) -> None:
    fetched = web / "node_modules" / ".fetched"
    if fetched.exists():
        return
    log.warning("Fetching the site's packages with npm. Later builds have them already.")
    runtime.run(["npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], web)
    fetched.touch()


def _bundle(web: Path, site: Path) -> Assets:
    shutil.rmtree(web / _FOLDER, ignore_errors=True)
    command: list[str | Path] = [
        "node_modules/.bin/esbuild",
        *(f"src/{start}" for start in _STARTS),
        *("--bundle", "--minify", "--splitting", "--format=esm", "--target=es2023"),
        *("--loader:.woff2=file", "--loader:.svg=copy"),
        # With its hash in its name, a browser never takes an old script for a new page.
        "--entry-names=[name]-[hash]",
        *(f"--outdir={_FOLDER}", "--metafile=bundled.json"),
    ]
    runtime.run(command, web)
    shutil.copytree(web / _FOLDER, site / _FOLDER)
    bundled = json.loads((web / "bundled.json").read_bytes())
    addresses = {}
    packages: set[str] = set()
    for address, output in bundled["outputs"].items():
        if start := output.get("entryPoint"):
            addresses[start.removeprefix("src/")] = address
        packages.update(filter(None, map(_package_of, output["inputs"])))
    licences = [_licence_of(web / package) for package in sorted(packages)]
    return Assets(addresses, [*runtime.LICENCES, *licences])


def _package_of(path: str) -> str | None:
    """Return the folder of the package that a bundled file is in, unless the file is our own."""
    above, modules, within = path.rpartition("node_modules/")
    if not modules:
        return None
    parts = within.split("/")
    if within.startswith("@"):
        return f"{above}{modules}{parts[0]}/{parts[1]}"
    return f"{above}{modules}{parts[0]}"


def _licence_of(package: Path) -> tuple[str, str, str]:
    about = json.loads((package / "package.json").read_bytes())
    text = "\n".join(file.read_text("utf-8") for file in sorted(package.glob("LICENSE*")))
    return f"{about['name']} {about['version']}", about["license"], text
