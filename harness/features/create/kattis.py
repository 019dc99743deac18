"""Problems in the Kattis problem package format, from `legacy` to `2025-09`."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

import tomli_w
from msgspec import Meta, Struct, structs

from harness import files
from harness.errors import FileError, did_you_mean
from harness.extra import need
from harness.features.create.draft import (
    Draft,
    LeftOut,
    Names,
    cases_file,
    comparing,
    program,
)
from harness.features.create.kattis_statement import Credit, is_link, read_statement
from harness.features.create.sources import (
    ARCHIVES,
    MOST_MEMBERS,
    inside,
    read_sources,
    read_text,
    reported_as,
)
from harness.puzzle.documents import MOST_SETTINGS_MIB, TOO_DEEP, convert
from harness.puzzle.kinds import MOST_NESTING
from harness.puzzle.puzzle import CHECKER_FILE, RULES_FILE
from harness.puzzle.suite import MOST_FOLDER_DEPTH, MOST_PUZZLE_MIB, TOO_MANY_FOLDERS
from harness.text import visible

_METADATA = "problem.yaml"
_MOST_ALIASES = 20  # Each can double what a YAML file unfolds to.
_USUAL_OUTPUT_MIB = 8
_UNPLAYABLE = {
    "interactive": "it is interactive",
    "multi-pass": "it is multi-pass: a submission runs several times on one case",
    "submit-answer": "it is submit-answer: it takes answers, not a program",
}
_SWITCHES = ("case_sensitive", "space_change_sensitive")
_TOLERANCES = ("float_absolute_tolerance", "float_relative_tolerance")

T = TypeVar("T")
Words = str | list[str | int | float]
Positive = Annotated[int, Meta(gt=0)]
Flags = dict[str, float | bool]


class _Limits(Struct):
    time_limit: Annotated[float, Meta(gt=0)] | None = None
    memory: Positive | None = None
    output: Positive | None = None
    code: Positive | None = None


class _Problem(Credit):
    problem_format_version: Any = "legacy"
    type: Words = ""
    validation: str = ""
    validator_flags: Words = ""
    limits: _Limits | None = None


class _Settings(Struct):
    """Of a test group or a case. None is inherited."""

    args: Words | None = None
    output_validator_args: Words | None = None
    output_validator_flags: Words | dict[str, str] | None = None


class _Case(Struct):
    path: Path
    name: str
    input: str
    answer: str
    args: list[str]
    flags: list[str]


class _UnplayableError(Exception):
    """The package is sound, but it is no golf puzzle."""


def read_packages(*paths: Path) -> Iterator[Draft | LeftOut]:
    """A puzzle for each package: a folder, an archive of one, or a folder of either."""
    names = Names()
    for path in paths:
        if not path.exists():
            raise FileError(path, "no such folder")
        found = _packages(path.parent if path.name == _METADATA else path, names)
        if (first := next(found, None)) is None:
            raise FileError(path, f"holds no problem package: a package has a {_METADATA}")
        yield first
        yield from found


def _packages(path: Path, names: Names) -> Iterator[Draft | LeftOut]:
    if not path.is_dir():
        yield from _from_archive(path, names)
    elif files.find(path, _METADATA):
        yield _from_package(path, names)
    else:
        for item in map(Path, files.listing(path)):
            if item.is_dir() and files.find(item, _METADATA):
                yield _from_package(item, names)
            elif (item / "data").is_dir():
                yield LeftOut(item.name, f"it has no {_METADATA}")
            elif item.is_file() and item.suffix.lower() in (".kpp", ".zip"):
                yield from _from_archive(item, names)


def _from_archive(path: Path, names: Names) -> Iterator[Draft | LeftOut]:
    if path.suffix.lower() not in ARCHIVES:
        return
    with TemporaryDirectory() as temporary:
        # This names the puzzle, if the archive has no top folder of its own.
        folder = Path(temporary, path.stem.removesuffix(".tar").strip("."))
        folder.mkdir(exist_ok=True)
        for member, data in read_sources(path):
            if member.suffix.lower() not in ARCHIVES:
                file = folder / member.relative_to(path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
        with reported_as(folder, path):
            yield from _packages(folder, names)


def _from_package(folder: Path, names: Names) -> Draft | LeftOut:
    name = names.claim(Path(os.path.abspath(folder)).name, folder)
    try:
        return _Package(folder).draft(name)
    except _UnplayableError as reason:
        return LeftOut(name, str(reason))


class _Package:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._problem = _read_yaml(files.find(folder, _METADATA) or folder, folder, _Problem)
        self._items = self._bytes = 0

    def draft(self, name: str) -> Draft:
        self._refuse_unplayable()
        cases, validator = self._cases(), self._custom_validator()
        samples = [case.path for case in cases if case.name.startswith("sample/")]
        statement = read_statement(self._folder, self._problem, name, samples, validator)
        compare, checker = _comparison(cases, validator)
        stated = {
            "title": visible(statement.title),
            "source": next(filter(is_link, (url for _, url in self._problem.sources())), None),
            "compare": compare,
            "limits": {key: value for key, value in self._limits(cases).items() if value},
        }
        rules = tomli_w.dumps({key: value for key, value in stated.items() if value})
        contents = statement.files | {RULES_FILE: rules} | _case_files(cases)
        notes = [f"{name}: {note}" for note in self._notes(name, validator, statement.has_text)]
        return Draft(name, contents | ({CHECKER_FILE: checker} if checker else {}), notes=notes)

    def _refuse_unplayable(self) -> None:
        for word in _words(self._problem.type) + self._problem.validation.split():
            if word in _UNPLAYABLE:
                raise _UnplayableError(_UNPLAYABLE[word])
        for language in ("python3", "default"):
            if (self._folder / "include" / language).is_dir():
                raise _UnplayableError(f"it adds the code in include/{language} to a submission")

    def _custom_validator(self) -> str:
        """Its path in the package. The legacy format declares one; later ones just have it."""
        is_declared = "custom" in self._problem.validation.split()
        is_legacy = str(self._problem.problem_format_version).startswith("legacy")
        for name in ("output_validator", "output_validators"):
            folder = self._folder / name
            if folder.is_dir() and (is_declared or not is_legacy):
                programs = files.listing(inside(folder, self._folder))
                if programs:
                    return f"{name}/{programs[0].name if len(programs) == 1 else ''}"
        return "output_validators/" if is_declared else ""

    def _notes(self, name: str, validator: str, has_statement: bool) -> Iterator[str]:
        if validator:
            yield (
                f"its custom validator, {validator}, needs a checker.py. Until you rewrite "
                f"cases/{name}/checker.py to do the same, only the package's own answers pass."
            )
        if (self._folder / "static_validator").is_dir():
            yield "its static validator is not run; a checker.py can look at an entry's source."
        if (self._folder / "attachments").is_dir():
            yield "its attachments are not copied."
        if not has_statement:
            yield "it has no statement."
        yield from self._problem.warnings()

    def _limits(self, cases: list[_Case]) -> dict[str, float | None]:
        limits = self._problem.limits or _Limits()
        seconds, output_mib = limits.time_limit, limits.output
        # The legacy format has no key for the time limit; its tools keep it in one of these.
        for name, key in ((".timelimit", ""), ("domjudge-problem.ini", r"timelimit\s*=\s*['\"]?")):
            if seconds is None and (path := self._folder / name).is_file():
                stated = re.search(rf"(?m)^\s*{key}(\d+(\.\d+)?)", read_text(path, self._folder))
                seconds = float(stated[1]) if stated else None
        largest_mib = max(len(case.answer.encode()) for case in cases) / (1 << 20)
        if output_mib is None and largest_mib > 1 / 4:
            output_mib = max(_USUAL_OUTPUT_MIB, math.ceil(2 * largest_mib))
        return {
            "seconds": seconds,
            "memory_mib": limits.memory,
            "output_kib": output_mib and output_mib << 10,
            "source_kib": limits.code,
        }

    def _cases(self) -> list[_Case]:
        data = self._folder / "data"
        settings = self._settings(_Settings(), data / "testdata.yaml", data / "test_group.yaml")
        groups = [data / name for name in ("sample", "secret") if (data / name).is_dir()]
        if not (cases := [case for group in groups for case in self._group(group, settings)]):
            raise FileError(self._folder, "has no test case in data/sample or data/secret")
        return cases

    def _group(self, folder: Path, inherited: _Settings) -> Iterator[_Case]:
        if len(folder.relative_to(self._folder).parts) > MOST_FOLDER_DEPTH:
            raise FileError(folder, f"{TOO_MANY_FOLDERS}; does a link lead in a circle?")
        settings = self._settings(inherited, folder / "testdata.yaml", folder / "test_group.yaml")
        listed = files.listing(inside(folder, self._folder))
        paths = [Path(item) for item in listed if item.name[0] != "-"]  # As the format says.
        self._items += len(paths)
        if self._items > MOST_MEMBERS:
            raise FileError(self._folder, f"has more than the limit of {MOST_MEMBERS:,} data files")
        for path in paths:
            if path.suffix == ".files":
                raise _UnplayableError("its cases give a submission files to read")
            if inside(path, self._folder).is_dir():
                yield from self._group(path, settings)
            elif other := {".in": ".ans", ".ans": ".in"}.get(path.suffix.lower()):
                if not (partner := files.find(folder, path.stem + other)):
                    raise FileError(path, f"has no {path.stem}{other} beside it")
                if other == ".ans":
                    own = self._settings(settings, path.with_suffix(".yaml"))
                    yield self._case(path, partner, own)

    def _case(self, question: Path, answer: Path, settings: _Settings) -> _Case:
        texts = read_text(question, self._folder), read_text(answer, self._folder)
        self._bytes += sum(map(len, texts))
        if self._bytes > MOST_PUZZLE_MIB << 20:
            raise FileError(self._folder, f"has over the limit of {MOST_PUZZLE_MIB} MiB of cases")
        own = settings.output_validator_args or settings.output_validator_flags or ""
        flags = _words(self._problem.validator_flags)
        flags += _words(own.get("flags", "") if isinstance(own, dict) else own)
        name = question.relative_to(self._folder / "data").with_suffix("").as_posix()
        return _Case(question, name, *texts, _words(settings.args or ""), flags)

    def _settings(self, settings: _Settings, *paths: Path) -> _Settings:
        for path in filter(os.path.lexists, paths):
            read = structs.asdict(_read_yaml(path, self._folder, _Settings, self._problem))
            stated = {key: value for key, value in read.items() if value is not None}
            settings = structs.replace(settings, **stated)
        return settings


def _read_yaml(path: Path, package: Path, shape: type[T], problem: Credit | None = None) -> T:
    yaml = need("yaml")
    text = files.decode(path, files.read_bytes(inside(path, package), MOST_SETTINGS_MIB))
    text = problem.with_constants(text) if problem else text
    depth = aliases = 0
    try:
        for event in yaml.parse(text):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MOST_NESTING:
                raise FileError(path, TOO_DEEP)
            if aliases > _MOST_ALIASES:
                raise FileError(path, f"has more than the limit of {_MOST_ALIASES} aliases")
        value = yaml.safe_load(text) or {}
    except yaml.MarkedYAMLError as error:
        cause = f"{error.problem} (at line {error.problem_mark.line + 1})"
        raise FileError(path, f"is not valid YAML: {cause}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise FileError(path, f"is not valid YAML: {str(error).splitlines()[0]}") from error
    if isinstance(value, dict):  # A key with nothing after it states nothing.
        value = {key: each for key, each in value.items() if each is not None}
    return convert(path, value, shape)


def _words(value: Words) -> list[str]:
    return value.split() if isinstance(value, str) else list(map(str, value))


def _case_files(cases: list[_Case]) -> dict[str, str | bytes]:
    has_input, has_args = any(c.input for c in cases), any(c.args for c in cases)
    if has_input and has_args:
        raise _UnplayableError("its cases have both arguments and standard input")
    if has_input:
        questions: dict[str, str | bytes] = {f"{case.name}.in": case.input for case in cases}
        return questions | {f"{case.name}.ans": case.answer for case in cases}
    listed = [
        {"name": case.name, **({"argv": case.args} if has_args else {}), "output": case.answer}
        for case in cases
    ]
    return {"cases.json": cases_file(listed)}


def _flags(case: _Case, is_custom: bool) -> Flags:
    """The default validator's flags. A custom one may have others, and may mind letter case."""
    flags: Flags = {"case_sensitive": True} if is_custom else {}
    words, known = iter(case.flags), (*_SWITCHES, *_TOLERANCES, "float_tolerance")
    for word in (word for word in words if word in known or not is_custom):
        if word not in known:
            raise FileError(
                case.path, f"has the unknown validator flag '{word}'{did_you_mean(word, known)}"
            )
        if word in _SWITCHES:
            flags[word] = True
        elif re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", number := next(words, "").lower()):
            flags |= dict.fromkeys([word] if word in _TOLERANCES else _TOLERANCES, float(number))
        else:
            raise FileError(case.path, f"the validator flag {word} needs a number, not '{number}'")
    return dict(sorted(flags.items()))


