"""This module finds where the running harness came from, so that a repository can pin it.

It is on no package index, so whoever registered its name there could run code in every
repository that installed it by name.
"""

import re
from importlib import metadata
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import msgspec
from msgspec import Struct

from harness import git
from harness.errors import GolfError
from harness.notices import log

DISTRIBUTION = "golf-harness"
PROJECT = Path(__file__).resolve().parents[3]
"""The harness's package lies in this folder, which is its clone or a `site-packages`."""
PIN = re.compile(rf"^{DISTRIBUTION}(?![\w-]).*", re.MULTILINE)
"""This finds the harness's line in a file of requirements."""

_URL = re.compile(r"((git\+)?(https?|file)|git\+ssh)://[!-~]+")

# This matches a remote's URL in any of git's spellings, and leaves out its user and password.
_REMOTE = re.compile(
    r"(?:https?://(?:[^/]*@)?(?P<web>[\w.-]+(?::\d+)?)/"
    r"|(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<other>[\w.-]+)(?::\d+)?/"
    r"|(?:[^/:]*@)?(?P<short>[\w.-]+):(?!//)/?)"
    r"(?P<path>[\w.~%+/-]+?)/?",
    re.ASCII,
)
# A public host is not an SSH alias, a bare address or a name on a local network.
_PUBLIC_HOST = re.compile(r"([\w-]+\.)+(?!(local|localhost|lan|internal)\b)[a-z]+(:\d+)?")


class _Checkout(Struct):
    vcs: str
    commit_id: str


class _ArchiveInfo(Struct):
    hashes: dict[str, str] = {}


class _DirectUrl(Struct):
    """An installer records this of a package that came from a URL (PEP 610)."""

    url: str
    subdirectory: str | None = None
    vcs_info: _Checkout | None = None
    archive_info: _ArchiveInfo | None = None
    dir_info: dict[str, object] | None = None


def stated_origin(given: str) -> str:
    """Return a user's URL or path as a URL that pip can install."""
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
    settings = PROJECT / "pyproject.toml"
    if settings.is_file() and f'name = "{DISTRIBUTION}"'.encode() in settings.read_bytes():
        return _published(PROJECT) or PROJECT.as_uri()
    for installed in metadata.distributions(name=DISTRIBUTION, path=[str(PROJECT)]):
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
    url = record.url
    if record.dir_info is not None:
        published = _published(folder_of(url))
        if published:
            return published
    fragments = []
    if record.vcs_info:
        url = f"{record.vcs_info.vcs}+{url}@{record.vcs_info.commit_id}"
    # A wheel on this machine is rebuilt in place, and its hash would then refuse it.
    if record.archive_info and "sha256" in record.archive_info.hashes and not is_local(url):
        fragments.append(f"sha256={record.archive_info.hashes['sha256']}")
    if record.subdirectory:
        fragments.append(f"subdirectory={record.subdirectory}")
    if not fragments:
        return url
    return f"{url}#{'&'.join(fragments)}"


def folder_of(local_url: str) -> Path:
    return Path(unquote(urlsplit(local_url).path))


def is_local(origin: str) -> bool:
    return origin.startswith(("file:", "git+file:"))


def is_public(origin: str) -> bool:
    """Tell whether a workflow could install from this URL, as far as the URL itself shows."""
    found = re.match(r"(?:git\+)?https?://(?:[^/]*@)?([^/]+)/", origin.lower())
    return bool(found and _PUBLIC_HOST.fullmatch(found[1]))


def public_url(remote: str) -> str | None:
    """Return the URL from which anyone could clone this remote, without a key."""
    found = _REMOTE.fullmatch(remote)
    if not found:
        return None
    host = (found["web"] or found["other"] or found["short"]).lower()
    # The two big hosts take SSH on port 443 under names of their own.
    host = re.sub(r"^(alt)?ssh\.(?=git(hub|lab)\.com$)", "", host)
    if not _PUBLIC_HOST.fullmatch(host):
        return None
    return f"https://{host}/{found['path']}"


class _Remote(Struct, frozen=True):
    name: str
    url: str
    commit: str | None
    """This is the newest commit of ours that the remote is known to have."""


def _published(clone: Path) -> str | None:
    """Return the clone's public remote, at the newest commit of this harness that it has."""
    try:
        # A copy that merely lies inside some other repository is no clone.
        if not git.is_tracked(clone / "pyproject.toml"):
            return None
        head = git.commit_of(clone, "HEAD")
        folder = git.prefix_of(clone).rstrip("/")
        remotes = _public_remotes(clone)
    except GolfError:
        return None
    if not remotes:
        return None

    def preference(remote: _Remote) -> tuple[bool, bool, bool]:
        return remote.commit == head, remote.commit is not None, remote.name == "origin"

    best = max(remotes, key=preference)
    missing = f"The harness's commit {head[:7]} is not on its remote {best.name}"
    if best.commit is None:
        log.warning(f"{missing}; push it there.")
    elif best.commit != head:
        log.warning(f"{missing}; its {best.commit[:7]} is installed instead.")
    origin = f"git+{best.url}@{best.commit or head}"
    if folder:
        origin += f"#subdirectory={quote(folder)}"
    return origin


def _public_remotes(clone: Path) -> list[_Remote]:
    remotes = []
    for name, address in git.remotes(clone).items():
        if url := public_url(address):
            remotes.append(_Remote(name, url, git.newest_pushed(clone, name)))
    return remotes
