"""One problem package becomes one puzzle."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import tomli_w

from harness import files
from harness.features.create.draft import Draft
from harness.features.create.kattis import validator
from harness.features.create.kattis.data import GROUPS, Data
from harness.features.create.kattis.limits import guesses, limits_of, timing_of
from harness.features.create.kattis.metadata import (
    METADATA,
    Problem,
    UnplayableError,
    contents_of,
    read_yaml,
    words,
)
from harness.features.create.kattis.statement import is_link, read_statement
from harness.puzzle.puzzle import CHECKER_FILE, RULES_FILE
from harness.text import clip, some, visible

_UNPLAYABLE_TYPES = {
    "interactive": "it is interactive",
    "multi-pass": "it is multi-pass: a submission runs several times on one case",
    "submit-answer": "it is submit-answer: it takes answers, not a program",
}
_PYTHON_CODES = {"all", "python3", "python3numpy"}


def read_package(folder: Path, name: str) -> Draft:
    problem = read_yaml(files.find(folder, METADATA) or folder, folder, Problem)
    _refuse_unplayable(folder, problem)
    data = Data(folder, problem)
    custom = validator.custom_validator(folder, problem)
    samples = [case.path for case in data.cases if case.name.startswith("sample/")]
    statement = read_statement(folder, problem, name, samples, has_validator=bool(custom))
    contents = statement.files | data.files()

    rules: dict[str, object] = {"title": visible(statement.title)}
    links = [url for _, url in problem.sources() if is_link(url)]
    if links:
        rules["source"] = links[0]
    if custom:
        contents[CHECKER_FILE] = validator.pending_checker(custom, data.cases)
    elif compare := validator.default_comparison(data.cases):
        rules["compare"] = compare
    else:
        contents[CHECKER_FILE] = validator.default_checker(data.cases)
    limits = limits_of(folder, problem, data.cases)
    contents[RULES_FILE] = tomli_w.dumps(rules | {"limits": limits})

    notes = list(_notes_on_terms(problem))
    if custom:
        notes.append(
            f"its custom validator, {custom}, needs a checker.py. Until you rewrite "
            f"cases/{name}/checker.py, any answer but the package's own is unjudged."
        )
    if not statement.has_text:
        notes.append("it has no statement.")
    notes += _notes_on_what_is_left(folder, problem, data)
    if guessed := guesses(problem, limits):
        notes.append(f"these limits are a guess, the format's usual ones: {', '.join(guessed)}.")
    timing = None
    if "seconds" not in limits:
        timing = timing_of(folder, problem)
    notes = [f"{name}: {note}" for note in notes]
    return Draft(name, contents, notes=notes, own_folders=GROUPS, timing=timing)


def _types(problem: Problem) -> list[str]:
    return words(problem.type) + problem.validation.split()


def _refuse_unplayable(folder: Path, problem: Problem) -> None:
    for word in _types(problem):
        if word in _UNPLAYABLE_TYPES:
            raise UnplayableError(_UNPLAYABLE_TYPES[word])
    languages = words(problem.languages)
    if languages and _PYTHON_CODES.isdisjoint(languages):
        raise UnplayableError(f"its languages leave out Python 3: {clip(', '.join(languages))}")
    for language in ("python3", "default"):
        if contents_of(folder / "include" / language, folder):
            raise UnplayableError(f"it adds the code in include/{language} to a submission")


def _notes_on_terms(problem: Problem) -> Iterator[str]:
    if problem.license.lower() in ("permission", "unknown"):
        yield f"its licence is '{problem.license}', so ask its owner before you publish it."
    if str(problem.embargo_until or "") > datetime.now(UTC).isoformat(" "):
        yield f"it is not to be published until {problem.embargo_until}."


def _notes_on_what_is_left(folder: Path, problem: Problem, data: Data) -> Iterator[str]:
    if data.ignored:
        yield f"the format ignores files with such names, so left out are {some(data.ignored)}."
    if "scoring" in _types(problem):
        yield "it gives partial scores, but here an entry must pass every case."
    if "all" not in words(problem.languages or "all"):
        yield f"it is only for {some(words(problem.languages))}, but here any language may enter."
    if (folder / "static_validator").is_dir():
        yield "its static validator is not run; a checker.py can look at an entry's source."
    if (folder / "attachments").is_dir():
        yield "its attachments are not copied."
