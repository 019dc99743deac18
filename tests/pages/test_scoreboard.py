"""The board's pages: what they say, their size, and that users' text stays text."""

import os
import posixpath
import re
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness.board.board import make_board
from harness.board.history import PuzzleHistory, Record
from harness.board.ranking import Past, points, standings
from harness.cli.board_view import show_board
from harness.entry.entry import Entry, with_content
from harness.features.score.disk import introduced, pages_of
from harness.judge.cache import Cache
from harness.judge.result import Failure, Judgement, Result
from harness.pages import markdown as md
from harness.pages.layout import slugs
from harness.pages.pictures import chart
from harness.pages.scoreboard import render
from harness.puzzle.config import Config
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.rules import Count, Rules
from harness.repository import Repository
from harness.text import visible
from tests.git_support import commit
from tests.support import FIXTURES

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SCORECARD = "scoreboard/charts/scorecard.svg"
NASTY = " <img src=x> **b** [l](u) ![i](u) `c` | ~~s~~ @you #1 :+1: $x$ &amp; \\ www.a.b \x1b\n# "


def result(puzzle, name, source, verdict="pass", language="python", reason="no", rules=None):
    """A `source` that is a number stands for one of that size."""
    data = b"x" * source if isinstance(source, int) else source.encode()
    golfer = name.removesuffix(".idea")
    named = Entry(f"solutions/{puzzle}/{name}.{language[:2]}", puzzle, golfer, language)
    failure = None if verdict == "pass" else Failure(case=reason, message=reason, reason=reason)
    obstacle = "runtime" if verdict == "skipped" else None
    return Result(
        with_content(named, data, rules or Rules()),
        Judgement(verdict, "function", failure, obstacle=obstacle),
    )


def board(results, rules=None, history=None, **settings):
    names = sorted({each.entry.puzzle for each in results})
    puzzles = [Puzzle(name, FIXTURES / "board", rules or Rules()) for name in names]
    return introduced(make_board(Config(**settings), puzzles, results, history), FIXTURES / "board")


def table(board):
    return [(s.rank, s.golfer, s.points) for s in standings(board.rows, board.config)]


def inline(page):
    return [child for token in PARSER.parse(page) for child in token.children or ()]


def shown(page):
    words = (token.content for token in inline(page) if token.type != "html_inline")
    return "".join(words).replace("\u200b", "").replace("\xa0", " ")


def rows(page, puzzle):
    """The lines of a puzzle's tables."""
    section = page.partition(f"## {puzzle}\n")[2].partition("\n## ")[0]
    return [line for line in section.split("\n") if line.startswith("| ") and "Golfer" not in line]


def outside_folds(page):
    return re.sub("<details>.*?</details>", "", page, flags=re.DOTALL)


def words_in(picture):
    return [text.text for text in ElementTree.XML(picture).iterfind(".//{*}text")]


def assert_readable(pages):
    """Each page is small enough, and the links between pages reach them all and no other."""
    linked = {"scoreboard.md"}
    for path, text in pages.items():
        assert len(text.encode()) < 500 << 10, path
        for target in re.findall(r'(?:\]\(|src=")([^)#"]+)', text):
            linked.add(posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))))
    assert {path for path in linked if not path.startswith("solutions/")} == set(pages)


def test_the_golden_board(repo):
    """After a change that is meant, run this with UPDATE_GOLDEN=1 and read the diff."""
    repo.puzzle(rules='title = "Reverse"\n[par]\npython = 20\njavascript = 30')
    repo.puzzle("unsolved")
    repo.write("golf.toml", 'name = "Friday golf"')
    repo.write("docs/rules.md", "Be kind.")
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
        "scorecard.svg": repo.read("scoreboard/charts/scorecard.svg"),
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


def test_a_golfers_best_entry_holds_the_place_and_other_ideas_fold_under_it():
    results = [result("a", "ann.idea", 50), result("a", "Ann", 60), result("a", "bob", 70)]
    made = board(results)
    first, second = rows(render(made)["scoreboard.md"], "a")

    assert re.fullmatch(r"\| 🥇 .*<details>.*2 ideas.*ann.idea.py.*Ann.py\) 60.* \| 50 \|", first)
    assert re.fullmatch(r"\| 🥈 .*bob.*20&nbsp;behind.* \| 70 \|", second)
    assert [row.rank for row in made.rows] == [1, 2, 3]


