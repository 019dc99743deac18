"""The puzzles that a review judges by, exported from git into a scratch folder."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from harness.errors import FileError
from harness.git import Tree
from harness.puzzle.config import load_config
from harness.puzzle.puzzle import load_puzzle
from harness.repository import CASES, Repository
from harness.review.proposal import Proposal
from harness.review.trees import CONFIG, export, is_config
from harness.run.scratch import remove_tree


class Stage:
    def __init__(self, proposal: Proposal, scratch: Path) -> None:
        self._proposal, self._scratch = proposal, scratch
        self.faults: dict[str, FileError] = dict(proposal.unusable_files())
        """What the head brings that is broken, by puzzle or as `golf.toml`."""

    def base(self, puzzles: Collection[str]) -> Repository:
        """The base's config and these of its puzzles. A new puzzle brings its own files."""
        proposal = self._proposal
        root = self._start("base", proposal.before)
        config = load_config(root)
        for name in sorted(puzzles):
            is_new = name in proposal.new_puzzles
            tree = (proposal.puzzles_after if is_new else proposal.puzzles_before)[name]
            folder = root / CASES / next(iter(tree)).split("/")[1]
            if is_new and name in self.faults:
                continue
            try:
                export(proposal.checkout, tree, root)
                load_puzzle(folder, config)
            except FileError as error:
                if is_new:
                    self.faults[name] = self._as_committed(error)
                elif name not in proposal.changed_puzzles:
                    raise
                if folder.exists():
                    remove_tree(folder)
        return Repository(root)

    def merged(self, puzzles: Collection[str]) -> Repository | None:
        """These puzzles as they would be after the merge; None if the config would be broken.

        Never open a judge on it: the head's languages are commands that nobody has approved.
        """
        proposal = self._proposal
        with self.blaming(CONFIG):
            root = self._start("merged", proposal.after)
            for name in sorted(set(puzzles) & proposal.puzzles_after.keys() - self.faults.keys()):
                with self.blaming(name):
                    export(proposal.checkout, proposal.puzzles_after[name], root)
            repository = Repository(root)
            known = load_config(self._scratch / "base").languages
            # The head's own languages stay as names, for its pars; no extension leads to them.
            named = {
                name: replace(language, extension="/")
                for name, language in repository.config.languages.items()
            }
            repository.config = replace(repository.config, languages=named | known)
            return repository
        return None

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Keep a broken file as a fault of the head, so that the rest is still reviewed."""
        try:
            yield
        except FileError as error:
            self.faults[name] = self._as_committed(error)

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """Let an error about the base name its files as the repository does."""
        try:
            yield
        except FileError as error:
            fault = self._as_committed(error)
            raise FileError(f"{fault.path} (in the base)", fault.cause) from error

    def _start(self, view: str, tree: Tree) -> Path:
        root = self._scratch / view
        (root / CASES).mkdir(parents=True)
        config = {path: file for path, file in tree.items() if is_config(path)}
        export(self._proposal.checkout, config, root)
        return root

    def _as_committed(self, error: FileError) -> FileError:
        path, cause = str(error.path), error.cause
        for view in ("base", "merged"):
            path, cause = (text.replace(f"{self._scratch / view}/", "") for text in (path, cause))
        return FileError(path, cause)
