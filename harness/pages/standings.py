"""This module shows the golfers: who leads, the scorecard, the gaps, and each one's own page."""

from collections import Counter
from collections.abc import Iterator, Sequence

from harness.board.board import Board, Position
from harness.board.ranking import SeasonStanding, Standing
from harness.pages import FOLDER
from harness.pages import markdown as md
from harness.pages.layout import Links, top_table, url
from harness.pages.pictures import Scorecard
from harness.pages.puzzle import medal
from harness.text import plural, some

SCORECARD = f"{FOLDER}/charts/scorecard.svg"

_WIDEST_GAPS = 3
_MOST_LISTED = 100


def who_leads(board: Board) -> str:
    """Return the board's first sentence. Once a round has closed, it is about the season."""
    table: Sequence[Standing | SeasonStanding] = board.season or board.standings
    if not table:
        return "Nobody has points yet."
    leads, share = "leads", "share the lead"
    if board.season:
        leads, share = "leads the season", "share the season's lead"
    points = plural(table[0].points, "point")
    leaders = [f"**{md.name(each.golfer)}**" for each in table if each.rank == 1]
    if len(leaders) > 2:
        return f"🏆 {len(leaders)} golfers {share} with {points}."
    if len(leaders) == 2:
        return f"🏆 {' and '.join(leaders)} {share} with {points}."
    if len(table) == 1:
        return f"🏆 {leaders[0]} {leads} with {points}."
    margin = table[0].points - table[1].points
    return f"🏆 {leaders[0]} {leads} with {points}, {margin:,} ahead of {md.name(table[1].golfer)}."


def scorecard_blocks(links: Links, golfers: Sequence[Standing]) -> Iterator[str]:
    """Yield a picture, which fits a phone at any size, and in a fold the points as text."""
    if not golfers:
        return
    board = links.board
    key = "Gold, silver and bronze are a puzzle's first three places."
    if any(None in board.card(each.golfer) for each in golfers):
        key += " A dotted one is not played yet."
    if board.season:
        key += " Today's entries count here, in a round or not."
    size = f'width="{Scorecard(board).width}"'
    summary = "Points and medals as text"
    if links.is_split:
        summary += ", with each golfer's own page"
    yield "## Scorecard"
    yield f'<p><img src="{url(SCORECARD)}" {size} alt="The scorecard"><br>{md.small(key)}</p>'
    yield md.folded(summary, medal_table(links, golfers))


def medal_table(links: Links, golfers: Sequence[Standing]) -> str:
    rows = []
    for each in golfers:
        card = links.board.card(each.golfer)
        standing = [links.board.place_text(each), links.golfer(each.golfer), f"{each.points:,}"]
        rows.append([*standing, _medals(card), md.number(card.count(None) or None)])
    return md.table(
        *md.without_empty_columns([">", "Golfer", ">Points", "Medals", ">To play"], rows)
    )


def _medals(card: Sequence[Position | None]) -> str:
    places = sorted(Counter(position.place for position in card if position).items())
    return " ".join(f"{medal(place)}&nbsp;{count}" for place, count in places if medal(place))


def gap_blocks(links: Links, golfers: Sequence[Standing]) -> Iterator[str]:
    rows = []
    for each in golfers:
        if gaps := links.board.gaps(each.golfer):
            widest = [
                f"{links.ranking(gap.ranking)}&nbsp;+{gap.behind}" for gap in gaps[:_WIDEST_GAPS]
            ]
            total = md.below(f"{sum(gap.behind for gap in gaps):,}&nbsp;behind")
            rows.append([links.golfer(each.golfer) + total, ", ".join(widest)])
    if rows:
        yield "## Bytes to gain"
        yield from top_table(["Golfer", "Widest gaps"], rows)


def golfer_blocks(links: Links, standing: Standing) -> Iterator[str]:
    board = links.board
    card = board.card(standing.golfer)
    yield (
        f"Rank {board.place_text(standing)}, with {plural(standing.points, 'point')} from"
        f" {standing.solved:,} of {plural(len(card), 'puzzle')}. {_medals(card)}"
    ).strip()
    unplayed = [each for each, position in zip(board.scoring, card, strict=True) if not position]
    led = [position.ranking for position in card if position and not position.behind]
    for title, rankings in ("Still to play", unplayed), ("In the lead", led):
        if rankings:
            yield f"## {title}"
            yield some(map(links.ranking, rankings), _MOST_LISTED)
    if gaps := board.gaps(standing.golfer):
        yield "## Bytes to gain"
        yield md.table(["Puzzle", ">Score", "Gap"], [_gap_row(links, gap) for gap in gaps])


def _gap_row(links: Links, gap: Position) -> list[str]:
    score = "&nbsp;".join(filter(None, [medal(gap.place), str(gap.score)]))
    if not gap.row.entry.label:
        score = f"[{score}]({url(gap.row.entry.path)})"
    leader = gap.ranking.holder or "the leaders"
    return [links.ranking(gap.ranking), score, f"{gap.behind} behind {md.name(leader)}"]
