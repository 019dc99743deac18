"""Sealing judges a plain entry, and encrypts it to the key of its puzzle's open round."""

import os
from contextlib import suppress
from pathlib import Path

from harness import writing
from harness.entry import seal as seals
from harness.entry.entry import Entry
from harness.entry.round import Round
from harness.errors import FileError, GolfError, MachineError
from harness.features.rounds.ignoring import keep_out_of_git
from harness.features.rounds.names import check_name, opened_names
from harness.features.score.published import published_scores
from harness.judge.judge import Judge
from harness.judge.result import Result
from harness.notices import log
from harness.repository import SOLUTIONS, Repository
from harness.text import plural


def seal_file(
    judge: Judge,
    file: Path,
    puzzle: str | None = None,
    golfer: str | None = None,
    force: bool = False,
) -> tuple[Result, str | None]:
    """Return the plain file's result and, if it passes, the path of its new seal.

    Without `force`, it does not replace a better seal.
    """
    repository = judge.repository
    entry = repository.entry_at(file, puzzle)
    keep_out_of_git(repository, entry.puzzle, file)
    current = _round_to_enter(repository, entry.puzzle)
    if golfer is None:
        golfer = entry.golfer
    check_name(golfer, "a golfer", "; say --golfer NAME")
    if entry.fault:
        return judge.judge(entry), None

    data = file.read_bytes()  # These very bytes are judged and sealed, whatever an editor saves.
    result = judge.judge(repository.entry_from(entry, data))
    if not result.passed:
        return result, None

    _, *labels, extension = entry.file_name.split(".")
    name = ".".join([golfer, *labels, extension]) + seals.SUFFIX
    named = Entry(f"{SOLUTIONS}/{entry.puzzle}/{name}", entry.puzzle, golfer, entry.language)
    _protect_draft(repository.root, named, current, data)
    armour = seals.seal(entry.puzzle, golfer, data, current.public_key)
    if repository.entry_from(named, armour).fault:
        # Only its CRLF line ends take it over the limit.
        armour = seals.seal(entry.puzzle, golfer, result.entry.source, current.public_key)

    with writing.transaction(repository.root) as changes:
        _round_to_enter(Repository(repository.root), entry.puzzle)  # It may have closed meanwhile.
        if not force and os.path.lexists(repository.root / named.path):
            _protect_better(judge, repository.root / named.path, result, len(data))
        changes.write(Path(named.path), armour)
    _remember_score(repository.entry_from(named, armour), result.score)
    return result, named.path


def _round_to_enter(repository: Repository, puzzle: str) -> Round:
    current = repository.open_round(repository.puzzle(puzzle).name)
    if current is None:
        raise GolfError(f"the puzzle '{puzzle}' is in no open round; enter the plain file")
    if current.is_past_deadline:
        raise FileError(current.path, f"the deadline {current.deadline_text} has passed")
    return current


def _protect_draft(root: Path, sealed: Entry, current: Round, data: bytes) -> None:
    """Refuse while a draft has the name that closing gives this seal, unless it is sealed too."""
    path = next(opened_names(Path(sealed.path), current.label))
    draft = root / path
    is_sealed = (root / f"{path}{seals.SUFFIX}").exists()
    if draft.is_file() and not is_sealed and draft.read_bytes() != data:
        raise FileError(
            path,
            "has the name that this seal gets when the round closes, and a pull would then "
            "overwrite it; rename it, and seal again",
        )


def _protect_better(judge: Judge, file: Path, new: Result, new_bytes: int) -> None:
    """Refuse to replace a seal that scores better than the new entry.

    A golfer cannot open their own seal. So its score is known only where it was sealed, or with
    the round's key. Elsewhere the board and its size decide, and a copy is kept in case they
    mislead.
    """
    old = judge.repository.entry_at(file, sealed=True)
    if old.fault or (old.receipt and not judge.judge(old).passed):
        return
    advice = "nothing was written, and --force replaces it"
    old_score = old.score
    if old_score is None:
        old_score = _remembered_score(old)
    if old_score is not None:
        if old_score < new.score:
            raise FileError(old.path, f"scores {old_score}, and this one {new.score}; {advice}")
        return

    on_board = _published_score(judge.repository, old)
    if on_board is not None and on_board < new.score:
        cause = f"scores {on_board} on the board, and this one {new.score}; {advice}"
        raise FileError(old.path, cause)
    armour = file.read_bytes()
    old_bytes = seals.file_bytes_inside(old.puzzle, old.golfer, seals.ciphertext_of(armour))
    # The old file may end with a line end, which is not counted.
    if old_bytes < new_bytes or old_bytes <= len(new.entry.source):
        sizes = f"holds {plural(old_bytes, 'byte')}, and this one {new_bytes:,}"
        raise FileError(old.path, f"may score better: it {sizes}; {advice}")
    kept = writing.keep_copies({old.file_name: armour}) / old.file_name
    log.warning(f"{old.path} was sealed elsewhere, so its score is unknown. It is kept as {kept}.")


def _published_score(repository: Repository, sealed: Entry) -> int | None:
    """Return the golfer's score on the board, unless it may be that of another seal of theirs."""
    for other in repository.entries([sealed.puzzle]):
        is_theirs = (other.owner, other.language) == (sealed.owner, sealed.language)
        if is_theirs and other.sealed and other.path != sealed.path:
            return None
    by_language = published_scores(repository.root).get(sealed.puzzle, {})
    for each in by_language.get(sealed.language or "", []):
        if each.golfer.casefold() == sealed.owner:
            return each.score
    return None


def _score_file(sealed: Entry) -> Path:
    return writing.kept_folder() / "sealed-scores" / (sealed.seal or b"").hex()


def _remember_score(sealed: Entry, score: int) -> None:
    with suppress(OSError, MachineError):  # Without the note, the seal's size decides.
        path = _score_file(sealed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(score))


def _remembered_score(sealed: Entry) -> int | None:
    try:
        return int(_score_file(sealed).read_text())
    except (OSError, MachineError, ValueError):
        return None
