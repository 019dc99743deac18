"""This module builds the site from a board. It judges nothing, and runs no puzzle's code."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from harness import files, git
from harness.board.board import Board, Ranking, target_of
from harness.board.copies import Original
from harness.board.prospect import Target
from harness.entry.entry import most_file_bytes, too_large
from harness.features.site import puzzle_page
from harness.features.site.address import address_of
from harness.features.site.answers import address_of_source, answers_of, public_rows
from harness.features.site.assets import Assets, write_assets
from harness.features.site.folder import DEFAULT_FOLDER, update_folder
from harness.features.site.home import Home
from harness.features.site.page.setting import CONTEST_FILE, Contest
from harness.features.site.puzzle_page import lines_of
from harness.features.site.rendering import render
from harness.features.site.statement import read_statement
from harness.language import PYTHON
from harness.notices import Progress, no_progress
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.puzzle import RULES_FILE
from harness.puzzle.suite import Suite
from harness.repository import CASES, Repository
from harness.text import clip

_MOST_ANSWER_CHARACTERS = 60_000

Originals = Mapping[str, Sequence[Original]]


class Site(Struct, frozen=True):
    """This is what every page says of the whole site."""

    name: str
    repository: str | None
    identity: str
    """It keeps this site's drafts apart from those of others on the same origin."""
    notices: Sequence[str]


def build_site(
    repository: Repository,
    board: Board,
    folder: Path,
    originals: Originals,
    notices: Sequence[str] = (),
    progress: Progress = no_progress,
) -> None:
    """Write the site to a folder. The notices say what the board lacks."""
    with tempfile.TemporaryDirectory(prefix="golf-site-") as temporary:
        built = Path(temporary)
        with progress("Building the site", len(board.puzzles) + 1) as advance:
            pages = _Pages(repository, board, originals, notices, write_assets(built))
            _write(built, pages.of_top())
            advance(1)
            for position, puzzle in enumerate(board.puzzles):
                _write(built / "play" / puzzle.name, pages.of_puzzle(position))
                advance(1)
        if folder.resolve() == (repository.root / DEFAULT_FOLDER).resolve():
            # A repository from before there was a site does not ignore the folder.
            (built / ".gitignore").write_bytes(b"*\n")
        update_folder(folder, built)


def _write(folder: Path, contents: Iterator[tuple[str, bytes]]) -> None:
    for name, data in contents:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


