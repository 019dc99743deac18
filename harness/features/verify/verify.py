"""This module checks a puzzle's statement, cases, reference and checker against each other."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from harness import files
from harness.errors import FileError
from harness.features.verify.check import Check
from harness.features.verify.checker import check_checker
from harness.features.verify.strength import Strength, measure_strength
from harness.judge.judge import Judge
from harness.judge.reference import NoGenerator, Reference
from harness.notices import Progress
from harness.puzzle.documents import MOST_SETTINGS_MIB
from harness.puzzle.kinds import Case
from harness.puzzle.puzzle import REFERENCE_FILE, STATEMENT_FILE
from harness.puzzle.suite import Suite
from harness.run.facts import HASH_SEEDS
from harness.text import plural

_SEEDS = [f"verify:{number}" for number in range(200)]
_FEWEST_INPUTS = 10


class Findings(Struct, frozen=True):
    puzzle: str
    checks: list[Check]
    strength: Strength | None = None
    error: FileError | None = None
    """This is why its files could not even be read."""

    @property
    def is_sound(self) -> bool:
        return all(check.status != "fault" for check in self.checks)


def verify(judge: Judge, name: str, is_quick: bool, progress: Progress) -> Findings:
    """Check one puzzle. A quick run leaves out the strength of its cases."""
    try:
        suite = judge.repository.suite(name)
        checks = [_cases(suite), _guarded("statement", _statement, suite)]
    except FileError as error:
        return Findings(name, [Check("files", "fault", str(error))], error=error)
    with progress(f"Checking {name}", None):
        checks += _scripts(judge, suite)
    if not suite.is_complete and suite.reference is None:
        missing = f"there is no {REFERENCE_FILE}, so no generated input stops a hard-coded entry"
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


def _guarded(name: str, check: Callable[..., Check], *arguments: Any) -> Check:
    """Run a check, and report a broken file as its fault."""
    try:
        return check(*arguments)
    except FileError as error:
        return Check(name, "fault", str(error))


def _scripts(judge: Judge, suite: Suite) -> Iterator[Check]:
    if suite.checker is not None:
        yield _guarded("checker", check_checker, judge, suite)
    if suite.reference is None:
        return
    reference = judge.puzzle_judge(suite).reference
    solving = _guarded("reference", _reference, reference)
    yield solving
    if suite.can_generate:
        generating = _guarded("generator", _generator, reference)
        if generating.summary != solving.summary:  # A file that does not load is one fault.
            yield generating


def _statement(suite: Suite) -> Check:
    path = suite.puzzle.statement
    if path is None:
        raise FileError(suite.puzzle.folder / STATEMENT_FILE, "is missing; state the task in it")
    if not files.decode(path, files.read_bytes(path, MOST_SETTINGS_MIB)).strip():
        raise FileError(path, "is empty; state the task in it")
    return Check("statement", "ok", path.name)


def _cases(suite: Suite) -> Check:
    counted = f"{plural(len(suite.cases), 'case')} in {plural(len(suite.cases_by_file), 'file')}"
    firsts: dict[object, tuple[str, Case]] = {}
    conflicts, repeats = [], []
    for path, cases in suite.cases_by_file.items():
        for case in cases:
            place = f"'{case.name}' in {path}"
            first_place, first = firsts.setdefault(case.identity, (place, case))
            if _contradict(suite, first, case):
                conflicts.append(f"{first_place} and {place} have one input, but two outputs")
            elif first is not case:
                repeats.append(f"{place} repeats {first_place}")
    if conflicts:
        return Check("cases", "fault", f"{counted}, with a contradiction", conflicts)
    details = [*repeats, *_oversights(suite)]
    return Check("cases", "ok", f"{counted}; no input has two outputs", details)


def _contradict(suite: Suite, one: Case, other: Case) -> bool:
    """Tell whether two answers to one input differ, where only one can be right."""
    if suite.checker is not None or one.output is None or other.output is None:
        return False
    return not suite.kind.matches(one.output, other.output, suite.rules.compare)


def _oversights(suite: Suite) -> Iterator[str]:
    """Yield what is in the puzzle, but has no effect or a surprising one."""
    kind, allow, compare = suite.kind, suite.rules.allow, suite.rules.compare
    yield from (f"{path} is not read" for path in suite.passed_over)
    yield from (f"{path} holds no case" for path, found in suite.cases_by_file.items() if not found)
    yield from (case.note for case in suite.cases if case.note)
    is_idle = {
        "allow.takes": not set(allow.takes) <= set(kind.takes),
        "allow.gives": not set(allow.gives) <= set(kind.gives),
        "allow.substitute": bool(allow.substitute) and not suite.allows_substitutes,
        "[compare]": kind.heeded(compare) != compare,
    }
    yield from (f"some of {key} has no effect on these cases" for key in is_idle if is_idle[key])


def _reference(reference: Reference) -> Check:
    suite = reference.suite
    if faults := [str(fault) for fault in reference.disagreements()]:
        summary = f"disagrees with {len(faults):,} of {plural(len(suite.cases), 'case')}"
        return Check("reference", "fault", summary, faults)
    if suite.checker is not None:
        return Check("reference", "ok", "loads; the checker judges its answers")
    solved = len(reference.missing_answers())
    if not solved:
        return Check("reference", "ok", "agrees with every case")
    if all(case.output is None for case in suite.cases):
        return Check("reference", "ok", "gives every answer, so no written one checks it")
    return Check("reference", "ok", f"agrees with every written answer, and gives {solved:,} more")


def _generator(reference: Reference) -> Check:
    suite = reference.suite
    try:
        cases = reference.generate(_SEEDS)
    except NoGenerator:
        if suite.rules.surprise_cases:
            raise
        return Check("generator", "skipped", "there is none, and surprise_cases is 0")
    # Backwards and in another process, neither state nor the order of a set goes unseen.
    again = reference.with_job(hash_seed=HASH_SEEDS[1]).generate(_SEEDS[::-1])[::-1]
    for seed, one, other in zip(_SEEDS, cases, again, strict=True):
        if one.input != other.input:
            advice = "draw only from rng, keep nothing between calls, and sort a set before use"
            summary = f"is not repeatable: the seed {seed!r} gave two inputs"
            return Check("generator", "fault", summary, [advice])
        if _contradict(suite, one, other):
            summary = f"solve() is not repeatable: it gave two outputs for the seed {seed!r}"
            return Check("generator", "fault", summary)
    if all(map(_ends_in_newline, cases)) and not any(map(_ends_in_newline, suite.cases)):
        summary = "ends every input with a newline, which no shared case does"
        return Check("generator", "fault", summary, ["leave it out: the judge adds a program's"])
    return _variety(suite, cases)


def _variety(suite: Suite, cases: Sequence[Case]) -> Check:
    inputs, outputs = {case.identity for case in cases}, _outputs(cases)
    made = f"{len(cases)} seeds give {plural(len(inputs), 'input')}"
    if outputs:
        made += f" and {plural(len(outputs), 'output')}"
    # A puzzle may have only a few inputs, such as the days of the week.
    has_them_all = len(inputs) > 1 and inputs == {case.identity for case in suite.cases}
    lacks_inputs = len(inputs) < _FEWEST_INPUTS and not has_them_all
    lacks_outputs = len(outputs) == 1 and len(_outputs(suite.cases)) > 1
    if lacks_inputs or lacks_outputs:
        return Check("generator", "fault", f"is not varied: {made}")
    return Check("generator", "ok", f"repeatable and varied: {made}")


def _outputs(cases: Sequence[Case]) -> set[str]:
    return {case.output for case in cases if case.output is not None}


def _ends_in_newline(case: Case) -> bool:
    return case.input.endswith("\n")


def _strength(strength: Strength) -> Check:
    if not strength.entries:
        return Check("strength", "skipped", "no passing entry to shorten yet", strength.notes)
    tried = f"{plural(strength.deletions, 'deletion')} in {plural(strength.entries, 'entry')}"
    if strength.holes:
        summary = f"{plural(len(strength.holes), 'hole')} among {tried}"
        return Check("strength", "fault", summary, strength.notes)
    return Check("strength", "ok", f"no hole among {tried}", strength.notes)
