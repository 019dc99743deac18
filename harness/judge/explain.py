"""This module gives a miss its verdict and its words, and alone says which fault comes first."""

import re
import signal
import sys
from typing import NamedTuple

from harness.judge.checker import is_unwritten
from harness.judge.miss import Miss
from harness.judge.result import ACTUAL_KEPT, Failure, Judgement, Verdict, not_run
from harness.puzzle.compare import parse_value
from harness.puzzle.kinds import Form, shape_name
from harness.puzzle.puzzle import CHECKER_FILE
from harness.puzzle.rules import Limits, Rules
from harness.run.facts import (
    MOST_FOLDER_FILES,
    MOST_FOLDER_MIB,
    STDERR_KEPT,
    Limit,
    Outcome,
    wall_seconds,
)
from harness.run.runtime import Runtime
from harness.text import every_blank_shown, visible

CHECKER_FAILED = "the puzzle's checker failed"
CHECKER_UNWRITTEN = "the puzzle's checker is still to be written"

_MOST_QUOTED = 500
_MOST_OF_AN_ERROR = 200
_ERROR_LINE = re.compile(r"^[\w.]*(?:Error|Exception|Exit|Interrupt|Iteration)\b.*", re.MULTILINE)
_SCRIPT_LINE = re.compile(r'^  File "entry\.py", (line \d+)', re.MULTILINE)
_SYNTAX_WARNING = re.compile(r"^\S+:\d+: SyntaxWarning: .*\n(?:  .*\n)?", re.MULTILINE)
_MISSING_MODULE = {
    "python": re.compile(r"ModuleNotFoundError: No module named '(\w+)[.']"),
    "javascript": re.compile(r"Error: Cannot find module '(@?\w[\w/-]*)'"),
}
_SIGNALS = {
    11: "a segmentation fault, as when very deep recursion overflows the stack",
    9: "it was killed, perhaps by a machine that is short of memory",
}


class _Fault(NamedTuple):
    verdict: Verdict
    reason: str
    """The reason is the same on every run."""
    message: str
    """The message may also quote the entry."""


def explain(miss: Miss, rules: Rules, runtime: Runtime) -> tuple[Verdict, Failure]:
    case, outcome = miss.case, miss.outcome
    answer = case.kind.answer(outcome.stdout, outcome.returned)
    fault = _fault(miss, answer, rules, runtime)
    compare, printed, returned = None, "", outcome.shown
    if not miss.check and not outcome.limit:
        compare = rules.compare
    if outcome.returned is not None or answer is None:
        printed = as_text(outcome.stdout[-STDERR_KEPT:])
    if returned == "None" and answer:
        returned = ""  # A function that prints its answer has no need to return anything.
    return fault.verdict, Failure(
        case=case.name,
        input=case.input,
        expected=miss.expected,
        actual=_readable((answer or "")[:ACTUAL_KEPT], outcome)[:ACTUAL_KEPT],
        stderr=as_text(outcome.stderr),
        message=case.with_note(fault.message),
        reason=fault.reason,
        is_call=case.kind.task == "call",
        generated=case.generated,
        kind=case.kind.name,
        compare=compare,
        crashed=outcome.crashed and not outcome.limit,
        printed=printed,
        returned=returned,
    )


def _readable(answer: str, outcome: Outcome) -> str:
    """Write a stray byte as its escape, and likewise a surrogate in a function's result."""
    data = answer.encode(errors="surrogateescape")
    if outcome.returned is None:
        return as_text(data)
    try:
        return data.decode(errors="surrogatepass").encode(errors="backslashreplace").decode()
    except UnicodeError:
        return as_text(data)


def _fault(miss: Miss, answer: str | None, rules: Rules, runtime: Runtime) -> _Fault:
    outcome = miss.outcome
    if outcome.limit:
        verdict, reason = past_limit(outcome.limit, rules.limits)
        return _Fault(verdict, reason, reason)
    if outcome.process_ended:
        reason = "its process ended, so the function could not be called again"
        return _Fault("error", reason, reason + _error_line(outcome, runtime))
    if miss.check and miss.is_undecided:
        return _no_opinion(miss.check)
    if not outcome.crashed:
        return _Fault("wrong", *_mismatch(miss, answer, rules))
    crash = f"it crashed{_error_line(outcome, runtime)}"
    if not answer:
        return _Fault("error", "it crashed", crash)
    _, message = _mismatch(miss, answer, rules)
    return _Fault("error", "it crashed with the wrong output", f"{crash}; in its output, {message}")


def _no_opinion(check: Outcome) -> _Fault:
    if not is_unwritten(check):
        message = f"the puzzle's {CHECKER_FILE} {checker_fault(check)}"
        return _Fault("unjudged", CHECKER_FAILED, message)
    words = visible(check.shown[:_MOST_QUOTED]) or f"its {CHECKER_FILE} is still to be written"
    message = f"the puzzle cannot tell whether this answer is right: {words}"
    return _Fault("unjudged", CHECKER_UNWRITTEN, message)


