"""This module makes `scoreboard.md` and the pages beside it, with the same bytes everywhere."""

from collections.abc import Iterable, Iterator, Sequence

from harness.board.board import Board, Ranking
from harness.board.ranking import Row
from harness.language import PYTHON
from harness.pages import FOLDER, GUIDES, SCOREBOARD, SEALED_SCORES
from harness.pages import markdown as md
from harness.pages.layout import Links, link, paginate
from harness.pages.pictures import Scorecard, chart
from harness.pages.puzzle import puzzle_blocks, scores, usual_counting
from harness.pages.rounds import round_blocks
from harness.pages.sealed import sealed_scores
from harness.pages.standings import (
    SCORECARD,
    gap_blocks,
    golfer_blocks,
    medal_table,
    scorecard_blocks,
    who_leads,
)
from harness.puzzle.puzzle import Puzzle
from harness.text import clip, plural

_FRONT_PAGE_GOLFERS = 50
_PUZZLES_PER_INDEX = 500
_LATEST_RECORDS = 5
_MOST_REASON = 300

_STANDINGS = f"{FOLDER}/standings.md"
_UNRANKED = f"{FOLDER}/unranked.md"
_POINTS = {
    "relative": "1,000 points for the shortest entry, and 1,000 × shortest ÷ yours for another",
    "championship": "2,500 points less the score of your best entry, and at least 1",
}
_COPIES = {
    "no-points": "It earns nothing: its golfer's best other entry or earlier version counts.",
    "count": "It costs nothing, since short answers meet by chance.",
}


def render(board: Board) -> dict[str, str]:
    """Return each page and picture by its path from the repository's root."""
    links, heading = Links(board, board.is_large), board.config.name or "Scoreboard"
    pages = paginate(SCOREBOARD, heading, _front_page(links))
    if len(pages) > 1 and not links.is_split:
        links = Links(board, is_split=True)
        pages = paginate(SCOREBOARD, heading, _front_page(links))
    if links.is_split:
        for path, title, blocks in _side_pages(links):
            pages |= paginate(path, title, blocks)
    if board.standings:
        pages[SCORECARD] = Scorecard(board).image()
    for ranking in board.rankings:
        if len(ranking.records) > 1:
            pages[links.chart_file(ranking)] = chart(ranking.records, ranking.par)
    if scores_text := sealed_scores(board):
        pages[SEALED_SCORES] = scores_text
    return pages


def _front_page(links: Links) -> Iterator[str]:
    board = links.board
    golfers = board.standings
    if links.is_split:
        golfers = golfers[:_FRONT_PAGE_GOLFERS]
    yield f"{who_leads(board)} The shortest code wins."
    yield "[Puzzles](#puzzles) · [How to enter](#how-to-enter) · [Rules](#rules)"
    for warning in _warnings(board):
        yield f"> [!WARNING]\n> {warning}"
    yield from round_blocks(links)
    yield from scorecard_blocks(links, golfers)
    if len(golfers) < len(board.standings):
        yield link(f"All {plural(len(board.standings), 'golfer')}", _STANDINGS)
    yield from _latest_records(links)
    yield from gap_blocks(links, golfers)
    yield "## Puzzles"
    if links.is_split:
        yield from _puzzles_linked(links)
    else:
        yield from _puzzles_in_full(links)
    yield from _how_to_enter(board)
    yield from _rules(board)


def _warnings(board: Board) -> Iterator[str]:
    causes = []
    if titles := [language.title for language in board.missing_languages]:
        causes.append(f"the machine that made it lacks {md.text(' and '.join(titles))}")
    if any(row.result.judgement.obstacle != "runtime" for row in board.skipped):
        causes.append("the machine that made it could not run them all")
    if board.unjudged:
        causes.append("a puzzle's checker failed or is still to be written")
    if causes:
        entries = plural(len(board.skipped) + len(board.unjudged), "entry was", "entries were")
        yield f"This board is incomplete: {entries} not judged, because {', and '.join(causes)}."
    if board.history_lack:
        yield board.history_lack


def _puzzles_in_full(links: Links) -> Iterator[str]:
    usual = usual_counting(links.board)
    yield _index(links, links.board.puzzles)
    for puzzle in links.board.puzzles:
        yield f'<a name="{links.anchor(puzzle)}"></a>'
        yield md.heading(2, puzzle.title)
        yield from puzzle_blocks(puzzle, links, usual)
    yield from _unranked(links.board)


def _puzzles_linked(links: Links) -> Iterator[str]:
    board = links.board
    if board.unranked:
        yield link(
            f"{plural(len(board.unranked), 'entry is', 'entries are')} not ranked", _UNRANKED
        )
    if indexes := _indexes(board.puzzles):
        yield "\n".join(f"- {link(_span(group), path)}" for path, group in indexes.items())
    else:
        yield _index(links, board.puzzles)


