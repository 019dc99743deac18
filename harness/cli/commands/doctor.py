from pathlib import Path

from rich.table import Table
from rich.text import Text

from harness.board.document import FORMAT
from harness.cli.console import out, print_json, say, table
from harness.cli.options import JsonFlag, judging
from harness.features.doctor.machine import MachineReport, examine_machine
from harness.features.doctor.readiness import Gap, gaps_in
from harness.judge.judge import Options
from harness.repository import Repository, find_root
from harness.text import visible


@judging
def command(options: Options, as_json: JsonFlag = False) -> None:
    """Report what this machine can run and confine, and what a repository still lacks.

    Example: golf doctor --python python3.8
    """
    root = find_root(Path())
    machine = examine_machine(root, options)
    gaps = None
    if root:
        gaps = gaps_in(Repository(root), machine.stand_in)
    if as_json:
        print_json(_document(machine, gaps))
        return
    for grid in (_facts(machine), _guards(machine), _languages(machine)):
        out.print(grid, "")
    if gaps is not None:
        _show_gaps(gaps)


def _document(machine: MachineReport, gaps: list[Gap] | None) -> dict[str, object]:
    languages = sorted(machine.languages.items())
    return {
        "format": FORMAT,
        "sandbox": machine.sandbox,
        "lack": machine.support.lack,
        "landlock": machine.support.landlock,
        "seccomp": machine.support.seccomp,
        "engine": machine.engine,
        "jobs": machine.jobs,
        "cache": str(machine.cache or "none"),
        "runtimes": {name: each.runtime.version for name, each in languages if each.runtime},
        "guards": machine.guards,
        "not_ready": gaps,
    }


def _facts(machine: MachineReport) -> Table:
    support = machine.support
    grid = table("", "", title="This machine")
    grid.add_row("sandbox", _answer(machine.sandbox, "yes", support.lack or "no"))
    grid.add_row("Landlock", _answer(bool(support.landlock), f"ABI {support.landlock}", "no"))
    grid.add_row("seccomp", _answer(support.seccomp, "yes", "no"))
    grid.add_row("engine", machine.engine)
    grid.add_row("jobs", str(machine.jobs))
    grid.add_row("cache", visible(str(machine.cache or "none")))
    return grid


def _guards(machine: MachineReport) -> Table:
    grid = table("", "", title="Guards, each tried just now")
    for guard, held in machine.guards.items():
        grid.add_row(guard, _answer(held, "stopped", "NOT stopped"))
    return grid


def _languages(machine: MachineReport) -> Table:
    grid = table("", "", title="Languages")
    for language in machine.languages.values():
        answer = Text(visible(language.fault), "yellow")
        if runtime := language.runtime:
            answer = Text(visible(f"{runtime.version} at {runtime.executable}"), "green")
        grid.add_row(visible(language.title), answer)
    return grid


def _show_gaps(gaps: list[Gap]) -> None:
    out.print(Text("This repository", "bold"))
    if not gaps:
        say("It is ready.", "green")
    for gap in gaps:
        say(f"{gap.path} {gap.message}.", "yellow")


def _answer(is_good: bool, good: str, bad: str) -> Text:
    if is_good:
        return Text(good, "green")
    return Text(bad, "yellow")
