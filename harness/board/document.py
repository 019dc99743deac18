"""The JSON that the judging commands print."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from harness.board.board import Board
from harness.board.ranking import Row

FORMAT = 1


def document(rows: Iterable[Row], sandbox: bool, runtimes: Mapping[str, str]) -> dict[str, Any]:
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
    tables = {"standings": standings, "rounds": msgspec.to_builtins(rounds)}
    return document(board.rows, sandbox, runtimes) | tables


def entry_object(row: Row) -> dict[str, Any]:
    entry, receipt = row.entry, None if row.entry.sealed else row.entry.receipt
    return {
        "path": entry.path,
        "puzzle": entry.puzzle,
        "golfer": entry.golfer,
        "language": entry.language,
        "form": row.result.form,
        "verdict": row.result.verdict,
        "score": entry.score,
        "file_bytes": receipt and receipt.file_bytes,
        "chars": receipt and receipt.chars,
        "packed": entry.packed,
        "sealed": entry.sealed,
        "rank": row.rank,
        "history": list(row.history),
        "copy_of": row.copy_of,
        "failure": msgspec.to_builtins(row.result.failure),
    }
