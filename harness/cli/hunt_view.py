"""Showing what a hunt found, and what saving a case did."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.text import Text

from harness.cli.console import err, out, progress, verdict_text
from harness.cli.failure_view import failure_view
from harness.hunt.hunt import Hunt
from harness.hunt.keep import Kept
from harness.hunt.luck import Luck
from harness.text import plural, visible

_CAUSES = {
    "hash-seed": ("the hash seed", "hash seed"),
    "random": ("chance (random, the clock or id)", "identical run"),
    "order": ("the order of cases: its function keeps state", "order"),
}


@contextmanager
def stage(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar for work of a known size, and a spinner for the rest."""
    if total is None and err.is_terminal:
        with err.status(Text(visible(label))):
            yield lambda steps: None
    else:
        with progress(label, total) as advance:
            yield advance


def show_hunt(hunt: Hunt) -> None:
    result = hunt.result
    label = Text("lucky", "yellow") if hunt.luck else verdict_text(result.verdict)
    out.print(Text.assemble(label, f"  {visible(result.entry.path)}"), soft_wrap=True)
    if hunt.inputs:
        tried = f"{plural(hunt.inputs, 'input')} in {hunt.seconds:.1f} s"
        if hunt.seconds >= 1:  # A shorter hunt is mostly its start.
            tried += f" ({hunt.rate:,} a second)"
        if result.passed and hunt.reshuffles:
            tried += f", and {plural(hunt.reshuffles, 'new hash seed')}"
        say(f"Tried {tried}.")
    if result.passed:
        say("Found no failure, and no sign of luck.")
    if hunt.luck:
        cause, unit = _CAUSES[hunt.luck.cause]
        say(f"Its verdict depends on {cause}.", "bold")
        say(f"{_odds(hunt.luck, unit)}. One unlucky run:")
    if hunt.found and hunt.shrunk_from and hunt.shrunk_from > len(hunt.found.input):
        sizes = f"{hunt.shrunk_from:,} to {plural(len(hunt.found.input), 'character')}"
        say(f"Shrank a failing input from {sizes}.")
    if result.failure:
        out.print()
        out.print(failure_view(result.failure))
    if hunt.failed_shared_case and not hunt.luck:
        out.print()
        rest = "" if hunt.found else ", though no generated input showed it"
        say(f"It already fails the shared case '{hunt.failed_shared_case}'{rest}.")


def show_kept(kept: Kept) -> None:
    if kept.file is None:
        return say("Nothing saved: a shared case already has this input.")
    count = plural(len(kept.broken), "standing entry", "standing entries")
    effect = f"That breaks {count}:" if kept.broken else "That breaks no standing entry."
    say(f"Saved in {kept.file}. {effect}", "bold")
    for result in kept.broken:
        path = f"  {visible(result.entry.path)}"
        out.print(Text.assemble("    ", verdict_text(result.verdict), path), soft_wrap=True)
    return None


def kept_object(kept: Kept | None) -> dict[str, Any]:
    return {
        "saved": kept.file.as_posix() if kept and kept.file else None,
        "breaks": [result.entry.path for result in kept.broken] if kept else [],
    }


def say(sentence: str, style: str = "") -> None:
    out.print(Text(f"  {visible(sentence)}", style), soft_wrap=True)


def _odds(luck: Luck, unit: str) -> str:
    share = f"{luck.passes} of {plural(luck.runs, unit)} ({luck.passes / luck.runs:.0%})"
    rarity = ", so a miss is rare" * (luck.passes == luck.runs)
    return f"On {plural(luck.cases, 'case')}, it passes {share}{rarity}"
