"""Closing a round judges its seals, stores the result, and publishes the key and the entries."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from harness import files, writing
from harness.board.ranking import round_standings
from harness.entry import seal as seals
from harness.entry.entry import Entry
from harness.entry.round import ROUNDS, Round, RoundStanding
from harness.errors import FileError, GolfError, MachineError, did_you_mean
from harness.features.rounds.ignoring import stop_excluding, stop_ignoring_folders
from harness.features.rounds.lateness import late_notices
from harness.features.rounds.names import opened_names
from harness.features.rounds.upstream import refuse_if_behind
from harness.judge.judge import Judge
from harness.judge.result import Fresh, Result
from harness.notices import Progress, log, no_progress
from harness.repository import Repository


class Closing(Struct, frozen=True):
    standings: Sequence[RoundStanding]
    refuted: list[Fresh]
    """These entries pass their cases, but fail on a fresh input."""
    opened: int
    is_done: bool


def close_round(
    judge: Judge,
    name: str,
    *,
    force: bool = False,
    early: bool = False,
    progress: Progress = no_progress,
) -> Closing:
    """Close a round. Without `force`, an entry that is refuted or killed keeps it open.

    The round's file changes first, and its published key then opens whatever is still sealed.
    So even a power cut leaves a whole board, and closing again finishes the work.
    """
    repository = judge.repository
    current, key = _round_and_key(repository, name)
    if current.is_open and current.deadline and not current.is_past_deadline and not early:
        cause = f"its deadline {current.deadline_text} is still to come; --early closes it now"
        raise FileError(current.path, cause)
    field = _Field(repository, current, key)
    if not current.is_open:
        field.publish(current.standings)
        return Closing(current.standings, [], len(field.opened), is_done=True)

    refuse_if_behind(repository.root, current)
    for notice in late_notices(repository.root, current, field.opened):
        log.warning(notice)
    results, refuted = _judge_afresh(judge, field.opened, progress)
    for result in results:
        if result.judgement.is_doubtful and not force:
            raise MachineError(
                f"{result.entry.path}: was killed twice, perhaps for want of memory here, so the "
                "round stays open; close it on another machine, or let it fail with --force"
            )
    standings = round_standings(results, repository.config)
    is_done = force or not refuted
    if is_done:
        refuse_if_behind(repository.root, current)  # The gate may have admitted a seal meanwhile.
        field.publish(standings)
    return Closing(standings, refuted, len(field.opened), is_done)


def write_closing(repository: Repository, name: str, standings: Sequence[RoundStanding]) -> None:
    """Write the files of `close_round`, for standings that it reached elsewhere. No entry runs."""
    current, key = _round_and_key(repository, name)
    _Field(repository, current, key).publish(standings)


def with_key_file(repository: Repository, key_file: Path) -> Repository:
    """Return the repository with a file's keys, beside those of the environment."""
    keys = files.decode(key_file, files.read_bytes(key_file, 1))
    return Repository(repository.root, f"{keys} {os.environ.get(seals.KEYS_VARIABLE, '')}")


class _Field:
    """The field is a round's entries, as they stand when closing begins."""

    def __init__(self, repository: Repository, current: Round, key: str) -> None:
        self._root = repository.root
        self._round = current
        self._key = key
        self._entries = repository.entries(current.puzzles)
        self._basis = _basis(repository, current, self._entries)
        self.opened = [entry for entry in self._entries if entry.sealed and entry.receipt]
        self._plain = {entry.path: _plain_file(self._root, entry, key) for entry in self.opened}

    def publish(self, standings: Sequence[RoundStanding]) -> None:
        """Write the result and the plain entries, unless anything has changed meanwhile."""
        root, current = self._root, self._round
        with writing.transaction(root) as changes:
            if current.is_open:
                changes.write(Path(current.path), _closed(root, current, self._key, standings))
            _unseal(changes, current, self._plain)
            stop_ignoring_folders(root, current.puzzles, changes)
            if not changes:
                raise FileError(current.path, "is closed already")
            _refuse_if_changed(Repository(root, self._key), current, self._basis)
        stop_excluding(root, current.puzzles)
        for notice in _left_out(current, self._entries, self.opened):
            log.warning(notice)


def _round_and_key(repository: Repository, name: str) -> tuple[Round, str]:
    rounds = {each.name: each for each in repository.rounds}
    if name not in rounds:
        raise GolfError(f"there is no round '{name}' in {ROUNDS}/{did_you_mean(name, rounds)}")
    found = rounds[name]
    if not found.is_open and any(map(repository.open_round, found.puzzles)):
        raise FileError(found.path, "is closed already")
    key = found.secret_key or repository.key(found.puzzles[0])
    if not key:
        cause = f"its secret key is not in {seals.KEYS_VARIABLE}, nor in a --key-file"
        raise FileError(found.path, cause)
    return found, key


