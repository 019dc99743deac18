import re

import pytest

from harness.features.site.statement import read_statement
from harness.notices import listening
from harness.repository import Repository
from tests.features.site.clubhouse import HOSTILE_STATEMENT, PIXEL, STATEMENT, SVG

FILES_AT = "https://github.com/owner/contest/blob/HEAD"


@pytest.fixture
def rendered(repo):
    def render(text, files_at=FILES_AT):
        repo.puzzle()
        repo.write("cases/reverse/README.md", text)
        return read_statement(Repository(repo.root).puzzle("reverse"), ["bars"], files_at)

    return render


def test_a_statement_keeps_its_shape_below_the_title(rendered):
    statement = rendered("\ufeff" + STATEMENT.replace("\n", "\r\n"))
    assert statement.blurb == "Print a line backwards."
    assert re.findall(r"<(h\d)>(\w+)", statement.html) == [("h2", "Examples")]
    assert '<td style="text-align:right"><code>ba</code>' in statement.html


def test_links_lead_to_github_or_to_another_puzzle(rendered):
    assert re.findall('href="(.*?)"', rendered(STATEMENT).html) == [
        f"{FILES_AT}/cases/reverse/cases.json",
        "../bars/index.html",
    ]
    assert re.findall('href="(.*?)"', rendered(STATEMENT, None).html) == ["../bars/index.html"]


def test_the_section_on_entering_from_a_terminal_is_left_out(rendered):
    assert "Enter" not in rendered("Go.\n\n## Enter\n\nRun `make check FILE=you.py`.\n").html
    assert "the maze" in rendered("Go.\n\n## Enter\n\nEnter the maze.\n").html


def test_nothing_in_a_statement_runs_or_poses_as_the_page(repo, rendered):
    repo.write("cases/reverse/art/drawing.svg", SVG)
    repo.write("cases/reverse/pixel.gif", PIXEL)
    links = '[a](data:text/html,x) <a href=" jav&#x61;script:x">b</a> <a href="http://[">c</a>'
    statement = rendered(HOSTILE_STATEMENT + links)
    assert set(re.findall(r"<(\w+)", statement.html)) == {"p", "a", "div", "img"}
    assert set(re.findall(r' ([\w-]+)="', statement.html)) == {"alt", "src", "href", "rel"}
    assert re.findall('href="(.*?)"', statement.html) == ["https://example.invalid/c.png"]
    [(address, data)] = statement.pictures.items()
    assert data == PIXEL
    inlined, copied = re.findall('src="(.*?)"', statement.html)
    assert inlined.startswith("data:image/svg+xml;base64,")
    assert copied == address


@pytest.mark.parametrize(
    "address",
    [
        "../../private.png",
        "link.png",
        "%2e%2e/%2e%2e/private.png",
        "page.html",
        "no.png",
        "a%00.png",
    ],
)
def test_a_picture_from_elsewhere_is_left_out_with_a_notice(repo, rendered, address):
    private = repo.write("private.png", PIXEL)
    repo.write("cases/reverse/page.html", "<script></script>").with_name("link.png").symlink_to(
        private
    )
    notices = []
    with listening(notices.append):
        statement = rendered(f"![secret]({address})")
    assert (statement.pictures, statement.html) == ({}, '<p><img alt="secret"></p>\n')
    assert len(notices) == 1
