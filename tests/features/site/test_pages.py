"""What the pages do in Chromium without Python, which most of these tests keep from loading."""

import base64
import gzip
import shutil
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from harness.entry.seal import ciphertext_of, unseal
from harness.features.site.assets import WEB
from tests.features.site import clubhouse
from tests.features.site.support import open_file
from tests.round_support import KEY, WITH_KEY


def without_python(page):
    page.context.route("**/python/**", lambda route: route.abort())
    return page


@pytest.fixture(scope="module")
def axe(site_cache, tmp_path_factory):
    """The source of axe-core, which only the tests need."""
    folder = tmp_path_factory.mktemp("axe")
    for name in "package.json", "package-lock.json":
        shutil.copy(WEB / name, folder)
    fetch = ["npm", "ci", "--ignore-scripts", "--omit=optional", "--no-audit", "--prefer-offline"]
    subprocess.run(fetch, cwd=folder, check=True, capture_output=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")


def findings(page, axe):
    """Return what axe-core finds in both themes, and whether the page is wider than its window."""
    page.evaluate(axe)
    found = []
    for scheme, width in ("light", 390), ("dark", 1440):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 900})
        for violation in page.evaluate("axe.run({preload: false})")["violations"]:
            found += [(scheme, violation["id"], node["html"]) for node in violation["nodes"]]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((scheme, "too wide"))
    return found


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


def test_axe_finds_nothing_on_any_page(site, page, axe):
    without_python(page)
    for url in site.url, site.play_url("reverse"), site.play_url("twice"):
        page.goto(url)
        page.fill("#golfer", "anna")
        unfold(page)
        assert findings(page, axe) == [], url
    page.click("#insert")
    assert findings(page, axe) == []
    page.goto(f"{site.url}licences.html")
    assert findings(page, axe) == []


def test_a_failed_load_says_what_to_do_and_can_be_tried_again(site, page, axe):
    without_python(page).goto(site.play_url("flip"))
    expect(page.get_by_role("alert")).to_contain_text("Check your connection")
    assert open_file(page, "lambda g:g") == ("unjudged", None)
    page.context.unroute("**/python/**")
    page.context.route("**/puzzle.zip*", lambda route: route.fulfill(status=404), times=1)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.click("#retry")
    expect(page.get_by_role("alert")).to_contain_text("puzzle.zip could not be loaded (404)")
    page.click("#retry")
    expect(page.locator("#progress")).to_be_visible()
    assert open_file(page, "lambda g: [g[1],g[1]]") == ("wrong", 21)
    assert page.locator("#result .cells .differs").count() == 4
    assert findings(page, axe) == []
    assert len([url for url in asked if url.endswith(".wasm")]) == 1
    assert open_file(page, "while 1:0") == ("timeout", 9)
    assert "slower in a browser" in page.inner_text("#result")


def test_the_page_is_ready_from_300_kb_before_python(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    without_python(page).goto(site.play_url("reverse"), wait_until="networkidle")
    expect(page.locator(".cm-content")).to_be_editable()
    names = [urlsplit(url.removeprefix(site.url)).path for url in asked if url.startswith(site.url)]
    files = [site.folder / name for name in names if not name.startswith("python/")]
    assert len(files) > 3
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 300_000


def test_a_vandal_gets_only_text(site, page):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    without_python(page)
    for url in site.url, site.play_url(clubhouse.ODD_PUZZLE):
        page.goto(url, wait_until="networkidle")
        page.fill("#golfer", "anna")
        unfold(page)
        assert clubhouse.TAG in page.inner_text("h1")
        assert clubhouse.VANDAL in page.inner_text("main")
        assert page.evaluate("window.attacked") is None
        assert page.locator("[onerror]").count() == 0
    assert f"</script></pre>{clubhouse.TAG}" in page.inner_text("#answers")
    for kept in "#enter", "#result", "input[type=file]":
        assert page.locator(kept).count() == 1
    widths = [
        page.get_by_alt_text(alt).evaluate("x => x.naturalWidth") for alt in ("drawing", "pixel")
    ]
    assert widths == [9, 1]
    assert [url for url in asked if not url.startswith((site.url, "blob:", "data:"))] == []


def test_the_board_shows_gains_the_time_left_and_the_party(site, page):
    page.goto(site.url)
    expect(page.locator("[data-deadline]")).to_contain_text("3 d 11 h left")
    expect(page.locator("#gains")).to_be_hidden()
    page.fill("#golfer", "ANNA")
    gains = page.locator(".gain strong").all_inner_texts()
    assert gains == ["Bars", clubhouse.TAG, "flip"]
    page.get_by_text("2 answers, side by side").click()
    assert page.locator(".answer code").all_inner_texts() == [*clubhouse.ROUND_ANSWERS.values()]
    first, second = (answer.bounding_box() for answer in page.locator(".answer").all())
    assert first["y"] == second["y"]


def test_in_a_round_only_a_seal_leaves_and_golf_opens_it(site, page, tmp_path):
    without_python(page).goto(site.play_url("twice"))
    source = b"#coding:L1\r\nprint(input()*2)#\xe9"
    open_file(page, source)
    assert page.get_attribute("a#enter", "href") is None
    expect(page.locator("#share")).to_be_hidden()
    page.fill("#golfer", "Carol")
    link = page.wait_for_selector("a#enter[href]").get_attribute("href")
    armour = base64.b64decode(parse_qs(urlsplit(link).query)["entry"][0], validate=True)
    assert unseal("twice", "carol", ciphertext_of(armour), KEY) == source

    page.get_by_text("Or by a pull request").click()
    with page.expect_download() as download:
        page.click("#download-entry")
    file = tmp_path / download.value.suggested_filename
    download.value.save_as(file)
    assert (file.name, file.read_bytes()) == ("Carol.py.age", armour)
    [entry] = site.repo.json("check", file, "--puzzle", "twice", env=WITH_KEY)["entries"]
    assert (entry["verdict"], entry["score"]) == ("pass", len(source) - 1)


def test_the_keyboard_passes_through_the_editor_and_reaches_the_puzzles_characters(site, page):
    without_python(page).goto(site.play_url("bars"))
    keys = page.locator("[data-char]")
    assert keys.all_inner_texts() == ["―", "🦆"]
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.dataset.char"):
            break
    page.keyboard.press("Enter")
    page.keyboard.type("x")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#run")).to_be_focused()
    assert page.inner_text(".cm-content") == "―x"


def test_drafts_are_kept_by_repository_and_puzzle_and_two_tabs_lose_none(site, page):
    without_python(page).goto(site.play_url("bars"))
    other = page.context.new_page()
    other.goto(site.play_url("bars"))
    page.locator(".cm-content").press_sequentially("first")
    other.locator(".cm-content").press_sequentially("second")
    page.reload()
    assert page.inner_text(".cm-content") == "second"
    assert "first" in page.text_content("#versions")
    page.goto(site.play_url("flip"))
    expect(page.locator(".cm-placeholder")).to_be_visible()
    assert all(clubhouse.ADDRESS in key for key in page.evaluate("Object.keys(localStorage)"))
