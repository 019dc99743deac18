"""This module answers the page: it counts, judges, tries an input and gives hints."""

from collections.abc import Iterable

from msgspec import Struct

from harness.board.copies import original_of
from harness.board.prospect import prospect
from harness.entry.entry import Entry
from harness.entry.receipt import Receipt
from harness.errors import GolfError
from harness.features.check.advice import advice_on
from harness.features.check.notes import Note, advice_notes, pass_notes
from harness.features.check.sample import sample_of, typed_case
from harness.features.site.page.blocks import Block, blocks_of, standard_error
from harness.features.site.page.portability import portability_warnings
from harness.features.site.page.setting import setting
from harness.judge.puzzle_judge import PuzzleJudge
from harness.judge.result import Result
from harness.notices import listening
from harness.run.engine import Engine
from harness.text import clip, every_blank_shown, plural, visible

_MOST_WIDE_NAMED = 3
_SLOWER = "Python is slower in a browser, so a source near the limit may pass in the repository."
_SHALLOWER = (
    "A browser’s stack is small, so deep recursion through built-ins crashes here, and may pass in"
    " the repository."
)
_CRASH_OF_PYTHON = "Python crashed:"
"""With these words `runner.ts` reports that the interpreter itself has failed."""


class Measure(Struct, frozen=True):
    score: int
    unit: str
    receipt: list[str]
    place: int | None
    standing: str
    warnings: list[str]


class Report(Struct, frozen=True):
    """A report is what the page shows of one run: a judging, or a try of one input."""

    verdict: str
    summary: str
    score: int | None = None
    facts: list[Note] = []
    blocks: list[Block] = []


def measure(source: bytes, golfer: str) -> Measure:
    """Count a source, and say where it would stand. Nothing is run."""
    contest, entry = setting().contest, setting().entry(source, golfer)
    receipt = entry.receipt
    assert receipt is not None  # Only a seal or an unread file has none.
    unit = plural(receipt.score, receipt.noun).partition(" ")[2]
    if not entry.source:
        return Measure(0, unit, [], None, "The count follows every key.", [])
    if entry.fault:
        return Measure(receipt.score, unit, [], None, "", [f"It cannot run: {entry.fault}."])
    chance = prospect(contest.target, receipt.score, golfer)
    phrases = [chance.sentence, chance.par_text, chance.own_text, chance.points_text]
    standing = visible(" · ".join(filter(None, phrases)))
    warnings = portability_warnings(entry, contest.python)
    if original := original_of(entry, contest.originals):
        warnings.insert(0, visible(f"Mind that {original.warning}."))
        return Measure(
            receipt.score, unit, _receipt_items(receipt), None, "A copy takes no place.", warnings
        )
    return Measure(receipt.score, unit, _receipt_items(receipt), chance.place, standing, warnings)


def judge(engine: Engine, source: bytes, thorough: bool = False) -> Report:
    """Judge a source. A `thorough` run goes on after a failure, to see how widespread it is."""
    puzzle_judge = PuzzleJudge(setting().suite, engine)
    result = puzzle_judge.judge(setting().entry(source))
    report = _report(result)
    if thorough and result.failure:
        advice = advice_on(puzzle_judge, result)
        report.facts.extend(_shown(advice_notes(advice, result.failure.generated)))
    return report


def try_input(engine: Engine, source: bytes, typed: str) -> Report:
    """Show what a source makes of one input, beside the right answer if that is known."""
    suite = setting().suite
    try:
        case = typed_case(suite, typed)
    except GolfError as error:
        return Report("invalid", visible(str(error).removeprefix("--input: ")))
    puzzle_judge = PuzzleJudge(suite, engine)
    result = puzzle_judge.judge(setting().entry(source))
    notices: list[str] = []
    with listening(notices.append):
        tried = sample_of(puzzle_judge, result, case)
    if tried is None:
        return _report(result)
    facts = _shown(Note("note", notice, is_warning=True) for notice in notices)
    blocks = blocks_of(tried.shown, headings=(tried.answered_by, "yours"), most_lines=200)
    if tried.matches is None:
        return Report("ran", "There is no answer to compare it with.", None, facts, blocks)
    if tried.matches:
        return Report("right", "", None, facts, blocks)
    return Report("differs", "", None, facts, blocks)


def advise(source: bytes) -> Struct:
    # The shortener is large, and the first verdict must not wait for it.
    from harness.features.site.page.advice import advice_for

    return advice_for(setting().entry(source), setting().suite)


def _report(result: Result) -> Report:
    entry, judgement, failure = result.entry, result.judgement, result.failure
    summary = _summary(entry, result.form)
    notes = []
    if failure:
        if failure.case is not None:
            notes.append(Note("case", clip(failure.case)))
        if result.verdict == "timeout":
            notes.append(Note("note", _SLOWER))
        if _CRASH_OF_PYTHON in failure.stderr:
            notes.append(Note("note", _SHALLOWER))
        return Report(result.verdict, summary, entry.score, _shown(notes), blocks_of(failure))
    notes.append(Note("right on", plural(judgement.cases_passed, "case")))
    notes += pass_notes(result, setting().suite.rules.limits.seconds)
    blocks = standard_error(judgement.stderr.splitlines(), judgement.stderr_case)
    return Report(result.verdict, summary, entry.score, _shown(notes), blocks)


def _shown(notes: Iterable[Note]) -> list[Note]:
    return [note._replace(text=visible(note.text)) for note in notes]


def _summary(entry: Entry, form: str | None) -> str:
    words = []
    if entry.receipt:
        words.append(plural(entry.receipt.score, entry.receipt.noun))
    if form:
        words.append(form)
    if entry.packed:
        words.append("packed")
    return ", ".join(words)


def _receipt_items(receipt: Receipt) -> list[str]:
    items = [f"{plural(receipt.file_bytes, 'byte')} in the file"]
    savings = [
        (receipt.byte_order_mark, "for the byte-order mark"),
        (receipt.carriage_returns, "for the CR of each CRLF"),
        (receipt.final_line_ends, "for line ends at the end"),
    ]
    for wide in receipt.wide:
        savings.append((wide.saving, f"discount on {wide.discounted} × {wide.char}"))
    items += [f"−{saving:,} {reason}" for saving, reason in savings if saving]
    if receipt.noun == "byte":
        dear = [wide for wide in receipt.wide if wide.cost > wide.uses]
        for wide in dear[:_MOST_WIDE_NAMED]:
            items.append(f"{wide.uses} × {wide.char} at {wide.width} bytes")
    if receipt.encoding != "utf-8":
        items.append(f"it declares {receipt.encoding}, so no discount applies")
    if receipt.chars != receipt.file_bytes:
        items.append(plural(receipt.chars, "character"))
    return [every_blank_shown(item) for item in items]
