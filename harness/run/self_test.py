"""Trying a runtime inside the confinement before any entry's verdict rests on either."""

import json
import os
import re
from functools import partial
from pathlib import Path

from harness.errors import MachineError
from harness.puzzle.rules import Limits
from harness.run.calls import string_of
from harness.run.facts import Engine, Job, Outcome, limits_for
from harness.run.pool import Pool
from harness.run.runtime import Runtime, Unusable
from harness.run.worker import Worker

_PROBE = Path(__file__).parent / "inside" / "probe.py"
_LIMITS = Limits(seconds=30)
_LINE = "golf ―ツ👍"


def probe_guards(pool: Pool, python: Runtime, engine: Engine) -> dict[str, bool]:
    """Each guard, and whether it held: under this engine, and under the plain one that it needs."""
    target = pool.machine.scratch / "out-of-reach"
    target.touch()
    engines: set[Engine] = {engine, "plain"}
    jobs = [Job(python, _PROBE.read_bytes(), _LIMITS, each) for each in engines]
    stdin = os.fsencode(target) + b"\n"
    guards: dict[str, bool] = {}
    for future in [pool.submit(partial(Worker.run, job=job, stdin=stdin)) for job in jobs]:
        outcome = future.result()
        if outcome.crashed or outcome.limit or not outcome.stdout:
            raise MachineError(f"{python.executable} fails its self-test: {_cause(outcome)}")
        for line in outcome.stdout.decode().splitlines():
            guards[line[1:]] = guards.get(line[1:], True) and line[0] == "+"
    return guards


def check_confinement(pool: Pool, python: Runtime, engine: Engine) -> None:
    broken = [guard for guard, held in probe_guards(pool, python, engine).items() if not held]
    if broken and pool.machine.support.is_sandbox:
        raise MachineError(f"the confinement does not stop {', '.join(broken)}")


def check_forking(pool: Pool, python: Runtime) -> None:
    """Raise MachineError unless the fast engine serves this interpreter faithfully."""
    if "free-threading" in python.build:
        raise MachineError("a fork of a free-threaded build does not behave like a fresh start")
    check_confinement(pool, python, "fast")
    function = Job(python, b"lambda text:text", _LIMITS, "fast")
    outcome = pool.submit(partial(_call_once, function)).result()
    if string_of(outcome.returned or b"") != _LINE:
        raise MachineError(f"the fast engine fails its self-test ({_cause(outcome)})")


def check_language(pool: Pool, runtime: Runtime) -> None:
    """Raise Unusable unless a line of text passes through a program, and through a function."""
    language, limits = runtime.language, limits_for(runtime, _LIMITS)
    program = Job(runtime, language.self_test.encode(), limits)
    function = Job(runtime, language.driver_self_test.encode(), limits)
    ran = pool.submit(lambda worker: worker.run(program, f"{_LINE}\n".encode()))
    tries = [(_LINE if program.source else None, ran)]
    if function.source:
        tries.append((_LINE, pool.submit(partial(_call_once, function))))
    for expected, future in tries:
        try:
            outcome = future.result()
        except MachineError as error:
            raise Unusable(f"`{language.command[0]}` fails its self-test ({error})") from error
        printed = outcome.stdout.decode(errors="replace").removesuffix("\n")
        answer = string_of(outcome.returned) if outcome.returned else printed
        if outcome.crashed or outcome.limit or expected not in (None, answer):
            raise Unusable(f"`{language.command[0]}` fails its self-test ({_cause(outcome)})")


def _call_once(job: Job, worker: Worker) -> Outcome:
    [outcome] = worker.call(job, "text", [json.dumps([_LINE])])
    return outcome


def _cause(outcome: Outcome) -> str:
    if outcome.limit:
        return f"{outcome.limit} limit"
    stderr = outcome.stderr.decode(errors="replace")
    headline = re.search(r"^[\w.]*(Error|Exception)\b.*", stderr, re.MULTILINE)
    words = (headline[0] if headline else stderr).split()
    return " ".join(words)[-300:] or "it printed something else"
