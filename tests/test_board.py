"""The board's pages: what they say, their size, and that users' text stays text."""

import os
import posixpath
import re
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness import Puzzle, Result, Rules, make_board, render, standings
from harness.board.history import PuzzleHistory, Record
from harness.board.ranking import points
from harness.cli.board_view import show_board
from harness.entry.entry import Entry, with_content
from harness.judge.result import Failure, Judgement
from harness.pages import markdown as md
from harness.pages.chart import chart
from harness.pages.layout import slugs
from harness.puzzle.config import Config
from harness.text import visible
from tests.git_support import commit
from tests.support import FIXTURES

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NASTY = " <img src=x> **b** [l](u) ![i](u) `c` | ~~s~~ @you #1 :+1: $x$ &amp; \\ www.a.b \x1b\n# "


def result(puzzle, golfer, source, verdict="pass", language="python", reason="it is wrong"):
    """A `source` that is a number stands for one of that size."""
    data = b"x" * source if isinstance(source, int) else source.encode()
    named = Entry(f"solutions/{puzzle}/{golfer}.{language[:2]}", puzzle, golfer, language)
    failure = None if verdict == "pass" else Failure(case=reason, message=reason, reason=reason)
    return Result(with_content(named, data, Rules()), Judgement(verdict, "function", failure))


def board(results, rules=None, history=None, **settings):
    names = sorted({each.entry.puzzle for each in results})
    puzzles = [Puzzle(name, FIXTURES, rules or Rules()) for name in names]
    return make_board(Config(**settings), puzzles, results, history)


def table(board):
    return [(s.rank, s.golfer, s.points) for s in standings(board.rows, board.config)]


def inline(page):
    return [child for token in PARSER.parse(page) for child in token.children or ()]


def shown(page):
    return "".join(token.content for token in inline(page)).replace("\u200b", "")


def assert_readable(pages):
    """Each page is small enough, and the links between pages reach them all and no other."""
    linked = {"scoreboard.md"}
    for path, text in pages.items():
        assert len(text.encode()) < 500 << 10, path
        for target in re.findall(r"\]\(([^)#]+)\)", text):
            linked.add(posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))))
    assert {path for path in linked if not path.startswith("solutions/")} == set(pages)


def test_the_golden_board(repo):
    """After a change that is meant, run this with UPDATE_GOLDEN=1 and read the diff."""
    repo.puzzle(rules='title = "Reverse"\n[par]\npython = 20\njavascript = 30')
    repo.puzzle("unsolved")
    repo.write("cases/reverse/README.md", "Reverse a line.")
    packed = 'exec(bytes("牰湩⡴湩異⡴嬩㨺ㄭ⥝","u16")[2:])'
    steps = [
        {"zed.py": "print( input()[::-1] )", "cy.py": packed},
        {"ann.py": "print(input()[::-1])\n"},
        {"zed.py": "lambda s:s[::-1]"},
        {"ann.short.py": "lambda t:t[::-1]", "dee.py": "print(input())", "eve.txt": "?"},
    ]
    for step in steps:
        commit(repo, {f"solutions/reverse/{name}": source for name, source in step.items()})
    printed = repo.golf("score").stdout
    made = {
        "scoreboard.md": repo.read("scoreboard.md"),
        "chart.svg": repo.read("scoreboard/charts/reverse.python.svg"),
        "terminal.txt": printed,
    }
    for name, text in made.items():
        golden = FIXTURES / "board" / name
        if os.environ.get("UPDATE_GOLDEN"):
            golden.write_text(text, encoding="utf-8")
        assert text == golden.read_text(encoding="utf-8")
    assert " \n" not in printed


@pytest.mark.parametrize(
    ("score", "best", "relative", "championship"),
    [
        *((100, 100, 1000, 2400), (3, 2, 667, 2497), (3, 1, 333, 2497), (16, 1, 63, 2484)),
        *((0, 0, 1000, 2500), (9, 0, 0, 2491), (2499, 2499, 1000, 1), (4000, 2000, 500, 1)),
    ],
)
def test_points(score, best, relative, championship):
    assert (points(score, best), points(score, best, "championship")) == (relative, championship)


def test_standings_count_each_golfers_best_in_the_chosen_languages():
    results = [
        *(result("a", "ann", 50), result("a", "ANN", 70), result("a", "bob", 100)),
        *(result("b", "bob", 10), result("b", "ann", 20), result("b", "cy", 1, "wrong")),
        result("b", "cy", 5, language="javascript"),
    ]
    assert table(board(results)) == [(1, "ann", 1500), (1, "bob", 1500)]
    assert "**ann** and **bob** share the lead" in render(board(results))["scoreboard.md"]
    assert table(board(results, standings=("python", "javascript")))[2] == (3, "cy", 1000)
    assert table(board(results, standings=("javascript",))) == [(1, "cy", 1000)]
    assert table(board(results, points="championship")) == [(1, "ann", 4930), (2, "bob", 4890)]


def test_the_points_rule_comes_from_the_repository(repo):
    repo.puzzle()
    repo.write("golf.toml", 'points = "championship"')
    repo.write("solutions/reverse/ann.py", "lambda s:s[::-1]")
    assert "2484" in repo.golf("score").stdout
    assert "| 1 | ann | 2,484 |" in repo.read("scoreboard.md")


def test_each_language_has_its_own_ranking_and_par():
    results = [result("a", "ann", 50), result("a", "bob", 40, language="javascript")]
    page = render(board(results, Rules(par={"python": 60, "javascript": 35})))["scoreboard.md"]
    assert "**Python**: 50 bytes to beat. Par is 60, and the leader is 10 under." in page
    assert "**JavaScript**: 40 bytes to beat. Par is 35, and the leader is 5 over." in page
    assert "| 1 | ann | [ann" in page
    assert "| 1 | bob | [bob" in page


