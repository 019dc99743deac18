"""Ordinary text stays as typed, and what can deceive is spelled out."""

import pytest

from harness.text import every_blank_shown, visible

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "text",
    [
        "Quoi\xa0? 1\u202f000",
        "コード\u3000ゴルフ",
        "می\u200cخواهم",
        "👩\u200d💻 ❤\ufe0f\u200d🔥",
        "ന്\u200d",
        "שלום\u200f!",
        SCOTLAND,
    ],
)
def test_ordinary_text_stays_as_typed_but_not_in_a_source(text):
    assert visible(text) == text
    assert "<U+" in every_blank_shown(text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("hou\u200dse", "hou<U+200D>se"),
        ("house\u200b", "house<U+200B>"),
        ("م\u200c\u200c", "م\u200c<U+200C>"),
        ("a\u202eyp.b", "a<U+202E>yp.b"),
        ("م\u2066", "م<U+2066>"),
        ("a\u2028\x85b", "a<U+2028><U+0085>b"),
        ("\x1b[2J\xa0\n", "␛[2J\xa0␊"),
        ("a\U000e0067\U000e007f", "a<U+E0067><U+E007F>"),
        ("\udcff", "\\xff"),
    ],
)
def test_what_can_deceive_is_spelled_out(text, shown):
    assert visible(text) == shown