@pytest.mark.parametrize(
    ("arrivals", "told"),
    [((2, 1), ["tied, and was first", "tied, bob was first"]), ((1, 1), ["tied ·", "tied ·"])],
)
def test_a_tie_shares_the_place_and_says_who_was_first_if_one_was(arrivals, told, capsys):
    results = [result("a", "ann", 50), result("a", "bob", 50), result("a", "cy", 51)]
    pasts = {each.entry.path: Past(step) for each, step in zip(results, arrivals, strict=False)}
    made = board(results, history={"a": PuzzleHistory(pasts)})
    page = render(made)["scoreboard.md"]
    show_board(made)

    assert [line[2] for line in rows(page, "a")] == ["🥇", "🥇", "🥉"]
    assert all(words in line for words, line in zip(told, rows(page, "a"), strict=False))
    assert re.findall(r"^\| (=?\d) \| \w", page, re.MULTILINE) == ["=1", "=1", "3"]
    assert "+0" not in page + capsys.readouterr().out


def test_the_scorecard_has_par_medals_points_and_what_is_unplayed():
    results = [result("a", golfer, 50 + n) for n, golfer in enumerate(["ann", "bob", "cy", "dee"])]
    pages = render(board([*results, result("b", "bob", 9)], Rules(par={"python": 60})))

    assert rows(pages["scoreboard.md"], "Scorecard") == [
        "| 1 | bob | 1,980 | 🥇&nbsp;1 🥈&nbsp;1 |  |",
        "| 2 | ann | 1,000 | 🥇&nbsp;1 | 1 |",
        "| 3 | cy | 962 | 🥉&nbsp;1 | 1 |",
        "| 4 | dee | 943 |  | 1 |",
    ]
    assert "|" not in outside_folds(pages["scoreboard.md"]).partition("## Bytes to gain")[0]
    chips = [rect.get("class") for rect in ElementTree.XML(pages[SCORECARD]).iterfind("{*}rect")]
    assert " ".join(chips[1:]) == "silver gold gold unplayed bronze unplayed played unplayed"
    assert {"Par", "60", "bob", "1,980", "51", "9"} <= set(words_in(pages[SCORECARD]))


def test_only_what_says_something_is_shown():
    plain = render(board([result("a", "ann", "abc")]))["scoreboard.md"]
    wide = render(board([result("a", "ann", "abé")]))["scoreboard.md"]
    rules = Rules(count=Count(unit="chars"))
    by_chars = render(board([result("a", "ann", "abé", rules=rules)], rules))["scoreboard.md"]

    assert not re.search("Par|haracters|behind|not played|(?i:same as)", plain)
    assert re.search(r"3&nbsp;characters.* \| 4 \|", wide)
    assert "3 characters to beat" in by_chars
    assert "| Golfer | Characters |" in by_chars
    assert not re.search("(?i)bytes", by_chars)


@pytest.mark.parametrize(
    ("source", "can_be_copied"),
    [
        *(
            (text, True)
            for text in ("if 1:\n\tprint('ツ👍```') ", "\n\n a", "'&amp;<b>\U0001fae9\U00031350'")
        ),
        *((f"print('{char}')", False) for char in "\x1f\0\r\x7f\xa0\u200d\u2028\ufeff"),
        *(("#coding:l1\nprint('é')", False), ("x" * 2001, False)),
        ('exec(bytes("牰湩⡴湩異⡴嬩㨺ㄭ⥝","u16")[2:])', True),
        ('exec(bytes("牰湩⡴\u2031⤠","u16")[2:])#\x01', False),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_source_can_be_copied_or_says_that_it_cannot(source, can_be_copied):
    page = render(board([result("a", "ann", source)]))["scoreboard.md"]
    [block] = [token.content for token in PARSER.parse(page) if token.type == "fence"]

    assert ("can't be copied" in page) != can_be_copied
    assert block == f"{source}\n" if can_be_copied else "[the file](solutions/a/ann.py)" in page


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("https://example.com/a_(b)?c=d&e#f", "https://example.com/a_%28b%29?c=d&e#f"),
        ("http://example.com/)![x](y", "http://example.com/%29%21%5Bx%5D%28y"),
        *(("javascript:alert(1)", None), ("A book, page 7", None), ("https://a b", None)),
    ],
)
def test_a_puzzles_source_is_a_link_only_if_it_is_a_web_address(source, address):
    page = render(board([result("a", "ann", 9)], Rules(source=source)))["scoreboard.md"]
    [line] = [line for line in page.split("\n") if line.startswith("Source: ")]

    assert [t.attrs["href"] for t in inline(line) if t.type == "link_open"] == [address] * bool(
        address
    )
    assert address or source in shown(line)


