"""All that decides a verdict on a puzzle, read from disk at one moment."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace

from harness import files
from harness.errors import FileError
from harness.puzzle.cases import ANSWER_SUFFIXES, MOST_FILE_MIB, PARSERS, from_pair
from harness.puzzle.kinds import Case, Kind
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, RULES_FILE, Puzzle
from harness.puzzle.rules import Rules

MOST_PUZZLE_MIB = 128
MOST_FOLDER_DEPTH = 20
TOO_MANY_FOLDERS = f"is nested deeper than the limit of {MOST_FOLDER_DEPTH} folders"

_SCRIPTS = (REFERENCE_FILE, CHECKER_FILE)
_LOOKS_MEANT = re.compile(
    r"\.(in|out|ans|toml|json)\b|^(reference|checker)\.py|^(in|out|ans|expected|test|case).*\.txt$"
    r"|\.(input|output|answer|expected|ya?ml|[ct]sv|jsonl|json5)$"
    r"|^[^.]*(\d|input|output|answer|expected)[^.]*(\.(txt|dat|a|ok|exp|res|sol))?$"
)


class Script(NamedTuple):
    path: Path
    source: bytes


class Suite:
    """A puzzle's cases, reference and checker.

    Reading and hashing are quick, and enough to look a verdict up. Parsing waits until
    something has to run, and uses the very bytes that were hashed.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.scripts: dict[str, Script] = {}
        """The reference and the checker, by their usual names."""
        self.passed_over: list[Path] = []
        """Files that look as if they were meant to be read."""
        self._files: dict[Path, bytes] = {}
        digest, size = hashlib.sha256(), 0
        for name, path in self._walk(puzzle.folder):
            data = files.read_bytes(path, MOST_FILE_MIB)
            size += len(data)
            if size > MOST_PUZZLE_MIB << 20:
                raise FileError(puzzle.folder, f"holds over {MOST_PUZZLE_MIB} MiB of cases")
            digest.update(b"%b\0%d\0" % (os.fsencode(name), len(data)))
            digest.update(data)
            if name.lower() in _SCRIPTS:
                self.scripts[name.lower()] = Script(path, data)
            else:
                self._files[path] = data
        self._files_digest = digest.digest()

    @property
    def rules(self) -> Rules:
        return self.puzzle.rules

    @property
    def reference(self) -> bytes | None:
        return self.scripts.get(REFERENCE_FILE, (None, None))[1]

    @property
    def checker(self) -> bytes | None:
        return self.scripts.get(CHECKER_FILE, (None, None))[1]

    @property
    def kind(self) -> Kind:
        return self.cases[0].kind

    @property
    def is_complete(self) -> bool:
        """Tell whether the shared cases are the whole task, so that no other input matters."""
        return self.rules.complete or not self.kind.has_input

    @property
    def allows_substitutes(self) -> bool:
        return self.kind.allows_substitutes and self.checker is None

    @cached_property
    def digest(self) -> bytes:
        rules = msgspec.json.encode(replace(self.rules, title=None, source=None, par={}))
        return hashlib.sha256(self._files_digest + rules).digest()

    def under(self, rules: Rules) -> Self:
        """The same files with other rules."""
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
        found: dict[Path, list[Case]] = {}
        pairs: dict[Path, dict[Path, bytes]] = {}
        for path, data in self._files.items():
            if path.suffix.lower() not in PARSERS:
                pairs.setdefault(path.with_suffix(""), {})[path] = data
        for path, data in self._files.items():
            if parse := PARSERS.get(path.suffix.lower()):
                found[path] = parse(path, data)
            elif pair := pairs.pop(path.with_suffix(""), None):
                question, case = from_pair(self.puzzle.folder, pair)
                if case.output is None and not self.scripts:
                    stem = question.stem
                    raise FileError(question, f"has no answer: add {stem}.out or {stem}.ans")
                found[question] = [case]
        return found

    def fits(self, case: Case) -> bool:
        """Whether an entry may give as much output as the case expects."""
        return len((case.output or "").encode()) <= self.rules.limits.output_kib << 10

    def _fault(self, case: Case, first: Case) -> str | None:
        kind = case.kind
        if kind is not first.kind:
            has = (each.name if each.has_input else "no input" for each in (kind, first.kind))
            return f"has {next(has)} and case '{first.name}' has {next(has)}: they differ in kind"
        if case.output is None and not self.scripts:
            return f"needs {kind.answer_key}, since there is no {REFERENCE_FILE} or {CHECKER_FILE}"
        if set(kind.forms).isdisjoint(self.rules.forms):
            return "is a call case, but the puzzle's forms leave out functions"
        if not self.fits(case):
            return (
                f"expects more output than the puzzle's limit of {self.rules.limits.output_kib} KiB"
            )
        return None

    def _walk(self, folder: Path, within: str = "") -> Iterator[tuple[str, Path]]:
        """The files that matter, by their names within the puzzle."""
        if within.count("/") > MOST_FOLDER_DEPTH:
            raise FileError(folder, TOO_MANY_FOLDERS)
        for item in files.listing(folder):
            name, path = item.name.lower(), Path(item.path)
            if item.is_symlink():
                # A pull request could aim one at a private file, which a failure would then show.
                raise FileError(path, "is a symbolic link; a puzzle holds its own files")
            if item.is_dir():
                yield from self._walk(path, f"{within}{item.name}/")
            elif not within and name == RULES_FILE:
                continue
            elif name.endswith((".in", *ANSWER_SUFFIXES)) or (
                not within and (name in _SCRIPTS or name.endswith((*PARSERS,)))
            ):
                yield within + item.name, path
            elif _LOOKS_MEANT.search(name):
                self.passed_over.append(path)
