"""The rounds on the board's front page: the open ones in full, the closed ones folded."""

from collections.abc import Iterator, Sequence

from harness.entry.round import Round, RoundStanding
from harness.pages import markdown as md
from harness.pages.layout import Links, link, top_table
from harness.pages.puzzle import medal
from harness.text import plural, some

_MOST_PUZZLES_NAMED = 12
_MOST_FINAL_PLACES = 50


def round_blocks(links: Links) -> Iterator[str]:
    for each in sorted(links.board.rounds, key=lambda each: not each.is_open):
        standings = links.board.standings_of(each)
        yield from (_open if each.is_open else _closed)(each, standings, links)


def standings_table(standings: Sequence[RoundStanding]) -> tuple[list[str], list[list[str]]]:
    """Its columns and its rows."""
    rows = [
        [medal(s.rank) or str(s.rank), md.name(s.golfer), f"{s.points:,}", str(s.solved)]
        for s in standings
    ]
    return [">", "Golfer", ">Points", ">Solved"], rows


def _open(current: Round, standings: Sequence[RoundStanding], links: Links) -> Iterator[str]:
    until = f"until **{current.deadline_text}**" if current.deadline else "with no deadline yet"
    yield f"## 🔒 Round {md.name(current.name)}"
    yield (
        f"Open on {_puzzles(current, links)}, {until}. Scores are live, and sources stay sealed"
        " until it closes. To enter, run `golf seal` on your answer, and open a pull request with"
        " only the `.age` file."
    )
    yield from top_table(*standings_table(standings)) if standings else ["Nobody has points yet."]


def _closed(past: Round, standings: Sequence[RoundStanding], links: Links) -> Iterator[str]:
    winners = [md.name(each.golfer) for each in standings if each.rank == 1]
    who = " and ".join(winners) if len(winners) < 4 else plural(len(winners), "golfer")
    summary = f"Round {md.name(past.name)} is closed" + f", and won by {who}" * bool(winners)
    about = f"It was played on {_puzzles(past, links)}. {link('Its file', past.path)} has the key"
    body = [f"{about} and the whole result."]
    body += [md.table(*standings_table(standings[:_MOST_FINAL_PLACES]))] if standings else []
    yield md.folded(summary, "\n\n".join(body))


def _puzzles(contest: Round, links: Links) -> str:
    known = {puzzle.name: puzzle for puzzle in links.board.puzzles}
    named = [links.puzzle(known[n]) if n in known else md.name(n) for n in contest.puzzles]
    return some(named, _MOST_PUZZLES_NAMED)