def test_the_points_rule_comes_from_the_repository(repo):
    repo.puzzle()
    repo.write("golf.toml", 'points = "championship"')
    repo.write("solutions/reverse/ann.py", "lambda s:s[::-1]")
    assert "2484" in repo.golf("score").stdout
    assert "| 1 | ann | 2,484 |" in repo.read("scoreboard.md")


def test_a_kept_board_is_drawn_anew_whatever_changes(repo, tmp_path):
    repo.puzzle()
    repo.write("solutions/reverse/ann.py", "lambda s:s[::-1]")
    changes = [
        ("solutions/reverse/ann.py", "lambda t:t[::-1]", "t[::-1]"),
        ("cases/reverse/README.md", "Reverse it.", "Read the statement"),
        ("cases/reverse/puzzle.toml", "par.python = 77", "Par is 77"),
        ("cases/reverse/checker.py", "def check(*_): pass", "checker"),
        ("docs/rules.md", "Be kind.", "(docs/rules.md)"),
        ("golf.toml", 'name = "Friday golf"', "# Friday golf"),
        ("golf.toml", 'name = "Donaudampfschiffgolf"', "# Donaudampfschiffgolf\n"),
        ("solutions/reverse/ann.more.py", "lambda s: s[::-1]", "1 more idea"),
    ]
    with closing(Cache(tmp_path / "pages")) as cache:

        def page():
            found = Repository(repo.root)
            results = [Result(entry, Judgement("pass", "function")) for entry in found.entries()]
            made = introduced(make_board(found.config, found.puzzles(), results), repo.root)
            assert pages_of(made, cache) == pages_of(made, cache) == render(made)
            return pages_of(made, cache)["scoreboard.md"]

        before = page()
        for path, content, sign in changes:
            repo.write(path, content)
            assert sign not in before
            assert sign in (before := page())


def test_each_language_has_its_own_ranking_and_par():
    results = [result("a", "ann", 50), result("a", "bob", 40, language="javascript")]
    page = render(board(results, Rules(par={"python": 60, "javascript": 35})))["scoreboard.md"]
    assert "**Python**: 50 bytes to beat. Par is 60, and the leader is 10 under." in page
    assert "**JavaScript**: 40 bytes to beat. Par is 35, and the leader is 5 over." in page
    assert "| 🥇 | [ann]" in page
    assert "| 🥇 | [bob]" in page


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
    assert shown(page) == f"AB{visible(words) * 2}".replace("\xa0", " ")
    assert {token.type for token in inline(page)} == {"text", "strong_open", "strong_close"}


CELLS = st.sampled_from(["", "1e3", "007", "+2", "True", "ツ👍", "a  b", 0, 1000])


@given(st.lists(st.tuples(CELLS, CELLS), max_size=3), st.booleans())
def test_a_table_keeps_its_cells_and_ignores_their_widths(rows, has_wcwidth):
    widths = SimpleNamespace(wcswidth=lambda text: len(text.encode())) if has_wcwidth else None
    with patch.multiple("tabulate", wcwidth=widths, WIDE_CHARS_MODE=has_wcwidth):
        drawn = md.table(["A", ">B"], rows)
    assert drawn.split("\n") == ["| A | B |", "|:---|---:|", *(f"| {a} | {b} |" for a, b in rows)]


@pytest.mark.parametrize("others", [0, 31], ids=["one page", "split"])
def test_names_sources_and_reasons_stay_text(others):
    def pages_with(words):
        results = [
            *(result(f"p{n}", "ann", 9) for n in range(others)),
            *(
                result(f"q{words}", words, f"````\n</details>\x1b{words}"),
                result(f"q{words}", "b", 900),
            ),
            result(f"q{words}", f"{words}!", 1, "wrong", reason=words),
        ]
        first, copy = result(f"q{words}", f"{words}?", 950), result(f"q{words}", "c", 950)
        records = Record("python", words, 999, 1), Record("python", words, 99, 2)
        pasts = {first.entry.path: Past(1), copy.entry.path: Past(2, (), first.entry.path)}
        history = {f"q{words}": PuzzleHistory(pasts, records)}
        rules = Rules(title=words, source=words, function=words)
        return render(board([*results, first, copy], rules, history, name=words))

    def structure(page):
        tokens = [*PARSER.parse(page), *inline(page)]
        return [token.type for token in tokens if token.type != "text" and token.content != "<wbr>"]

    for words in NASTY[:45], NASTY[45:]:
        harmless = "a.a" if "." in words else "a"  # What follows a dot is a label.
        pages = pages_with(words)
        assert visible(words).strip() in shown(pages["scoreboard.md"])
        for (path, page), plain in zip(pages.items(), pages_with(harmless).values(), strict=True):
            assert re.fullmatch(r"[-a-z0-9_./]+", path)
            assert "\x1b" not in page
            if path.endswith(".svg"):
                tags = [[node.tag for node in ElementTree.XML(svg).iter()] for svg in (page, plain)]
                assert tags[0] == tags[1]
            else:
                assert structure(page) == structure(plain), path
                text = "\n".join(token.content for token in inline(page))
                assert not re.search(r"@you|(?<!\S)#1|:\+1:|www\.a", text), path