def _mismatch(miss: Miss, answer: str | None, rules: Rules) -> tuple[str, str]:
    """Return the reason and the message for an answer that is not the right one."""
    unusable = every_blank_shown(miss.outcome.unusable)
    if answer is None and unusable:
        return "its result is not a JSON value", f"its result is not a JSON value: {unusable}"
    if answer is None:
        return "it returned no result", "it exited before it returned a result"
    if not unusable:
        return _difference(miss, answer, rules)
    note = f"it returned a value of type {unusable}, not {_wanted(miss, rules)}"
    if not answer:
        return "its output is wrong", note
    reason, message = _difference(miss, answer, rules)
    return reason, f"{message}; {note}"


def _difference(miss: Miss, answer: str, rules: Rules) -> tuple[str, str]:
    kind = miss.case.kind
    if miss.check:
        return "the checker refuses its answer", sentence_of(miss.check)
    if miss.expected is not None and not kind.matches(miss.expected, answer, rules.compare):
        difference = kind.difference(miss.expected, answer, rules.compare)
        return difference.reason, difference.message
    reason = "its answer has another shape"
    if as_text(answer.encode(errors="surrogateescape")) != answer:
        reason = "its answer is not UTF-8"
    return reason, reason


def _wanted(miss: Miss, rules: Rules) -> str:
    if miss.gives and miss.has_other_type:
        return f"{shape_name(miss.gives)}; one shape must fit every case"
    if miss.gives:
        return shape_name(miss.gives)
    shapes = [shape for shape in miss.case.kind.gives if shape in rules.allow.gives]
    return " or ".join(["a string", *map(shape_name, shapes)])


def sentence_of(check: Outcome) -> str:
    """Return the words with which a checker refused an answer."""
    return visible(str(parse_value(check.returned or b'""'))[:_MOST_QUOTED])


def checker_fault(check: Outcome) -> str | None:
    """Say how a checker failed to give its opinion, if it did."""
    if check.limit:
        return f"went past its {check.limit} limit"
    if is_unwritten(check):
        return "is still to be written"
    if check.returned is None:
        return script_crash(check, CHECKER_FILE)
    return None


def script_crash(outcome: Outcome, file_name: str, when: str = "") -> str:
    """Describe the crash of a puzzle's own script, which runs under the name of an entry."""
    traceback = as_text(outcome.stderr).strip() or "its process ended"
    error = traceback.splitlines()[-1].replace("entry.py", file_name)[:_MOST_QUOTED]
    where = ""
    if lines := _SCRIPT_LINE.findall(as_text(outcome.stderr)):
        where = f" at {lines[-1]}"
    return f"crashes{where}{when}: {every_blank_shown(error)}"


def _error_line(outcome: Outcome, runtime: Runtime) -> str:
    """Return a clause to append that names the error, or nothing if none is known."""
    if outcome.signal:
        return f": {_SIGNALS.get(outcome.signal) or signal.strsignal(outcome.signal)}"
    lines = _ERROR_LINE.findall(as_text(outcome.stderr))
    if not lines:
        return ""
    error = every_blank_shown(lines[-1].strip()[:_MOST_OF_AN_ERROR])
    if _is_foreign_import(error, runtime):
        return f": {error}; an entry may use only the standard library"
    return f": {error}"


def _is_foreign_import(error: str, runtime: Runtime) -> bool:
    pattern = _MISSING_MODULE.get(runtime.language.name)
    if pattern is None:
        return False
    missing = pattern.match(error)
    return missing is not None and missing[1] not in sys.stdlib_module_names


def past_limit(limit: Limit, limits: Limits) -> tuple[Verdict, str]:
    match limit:
        case "cpu":
            return "timeout", f"it used more than {limits.seconds:g} s of CPU time"
        case "wall":
            return "timeout", f"it was still waiting after {wall_seconds(limits):g} s"
        case "memory":
            return "memory", f"it needed more than {limits.memory_mib} MiB of memory"
        case "output":
            return "output-limit", f"its output was larger than {limits.output_kib} KiB"
        case "disk":
            most = f"{MOST_FOLDER_MIB} MiB or {MOST_FOLDER_FILES:,} files"
            reason = f"it put more than {most} in its folder, or hid what it put there"
            return "output-limit", reason


def broken_at_load(outcome: Outcome, rules: Rules, runtime: Runtime) -> Judgement:
    """Return the verdict on a function whose top level does not get to its end."""
    stderr = as_text(outcome.stderr)
    if outcome.limit:
        verdict, reason = past_limit(outcome.limit, rules.limits)
        return Judgement(verdict, "function", Failure(message=reason, reason=reason, stderr=stderr))
    reason = "it crashed before its function could be called"
    message = reason + _error_line(outcome, runtime)
    failure = Failure(message=message, reason=reason, stderr=stderr, crashed=True)
    return Judgement("error", "function", failure)


def wrong_form(form: Form | None, rules: Rules) -> Judgement:
    wanted = "a function"
    if rules.function:
        wanted = f"a function named {rules.function}"
    causes = {
        "function": "it is a function, and this puzzle takes programs",
        "program": f"it is a program, and this puzzle takes {wanted}",
        None: f"it does not define {wanted}, which this puzzle asks for",
    }
    return not_run("invalid", causes[form], form)


def own_words(stderr: bytes) -> str:
    """Return what a source wrote to standard error, without CPython's warnings about `1if`."""
    return _SYNTAX_WARNING.sub("", as_text(stderr))


def as_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
