"""The scores of an open round are public. This file gives them to a golfer who has no key."""

import json

import msgspec

from harness.board.board import Board, PublishedScores
from harness.pages import JSON_MARK


def sealed_scores(board: Board) -> str | None:
    """Return the file's text, or None if no seal has a score."""
    playing = {name for contest in board.rounds if contest.is_open for name in contest.puzzles}
    scores: PublishedScores = {}
    for ranking in board.rankings:
        if ranking.puzzle.name in playing and ranking.positions:
            by_language = scores.setdefault(ranking.puzzle.name, {})
            by_language[ranking.language.name] = list(board.target(ranking).scores)
    if not scores:
        return None
    return f'{JSON_MARK}, "scores": {json.dumps(msgspec.to_builtins(scores), indent=1)}}}\n'
