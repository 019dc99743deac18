import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.entry.receipt import count
from harness.puzzle.rules import Count, Rules
from harness.pysource.encoding import declared_encoding

BOM = b"\xef\xbb\xbf"
BAR = "―".encode()
RULE = Rules().count

lines = st.lists(st.text("ab ―—ツ👍\t\"'"), min_size=1).filter(lambda lines: lines[-1])
any_bytes = st.lists(st.sampled_from([BOM, BAR, b"\r", b"\n", b"a", b"\xe2", b"#coding:L1"])).map(
    b"".join
)


@pytest.mark.parametrize(
    ("data", "score"),
    [
        (b'print("' + BAR + b'")', 10),
        (BAR * 10, 10),
        (BAR * 11, 13),
        ("—".encode(), 3),
        ("─".encode(), 3),
        ("ツ".encode(), 3),
        ("👍".encode(), 4),
        (b"", 0),
        (b"a \n \n", 4),
        (BOM + BOM + b"a", 4),
        (b"a\r\r\nb", 4),
        (b"a\rb", 3),
        (b"#coding:L1\n" + BAR, 14),
        (b"\n#coding:L1\n" + BAR, 15),
        (b"#\r#coding:L1\r" + BAR, 16),
        (b"1\n#coding:L1\n" + BAR, 14),
        (b"\n\n#coding:L1\n" + BAR, 14),
        (b"#coding:L1 \xe9\n" + BAR, 16),
        (b"#\xe9\n#coding:L1\n" + BAR, 17),
        (b"#coding:u8\n" + BAR, 12),
        (b"#coding:nope\n" + BAR, 16),
        (b"#coding:zlib\n" + BAR, 16),
    ],
)
def test_scores(data, score):
    assert count(data, RULE)[1].score == score


@given(lines, st.sampled_from([b"", BOM]), st.sampled_from(["\n", "\r\n"]), st.integers(0, 3))
def test_an_editor_costs_no_bytes(lines, mark, line_end, final_ends):
    clean = "\n".join(lines)
    source, receipt = count(mark + (line_end.join(lines) + line_end * final_ends).encode(), RULE)
    assert source == clean.encode()
    assert receipt.score == len(source) - 2 * min(10, clean.count("―"))
    assert receipt.chars == len(clean)


@given(any_bytes)
def test_the_receipt_adds_up(data):
    source, receipt = count(data, RULE)
    editor = receipt.byte_order_mark + receipt.carriage_returns + receipt.final_line_ends
    assert receipt.file_bytes - editor == len(source) == receipt.score + receipt.discount


@given(any_bytes)
def test_raw_counting_takes_the_file_as_it_is(data):
    source, receipt = count(data, Count(discount={}, raw=True))
    assert (source, receipt.score) == (data, len(data))


@given(
    st.lists(
        st.sampled_from(
            [b"\n", b"#", b" ", b"0", b"#coding:L1", b"#coding=utf_8-x", b"# -*- coding: latin-1-x"]
        ),
        max_size=5,
    ).map(b"".join)
)
def test_the_discount_applies_exactly_when_cpython_reads_a_bar(head):
    source = head + b"\n'" + BAR + b"'"
    try:
        literal = ast.parse(source).body[-1].value.value
    except SyntaxError:
        return
    assert (declared_encoding(source) == "utf-8") == (literal == "―")


@pytest.mark.parametrize(
    ("encoding", "hidden"),
    [
        ("iso2022jp", b"\x1b(B\x1b(J" * 50),
        ("iso2022_kr", b"\x0f" * 100),
        ("hz", b"~\n" * 50 + b"#"),
        ("utf7", b"+AGE-a+AGEAYQ-"),
        ("cp932", b"\xfa\x40\xee\xef"),
        ("unicode_escape", b"\\\n\\x61"),
    ],
)
def test_no_byte_is_free_where_the_characters_do_not_give_the_source_back(encoding, hidden):
    source = f"#coding:{encoding}\n#".encode() + hidden
    assert count(source, Count(unit="chars"))[1].score == len(source)


@pytest.mark.parametrize("encoding", ["utf-8", "sjis", "gb18030", "iso2022jp"])
def test_characters_count_in_any_encoding_that_gives_the_source_back(encoding):
    text = f"#coding:{encoding}\nprint('日本語')"
    assert count(text.encode(encoding), Count(unit="chars"))[1].score == len(text)


def test_a_coding_comment_means_nothing_in_another_language():
    assert count(b"#coding:L1\n" + BAR, RULE, "powershell")[1].score == 12
