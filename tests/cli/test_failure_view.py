"""How a failure is explained in a terminal."""

import io
import json
import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from harness.cli import failure_view
from harness.judge.result import ACTUAL_KEPT, Failure

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)
GRIDS = st.builds(lambda h, w, c: [[c] * w] * h, *[st.integers(1, 60)] * 2, st.integers(-9, 20))


def shown(expected, actual, given_input="in", colours=None, **more):
    failure = Failure(
        case="edge", input=given_input, expected=expected, actual=actual, reason="",
        **{"message": "the message"} | more,
    )  # fmt: skip
    console = Console(
        file=io.StringIO(), width=80, force_terminal=bool(colours), color_system=colours,
        no_color=False, markup=False, highlight=False,
    )  # fmt: skip
    with mock.patch.object(failure_view, "out", console):
        console.print(failure_view.failure_view(failure))
    return re.sub(" +\n", "\n", console.file.getvalue())


def call(expected, actual, args=(1,), **more):
    texts = (json.dumps(value, separators=(",", ":")) for value in (expected, actual, args))
    return shown(*texts, kind="args", **more)


def test_a_grid_is_drawn_beside_the_expected_one():
    assert call([[1, 0], [2, 3]], [[True, 0.0], [2, 4]], [[[7, 8]]]).split("\n") == [
        "  case   edge",
        "",
        "      input 1 × 2",
        "    0  7 8",
        "",
        "      expected 2 × 2   actual 2 × 2",
        "    0  1 0              1 0",
        "  ▶ 1  2*3              2*4",
        "      1 cell differs (*)",
        "",
        "  the message",
        "",
    ]


def test_cells_that_only_one_grid_has_are_marked():
    text = call([[1, 2], [3, 4]], [[1, 2, 5], [3], [None, 1.5]])
    assert "actual 3 × 1 to 3" in text
    assert [line.split()[2:] for line in text.split("\n") if "▶" in line] == [
        ["1", "2", "1", "2*5"],
        ["3*4", "3"],
        ["*?*?"],
    ]
    assert "? is not a small whole number" in text


def test_the_largest_grids_fit_side_by_side_in_80_columns():
    expected = [[(x * y) % 9 for x in range(30)] for y in range(30)]
    actual = [row[:] for row in expected]
    actual[20][29] = 9

    lines = call(expected, actual).split("\n")

    rows = [line.split()[-2:] for line in lines if re.search(r"\d{30}", line)]
    assert rows == [
        ["".join(map(str, row)) for row in pair] for pair in zip(expected, actual, strict=True)
    ]
    [at] = [number for number, line in enumerate(lines) if "▶" in line]
    assert [lines[at][found.start()] for found in re.finditer(r"\^", lines[at + 1])] == ["4", "9"]


@pytest.mark.parametrize("stray", [10, -1])
def test_a_stray_number_does_not_crowd_out_the_other_differences(stray):
    text = call([[1] * 30] * 2, [[1] * 29 + [stray], [2] + [1] * 29])
    assert "1" * 29 + "?" in text and "2" + "1" * 29 in text and "? is not a digit" in text


def test_a_row_is_marked_even_if_its_difference_is_out_of_view():
    text = call([[1] * 99] * 2, [[2] + [1] * 98, [1] * 98 + [2]])
    assert text.count("▶") == 2


def test_a_grid_too_large_is_shown_around_its_first_difference():
    actual = [[0] * 100 for _ in range(100)]
    actual[70][80] = 7
    text = call([[0] * 100] * 100, actual)
    assert "070" in text and "showing rows 50 to 89" in text and "showing columns" in text


@pytest.mark.parametrize("colours", ["standard", "256", "truecolor"])
def test_colour_tells_values_apart_and_only_differing_cells_stand_out(colours):
    text = call([[1, 3, 4]], [[1, 3, 8]], colours=colours)
    cells = re.findall(r"\x1b\[([\d;]+)m([ *]\d)\x1b", text)
    assert [cell for style, cell in cells if style.startswith("1;4;")] == ["*4", "*8"]
    assert len({style for style, cell in cells if cell in (" 1", " 3")}) == 2


def test_what_is_no_grid_is_shown_under_the_expected_grid():
    assert "actual [1,2]" in call([[1, 2]], [1, 2])
    assert "actual" not in shown("[[1]]", "", "[1]", kind="args")


def test_only_real_differences_between_values_are_marked():
    expected = {"flag": True, "number": 2, "words": "a long enough text", "last": "x y"}
    actual = {"last": "x  y", "words": "a long enough text", "number": 2.0, "flag": 1}
    [marked] = [line for line in call(expected, actual).split("\n") if "▶" in line]
    assert marked.split()[2:] == ['"last":"x·y"', '"last":"x··y"']


def test_a_final_newline_in_a_returned_string_shows():
    assert "b↵" in call("a\nb", "a\nb\n")


@settings(max_examples=60)
@given(JSON | GRIDS, JSON | GRIDS | st.lists(st.lists(JSON, max_size=3), max_size=3))
def test_any_result_fits_the_terminal_and_stays_text(expected, actual):
    for line in call(expected, actual, [actual]).split("\n"):
        assert line.isprintable() and cell_len(line) <= 80


def test_the_traceback_comes_after_the_case_the_outputs_and_the_difference():
    text = shown("right", "wrong", "question", stderr="Traceback\nEOFError")
    parts = ["edge", "question", "right", "wrong", "the message", "EOFError"]
    assert sorted(parts, key=text.index) == parts


@pytest.mark.parametrize(
    ("expected", "actual", "signs"),
    [
        ("a \nb", "a\t\r\nb", ["a·↵", "a→␍↵"]),
        ("―", "—", ["<U+2015>", "<U+2014>"]),
        ("a b", "a·b", ["a·b", "a<U+00B7>b"]),
        ("a", "\u200b[bold]a", ["<U+200B>[bold]a"]),
        ("a", "", ["(nothing)"]),
    ],
)
def test_nothing_stays_invisible(expected, actual, signs):
    text = shown(expected, actual)
    assert [sign for sign in signs if sign in text] == signs


def test_control_characters_never_reach_the_terminal():
    evil = "\x1b]0;title\x07\x9b2J\u202e"
    assert shown("a", evil, evil, stderr=evil, message=evil).replace("\n", "").isprintable()


def test_long_output_is_shown_around_its_first_difference():
    lines = ["x" * 200] * 100
    text = shown("\n".join(lines), "\n".join([*lines[:70], "x" * 150 + "!", *lines[71:]]))
    [marked] = [line for line in text.split("\n") if "▶" in line]
    assert marked.split()[1] == "71" and "x!" in marked
    assert text.count("\n") < 25


def test_the_cut_in_a_long_output_is_not_taken_for_the_difference():
    text = shown("x" * (ACTUAL_KEPT + 9), "x" * ACTUAL_KEPT)
    assert "▶" not in text and "those are right" in text
