"""A suite is all that decides a verdict on a puzzle, read from disk at one moment."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from harness import files
from harness.errors import FileError
from harness.puzzle.cases import ANSWER_SUFFIXES, MOST_FILE_MIB, PARSERS, from_pair, is_other_data
from harness.puzzle.kinds import Case, Kind
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, RULES_FILE, Puzzle
from harness.puzzle.rules import Rules

MOST_PUZZLE_MIB = 128
MOST_FOLDER_DEPTH = 20
TOO_MANY_FOLDERS = f"is nested deeper than the limit of {MOST_FOLDER_DEPTH} folders"

_SCRIPTS = (REFERENCE_FILE, CHECKER_FILE)
_CASE_ENDINGS = (".in", *ANSWER_SUFFIXES, *PARSERS)
_LOOKS_MEANT = re.compile(
    r"""
    \.(in|out|ans|toml|json)\b                                # 2.in.txt
    | ^(reference|checker)\.py                                # reference.py.txt
    | ^(in|out|ans|expected|test|case).*\.txt$                # in3.txt
    | \.(input|output|answer|expected|ya?ml|[ct]sv|jsonl|json5)$
    | ^[^.]*(\d|input|output|answer|expected)[^.]*(\.(txt|dat|a|ok|exp|res|sol))?$  # 01, 01.a
    """,
    re.VERBOSE,
)


class Suite:
    """A suite holds a puzzle's cases, reference and checker.

    Reading and hashing are quick, and enough to look a verdict up. Parsing waits until
    something has to run, and uses the very bytes that were hashed.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.contents: dict[str, bytes] = {}
        """Every file that decides a verdict is here, by its name within the puzzle."""
        self.passed_over: list[Path] = []
        """These files look as if they were meant to be read."""
        digest, size = hashlib.sha256(), 0
        for name, data in self._read_folder(puzzle.folder):
            size += len(data)
            if size > MOST_PUZZLE_MIB << 20:
                raise FileError(puzzle.folder, f"holds over {MOST_PUZZLE_MIB} MiB of cases")
            digest.update(b"%b\0%d\0" % (os.fsencode(name), len(data)))
            digest.update(data)
            self.contents[name] = data
        self._files_digest = digest.digest()
        self._script_names = {name.lower(): name for name in self.contents if _is_script(name)}

    @property
    def rules(self) -> Rules:
        return self.puzzle.rules

    @property
    def reference(self) -> bytes | None:
        return self._script(REFERENCE_FILE)

    @property
    def checker(self) -> bytes | None:
        return self._script(CHECKER_FILE)

    def script_path(self, name: str) -> Path:
        """Return the path of the reference or the checker, in the letter case that it has."""
        return self.puzzle.folder / self._script_names.get(name, name)

    @property
    def kind(self) -> Kind:
        return self.cases[0].kind

    @property
    def is_complete(self) -> bool:
        """Tell whether the shared cases are the whole task, so that no other input matters."""
        return self.rules.complete or not self.kind.has_input

    @property
    def can_generate(self) -> bool:
        """Tell whether other inputs matter, and there is a reference to ask for them."""
        return self.reference is not None and not self.is_complete

    @property
    def allows_substitutes(self) -> bool:
        return self.kind.allows_substitutes and self.checker is None

    @cached_property
    def digest(self) -> bytes:
        rules = msgspec.json.encode(replace(self.rules, title=None, source=None, par={}))
        return hashlib.sha256(self._files_digest + rules).digest()

    def under(self, rules: Rules) -> Self:
        """Return the same files with other rules."""
        other = copy(self)
        other.puzzle = replace(self.puzzle, rules=rules)
        vars(other).pop("digest", None)
        return other

    def with_answers(self, answers: Mapping[str, str | None]) -> Self:
        """Return the same suite, where a case without an answer has the one for its input."""
        other = copy(self)
        other.cases = []
        for case in self.cases:
            if case.output is None:
                case = replace(case, output=answers[case.input])
            other.cases.append(case)
        return other

    @cached_property
    def cases(self) -> list[Case]:
        """List the shared cases. `PuzzleJudge.suite` adds the answers that are left to `solve`."""
        cases: list[Case] = []
        for path, found in self.cases_by_file.items():
            cases += found
            for case in found:
                if cause := self._fault(case, first=cases[0]):
                    raise FileError(path, f"case '{case.name}' {cause}")
        if not cases:
            raise FileError(self.puzzle.folder, "has no cases: add a .toml, .json or .in file")
        return cases

    @cached_property
    def cases_by_file(self) -> dict[Path, list[Case]]:
        """Return the cases as they are written."""
        folder = self.puzzle.folder
        names = {folder / name: name for name in self.contents if not _is_script(name)}
        pairs: dict[Path, dict[Path, bytes]] = {}
        for path, name in names.items():
            if path.suffix.lower() not in PARSERS:
                pairs.setdefault(path.with_suffix(""), {})[path] = self.contents[name]
        found: dict[Path, list[Case]] = {}
        for path, name in names.items():
            if parse := PARSERS.get(path.suffix.lower()):
                found[path] = parse(path, self.contents[name], name)
            elif pair := pairs.pop(path.with_suffix(""), None):
                question, case = from_pair(folder, pair)
                if case.output is None and not self._script_names:
                    stem = question.stem
                    raise FileError(question, f"has no answer: add {stem}.out or {stem}.ans")
                found[question] = [case]
        return found

    def fits(self, case: Case) -> bool:
        """Tell whether an entry may give as much output as the case expects."""
        return len((case.output or "").encode()) <= self.rules.limits.output_kib << 10

    def _script(self, name: str) -> bytes | None:
        if name not in self._script_names:
            return None
        return self.contents[self._script_names[name]]

    def _fault(self, case: Case, first: Case) -> str | None:
        kind = case.kind
        if kind is not first.kind:
            other = f"case '{first.name}' has {_input_key(first.kind)}"
            return f"has {_input_key(kind)} and {other}: they differ in kind"
        if case.output is None and not self._script_names:
            return f"needs {kind.answer_key}, since there is no {REFERENCE_FILE} or {CHECKER_FILE}"
        if set(kind.forms).isdisjoint(self.rules.forms):
            return "is a call case, but the puzzle's forms leave out functions"
        if not self.fits(case):
            most = self.rules.limits.output_kib
            return f"expects more output than the puzzle's limit of {most} KiB"
        return None

    def _read_folder(self, folder: Path, within: str = "") -> Iterator[tuple[str, bytes]]:
        """Yield each file that matters, by its name within the puzzle."""
        if within.count("/") > MOST_FOLDER_DEPTH:
            raise FileError(folder, TOO_MANY_FOLDERS)
        for item in files.listing(folder):
            name, path = within + item.name, Path(item.path)
            if item.is_symlink():
                # A pull request could aim one at a private file, which a failure would then show.
                raise FileError(path, "is a symbolic link; a puzzle holds its own files")
            if item.is_dir():
                yield from self._read_folder(path, f"{name}/")
            elif name.lower() == RULES_FILE:
                continue
            elif _is_script(name) or name.lower().endswith(_CASE_ENDINGS):
                data = files.read_bytes(path, MOST_FILE_MIB)
                # A subfolder may also hold an author's tools and notes.
                if within and path.suffix.lower() in PARSERS and is_other_data(path, data):
                    self.passed_over.append(path)
                else:
                    yield name, data
            elif _LOOKS_MEANT.search(item.name.lower()):
                self.passed_over.append(path)


def _is_script(name: str) -> bool:
    return name.lower() in _SCRIPTS


def _input_key(kind: Kind) -> str:
    if kind.has_input:
        return kind.name
    return "no input"
