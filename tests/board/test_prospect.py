"""A score is placed among golfers, and not among entries."""

import pytest

from harness.board.prospect import GolferScore, Target, prospect


def target(scores, **rest):
    pairs = (word.split("=") for word in scores.split())
    return Target(tuple(GolferScore(golfer, int(score)) for golfer, score in pairs), **rest)


@pytest.mark.parametrize(
    ("scores", "sentence"),
    [
        ("house=64 house=53 House=54", "place 2, 13 behind house (53)"),
        ("", "place 1, with no rival yet"),
        ("YOU=50", "place 1, with no rival yet"),
        ("you=50 ann=70 bob=80", "place 1, 4 ahead of ann (70)"),
        ("ann=66", "place 1, level with ann (66)"),
        ("zed=60 ann=60 bob=66", "place 3, 6 behind zed and ann (60), level with bob"),
        ("a=0 b=0 c=0", "place 4, 66 behind a and 2 others (0)"),
    ],
)
def test_the_sentence(scores, sentence):
    assert prospect(target(scores), 66, "you").sentence == sentence


def test_the_record_may_be_ones_own():
    found = prospect(target("ann=70 you=50"), 66, "you")
    assert (found.record, found.holders, found.gap) == (50, ["you"], -4)
    assert found.own_text == "your 50 is shorter, and counts instead"
    assert prospect(target("you=66"), 66, "you").own_text == ""


def test_par_and_points():
    texts = [prospect(target("", par=par), 66).par_text for par in (None, 60, 66, 67)]
    assert texts == ["", "6 bytes over par (60)", "level with par (66)", "1 byte under par (67)"]
    assert prospect(target(""), 66).points_text == ""
    assert "Perl" in prospect(target("", language="Perl", earns_points=False), 66).points_text
