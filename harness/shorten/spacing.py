"""This module knows where Python needs a space between two tokens."""

import re
import string

_WORD = string.ascii_letters + string.digits + "_"
_MAY_TOUCH_A_NUMBER = ("and", "else", "for", "if", "in", "is", "is not", "not in", "or")
_NUMBER = re.compile(r"\d+(e\d+)?j?|0x[\da-f]+")


def glue(*pieces: str) -> str:
    """Join pieces of code, with a space only where two tokens would run together."""
    text = ""
    for piece in filter(None, pieces):
        if text and _is_word(text[-1]) and _is_word(piece[0]) and not _may_touch(text, piece):
            text += " "
        text += piece
    return text


def _is_word(char: str) -> bool:
    return char in _WORD or not char.isascii()


def _may_touch(text: str, keyword: str) -> bool:
    """Allow `1if`. But `0or` starts an octal number, and `0xfor` goes on being hexadecimal."""
    before = text.rstrip(_WORD)
    word = text[len(before) :]
    if not _NUMBER.fullmatch(word) or not before[-1:].isascii():
        return False
    if word == "0" and keyword.startswith("o"):
        return False
    if word.startswith("0x") and keyword[0] in string.hexdigits:
        return False
    return keyword in _MAY_TOUCH_A_NUMBER
