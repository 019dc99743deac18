"""This module lays blocks of Markdown out on linked pages that GitHub renders whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

from harness.board.board import Board, Ranking
from harness.pages import FOLDER, MARK, SCOREBOARD
from harness.pages import markdown as md
from harness.puzzle.puzzle import Puzzle

MOST_PAGE_BYTES = 450 << 10
"""GitHub renders 500 KiB. The rest is room for a page's title and its links to the next."""

_UNFOLDED_ROWS = 5

# This stands for the way up to the root until a block has its page. No user's text can hold it.
_ROOT = "\0"
_LONGEST_WAY_UP = len("../../")


@lru_cache(maxsize=1 << 13)
def url(path: str) -> str:
    """Return the address of a file of the repository, from whichever page it ends up on."""
    return _ROOT + quote(path)


def link(label: str, path: str) -> str:
    return f"[{md.name(label)}]({url(path)})"


class Links:
    """This links to a board's puzzles and golfers. When `is_split`, each has a page of its own."""

    def __init__(self, board: Board, is_split: bool) -> None:
        self.board, self.is_split = board, is_split
        self._puzzles, self._languages = slugs(board.by_puzzle), slugs(board.config.languages)
        self._golfers = slugs(each.golfer.casefold() for each in board.standings)

    def puzzle_page(self, puzzle: Puzzle) -> str:
        return f"{FOLDER}/puzzles/{self._puzzles[puzzle.name]}.md"

    def golfer_page(self, golfer: str) -> str:
        return f"{FOLDER}/golfers/{self._golfers[golfer.casefold()]}.md"

    def chart_file(self, ranking: Ranking) -> str:
        language = self._languages[ranking.language.name]
        return f"{FOLDER}/charts/{self._puzzles[ranking.puzzle.name]}.{language}.svg"

    def anchor(self, puzzle: Puzzle) -> str:
        return f"puzzle-{self._puzzles[puzzle.name]}"

    def ranking(self, ranking: Ranking) -> str:
        return self.puzzle(ranking.puzzle, self.board.title(ranking))

    def puzzle(self, puzzle: Puzzle, label: str | None = None) -> str:
        label = label or puzzle.title
        if self.is_split:
            return link(label, self.puzzle_page(puzzle))
        return f"[{md.name(label)}](#{self.anchor(puzzle)})"

    def golfer(self, golfer: str) -> str:
        if self.is_split:
            return link(golfer, self.golfer_page(golfer))
        return md.name(golfer)


def slugs(names: Iterable[str]) -> dict[str, str]:
    """Give each name a file name or anchor that no other shares on any file system."""
    made: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(set(names)):
        slug = stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:60].strip("-") or "unnamed"
        number = 1
        while slug in taken:
            number += 1
            slug = f"{stem}-{number}"
        made[name] = slug
        taken.add(slug)
    return made


def top_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Yield a table with a row for each golfer, and fold away all but the first few."""
    top, rest = rows[:_UNFOLDED_ROWS], rows[_UNFOLDED_ROWS:]
    if len(rest) > 2:
        more = md.table(columns, rest)
        # A fold cannot go on over several pages, as a table can.
        if len(more) < MOST_PAGE_BYTES // 8:
            yield md.table(columns, top)
            yield md.folded(f"{len(rest):,} more golfers", more)
            return
    yield md.table(columns, rows)


def paginate(path: str, title: str, blocks: Iterable[str]) -> dict[str, str]:
    """Return a page by its path, and `NAME.2.md` and so on for what does not fit on it."""
    bodies = list(_fill(blocks))
    stem = path.removesuffix(".md")
    if path == SCOREBOARD:
        stem = f"{FOLDER}/more"
    paths = [path, *(f"{stem}.{number}.md" for number in range(2, len(bodies) + 1))]
    pages = {}
    for index, (name, body) in enumerate(zip(paths, bodies, strict=True)):
        back, onward = [], []
        if name != SCOREBOARD:
            back.append(link("← Scoreboard", SCOREBOARD))
        if index > 0:
            back.append(link("Previous page", paths[index - 1]))
        if index + 1 < len(paths):
            onward.append(link("Next page →", paths[index + 1]))
        parts = [MARK, md.heading(1, title), " · ".join(back), *body, *onward]
        text = "\n\n".join(filter(None, parts)) + "\n"
        pages[name] = text.replace(_ROOT, "../" * name.count("/"))
    return pages


def _fill(blocks: Iterable[str]) -> Iterator[list[str]]:
    """Yield each page's blocks. A table that runs over goes on under a copy of its heading."""
    page: list[str] = []
    room = MOST_PAGE_BYTES
    for block in blocks:
        if _size(block) > room and block.startswith("|"):
            heading, rule, *rows = block.split("\n")
            head = f"{heading}\n{rule}"
            lines, used = [head], _size(head)
            for row in rows:
                if used + _size(row) > room:
                    if len(lines) > 1:
                        page.append("\n".join(lines))
                    yield page
                    page, room = [], MOST_PAGE_BYTES
                    lines, used = [head], _size(head)
                lines.append(row)
                used += _size(row)
            block = "\n".join(lines)
        elif _size(block) > room:
            yield page
            page, room = [], MOST_PAGE_BYTES
        page.append(block)
        room -= _size(block)
    yield page


def _size(text: str) -> int:
    return len(text.encode()) + _LONGEST_WAY_UP * text.count(_ROOT) + len("\n\n")
