import os
from contextlib import ExitStack

import pytest

from tests.features.site.clubhouse import furnish
from tests.features.site.support import PATIENCE_MS, Site, require, served
from tests.support import Repo

# Without these Chromium asks its maker's hosts for updates.
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def site_cache(tmp_path_factory):
    """The environment that lets all builds share one fetch of the packages."""
    require("node")
    require("npm")
    shared = tmp_path_factory.getbasetemp()
    if os.environ.get("PYTEST_XDIST_WORKER"):
        shared = shared.parent
    return {"GOLF_CACHE_DIR": os.environ.get("GOLF_CACHE_DIR", str(shared / "site-cache"))}


@pytest.fixture(scope="session")
def publish(site_cache):
    """A function that builds a repository's site, and serves it until the tests end."""
    with ExitStack() as servers:

        def published(repo, env=None):
            folder = repo.root.parent / "pages" / "contest"
            repo.golf("site", "-o", folder, env=site_cache | (env or {}))
            return Site(repo, folder, servers.enter_context(served(folder)))

        yield published


@pytest.fixture(scope="session")
def site(publish, tmp_path_factory):
    """The site of the repository in `clubhouse.py`. No test may change it."""
    home = tmp_path_factory.mktemp("clubhouse")
    repo = Repo(home / "repo", home)
    return publish(repo, furnish(repo))


@pytest.fixture(scope="module")
def browser():
    """Playwright's event loop is in the way of other tests, so it ends with each module."""
    from playwright.sync_api import expect, sync_playwright

    chromium = require("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def new_page(browser):
    """A function that opens a page as a new visitor. It takes the options of a context."""

    def opened(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        return context.new_page()

    return opened


@pytest.fixture
def page(new_page):
    """A new visitor's page, whose scripts must not throw."""
    opened, errors = new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    yield opened
    opened.context.close()
    assert errors == []
