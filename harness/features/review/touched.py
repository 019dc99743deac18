"""This module sorts the files that a pull request changes into entries and the rest."""

from collections.abc import Collection, Iterable, Sequence

from harness import files
from harness.board.timeline import work
from harness.entry.entry import Entry, name_entry
from harness.features.review.pull_request import PullRequest, is_generated, is_reviewed, puzzle_of
from harness.git import Tree, paths_added
from harness.repository import SOLUTIONS, Repository


class Touched:
    """An entry is *standing* in the base, *offered* by the head, and *touched* by any change."""

    def __init__(self, pull: PullRequest, base: Repository, broken: Collection[str]) -> None:
        """No entry of a `broken` puzzle is read."""
        self._pull, self._base, self._broken = pull, base, broken
        self._changes = {files.printable_name(path): file for path, file in pull.changes.items()}
        self._committed = {files.printable_name(path): file for path, file in pull.before.items()}
        self.standing: list[Entry] = []
        if pull.needs_judging:
            self.standing = self._read(pull.before)
        offered = self._read({path: file for path, file in pull.changes.items() if file})
        unsealed = self._unsealed_paths(offered)
        self.offered = [entry for entry in offered if entry.path not in unsealed]
        self.entered = {entry.puzzle for entry in self.offered}
        named = map(base.name_entry, sorted(self._changes.keys() - unsealed))
        self.entries = [entry for entry in named if entry]
        """These are all the touched entries, by their names alone."""
        self.paths = {entry.path for entry in self.entries}
        self.deleted = {path for path in self.paths if self._changes[path] is None}
        # A link is no board file, since it would stop the main branch from writing the board.
        self.board_files = [
            path
            for path, file in self._changes.items()
            if is_generated(path) and (file is None or file.is_regular)
        ]
        self._others = sorted(self._changes.keys() - {*self.paths, *unsealed, *self.board_files})

    def rivals(self) -> list[Entry]:
        """Return the standing entries that stay, on the puzzles that are entered."""
        return [e for e in self.standing if e.puzzle in self.entered and e.path not in self.paths]

    def files_of(self, standing: Iterable[Entry]) -> Tree:
        return {entry.path: self._committed[entry.path] for entry in standing}

    def along(self) -> list[str]:
        """Return the files that come with entries, and may not. A new puzzle's files may."""
        if not self.offered:
            return []
        new = self._pull.new_puzzles
        placeholders = {f"{SOLUTIONS}/{name}/.gitkeep" for name in new}
        return [p for p in self._others if puzzle_of(p) not in new and p not in placeholders]

    def untried(self) -> list[str]:
        return [path for path in self._others if not is_reviewed(path)]

    def exposed(self) -> list[str]:
        """Return the plain entries to an open round that only the head's earlier commits hold."""
        pull, base = self._pull, self._base
        if not any(entry.sealed for entry in self.offered):
            return []
        gone = paths_added(pull.checkout, pull.base, pull.head, SOLUTIONS) - self._changes.keys()
        entries = filter(None, map(base.name_entry, sorted(gone)))
        return [e.path for e in entries if not e.sealed and base.open_round(e.puzzle)]

    def misplaced(self, author: str | None) -> list[str]:
        """Return new files that are named like the author's entry, but lie outside `solutions/`."""
        if author is None:
            return []
        added = [path for path in self._changes if path not in self._committed]
        outside = [path for path in added if not path.startswith(f"{SOLUTIONS}/")]
        named = [name_entry(path, "", self._base.config.languages) for path in outside]
        return [each.path for each in named if each.language and each.owner == author.casefold()]

    def _read(self, tree: Tree) -> list[Entry]:
        entries = self._pull.entries(tree, self._base)
        return [self._base.admit(entry) for entry in entries if entry.puzzle not in self._broken]

    def _unsealed_paths(self, offered: Sequence[Entry]) -> set[str]:
        """Return the seals that a closing round removes, and the plain files that hold the same.

        These are no new entries: the review goes on as if the seals had stayed.
        """
        removed = {path for path, file in self._changes.items() if file is None}
        gone = [entry for entry in self.standing if entry.path in removed]
        opened = [e for e in gone if e.sealed and e.receipt and self._base.open_round(e.puzzle)]
        kept = [entry for entry in self.standing if entry.path not in self._changes]
        plain = [entry for entry in (*offered, *kept) if entry.receipt and not entry.sealed]
        matched = {(e.golfer, work(e)) for e in opened} & {(e.golfer, work(e)) for e in plain}
        return {e.path for e in (*opened, *plain) if (e.golfer, work(e)) in matched}
