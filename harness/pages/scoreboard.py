"""`scoreboard.md`, and the pages beside it. One repository gives the same bytes everywhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from harness.board.board import GUIDES, Board, Position, Ranking
from harness.board.ranking import Row, Standing
from harness.language import PYTHON
from harness.pages import FOLDER, SCOREBOARD
from harness.pages import markdown as md
from harness.pages.layout import Links, link, paginate, top_table, url
from harness.pages.pictures import Scorecard, chart
from harness.pages.puzzle import medal, puzzle_blocks, scores
from harness.pages.rounds import round_blocks
from harness.puzzle.puzzle import Puzzle
from harness.text import clip, plural, some

_FRONT_PAGE_GOLFERS = 50
_PUZZLES_PER_INDEX = 500
_MOST_HOLE_COLUMNS = 30
_MOST_UNFOLDED_GOLFERS = 10
_LATEST_RECORDS = 5
_WIDEST_GAPS = 3
_MOST_LISTED = 100
_MOST_REASON = 300

_SCORECARD = f"{FOLDER}/charts/scorecard.svg"
_STANDINGS = f"{FOLDER}/standings.md"
_UNRANKED = f"{FOLDER}/unranked.md"
_POINTS = {
    "relative": "1,000 points for the shortest entry, and 1,000 × shortest ÷ yours for another",
    "championship": "2,500 points less the score of your best entry, and at least 1",
}


def render(board: Board) -> dict[str, str]:
    """Each page and picture by its path from the repository's root."""
    links, title = Links(board, board.is_large), board.config.name or "Scoreboard"
    pages = paginate(SCOREBOARD, title, _front_page(links))
    if len(pages) > 1 and not links.is_split:
        links = Links(board, is_split=True)
        pages = paginate(SCOREBOARD, title, _front_page(links))
    for path, title, blocks in _side_pages(links) if links.is_split else ():
        pages |= paginate(path, title, blocks)
    if board.standings:
        pages[_SCORECARD] = Scorecard(board).image()
    for ranking in board.rankings:
        if ranking.records[1:]:
            pages[links.chart_file(ranking)] = chart(ranking.records, ranking.par)
    return pages


def _front_page(links: Links) -> Iterator[str]:
    board = links.board
    golfers = board.standings[: _FRONT_PAGE_GOLFERS if links.is_split else None]
    yield from _opening(board)
    yield from round_blocks(links)
    yield from _scorecard(links, golfers)
    if len(golfers) < len(board.standings):
        yield link(f"All {plural(len(board.standings), 'golfer')}", _STANDINGS)
    yield from _latest_records(links)
    yield from _gaps(links, golfers)
    yield "## Puzzles"
    yield from _puzzles_linked(links) if links.is_split else _puzzles_in_full(links)
    yield from _guide(board)


def _puzzles_in_full(links: Links) -> Iterator[str]:
    yield _index(links, links.board.puzzles)
    for puzzle in links.board.puzzles:
        yield f'<a name="{links.anchor(puzzle)}"></a>'
        yield md.heading(2, puzzle.title)
        yield from puzzle_blocks(puzzle, links)
    yield from _unranked(links.board)


def _puzzles_linked(links: Links) -> Iterator[str]:
    board = links.board
    if unranked := len(board.failing) + len(board.skipped):
        yield link(f"{plural(unranked, 'entry is', 'entries are')} not ranked", _UNRANKED)
    indexes = [f"- {link(_span(group), path)}" for path, group in _indexes(board.puzzles)]
    yield "\n".join(indexes) or _index(links, board.puzzles)


def _side_pages(links: Links) -> Iterator[tuple[str, str, Iterable[str]]]:
    """The path, title and blocks of each page that a split board links to."""
    board = links.board
    if board.standings[_FRONT_PAGE_GOLFERS:]:
        yield _STANDINGS, "Standings", [_medal_table(links, board.standings)]
    if board.failing or board.skipped:
        yield _UNRANKED, "Not ranked", _unranked(board)
    for path, group in _indexes(board.puzzles):
        yield path, _span(group), [_index(links, group)]
    for puzzle in board.puzzles:
        yield links.puzzle_page(puzzle), puzzle.title, puzzle_blocks(puzzle, links)
    for each in board.standings:
        yield links.golfer_page(each.golfer), each.golfer, _golfer_page(links, each)


def _indexes(puzzles: Sequence[Puzzle]) -> Iterator[tuple[str, Sequence[Puzzle]]]:
    """None, if the front page can list them all."""
    if len(puzzles) > _PUZZLES_PER_INDEX:
        for number, start in enumerate(range(0, len(puzzles), _PUZZLES_PER_INDEX), 1):
            yield f"{FOLDER}/index-{number}.md", puzzles[start : start + _PUZZLES_PER_INDEX]


