"""The verdict on a miss, and the words for it. The order of precedence is written here only.

Nothing here can make an entry pass or fail, so a change to it leaves passes in the cache.
"""

import re
import signal
from contextlib import suppress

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
from harness.text import visible

CHECKER_FAILED = "the puzzle's checker failed"
CHECKER_UNWRITTEN = "the puzzle's checker is still to be written"

_MOST_QUOTED = 500
_ERROR_LINE = re.compile(r"^[\w.]*(?:Error|Exception|Exit|Interrupt|Iteration)\b.*", re.MULTILINE)
_SYNTAX_WARNING = re.compile(r"^\S+:\d+: SyntaxWarning: .*\n(?:  .*\n)?", re.MULTILINE)
_SIGNALS: dict[int, str] = {
    signal.SIGSEGV: "a segmentation fault, as when very deep recursion overflows the stack",
    signal.SIGKILL: "it was killed, perhaps by a machine that is short of memory",
}


def explain(miss: Miss, rules: Rules) -> tuple[Verdict, Failure]:
    case, outcome = miss.case, miss.outcome
    answer = case.kind.answer(outcome.stdout, outcome.returned)
    verdict, reason, message = _fault(miss, answer, rules)
    is_answer = outcome.returned is None and answer is not None
    return verdict, Failure(
        case=case.name,
        input=case.input,
        expected=miss.expected,
        actual=_readable((answer or "")[:ACTUAL_KEPT], outcome)[:ACTUAL_KEPT],
        stderr=as_text(outcome.stderr),
        message=f"{message}; {case.note}" if case.note else message,
        reason=reason,
        is_call=case.kind.task == "call",
        generated=case.generated,
        kind=case.kind.name,
        compare=None if miss.check or outcome.limit else rules.compare,
        crashed=outcome.crashed and not outcome.limit,
        printed="" if is_answer else as_text(outcome.stdout[-STDERR_KEPT:]),
        returned="" if outcome.shown == "None" and answer else outcome.shown,
    )


def _readable(answer: str, outcome: Outcome) -> str:
    """A stray byte as its escape, and in a function's result a surrogate as its own."""
    data = answer.encode(errors="surrogateescape")
    with suppress(UnicodeError):
        if outcome.returned is not None:
            return data.decode(errors="surrogatepass").encode(errors="backslashreplace").decode()
    return as_text(data)


def _fault(miss: Miss, answer: str | None, rules: Rules) -> tuple[Verdict, str, str]:
    """The verdict, the lasting reason, and the full message."""
    outcome = miss.outcome
    if outcome.limit:
        verdict, reason = past_limit(outcome.limit, rules.limits)
        return verdict, reason, reason
    if outcome.process_ended:
        reason = "its process ended, so the function could not be called again"
        return "error", reason, reason + _error_line(outcome)
    if miss.check and miss.is_undecided:
        if is_unwritten(miss.check):
            return "unjudged", CHECKER_UNWRITTEN, _unwritten(miss.check)
        return (
            "unjudged",
            CHECKER_FAILED,
            f"the puzzle's {CHECKER_FILE} {checker_fault(miss.check)}",
        )
    if outcome.crashed and not answer:
        return "error", "it crashed", f"it crashed{_error_line(outcome)}"
    reason, message = _mismatch(miss, answer, rules)
    if outcome.crashed:
        crash = f"it crashed{_error_line(outcome)}"
        return "error", "it crashed with the wrong output", f"{crash}; in its output, {message}"
    return "wrong", reason, message


def _mismatch(miss: Miss, answer: str | None, rules: Rules) -> tuple[str, str]:
    outcome, kind = miss.outcome, miss.case.kind
    unusable = visible(outcome.unusable)
    if answer is None and unusable:
        return "its result is not a JSON value", f"its result is not a JSON value: {unusable}"
    if answer is None:
        return "it returned no result", "it exited before it returned a result"
    note = f"it returned a value of type {unusable}, not {_wanted(miss, rules)}" if unusable else ""
    if note and not answer:
        return "its output is wrong", note
    if miss.check:
        reason, message = "the checker refuses its answer", sentence_of(miss.check)
    elif miss.expected is None or kind.matches(miss.expected, answer, rules.compare):
        is_text = as_text(answer.encode(errors="surrogateescape")) == answer
        reason = message = "its answer has another shape" if is_text else "its answer is not UTF-8"
    else:
        difference = kind.difference(miss.expected, answer, rules.compare)
        reason, message = difference.reason, difference.message
    return reason, f"{message}; {note}" if note else message


def _wanted(miss: Miss, rules: Rules) -> str:
    if miss.gives:
        return shape_name(miss.gives) + "; one shape must fit every case" * miss.has_other_type
    shapes = (shape for shape in miss.case.kind.gives if shape in rules.allow.gives)
    return " or ".join(["a string", *map(shape_name, shapes)])


def _unwritten(check: Outcome) -> str:
    words = visible(check.shown[:_MOST_QUOTED]) or f"its {CHECKER_FILE} is still to be written"
    return f"the puzzle cannot tell whether this answer is right: {words}"


def sentence_of(check: Outcome) -> str:
    return visible(str(parse_value(check.returned or b'""'))[:_MOST_QUOTED])


def checker_fault(check: Outcome) -> str | None:
    """How a checker failed to give its opinion, if it did."""
    if check.limit:
        return f"went past its {check.limit} limit"
    return None if check.returned else script_crash(check, CHECKER_FILE)


def script_crash(outcome: Outcome, file_name: str, when: str = "") -> str:
    """Of a puzzle's own script, which runs under the name of an entry."""
    *frames, last = as_text(outcome.stderr).strip().splitlines() or ["its process ended"]
    lines = [frame.split(", ")[1] for frame in frames if frame.startswith('  File "entry.py", ')]
    where = f" at {lines[-1]}" if lines else ""
    return f"crashes{where}{when}: {visible(last.replace('entry.py', file_name)[:_MOST_QUOTED])}"


def _error_line(outcome: Outcome) -> str:
    if outcome.signal:
        return f": {_SIGNALS.get(outcome.signal) or signal.strsignal(outcome.signal)}"
    lines = _ERROR_LINE.findall(as_text(outcome.stderr))
    return f": {visible(lines[-1].strip()[:200])}" if lines else ""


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
            return (
                "output-limit",
                f"it put more than {most} in its folder, or hid what it put there",
            )


def broken_at_load(outcome: Outcome, rules: Rules) -> Judgement:
    """The verdict on a function whose top level does not get to its end."""
    verdict: Verdict = "error"
    reason = message = "it crashed before its function could be called"
    if outcome.limit:
        verdict, reason = past_limit(outcome.limit, rules.limits)
    message = reason if outcome.limit else message + _error_line(outcome)
    stderr, crashed = as_text(outcome.stderr), not outcome.limit
    failure = Failure(message=message, reason=reason, stderr=stderr, crashed=crashed)
    return Judgement(verdict, "function", failure)


def wrong_form(form: Form | None, rules: Rules) -> Judgement:
    wanted = f"a function named {rules.function}" if rules.function else "a function"
    cause = {
        "function": "it is a function, and this puzzle takes programs",
        "program": f"it is a program, and this puzzle takes {wanted}",
        None: f"it does not define {wanted}, which this puzzle asks for",
    }
    return not_run("invalid", cause[form], form)


def own_words(stderr: bytes) -> str:
    """Return what a source wrote to standard error, without CPython's warnings about `1if`."""
    return _SYNTAX_WARNING.sub("", as_text(stderr))


def as_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
