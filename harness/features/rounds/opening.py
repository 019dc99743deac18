"""Opening a round writes its file into the repository, and its secret key outside."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

import tomli_w

from harness import writing
from harness.entry import seal as seals
from harness.entry.round import ROUNDS, Round
from harness.errors import FileError
from harness.features.create.workflows import OUTDATED, outdated_workflows
from harness.features.rounds.ignoring import ignore_folders
from harness.features.rounds.names import check_name
from harness.git import GitError, read_changes, top_of
from harness.judge.judge import Judge
from harness.notices import log
from harness.puzzle.puzzle import REFERENCE_FILE, RULES_FILE
from harness.repository import SOLUTIONS, Repository


def open_round(
    judge: Judge,
    name: str,
    puzzles: Sequence[str],
    key_file: Path,
    deadline: datetime | None = None,
) -> Round:
    repository = judge.repository
    root = repository.root
    check_name(name, "a round")
    puzzles = tuple(dict.fromkeys(repository.puzzle(each).name for each in puzzles))
    key = seals.new_key()
    public_key = seals.public_key_of(key) or ""
    made = Round(puzzles, public_key, deadline, name=name, path=f"{ROUNDS}/{name}.toml")

    if key_file.resolve().is_relative_to(_top_of_clone(root).resolve()):
        raise FileError(key_file, "lies inside the repository, where it could be committed")
    outdated = outdated_workflows(root)
    if outdated:  # An old review may reject seals, and welcome plain entries.
        raise FileError(root / outdated[0], OUTDATED)
    _refuse_clash(repository, made)
    for puzzle in puzzles:
        _refuse_table_of_answers(judge, puzzle)

    with ExitStack() as undo:
        with writing.transaction(root) as changes:
            _refuse_clash(Repository(root), made)  # Another command may have been quicker.
            ignore_folders(root, puzzles, changes)
            changes.write(Path(made.path), _round_file(made))
            descriptor = _create_private(key_file)
            undo.callback(_remove_unused_key, key_file, root / made.path)
            _write_key(descriptor, key, public_key)
        undo.pop_all()
    for notice in _notices(repository, made):
        log.warning(notice)
    return made


def _top_of_clone(root: Path) -> Path:
    try:
        return root / top_of(root)
    except GitError:
        return root


def _refuse_clash(repository: Repository, made: Round) -> None:
    """Refuse a name or a puzzle that is taken, and a puzzle that has a public entry."""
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


def _refuse_table_of_answers(judge: Judge, puzzle: str) -> None:
    """Refuse a puzzle that an entry could win by knowing only the shared cases."""
    suite = judge.repository.suite(puzzle)
    if suite.is_complete or judge.puzzle_judge(suite).has_generator():
        return
    raise FileError(
        suite.puzzle.folder,
        "has input but no generator, so a table of its answers would win the round. "
        f"Define generate(rng) in its {REFERENCE_FILE}; or, if no other input matters, "
        f"put complete = true in its {RULES_FILE}",
    )


def _round_file(made: Round) -> bytes:
    table: dict[str, object] = {"puzzles": made.puzzles}
    if made.deadline:
        table["deadline"] = made.deadline
    table["public_key"] = made.public_key
    return tomli_w.dumps(table).encode()


def _create_private(key_file: Path) -> int:
    try:
        return os.open(key_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise FileError(key_file, f"cannot be made: {error.strerror}") from error


def _write_key(descriptor: int, key: str, public_key: str) -> None:
    """Write the key as `age-keygen` does, and see that it is on the disk before its round is."""
    with open(descriptor, "w") as file:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        file.write(f"# created: {now}\n# public key: {public_key}\n{key}\n")
        file.flush()
        os.fsync(descriptor)


def _remove_unused_key(key_file: Path, round_file: Path) -> None:
    """Ctrl-C may arrive just after the round's file is in place, and the key must then stay."""
    if not round_file.exists():
        key_file.unlink()


def _notices(repository: Repository, made: Round) -> Iterator[str]:
    with suppress(GitError):
        past = {change.path for change in read_changes(repository.root, "HEAD", SOLUTIONS)}
        entered = {entry.puzzle for entry in map(repository.name_entry, past) if entry}
        for puzzle in sorted(entered.intersection(made.puzzles)):
            yield f"Anyone can still read the earlier entries for '{puzzle}' in git."
    if made.is_past_deadline:
        yield f"The deadline {made.deadline_text} has passed already."
