"""This module turns an offer into a commit, and reads from git what that commit touches."""

import hashlib
from collections.abc import Mapping
from datetime import UTC

import msgspec

from harness import files
from harness.entry.entry import Entry
from harness.entry.seal import SUFFIX
from harness.errors import GolfError, did_you_mean
from harness.features.github.commits import check_extent, make_commit, store_file
from harness.features.github.form import read_form
from harness.features.github.offers import Offer
from harness.features.review.owners import belongs_to
from harness.features.review.pull_request import PullRequest, tree_at
from harness.git import File, Tree
from harness.repository import SOLUTIONS, Repository
from harness.text import clip


class Candidate:
    """A candidate is an offer, laid over one commit of the branch that it wants to join."""

    def __init__(self, repository: Repository, offer: Offer, tip: str) -> None:
        """Raise GolfError, in words for the golfer, if the offer gives no commit to review."""
        self.repository = repository
        self.offer = offer
        self.tip = tip
        if offer.head:
            check_extent(repository.root, tip, offer.head)
        self.head = offer.head or self._commit_form()
        self.pull = PullRequest(repository.root, tip, self.head)

    def entry_at(self, path: str) -> Entry | None:
        return self.repository.name_entry(files.printable_name(path))

    def is_own(self, path: str) -> bool:
        """Tell whether a path names an entry of the offer's author."""
        entry = self.entry_at(path)
        return entry is not None and belongs_to(
            entry, self.offer.author.login, self.repository.config
        )

    @property
    def touched(self) -> list[Entry]:
        """Return the entries that the offer adds, changes or deletes, by their names alone."""
        return [entry for entry in map(self.entry_at, self.pull.changes) if entry]

    @property
    def offered(self) -> list[Entry]:
        """Return the entries that the offer adds or changes, by their names alone."""
        named = (self.entry_at(path) for path, file in self.pull.changes.items() if file)
        return [entry for entry in named if entry]

    @property
    def holdings(self) -> str:
        """Return a digest of the author's entries on the branch, which the offer may replace."""
        own = [
            (files.printable_name(path), file)
            for path, file in self.pull.before.items()
            if self.is_own(path)
        ]
        return hashlib.sha256(msgspec.json.encode(own)).hexdigest()

    def admitted(self) -> str:
        """Return the commit that the branch moves on to if the offer is admitted."""
        if self.offer.is_form:
            return self.head
        # A merge keeps the golfer's own commits, and makes GitHub mark the pull request as merged.
        subject = f"Merge pull request #{self.offer.number} from {self.offer.author.login}"
        return self._commit([self.tip, self.head], self.pull.changes, subject)

    def _commit_form(self) -> str:
        form, root = read_form(self.offer.text), self.repository.root
        if not self.repository.has_puzzle(form.puzzle):
            near = did_you_mean(clip(form.puzzle), self.repository.puzzle_names)
            raise GolfError(f"there is no puzzle '{clip(form.puzzle)}'{near}")
        path = f"{SOLUTIONS}/{form.puzzle}/{self.offer.author.login}.py"
        if form.is_sealed:
            path += SUFFIX
        path = _as_spelled_in(tree_at(root, self.tip), path)
        subject = f"Enter {form.puzzle}, from the form #{self.offer.number}"
        return self._commit([self.tip], {path: store_file(root, form.file)}, subject)

    def _commit(self, parents: list[str], changes: Mapping[str, File | None], subject: str) -> str:
        offer = self.offer
        # Closing a round reads this trailer, since a punctual entry may be admitted late.
        message = f"{subject}\n\nReceived: {offer.arrived.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}\n"
        return make_commit(
            self.repository.root, parents, changes, message, offer.author, offer.arrived
        )


def _as_spelled_in(tree: Tree, path: str) -> str:
    """Return the file's present name if that differs only in letter case, as GitHub's names may."""
    if path in tree:
        return path
    folder, _, name = path.rpartition("/")
    for known in tree:
        if known.startswith(f"{folder}/") and known.lower() == f"{folder.lower()}/{name.lower()}":
            return known
    return path
