"""An exercise's canonical data, from Exercism's problem-specifications."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Raw, Struct, field

from harness import files
from harness.create.importers.draft import NAME_RULE, CallCase, Draft, draft, is_name, verbatim
from harness.errors import FileError, GolfError, did_you_mean
from harness.puzzle.cases import from_json
from harness.puzzle.documents import MOST_NESTING, TOO_DEEP, parse_json
from harness.puzzle.suite import MOST_FILE_MIB
from harness.text import plural

_EXERCISES = "https://github.com/exercism/problem-specifications/tree/main/exercises/"
_EXAMPLES_SHOWN = 5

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
and its contributors, under the MIT licence. Those that expect an error are left out.
"""
_GAPS = "An argument that a case does not give is `None`.\n"


class _Node(Struct):
    """A case, or a group of them."""

    description: str = ""
    cases: "list[_Node] | None" = None
    uuid: str | None = None
    reimplements: str | None = None
    property: str | None = None
    input: dict[str, Raw] | None = None
    expected: Raw = Raw()


class _Exercise(Struct):
    exercise: str
    cases: list[_Node] = field(default_factory=list)


class _Test(Struct):
    name: str
    property: str
    arguments: dict[str, Raw]
    node: _Node


def read_exercise(path: Path, wanted: str | None = None, name: str | None = None) -> Draft:
    """The puzzle for the `wanted` property, which may be left out if there is just one."""
    if name is not None and not is_name(name):
        raise GolfError(f"'{name}' cannot name a puzzle: {NAME_RULE}")
    exercise = parse_json(path, files.read_bytes(path, MOST_FILE_MIB), _Exercise)
    name = name or exercise.exercise
    if not is_name(name):
        raise FileError(path, f"'{name}' cannot name a puzzle; choose a name with --name")
    tests = list(_tests(path, exercise.cases))
    replaced = {test.node.reimplements for test in tests} - {None}
    wanted = _chosen(path, [test for test in tests if test.node.uuid not in replaced], wanted)
    tests = [test for test in tests if test.property == wanted]
    current = [test for test in tests if test.node.uuid not in replaced]
    kept = [test for test in current if not _expects_error(test.node.expected)]
    if not kept:
        raise FileError(path, f"every case of '{wanted}' expects an error")
    left_out = {
        "expecting an error": len(current) - len(kept),
        "re-implemented by a later case": len(tests) - len(current),
    }
    made = _draft(
        name,
        _EXERCISES + quote(exercise.exercise, safe=""),
        _parameters(tests, kept),
        kept,
        left_out,
    )
    from_json(path, made.files["cases.json"])  # Refuse now what a judge would refuse later.
    return made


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


def _chosen(path: Path, tests: list[_Test], wanted: str | None) -> str:
    counts = Counter(test.property for test in tests)
    if not counts:
        raise FileError(path, "has no cases")
    if wanted is None and len(counts) == 1:
        return tests[0].property
    choices = ", ".join(f"{each} ({plural(count, 'case')})" for each, count in counts.items())
    if wanted is None:
        raise FileError(path, f"tests several functions; choose with --property: {choices}")
    if wanted not in counts:
        advice = did_you_mean(wanted, counts) or f"; it has {choices}"
        raise FileError(path, f"has no property '{wanted}'{advice}")
    return wanted


def _expects_error(expected: Raw) -> bool:
    is_object = bytes(expected).startswith(b"{")
    return is_object and msgspec.json.decode(expected, type=dict[str, Raw]).keys() == {"error"}


def _parameters(tests: list[_Test], kept: list[_Test]) -> list[str]:
    """In the order of first use, which stays when a later edition replaces a case."""
    used = {key for test in kept for key in test.arguments}
    return list(dict.fromkeys(key for test in tests for key in test.arguments if key in used))


def _draft(
    name: str, source: str, parameters: list[str], tests: list[_Test], left_out: dict[str, int]
) -> Draft:
    cases = [
        CallCase(
            test.name,
            [_compact(test.arguments.get(key, Raw(b"null"))) for key in parameters],
            _compact(test.node.expected),
        )
        for test in tests
    ]
    function = tests[0].property
    step = max(1, len(cases) // _EXAMPLES_SHOWN)
    statement = _STATEMENT.format(
        name=name,
        source=source,
        signature=verbatim([f"{function}({', '.join(parameters)})"]),
        gaps=_GAPS if any(len(test.arguments) < len(parameters) for test in tests) else "",
        examples=verbatim(
            f"{function}({', '.join(map(_spaced, case.args))}) → {_spaced(case.returns)}"
            for case in cases[::step][:_EXAMPLES_SHOWN]
        ),
        cases=plural(len(cases), "case"),
    )
    return draft(name, statement, f'source = "{source}"\nforms = ["function"]\n', cases, left_out)


def _compact(value: Raw) -> Raw:
    """Values are never decoded, so that a number keeps all its digits."""
    return Raw(msgspec.json.format(value, indent=-1))


def _spaced(value: Raw) -> str:
    return msgspec.json.format(value, indent=0).decode()
