"""The holes of code.golf whose answers are data, from a clone of code-golf/code-golf."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations
from pathlib import Path
from random import Random
from urllib.parse import quote

from msgspec import Struct

from harness import files
from harness.errors import FileError, did_you_mean
from harness.features.create.draft import (
    Draft,
    LeftOut,
    Names,
    cases_file,
    comparing,
    program,
    rules_file,
)
from harness.features.create.sources import read_text
from harness.pages import markdown
from harness.puzzle.documents import convert, parse_toml
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, RULES_FILE, STATEMENT_FILE
from harness.text import visible

_HOLES = "config/data/holes.toml"
_LIMITS = {"seconds": 5, "output_kib": 128, "source_kib": 128}
_FEW_TESTS = 4
_SURPRISE_CASES = 10  # Each is a whole run, of up to a thousand tests.

# How the site makes a hole's id from its name.
_ID_CHANGES = dict.fromkeys("!(),’?", "") | dict.fromkeys([" -", " ", ";", "–"], "-")
_ID_CHANGES |= {"#": "-sharp", "+": "p"}
# A branch of the `switch` in hole/play.go, which says how a hole's fixed tests make its runs.
_RUNS = re.compile(
    r'case ((?:"[^"]+",?\s*)+):\s*answers = output(Tests|TestsWithSep|MultirunTests)'
    r'\((?:"([^"]*)", )?(.*fixedTests.*)'
)
# The holes whose fixed tests list all their right answers: the file, and whether it is read
# from answer to argument, ignoring letter case. Only their Go code says so.
_CHOICES = {"crossword": ("crossword", False), "css-colors-inverse": ("css-colors", True)}

_STATEMENT = """\
# {title}

{synopsis}[The full statement is on code.golf]({url}).

## Rules

Write a program. {given}
Blanks at the ends of lines, and line ends at the very end, are free.{compared}
An entry must get all of [cases.json](cases.json) right.

## Source

