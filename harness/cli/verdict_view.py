"""One entry's verdict and place, for `check` and its watch."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from harness.cli.console import verdict_text
from harness.cli.failure_view import failure_view
from harness.entry.entry import Entry
from harness.features.check.sample import Sample
from harness.features.score.placing import Place
from harness.judge.result import Result
from harness.puzzle.rules import Rules
from harness.text import plural, visible

_SAMPLE_LINES = 200


def fact(label: str, *parts: str | Text | tuple[str, str]) -> Text:
    return Text.assemble((f"  {label:7}", "dim"), *parts)


def headline(result: Result, earlier_score: int | None = None) -> Text:
    verdict = verdict_text(result.verdict)
    verdict.stylize("bold")
    line = Text.assemble(verdict, "  ", visible(result.entry.path))
    if (score := result.entry.score) is not None:
        line.append(f"  {amount(score, result.entry)}", "bold")
        if change := score - (score if earlier_score is None else earlier_score):
            line.append(f" ({change:+,})", "green" if change < 0 else "yellow")
    if result.form:
        line.append(f", {result.form}{', packed' * result.entry.packed}", "dim")
    return line


def place_facts(result: Result, place: Place, rules: Rules) -> Iterator[Text]:
    entry = result.entry
    rank = f"{place.rank}{' at best' * bool(place.unjudged)}{' if it passed' * (not result.passed)}"
    if place.sealed:
        sealed = plural(place.sealed, "entry is", "entries are")
        yield fact("rank", f"unknown here, as {sealed} sealed; scoreboard.md has the scores")
    else:
        yield fact("rank", (rank, "bold" if result.passed else ""), _next_rank(result, place))
        if result.passed and not place.unjudged and (words := _on_the_board(entry, place)):
            yield fact("board", visible(words))
    if (par := rules.par.get(entry.language or "")) is not None:
        over = result.score - par
        gap = f"{amount(abs(over), entry)} {'to go' if over > 0 else 'under'}" if over else "level"
        yield fact("par", f"{par}; {gap}")


def _on_the_board(entry: Entry, place: Place) -> str:
    """Said only where the board shows something other than the entry's rank."""
    position = place.position
    if position is None or (position.place == place.rank and not position.is_tied):
        return ""
    if position.row.entry.path != entry.path:
        return f"your {position.row.file_name} holds place {position.place}"
    if position.is_tied:
        return f"shares place {position.place} and its points; {position.tie}"
    return f"place {position.place}, since only each golfer's best entry holds one"


def _next_rank(result: Result, place: Place) -> str:
    if place.unjudged:
        return f"; {plural(place.unjudged, 'rival')} not judged yet"
    if place.ahead is None or place.ahead.score is None:
        return "; in the lead" * result.passed
    # A tie goes to whoever was first, so it takes one byte more.
    needed = result.score - place.ahead.score + 1
    name = visible(place.ahead.file_name)
    return f"; {amount(needed, result.entry)} to overtake {name} ({place.ahead.score})"


def sample_view(sample: Sample, path: str) -> RenderableType:
    bad = "fails" if sample.shown.expected is None else "differs"
    good = "same" if sample.shown.compare else "right"
    words = {True: (good, "bold green"), False: (bad, "bold red"), None: ("ran", "bold")}
    body = failure_view(sample.shown, (sample.answered_by, "entry"), _SAMPLE_LINES)
    return Group(Text.assemble(words[sample.matches], "  ", visible(path)), body)


def amount(number: int, entry: Entry) -> str:
    """In the unit of an entry's score."""
    return plural(number, entry.receipt.noun if entry.receipt else "byte")


def size_of(entry: Entry) -> str:
    return "not counted" if entry.score is None else amount(entry.score, entry)


def named(file: Path, puzzle: str | None) -> str:
    """The arguments that name an entry, for a command to copy."""
    return shlex.join([str(file), *(["--puzzle", puzzle] if puzzle else [])])
