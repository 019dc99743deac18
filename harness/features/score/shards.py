"""This module divides a repository among machines by its content, and joins what they judged."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from harness import files
from harness.board.board import Board, make_board
from harness.board.document import board_document
from harness.board.history import History
from harness.entry.entry import Entry
from harness.errors import FileError, GolfError
from harness.features.score.disk import introduced
from harness.features.score.placing import entered, judge_board
from harness.git import GitError, read_changes
from harness.judge.judge import Judge
from harness.judge.keys import key_of
from harness.judge.result import Failure, Judgement, Obstacle, Result, Verdict
from harness.language import PYTHON
from harness.notices import Progress, log
from harness.puzzle.documents import convert, parse_json
from harness.puzzle.kinds import Form
from harness.puzzle.puzzle import Puzzle
from harness.puzzle.suite import Suite
from harness.repository import SOLUTIONS, Repository
from harness.text import some

MOST_SHARDS = 1000
MOST_SHARD_MIB = 256

_MOST_NAMED = 8
_ENTRIES_PER_SHARD = 100
_MOST_SUGGESTED = 16
_START_BYTES = 8192
"""Starting an entry weighs as much as this many bytes of cases."""


class Shard(Struct, frozen=True):
    index: int
    """The first is 1."""
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
        if not (found and 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS):
            raise GolfError(
                f"--shard {text}: write I/N, such as 2/8, "
                f"with I from 1 to N and N at most {MOST_SHARDS:,}"
            )
        return cls(int(found[1]), int(found[2]))


class Origin(Struct, frozen=True):
    """An origin holds digests of what a shard was made from."""

    harness: str
    content: str
    commits: str


class _Stamp(Struct, frozen=True):
    index: Annotated[int, Meta(ge=1)]
    count: Annotated[int, Meta(ge=1, le=MOST_SHARDS)]
    origin: Origin
    history: History
    flaw: str | None


class _Judged(Struct, frozen=True):
    path: str
    language: str | None
    verdict: Verdict
    form: Form | None
    failure: Failure | None
    obstacle: Obstacle | None
    score: Annotated[int, Meta(ge=0)] | None


class _Document(Struct, frozen=True):
    sandbox: bool
    runtimes: dict[str, str]
    entries: list[_Judged]
    stamp: _Stamp = field(name="shard")


class Merged(NamedTuple):
    board: Board
    sandbox: bool
    runtimes: dict[str, str]


def suggest_shards(entries: Sequence[Entry]) -> int:
    """Return how many machines are worth starting for these entries."""
    puzzles = len({entry.puzzle for entry in entries})
    return max(1, min(round(len(entries) / _ENTRIES_PER_SHARD), puzzles, _MOST_SUGGESTED))


def judge_shard(judge: Judge, shard: Shard, progress: Progress) -> tuple[Board, dict[str, Any]]:
    """Judge one shard, and return its board and the document that `join` takes.

    A puzzle's entries stay together, since their ranks and records depend on each other.
    """
    repository = judge.repository
    puzzles, entries = repository.puzzles(), entered(repository)
    origin = _origin(repository, entries)
    names = set(divide(weigh(puzzles, entries), shard.count)[shard.index - 1])
    puzzles = [puzzle for puzzle in puzzles if puzzle.name in names]
    entries = [entry for entry in entries if entry.puzzle in names]
    board = judge_board(judge, entries, puzzles, progress=progress)
    document = board_document(board, judge.sandbox, judge.runtimes.versions)
    stamp = _Stamp(shard.index, shard.count, origin, board.history, board.flaw)
    document["shard"] = msgspec.to_builtins(stamp)
    return board, document | {"checksum": digest(document)}


def weigh(puzzles: Sequence[Puzzle], entries: Sequence[Entry]) -> dict[str, int]:
    """Return the work to expect of each puzzle. An entry's unknown puzzle weighs nothing."""
    counts = Counter(entry.puzzle for entry in entries)
    return dict.fromkeys(counts, 0) | {
        puzzle.name: (_START_BYTES + _case_bytes(puzzle.folder)) * counts[puzzle.name]
        for puzzle in puzzles
    }


def divide(weights: Mapping[str, int], count: int) -> list[list[str]]:
    """Divide the names into runs of neighbours, of about equal weight.

    Dealing out the heaviest first would balance a little better, but then one new entry would
    move most puzzles away from the machine whose cache knows them.
    """
    names = sorted(weights)
    waiting = [name for name in reversed(names) if weights[name]]
    remaining = sum(weights.values())
    shards: list[list[str]] = []
    for machines in range(count, 0, -1):
        shard: list[str] = []
        load = 0
        while waiting:
            is_needed_later = len(waiting) < machines
            is_past_its_share = (load + weights[waiting[-1]] / 2) * machines > remaining
            if shard and (is_needed_later or is_past_its_share):
                break
            shard.append(waiting.pop())
            load += weights[shard[-1]]
        shards.append(shard)
        remaining -= load
    for number, name in enumerate(name for name in names if not weights[name]):
        shards[-1 - number % count].append(name)
    return shards


def _case_bytes(folder: Path) -> int:
    total = 0
    for item in files.listing(folder):
        if item.is_dir(follow_symlinks=False):
            total += _case_bytes(Path(item.path))
        elif not item.name.lower().endswith(".md"):
            total += item.stat(follow_symlinks=False).st_size
    return total


def _origin(repository: Repository, entries: Sequence[Entry]) -> Origin:
    try:
        changes = read_changes(repository.root, "HEAD", SOLUTIONS)
    except GitError:
        changes = []
    return Origin(_harness(), _content(repository, entries), digest(changes))