This is a hole of [code.golf](https://github.com/code-golf/code-golf), by James Raspass and its
contributors, under the MIT licence.
"""

Test = tuple[str, str]


class _Hole(Struct, rename="kebab"):
    name: str = ""
    synopsis: str = ""
    case_fold: bool = False
    multiset_item_delimiter: str = ""
    output_delimiter: str = ""
    variants: "list[_Hole]" = []


def read_holes(clone: Path, wanted: Collection[str] = ()) -> Iterator[Draft | LeftOut]:
    """A puzzle for each hole, or for those with the `wanted` ids."""
    site, names = _Site(clone), Names()
    for name in wanted:
        if name not in site.holes:
            raise FileError(clone, f"has no hole '{name}'{did_you_mean(name, site.holes)}")
    for name in sorted(set(wanted) or site.holes):
        made = site.puzzle(name)
        if isinstance(made, Draft):
            names.claim(name, clone / _HOLES)
        yield made


class _Site:
    def __init__(self, clone: Path) -> None:
        self._clone, path = clone, clone / _HOLES
        if not path.is_file():
            raise FileError(clone, f"is not a clone of code-golf/code-golf: it has no {_HOLES}")
        self.holes: dict[str, _Hole] = {}
        table = parse_toml(path, read_text(path, clone).encode())
        for name, hole in convert(path, table, dict[str, _Hole]).items():
            hole.name = name
            for each in (hole, *hole.variants):
                each.synopsis = each.synopsis or hole.synopsis
                self.holes[_id(each.name)] = each
        listed = files.listing(clone / "hole") if (clone / "hole").is_dir() else []
        code = "".join(read_text(Path(f), clone) for f in listed if f.name.endswith(".go"))
        self._computed = set(re.findall(r'\b(?:answerFunc|judge)\("([^"]+)"', code))
        self._runs = {
            name: found
            for found in _RUNS.finditer(code)
            for name in re.findall(r'[^",\s]+', found[1])
        }

    def puzzle(self, name: str) -> Draft | LeftOut:
        hole = self.holes[name]
        # Go cannot embed a file with `√` in its name.
        answer = self._clone / "config/hole-answers" / f"{name.replace('√', 'root-')}.txt"
        if hole.multiset_item_delimiter and hole.output_delimiter:
            return LeftOut(name, "order is free only within each of its answers")
        if name in _CHOICES:
            return self._with_choices(name, hole)
        if name in self._runs:
            return self._with_tests(name, hole)
        if name == "quine":
            return LeftOut(name, "the answer is the entry itself; see `golf new --kind quine`")
        if name in self._computed:
            return LeftOut(name, "the cases are made by the site's Go code")
        if not answer.exists():
            return LeftOut(name, "the clone has no answer for it")
        return _draft(name, hole, [{"name": name, "output": read_text(answer, self._clone)}])

    def _with_tests(self, name: str, hole: _Hole) -> Draft:
        layout, separator, runs = self._runs[name].group(2, 3, 4)
        tests = self._fixed_tests(name)
        sizes = _halved(tests) if layout == "MultirunTests" else [len(tests)] * runs.count("fixed")
        return _shuffled(name, hole, tests, sizes, (separator or "\n").replace("\\n", "\n"))

    def _with_choices(self, name: str, hole: _Hole) -> Draft:
        file, is_inverse = _CHOICES[name]
        choices = defaultdict(list)
        for test in self._fixed_tests(file):
            argument, answer = reversed(test) if is_inverse else test
            choices[argument].append(answer)
        tests = [(argument, answers[0]) for argument, answers in choices.items()]
        separator = hole.output_delimiter or "\n"
        checker = program(
            "choices_checker.py", separator=separator, ignore_case=is_inverse, answers=dict(choices)
        )
        return _shuffled(name, hole, tests, _halved(tests), separator, checker)

    def _fixed_tests(self, name: str) -> list[Test]:
        """Lines with `<` are an argument, those with `>` its answer, and any other ends a test."""
        path = self._clone / "hole/fixed-tests" / f"{name}.txt"
        blocks = re.findall(r"(?:^[<>].*\n?)+", read_text(path, self._clone), re.MULTILINE)
        if not blocks:
            raise FileError(path, "holds no test")
        return [(_marked("<", block), _marked(">", block)) for block in blocks]


def _id(name: str) -> str:
    changed = "|".join(map(re.escape, _ID_CHANGES))
    return re.sub(changed, lambda found: _ID_CHANGES[found[0]], name).lower()


def _marked(mark: str, block: str) -> str:
    return "\n".join(re.findall(rf"^{mark} ?(.*)", block, re.MULTILINE)).lstrip("\n")


def _halved(tests: list[Test]) -> list[int]:
    sizes = [len(tests), len(tests) // 2, len(tests) - len(tests) // 2]
    return [size for size in sizes if size]


def _shuffled(
    name: str, hole: _Hole, tests: list[Test], sizes: list[int], separator: str, checker: str = ""
) -> Draft:
    """Runs of these sizes, and a generator of more, so that no entry can learn their order."""
    rng = Random(name)
    runs: list[Sequence[Test]] = [rng.sample(tests, size) for size in sizes]
    reference = program("table_reference.py", separator=separator, sizes=sizes, tests=tests)
    if len(tests) <= _FEW_TESTS:  # Every order can be a case.
        runs = [run for size in dict.fromkeys(sizes) for run in permutations(tests, size)]
        reference = ""
    cases: list[dict[str, object]] = [
        {
            "name": f"run {number}",
            "argv": [argument for argument, _ in run],
            "output": separator.join(answer for _, answer in run if answer),
        }
        for number, run in enumerate(runs, 1)
    ]
    return _draft(name, hole, cases, reference, checker)


def _draft(
    name: str, hole: _Hole, cases: list[dict[str, object]], reference: str = "", checker: str = ""
) -> Draft:
    url, order = f"https://code.golf/{quote(name)}", hole.multiset_item_delimiter
    compare = comparing(whitespace="trailing", ignore_case=hole.case_fold, any_order=order)
    rules = rules_file(
        title=visible(hole.name),
        source=url,
        forms=["program"],
        surprise_cases=_SURPRISE_CASES if reference else None,
        compare=None if checker else compare,
        count={"unit": "bytes", "discount": {}},
        limits=_LIMITS,
    )
    # A synopsis may be a Go template, which only the site can fill.
    synopsis = "" if "{{" in hole.synopsis else markdown.text(" ".join(hole.synopsis.split()))
    free = {"letter case": hole.case_fold, "the order of the answers": order}
    statement = _STATEMENT.format(
        title=markdown.text(hole.name),
        synopsis=synopsis and f"{synopsis}\n",
        url=url,
        given="Its input is in its arguments." if "argv" in cases[0] else "It gets no input.",
        compared="".join(f" So is {what}." for what, is_free in free.items() if is_free),
    )
    contents: dict[str, str | bytes] = {
        STATEMENT_FILE: statement,
        RULES_FILE: rules,
        "cases.json": cases_file(cases),
        REFERENCE_FILE: reference,
        CHECKER_FILE: checker,
    }
    return Draft(name, {file: content for file, content in contents.items() if content})
