"""One puzzle on the board: its rules, its golfers, the leader's source and how the record fell."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import quote

from harness.board.board import Position, Ranking
from harness.board.ranking import Row
from harness.entry.entry import Entry
from harness.pages import markdown as md
from harness.pages.layout import Links, link, top_table, url
from harness.puzzle.puzzle import Puzzle
from harness.pysource.packed import CannotUnpack, unpack
from harness.text import clip, plural, visible

_MEDALS = "🥇🥈🥉"
_KEPT_FOR_INVISIBLES = r"[\u2065\ufff0-\uffff\U00013430-\U0001343f\U000e0000-\U0010ffff]"
_MOST_SCORES = 20
_MOST_SOURCE = 2000
_MOST_RULES = 600
_IDEAS_PER_FOLD = 50


def puzzle_blocks(puzzle: Puzzle, links: Links) -> Iterator[str]:
    statement, rules = links.board.introductions.get(puzzle.name, (None, ""))
    about = [link("Read the statement", f"cases/{puzzle.name}/{statement}")] if statement else []
    about += [f"Source: {_source(puzzle.rules.source)}"] if puzzle.rules.source else []
    lines = " · ".join(about), md.small(md.text(clip(rules, _MOST_RULES)))
    yield "<br>".join(filter(None, lines))
    for ranking in links.board.by_puzzle[puzzle.name]:
        yield f"**{md.name(ranking.language.title)}**: {_target(ranking)}"
        if ranking.rows:
            columns = [">", "Golfer", ">Bytes" if ranking.noun == "byte" else ">Characters"]
            rows = [row for position in ranking.positions.values() for row in _rows(position)]
            yield from [md.table(columns, rows)] if links.is_split else top_table(columns, rows)
            if not ranking.rows[0].entry.sealed:
                yield _spoiler(ranking.rows[0])
        if ranking.records[1:]:
            steps = _abridged([f"{r.score} by {md.text(clip(r.golfer))}" for r in ranking.records])
            yield f"![How the record fell: {', '.join(steps)}]({url(links.chart_file(ranking))})"


def medal(place: int) -> str:
    return _MEDALS[place - 1 : place]


def scores(row: Row) -> str:
    """Today's, after the earlier ones."""
    today = [] if row.entry.score is None else [str(row.entry.score)]
    return " ".join(_abridged([*(f"~~{score}~~" for score in row.history), *today]))


def can_be_copied(entry: Entry, keep: str) -> bool:
    """Whether a code block gives the source back. Text copied from a page is UTF-8."""
    text = entry.text
    return visible(text, keep) == text and text.encode() == entry.source


def _source(source: str) -> str:
    if found := re.fullmatch(r"https?://(?:www\.)?([\w.:-]+)([/?#]\S{0,1000})?", source.strip()):
        return f"[{md.text(clip(found[1]))}]({quote(found[0], safe=':/?#=&%+,@')})"
    return md.text(clip(source, _MOST_RULES))


def _target(ranking: Ranking) -> str:
    par = ranking.par
    if not ranking.rows:
        return "no entry yet, so the first sets the record." + f" Par is {par}." * (par is not None)
    best = ranking.rows[0].score
    if par is None:
        return f"{plural(best, ranking.noun)} to beat."
    margin = f"{abs(best - par)} {'under' if best < par else 'over'}" if best != par else "on it"
    return f"{plural(best, ranking.noun)} to beat. Par is {par}, and the leader is {margin}."


def _rows(position: Position) -> Iterator[list[str]]:
    """In three columns, to fit a phone. More rows are for more ideas than a page has room for."""
    row, ranking = position.row, position.ranking
    gap = f"{position.behind}&nbsp;behind" * bool(position.behind)
    notes = md.below(gap, md.name(position.tie), md.name(row.entry.label), *_kind(row))
    notes += md.below(ranking.copy_note(row, link))
    folds = [
        _ideas(position.others[start : start + _IDEAS_PER_FOLD], ranking)
        for start in range(0, len(position.others), _IDEAS_PER_FOLD)
    ]
    place = medal(position.place) or position.place_text
    golfer = f"{link(row.entry.golfer, row.entry.path)}{notes}{''.join(folds[:1])}"
    yield [place, golfer, scores(row)]
    yield from (["", fold, ""] for fold in folds[1:])


def _ideas(rows: Sequence[Row], ranking: Ranking) -> str:
    lines = (
        f"{link(row.entry.label or row.file_name, row.entry.path)} {scores(row)}"
        f" {md.small(*_kind(row))}{md.below(ranking.copy_note(row, link))}"
        for row in rows
    )
    summary = plural(len(rows), "more idea")
    return f"<details><summary>{summary}</summary>{'<br>'.join(lines)}</details>"


def _kind(row: Row) -> list[str]:
    chars = row.entry.receipt.chars if row.entry.receipt and not row.entry.sealed else row.score
    return [row.form, f"{chars}&nbsp;characters" * (chars != row.score)]


def _abridged(steps: list[str]) -> list[str]:
    return [steps[0], "…", *steps[1 - _MOST_SCORES :]] if steps[_MOST_SCORES:] else steps


def _shown_as_is(text: str) -> str:
    """Also what this CPython does not know: a newer one may, and the page is the same on all."""
    unknown = (char for char in set(text) if unicodedata.category(char) == "Cn")
    return "\n\t" + "".join(c for c in unknown if not re.match(_KEPT_FOR_INVISIBLES, c))


def _spoiler(leader: Row) -> str:
    entry = leader.entry
    text, flaw = entry.text, ""
    if not can_be_copied(entry, _shown_as_is(text)):
        flaw = "it has bytes that a page cannot show"
        if entry.packed:
            with suppress(CannotUnpack):
                text, flaw = unpack(entry.source), "the entry is packed, and this is what it holds"
    if len(text) > _MOST_SOURCE:
        flaw = flaw or "it is cut short"
    file = link("the file", entry.path)
    warning = f"This can't be copied from here: {flaw}. Download {file} instead.\n\n"
    code = md.code_block(clip(text, _MOST_SOURCE), entry.language or "", _shown_as_is(text))
    return md.folded("The leader's source (a spoiler)", warning * bool(flaw) + code)
