from pathlib import Path

from rich.text import Text

from harness.board.document import FORMAT
from harness.cli.console import out, print_json, table
from harness.cli.options import JsonFlag, judging
from harness.judge.cache import cache_path
from harness.judge.judge import Judge, Options
from harness.repository import Repository, find_root
from harness.run.runtime import own_python
from harness.run.scratch import scratch_folder
from harness.text import visible


@judging
def command(options: Options, as_json: JsonFlag = False) -> None:
    """Report what this machine can run and confine, by trying it.

    Example: golf doctor --python python3.8
    """
    with scratch_folder() as empty:
        (empty / "cases").mkdir()
        repository = Repository(find_root(Path()) or empty)
        with Judge(repository, options) as judge:
            languages = repository.config.languages
            python = judge.runtimes.get("python") or own_python()
            guards = judge.runtimes.guards(python, judge.pool, judge.engine)
            # A guard that fails would stop these self-tests, and the report with them.
            if all(guards.values()) or not judge.sandbox:
                for runtime in filter(None, map(judge.runtimes.get, languages)):
                    judge.runtimes.is_trusted(runtime, judge.pool, judge.engine)
            runtimes = {name: judge.runtimes.get(name) for name in languages}
    facts = {
        "sandbox": judge.sandbox and all(guards.values()),
        "lack": judge.support.lack,
        "landlock": judge.support.landlock,
        "seccomp": judge.support.seccomp,
        "engine": judge.engine if judge.runtimes.can_fork(python) else "plain",
        "jobs": judge.jobs,
        "cache": str(cache_path() or "none"),
    }
    if as_json:
        print_json(
            {"format": FORMAT, **facts, "runtimes": judge.runtimes.versions, "guards": guards}
        )
        return
    machine = table("", "", title="This machine")
    machine.add_row("sandbox", _answer(bool(facts["sandbox"]), "yes", judge.support.lack or "no"))
    machine.add_row("Landlock", f"ABI {judge.support.landlock}" if judge.support.landlock else "no")
    machine.add_row("seccomp", "yes" if judge.support.seccomp else "no")
    for name in ("engine", "jobs", "cache"):
        machine.add_row(name, visible(str(facts[name])))
    tried = table("", "", title="Guards, each tried just now")
    for guard, held in guards.items():
        tried.add_row(guard, _answer(held, "stopped", "NOT stopped"))
    found = table("", "", title="Languages")
    for name, each in runtimes.items():
        where = visible(f"{each.version} at {each.executable}") if each else ""
        fault = visible(judge.runtimes.faults.get(name, ""))
        found.add_row(visible(languages[name].title), _answer(bool(each), where, fault))
    for grid in (machine, tried, found):
        out.print(grid, "")


def _answer(is_good: bool, good: str, bad: str) -> Text:
    return Text(good, "green") if is_good else Text(bad, "yellow")
