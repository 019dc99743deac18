"""This module reads code.golf's puzzles from a clone, where their answers are data.

The site calls a puzzle a hole. Here that word is used only for the site's own files and ids.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations
from pathlib import Path
from random import Random
from urllib.parse import quote

import tomli_w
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
)
from harness.features.create.sources import read_text
from harness.pages import markdown
from harness.puzzle.documents import convert, parse_toml
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, RULES_FILE, STATEMENT_FILE
from harness.text import visible

_LISTING = "config/data/holes.toml"
_LIMITS = {"seconds": 5, "output_kib": 128, "source_kib": 128}
_FEW_TESTS = 4
_SURPRISE_CASES = 10  # Each is a whole run, of up to a thousand tests.

# This is how the site makes a hole's id from its name.
_ID_CHANGES = dict.fromkeys("!(),’?", "") | dict.fromkeys([" -", " ", ";", "–"], "-")
_ID_CHANGES |= {"#": "-sharp", "+": "p"}
# Each branch of the `switch` in hole/play.go says how a puzzle's fixed tests make its runs.
_RUNS = re.compile(
    r'case ((?:"[^"]+",?\s*)+):\s*answers = output(Tests|TestsWithSep|MultirunTests)'
    r'\((?:"([^"]*)", )?(.*fixedTests.*)'
)
# The fixed tests of these puzzles list all their right answers, though only their Go code says
# so. Each has its file, and whether that is read from answer to argument, ignoring letter case.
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


class _ListedHole(Struct, rename="kebab"):
    name: str = ""
    synopsis: str = ""
    case_fold: bool = False
    multiset_item_delimiter: str = ""
    output_delimiter: str = ""
    variants: "list[_ListedHole]" = []


def read_clone(clone: Path, wanted: Collection[str] = ()) -> Iterator[Draft | LeftOut]:
    """Yield the site's puzzles, or those with the `wanted` ids."""
    site, names = _Site(clone), Names()
    for name in wanted:
        if name not in site.listed:
            raise FileError(clone, f"has no hole '{name}'{did_you_mean(name, site.listed)}")
    for name in sorted(set(wanted) or site.listed):
        made = site.puzzle(name)
        if isinstance(made, Draft):
            names.claim(name, clone / _LISTING)
        yield made


class _Site:
    def __init__(self, clone: Path) -> None:
        self._clone = clone
        path = clone / _LISTING
        if not path.is_file():
            raise FileError(clone, f"is not a clone of code-golf/code-golf: it has no {_LISTING}")
        self.listed: dict[str, _ListedHole] = {}
        table = parse_toml(path, read_text(path, clone).encode())
        for name, listed in convert(path, table, dict[str, _ListedHole]).items():
            listed.name = name
            for each in (listed, *listed.variants):
                each.synopsis = each.synopsis or listed.synopsis
                self.listed[_id(each.name)] = each
        code = self._go_code()
        self._computed = set(re.findall(r'\b(?:answerFunc|judge)\("([^"]+)"', code))
        self._runs = {
            name: found
            for found in _RUNS.finditer(code)
            for name in re.findall(r'[^",\s]+', found[1])
        }

    def _go_code(self) -> str:
        folder = self._clone / "hole"
        if not folder.is_dir():
            return ""
        sources = (Path(item) for item in files.listing(folder) if item.name.endswith(".go"))
        return "".join(read_text(source, self._clone) for source in sources)

    def puzzle(self, name: str) -> Draft | LeftOut:
        listed = self.listed[name]
        # Go cannot embed a file with `√` in its name.
        answer = self._clone / "config/hole-answers" / f"{name.replace('√', 'root-')}.txt"
        if listed.multiset_item_delimiter and listed.output_delimiter:
            return LeftOut(name, "order is free only within each of its answers")
        if name in _CHOICES:
            return self._with_choices(name, listed)
        if name in self._runs:
            return self._with_tests(name, listed)
        if name == "quine":
            return LeftOut(name, "the answer is the entry itself; see `golf new --kind quine`")
        if name in self._computed:
            return LeftOut(name, "the cases are made by the site's Go code")
        if not answer.exists():
            return LeftOut(name, "the clone has no answer for it")
        return _draft(name, listed, [{"name": name, "output": read_text(answer, self._clone)}])

    def _with_tests(self, name: str, listed: _ListedHole) -> Draft:
        layout, separator, runs = self._runs[name].group(2, 3, 4)
        tests = self._fixed_tests(name)
        if layout == "MultirunTests":
            sizes = _halved(tests)
        else:
            sizes = [len(tests)] * runs.count("fixed")
        return _shuffled(name, listed, tests, sizes, (separator or "\n").replace("\\n", "\n"))

    def _with_choices(self, name: str, listed: _ListedHole) -> Draft:
        file, is_inverse = _CHOICES[name]
        choices = defaultdict(list)
        for given, answer in self._fixed_tests(file):
            if is_inverse:
                choices[answer].append(given)
            else:
                choices[given].append(answer)
        tests = [(argument, answers[0]) for argument, answers in choices.items()]
        separator = listed.output_delimiter or "\n"
        checker = program(
            "choices_checker.py", separator=separator, ignore_case=is_inverse, answers=dict(choices)
        )
        return _shuffled(name, listed, tests, _halved(tests), separator, checker)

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
    name: str,
    listed: _ListedHole,
    tests: list[Test],
    sizes: list[int],
    separator: str,
    checker: str = "",
) -> Draft:
    """Make runs of these sizes, and a generator of more, so that no entry learns their order."""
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
    return _draft(name, listed, cases, reference, checker)


def _draft(
    name: str,
    listed: _ListedHole,
    cases: list[dict[str, object]],
    reference: str = "",
    checker: str = "",
) -> Draft:
    url = f"https://code.golf/{quote(name)}"
    has_input = "argv" in cases[0]
    rules: dict[str, object] = {"title": visible(listed.name), "source": url, "forms": ["program"]}
    if reference:
        rules["surprise_cases"] = _SURPRISE_CASES
    elif has_input:
        rules["complete"] = True  # The cases are every run that the site could make.
    if not checker:
        rules["compare"] = comparing(
            whitespace="trailing",
            ignore_case=listed.case_fold,
            any_order=listed.multiset_item_delimiter,
        )
    rules |= {"count": {"unit": "bytes", "discount": {}}, "limits": _LIMITS}
    contents: dict[str, str | bytes] = {
        STATEMENT_FILE: _statement(listed, url, has_input),
        RULES_FILE: tomli_w.dumps(rules),
        "cases.json": cases_file(cases),
        REFERENCE_FILE: reference,
        CHECKER_FILE: checker,
    }
    return Draft(name, {file: content for file, content in contents.items() if content})


def _statement(listed: _ListedHole, url: str, has_input: bool) -> str:
    synopsis = ""
    # A synopsis may be a Go template, which only the site can fill.
    if listed.synopsis.strip() and "{{" not in listed.synopsis:
        synopsis = markdown.text(" ".join(listed.synopsis.split())) + "\n"
    given = "It gets no input."
    if has_input:
        given = "Its input is in its arguments."
    compared = ""
    if listed.case_fold:
        compared += " So is letter case."
    if listed.multiset_item_delimiter:
        compared += " So is the order of the answers."
    title = markdown.text(listed.name)
    return _STATEMENT.format(
        title=title, synopsis=synopsis, url=url, given=given, compared=compared
    )