def _comparison(cases: list[_Case], validator: str) -> tuple[dict[str, object] | None, str]:
    """A `[compare]` where that says just what the default validator would, or else a checker."""
    flags = [_flags(case, is_custom=bool(validator)) for case in cases]
    [(usual_items, count)] = Counter(tuple(each.items()) for each in flags).most_common(1)
    usual = dict(usual_items)
    absolute, relative = map(usual.get, _TOLERANCES)
    is_spaced, folds = "space_change_sensitive" in usual, "case_sensitive" not in usual
    # The validator knows only ASCII's letter case and white space.
    rare = "".join({char for case in cases if not case.answer.isascii() for char in case.answer})
    is_plain = not any(
        char.isspace() or (folds and char.lower() != char.upper())
        for char in rare
        if ord(char) > 127
    )
    has_one_tolerance = absolute == relative and (absolute is None or (absolute and not is_spaced))
    if count == len(cases) and is_plain and has_one_tolerance and not validator:
        whitespace = "exact" if is_spaced else "tokens"
        return comparing(whitespace=whitespace, ignore_case=folds, tolerance=absolute or 0), ""
    by_input = defaultdict(list)
    for case, each in zip(cases, flags, strict=True):
        given = str(case.args or case.input.removesuffix("\n"))
        by_input[sha256(given.encode()).hexdigest()].append(each)
    others = {key: found for key, found in by_input.items() if any(f != usual for f in found)}
    return None, program(
        "kattis_checker.py", stands_in_for=validator, flags=usual, other_flags=others
    )