def _side_pages(links: Links) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Yield the path, the title and the blocks of each page that a split board links to."""
    board, usual = links.board, usual_counting(links.board)
    if len(board.standings) > _FRONT_PAGE_GOLFERS:
        yield _STANDINGS, "Standings", [medal_table(links, board.standings)]
    if board.unranked:
        yield _UNRANKED, "Not ranked", _unranked(board)
    for path, group in _indexes(board.puzzles).items():
        yield path, _span(group), [_index(links, group)]
    for puzzle in board.puzzles:
        yield links.puzzle_page(puzzle), puzzle.title, puzzle_blocks(puzzle, links, usual)
    for each in board.standings:
        yield links.golfer_page(each.golfer), each.golfer, golfer_blocks(links, each)


def _indexes(puzzles: Sequence[Puzzle]) -> dict[str, Sequence[Puzzle]]:
    """Divide the puzzles among index pages, unless the front page can list them all."""
    if len(puzzles) <= _PUZZLES_PER_INDEX:
        return {}
    return {
        f"{FOLDER}/index-{number}.md": puzzles[start : start + _PUZZLES_PER_INDEX]
        for number, start in enumerate(range(0, len(puzzles), _PUZZLES_PER_INDEX), 1)
    }


def _span(puzzles: Sequence[Puzzle]) -> str:
    return f"Puzzles {clip(puzzles[0].name, 30)} to {clip(puzzles[-1].name, 30)}"


def _latest_records(links: Links) -> Iterator[str]:
    fallen = [each for each in links.board.rankings if len(each.records) > 1]
    fallen.sort(key=lambda each: -each.records[-1].arrival)
    lines = []
    for ranking in fallen[:_LATEST_RECORDS]:
        beaten, record = ranking.records[-2:]
        than = md.name(beaten.golfer)
        if record.golfer.casefold() == beaten.golfer.casefold():
            than = "before"
        lines.append(
            f"- {links.ranking(ranking)}: **{record.score}** by {_holders(ranking)},"
            f" {beaten.score - record.score} fewer than {than}"
        )
    if lines:
        yield "## Latest records"
        yield "\n".join(lines)


def _holders(ranking: Ranking) -> str:
    """Name the record's holder, or all who share its score if none of them was first."""
    if ranking.holder is not None:
        return md.name(ranking.holder)
    if len(ranking.leaders) > 2:
        return plural(len(ranking.leaders), "golfer")
    return " and ".join(md.name(each.golfer) for each in ranking.leaders)


def _index(links: Links, puzzles: Sequence[Puzzle]) -> str:
    if not puzzles:
        return "None yet."
    rows = [
        [links.ranking(ranking), md.number(ranking.par), _to_beat(ranking)]
        for puzzle in puzzles
        for ranking in links.board.by_puzzle[puzzle.name]
    ]
    return md.table(*md.without_empty_columns(["Puzzle", ">Par", "To beat"], rows))


def _to_beat(ranking: Ranking) -> str:
    if not ranking.leaders:
        return "open"
    leader, *level = ranking.leaders
    notes = []
    if ranking.noun != "byte":
        notes.append("in characters")
    if ranking.holder is None:
        notes.append("tied")
    elif len(level) == 1:
        notes.append(f"tied with {md.name(level[0].golfer)}")
    elif level:
        notes.append(f"tied with {len(level)} others")
    if leader.row.entry.packed:
        notes.append("packed")
    return f"**{ranking.record}** {_holders(ranking)}{md.below(*notes)}"


def _unranked(board: Board) -> Iterator[str]:
    groups = {"do not pass": board.failing, "were not judged": [*board.unjudged, *board.skipped]}
    for title, rows in groups.items():
        if rows:
            yield f"## Entries that {title}"
            yield md.table(["Entry", "Why"], [[_entry_cell(row), _why(row)] for row in rows])


def _entry_cell(row: Row) -> str:
    entry = row.entry
    file = link(entry.path.removeprefix("solutions/"), entry.path)
    if not entry.label or entry.fault:  # A fault may lie in the file's name.
        return f"{file} {md.small(scores(row))}".strip()
    whose = f"{md.name(f'{entry.puzzle}/{entry.golfer}')} {md.small(scores(row))}"
    return whose + md.folded_in_cell("its file (a spoiler)", file)


def _why(row: Row) -> str:
    failure, why = row.result.failure, ""
    if failure:
        why = clip(failure.reason, _MOST_REASON)
        if failure.case is not None:
            why += f" (case “{clip(failure.case)}”)"
    return f"**{row.result.verdict}**: {md.text(why)}"


def _how_to_enter(board: Board) -> Iterator[str]:
    config = board.config
    language = config.languages[next(iter(config.standings), PYTHON)]
    steps = (
        "Pick [a puzzle](#puzzles), save your answer as"
        f" `solutions/<puzzle>/<your GitHub name>{language.extension}` and open a pull request."
    )
    _, *entering = GUIDES
    if guide := next((path for path in entering if path in board.guides), None):
        steps += f" There is more in {link(guide, guide)}."
    yield "## How to enter"
    yield steps


def _rules(board: Board) -> Iterator[str]:
    config = board.config
    earning = [each.title for each in config.languages.values() if each.name in config.standings]
    who_earns = "No entry earns points."
    if earning:
        who_earns = f"Only {md.text(' and '.join(earning))} entries earn points."
    usual = md.text(clip(usual_counting(board), _MOST_REASON))
    rules = [
        "An entry must pass every case. Each puzzle gives its own rules in one line.",
        f"{usual}, unless a puzzle says otherwise.",
        f"Each puzzle gives {_POINTS[config.points]}.",
        who_earns,
        "Equal scores share a place and its points. The record is with whoever was first.",
    ]
    if any(row.rank and row.copy_of for row in board.rows):
        rules.append(
            "“Same as” marks an entry that differs from an earlier one only in names and layout. "
            + _COPIES[config.copies]
        )
    yield "## Rules"
    yield "\n".join(f"- {rule}" for rule in rules)
    in_full, *_ = GUIDES
    if in_full in board.guides:
        yield link("The rules in full", in_full)
