"""This module shows one puzzle: its rules, its golfers, the leader's source and its records.

A label such as `eval` gives a trick away, so a label, and a link that holds one, is folded.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import quote

from harness.board.board import Board, Introduction, Position, Ranking
from harness.board.ranking import Row
from harness.entry.entry import Entry
from harness.pages import markdown as md
from harness.pages.layout import Links, link, top_table, url
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.summary import counting
from harness.pysource.packed import CannotUnpack, unpack
from harness.text import clip, every_blank_shown, plural

_MEDALS = {1: "🥇", 2: "🥈", 3: "🥉"}
_KEPT_FOR_INVISIBLES = r"[\u2065\ufff0-\uffff\U00013430-\U0001343f\U000e0000-\U0010ffff]"
_MOST_SCORES = 20
_MOST_SOURCE = 2000
_MOST_RULES = 600
_IDEAS_PER_FOLD = 50


def usual_counting(board: Board) -> str:
    """Return the way of counting that most puzzles have. The board states it only once."""
    ways = Counter(counting(puzzle.rules.count) for puzzle in board.puzzles)
    if not ways:
        return counting(board.config.defaults.count)
    [(usual, _)] = ways.most_common(1)
    return usual


def puzzle_blocks(puzzle: Puzzle, links: Links, usual: str) -> Iterator[str]:
    """Yield a puzzle's section. `usual` is the way of counting that goes without saying."""
    yield _introduction(puzzle, links.board.introductions.get(puzzle.name, Introduction()), usual)
    for ranking in links.board.by_puzzle[puzzle.name]:
        yield f"**{md.name(ranking.language.title)}**: {_target(ranking, links.board)}"
        yield from _golfers(ranking, links)
        if ranking.leaders and not ranking.leaders[0].row.entry.sealed:
            yield from _spoiler(ranking.leaders[0].row)
        if len(ranking.records) > 1:
            steps = [f"{each.score} by {md.text(clip(each.golfer))}" for each in ranking.records]
            told = ", ".join(abridged(steps))
            yield f"![How the record fell: {told}]({url(links.chart_file(ranking))})"


def medal(place: int) -> str:
    return _MEDALS.get(place, "")


def scores(row: Row) -> str:
    """Return the earlier scores, struck through, and then today's."""
    steps = [f"~~{score}~~" for score in row.history]
    if row.entry.score is not None:
        steps.append(str(row.entry.score))
    return " ".join(abridged(steps))


def abridged(steps: list[str]) -> list[str]:
    """Keep the first and the latest steps of a long history."""
    if len(steps) <= _MOST_SCORES:
        return steps
    return [steps[0], "…", *steps[1 - _MOST_SCORES :]]


def can_be_copied(entry: Entry, keep: str) -> bool:
    """Tell whether a code block gives the source back. Text copied from a page is UTF-8."""
    text = entry.text
    return every_blank_shown(text, keep) == text and text.encode() == entry.source


def link_without_spoiler(words: str, path: str) -> str:
    """Link the words to an entry, unless its file's name holds a label."""
    if Entry(path, puzzle="", golfer="", language=None).label:
        return md.name(words)
    return link(words, path)


def _introduction(puzzle: Puzzle, introduction: Introduction, usual: str) -> str:
    about = []
    if introduction.statement:
        about.append(link("Read the statement", f"cases/{puzzle.name}/{introduction.statement}"))
    if puzzle.rules.source:
        about.append(f"Source: {_source(puzzle.rules.source)}")
    rules = introduction.rules.removeprefix(f"{usual} · ")
    lines = " · ".join(about), md.small(md.text(clip(rules, _MOST_RULES)))
    return "<br>".join(filter(None, lines))


def _source(source: str) -> str:
    if found := re.fullmatch(r"https?://(?:www\.)?([\w.:-]+)([/?#]\S{0,1000})?", source.strip()):
        return f"[{md.text(clip(found[1]))}]({quote(found[0], safe=':/?#=&%+,@')})"
    return md.text(clip(source, _MOST_RULES))


def _target(ranking: Ranking, board: Board) -> str:
    par, record = ranking.par, ranking.record
    if record is None:
        sentences = ["no entry yet, so the first sets the record."]
    else:
        sentences = [f"{plural(record, ranking.noun)} to beat."]
    if par is not None:
        sentences.append(_par(par, record))
    if ranking.language.name not in board.config.standings:
        sentences.append("This language earns no points.")
    return " ".join(sentences)


