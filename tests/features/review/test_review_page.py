"""These tests show a report as Markdown and as annotations, however hostile or long it is."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from harness.board.prospect import GolferScore, Target
from harness.entry.round import RoundStanding
from harness.features.github.comment import MOST_COMMENT_CHARS, Decision, comment_body
from harness.features.github.summary import MOST_SUMMARY_BYTES, annotations, summary
from harness.features.review.findings import (
    Breakage,
    CaseFile,
    Problem,
    PuzzleChange,
    Recount,
    Review,
    Revival,
    Rival,
    RoundChange,
    RuleChange,
    StandingChange,
    Submission,
)
from harness.features.review.page import render
from harness.features.review.phrases import PROBLEMS, headline
from harness.judge.result import Failure
from harness.pages.failure import failure_block

PIECES = [
    *("@you", "#12", "<img src=x>", "</code>", "</details>", "[a](b)", "![a](b)", "**", "~~", "|"),
    *(
        "```",
        "`",
        "\n",
        "\r",
        "\n\n# ",
        "\n::error::",
        "##[error]",
        "%0A",
        "\x1b[2J",
        "\0",
        "\u202e",
    ),
    *("https://example.invalid", ":tada:", "$x$", "&#64;you", "\\", " ", "a", ","),
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)


def report_of(text, copies=1):
    """Return a report with this text in every string that a pull request could set."""
    failure = Failure(
        case=text,
        input=text,
        expected=text,
        actual=f"-{text}",
        stderr=f"-{text}",
        message=text,
        reason=text,
    )
    rival = Rival(f"solutions/{text}", text, 9)
    names = dict.fromkeys(("puzzle", "golfer", "language"), text) | {"path": f"solutions/{text}"}
    common = names | {"form": None, "packed": False, "history": [7]}
    common |= dict.fromkeys(("score", "file_bytes", "chars"), 5)
    common["target"] = Target((GolferScore(f"-{text}", 4),), 9, text, text, earns_points=False)
    entries = [
        Submission(
            **common, verdict="wrong", rank=None, failure=failure, case_to_add=CaseFile(text, "")
        ),
        Submission(
            **common, verdict="pass", rank=1, failure=None, is_record=True, old_record=rival
        ),
        Submission(
            **common,
            verdict="pass",
            rank=2,
            place=2,
            failure=None,
            next_ahead=rival,
            overtakes=(rival,),
            old_path=f"old/{text}",
            identical_to=f"solutions/{text}",
            fresh_cases=1,
        ),
    ]
    entries += [replace(entries[2], verdict="sealed", rank=None, score=None, sealed=True)]
    entries[1] = replace(entries[1], title=text, ignores_input=True)
    return Review(
        sandbox=True,
        runtimes={text: text},
        entries=entries * copies,
        **dict.fromkeys(("base", "head", "merge_base", "author", "seed"), text),
        problems=[Problem(kind, [text] * copies, text) for kind in PROBLEMS],
        deleted=[text] * copies,
        puzzles=[PuzzleChange(text, "changed", 1, 1, (text,))],
        changes_config=True,
        breaks=[Breakage(text, "wrong", 1, failure)] * copies,
        standings=[StandingChange(text, 1, 2, 3, 4)] * copies,
        board_files=[text],
        misplaced=[text],
        revives=[Revival(text, "wrong", 1)],
        recounts=[Recount(text, 2, 1)],
        rules=[RuleChange(text, text, text, text)],
        rounds=[RoundChange(text, "closed", (RoundStanding(text, 1, 1, 1),))],
        untried=[text],
        exposed=[text],
    )


def comment_of(text):
    return comment_body(Decision("refused", text), report_of(text), "digest", "run")


def headlines(text):
    """Yield one for each part of a report that can come first."""
    report = report_of(text)
    for part in ("problems", "misplaced", "entries", "rounds", "puzzles"):
        report = replace(report, **{part: []})
        yield headline(report)


class Rendered(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.prose, self._in_block = [], "", False
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(page))

    def handle_starttag(self, tag, attributes):
        if tag != "wbr":  # Long names may break.
            self.tags.append(tag)
        self._in_block |= tag == "pre"

    def handle_endtag(self, tag):
        self._in_block &= tag != "pre"

    def handle_data(self, data):
        if not self._in_block:
            self.prose += data


@settings(max_examples=25)
@given(hostile)
@example("".join(PIECES))
def test_no_text_of_a_report_comes_alive(text):
    page = comment_of(text)
    rendered = Rendered(page)
    assert rendered.tags == Rendered(comment_of("plain")).tags
    assert not re.search(r"@\w|#\d|://|:tada:", rendered.prose)
    assert not re.search(r"^\s*::|##\[", page, re.MULTILINE)
    assert page.replace("\n", "").isprintable()
    for heading, plain in zip(headlines(text), headlines("plain"), strict=True):
        assert Rendered(heading).tags == Rendered(plain).tags
        assert heading.isprintable()
    for line in annotations(report_of(text)):
        assert re.fullmatch(r"::(error|warning|notice) file=[^:,]*,title=[^:,]*::.*", line)
        assert line.isprintable()
        assert not re.search(r"##\[|%(?!25|3A|2C)", line)


def test_a_forged_case_stays_in_its_block():
    report = report_of("plain")
    tags = Rendered(render(report)).tags
    forged = CaseFile("a.toml", "```\n<img src=x>\n````\n@you")
    report.entries[0] = replace(report.entries[0], case_to_add=forged)
    assert Rendered(render(report)).tags == tags


@pytest.mark.parametrize(("text", "copies"), [("a", 250), ("@" * 9000, 1)], ids=["many", "long"])
def test_a_large_report_fits_what_github_takes(text, copies):
    report = report_of(text, copies)
    comment = comment_body(Decision("refused", text), report, "digest", "https://example.invalid")
    assert len(comment) <= MOST_COMMENT_CHARS
    assert len(summary(report).encode()) <= MOST_SUMMARY_BYTES
    assert "Not ready to merge" in comment
    assert re.search("left out for length|too long to show", comment)
    assert comment.count("<details>") == comment.count("</details>")


def test_annotations_stop_at_ten_of_a_level_and_count_the_rest():
    lines = list(annotations(report_of("a", copies=6)))
    errors = [line for line in lines if line.startswith("::error")]
    assert len(errors) == sum(line.startswith("::warning") for line in lines) == 10
    assert errors[-1] == "::error::The job summary has 39 more errors."


def test_a_difference_shows_the_lines_and_columns_around_it():
    right = "\n".join(["same"] * 20 + ["x" * 200 + "a b"])
    failure = Failure(expected=right, actual=right + " \n", message="", reason="")
    marked = [line for line in failure_block(failure).split("\n") if "▶" in line]
    assert marked == [f" ▶ 21 │ …{'x' * 41}a·b", f" ▶ 21 │ …{'x' * 41}a·b·"]
