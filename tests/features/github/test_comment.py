"""These tests keep one comment on an offer, among imitations and in spite of GitHub's mishaps."""

import json
import time

import pytest

from harness.errors import MachineError
from harness.features.github.api import BOT
from harness.features.github.comment import MARKER, Decision, Reply, comment_body, post, read_marks
from tests.features.github.mock_api import START

BODY = comment_body(Decision("refused", "No."), None, "abc", "run")


def test_the_comment_finds_its_earlier_self_and_no_imitation(github):
    number = github.open_issue("you", "")
    for _ in range(120):
        github.comment(number, "you", BODY.replace("refused", "admitted"))
    github.comment(number, BOT, "This is another workflow's.")
    github.comment(number, BOT, f"An earlier review\n{MARKER}")
    others = json.dumps(github.comments[:-1])
    assert read_marks(github.client, START) == {}

    post(github.client, [Reply(number, BODY, closes=False)])

    assert json.dumps(github.comments[:-1]) == others
    assert read_marks(github.client, START) == {number: ("refused", "abc", None)}


@pytest.mark.parametrize(
    ("mishaps", "waits"),
    [
        ({"POST": [(502, {})]}, []),
        ({"POST": [(None, {})], "PATCH": [(503, {"Retry-After": "9"})]}, [9]),
        ({"GET": [(403, {"Retry-After": "7"}), (429, {"Retry-After": "60"})]}, [7, 60]),
        ({"GET": [(500, {})] * 4}, [2, 4, 8]),
    ],
)
def test_it_waits_as_github_asks_and_is_never_doubled(github, monkeypatch, mishaps, waits):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    number = github.open_issue("you", "")
    github.mishaps = mishaps

    post(github.client, [Reply(number, BODY, closes=False)])

    assert (slept, github.said(number)) == (waits, BODY)


def test_one_refusal_is_told_and_stops_no_other_comment(github):
    replies = [Reply(github.open_issue("you", ""), BODY, closes=False) for _ in range(2)]
    github.mishaps = {"GET": [(403, {})]}
    with pytest.raises(MachineError, match=r"1 of 2 .* GET .*issues/1/comments with 403"):
        post(github.client, replies)
    assert github.said(2) == BODY
