"""This module reads an exercise's canonical data, from Exercism's problem-specifications."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec
import tomli_w
from msgspec import Raw, Struct

from harness import files
from harness.errors import FileError, did_you_mean
from harness.features.create.draft import (
    CallCase,
    Draft,
    cases_file,
    checked_name,
    verbatim,
)
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.documents import TOO_DEEP, parse_json
from harness.puzzle.kinds import MOST_NESTING
from harness.puzzle.puzzle import RULES_FILE, STATEMENT_FILE
from harness.text import plural

_EXERCISES = "https://github.com/exercism/problem-specifications/tree/main/exercises/"
_EXAMPLES_SHOWN = 5
# The data gives the true value, which a right answer may miss by a rounding error.
_TOLERANCE = 1e-9

_STATEMENT = """\
# {name}

Write a function, under any name or none, that solves [this exercise]({source}).
It gets these arguments, in this order:

{signature}

{gaps}Its result is compared as a JSON value, so a tuple will do for a list, and 1 for `true`.

## Examples

{examples}

An entry must get all of [cases.json](cases.json) right: {cases}.

## Source

The cases are the canonical data of Exercism's [problem-specifications]({source}), by Exercism
and its contributors, under the MIT licence. Those that expect an error, or that
describe a test rather than state its values, are left out.
"""
_GAPS = "An argument that a case does not give is `None`.\n"
_EXPRESSION = "with an expression in place of a value"

# The data is for people who write tests, so some of its strings stand for code.
_SCALAR = re.compile(r'"((?:[^"\\]|\\.)*)"(\s*:)?|(-?\d[-+.\deE]*)')
_FUNCTION = re.compile(r"(fn)?\([a-z]\w*(, ?[a-z]\w*)*\) ?[-=]> .*")
_CONDITION = re.compile(r"[a-z][\w.]* (===?|!==?|[<>]=) \w.*")
_FORMULA = re.compile(r"(?=.*[a-z])(\b(pi|e|ln|log|sqrt)\b|[-+*/^()\d. ])+")
_FILE_NAME = re.compile(r"[\w/-]+\.[a-z]{2,4}")


class _Node(Struct):
    """A node is a case, or a group of cases."""

    description: str = ""
    cases: "list[_Node] | None" = None
    uuid: str | None = None
    reimplements: str | None = None
    scenarios: list[str] = []
    property: str | None = None
    input: dict[str, Raw] | None = None
    expected: Raw = Raw()


class _Exercise(Struct):
    exercise: str
    comments: list[str] = []
    cases: list[_Node] = []


class _Test(Struct):
    name: str
    property: str
    arguments: dict[str, Raw]
    node: _Node
    left_out: str = ""
    """This says why the test is no case of the puzzle."""


def read_exercise(path: Path, wanted: str | None = None, name: str | None = None) -> Draft:
    """Return the puzzle for the `wanted` property, or for the only one that can be judged."""
    exercise = parse_json(path, files.read_bytes(path, MOST_FILE_MIB), _Exercise)
    if name is None:
        name = checked_name(exercise.exercise, path, "; choose a name with --name")
    properties: dict[str, list[_Test]] = defaultdict(list)
    for test in _tests(path, exercise.cases):
        properties[test.property].append(test)
    _mark_left_out(properties, " ".join(exercise.comments))
    chosen = _chosen(path, properties, wanted)
    told = properties[chosen]
    if not wanted:  # The user has heard nothing yet of the properties that were passed over.
        told = [test for tests in properties.values() for test in tests]
    source = _EXERCISES + quote(exercise.exercise, safe="")
    return Draft(checked_name(name), _files(name, source, properties[chosen]), _by_reason(told))


def _tests(path: Path, nodes: list[_Node], groups: tuple[str, ...] = ()) -> Iterator[_Test]:
    if len(groups) > MOST_NESTING:
        raise FileError(path, TOO_DEEP)
    for node in nodes:
        names = (*groups, node.description)
        name = " / ".join(filter(None, names))
        if node.cases is not None:
            yield from _tests(path, node.cases, names)
        elif node.property is None or node.input is None or not node.expected:
            raise FileError(path, f"case '{name}' needs a property, an input and an expected value")
        else:
            yield _Test(name, node.property, node.input, node)


def _mark_left_out(properties: dict[str, list[_Test]], comments: str) -> None:
    replaced = {test.node.reimplements for tests in properties.values() for test in tests} - {None}
    named = "|".join(map(re.escape, properties))
    own_call = re.compile(rf"\w+\.({named})\b.*|({named})\(.*\)")
    for tests in properties.values():
        for test in tests:
            if test.node.uuid in replaced:
                test.left_out = "re-implemented by a later case"
            elif _expects_error(test.node.expected):
                test.left_out = "expecting an error"
            else:
                test.left_out = _in_words(test, own_call, comments)
        _mark_formulas(_kept(tests))
        _mark_unanswerable(_kept(tests))


def _expects_error(expected: Raw) -> bool:
    is_object = bytes(expected).startswith(b"{")
    return is_object and msgspec.json.decode(expected, type=dict[str, Raw]).keys() == {"error"}


def _in_words(test: _Test, own_call: re.Pattern[str], comments: str) -> str:
    """Say what the case only describes, where it ought to give a value. Else say nothing."""
    given, expected = _strings(*test.arguments.values()), _strings(test.node.expected)
    if "random" in test.node.scenarios:
        return "depending on chance"
    if any(map(_FUNCTION.fullmatch, given)):
        return "passing a function in words"
    if any(map(_CONDITION.fullmatch, expected)) or any(map(own_call.fullmatch, given + expected)):
        return _EXPRESSION
    for key, value in test.arguments.items():
        for name in filter(_FILE_NAME.fullmatch, _strings(value)):
            if key in ("file", "files") or name in comments:
                return "reading files that are not in the arguments"
    return ""


def _mark_formulas(tests: list[_Test]) -> None:
    """`"pi"` is a number in words where the same argument, or the result, has numbers too."""
    slots: list[tuple[_Test, str | None, Raw]] = []
    for test in tests:
        slots += [(test, key, value) for key, value in test.arguments.items()]
        slots.append((test, None, test.node.expected))
    numeric = {key for _, key, value in slots if _numbers(value)}
    for test, key, value in slots:
        if key in numeric and any(map(_FORMULA.fullmatch, _strings(value))):
            test.left_out = _EXPRESSION


def _mark_unanswerable(tests: list[_Test]) -> None:
    """Leave out tests that want different results for the same arguments.

    If every test expects `{}`, they check side effects that the data lacks, so leave them all out.
    """
    results: dict[str, set[str]] = defaultdict(set)
    calls = [_spaced(Raw(msgspec.json.encode(test.arguments, order="sorted"))) for test in tests]
    for call, test in zip(calls, tests, strict=True):
        results[call].add(_spaced(test.node.expected))
    is_script = all(each == {"{}"} for each in results.values())
    for call, test in zip(calls, tests, strict=True):
        if is_script:
            test.left_out = "describing steps to check, with no result"
        elif len(results[call]) > 1:
            test.left_out = "expecting different results for the same arguments"


def _chosen(path: Path, properties: dict[str, list[_Test]], wanted: str | None) -> str:
    if not properties:
        raise FileError(path, "has no cases")
    counts = {name: len(_kept(tests)) for name, tests in properties.items() if _kept(tests)}
    choices = ", ".join(f"{name} ({plural(count, 'case')})" for name, count in counts.items())
    if wanted is None and len(counts) > 1:
        cause = f"tests several functions; choose with --property: {choices}"
        others = ", ".join(name for name in properties if name not in counts)
        if others:
            cause += f"; these cannot be judged: {others}"
        raise FileError(path, cause)
    if wanted is not None and wanted not in properties:
        advice = did_you_mean(wanted, properties) or f"; it has {', '.join(properties)}"
        raise FileError(path, f"has no property '{wanted}'{advice}")
    candidates = [*counts, *properties]
    chosen = wanted or candidates[0]
    if chosen not in counts:
        reasons = _by_reason(properties[chosen]).items()
        why = ", ".join(f"{plural(len(names), 'case')} {reason}" for reason, names in reasons)
        cause = f"'{chosen}' cannot be judged: it has only {why}"
        if counts:
            cause += f"; these can: {choices}"
        raise FileError(path, cause)
    return chosen


def _kept(tests: list[_Test]) -> list[_Test]:
    return [test for test in tests if not test.left_out]


def _by_reason(tests: list[_Test]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for test in tests:
        if test.left_out:
            names[test.left_out].append(test.node.description)
    return names


def _files(name: str, source: str, tests: list[_Test]) -> dict[str, str | bytes]:
    kept, function = _kept(tests), tests[0].property
    used = {key for test in kept for key in test.arguments}
    # The order is that of first use, which stays when a later edition replaces a case.
    parameters = list(dict.fromkeys(k for test in tests for k in test.arguments if k in used))
    cases = [
        CallCase(
            test.name,
            [_compact(test.arguments.get(key, Raw(b"null"))) for key in parameters],
            _compact(test.node.expected),
        )
        for test in kept
    ]
    step = max(1, len(cases) // _EXAMPLES_SHOWN)
    gaps = ""
    if any(len(test.arguments) < len(parameters) for test in kept):
        gaps = _GAPS
    statement = _STATEMENT.format(
        name=name,
        source=source,
        signature=verbatim([f"{function}({', '.join(parameters)})"]),
        gaps=gaps,
        examples=verbatim(
            f"{function}({', '.join(map(_spaced, case.args))}) → {_spaced(case.returns)}"
            for case in cases[::step][:_EXAMPLES_SHOWN]
        ),
        cases=plural(len(cases), "case"),
    )
    rules: dict[str, object] = {"source": source, "forms": ["function"]}
    if any("." in number for case in cases for number in _numbers(case.returns)):
        rules["compare"] = {"tolerance": _TOLERANCE, "any_order": ""}
    return {
        STATEMENT_FILE: statement,
        RULES_FILE: tomli_w.dumps(rules),
        "cases.json": cases_file(cases),
    }


def _strings(*values: Raw) -> list[str]:
    """Return all the strings in these values but the keys, still escaped."""
    found = (each for value in values for each in _SCALAR.findall(bytes(value).decode()))
    return [string for string, is_key, _ in found if string and not is_key]


def _numbers(value: Raw) -> list[str]:
    return [number for *_, number in _SCALAR.findall(bytes(value).decode()) if number]


def _compact(value: Raw) -> Raw:
    """Values are never decoded, so that a number keeps all its digits."""
    return Raw(msgspec.json.format(value, indent=-1))


def _spaced(value: Raw) -> str:
    return msgspec.json.format(value, indent=0).decode()
