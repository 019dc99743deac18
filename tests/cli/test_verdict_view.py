"""The facts beside a verdict fit a terminal."""

import io

from rich.console import Console

from harness.cli import verdict_view
from harness.cli.verdict_view import fact, show_facts


def test_a_long_fact_wraps_under_its_text_but_a_command_stays_whole(monkeypatch):
    screen = io.StringIO()
    terminal = Console(file=screen, width=30, force_terminal=True, color_system=None)
    monkeypatch.setattr(verdict_view, "out", terminal)

    show_facts(
        [fact("time", "a slower machine may time out"), fact("round", "`golf seal a/b/you.py` it")]
    )

    assert screen.getvalue().splitlines() == [
        "  time   a slower machine may",
        "         time out",
        "  round  `golf seal a/b/you.py` it",
    ]
