"""This module shows one entry's verdict and place, for `check` and its watch."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.text import Text

from harness.cli.console import out, verdict_text
from harness.entry.entry import Entry
from harness.features.check.notes import Note, pass_notes
from harness.features.check.outlook import Outlook
from harness.judge.result import Result
from harness.pages import SCOREBOARD
from harness.repository import Repository
from harness.text import plural, visible

_LABEL_COLUMNS = 9


def fact(label: str, *parts: str | Text | tuple[str, str]) -> Text:
    return Text.assemble((f"  {label}".ljust(_LABEL_COLUMNS), "dim"), *parts)


def show_facts(facts: Iterable[Text]) -> None:
    """Print facts, and wrap long ones under their text. A command stays whole, to be copied."""
    for line in facts:
        if not out.is_terminal or "`" in line.plain:
            out.print(line, soft_wrap=True)
            continue
        margin = line[:_LABEL_COLUMNS]
        for part in line[_LABEL_COLUMNS:].wrap(out, max(out.width - _LABEL_COLUMNS, 20)):
            part.rstrip()
            out.print(margin + part, soft_wrap=True)
            margin = Text(" " * _LABEL_COLUMNS)


def note_fact(note: Note) -> Text:
    if note.is_warning:
        return fact(note.label, (visible(note.text), "yellow"))
    return fact(note.label, visible(note.text))


def headline(result: Result, earlier_score: int | None = None) -> Text:
    entry = result.entry
    verdict = verdict_text(result.verdict)
    verdict.stylize("bold")
    line = Text.assemble(verdict, "  ", visible(entry.path))
    if entry.score is not None:
        line.append(f"  {size_of(entry)}", "bold")
        if earlier_score is not None and entry.score < earlier_score:
            line.append(f" (-{earlier_score - entry.score:,})", "green")
        if earlier_score is not None and entry.score > earlier_score:
            line.append(f" (+{entry.score - earlier_score:,})", "yellow")
    if result.form:
        line.append(f", {result.form}", "dim")
        if entry.packed:
            line.append(", packed", "dim")
    return line


def place_facts(result: Result, outlook: Outlook) -> Iterator[Text]:
    """Yield the place among golfers, par, and whatever keeps the entry from earning points."""
    prospect = outlook.prospect
    if outlook.original:
        yield fact("copy", (visible(outlook.original.warning), "yellow"))
        if prospect.record_text:
            yield fact("board", visible(prospect.record_text))
    elif result.passed:
        yield fact("board", (visible(_place(outlook)), "bold"))
    else:
        yield fact("board", visible(f"if it passed: {_place(outlook)}"))
    if prospect.own_text:
        yield fact("yours", prospect.own_text)
    if prospect.par_text:
        yield fact("par", prospect.par_text)
    if prospect.points_text:
        yield fact("points", (visible(prospect.points_text), "yellow"))


def _place(outlook: Outlook) -> str:
    prospect = outlook.prospect
    if outlook.unknown_seals and prospect.gap is None:
        sealed = plural(outlook.unknown_seals, "entry is", "entries are")
        return f"unknown here, as {sealed} sealed; pull, or see {SCOREBOARD}, for the scores"
    doubts = []
    if outlook.unjudged:
        doubts.append(f"{plural(outlook.unjudged, 'rival')} not judged yet")
    if outlook.unknown_seals:
        doubts.append(f"{plural(outlook.unknown_seals, 'seal')} without a public score")
    if not doubts:
        return prospect.sentence
    place = f"place {prospect.place} at best"
    if prospect.gap is not None:
        place += f", {prospect.gap_text}"
    return "; ".join([place, *doubts])


def pass_facts(result: Result, repository: Repository) -> Iterator[Text]:
    language = repository.config.languages[result.entry.language or ""]
    limit = repository.rules(result.entry.puzzle).limits.seconds + language.own_seconds
    return map(note_fact, pass_notes(result, limit))


def amount(number: int, entry: Entry) -> str:
    """Give a number in the unit of an entry's score."""
    if entry.receipt is None:
        return plural(number, "byte")
    return plural(number, entry.receipt.noun)


def size_of(entry: Entry) -> str:
    if entry.score is None:
        return "not counted"
    return amount(entry.score, entry)


def named(file: Path, puzzle: str | None) -> str:
    """Return the arguments that name an entry, for a command to copy."""
    if puzzle:
        return shlex.join([str(file), "--puzzle", puzzle])
    return shlex.quote(str(file))