@pytest.mark.parametrize("others", [0, 31], ids=["one page", "split"])
def test_no_label_shows_outside_a_fold(others, capsys):
    results = [result(f"p{n}", "ann", 9) for n in range(others)]
    results += [result("a", f"{name}.idea", 9 + n) for n, name in enumerate(["ann", "bob", "cy"])]
    results += [result("a", "dee", 20), result("a", "eve.idea", 1, "wrong")]
    copy = Past(2, copy_of="solutions/a/ann.idea.py")
    pasts = {"solutions/a/cy.idea.py": copy, "solutions/a/dee.py": copy}
    made = board(results, history={"a": PuzzleHistory(pasts)})
    pages = "".join(render(made).values())
    show_board(made, with_every_entry=False)

    assert pages.count(".idea.py)") == 4
    assert "idea" not in outside_folds(pages)
    assert re.findall(r"\w+\.idea", capsys.readouterr().out) == ["eve.idea"], "it must be mended"


def test_the_usual_counting_is_stated_once(repo):
    for name in "abc":
        repo.puzzle(name)
    repo.puzzle("odd", rules="count.unit = 'chars'")
    found = Repository(repo.root)
    made = introduced(make_board(found.config, found.puzzles(), []), repo.root)
    page = render(made)["scoreboard.md"]
    assert (page.count("―"), page.count("Fewest characters")) == (1, 1)


def test_an_unjudged_entry_blames_the_checker_and_hides_no_other(capsys):
    made = board([result("a", "ann", 9), result("a", "bob", 8, "unjudged", reason="checker.py")])
    page = render(made)["scoreboard.md"]
    show_board(made)

    assert "1 entry was not judged, because a puzzle's checker failed" in page
    assert "**9** ann" in page
    assert "do not pass" not in page
    assert re.search("ann.py +9.*unjudged.*checker.py", capsys.readouterr().out, re.DOTALL)


def test_ordinary_text_stays_as_typed_and_huge_text_is_cut(capsys):
    title = "Mot\xa0: 謎\u3000々 می\u200cخواهم 👩\u200d💻"
    pages = render(board([result("a", "ann", 9)], Rules(title=title)))
    assert f"## {title}" in pages["scoreboard.md"].replace("&#58;&#8203;", ":")
    assert "<U+" not in "".join(pages.values()).replace("&#60;", "<").replace("&lt;", "<")

    huge = "x" * 100_000
    made = board(
        [result("a", "b", 9), result("a", "c", 1, "wrong", reason=huge)], Rules(title=huge)
    )
    show_board(made)
    assert len(capsys.readouterr().out) + len(render(made)["scoreboard.md"]) < 6000


def test_a_long_run_of_records_keeps_its_ends():
    records = [Record("python", f"g{n}", 500 - n, n) for n in range(100)]
    words = words_in(chart(records, par=450))
    assert {"g0", "… 89 more records …", "g90", "g99", "401", "−1", "par 450"} <= set(words)
    assert "g89" not in words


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
    assert "to playt399In the leadt000Bytes to gain" in shown(pages["scoreboard/golfers/bob.md"])
    assert re.search(r"bob.* \| 🥇&nbsp;1 🥈&nbsp;398 \| 1 \|", pages["scoreboard.md"])
    assert {"400 puzzles", "400", "398"} <= set(words_in(pages[SCORECARD]))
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


def test_a_golfer_with_more_ideas_than_a_page_holds_loses_none():
    paths = [f"solutions/a/ann.{n}{'&' * 200}.py" for n in range(600)]
    passed = Judgement("pass", "program")
    entries = [with_content(Entry(path, "a", "ann", "python"), b"x", Rules()) for path in paths]
    pages = render(board([Result(entry, passed) for entry in entries]))
    assert_readable(pages)
    assert set(map(unquote, re.findall(r"solutions/a[^)]*", str(pages)))) == set(paths)
