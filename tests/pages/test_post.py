"""An answer for Stack Exchange has a heading of bounded length, and a dump that `xxd` reads."""

from harness.board.ranking import Row
from harness.entry.entry import Entry, with_content
from harness.judge.result import Judgement, Result
from harness.language import BUILT_IN
from harness.pages.post import answer, hex_dump
from harness.puzzle.kinds import TEXT
from harness.puzzle.rules import Rules


def test_a_long_history_keeps_its_ends():
    entry = with_content(Entry("you.py", "p", "you", "python"), b"print(1)", Rules())
    row = Row(Result(entry, Judgement("pass", "program")), 1, tuple(range(5000, 8, -1)))
    heading = answer(row, BUILT_IN["python"], "3.11", Rules(), TEXT).partition("\n")[0]
    assert heading.startswith("# Python 3.11, <s>5000</s> … <s>26</s>")
    assert heading.endswith("<s>9</s> 8 bytes")


def test_a_hex_dump_is_laid_out_as_xxd_does():
    assert hex_dump(b"print('\xe9')#123456\n") == (
        "00000000: 7072 696e 7428 27e9 2729 2331 3233 3435  print('.')#12345\n"
        "00000010: 360a                                     6."
    )
