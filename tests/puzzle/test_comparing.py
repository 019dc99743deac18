import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge.trial import divide
from harness.puzzle.compare import Compare
from harness.puzzle.difference import of_texts, of_values
from harness.puzzle.kinds import Case
from harness.run.facts import HASH_SEEDS

EXACT = Compare()

texts = st.text("ab \n―", max_size=8)


@given(texts, texts)
def test_only_one_final_newline_is_forgiven(expected, extra):
    assert EXACT.same_text(expected, expected + extra) == (extra in ("", "\n"))


@given(texts, texts)
def test_the_difference_is_where_the_outputs_first_part(expected, actual):
    if EXACT.same_text(expected, actual):
        return
    found = re.match(r"line (\d+), column (\d+)", of_texts(expected, actual, EXACT).message)
    wanted, got = (text.split("\n") for text in (expected, actual.removesuffix("\n")))
    line, column = int(found[1]) - 1, int(found[2]) - 1
    assert wanted[:line] == got[:line]
    assert wanted[line][:column] == got[line][:column]
    rest = ["\n".join(lines[line:])[column:][:1] for lines in (wanted, got)]
    assert rest[0] != rest[1]


@pytest.mark.parametrize(
    ("expected", "actual", "words"),
    [
        ("a \nb ", "a\nb\n", "only difference is trailing space"),
        ("a", "a \n", "only difference is trailing space"),
        ("a", "a\n\n", "1 final newline too many"),
        ("a\n\n", "a\n", "final newlines too few"),
        ("a\nb", "a\r\nb\r\n", "CRLF"),
        ("|―", "|—\n", "look-alike: — (U+2014 EM DASH) for ― (U+2015 HORIZONTAL BAR)"),
        ("a b", "a\xa0b", "look-alike: <U+00A0>"),
        ("a b", "a\tb", "expected a space, got a tab"),
        ("a", "", "got no output"),
        ("a", "\x1b[2J", "␛ (U+001B)"),
        ("a", "\udcff", "the byte 0xFF"),
    ],
)
def test_a_subtle_difference_is_named(expected, actual, words):
    assert words in of_texts(expected, actual, EXACT).message


@given(st.integers(1, 700), st.sampled_from(["program", "function"]), st.binary(max_size=4))
def test_batches_hold_every_case_and_meet_every_hash_seed(size, form, source):
    cases = [Case(str(number), "", "") for number in range(size)]
    batches = divide(cases, form, source)
    assert {case for batch in batches for case in batch.cases} == set(cases)
    assert {batch.hash_seed for batch in batches} == set(HASH_SEEDS)
    assert form == "program" or all(len(batch.cases) > 1 for batch in batches)
    assert batches == divide(cases, form, source)


TRAILING, TOKENS = Compare("trailing"), Compare("tokens")
LINES, NEAR = Compare(any_order="\n"), Compare(tolerance=0.1)


@pytest.mark.parametrize(
    ("compare", "expected", "actual", "fault"),
    [
        (TRAILING, "a \nb", "a\r\nb\t\n\n \n", None),
        (TRAILING, "a\nb", "a \n b", "line 2, column 1: expected 'b', got a space"),
        (TRAILING, "a\nb", "a\n\nb", "got the end of the line"),
        (TOKENS, "a b\nc", " a\n\tb c\n\n", None),
        (TOKENS, "a b", "a\xa0b", "word 1: expected 'a'"),
        (TOKENS, "a b c", "a\nb", "word 3: expected 'c', got the end of the output"),
        (TOKENS, "1", "1.0", "expected '1', got '1.0'"),
        (Compare(ignore_case=True), "Ab ΣΑΣ", "aB σας\n", None),
        (Compare(ignore_case=True), "Ab c", "aB d", "column 4: expected 'c', got 'd'"),
        (LINES, "a\nb\na", "b\na\na\n", None),
        (LINES, "a\nb\na", "b\na", "one more of the line 'a' is missing"),
        (LINES, "a\nb", "c\na", "the line 'b' is missing; the line 'c' is not expected"),
        (LINES, "a\nb", "b\na\n\n", "an empty line is not expected"),
        (Compare("trailing", any_order=" "), "a b", "b a \n\n", None),
        (Compare("tokens", True, "\n"), "a b\nc", "C\n\nA  b ", None),
        (Compare("tokens", any_order="\n"), "a b\nc", "b a\nc", "'a b' is missing"),
        (Compare("tokens", any_order=","), "a,b", " b ,\na", None),
        (Compare("tokens", any_order=","), "a,b", "b,,a", "an empty part is not expected"),
        (LINES, "", "a", "order: the line 'a' is not expected"),
        (NEAR, "1 x 1000 0", "1.1\nx 1.1e3 -.1", None),
        (NEAR, "1", "1.1001", "which is 0.1001 off; the tolerance is 0.1"),
        (NEAR, "1e999", "1.05e999", None),
        (NEAR, "1", "-1e999999999", "which is 1e+999999999 off"),
        *((NEAR, "10", odd, "word 1") for odd in ("nan", "inf", "1_0", "١٠", "1e" + "9" * 30)),
    ],
)
def test_what_the_rules_forgive_and_how_the_rest_is_told(compare, expected, actual, fault):
    assert compare.same_text(expected, actual) == (fault is None)
    assert fault is None or fault in of_texts(expected, actual, compare).message


@given(
    st.sampled_from([TRAILING, TOKENS, NEAR, Compare("trailing", True), Compare(ignore_case=True)]),
    *[st.text("aA1.0 \n", max_size=7)] * 2,
)
def test_the_answer_shown_as_expected_is_a_right_one(compare, expected, actual):
    if not compare.same_text(expected, actual):
        shown = of_texts(expected, actual, compare)
        assert compare.same_text(expected, shown.expected + "\n")
        assert shown.message


def test_nothing_that_the_rules_forgive_is_shown_as_a_difference():
    shown = of_texts("One 2.0\nthree", "ONE\n  2.01 four \n", Compare("tokens", True, "", 0.1))
    assert (shown.expected, shown.actual) == ("ONE\n  2.01 three", "ONE\n  2.01 four")
    shown = of_texts("a\nb\nc", "c\nd\na", LINES)
    assert (shown.expected, shown.actual) == ("b", "d")
    shown = of_values("[1,2]", "[1.05,3]", NEAR)
    assert (shown.actual, shown.message[:32]) == ("[1,3]", "result[1]: expected 2, got 3, wh")
