"""Checking a puzzle's statement, cases and reference against each other."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from harness import files
from harness.errors import FileError
from harness.judge.compare import same_value
from harness.judge.judge import Judge
from harness.judge.reference import NoGenerator
from harness.notices import Progress
from harness.puzzle.cases import Case
from harness.puzzle.documents import MOST_SETTINGS_MIB
from harness.puzzle.saving import input_key
from harness.puzzle.suite import REFERENCE_FILE, Suite
from harness.run.facts import HASH_SEEDS
from harness.text import plural
from harness.verify.strength import Strength, measure_strength

Status = Literal["ok", "fault", "skipped"]

_SEEDS = [f"verify:{number}" for number in range(200)]
_FEWEST_INPUTS = 10


class Check(Struct, frozen=True):
    name: str
    status: Status
    summary: str
    details: Sequence[str] = ()


class Report(Struct, frozen=True):
    puzzle: str
    checks: list[Check]
    strength: Strength | None = None
    error: FileError | None = None
    """Why its files could not even be read."""

    @property
    def is_sound(self) -> bool:
        return all(check.status != "fault" for check in self.checks)


def verify(judge: Judge, name: str, is_quick: bool, progress: Progress) -> Report:
    """A quick run leaves out the strength of the cases."""
    try:
        suite = Suite(judge.repository.puzzle(name))
        checks = [_cases(suite), _guarded("statement", lambda: _statement(suite))]
    except FileError as error:
        return Report(name, [Check("files", "fault", str(error))], error=error)
    if suite.reference is None:
        missing = f"there is no {REFERENCE_FILE}, so no generated input stops a hard-coded entry"
        return Report(name, [*checks, Check("reference", "skipped", missing)])
    with progress(f"Checking {name}", None):
        reference = _guarded("reference", lambda: _reference(judge, suite))
        generator = _guarded("generator", lambda: _generator(judge, suite))
    # A file that does not load is one fault, not two.
    checks += [reference] if generator.summary == reference.summary else [reference, generator]
    if is_quick:
        return Report(name, checks)
    if any(check.status != "ok" and check.name != "statement" for check in checks):
        return Report(name, [*checks, Check("strength", "skipped", "it needs the checks above")])
    try:
        strength = measure_strength(judge, suite, progress)
    except FileError as error:
        return Report(name, [*checks, Check("strength", "fault", str(error))])
    return Report(name, [*checks, _strength(strength)], strength)


def _guarded(name: str, check: Callable[[], Check]) -> Check:
    try:
        return check()
    except FileError as error:
        return Check(name, "fault", str(error))


def _statement(suite: Suite) -> Check:
    path = suite.puzzle.statement
    if path is None:
        raise FileError(suite.puzzle.folder / "README.md", "is missing; state the task in it")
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
            first_place, first = firsts.setdefault(input_key(case), (place, case))
            if not _same_output(first, case):
                conflicts.append(f"{first_place} and {place} have one input, but two outputs")
            elif first is not case:
                repeats.append(f"{place} repeats {first_place}")
    if conflicts:
        return Check("cases", "fault", f"{counted}, with a contradiction", conflicts)
    return Check("cases", "ok", f"{counted}; no input has two outputs", repeats)


def _same_output(one: Case, other: Case) -> bool:
    if one.is_call:
        return same_value(one.output.encode(), other.output.encode())
    return one.output == other.output


def _reference(judge: Judge, suite: Suite) -> Check:
    if faults := list(map(str, judge.reference(suite).disagreements())):
        summary = f"disagrees with {len(faults):,} of {plural(len(suite.cases), 'case')}"
        return Check("reference", "fault", summary, faults)
    return Check("reference", "ok", "agrees with every case")


def _generator(judge: Judge, suite: Suite) -> Check:
    reference = judge.reference(suite)
    try:
        cases = reference.generate(_SEEDS)
    except NoGenerator:
        if suite.puzzle.rules.surprise_cases:
            raise
        return Check("generator", "skipped", "there is none, and surprise_cases is 0")
    # Backwards, in another process, so that neither state nor the order of a set goes unseen.
    again = reference.with_hash_seed(HASH_SEEDS[1]).generate(_SEEDS[::-1])[::-1]
    for seed, one, other in zip(_SEEDS, cases, again, strict=True):
        if one.input != other.input:
            advice = "draw only from rng, keep nothing between calls, and sort a set before use"
            summary = f"is not repeatable: the seed {seed!r} gave two inputs"
            return Check("generator", "fault", summary, [advice])
        if not _same_output(one, other):
            summary = f"solve() is not repeatable: it gave two outputs for the seed {seed!r}"
            return Check("generator", "fault", summary)
    if _end_in_newline(cases) == len(cases) and not _end_in_newline(suite.cases):
        summary = "ends every input with a newline, which no shared case does"
        return Check("generator", "fault", summary, ["leave it out: the judge adds a program's"])
    inputs, outputs = set(map(input_key, cases)), {case.output for case in cases}
    made = f"{len(_SEEDS)} seeds give {plural(len(inputs), 'input')}"
    made += f" and {plural(len(outputs), 'output')}"
    # A puzzle may have only a few inputs, such as the days of the week.
    has_them_all = len(inputs) > 1 and inputs == set(map(input_key, suite.cases))
    lacks_outputs = len(outputs) == 1 < len({case.output for case in suite.cases})
    if lacks_outputs or (len(inputs) < _FEWEST_INPUTS and not has_them_all):
        return Check("generator", "fault", f"is not varied: {made}")
    return Check("generator", "ok", f"repeatable and varied: {made}")


def _end_in_newline(cases: Sequence[Case]) -> int:
    return sum(case.input.endswith("\n") for case in cases)


def _strength(strength: Strength) -> Check:
    if not strength.entries:
        return Check("strength", "skipped", "no passing entry to shorten yet", strength.notes)
    tried = f"{plural(strength.deletions, 'deletion')} in "
    tried += plural(strength.entries, "entry", "entries")
    if strength.holes:
        summary = f"{plural(len(strength.holes), 'hole')} among {tried}"
        return Check("strength", "fault", summary, strength.notes)
    return Check("strength", "ok", f"no hole among {tried}", strength.notes)
