"""This module settles what one run of the board's workflow is to do."""

from msgspec import Struct

from harness.errors import GolfError
from harness.features.github.api import Api, ApiError
from harness.features.score.shards import suggest_shards
from harness.git import commit_of
from harness.notices import log
from harness.puzzle.config import Site
from harness.repository import Repository


class Plan(Struct, frozen=True):
    commit: str
    shards: int
    publishes_site: bool


class _PagesSettings(Struct):
    build_type: str | None = None


def make_plan(repository: Repository, is_public: bool) -> Plan:
    return Plan(
        commit=commit_of(repository.root, "HEAD"),
        shards=suggest_shards(repository.entries()),
        publishes_site=_may_publish(repository.config.site, is_public),
    )


def check_pages(api: Api, server_url: str) -> None:
    """Raise unless Pages is switched on for workflows, which no workflow's token can do."""
    try:
        is_on = api.get("pages", _PagesSettings).build_type == "workflow"
    except ApiError as error:
        if error.status != 404:
            raise
        is_on = False
    if not is_on:
        raise GolfError(
            f"the site is not published, since Pages is not set up for it. Open {server_url}/"
            f"{api.repository}/settings/pages, choose GitHub Actions as the source, and start "
            "this workflow again"
        )


def _may_publish(site: Site, is_public: bool) -> bool:
    if site is True and not is_public:
        log.warning(
            "The site is not published: this repository is private, but on most plans anyone "
            'could read its Pages. If that is fine, write site = "public" in golf.toml.'
        )
        return False
    return bool(site)
