"""The three steps of a round. Each writes all of its files or none, and commits nothing."""

import os
import re
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.board.ranking import round_standings
from harness.entry import seal as seals
from harness.entry.entry import Entry
from harness.entry.round import ROUNDS, Round, RoundStanding
from harness.errors import FileError, GolfError, MachineError, did_you_mean
from harness.features.rounds.ignoring import exclude, ignoring, no_longer_ignoring
from harness.git import GitError, read_changes, top_of
from harness.judge.judge import Judge
from harness.judge.result import Fresh, Result
from harness.notices import Progress, log, no_progress
from harness.repository import SOLUTIONS, Repository
from harness.text import quoted

_NAME = re.compile(r"\w[\w-]{0,99}")
_NAME_RULE = "a name is up to 100 letters, digits, - and _"


def open_round(
    repository: Repository,
    name: str,
    puzzles: Sequence[str],
    key_file: Path,
    deadline: datetime | None = None,
) -> Round:
    root, key = repository.root, seals.new_key()
    puzzles = tuple(dict.fromkeys(repository.puzzle(each).name for each in puzzles))
    public_key = seals.public_key_of(key) or ""
    made = Round(puzzles, public_key, deadline, name=name, path=f"{ROUNDS}/{name}.toml")
    _check_new(repository, made)
    if key_file.resolve().is_relative_to(_top_of(root).resolve()):
        raise FileError(key_file, "lies inside the repository, where it could be committed")
    lines = [f"puzzles = [{', '.join(map(quoted, puzzles))}]"]
    lines += [f"deadline = {made.deadline_text}"] * bool(deadline)
    lines += [f'public_key = "{public_key}"', ""]
    changes = ignoring(root, puzzles) | {root / made.path: "\n".join(lines).encode()}
    try:
        descriptor = os.open(key_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise FileError(key_file, f"cannot be made: {error.strerror}") from error
    try:
        with open(descriptor, "w") as written:
            now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
            written.write(f"# created: {now}\n# public key: {public_key}\n{key}\n")
        _apply(changes)
    except BaseException:
        key_file.unlink()
        raise
    return made


def _check_new(repository: Repository, made: Round) -> None:
    if not _NAME.fullmatch(made.name):
        raise GolfError(f"'{made.name}' cannot name a round: {_NAME_RULE}")
    for other in repository.rounds:
        if other.name.casefold() == made.name.casefold():
            raise FileError(other.path, "exists already; give the new round another name")
    for puzzle in made.puzzles:
        if taken := repository.open_round(puzzle):
            raise FileError(taken.path, f"is open, and has the puzzle '{puzzle}' already")
    for entry in repository.entries(made.puzzles):
        if entry.receipt or not entry.sealed:
            cause = f"is a public entry that anyone could copy, so '{entry.puzzle}' fits no round"
            raise FileError(entry.path, cause)
    for suite in map(repository.suite, made.puzzles):
        if suite.kind.has_input and suite.reference is None:
            log.warning(
                f"'{suite.puzzle.name}' has no generator, and nobody can hunt a sealed entry: "
                "one that only knows the shared cases could win."
            )
    with suppress(GitError):
        past = {change.path for change in read_changes(repository.root, "HEAD", SOLUTIONS)}
        entered = {entry.puzzle for entry in map(repository.name_entry, past) if entry}
        for puzzle in sorted(entered.intersection(made.puzzles)):
            log.warning(f"Anyone can still read the earlier entries for '{puzzle}' in git.")
    if made.is_past_deadline:
        log.warning(f"The deadline {made.deadline_text} has passed already.")


def _top_of(root: Path) -> Path:
    try:
        return root / top_of(root)
    except GitError:
        return root


def seal_file(
    judge: Judge, file: Path, puzzle: str | None = None, golfer: str | None = None
) -> tuple[Result, str | None]:
    """The plain file's result and, if it passes, the path of its new seal."""
    repository = judge.repository
    entry = repository.entry_at(file, puzzle)
    current = repository.open_round(repository.puzzle(entry.puzzle).name)
    if current is None:
        raise GolfError(f"the puzzle '{entry.puzzle}' is in no open round; enter the plain file")
    if current.is_past_deadline:
        raise FileError(current.path, f"the deadline {current.deadline_text} has passed")
    golfer = entry.golfer if golfer is None else golfer
    if not _NAME.fullmatch(golfer):
        raise GolfError(f"'{golfer}' cannot name a golfer: {_NAME_RULE}; say --golfer NAME")
    data = b"" if entry.fault else file.read_bytes()
    result = judge.judge(entry if entry.fault else repository.entry_from(entry, data))
    if not result.passed:
        return result, None
    _, *labels, extension = entry.file_name.split(".")
    path = f"{SOLUTIONS}/{entry.puzzle}/{'.'.join([golfer, *labels, extension])}{seals.SUFFIX}"
    armour = seals.seal(entry.puzzle, golfer, data, current.public_key)
    if repository.entry_from(Entry(path, entry.puzzle, golfer, entry.language), armour).fault:
        # Only its CRLF line ends take it over the limit.
        armour = seals.seal(entry.puzzle, golfer, result.entry.source, current.public_key)
    exclude(file)
    _apply({repository.root / path: armour})
    return result, path


class Closing(Struct, frozen=True):
    standings: Sequence[RoundStanding]
    refuted: list[Fresh]
    opened: int
    kept: list[Entry]
    """The seals that give no entry."""
    is_done: bool


def close_round(
    judge: Judge, name: str, force: bool = False, progress: Progress = no_progress
) -> Closing:
    """The round's file changes first, and then the published key opens whatever is still sealed.

    So even a power cut leaves a whole board, and closing again finishes the work.
    """
    repository = judge.repository
    current, key = _round_and_key(repository, name)
    entries = repository.entries(current.puzzles)
    kept = [entry for entry in entries if entry.sealed and not entry.receipt]
    opened = [entry for entry in entries if entry.sealed and entry.receipt]
    changes = _unsealing(repository.root, opened, key)
    changes |= no_longer_ignoring(repository.root, current.puzzles)
    if not current.is_open:
        if not changes:
            raise FileError(current.path, "is closed already")
        _apply(changes)
        return Closing(current.standings, [], len(opened), kept, is_done=True)

    results, refuted, seed = [], [], secrets.token_hex(16)
    with progress("Judging, with fresh inputs", len(opened)) as advance:
        for result in judge.judge_all(opened):
            if result.verdict == "skipped":
                raise MachineError(f"{result.entry.path}: its language does not work here")
            results.append(result)
            if result.passed and not (fresh := judge.judge_fresh(result.entry, seed)).result.passed:
                refuted.append(fresh)
            advance(1)
    refuted.sort(key=lambda fresh: fresh.result.entry.path)
    standings, is_done = round_standings(results, repository.config), force or not refuted
    if is_done:
        path = repository.root / current.path
        _apply({path: _closed(path, key, standings)} | changes)
        for entry in entries:
            if not entry.sealed and repository.root / entry.path not in changes:
                log.warning(f"{entry.path} was never sealed, and earns nothing in the round.")
    return Closing(standings, refuted, len(opened), kept, is_done)


def _round_and_key(repository: Repository, name: str) -> tuple[Round, str]:
    rounds = {each.name: each for each in repository.rounds}
    if name not in rounds:
        raise GolfError(f"there is no round '{name}' in {ROUNDS}/{did_you_mean(name, rounds)}")
    found = rounds[name]
    if not found.is_open and any(map(repository.open_round, found.puzzles)):
        raise FileError(found.path, "is closed already")
    if key := found.secret_key or repository.key(found.puzzles[0]):
        return found, key
    raise FileError(
        found.path, f"its secret key is not in {seals.KEYS_VARIABLE}, nor in a --key-file"
    )


def _unsealing(root: Path, entries: Sequence[Entry], key: str) -> dict[Path, bytes | None]:
    """Each seal gives way to its plain file, which takes a label where another has its name."""
    changes: dict[Path, bytes | None] = {}
    for entry in entries:
        sealed = root / entry.path
        ciphertext = seals.ciphertext_of(sealed.read_bytes())
        data = seals.unseal(entry.puzzle, entry.golfer, ciphertext, key)
        wanted = path = sealed.with_suffix("")
        for number in count(2):
            is_same = path.is_file() and not path.is_symlink() and path.read_bytes() == data
            if path not in changes and (is_same or not os.path.lexists(path)):
                break
            path = wanted.with_stem(f"{wanted.stem}.{number}")
        changes |= {path: data, sealed: None}
    return changes


def _closed(path: Path, key: str, standings: Sequence[RoundStanding]) -> bytes:
    lines = [files.decode(path, path.read_bytes()).rstrip(), f'secret_key = "{key}"']
    for each in standings:
        lines += ["", "[[standings]]", f"golfer = {quoted(each.golfer)}", f"rank = {each.rank}"]
        lines += [f"points = {each.points}", f"solved = {each.solved}"]
    return "\n".join([*lines, ""]).encode()


def _apply(changes: Mapping[Path, bytes | None]) -> None:
    """Write files in order, or with None delete them. An error or Ctrl-C puts all of them back."""
    before: dict[Path, bytes | None] = {}
    try:
        for path, data in changes.items():
            before[path] = path.read_bytes() if path.exists() else None
            _put(path, data)
    except BaseException:
        for path, data in reversed(before.items()):
            if data != (path.read_bytes() if path.exists() else None):
                _put(path, data)
        raise


def _put(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.replace(path, data)
