"""Trying a runtime inside the confinement before any entry's verdict rests on either."""

import json
import os
import re
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from harness.errors import MachineError
from harness.language import BUILT_IN
from harness.notices import log
from harness.puzzle.rules import Limits
from harness.run.calls import string_of
from harness.run.facts import Engine, Job, Outcome, limits_for
from harness.run.pool import Pool
from harness.run.runtime import Failing, Runtime
from harness.run.worker import Worker

_PROBE = Path(__file__).parent / "inside" / "probe.py"
_LIMITS = Limits(seconds=30)
_LINE = "golf ―ツ👍"


def check_python(pool: Pool, python: Runtime, engine: Engine) -> dict[str, bool]:
    """Each guard, and whether it held on the plain engine, which every run needs.

    Where the fast engine does any worse, its jobs go to the plain one from now on.
    """
    plain = _probe(pool, python, "plain")
    if engine == "plain":
        return _guards(python, plain.result())
    function = Job(python, b"lambda text:text", _LIMITS, "fast")
    fast, called = _probe(pool, python, "fast"), pool.submit(partial(_call_once, function))
    guards, installation = _guards(python, plain.result()), pool.machine.installation(python)
    try:
        if _guards(python, fast.result()) != guards:
            raise MachineError("a guard does not hold on the fast engine")
        if _answer(called.result()) != _LINE:
            raise MachineError(f"the fast engine fails its self-test ({_cause(called.result())})")
    except MachineError as error:
        installation.fork_obstacle = installation.fork_obstacle or str(error)
    if obstacle := installation.fork_obstacle:
        log.warning(f"Python {python.version} is judged on the slower, plain engine: {obstacle}.")
    return guards


def check_language(pool: Pool, runtime: Runtime) -> None:
    """Raise Failing unless a line of text passes through a program, and through a function."""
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
            raise Failing(f"`{language.command[0]}` fails its self-test ({error})") from error
        if outcome.crashed or outcome.limit or expected not in (None, _answer(outcome)):
            raise Failing(f"`{language.command[0]}` fails its self-test ({_cause(outcome)})")
    if language not in BUILT_IN.values() and _takes_late_flags(pool, runtime):
        pool.machine.installation(runtime).end_of_flags = ("--",)


def _takes_late_flags(pool: Pool, runtime: Runtime) -> bool:
    """Whether it answers a request for its version that stands after the entry, as GNU tools do."""
    empty = Job(runtime, b"", limits_for(runtime, _LIMITS))
    outcome = pool.submit(lambda worker: worker.run(empty, b"", runtime.language.version)).result()
    return runtime.version.encode() in outcome.stdout + outcome.stderr


def _probe(pool: Pool, python: Runtime, engine: Engine) -> Future[Outcome]:
    target = pool.machine.scratch / "out-of-reach"
    target.touch()
    job = Job(python, _PROBE.read_bytes(), _LIMITS, engine)
    return pool.submit(lambda worker: worker.run(job, os.fsencode(target) + b"\n"))


def _guards(python: Runtime, probed: Outcome) -> dict[str, bool]:
    if probed.crashed or probed.limit or not probed.stdout:
        raise MachineError(f"{python.executable} fails its self-test ({_cause(probed)})")
    return {line[1:]: line[0] == "+" for line in probed.stdout.decode().splitlines()}


def _call_once(job: Job, worker: Worker) -> Outcome:
    [outcome] = worker.call(job, "text", [json.dumps([_LINE])])
    return outcome


def _answer(outcome: Outcome) -> str:
    printed = outcome.stdout.decode(errors="replace").removesuffix("\n")
    return string_of(outcome.returned) if outcome.returned else printed


def _cause(outcome: Outcome) -> str:
    if outcome.limit:
        return f"{outcome.limit} limit"
    stderr = outcome.stderr.decode(errors="replace")
    headline = re.search(r"^[\w.]*(Error|Exception)\b.*", stderr, re.MULTILINE)
    words = (headline[0] if headline else stderr).split()
    return " ".join(words)[-300:] or "it printed something else"
