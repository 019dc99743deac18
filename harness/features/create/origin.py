"""Where the running harness came from.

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

_URL = re.compile(r"((git\+)?(https?|file)|git\+ssh)://[!-~]+")

# A remote's URL in any of git's spellings. Its user and password are nobody else's business.
_REMOTE = re.compile(
    r"(?:https?://(?:[^/]*@)?(?P<web>[\w.-]+(?::\d+)?)/"
    r"|(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<other>[\w.-]+)(?::\d+)?/"
    r"|(?:[^/:]*@)?(?P<short>[\w.-]+):(?!//)/?)"
    r"(?P<path>[\w.~%+/-]+?)/?",
    re.ASCII,
)
# Not an SSH alias, a bare address or a name on a local network.
_PUBLIC_HOST = re.compile(r"([\w-]+\.)+(?!(local|localhost|lan|internal)\b)[a-z]+(:\d+)?")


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
    dir_info: dict[str, object] | None = None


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
    project = Path(__file__).resolve().parents[3]
    settings = project / "pyproject.toml"
    if settings.is_file() and f'name = "{DISTRIBUTION}"'.encode() in settings.read_bytes():
        return _published(project) or project.as_uri()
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
    if record.dir_info is not None and (published := _published(Path(unquote(urlsplit(url).path)))):
        return published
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


def public_url(remote: str) -> str | None:
    """Where anyone could clone this remote from, without a key."""
    if not (found := _REMOTE.fullmatch(remote)):
        return None
    host = (found["web"] or found["other"] or found["short"]).lower()
    # The two big hosts take SSH on port 443 under names of their own.
    host = re.sub(r"^(alt)?ssh\.(?=git(hub|lab)\.com$)", "", host)
    return f"https://{host}/{found['path']}" if _PUBLIC_HOST.fullmatch(host) else None


def _published(clone: Path) -> str | None:
    """The clone's public remote, at the newest commit of this harness that it is known to have."""
    try:
        # A copy that merely lies inside some other repository is no clone.
        if not git.is_tracked(clone / "pyproject.toml"):
            return None
        head, folder = git.commit_of(clone, "HEAD"), git.prefix_of(clone).rstrip("/")
        offers = [
            (name, url, git.newest_pushed(clone, name))
            for name, remote in git.remotes(clone).items()
            if (url := public_url(remote))
        ]
    except GolfError:
        return None
    if not offers:
        return None
    name, url, commit = min(offers, key=lambda o: (o[2] != head, not o[2], o[0] != "origin"))
    if commit != head:
        outcome = f"its {commit[:7]} is installed instead" if commit else "push it there"
        log.warning(f"The harness's commit {head[:7]} is not on its remote {name}; {outcome}.")
    return f"git+{url}@{commit or head}" + (f"#subdirectory={quote(folder)}" if folder else "")