def _par(par: int, record: int | None) -> str:
    if record is None:
        return f"Par is {par}."
    if record < par:
        return f"Par is {par}, and the leader is {par - record} under."
    if record > par:
        return f"Par is {par}, and the leader is {record - par} over."
    return f"Par is {par}, and the leader is on it."


def _golfers(ranking: Ranking, links: Links) -> Iterator[str]:
    """Yield a table of three columns, which fits a phone. The copies come last, with no place."""
    columns = [">", "Golfer", f">{ranking.noun.capitalize()}s"]
    rows = [row for position in ranking.positions.values() for row in _position_rows(position)]
    for copy in ranking.copies:
        rows += _rows("–", copy, ranking, [], [])
    if not rows:
        return
    if links.is_split:
        yield md.table(columns, rows)
    else:
        yield from top_table(columns, rows)


def _position_rows(position: Position) -> list[list[str]]:
    place = medal(position.place) or position.place_text
    notes = [md.name(position.tie)]
    if position.behind:
        notes.insert(0, f"{position.behind}&nbsp;behind")
    if not position.row.is_void:
        return _rows(place, position.row, position.ranking, notes, position.others)
    golfer = md.name(position.golfer) + md.below(*notes, "an earlier version")
    return _with_ideas([place, golfer, str(position.score)], position.others, position.ranking)


def _rows(
    place: str, row: Row, ranking: Ranking, notes: list[str], others: list[Row]
) -> list[list[str]]:
    golfer = link_without_spoiler(row.entry.golfer, row.entry.path)
    golfer += md.below(*notes, *_form_notes(row))
    golfer += md.below(ranking.copy_note(row, link_without_spoiler))
    if row.entry.label:
        return _with_ideas([place, golfer, scores(row)], [row, *others], ranking, "idea")
    return _with_ideas([place, golfer, scores(row)], others, ranking)


def _with_ideas(
    cells: list[str], ideas: Sequence[Row], ranking: Ranking, noun: str = "more idea"
) -> list[list[str]]:
    """Fold a golfer's ideas under their name. More rows take those that a page has no room for."""
    folds = [
        _fold(ideas[start : start + _IDEAS_PER_FOLD], ranking, noun)
        for start in range(0, len(ideas), _IDEAS_PER_FOLD)
    ]
    place, golfer, score = cells
    return [[place, golfer + "".join(folds[:1]), score], *(["", fold, ""] for fold in folds[1:])]


def _fold(ideas: Sequence[Row], ranking: Ranking, noun: str) -> str:
    lines = []
    for row in ideas:
        file = link(row.entry.label or row.file_name, row.entry.path)
        line = f"{file} {scores(row)} {md.small(*_form_notes(row))}"
        if not row.is_void:  # A void copy has a row of its own, which says so.
            line += md.below(ranking.copy_note(row, link))
        lines.append(line)
    return md.folded_in_cell(f"{plural(len(ideas), noun)} (a spoiler)", "<br>".join(lines))


def _form_notes(row: Row) -> list[str]:
    receipt = row.entry.receipt
    if receipt is None or row.entry.sealed or receipt.chars == row.score:
        return [row.form]
    return [row.form, f"{receipt.chars}&nbsp;characters"]


def _shown_as_is(text: str) -> str:
    """Return the unprintable characters of a text that a code block shows as they are.

    Those that this CPython does not know are among them, since a newer one may know them, and
    the page is the same on all.
    """
    unknown = (char for char in set(text) if unicodedata.category(char) == "Cn")
    return "\n\t" + "".join(char for char in unknown if not re.match(_KEPT_FOR_INVISIBLES, char))


def _spoiler(leader: Row) -> Iterator[str]:
    if leader.is_void:
        return  # An earlier version leads, and the file holds a copy.
    entry = leader.entry
    text, flaw = entry.text, ""
    if not can_be_copied(entry, _shown_as_is(text)):
        flaw = "it has bytes that a page cannot show"
        if entry.packed:
            with suppress(CannotUnpack):
                text, flaw = unpack(entry.source), "the entry is packed, and this is what it holds"
    if len(text) > _MOST_SOURCE and not flaw:
        flaw = "it is cut short"
    body = md.code_block(clip(text, _MOST_SOURCE), entry.language or "", _shown_as_is(text))
    if flaw:
        file = link("the file", entry.path)
        body = f"This can't be copied from here: {flaw}. Download {file} instead.\n\n{body}"
    yield md.folded("The leader's source (a spoiler)", body)
