"""Checking a puzzle's statement, cases and reference against each other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Literal

from msgspec import Struct

from harness import files
from harness.errors import FileError
from harness.features.verify.strength import Strength, measure_strength
from harness.judge.checker import is_accepted
from harness.judge.explain import CHECKER_FAILED, checker_fault, sentence_of
from harness.judge.judge import Judge
from harness.judge.reference import NoGenerator
from harness.notices import Progress
from harness.puzzle.documents import MOST_SETTINGS_MIB
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, STATEMENT_FILE
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS
from harness.text import plural

Status = Literal["ok", "fault", "skipped"]

_SEEDS = [f"verify:{number}" for number in range(200)]
_FEWEST_INPUTS = 10
_CASES_FOR_JUNK = 5


class Check(Struct, frozen=True):
    name: str
    status: Status
    summary: str
    details: Sequence[str] = ()


class Findings(Struct, frozen=True):
    puzzle: str
    checks: list[Check]
    strength: Strength | None = None
    error: FileError | None = None
    """Why its files could not even be read."""

    @property
    def is_sound(self) -> bool:
        return all(check.status != "fault" for check in self.checks)


def verify(judge: Judge, name: str, is_quick: bool, progress: Progress) -> Findings:
    """A quick run leaves out the strength of the cases."""
    try:
        suite = judge.repository.suite(name)
        checks = [_cases(suite), _guarded("statement", lambda: _statement(suite))]
    except FileError as error:
        return Findings(name, [Check("files", "fault", str(error))], error=error)
    with progress(f"Checking {name}", None):
        if suite.checker is not None:
            checks.append(_guarded("checker", lambda: _checker(judge, suite)))
        if suite.reference is not None:
            checks.append(_guarded("reference", lambda: _reference(judge, suite)))
        if suite.kind.has_input and suite.reference is not None:
            generator = _guarded("generator", lambda: _generator(judge, suite))
            if generator.summary != checks[-1].summary:  # A file that does not load is one fault.
                checks.append(generator)
        elif suite.kind.has_input:
            missing = (
                f"there is no {REFERENCE_FILE}, so no generated input stops a hard-coded entry"
            )
            return Findings(name, [*checks, Check("reference", "skipped", missing)])
    if is_quick:
        return Findings(name, checks)
    if any(check.status != "ok" and check.name != "statement" for check in checks):
        return Findings(name, [*checks, Check("strength", "skipped", "it needs the checks above")])
    try:
        strength = measure_strength(judge, suite, progress)
    except FileError as error:
        return Findings(name, [*checks, Check("strength", "fault", str(error))])
    return Findings(name, [*checks, _strength(strength)], strength)


def _guarded(name: str, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except FileError as error:
        return Check(name, "fault", str(error))


def _statement(suite: Suite) -> Check:
    path = suite.puzzle.statement
    if path is None:
        raise FileError(suite.puzzle.folder / STATEMENT_FILE, "is missing; state the task in it")
    if not files.decode(path, files.read_bytes(path, MOST_SETTINGS_MIB)).strip():
        raise FileError(path, "is empty; state the task in it")
    return Check("statement", "ok", path.name)


def _cases(suite: Suite) -> Check:
    counted = f"{plural(len(suite.cases), 'case')} in {plural(len(suite.cases_by_file), 'file')}"
    firsts: dict[str, tuple[str, Case]] = {}
    conflicts, repeats = [], []
    for path, cases in suite.cases_by_file.items():
        for case in cases:
            place = f"'{case.name}' in {path}"
            first_place, first = firsts.setdefault(case.identity, (place, case))
            if suite.checker is None and not _agree(suite, first, case):
                conflicts.append(f"{first_place} and {place} have one input, but two outputs")
            elif first is not case:
                repeats.append(f"{place} repeats {first_place}")
    if conflicts:
        return Check("cases", "fault", f"{counted}, with a contradiction", conflicts)
    return Check(
        "cases", "ok", f"{counted}; no input has two outputs", [*repeats, *_oversights(suite)]
    )


def _agree(suite: Suite, one: Case, other: Case) -> bool:
    return suite.kind.matches(one.output or "", other.output or "", suite.rules.compare)


def _oversights(suite: Suite) -> Iterator[str]:
    """What is in the puzzle, but has no effect or a surprising one."""
    kind, allow, compare = suite.kind, suite.rules.allow, suite.rules.compare
    yield from (f"{path} is not read" for path in suite.passed_over)
    yield from (f"{path} holds no case" for path, found in suite.cases_by_file.items() if not found)
    yield from (case.note for case in suite.cases if case.note)
    idle = {
        "allow.takes": set(allow.takes) - set(kind.takes),
        "allow.gives": set(allow.gives) - set(kind.gives),
        "allow.substitute": allow.substitute and not suite.allows_substitutes,
        "[compare]": kind.heeded(compare) != compare,
    }
    yield from (f"some of {key} has no effect on these cases" for key in idle if idle[key])


def _checker(judge: Judge, suite: Suite) -> Check:
    """It must accept each known answer, refuse some junk, and survive all of it."""
    cases, path = suite.cases, suite.script_path(CHECKER_FILE)
    solved = judge.puzzle_judge(suite).reference.solve(cases) if suite.reference is not None else []
    known = [(case, case.output) for case in cases]
    known += [(case, answer.output) for case, answer in zip(cases, solved, strict=False)]
    generated: list[Case] = []
    with suppress(FileError):  # The generator has a check of its own.
        generated = judge.fresh_cases(suite, "verify", len(_SEEDS))
    known += [(case, case.output) for case in generated]
    right = [(case, answer) for case, answer in dict.fromkeys(known) if answer is not None]
    junk = [(case, text) for case in cases[:_CASES_FOR_JUNK] for text in suite.kind.junk]
    for (case, answer), (_, other) in zip(right[:_CASES_FOR_JUNK], right[::-1], strict=False):
        junk += [(case, text) for text in (answer[:-1], answer[1:], 2 * answer, other)]
    junk += zip(generated, cycle([answer for _, answer in junk]))
    entries = [each for each in judge.repository.entries([suite.puzzle.name]) if not each.sealed]
    results = sorted(judge.judge_all(entries), key=lambda result: result.entry.path)
    for result in results:
        if result.failure and result.failure.reason == CHECKER_FAILED:
            return Check(
                "checker", "fault", f"fails on {result.entry.path}", [result.failure.message]
            )
    # A checker may have a rule for sources, so it is shown one that passes, if there is one.
    source = next((result.entry.source for result in results if result.passed), b"")
    checker = judge.puzzle_judge(suite).checker
    assert checker
    opinions = checker.opinions(source, right + junk)
    refusals, accepts_all = [], True
    for at, ((case, answer), opinion) in enumerate(zip(right + junk, opinions, strict=False)):
        if opinion and (fault := checker_fault(opinion)):
            raise FileError(path, f"{fault}, on {_named(case)} with the answer {answer[:40]!r}")
        if opinion and not is_accepted(opinion):
            accepts_all = False
            refusals += [f"{_named(case)}: {sentence_of(opinion)}"] * (at < len(right))
    if refusals:
        return Check(
            "checker", "fault", f"refuses {plural(len(refusals), 'right answer')}", refusals
        )
    if accepts_all:
        return Check("checker", "fault", f"accepts every one of {len(junk)} junk answers")
    summary = f"survives {len(junk)} junk answers"
    summary += f", and accepts {plural(len(right), 'known answer')}" * bool(right)
    return Check("checker", "ok", summary)


def _named(case: Case) -> str:
    return f"the generated input {case.input[:80]!r}" if case.generated else f"case '{case.name}'"


def _reference(judge: Judge, suite: Suite) -> Check:
    if faults := list(map(str, judge.puzzle_judge(suite).reference.disagreements())):
        summary = f"disagrees with {len(faults):,} of {plural(len(suite.cases), 'case')}"
        return Check("reference", "fault", summary, faults)
    summary = (
        "agrees with every case"
        if suite.checker is None
        else "loads; the checker judges its answers"
    )
    return Check("reference", "ok", summary)


def _generator(judge: Judge, suite: Suite) -> Check:
    reference = judge.puzzle_judge(suite).reference
    try:
        cases = reference.generate(_SEEDS)
    except NoGenerator:
        if suite.rules.surprise_cases:
            raise
        return Check("generator", "skipped", "there is none, and surprise_cases is 0")
    # Backwards, in another process, so that neither state nor the order of a set goes unseen.
    again = reference.with_job(hash_seed=HASH_SEEDS[1]).generate(_SEEDS[::-1])[::-1]
    for seed, one, other in zip(_SEEDS, cases, again, strict=True):
        if one.input != other.input:
            advice = "draw only from rng, keep nothing between calls, and sort a set before use"
            summary = f"is not repeatable: the seed {seed!r} gave two inputs"
            return Check("generator", "fault", summary, [advice])
        if suite.checker is None and not _agree(suite, one, other):
            summary = f"solve() is not repeatable: it gave two outputs for the seed {seed!r}"
            return Check("generator", "fault", summary)
    if _end_in_newline(cases) == len(cases) and not _end_in_newline(suite.cases):
        summary = "ends every input with a newline, which no shared case does"
        return Check("generator", "fault", summary, ["leave it out: the judge adds a program's"])
    inputs, outputs = {case.identity for case in cases}, {case.output for case in cases}
    made = f"{len(_SEEDS)} seeds give {plural(len(inputs), 'input')}"
    made += f" and {plural(len(outputs), 'output')}" * (outputs != {None})
    # A puzzle may have only a few inputs, such as the days of the week.
    has_them_all = len(inputs) > 1 and inputs == {case.identity for case in suite.cases}
    lacks_outputs = outputs != {None} and len(outputs) == 1 < len(
        {case.output for case in suite.cases}
    )
    if lacks_outputs or (len(inputs) < _FEWEST_INPUTS and not has_them_all):
        return Check("generator", "fault", f"is not varied: {made}")
    return Check("generator", "ok", f"repeatable and varied: {made}")


def _end_in_newline(cases: Sequence[Case]) -> int:
    return sum(case.input.endswith("\n") for case in cases)


def _strength(strength: Strength) -> Check:
    if not strength.entries:
        return Check("strength", "skipped", "no passing entry to shorten yet", strength.notes)
    tried = f"{plural(strength.deletions, 'deletion')} in "
    tried += plural(strength.entries, "entry")
    if strength.holes:
        summary = f"{plural(len(strength.holes), 'hole')} among {tried}"
        return Check("strength", "fault", summary, strength.notes)
    return Check("strength", "ok", f"no hole among {tried}", strength.notes)
