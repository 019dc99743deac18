"""A package describes itself in YAML files, whose shape differs between the format's versions."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, field

from harness import files
from harness.errors import FileError
from harness.extra import need
from harness.features.create.sources import inside
from harness.puzzle.documents import MOST_SETTINGS_MIB, TOO_DEEP, convert
from harness.puzzle.kinds import MOST_NESTING

METADATA = "problem.yaml"

_MOST_ALIASES = 20  # Each can double what a YAML file unfolds to.
_MOST_NUMBER_DIGITS = 1000
# The format says to act as if a file or folder with any other name were not there.
_VALID_NAME = re.compile(r"[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,254}")
_CONSTANT = re.compile(r"\{\{([\w.]+)\}\}|\\constant\{([\w.]+)\}")

T = TypeVar("T")
Words = str | list[str | int | float]
Size = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Factor = Annotated[float, Meta(gt=0, le=1000)]


class UnplayableError(Exception):
    """The package is no golf puzzle, for the reason in the message. Others can still be read."""


class Multipliers(Struct):
    ac_to_time_limit: Factor = 2


class StatedLimits(Struct):
    time_limit: Seconds | None = None
    time_multiplier: Factor = 5
    """Only the legacy format has this key, and only later ones have the next."""
    time_multipliers: Multipliers = field(default_factory=Multipliers)
    time_resolution: Annotated[float, Meta(ge=0.001, le=3600)] = 1
    memory: Size | None = None
    output: Size | None = None
    code: Size | None = None


class Problem(Struct):
    """This is what `problem.yaml` says."""

    problem_format_version: Any = "legacy"
    type: Words = ""
    validation: str = ""
    validator_flags: Words = ""
    limits: StatedLimits = field(default_factory=StatedLimits)
    languages: Words = "all"
    constants: dict[str, Any] = {}
    name: Any = None
    author: Any = None
    credits: Any = None
    source: Any = None
    source_url: Any = None
    license: str = "unknown"
    rights_owner: Any = None
    embargo_until: Any = None

    @property
    def is_legacy(self) -> bool:
        return str(self.problem_format_version).startswith("legacy")

    def sources(self) -> Iterator[tuple[str, str]]:
        """Yield each source's name, and what is given as its URL."""
        for source in _listed(self.source or self.source_url):
            if isinstance(source, dict):
                yield name_of(source), str(source.get("url", ""))
            else:
                yield name_of(source), str(self.source_url or "")

    def people(self, language: str) -> Iterator[tuple[str, list[str]]]:
        """Yield each role in the making of the problem, with the names of those who had it."""
        credits = {"authors": self.credits}
        if isinstance(self.credits, dict):
            credits = self.credits.copy()
        if self.author:
            credits["authors"] = self.author
        for role, people in credits.items():
            if role == "translators" and isinstance(people, dict):
                people = people.get(language)
            if people:
                yield str(role), [name_of(person) for person in _listed(people)]

    def with_constants(self, text: str) -> str:
        return _CONSTANT.sub(self._constant, text)

    def _constant(self, found: re.Match[str]) -> str:
        name, _, variant = (found[1] or found[2]).partition(".")
        variants = self.constants.get(name)
        if not isinstance(variants, dict):
            variants = {"value": variants}
        value = variants.get(variant or "value")
        if value is None:
            return found[0]
        return str(value)


def name_of(value: object) -> str:
    """Return the name of a person, without an e-mail address, or of a source."""
    if isinstance(value, dict):
        value = value.get("name", "")
    return " ".join(re.sub(r"<[^<>@]*@[^<>]*>", "", str(value)).split())


def words(value: Words) -> list[str]:
    if isinstance(value, str):
        return value.split()
    return [str(word) for word in value]


def is_valid_name(name: str) -> bool:
    return bool(_VALID_NAME.fullmatch(name))


def contents_of(folder: Path, package: Path) -> list[Path]:
    """Return what the format sees in one of a package's folders, which may be missing."""
    if not folder.is_dir():
        return []
    listed = files.listing(inside(folder, package))
    return [Path(item) for item in listed if is_valid_name(item.name)]


def read_yaml(path: Path, package: Path, shape: type[T], problem: Problem | None = None) -> T:
    """Read one of a package's files. With a `problem`, its constants may stand in the text."""
    yaml = need("yaml")
    text = files.decode(path, files.read_bytes(inside(path, package), MOST_SETTINGS_MIB))
    if problem:
        text = problem.with_constants(text)
    try:
        _check_size(path, text)
        value = yaml.load(text, _loader()) or {}
    except FileError:
        raise
    except yaml.MarkedYAMLError as error:
        cause = f"{error.problem} (at line {error.problem_mark.line + 1})"
        raise FileError(path, f"is not valid YAML: {cause}") from error
    except yaml.YAMLError as error:
        raise FileError(path, f"is not valid YAML: {str(error).splitlines()[0]}") from error
    except Exception as error:
        # PyYAML lets any error of Python's escape, as for `!!bool maybe` or the date 2030-13-01.
        raise FileError(path, f"is not valid YAML: a value misfits its type ({error})") from error
    if isinstance(value, dict):
        value = _stated(value)
        if isinstance(value.get("limits"), dict):
            value["limits"] = _stated(value["limits"])
    return convert(path, value, shape)


@cache
def _loader() -> type:
    """Return a safe loader to which `no` is a word, such as Norwegian's code, and not false."""
    safe = need("yaml").SafeLoader
    resolvers = {
        letter: [(tag, pattern) for tag, pattern in found if not tag.endswith(":bool")]
        for letter, found in safe.yaml_implicit_resolvers.items()
    }
    return type("Loader", (safe,), {"yaml_implicit_resolvers": resolvers})


def _check_size(path: Path, text: str) -> None:
    """Refuse a small text that would unfold to a huge value."""
    yaml = need("yaml")
    depth = aliases = 0
    for event in yaml.parse(text):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
        elif isinstance(event, yaml.ScalarEvent) and _is_huge_number(event.value):
            raise FileError(path, f"has a number over the limit of {_MOST_NUMBER_DIGITS:,} digits")
        if depth > MOST_NESTING:
            raise FileError(path, TOO_DEEP)
        if aliases > _MOST_ALIASES:
            raise FileError(path, f"has more than the limit of {_MOST_ALIASES} aliases")


def _is_huge_number(text: str) -> bool:
    return len(text) > _MOST_NUMBER_DIGITS and bool(re.fullmatch(r"[-+]?\d[\da-fA-Fx_:]*", text))


def _stated(table: dict[Any, Any]) -> dict[Any, Any]:
    """A key with nothing after it states nothing."""
    return {key: value for key, value in table.items() if value is not None}


def _listed(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    if not value:
        return []
    return [value]
