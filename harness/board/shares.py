"""The JSON of one machine's share, and joining the shares into the board of a single run."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from harness import files
from harness.board.board import Board, make_board
from harness.board.changes import read_changes
from harness.board.history import History
from harness.board.shards import MOST_SHARES, Shard
from harness.entry.entry import Entry
from harness.errors import FileError, GolfError
from harness.git import GitError
from harness.judge.cache import key_of
from harness.judge.result import Failure, Judgement, Result, Verdict
from harness.puzzle.documents import convert, parse_json
from harness.puzzle.rules import Form
from harness.puzzle.suite import Suite
from harness.repository import Repository

MOST_SHARE_MIB = 256

_MOST_NAMED = 8


class Origin(Struct, frozen=True):
    """Digests of what a share was made from."""

    harness: str
    content: str
    commits: str


class _Seal(Struct, frozen=True):
    index: Annotated[int, Meta(ge=1)]
    count: Annotated[int, Meta(ge=1, le=MOST_SHARES)]
    origin: Origin
    history: History


class _Judged(Struct, frozen=True):
    path: str
    language: str | None
    verdict: Verdict
    form: Form | None
    failure: Failure | None


class _Share(Struct, frozen=True):
    sandbox: bool
    runtimes: dict[str, str]
    entries: list[_Judged]
    shard: _Seal


class Merged(NamedTuple):
    board: Board
    sandbox: bool
    runtimes: dict[str, str]


def origin_of(repository: Repository, entries: Sequence[Entry]) -> Origin:
    """`entries` are all of the repository's."""
    try:
        changes = read_changes(repository.root, "HEAD", lambda notice: None)
    except GitError:
        changes = []
    return Origin(_harness(), _content(repository, entries), digest(changes))


def seal(document: dict[str, Any], shard: Shard, origin: Origin, board: Board) -> dict[str, Any]:
    """A share's ordinary JSON, with all that `join` needs added."""
    extra = _Seal(shard.index, shard.count, origin, board.history)
    sealed = document | {"shard": msgspec.to_builtins(extra)}
    return sealed | {"checksum": digest(sealed)}


def join(repository: Repository, paths: Sequence[Path]) -> Merged:
    """The whole board, from one file for each share. It runs nothing, and asks git nothing."""
    puzzles, entries = repository.puzzles(), repository.entries()
    content = _content(repository, entries)
    shares = [(path, _read(path, content)) for path in paths]
    _check_set(shares)
    runtimes = _runtimes(shares)
    judged = [each for _, share in shares for each in share.entries]
    if Counter(each.path for each in judged) != Counter(entry.path for entry in entries):
        raise GolfError(
            "these shares do not hold each entry once, so the machines divided the work "
            "differently; make them all from the same files"
        )
    judgements = {each.path: Judgement(each.verdict, each.form, each.failure) for each in judged}
    results = [Result(entry, judgements[entry.path]) for entry in entries]
    history = {name: past for _, share in shares for name, past in share.shard.history.items()}
    return Merged(
        make_board(repository.config, puzzles, results, history),
        all(share.sandbox for _, share in shares),
        runtimes,
    )


def _read(path: Path, content: str) -> _Share:
    document = parse_json(path, files.read_bytes(path, MOST_SHARE_MIB), dict[str, Any])
    if "shard" not in document:
        raise FileError(path, "is not a share; `golf score --shard I/N --json` makes one")
    try:
        is_whole = document.pop("checksum", None) == digest(document)
    except RecursionError:
        is_whole = False
    if not is_whole:
        raise FileError(path, "is damaged: it does not match its checksum")
    # Ahead of its shape, which another harness may have changed.
    match document:
        case {"shard": {"origin": {"harness": harness}}} if harness != _harness():
            raise FileError(path, "is a foreign share: another version of the harness made it")
    share = convert(path, document, _Share)
    if share.shard.origin.content != content:
        raise FileError(
            path, "is a foreign share: it was made from other entries, cases or rules than these"
        )
    return share


def _check_set(shares: Sequence[tuple[Path, _Share]]) -> None:
    # The majority decides which are the odd ones out.
    kinds = [(share.shard.count, share.shard.origin.commits) for _, share in shares]
    [((count, commits), _)] = Counter(kinds).most_common(1)
    usual = shares[kinds.index((count, commits))][0]
    seen: dict[int, Path] = {}
    for path, share in shares:
        shard = Shard(share.shard.index, share.shard.count)
        if shard.count != count:
            raise FileError(path, f"is a foreign share: it is {shard}, but {usual} is of {count}")
        if share.shard.origin.commits != commits:
            raise FileError(
                path,
                f"is a foreign share: it saw another git history than {usual} did; "
                "give each machine a full clone of the same commit",
            )
        if shard.index in seen:
            raise FileError(path, f"share {shard} is doubled: {seen[shard.index]} holds it too")
        seen[shard.index] = path
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        named = ", ".join(missing[:_MOST_NAMED]) + (", …" if missing[_MOST_NAMED:] else "")
        which = f"shares {named} are" if missing[1:] else f"share {named} is"
        raise GolfError(f"{which} missing from the set that {usual} belongs to")


def _runtimes(shares: Sequence[tuple[Path, _Share]]) -> dict[str, str]:
    """The version of each language, which must be the same wherever it was needed."""
    found: dict[str, tuple[Path, str | None]] = {}
    for path, share in shares:
        skipped = (each.language or "" for each in share.entries if each.verdict == "skipped")
        versions: Mapping[str, str | None] = {**dict.fromkeys(skipped), **share.runtimes}
        for language, version in versions.items():
            other, usual = found.setdefault(language, (path, version))
            if version != usual:
                raise FileError(
                    path,
                    f"is a foreign share: its {language} is {version or 'not installed'}, "
                    f"and that of {other} is {usual or 'not installed'}",
                )
    return {language: version for language, (_, version) in sorted(found.items()) if version}


def _harness() -> str:
    return key_of("share").hex()


def _content(repository: Repository, entries: Sequence[Entry]) -> str:
    puzzles = [(each.name, each.rules, Suite(each).digest) for each in repository.puzzles()]
    return digest([repository.config, puzzles, [(e.path, e.source, e.fault) for e in entries]])


def digest(value: object) -> str:
    """Of a JSON value, whatever its layout and the order of its keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()
