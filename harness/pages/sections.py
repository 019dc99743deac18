"""The board's sections, as blocks of Markdown that may go on any page."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import astuple

from harness.board.board import Board, Ranking
from harness.board.ranking import Row, Standing
from harness.language import PYTHON
from harness.pages import markdown as md
from harness.pages.chart import chart
from harness.pages.layout import FOLDER, link, slugs, url
from harness.puzzle.puzzle import Puzzle
from harness.text import plural

_LATEST_RECORDS = 5
_WIDEST_GAPS = 5
_MOST_UNSOLVED = 100
_MOST_SCORES = 20
_MOST_SOURCE = 2000
_MOST_REASON = 300

_RANKING = [">Rank", "Golfer", "Entry", ">Bytes", ">Characters", "Form", ">Behind"]
_POINTS = {
    "relative": "1,000 points for the shortest entry, and 1,000 × shortest ÷ yours for another",
    "championship": "2,500 points less the bytes of your best entry, and at least 1",
}


class Sections:
    def __init__(self, board: Board, is_split: bool) -> None:
        """When `is_split`, each puzzle and each golfer has a page."""
        self._board, self._is_split = board, is_split
        self._config = board.config
        self._page_table = md.quick_table if is_split else md.table
        self._gaps = board.gaps()
        self._puzzle_slugs = slugs(board.by_puzzle)
        self._golfer_slugs = slugs(self._gaps)
        self._language_slugs = slugs(self._config.languages)
        self.charts: dict[str, str] = {}
        """The images of the sections made so far, by path."""

    def puzzle_page(self, puzzle: Puzzle) -> str:
        return f"{FOLDER}/puzzles/{self._puzzle_slugs[puzzle.name]}.md"

    def golfer_page(self, golfer: str) -> str:
        return f"{FOLDER}/golfers/{self._golfer_slugs[golfer.casefold()]}.md"

    def anchor(self, puzzle: Puzzle) -> str:
        return f"puzzle-{self._puzzle_slugs[puzzle.name]}"

    def opening(self) -> Iterator[str]:
        yield f"{_who_leads(self._board.standings)} Fewest bytes wins."
        yield (
            "**To enter,** pick [a puzzle](#puzzles), save your answer as"
            " `solutions/<puzzle>/<your GitHub name>.py` and open a pull request."
        )
        if skipped := self._board.skipped:
            titles = {self._config.languages[row.entry.language or PYTHON].title for row in skipped}
            yield (
                "> [!WARNING]\n> This board is incomplete:"
                f" {plural(len(skipped), 'entry was', 'entries were')} not judged, because the"
                f" machine that made it lacks {md.text(' and '.join(sorted(titles)))}."
            )

    def standings(self, golfers: Sequence[Standing]) -> Iterator[str]:
        yield md.table(
            [">Rank", "Golfer", ">Points", ">Solved", ">Leads"],
            [[s.rank, self._golfer(s.golfer), f"{s.points:,}", s.solved, s.leads] for s in golfers],
        )
        counted = [
            x.title for x in self._config.languages.values() if x.name in self._config.standings
        ]
        yield (
            f"<sub>Each puzzle gives {_POINTS[self._config.points]}."
            f" Only {md.text(' and '.join(counted))} entries earn points.</sub>"
        )

    def index(self, puzzles: Sequence[Puzzle]) -> str:
        rows = [row for puzzle in puzzles for row in self._index_rows(puzzle)]
        columns = ["Puzzle", ">Bytes to beat", "Leader", ">Entries", ">Par"]
        width = len(columns) if any(row[-1] for row in rows) else -1
        return md.table(columns[:width], [row[:width] for row in rows])

    def latest_records(self) -> Iterator[str]:
        rows = [
            [
                self._ranking_link(ranking),
                md.name(record.golfer),
                record.score,
                f"{beaten.score} by {md.name(beaten.golfer)}",
            ]
            for ranking, record, beaten in map(astuple, self._board.news()[:_LATEST_RECORDS])
        ]
        if rows:
            yield "## Latest records"
            yield md.table(["Puzzle", "Golfer", ">Bytes", "Record before"], rows)

    def widest_gaps(self, golfers: Sequence[Standing]) -> Iterator[str]:
        rows = []
        for each in golfers:
            if gaps := [gap for gap in self._gaps[each.golfer.casefold()] if gap.behind]:
                widest = (
                    f"{self._ranking_link(g.ranking)} +{g.behind}" for g in gaps[:_WIDEST_GAPS]
                )
                total = sum(gap.behind for gap in gaps)
                rows.append([self._golfer(each.golfer), total, ", ".join(widest)])
        if rows:
            yield "## Where the bytes are lost"
            yield md.table(["Golfer", ">Bytes behind", "Most of all in"], rows)

    def golfer(self, standing: Standing) -> Iterator[str]:
        gaps = self._gaps[standing.golfer.casefold()]
        yield (
            f"Rank {standing.rank}, with {plural(standing.points, 'point')}: {standing.solved}"
            f" solved, {standing.leads} led, and {plural(sum(g.behind for g in gaps), 'byte')}"
            " behind the leaders."
        )
        rows = [
            [
                self._ranking_link(ranking),
                f"+{behind}",
                link(str(row.score), row.entry.path),
                f"{ranking.rows[0].score} by {md.name(ranking.rows[0].entry.golfer)}",
            ]
            for ranking, row, behind in map(astuple, gaps)
            if behind
        ]
        if rows:
            yield "## Where the bytes are lost"
            yield self._page_table(["Puzzle", ">Behind", ">Bytes", "Leader"], rows)
        if unsolved := len(self._board.counted) - len(gaps):
            solved = {id(gap.ranking) for gap in gaps}
            others = (ranking for ranking in self._board.counted if id(ranking) not in solved)
            links = list(map(self._ranking_link, islice(others, _MOST_UNSOLVED)))
            yield "## Solved only by others"
            yield ", ".join(links) + (
                f" and {unsolved - len(links)} more" * (unsolved > len(links))
            )

    def puzzle(self, puzzle: Puzzle) -> Iterator[str]:
        if statement := puzzle.statement:
            yield link("Read the statement", f"cases/{puzzle.name}/{statement.name}")
        group = self._board.by_puzzle[puzzle.name]
        for ranking in group:
            yield f"**{md.name(ranking.language.title)}**: {_target(ranking)}"
            if ranking.rows:
                yield self._page_table(_RANKING, _ranking(ranking.rows))
                yield _spoiler(ranking.rows[0])
                yield from self._chart(ranking)
        if not group:
            yield "No entry passes yet: the first one sets the record."

    def unranked(self) -> Iterator[str]:
        if failing := self._board.failing:
            yield "## Entries that do not pass"
            yield md.table(["Entry", ">Bytes", "Verdict", "Why"], list(map(_unranked, failing)))
        if skipped := self._board.skipped:
            yield "## Entries that were not judged"
            yield md.table(["Entry", ">Bytes", "Verdict", "Why"], list(map(_unranked, skipped)))

    def _index_rows(self, puzzle: Puzzle) -> Iterator[list[str]]:
        group = self._board.by_puzzle[puzzle.name]
        for ranking in group:
            lead = ["open", ""]
            if ranking.rows:
                best = ranking.rows[0]
                packed = " (packed)" if best.entry.packed else ""
                lead = [f"**{best.score}**{packed}", md.name(best.entry.golfer)]
            par = "" if ranking.par is None else str(ranking.par)
            yield [self._ranking_link(ranking), *lead, str(len(ranking.rows)), par]
        if not group:
            yield [self._puzzle_link(puzzle.title, puzzle), "open", "", "0", ""]

    def _chart(self, ranking: Ranking) -> Iterator[str]:
        records = ranking.records
        if records[1:]:
            puzzle = self._puzzle_slugs[ranking.puzzle.name]
            path = f"{FOLDER}/charts/{puzzle}.{self._language_slugs[ranking.language.name]}.svg"
            self.charts[path] = chart(records, ranking.par)
            steps = _abridged([f"{r.score} by {md.name(r.golfer)}" for r in records])
            yield f"![How the record fell: {', '.join(steps)}]({url(path)})"

    def _golfer(self, golfer: str) -> str:
        return (
            link(md.clip(golfer), self.golfer_page(golfer)) if self._is_split else md.name(golfer)
        )

    def _ranking_link(self, ranking: Ranking) -> str:
        return self._puzzle_link(self._board.title(ranking), ranking.puzzle)

    def _puzzle_link(self, label: str, puzzle: Puzzle) -> str:
        target = url(self.puzzle_page(puzzle)) if self._is_split else f"#{self.anchor(puzzle)}"
        return f"[{md.name(label)}]({target})"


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


def _target(ranking: Ranking) -> str:
    par = ranking.par
    if not ranking.rows:
        return f"no entry is ranked yet. Par is {par}."
    best = ranking.rows[0].score
    if par is None:
        return f"{plural(best, 'byte')} to beat."
    margin = f"{abs(best - par)} {'under' if best < par else 'over'}" if best != par else "on it"
    return f"{plural(best, 'byte')} to beat. Par is {par}, and the leader is {margin}."


def _ranking(rows: Sequence[Row]) -> list[list[object]]:
    return [
        [
            row.rank,
            md.name(row.entry.golfer),
            link(row.file_name, row.entry.path),
            _scores(row),
            row.entry.receipt and row.entry.receipt.chars,
            row.form,
            f"+{row.score - rows[0].score}" if row.rank != 1 else "",
        ]
        for row in rows
    ]


def _scores(row: Row) -> str:
    today = [] if row.entry.score is None else [str(row.score)]
    return " ".join(_abridged([*(f"~~{score}~~" for score in row.history), *today]))


def _abridged(steps: list[str]) -> list[str]:
    return [steps[0], "…", *steps[1 - _MOST_SCORES :]] if steps[_MOST_SCORES:] else steps


def _spoiler(leader: Row) -> str:
    source = md.code_block(md.clip(leader.entry.text, _MOST_SOURCE), leader.entry.language or "")
    return md.folded(f"The leader's {'packed ' * leader.entry.packed}source (a spoiler)", source)


def _unranked(row: Row) -> list[str]:
    failure = row.result.failure
    why = md.clip(failure.reason, _MOST_REASON) if failure else ""
    if failure and failure.case is not None:
        why = f"{why} (case “{md.clip(failure.case)}”)"
    return [link(row.entry.path, row.entry.path), _scores(row), row.result.verdict, md.text(why)]