def join(repository: Repository, paths: Sequence[Path]) -> Merged:
    """Make the whole board from one file for each shard. It runs nothing, and needs no git."""
    puzzles, entries = repository.puzzles(), entered(repository)
    content = _content(repository, entries)
    shards = [(path, _read(path, content)) for path in paths]
    _check_set(shards)
    runtimes = _runtimes(shards)
    judged = [each for _, shard in shards for each in shard.entries]
    if Counter(each.path for each in judged) != Counter(entry.path for entry in entries):
        raise GolfError(
            "these shards do not hold each entry once, so the machines divided the work "
            "differently; make them all from the same files"
        )
    by_path = {each.path: each for each in judged}
    results = [_result(repository, entry, by_path[entry.path]) for entry in entries]
    history = {name: past for _, shard in shards for name, past in shard.stamp.history.items()}
    board = make_board(repository.config, puzzles, results, history, repository.rounds)
    if flaws := [shard.stamp.flaw for _, shard in shards if shard.stamp.flaw]:
        board = msgspec.structs.replace(board, flaw=flaws[0])
    sandbox = all(shard.sandbox for _, shard in shards)
    return Merged(introduced(board, repository.root), sandbox, runtimes)


def _result(repository: Repository, entry: Entry, judged: _Judged) -> Result:
    if entry.sealed:  # The shard gives its score, so that no key is needed here.
        entry = entry.with_only(judged.score, repository.rules(entry.puzzle).count.noun)
    judgement = Judgement(judged.verdict, judged.form, judged.failure, obstacle=judged.obstacle)
    return Result(entry, judgement)


def _read(path: Path, content: str) -> _Document:
    document = parse_json(path, files.read_bytes(path, MOST_SHARD_MIB), dict[str, Any])
    if "shard" not in document:
        raise FileError(path, "is not a shard; `golf score --shard I/N --json` makes one")
    try:
        is_whole = document.pop("checksum", None) == digest(document)
    except RecursionError:
        is_whole = False
    if not is_whole:
        raise FileError(path, "is damaged: it does not match its checksum")
    # This comes before the check of its shape, which another harness may have changed.
    match document:
        case {"shard": {"origin": {"harness": harness}}} if harness != _harness():
            raise FileError(path, "is a foreign shard: another version of the harness made it")
    shard = convert(path, document, _Document)
    if shard.stamp.origin.content != content:
        raise FileError(
            path, "is a foreign shard: it was made from other entries, cases or rules than these"
        )
    return shard


def _check_set(shards: Sequence[tuple[Path, _Document]]) -> None:
    # The majority decides which are the odd ones out.
    kinds = [(shard.stamp.count, shard.stamp.origin.commits) for _, shard in shards]
    [((count, commits), _)] = Counter(kinds).most_common(1)
    usual = shards[kinds.index((count, commits))][0]
    seen: dict[int, Path] = {}
    for path, each in shards:
        shard = Shard(each.stamp.index, each.stamp.count)
        if shard.count != count:
            raise FileError(path, f"is a foreign shard: it is {shard}, but {usual} is of {count}")
        if each.stamp.origin.commits != commits:
            raise FileError(
                path,
                f"is a foreign shard: it saw another git history than {usual} did; "
                "give each machine a full clone of the same commit",
            )
        if shard.index in seen:
            raise FileError(path, f"shard {shard} is doubled: {seen[shard.index]} holds it too")
        seen[shard.index] = path
    missing = [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]
    if len(missing) == 1:
        raise GolfError(f"shard {missing[0]} is missing from the set that {usual} belongs to")
    if missing:
        named = some(missing, _MOST_NAMED)
        raise GolfError(f"shards {named} are missing from the set that {usual} belongs to")


def _runtimes(shards: Sequence[tuple[Path, _Document]]) -> dict[str, str]:
    """Return the version of each language: the oldest, while a runner image is rolled out.

    Python's is chosen by golf.toml, so it must agree. So must whether a language is installed.
    """
    found: dict[str, dict[str | None, Path]] = {}
    for path, shard in shards:
        skipped = (each.language or "" for each in shard.entries if each.obstacle == "runtime")
        versions: Mapping[str, str | None] = {**dict.fromkeys(skipped), **shard.runtimes}
        for language, version in versions.items():
            seen = found.setdefault(language, {version: path})
            usual, other = next(iter(seen.items()))
            if version != usual and (language == PYTHON or None in (version, usual)):
                raise FileError(
                    path,
                    f"is a foreign shard: its {language} is {version or 'not installed'}, "
                    f"and that of {other} is {usual or 'not installed'}",
                )
            seen.setdefault(version, path)
    oldest = {}
    for language, seen in sorted(found.items()):
        if used := sorted(filter(None, seen), key=_in_version_order):
            oldest[language] = used[0]
            if len(used) > 1:
                log.warning(f"The shards judged {language} on {' and '.join(used)}.")
    return oldest


def _in_version_order(version: str) -> tuple[list[int], str]:
    return [int(number) for number in re.findall("[0-9]{1,9}", version)], version


def _harness() -> str:
    return key_of("shard", up_to="cli").hex()


def _content(repository: Repository, entries: Sequence[Entry]) -> str:
    puzzles = [(each.name, each.rules, Suite(each).digest) for each in repository.puzzles()]
    read: list[object] = []
    for entry in entries:
        if entry.sealed:  # A seal is the same without its key, and confirms no guess at a source.
            read.append((entry.path, entry.seal))
        else:
            read.append((entry.path, entry.source, entry.fault))
    return digest([repository.config, repository.rounds, puzzles, read])


def digest(value: object) -> str:
    """Digest a JSON value, whatever its layout and the order of its keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