def _span(puzzles: Sequence[Puzzle]) -> str:
    return f"Puzzles {clip(puzzles[0].name, 30)} to {clip(puzzles[-1].name, 30)}"


def _opening(board: Board) -> Iterator[str]:
    yield f"{_who_leads(board.standings)} The shortest code wins."
    yield "[Puzzles](#puzzles) · [How to enter](#how-to-enter) · [Rules](#rules)"
    if skipped := board.skipped:
        titles = {board.config.languages[row.entry.language or PYTHON].title for row in skipped}
        yield (
            "> [!WARNING]\n> This board is incomplete:"
            f" {plural(len(skipped), 'entry was', 'entries were')} not judged, because the"
            f" machine that made it lacks {md.text(' and '.join(sorted(titles)))}."
        )


def _who_leads(table: Sequence[Standing]) -> str:
    if not table:
        return "Nobody has points yet."
    points = plural(table[0].points, "point")
    leaders = [f"**{md.name(each.golfer)}**" for each in table if each.rank == 1]
    if leaders[1:]:
        who = " and ".join(leaders) if len(leaders) == 2 else f"{len(leaders)} golfers"
        return f"🏆 {who} share the lead with {points}."
    if not table[1:]:
        return f"🏆 {leaders[0]} leads with {points}."
    margin = table[0].points - table[1].points
    return f"🏆 {leaders[0]} leads with {points}, {margin:,} ahead of {md.name(table[1].golfer)}."


def _scorecard(links: Links, golfers: Sequence[Standing]) -> Iterator[str]:
    """A picture, which fits a phone at any size, and the same as text, folded if that is long."""
    if not golfers:
        return
    board = links.board
    key = "Gold, silver and bronze are a hole's first three places."
    if any(None in board.card(each.golfer) for each in golfers):
        key += " A dotted hole, or a dash, is not played yet."
    size = f'width="{Scorecard(board).width}"'
    yield "## Scorecard"
    yield f'<p><img src="{url(_SCORECARD)}" {size} alt="The scorecard"><br>{md.small(key)}</p>'
    table = (_medal_table if board.holes[_MOST_HOLE_COLUMNS:] else _hole_table)(links, golfers)
    summary = "The scorecard as a table" + ", with each golfer's own page" * links.is_split
    yield md.folded(summary, table) if golfers[_MOST_UNFOLDED_GOLFERS:] else table


def _hole_table(links: Links, golfers: Sequence[Standing]) -> str:
    board = links.board
    pars = ["" if hole.par is None else str(hole.par) for hole in board.holes]
    rows = [["", "*Par*", "", *pars]] if any(pars) else []
    for each in golfers:
        holes = (_with_medal(hole) if hole else "–" for hole in board.card(each.golfer))
        rows.append([*_standing(links, each), *holes])
    titles = (f">{md.small(links.ranking(hole))}" for hole in board.holes)
    return md.table([">", "Golfer", ">Points", *titles], rows)


def _medal_table(links: Links, golfers: Sequence[Standing]) -> str:
    rows = []
    for each in golfers:
        card = links.board.card(each.golfer)
        rows.append([*_standing(links, each), _medals(card), str(card.count(None) or "")])
    return md.table(*md.used([">", "Golfer", ">Points", "Medals", ">To play"], rows))


def _standing(links: Links, each: Standing) -> list[str]:
    return [links.board.place_text(each), links.golfer(each.golfer), f"{each.points:,}"]


def _with_medal(position: Position) -> str:
    return "&nbsp;".join(filter(None, [medal(position.place), str(position.row.score)]))


def _medals(card: Sequence[Position | None]) -> str:
    places = sorted(Counter(position.place for position in card if position).items())
    return " ".join(f"{medal(place)}&nbsp;{count}" for place, count in places if medal(place))


def _latest_records(links: Links) -> Iterator[str]:
    lines, fallen = [], [each for each in links.board.rankings if each.records[1:]]
    for ranking in sorted(fallen, key=lambda each: -each.records[-1].arrival)[:_LATEST_RECORDS]:
        beaten, record = ranking.records[-2:]
        is_own = record.golfer.casefold() == beaten.golfer.casefold()
        lines.append(
            f"- {links.ranking(ranking)}: **{record.score}** by {md.name(record.golfer)},"
            f" {beaten.score - record.score} fewer than"
            f" {'before' if is_own else md.name(beaten.golfer)}"
        )
    if lines:
        yield "## Latest records"
        yield "\n".join(lines)


