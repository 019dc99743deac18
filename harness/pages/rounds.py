"""This module shows the season, the open rounds in full, and the closed rounds folded."""

from collections import Counter
from collections.abc import Iterator, Sequence

from harness.board.board import Board
from harness.entry.round import Round, RoundStanding
from harness.pages import markdown as md
from harness.pages.layout import Links, link, top_table
from harness.pages.puzzle import medal
from harness.text import plural, some

_MOST_PUZZLES_NAMED = 12
_MOST_WINNERS_NAMED = 3
_MOST_FINAL_PLACES = 50


def round_blocks(links: Links) -> Iterator[str]:
    """Yield the season with its closed rounds, and then each open round."""
    board = links.board
    yield from _season(board)
    for contest in board.rounds:
        if not contest.is_open:
            yield _closed(contest, links)
    for contest in board.rounds:
        if contest.is_open:
            yield from _open(contest, links)


def standings_table(standings: Sequence[RoundStanding]) -> tuple[list[str], list[list[str]]]:
    """Return the columns and the rows of a round's table."""
    rows = [
        [_place(each.rank), md.name(each.golfer), f"{each.points:,}", str(each.solved)]
        for each in standings
    ]
    return [">", "Golfer", ">Points", ">Solved"], rows


def _place(rank: int) -> str:
    return medal(rank) or str(rank)


def _season(board: Board) -> Iterator[str]:
    if not board.season:
        return
    closed = [contest for contest in board.rounds if not contest.is_open]
    wins = Counter(
        each.golfer.casefold() for contest in closed for each in contest.standings if each.rank == 1
    )
    rows = []
    for each in board.season:
        tally = [f"{each.points:,}", str(each.rounds), str(wins[each.golfer.casefold()])]
        rows.append([_place(each.rank), md.name(each.golfer), *tally])
    yield "## Season"
    yield f"It adds up {plural(len(closed), 'closed round')}. Later entries do not change it."
    yield from top_table([">", "Golfer", ">Points", ">Rounds", ">Won"], rows)


def _open(contest: Round, links: Links) -> Iterator[str]:
    until = "with no deadline yet"
    if contest.deadline:
        until = f"until **{contest.deadline_text}**"
    yield f"## 🔒 Round {md.name(contest.name)}"
    yield (
        f"Open on {_puzzles(contest, links)}, {until}. Scores are live, and sources stay sealed"
        " until it closes. To enter, run `golf seal` on your answer, and open a pull request with"
        " only the `.age` file."
    )
    if standings := links.board.standings_of(contest):
        yield from top_table(*standings_table(standings))
    else:
        yield "Nobody has points yet."


def _closed(contest: Round, links: Links) -> str:
    winners = [md.name(each.golfer) for each in contest.standings if each.rank == 1]
    summary = f"Round {md.name(contest.name)} is closed"
    if len(winners) > _MOST_WINNERS_NAMED:
        summary += f", and won by {plural(len(winners), 'golfer')}"
    elif winners:
        summary += f", and won by {' and '.join(winners)}"
    body = (
        f"It was played on {_puzzles(contest, links)}. {link('Its file', contest.path)} has the"
        " key and the whole result."
    )
    if contest.standings:
        body += "\n\n" + md.table(*standings_table(contest.standings[:_MOST_FINAL_PLACES]))
    return md.folded(summary, body)


def _puzzles(contest: Round, links: Links) -> str:
    linked = {puzzle.name: links.puzzle(puzzle) for puzzle in links.board.puzzles}
    named = [linked.get(name) or md.name(name) for name in contest.puzzles]
    return some(named, _MOST_PUZZLES_NAMED)