def _basis(repository: Repository, current: Round, entries: Sequence[Entry]) -> dict[str, object]:
    """Return all that the round's result rests on, by the name that a message gives it."""
    basis: dict[str, object] = {current.path: current, "golf.toml": repository.config}
    for name in filter(repository.has_puzzle, current.puzzles):
        basis[f"the puzzle '{name}'"] = repository.suite(name).digest
    for entry in entries:
        if entry.sealed:
            basis[entry.path] = entry.seal
    return basis


def _refuse_if_changed(now: Repository, current: Round, before: Mapping[str, object]) -> None:
    latest, _ = _round_and_key(now, current.name)
    if current.is_open and not latest.is_open:
        raise FileError(current.path, "is closed already: another command closed it just now")
    after = _basis(now, latest, now.entries(latest.puzzles))
    for name in sorted(before.keys() | after.keys()):
        if name not in before or name not in after or before[name] != after[name]:
            raise GolfError(
                f"{name} arrived, changed or went while the round was judged, "
                "so nothing was written; close it again"
            )


def _judge_afresh(
    judge: Judge, entries: Sequence[Entry], progress: Progress
) -> tuple[list[Result], list[Fresh]]:
    """Return the entries' results, and those of the passing ones that a fresh input refutes."""
    if judge.stand_in:
        raise MachineError(
            f"{judge.stand_in}, so the round stays open; --python EXE overrules this"
        )
    results, refuted = [], []
    seed = secrets.token_hex(16)
    with progress("Judging, with fresh inputs", len(entries)) as advance:
        for puzzle, group in groupby(entries, key=lambda entry: entry.puzzle):
            # One object judges all of a puzzle's entries, so that its fresh inputs are made once.
            puzzle_judge = judge.puzzle_judge(judge.repository.suite(puzzle))
            for result in list(judge.judge_all(group)):
                # The result never changes, so a failure that load can cause gets a second run.
                if result.judgement.ran_out_of_time or result.judgement.is_doubtful:
                    result = puzzle_judge.judge(result.entry)
                _refuse_undecided(result)
                results.append(result)
                if result.passed:
                    fresh = puzzle_judge.judge_fresh(result.entry, seed)
                    _refuse_undecided(fresh.result)
                    if not fresh.result.passed:
                        refuted.append(fresh)
                advance(1)
    return results, sorted(refuted, key=lambda fresh: fresh.result.entry.path)


def _refuse_undecided(result: Result) -> None:
    """A round's result never changes, so every entry in it needs a real verdict."""
    path = result.entry.path
    if result.verdict == "skipped" and result.failure:
        raise MachineError(f"{path}: is skipped, so the round stays open: {result.failure.reason}")
    if result.verdict == "unjudged":
        raise FileError(
            path,
            f"is unjudged: the checker of '{result.entry.puzzle}' fails on it, or is still to be "
            "written. The round stays open; mend its checker.py, and close it again",
        )


def _closed(root: Path, current: Round, key: str, standings: Sequence[RoundStanding]) -> bytes:
    """Return the round's file with its key and result added. Its comments stay."""
    path = root / current.path
    text = files.decode(path, path.read_bytes()).rstrip()
    result = tomli_w.dumps({"secret_key": key, "standings": msgspec.to_builtins(standings)})
    return f"{text}\n{result}".encode()


def _plain_file(root: Path, entry: Entry, key: str) -> bytes:
    ciphertext = seals.ciphertext_of((root / entry.path).read_bytes())
    return seals.unseal(entry.puzzle, entry.golfer, ciphertext, key)


def _unseal(changes: writing.Transaction, current: Round, plain: Mapping[str, bytes]) -> None:
    """Replace each seal by its plain file, under a name that no other file has."""
    # Each seal's plain file lies in its golfer's clone. To macOS, letter case makes no new name.
    taken = {sealed.casefold().removesuffix(seals.SUFFIX) for sealed in plain}
    for sealed, data in plain.items():
        for path in opened_names(Path(sealed), current.label):
            folded = str(path).casefold()
            if folded not in taken and _is_free_for(changes.root / path, data):
                taken.add(folded)
                changes.write(path, data)
                break
        changes.remove(Path(sealed))


def _is_free_for(file: Path, data: bytes) -> bool:
    """Tell whether nothing is there, or just what an interrupted closing wrote."""
    there = files.find(file.parent, file.name)
    if there is None:
        return True
    return there == file and file.is_file() and not file.is_symlink() and file.read_bytes() == data


def _left_out(current: Round, entries: Sequence[Entry], opened: Sequence[Entry]) -> Iterator[str]:
    """Yield a notice for each file that earns nothing in the round."""
    entered = {(entry.puzzle, entry.owner, entry.source) for entry in opened}
    for entry in entries:
        if entry.sealed and not entry.receipt:
            yield f"{entry.path} does not open, and is kept: {entry.fault}."
        elif current.is_open and (entry.puzzle, entry.owner, entry.source) not in entered:
            yield f"{entry.path} was never sealed, and earns nothing in the round."