def _index(links: Links, puzzles: Sequence[Puzzle]) -> str:
    rows = [
        [links.ranking(each), "" if each.par is None else str(each.par), _to_beat(each)]
        for puzzle in puzzles
        for each in links.board.by_puzzle[puzzle.name]
    ]
    return md.table(*md.used(["Puzzle", ">Par", "To beat"], rows)) if rows else "None yet."


def _to_beat(ranking: Ranking) -> str:
    if not ranking.rows:
        return "open"
    row, *level = (each.row for each in ranking.positions.values() if each.place == 1)
    others = f"{len(level)} others" if len(level) != 1 else md.name(level[0].entry.golfer)
    notes = md.below(
        "in characters" * (ranking.noun != "byte"),
        f"tied with {others}" * bool(level),
        "packed" * row.entry.packed,
    )
    return f"**{row.score}** {md.name(row.entry.golfer)}{notes}"


def _gaps(links: Links, golfers: Sequence[Standing]) -> Iterator[str]:
    rows = []
    for each in golfers:
        if gaps := links.board.gaps(each.golfer):
            widest = (f"{links.ranking(g.ranking)}&nbsp;+{g.behind}" for g in gaps[:_WIDEST_GAPS])
            total = md.below(f"{sum(gap.behind for gap in gaps):,}&nbsp;behind")
            rows.append([links.golfer(each.golfer) + total, ", ".join(widest)])
    if rows:
        yield "## Bytes to gain"
        yield from top_table(["Golfer", "Widest gaps"], rows)


def _golfer_page(links: Links, standing: Standing) -> Iterator[str]:
    board = links.board
    card, gaps = board.card(standing.golfer), board.gaps(standing.golfer)
    yield (
        f"Rank {board.place_text(standing)}, with {plural(standing.points, 'point')} from"
        f" {standing.solved:,} of {plural(len(card), 'hole')}. {_medals(card)}"
    ).strip()
    unplayed = [hole for hole, position in zip(board.holes, card, strict=True) if not position]
    led = [position.ranking for position in card if position and not position.behind]
    for title, holes in ("Still to play", unplayed), ("In the lead", led):
        if holes:
            yield f"## {title}"
            yield some(map(links.ranking, holes), _MOST_LISTED)
    rows = [
        [
            links.ranking(gap.ranking),
            f"[{_with_medal(gap)}]({url(gap.row.entry.path)})",
            f"{gap.behind} behind {md.name(gap.ranking.rows[0].entry.golfer)}",
        ]
        for gap in gaps
    ]
    if rows:
        yield "## Bytes to gain"
        yield md.table(["Puzzle", ">Score", "Gap"], rows)


def _unranked(board: Board) -> Iterator[str]:
    for title, rows in ("do not pass", board.failing), ("were not judged", board.skipped):
        if rows:
            yield f"## Entries that {title}"
            yield md.table(["Entry", "Why"], list(map(_why, rows)))


def _why(row: Row) -> list[str]:
    failure = row.result.failure
    why = clip(failure.reason, _MOST_REASON) if failure else ""
    if failure and failure.case is not None:
        why = f"{why} (case “{clip(failure.case)}”)"
    entry = link(row.entry.path.removeprefix("solutions/"), row.entry.path)
    return [f"{entry} {md.small(scores(row))}".strip(), f"**{row.result.verdict}**: {md.text(why)}"]


def _guide(board: Board) -> Iterator[str]:
    config = board.config
    counted = [each for each in config.languages.values() if each.name in config.standings]
    extension = counted[0].extension if counted else ".py"
    rules, *entering = GUIDES
    more = [link(path, path) for path in entering if path in board.guides][:1]
    yield "## How to enter"
    yield (
        "Pick [a puzzle](#puzzles), save your answer as"
        f" `solutions/<puzzle>/<your GitHub name>{extension}` and open a pull request."
        + "".join(f" There is more in {page}." for page in more)
    )
    earning = md.text(" and ".join(each.title for each in counted))
    yield "## Rules"
    yield (
        "- An entry must pass every case. Each puzzle gives its own rules in one line.\n"
        f"- Each puzzle gives {_POINTS[config.points]}.\n"
        f"- {f'Only {earning} entries earn' if counted else 'No entry earns'} points.\n"
        "- Equal scores share a place and its points. The record is with whoever was first."
    )
    if any(row.rank and row.copy_of for row in board.rows):
        yield (
            "“Same as” marks an entry that differs from an earlier one only in names and layout."
            " It costs nothing, since short answers meet by chance."
        )
    if rules in board.guides:
        yield link("The rules in full", rules)
