"""This module tries a runtime inside the confinement, before any verdict rests on either."""

import json
import os
import re
from concurrent.futures import Future
from contextlib import closing
from functools import cache
from pathlib import Path

from harness.errors import MachineError
from harness.language import BUILT_IN
from harness.notices import log
from harness.puzzle.rules import Limits
from harness.run.calls import string_of
from harness.run.facts import Call, Calls, EngineName, Input, Job, Outcome, limits_for
from harness.run.finding import python_at
from harness.run.machine import Machine
from harness.run.pool import Pool
from harness.run.runtime import Failing, Runtime, own_python
from harness.run.sandbox.support import Support
from harness.run.scratch import OUT_OF_REACH, DiskFull, scratch_folder

Guards = dict[str, bool]
"""This tells for each guard whether it held."""

_PROBE = Path(__file__).parent / "inside" / "probe.py"
_LIMITS = Limits(seconds=30)
_LINE = "golf ―ツ👍"


def check_python(pool: Pool, python: Runtime, engine: EngineName) -> Guards:
    """Try each guard on the plain engine, which every run needs.

    Where the fast engine does any worse, its jobs go to the plain one from now on.
    """
    plain = _start_probe(pool, python, "plain")
    if engine == "plain" or not pool.machine.support.can_fork:
        return _guards(python, plain.result())
    fast = _start_probe(pool, python, "fast")
    called = _start_call(pool, Job(python, b"lambda text:text", _LIMITS, "fast"))
    guards = _guards(python, plain.result())
    installation = pool.machine.installation(python)
    try:
        if _guards(python, fast.result()) != guards:
            raise MachineError("a guard does not hold on the fast engine")
        if _answer(called.result()) != _LINE:
            raise MachineError(f"the fast engine fails its self-test ({_cause(called.result())})")
    except DiskFull:
        raise
    except MachineError as error:
        if not installation.fork_obstacle:
            installation.fork_obstacle = str(error)
    if installation.fork_obstacle:
        log.warning(
            f"Python {python.version} is judged on the slower, plain engine: "
            f"{installation.fork_obstacle}."
        )
    return guards


def require_all(guards: Guards) -> None:
    """Raise MachineError unless every guard held."""
    broken = [guard for guard, held in guards.items() if not held]
    if broken:
        raise MachineError(f"the confinement does not stop {', '.join(broken)}")


@cache
def try_sandbox_exec(program: str, python: str | None) -> Support:
    """Trust macOS's `sandbox-exec` only if each Python runs under it, and every guard holds.

    Apple documents none of it, and it refuses to work inside another sandbox. So where it fails,
    the machine is one without confinement rather than a broken one.
    """
    support = Support(sandbox_exec=program)
    pythons = {own_python().executable: own_python()}
    if python is not None:
        chosen = python_at(python)
        pythons[chosen.executable] = chosen
    with scratch_folder() as scratch, closing(Pool(Machine(scratch, support, []), 1)) as pool:
        try:
            for each in pythons.values():
                require_all(check_python(pool, each, "plain"))
        except DiskFull:
            raise
        except MachineError as error:
            return Support(lack=f"under sandbox-exec, {error}")
    return support


def check_language(pool: Pool, runtime: Runtime) -> None:
    """Raise Failing unless a line of text passes through a program, and through a function."""
    language, limits = runtime.language, limits_for(runtime, _LIMITS)
    program = Job(runtime, language.self_test.encode(), limits)
    ran = _start_program(pool, program, Input(f"{_LINE}\n".encode()))
    if language.driver_self_test:
        function = Job(runtime, language.driver_self_test.encode(), limits)
        _require_success(runtime, _start_call(pool, function), must_echo=True)
    _require_success(runtime, ran, must_echo=bool(language.self_test))
    if language not in BUILT_IN.values() and _takes_late_flags(pool, runtime):
        pool.machine.installation(runtime).end_of_flags = ("--",)


def _require_success(runtime: Runtime, started: Future[Outcome], must_echo: bool) -> None:
    failure = f"`{runtime.language.command[0]}` fails its self-test"
    try:
        outcome = started.result()
    except DiskFull:
        raise
    except MachineError as error:
        raise Failing(f"{failure} ({error})") from error
    if outcome.crashed or outcome.limit or (must_echo and _answer(outcome) != _LINE):
        raise Failing(f"{failure} ({_cause(outcome)})")


def _takes_late_flags(pool: Pool, runtime: Runtime) -> bool:
    """Tell whether it heeds a request for its version after the entry's name, as GNU tools do."""
    empty = Job(runtime, b"", limits_for(runtime, _LIMITS))
    outcome = _start_program(pool, empty, Input(argv=runtime.language.version)).result()
    return runtime.version.encode() in outcome.stdout + outcome.stderr


def _start_probe(pool: Pool, python: Runtime, engine: EngineName) -> Future[Outcome]:
    target = pool.machine.scratch / OUT_OF_REACH
    job = Job(python, _PROBE.read_bytes(), _LIMITS, engine)
    return _start_program(pool, job, Input(os.fsencode(target) + b"\n"))


def _start_program(pool: Pool, job: Job, given: Input) -> Future[Outcome]:
    return pool.submit(lambda worker: worker.run_program(job, given))


def _start_call(pool: Pool, job: Job) -> Future[Outcome]:
    order = Calls(job, "text", [Call(json.dumps([_LINE]))])
    return pool.submit(lambda worker: list(worker.perform(order)).pop())


def _guards(python: Runtime, probed: Outcome) -> Guards:
    if probed.crashed or probed.limit or not probed.stdout:
        raise MachineError(f"{python.executable} fails its self-test ({_cause(probed)})")
    return {line[1:]: line.startswith("+") for line in probed.stdout.decode().splitlines()}


def _answer(outcome: Outcome) -> str:
    if outcome.returned:
        return string_of(outcome.returned)
    return outcome.stdout.decode(errors="replace").removesuffix("\n")


def _cause(outcome: Outcome) -> str:
    if outcome.limit:
        return f"{outcome.limit} limit"
    said = outcome.stderr.decode(errors="replace")
    headline = re.search(r"^[\w.]*(Error|Exception)\b.*", said, re.MULTILINE)
    if headline:
        said = headline[0]
    return " ".join(said.split())[-300:] or "it printed something else"
