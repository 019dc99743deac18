"""`scoreboard.md`, and the pages beside it. One repository gives the same bytes everywhere."""

from collections.abc import Iterator, Sequence

from harness.board.board import Board
from harness.pages import markdown as md
from harness.pages.layout import FOLDER, SCOREBOARD, link, paginate
from harness.pages.sections import Sections
from harness.puzzle.puzzle import Puzzle
from harness.text import plural

__all__ = ["SCOREBOARD", "render"]

_FRONT_PAGE_GOLFERS = 50
_PUZZLES_PER_INDEX = 500
_STANDINGS = f"{FOLDER}/standings.md"
_UNRANKED = f"{FOLDER}/unranked.md"


def render(board: Board) -> dict[str, str]:
    """Each page and chart by its path from the repository's root."""
    if not board.is_large:
        sections = Sections(board, is_split=False)
        pages = paginate(SCOREBOARD, "Scoreboard", _whole_board(board, sections))
        if len(pages) == 1:
            return pages | sections.charts
    return _split_board(board, Sections(board, is_split=True))


def _whole_board(board: Board, sections: Sections) -> Iterator[str]:
    yield from sections.opening()
    if board.standings:
        yield "## Standings"
        yield from sections.standings(board.standings)
    if puzzles := board.puzzles:
        yield "## Puzzles"
        yield sections.index(puzzles)
    yield from sections.latest_records()
    for puzzle in puzzles:
        yield f'<a name="{sections.anchor(puzzle)}"></a>'
        yield f"## {md.name(puzzle.title)}"
        yield from sections.puzzle(puzzle)
    yield from sections.widest_gaps(board.standings)
    yield from sections.unranked()


def _split_board(board: Board, sections: Sections) -> dict[str, str]:
    puzzles = board.puzzles
    indexes = {
        f"{FOLDER}/index-{number}.md": puzzles[start : start + _PUZZLES_PER_INDEX]
        for number, start in enumerate(range(0, len(puzzles), _PUZZLES_PER_INDEX), 1)
        if len(puzzles) > _PUZZLES_PER_INDEX
    }
    pages = paginate(SCOREBOARD, "Scoreboard", _front_page(board, sections, indexes))
    if board.standings[_FRONT_PAGE_GOLFERS:]:
        pages |= paginate(_STANDINGS, "Standings", sections.standings(board.standings))
    if unranked := list(sections.unranked()):
        pages |= paginate(_UNRANKED, "Not ranked", unranked)
    for path, group in indexes.items():
        pages |= paginate(path, _span(group), [sections.index(group)])
    for puzzle in puzzles:
        title = md.clip(puzzle.title)
        pages |= paginate(sections.puzzle_page(puzzle), title, sections.puzzle(puzzle))
    for each in board.standings:
        title = md.clip(each.golfer)
        pages |= paginate(sections.golfer_page(each.golfer), title, sections.golfer(each))
    return pages | sections.charts


def _front_page(
    board: Board, sections: Sections, indexes: dict[str, list[Puzzle]]
) -> Iterator[str]:
    yield from sections.opening()
    if best := board.standings[:_FRONT_PAGE_GOLFERS]:
        yield "## Standings"
        yield from sections.standings(best)
    if board.standings[_FRONT_PAGE_GOLFERS:]:
        yield link(f"All {plural(len(board.standings), 'golfer')}", _STANDINGS)
    if unranked := len(board.failing) + len(board.skipped):
        yield link(f"{plural(unranked, 'entry is', 'entries are')} not ranked", _UNRANKED)
    yield from sections.widest_gaps(best)
    yield from sections.latest_records()
    yield "## Puzzles"
    if indexes:
        yield "\n".join(f"- {link(_span(group), path)}" for path, group in indexes.items())
    else:
        yield sections.index(board.puzzles)


def _span(puzzles: Sequence[Puzzle]) -> str:
    return f"Puzzles {md.clip(puzzles[0].name)} to {md.clip(puzzles[-1].name)}"
