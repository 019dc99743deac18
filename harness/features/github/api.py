"""This module calls GitHub's API for one repository."""

from collections.abc import Iterator
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
import urllib3

from harness.errors import MachineError

T = TypeVar("T")

BOT = "github-actions[bot]"
"""GitHub credits what a workflow's token does to this login."""

_PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30


class ApiError(MachineError):
    """GitHub refused a call, or did not answer it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_have_worked(self) -> bool:
        return self.status is None or self.status >= 500


class _Retry(urllib3.Retry):
    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        # A call that met a rate limit had no effect, so even a POST is safe to repeat.
        if status_code in (403, 429) and has_retry_after:
            return True
        return super().is_retry(method, status_code, has_retry_after)


_REPEATING = _Retry(
    total=4,
    backoff_factor=1,
    status_forcelist=(500, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
)
_CAREFUL = _REPEATING.new(allowed_methods=("GET",))


class Api:
    def __init__(self, url: str, repository: str, token: str) -> None:
        self.repository = repository
        self._url = url.rstrip("/")
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {token}",
            "User-Agent": "golf-harness",
        }
        self._pool = urllib3.PoolManager(headers=headers, timeout=_TIMEOUT_SECONDS)

    def get(self, path: str, shape: type[T]) -> T:
        return _shaped(path, self._call("GET", self._address(path)), shape)

    def items(self, path: str, shape: type[T], *, under: str = "", **query: str) -> Iterator[T]:
        """Yield a whole list, page after page. Some answers hold their list `under` a key."""
        for page in count(1):
            paging = urlencode({**query, "per_page": _PAGE_SIZE, "page": page})
            found = self._call("GET", self._address(f"{path}?{paging}"))
            if under:
                found = _shaped(path, found, dict[str, Any]).get(under)
            listed = _shaped(path, found, list[Any])
            for item in listed:
                yield _shaped(path, item, shape)
            if len(listed) < _PAGE_SIZE:
                return

    def query(self, graphql: str, shape: type[T], **variables: object) -> T:
        """Ask GraphQL. The query gets `$owner` and `$name`, which name this repository."""
        owner, _, name = self.repository.partition("/")
        body = {"query": graphql, "variables": {"owner": owner, "name": name, **variables}}
        return _shaped("graphql", self._call("POST", "graphql", body), shape)

    def create(self, path: str, body: object) -> None:
        """Make something new. A second try could make it twice, so that is left to the caller."""
        self._call("POST", self._address(path), body, _CAREFUL)

    def update(self, path: str, body: object) -> None:
        self._call("PATCH", self._address(path), body)

    def start_workflow(self, file: str, branch: str) -> None:
        """Start a workflow, which a push with a workflow's token never does by itself."""
        self._call("POST", self._address(f"actions/workflows/{file}/dispatches"), {"ref": branch})

    def _address(self, path: str) -> str:
        return f"repos/{self.repository}/{path}"

    def _call(
        self, method: str, address: str, body: object = None, retries: _Retry = _REPEATING
    ) -> object:
        call = f"{method} {address.partition('?')[0]}"
        try:
            answer = self._pool.request(
                method, f"{self._url}/{address}", json=body, retries=retries
            )
        except urllib3.exceptions.HTTPError as error:
            raise ApiError(f"GitHub did not answer {call}: {error}") from error
        if answer.status >= 400:
            said = answer.data[:300].decode(errors="replace")
            raise ApiError(f"GitHub refused {call} with {answer.status}: {said}", answer.status)
        try:
            return msgspec.json.decode(answer.data or b"null")
        except msgspec.DecodeError as error:
            raise ApiError(f"GitHub's answer to {call} is not JSON") from error


def _shaped(path: str, value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise ApiError(f"GitHub's answer for {path} is not as expected: {error}") from error