@pytest.mark.parametrize("puzzles", [1, 31])
def test_skipped_entries_are_called_not_judged_on_the_front_page(puzzles):
    results = [result(f"p{n}", "ann", 50) for n in range(puzzles)]
    pages = render(board([*results, result("p0", "bob", 9, "skipped", "powershell")]))
    assert re.search("1 entry was not judged.* lacks PowerShell", pages["scoreboard.md"])
    assert "do not pass" not in "".join(pages.values())
    assert_readable(pages)


@given(st.text(st.sampled_from(NASTY + "_-=.()1é\0\u202e") | st.characters(), min_size=1))
@example(NASTY)
def test_any_text_stays_text_in_a_table_and_in_emphasis(words):
    page = md.table(["A", "B"], [[md.text(words), f"**{md.text(words)}**"]])
    assert shown(page) == f"AB{visible(words) * 2}"
    assert {token.type for token in inline(page)} == {"text", "strong_open", "strong_close"}


CELLS = st.sampled_from(["", "1e3", "007", "+2", "True", "ツ👍", "a  b", 0, 1000])


@given(st.lists(st.tuples(CELLS, CELLS), max_size=3), st.booleans())
def test_a_table_keeps_its_cells_and_ignores_their_widths(rows, has_wcwidth):
    widths = SimpleNamespace(wcswidth=lambda text: len(text.encode())) if has_wcwidth else None
    with patch.multiple("tabulate", wcwidth=widths, WIDE_CHARS_MODE=has_wcwidth):
        drawn = md.table(["A", ">B"], rows)
    assert drawn.split("\n") == ["| A | B |", "|:---|---:|", *(f"| {a} | {b} |" for a, b in rows)]
    assert md.quick_table(["A", ">B"], rows) == drawn


@pytest.mark.parametrize("others", [0, 31], ids=["one page", "split"])
def test_names_sources_and_reasons_stay_text(others):
    def pages_with(words):
        results = [
            *(result(f"p{n}", "ann", 9) for n in range(others)),
            *(
                result(f"q{words}", words, f"````\n</details>{words}"),
                result(f"q{words}", "b", 900),
            ),
            result(f"q{words}", f"{words}!", 1, "wrong", reason=words),
        ]
        records = Record("python", words, 999, 1), Record("python", words, 99, 2)
        history = {f"q{words}": PuzzleHistory(records=records)}
        return render(board(results, Rules(title=words), history))

    def structure(page):
        tokens = [*PARSER.parse(page), *inline(page)]
        return [token.type for token in tokens if token.type != "text"]

    for words in NASTY[:45], NASTY[45:]:
        pages = pages_with(words)
        assert visible(words).strip() in shown(pages["scoreboard.md"])
        for (path, page), plain in zip(pages.items(), pages_with("a").values(), strict=True):
            assert re.fullmatch(r"[-a-z0-9_./]+", path)
            assert "\x1b" not in page
            if path.endswith(".svg"):
                tags = [[node.tag for node in ElementTree.XML(svg).iter()] for svg in (page, plain)]
                assert tags[0] == tags[1]
            else:
                assert structure(page) == structure(plain), path
                text = "\n".join(token.content for token in inline(page))
                assert not re.search(r"@you|(?<!\S)#1|:\+1:|www\.a", text), path


def test_a_long_run_of_records_keeps_its_ends():
    records = [Record("python", f"g{n}", 500 - n, n) for n in range(100)]
    words = list(ElementTree.XML(chart(records, par=450)).itertext())
    assert {"g0", "… 85 more records …", "g86", "g99", "401 (−1)", "par 450"} <= set(words)
    assert "g85" not in words


@given(st.lists(st.text("aA-. 2é/", max_size=4)))
def test_page_names_are_distinct_whatever_the_letter_case(names):
    assert len({slug.lower() for slug in slugs(names).values()}) == len(set(names))


def test_a_large_board_shows_where_each_golfer_loses_most(capsys):
    results = [result(f"t{n:03}", "ann", 100) for n in range(400)]
    results += [result(f"t{n:03}", "bob", 100 + n) for n in range(399)]
    results += [result(f"t{n:03}", "cy", 1, "wrong") for n in range(400)]
    large = board(results)
    pages = render(large)
    assert_readable(pages)
    assert "t398 +398, t397 +397" in shown(pages["scoreboard.md"])
    assert shown(pages["scoreboard/golfers/bob.md"]).endswith("Solved only by otherst399")
    assert "(../../solutions/t007/bob.py)" in pages["scoreboard/puzzles/t007.md"]
    show_board(large)
    printed = capsys.readouterr().out
    assert "400 puzzles, 1,199 entries: 799 pass, 400 wrong" in printed
    assert "t398 +398" in printed
    assert "and 390 more" in printed
    assert printed.count("\n") < 50


@pytest.mark.parametrize(
    ("puzzles", "golfers", "name"), [(4000, 2, ""), (1, 4000, "&" * 30), (30, 10, "&" * 240)]
)
def test_no_page_is_too_large_and_no_entry_is_lost(puzzles, golfers, name):
    results = [
        result(f"p{p}{name}", f"g{g}{name}", 100 + g, "wrong" if g % 3 == 2 else "pass")
        for p in range(puzzles)
        for g in range(golfers)
    ]
    pages = render(board(results))
    assert_readable(pages)
    listed = {unquote(path) for path in re.findall(r"solutions/p[^)\]]*(?=\))", str(pages))}
    assert listed == {each.entry.path for each in results}
    for page in pages.values():
        assert all("|---" in t or "|:---" in t for t in page.split("\n\n") if t.startswith("|"))
