"""This module tells the shortener how a puzzle's rules score a text."""

import sys
from functools import partial

from harness.entry.receipt import count
from harness.puzzle.rules import Count, Rules
from harness.shorten.goal import Goal


def goal_under(rules: Rules) -> Goal:
    """Return the goal of a source that is saved as UTF-8, and runs on the harness's own Python."""
    keep: tuple[str, ...] = ()
    if rules.function:
        keep = (rules.function,)
    return Goal(partial(_score_of_text, rules.count), sys.version_info[:2], keep)


def score_of_file(rule: Count, data: bytes) -> int:
    _, receipt = count(data, rule)
    return receipt.score


def _score_of_text(rule: Count, text: str) -> int:
    if text.isascii():
        return len(text)  # A search scores a great many texts, and nearly all are ASCII.
    return score_of_file(rule, text.encode())
