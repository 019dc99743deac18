import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge.batches import divide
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
    found = re.match(r"line (\d+)(?:, column (\d+))?", of_texts(expected, actual, EXACT).message)
    wanted, got = (text.split("\n") for text in (expected, actual.removesuffix("\n")))
    if found[2] is None:
        fewer, more = sorted([wanted, got], key=len)
        assert fewer == more[: int(found[1]) - 1] != more
        return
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
        ("a", "a\nb\n", "line 2: expected the end of the output, got the line 'b'"),
        ("a", "a\n\nb", "line 2: expected the end of the output, got an empty line"),
        ("a\nb\nc", "a\n", "line 2: expected the line 'b', got the end of the output"),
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
        (Compare("tokens", any_order=" "), "1 2 3", "1\n2\n3\n", None),
        (Compare("tokens", any_order=" "), "1 2\n3", "3\t1\n2\n", None),
        (Compare("tokens", any_order=" "), "1 2 3", "1\n2\n4", "the part '3' is missing"),
        (Compare("tokens", any_order="\n"), "1\n2\n3", "3 1 2", None),
        (Compare("tokens", any_order="\n"), "a b\nc d", "c d a\nb", None),
        (Compare("tokens", any_order="\n"), "a b\nc d", "a c b d", "'a b' is missing"),
        (Compare("tokens", any_order=", "), "a, b", "b,\na", None),
        (Compare("tokens", any_order=", "), "a, b", "b,a", "'a' is missing"),
        (Compare(ignore_case=True, any_order=" and "), "a and b", "B AND A", None),
        (Compare(ignore_case=True, any_order=" and "), "a and b", "C AND A", "'C' is not expected"),
        (Compare(ignore_case=True), "#ffffff", "#ﬀﬀﬀ", "column 2"),
        (Compare(ignore_case=True), "STRASSE", "straße", "column 5"),
        (Compare(ignore_case=True), "s", "ſ", "column 1"),
        (Compare(ignore_case=True), "k", "\u212a", "column 1"),
        (Compare("tokens", True), "fi", "ﬁ", "word 1"),
        (Compare(ignore_case=True), "Éß", "éẞ", None),
        (Compare(ignore_case="ascii"), "Éa", "ÉA", None),
        (Compare(ignore_case="ascii"), "Éa", "éa", "letter case"),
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


SEPARATORS = [" ", "\n", "\n\n", ",", ", ", "a", "aa", " a "]


def loosenings(separator):
    """Each rule, with every rule that is one step freer."""
    steps = [["exact", "trailing", "tokens"], [False, "ascii", True]]
    steps.append([("", 0), (separator, 0)] if separator else [("", 0), ("", 0.1), ("", 2)])
    rules = {
        place: Compare(steps[0][place[0]], steps[1][place[1]], *steps[2][place[2]])
        for place in product(*(range(len(step)) for step in steps))
    }
    for (a, b, c), rule in rules.items():
        freer = [(a + 1, b, c), (a, b + 1, c), (a, b, c + 1)]
        yield rule, [rules[place] for place in freer if place in rules]


@given(
    st.sampled_from(["", *SEPARATORS]),
    st.lists(st.text("aAéÉ1, \n", max_size=3), max_size=4),
    st.randoms(use_true_random=False),
)
def test_loosening_a_rule_never_rejects_what_passed(separator, parts, rng):
    expected = separator.join(parts)
    for text in (expected, separator.join(rng.sample(parts, len(parts)))):
        respaced = re.sub(r"\s", lambda _: rng.choice([" ", "\n", " \n"]), text)
        for actual in (text, text.swapcase(), respaced, text.replace("\n", " \n") + " \n\n"):
            for rule, freer in loosenings(separator):
                if rule.same_text(expected, actual):
                    assert all(each.same_text(expected, actual) for each in freer)
                else:
                    assert not of_texts(expected, actual, rule).message.endswith(": ")


def test_nothing_that_the_rules_forgive_is_shown_as_a_difference():
    shown = of_texts("One 2.0\nthree", "ONE\n  2.01 four \n", Compare("tokens", True, "", 0.1))
    assert (shown.expected, shown.actual) == ("ONE\n  2.01 three", "ONE\n  2.01 four")
    shown = of_texts("a\nb\nc", "c\nd\na", LINES)
    assert (shown.expected, shown.actual) == ("b", "d")
    shown = of_values("[1,2]", "[1.05,3]", NEAR)
    assert (shown.actual, shown.message[:32]) == ("[1,3]", "result[1]: expected 2, got 3, wh")
