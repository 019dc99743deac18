"""This module builds the JSON that the judging commands print."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from harness.board.board import Board
from harness.board.ranking import Row

FORMAT = 1


def document(rows: Iterable[Row], sandbox: bool, runtimes: Mapping[str, str]) -> dict[str, Any]:
    """Return the keys that every judging command prints."""
    return {
        "format": FORMAT,
        "sandbox": sandbox,
        "runtimes": dict(runtimes),
        "entries": [entry_object(row) for row in rows],
    }


def board_document(board: Board, sandbox: bool, runtimes: Mapping[str, str]) -> dict[str, Any]:
    standings = [
        {"golfer": each.golfer, "rank": each.rank, "points": each.points, "solved": each.solved}
        for each in board.standings
    ]
    rounds = [
        {"name": each.name, "open": each.is_open, "standings": board.standings_of(each)}
        for each in board.rounds
    ]
    season = [
        {"golfer": each.golfer, "rank": each.rank, "points": each.points} for each in board.season
    ]
    tables = {"standings": standings, "rounds": msgspec.to_builtins(rounds), "season": season}
    return document(board.rows, sandbox, runtimes) | tables


def entry_object(row: Row) -> dict[str, Any]:
    entry = row.entry
    file_bytes = chars = None
    if entry.receipt and not entry.sealed:
        file_bytes, chars = entry.receipt.file_bytes, entry.receipt.chars
    return {
        "path": entry.path,
        "puzzle": entry.puzzle,
        "golfer": entry.golfer,
        "language": entry.language,
        "form": row.result.form,
        "verdict": row.result.verdict,
        "score": entry.score,
        "file_bytes": file_bytes,
        "chars": chars,
        "packed": entry.packed,
        "sealed": entry.sealed,
        "rank": row.rank,
        "history": list(row.history),
        "copy_of": row.copy_of,
        "counted": row.counted,
        "obstacle": row.result.judgement.obstacle,
        "failure": msgspec.to_builtins(row.result.failure),
    }