class _Pages:
    def __init__(
        self,
        repository: Repository,
        board: Board,
        originals: Originals,
        notices: Sequence[str],
        assets: Assets,
    ) -> None:
        self._repository, self._board = repository, board
        self._originals, self._assets = originals, assets
        address = address_of(repository)
        name = clip(board.config.name or "Code golf")
        self._site = Site(name, address, _identity(repository, address), notices)
        files_at = _files_at(repository, address)
        self._statements = {
            puzzle.name: read_statement(puzzle, board.by_puzzle, files_at)
            for puzzle in board.puzzles
        }
        self._home = Home(board, self._statements)

    def of_top(self) -> Iterator[tuple[str, bytes]]:
        yield "index.html", self._render("home.html", "", home=self._home, data=self._home.data())
        yield "licences.html", self._render("licences.html", "", licences=self._assets.licences)
        yield ".nojekyll", b""  # Published from a branch, names that start with _ would be lost.

    def of_puzzle(self, position: int) -> Iterator[tuple[str, bytes]]:
        board, cards = self._board, self._home.cards
        name = board.puzzles[position].name
        suite, rankings = self._repository.suite(name), board.by_puzzle[name]
        contest = self._repository.open_round(name)
        rows = public_rows(rankings)
        play = puzzle_page.PuzzlePage(
            statement=self._statements[name].html,
            source=suite.rules.source,
            rules=board.introductions[name].rules.split(" · "),
            previous=next(reversed(cards[:position]), None),
            next=next(iter(cards[position + 1 :]), None),
            round=contest,
            rankings=[(each, lines) for each in rankings if (lines := lines_of(board, each))],
            answers=answers_of(rows, _MOST_ANSWER_CHARACTERS),
            characters=puzzle_page.special_characters(suite),
            example=puzzle_page.example_of(suite),
            placeholder=puzzle_page.placeholder_of(suite),
        )
        target = self._target(suite, rankings)
        archive = self._archive(suite, target)
        data = self._data(suite, target, archive)
        yield (
            "index.html",
            self._render("play.html", "../../", card=cards[position], play=play, data=data),
        )
        yield "puzzle.zip", archive
        yield from self._statements[name].pictures.items()
        for _, row in rows:
            yield address_of_source(row.entry), row.entry.source

    def _render(self, template: str, top: str, **values: object) -> bytes:
        assets = self._assets.addresses
        return render(
            template, site=self._site, board=self._board, top=top, assets=assets, **values
        )

    def _target(self, suite: Suite, rankings: list[Ranking]) -> Target:
        """Return what there is to beat in Python, which is all that the page runs."""
        for ranking in rankings:
            if ranking.language.name == PYTHON:
                return self._board.target(ranking)
        return target_of(self._board.config, suite.puzzle, PYTHON, ())

    def _archive(self, suite: Suite, target: Target) -> bytes:
        """Pack the files that decide a verdict, and no other that lies in the puzzle's folder."""
        puzzle = suite.puzzle
        python = sys.version_info[:2]
        if self._board.config.python:
            python = 3, int(self._board.config.python.split(".")[1])
        originals = [_unlabelled(each) for each in self._originals.get(puzzle.name, ())]
        if self._repository.open_round(puzzle.name):
            originals = []  # A plain file that was committed by mistake must spread no further.
        contest = Contest(puzzle.name, target, originals, python)
        contents = {CONTEST_FILE: msgspec.json.encode(contest)}
        if config := files.find(self._repository.root, CONFIG_FILE):
            contents[CONFIG_FILE] = config.read_bytes()
        if rules := puzzle.file(RULES_FILE):
            contents[f"{CASES}/{puzzle.name}/{RULES_FILE}"] = rules.read_bytes()
        for name, data in suite.contents.items():
            contents[f"{CASES}/{puzzle.name}/{files.printable_name(name)}"] = data
        return puzzle_page.zipped(contents)

    def _data(self, suite: Suite, target: Target, archive: bytes) -> dict[str, object]:
        """Return what the page's script needs. `PlayData` in its `types.ts` describes it."""
        contest = self._repository.open_round(suite.puzzle.name)
        others = [each for each in self._board.config.languages.values() if each.name != PYTHON]
        return {
            "puzzle": suite.puzzle.name,
            "suite": suite.digest.hex()[:16],
            "archive": f"puzzle.zip?{hashlib.sha256(archive).hexdigest()[:16]}",
            "par": target.par,
            "record": min((each.score for each in target.scores), default=None),
            "mostFileBytes": most_file_bytes(suite.rules),
            "tooLarge": too_large(suite.rules),
            "otherLanguages": {language.extension: language.title for language in others},
            "repository": self._site.repository,
            "publicKey": contest and contest.public_key,
        }


def _unlabelled(original: Original) -> Original:
    """Leave out the paths, since their labels are spoilers that the page has no use for."""
    return replace(original, path="", entry=replace(original.entry, path=""))


def _identity(repository: Repository, address: str | None) -> str:
    if address is not None:
        return address.lower()
    return hashlib.sha256(os.fsencode(repository.root.resolve())).hexdigest()[:16]


def _files_at(repository: Repository, address: str | None) -> str | None:
    """Return where GitHub shows the files of the repository, which may be a folder of git's."""
    if address is None:
        return None
    prefix = ""
    with suppress(git.GitError):
        prefix = git.prefix_of(repository.root)
    return f"{address}/blob/HEAD/{quote(prefix, errors='replace')}".removesuffix("/")
