"""This module finds what the machine can run and confine, by trying it."""

from pathlib import Path

from msgspec import Struct

from harness.judge.cache import cache_path
from harness.judge.judge import Judge, Options
from harness.language import PYTHON
from harness.repository import CASES, Repository
from harness.run.runtime import Runtime, own_python
from harness.run.sandbox.support import Support
from harness.run.scratch import scratch_folder


class LanguageReport(Struct, frozen=True):
    title: str
    runtime: Runtime | None
    fault: str
    """This says why there is no runtime, and what would help."""


class MachineReport(Struct, frozen=True):
    sandbox: bool
    support: Support
    engine: str
    jobs: int
    cache: Path | None
    guards: dict[str, bool]
    """Each guard is True if it held when a probe tried it."""
    languages: dict[str, LanguageReport]
    stand_in: str | None
    """This says which Python judges in the place of the one that golf.toml names."""


def examine_machine(root: Path | None, options: Options) -> MachineReport:
    """Try a repository's languages, or the built-in ones where `root` is None."""
    with scratch_folder() as empty:
        (empty / CASES).mkdir()
        with Judge(Repository(root or empty), options) as judge:
            return _examine(judge)


def _examine(judge: Judge) -> MachineReport:
    runtimes, pool = judge.runtimes, judge.processes.pool
    python = runtimes.get(PYTHON) or own_python()
    guards = runtimes.guards(python, pool, judge.engine)
    is_tight = all(guards.values())
    languages = {}
    for name, language in judge.repository.config.languages.items():
        runtime = runtimes.get(name)
        # A guard that fails would stop this self-test, and the report with it.
        if runtime and (is_tight or not judge.sandbox):
            runtimes.is_trusted(runtime, pool, judge.engine)
        fault = runtimes.faults.get(name, "")
        languages[name] = LanguageReport(language.title, runtimes.get(name), fault)
    engine = "plain"
    if runtimes.can_fork(python):
        engine = judge.engine
    return MachineReport(
        sandbox=judge.sandbox and is_tight,
        support=judge.support,
        engine=engine,
        jobs=judge.jobs,
        cache=cache_path(),
        guards=guards,
        languages=languages,
        stand_in=judge.stand_in,
    )
