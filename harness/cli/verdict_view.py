"""One entry's verdict and place, for `check` and its watch."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from harness.board.placing import Place
from harness.cli.console import verdict_text
from harness.cli.failure_view import excerpt, labelled, side_by_side
from harness.judge.result import Result
from harness.judge.sample import Sample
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
        line.append(f"  {plural(score, 'byte')}", "bold")
        if change := score - (score if earlier_score is None else earlier_score):
            line.append(f" ({change:+,})", "green" if change < 0 else "yellow")
    if result.form:
        line.append(f", {result.form}{', packed' * result.entry.packed}", "dim")
    return line


def place_facts(result: Result, place: Place, rules: Rules) -> Iterator[Text]:
    entry = result.entry
    rank = f"{place.rank}{' at best' * bool(place.unjudged)}{' if it passed' * (not result.passed)}"
    yield fact("rank", (rank, "bold" if result.passed else ""), _next_rank(result, place))
    if (par := rules.par.get(entry.language or "")) is not None:
        over = (entry.score or 0) - par
        gap = f"{plural(abs(over), 'byte')} {'to go' if over > 0 else 'under'}" if over else "level"
        yield fact("par", f"{par}; {gap}")


def _next_rank(result: Result, place: Place) -> str:
    if place.unjudged:
        return f"; {plural(place.unjudged, 'rival')} not judged yet"
    if place.ahead is None:
        return "; in the lead" * result.passed
    # A tie goes to whoever was first, so it takes one byte more.
    needed = (result.entry.score or 0) - (place.ahead.score or 0) + 1
    name = visible(PurePosixPath(place.ahead.path).name)
    return f"; {plural(needed, 'byte')} to overtake {name} ({place.ahead.score})"


def reading_facts(result: Result) -> Iterator[Text]:
    reading = result.judgement.reading
    uses = [visible(f"{printed} for {usual}") for usual, printed in reading.substitutes]
    if reading.other_newline:
        uses.append(f"input {'without' if result.form == 'program' else 'with'} a final newline")
    if uses:
        yield fact("uses", "; ".join(uses))


def sample_headline(sample: Sample, path: str) -> Text:
    bad = "fails" if sample.expected is None else "differs"
    words = {True: ("same", "bold green"), False: (bad, "bold red"), None: ("ran", "bold")}
    return Text.assemble(words[sample.matches], "  ", visible(path))


def sample_view(sample: Sample, is_call: bool, answered_by: str | None) -> RenderableType:
    parts: list[RenderableType] = [labelled("args" if is_call else "input", excerpt(sample.input))]
    if sample.expected is None:
        shown = Text(visible(sample.actual.removesuffix("\n"), keep="\n"))
        parts.append(labelled("result" if is_call else "output", shown or Text("(nothing)", "dim")))
    else:
        headings = answered_by or "expected", "entry"
        both = side_by_side(sample.expected, sample.actual, headings, most_lines=_SAMPLE_LINES)
        parts += [Text(), both, Text()]
    if sample.message:
        parts.append(Text(visible(sample.message), "bold"))
    if sample.stderr.strip():
        parts.append(labelled("stderr", Text(visible(sample.stderr.rstrip(), keep="\n"), "dim")))
    return Padding(Group(*parts), (0, 0, 0, 2), expand=False)
