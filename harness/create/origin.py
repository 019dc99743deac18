"""Where the running harness came from.

It is on no package index, so whoever registered its name there could run code in every
repository that installed it by name.
"""

import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from harness.errors import GolfError

DISTRIBUTION = "golf-harness"

_URL = re.compile(r"((git\+)?(https?|file)|git\+ssh)://[!-~]+")


class _Checkout(Struct):
    vcs: str
    commit_id: str


class _Archive(Struct):
    hashes: dict[str, str] = {}


class _DirectUrl(Struct):
    """What an installer records of a package that came from a URL (PEP 610)."""

    url: str
    subdirectory: str | None = None
    vcs_info: _Checkout | None = None
    archive_info: _Archive | None = None


def stated_origin(given: str) -> str:
    """A user's URL or path, as pip reads it."""
    if _URL.fullmatch(given):
        return given
    path = Path(given)
    if (path / "pyproject.toml").is_file() or (path.is_file() and given.endswith((".whl", ".gz"))):
        return path.resolve().as_uri()
    raise GolfError(
        f"--harness '{given}' is neither a URL that pip can install, such as "
        "git+https://HOST/OWNER/REPOSITORY@COMMIT, nor the harness's folder or wheel"
    )


def own_origin() -> str:
    project = Path(__file__).resolve().parents[2]
    settings = project / "pyproject.toml"
    if settings.is_file() and f'name = "{DISTRIBUTION}"'.encode() in settings.read_bytes():
        return project.as_uri()
    for installed in metadata.distributions(name=DISTRIBUTION, path=[str(project)]):
        if recorded := installed.read_text("direct_url.json"):
            return recorded_origin(recorded)
    raise GolfError("this harness does not record where it came from; say --harness URL")


def recorded_origin(direct_url: str) -> str:
    try:
        record = msgspec.json.decode(direct_url, type=_DirectUrl)
    except msgspec.DecodeError as error:
        raise GolfError(
            f"the harness's direct_url.json is damaged; say --harness URL ({error})"
        ) from error
    url, fragments = record.url, []
    if record.vcs_info:
        url = f"{record.vcs_info.vcs}+{url}@{record.vcs_info.commit_id}"
    # A wheel on this machine is rebuilt in place, and its hash would then refuse it.
    if record.archive_info and "sha256" in record.archive_info.hashes and not is_local(url):
        fragments.append(f"sha256={record.archive_info.hashes['sha256']}")
    if record.subdirectory:
        fragments.append(f"subdirectory={record.subdirectory}")
    return f"{url}#{'&'.join(fragments)}" if fragments else url


def is_local(origin: str) -> bool:
    return urlsplit(origin).scheme.endswith("file")
