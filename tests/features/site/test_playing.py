"""A golfer plays in Chromium. Python takes seconds to start, so the tests here share one page."""

import base64
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.features.site.clubhouse import ADDRESS, LABEL, LATIN, RECORD, RUNNER_UP
from tests.features.site.support import open_file, verdict

OWN = "print(''.join(reversed(input())))"
ODD_FILES = [
    LATIN,
    b"\xef\xbb\xbfprint(input()[::-1])\r\n#\r\r\n \t\n\n",
    b"#" + bytes(range(256)) + bytes(range(255, -1, -1)),
    "#\u2028\u2029\x85\ufeff\u202e🦆\ufffd".encode()
    + b"\xed\xa0\x80\xf0\x9f\xc0\xaf\xf4\x90\x80\x80",
]


@pytest.fixture(scope="module")
def visited(site, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    errors, asked = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(site.play_url("reverse"))
    yield page
    assert errors == []
    assert [url for url in asked if not url.startswith((site.url, "blob:"))] == []
    assert [url for url in asked if "/play/" in url and "/play/reverse/" not in url] == []


@pytest.fixture
def page(visited):
    visited.fill("#golfer", "")
    visited.click("#tab-result")
    write(visited, "")
    return visited


def write(page, text):
    page.click(".cm-content")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.keyboard.type(text)


def downloaded(page, button="#download"):
    with page.expect_download() as download:
        page.click(button)
    return Path(download.value.path()).read_bytes()


def test_the_score_and_the_place_follow_the_keys(page):
    write(page, f"{OWN}#―\n")
    expect(page.locator("#score")).to_have_text("35")
    expect(page.locator("#receipt")).to_contain_text("−1 for line ends at the end · −2 discount")
    expect(page.locator("#standing")).to_contain_text("place 3, 15 behind house (20)")
    expect(page.locator("#standing")).to_contain_text("10 bytes over par (25)")
    page.fill("#golfer", "@Anna")
    expect(page.locator("#place")).to_have_text("2")


def test_a_copy_and_newer_syntax_are_told_before_a_run(page):
    write(page, RUNNER_UP.replace("text", "t"))
    expect(page.locator("#warnings")).to_contain_text("anna")
    assert LABEL not in page.inner_text("body")
    page.fill("#golfer", "anna")
    expect(page.locator("#warnings")).to_be_empty()
    write(page, "print(hash(0.5))")
    expect(page.locator("#warnings")).to_contain_text("32-bit")


def test_the_editor_adds_and_drops_nothing(page):
    typed = "if(1):\n    ['\"{ \n\t  "
    write(page, typed.replace("\t  ", ""))
    page.keyboard.press("Tab")
    page.keyboard.type("    ")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.keyboard.press("ControlOrMeta+i")
    page.get_by_role("button", name="CR", exact=True).click()
    for code in r"\xE9", "U+1F986":
        page.click("#insert")
        page.keyboard.type(f"{code}\n")
    expected = typed.encode() + b"\r\xe9" + "🦆".encode()
    assert downloaded(page) == expected
    assert page.locator(".cm-content .unseen").all_inner_texts() == ["CR", "xE9"]
    page.focus(".cm-content")
    for key in "axvv":
        page.keyboard.press(f"ControlOrMeta+{key}")
    assert downloaded(page) == expected * 2


def test_a_file_comes_back_byte_for_byte(page):
    verdicts = []
    for file in ODD_FILES:
        verdicts.append(open_file(page, file))
        assert downloaded(page) == file
        form = urlsplit(page.get_attribute("a#enter", "href"))
        fields = parse_qs(form.query)
        assert base64.b64decode(fields.pop("entry")[0], validate=True) == file
        assert form._replace(query="").geturl() == f"{ADDRESS}/issues/new"
        assert fields == {
            "template": ["entry.yml"],
            "title": ["Entry: reverse"],
            "puzzle": ["reverse"],
        }
    assert verdicts[:2] == [("pass", len(LATIN)), ("pass", 26)]


def test_a_dropped_file_is_judged_byte_for_byte(page):
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "you.py"));
            return transfer;
        }""",
        list(LATIN),
    )
    page.dispatch_event(".cm-content", "drop", {"dataTransfer": dropped})
    assert verdict(page) == ("pass", len(LATIN))
    assert downloaded(page) == LATIN


def test_a_file_that_the_page_cannot_take_costs_no_draft(page):
    write(page, "draft")
    assert open_file(page, "alert(1)", "you.js") == ("skipped", None)
    assert open_file(page, "#" * (1 << 20)) == ("invalid", None)
    assert downloaded(page) == b"draft"


def test_a_source_too_long_for_a_link_is_copied(page):
    source = f"{OWN}#{'x' * 6000}"
    open_file(page, source)
    assert "entry=" not in page.get_attribute("a#enter", "href")
    page.click("#copy-entry")
    assert base64.b64decode(page.evaluate("navigator.clipboard.readText()")) == source.encode()


def test_a_failure_shows_what_the_terminal_does(page):
    write(page, "print(input()[::-1],'')")
    page.keyboard.press("Control+Enter")
    assert verdict(page) == ("wrong", 23)
    assert "the only difference is trailing space" in page.inner_text("#result")
    assert page.locator("#result .unwanted").all_inner_texts() == ["·↵"]
    page.click("#run-all")
    expect(page.locator("#result")).to_contain_text("3 of 3 shared cases")
    assert open_file(page, "print(input());1/0")[0] == "error"
    assert "ZeroDivisionError" in page.inner_text("#result")


def test_a_stack_that_is_too_small_is_laid_to_the_browser(page):
    deep = "import sys;sys.setrecursionlimit(10**6);f=lambda n:n and sum(map(f,[n-1]));f(5000)"
    assert open_file(page, deep)[0] == "error"
    assert "A browser’s stack is small" in page.inner_text("#result")
    assert open_file(page, "1/0")[0] == "error"
    assert "A browser’s stack is small" not in page.inner_text("#result")


def test_a_wide_answer_stands_below_the_right_one(page):
    assert open_file(page, "print(input()[::-1]+'x'*99)")[0] == "wrong"
    right, own = (box.bounding_box() for box in page.locator("#result .side-by-side").all())
    assert right["x"] == own["x"]
    assert right["y"] < own["y"]


def test_a_pass_shows_standard_error_and_the_slowest_case(page):
    assert open_file(page, f"import os;os.write(2,b'<b>hum');{OWN}")[0] == "pass"
    assert "<b>hum" in page.inner_text("#result")
    assert "slowest" in page.inner_text("#result").lower()


def test_stop_ends_a_run_and_the_next_one_works(page):
    write(page, "while 1:0")
    page.click("#run")
    assert page.get_attribute("#result", "data-verdict") == "running"
    page.click("#stop")
    assert verdict(page) == ("stopped", None)
    assert open_file(page, OWN) == ("pass", len(OWN))


def test_an_input_of_ones_own_stands_beside_the_reference(page):
    write(page, "print(input()[:-4:-1])")
    page.click("#tab-input")
    page.fill("#input", "putter")
    page.keyboard.press("Control+Enter")
    assert verdict(page, "#sample")[0] == "differs"
    assert page.locator("#sample td").all_inner_texts()[1:] == ["rettup↵", "ret↵"]
    expect(page.locator("#sample.stale")).to_have_count(0)
    write(page, RECORD)
    expect(page.locator("#sample.stale")).to_have_count(1)


def test_the_free_bytes_are_taken_by_one_click(page):
    write(page, "print( input()[::-1] )  # done")
    page.click("#tab-hints")
    page.get_by_role("button", name="Take the 10 free bytes").click()
    assert downloaded(page) == RECORD.encode()


def test_guests_and_a_reload_cost_neither_the_draft_nor_the_shortest_pass(page):
    shortest = "print((input()[::-1]))"
    assert open_file(page, shortest) == ("pass", 22)
    assert open_file(page, OWN)[0] == "pass"
    page.click("#share")
    link = page.evaluate("navigator.clipboard.readText()")
    write(page, "half a thought")

    page.click("#answers summary")
    page.locator("[data-opens]").first.click()
    expect(page.locator("#guest")).to_contain_text("house’s 20")
    page.click("#run")
    assert verdict(page) == ("pass", 20)

    page.goto(link)
    page.reload()
    expect(page.locator("#unit")).to_have_text("bytes")
    assert downloaded(page) == OWN.encode()
    assert page.get_attribute("#result", "data-verdict") is None
    page.click("#leave-guest")
    assert downloaded(page) == b"half a thought"

    page.click("#tab-versions")
    page.locator("#versions li", has_text="22, your shortest pass").get_by_role("button").click()
    assert downloaded(page) == shortest.encode()
    expect(page.locator("#versions")).to_contain_text("half a thought")
