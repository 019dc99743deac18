"""A package's output validator becomes a `[compare]` if one can say the same, or a checker."""

import re
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path

from harness.errors import FileError, did_you_mean
from harness.features.create.draft import comparing, program
from harness.features.create.kattis.data import PackageCase
from harness.features.create.kattis.metadata import Problem, contents_of

_SWITCHES = ("case_sensitive", "space_change_sensitive")
_TOLERANCES = ("float_absolute_tolerance", "float_relative_tolerance")
_BOTH_TOLERANCES = "float_tolerance"
_NUMBER = re.compile(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", re.IGNORECASE)

Flags = dict[str, float | bool]


def custom_validator(package: Path, problem: Problem) -> str | None:
    """Return its path in the package. The legacy format declares one; later ones just have it."""
    is_declared = "custom" in problem.validation.split()
    if problem.is_legacy and not is_declared:
        return None
    for name in ("output_validator", "output_validators"):
        programs = contents_of(package / name, package)
        if len(programs) == 1:
            return f"{name}/{programs[0].name}"
        if programs:
            return f"{name}/"
    if is_declared:
        return "output_validators/"
    return None


def pending_checker(validator: str, cases: list[PackageCase]) -> str:
    """Return a checker that passes the package's answers, and leaves all others unjudged."""
    minds_space = any("space_change_sensitive" in case.flags for case in cases)
    return program("pending_checker.py", validator=validator, minds_space=minds_space)


def default_comparison(cases: list[PackageCase]) -> dict[str, object] | None:
    """Return the `[compare]` that decides as the default validator would, if there is one."""
    flags, *others = map(_flags, cases)
    if any(other != flags for other in others):
        return None
    absolute, relative = map(flags.get, _TOLERANCES)
    minds_space = "space_change_sensitive" in flags
    # A `[compare]` has one tolerance, which frees white space, and which 0 switches off.
    if absolute != relative or absolute == 0 or (absolute and minds_space):
        return None
    compare = comparing(tolerance=absolute or 0)
    if not minds_space:
        compare["whitespace"] = "tokens"
    if "case_sensitive" not in flags:
        compare["ignore_case"] = "ascii"
    return compare


def default_checker(cases: list[PackageCase]) -> str:
    """Return the default validator as a checker, with each case's flags."""
    by_input = defaultdict(list)
    uses: Counter[tuple[tuple[str, float | bool], ...]] = Counter()
    for case in cases:
        flags = _flags(case)
        given = str(case.args or case.input.removesuffix("\n"))
        by_input[sha256(given.encode()).hexdigest()].append(flags)
        uses[tuple(flags.items())] += 1
    [(most_used, _)] = uses.most_common(1)
    usual = dict(most_used)
    others = {key: found for key, found in by_input.items() if any(f != usual for f in found)}
    return program("kattis_checker.py", flags=usual, other_flags=others)


def _flags(case: PackageCase) -> Flags:
    flags: Flags = {}
    known = (*_SWITCHES, *_TOLERANCES, _BOTH_TOLERANCES)
    words = iter(case.flags)
    for word in words:
        if word not in known:
            cause = f"has the unknown validator flag '{word}'{did_you_mean(word, known)}"
            raise FileError(case.path, cause)
        if word in _SWITCHES:
            flags[word] = True
            continue
        number = next(words, "")
        if not _NUMBER.fullmatch(number):
            raise FileError(case.path, f"the validator flag {word} needs a number, not '{number}'")
        if word == _BOTH_TOLERANCES:
            flags |= dict.fromkeys(_TOLERANCES, float(number))
        else:
            flags[word] = float(number)
    return dict(sorted(flags.items()))
