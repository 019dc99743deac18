"""A package's test cases lie under `data/`, in groups that hand their settings down."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, structs

from harness import files
from harness.errors import FileError
from harness.features.create.draft import cases_file
from harness.features.create.kattis.metadata import (
    Problem,
    UnplayableError,
    Words,
    is_valid_name,
    read_yaml,
    words,
)
from harness.features.create.sources import MOST_MEMBERS, inside, read_text
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.suite import MOST_FOLDER_DEPTH, MOST_PUZZLE_MIB, TOO_MANY_FOLDERS

GROUPS = ("sample", "secret")

_PARTNERS = {".in": ".ans", ".ans": ".in"}


class PackageCase(Struct):
    path: Path
    name: str
    input: str
    answer: str
    args: list[str]
    flags: list[str]
    """These are for the output validator."""


class _Settings(Struct):
    """A test group or a case may state these. What is None is inherited."""

    args: Words | None = None
    output_validator_args: Words | None = None
    output_validator_flags: Words | dict[str, str] | None = None


class Data:
    def __init__(self, package: Path, problem: Problem) -> None:
        self._package = package
        self._problem = problem
        self._items = 0
        self._bytes = 0
        self.ignored: list[str] = []
        """These look like cases or groups, but have a name that the format ignores."""
        self.cases: list[PackageCase] = []
        top = package / "data"
        settings = self._group_settings(top, _Settings())
        for name in GROUPS:
            if (top / name).is_dir():
                self.cases += self._group(top / name, settings)
        if not self.cases:
            raise UnplayableError("it has no test case in data/sample or data/secret")

    def files(self) -> dict[str, str | bytes]:
        """Return the puzzle's case files."""
        has_input = any(case.input for case in self.cases)
        has_args = any(case.args for case in self.cases)
        if has_input and has_args:
            raise UnplayableError("its cases have both arguments and standard input")
        if has_input:
            pairs: dict[str, str | bytes] = {}
            for case in self.cases:
                pairs[f"{case.name}.in"] = case.input
                pairs[f"{case.name}.ans"] = case.answer
            return pairs
        listed = []
        for case in self.cases:
            written: dict[str, object] = {"name": case.name}
            if has_args:
                written["argv"] = case.args
            listed.append(written | {"output": case.answer})
        return {"cases.json": cases_file(listed)}

    def _group(self, folder: Path, inherited: _Settings) -> Iterator[PackageCase]:
        if len(folder.relative_to(self._package).parts) > MOST_FOLDER_DEPTH:
            raise FileError(folder, f"{TOO_MANY_FOLDERS}; does a link lead in a circle?")
        settings = self._group_settings(folder, inherited)
        for path in self._contents(folder):
            if path.suffix == ".files":
                raise UnplayableError("its cases give a submission files to read")
            ending = path.suffix.lower()
            if inside(path, self._package).is_dir():
                yield from self._group(path, settings)
            elif ending in _PARTNERS:
                partner = files.find(folder, path.stem + _PARTNERS[ending])
                if partner is None:
                    raise FileError(path, f"has no {path.stem}{_PARTNERS[ending]} beside it")
                if ending == ".in":
                    yield self._case(path, partner, settings)

    def _contents(self, folder: Path) -> Iterator[Path]:
        listed = files.listing(inside(folder, self._package))
        self._items += len(listed)
        if self._items > MOST_MEMBERS:
            raise FileError(
                self._package, f"has more than the limit of {MOST_MEMBERS:,} data files"
            )
        for path in map(Path, listed):
            if is_valid_name(path.name):
                yield path
            elif path.suffix.lower() == ".in" or path.is_dir():
                self.ignored.append(path.relative_to(self._package).as_posix())

    def _case(self, question: Path, answer: Path, inherited: _Settings) -> PackageCase:
        settings = self._settings(question.with_suffix(".yaml"), inherited)
        own = settings.output_validator_args or settings.output_validator_flags or ""
        if isinstance(own, dict):
            own = own.get("flags", "")
        return PackageCase(
            path=question,
            name=question.relative_to(self._package / "data").with_suffix("").as_posix(),
            input=self._read(question),
            answer=self._read(answer),
            args=words(settings.args or ""),
            flags=words(self._problem.validator_flags) + words(own),
        )

    def _read(self, path: Path) -> str:
        if inside(path, self._package).is_file():
            size = path.stat().st_size
            self._bytes += size
            if size > MOST_FILE_MIB << 20:
                raise UnplayableError(f"it has a case over the limit of {MOST_FILE_MIB} MiB")
            if self._bytes > MOST_PUZZLE_MIB << 20:
                raise UnplayableError(f"it has over the limit of {MOST_PUZZLE_MIB} MiB of cases")
        return read_text(path, self._package)

    def _group_settings(self, folder: Path, inherited: _Settings) -> _Settings:
        legacy = self._settings(folder / "testdata.yaml", inherited)
        return self._settings(folder / "test_group.yaml", legacy)

    def _settings(self, path: Path, inherited: _Settings) -> _Settings:
        if not os.path.lexists(path):
            return inherited
        read = structs.asdict(read_yaml(path, self._package, _Settings, self._problem))
        stated = {key: value for key, value in read.items() if value is not None}
        return structs.replace(inherited, **stated)
