"""This module notices a file's name whose label may have been meant as part of the golfer's."""

from collections import Counter
from collections.abc import Iterable

from harness.entry.entry import Entry
from harness.entry.seal import SUFFIX
from harness.notices import log
from harness.repository import SOLUTIONS, Repository


def note_labels(repository: Repository, entries: Iterable[Entry]) -> None:
    """Say how `anna.smith.py` is read, unless `anna` shows by another file that she knows."""
    entered = [entry for entry in entries if entry.language and entry.path.startswith(SOLUTIONS)]
    by_name = {_golfer_and_label(entry.path): entry for entry in entered}
    if not any(label for _, label in by_name):
        return
    on_disk = {_golfer_and_label(file.name) for file in repository.root.glob(f"{SOLUTIONS}/*/*")}
    names_used = Counter(golfer for golfer, _ in on_disk | by_name.keys())
    # Closing a round labels its entries with its name.
    by_closing = tuple(each.name.lower() for each in repository.rounds)
    for (golfer, label), entry in by_name.items():
        if label and names_used[golfer] == 1 and not label.startswith(by_closing):
            log.warning(
                f"{entry.path} is by {entry.golfer}: '{label}' is read as a label. "
                f"If it is part of the name, write {golfer}-{label.replace('.', '-')}."
            )


def _golfer_and_label(path: str) -> tuple[str, str]:
    golfer, *rest = path.rpartition("/")[2].lower().removesuffix(SUFFIX).split(".")
    return golfer, ".".join(rest[:-1])
