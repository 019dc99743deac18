"""The page gives the command's verdict and score, but where a browser cannot."""

import shutil

import pytest

from harness import Repository
from tests.features.site.engine.puzzles import INPUTS, idioms_for
from tests.features.site.support import open_file
from tests.support import FIXTURES, PROJECT

COURSE = Repository(PROJECT)

_NO_THREADS = "a browser's Python has no threads"
_OWN_VERSION = "it prints what differs between versions of CPython"
DIFFERENT = {
    "program-in-a-thread": _NO_THREADS,
    "program-thread": _NO_THREADS,
    "thread-outlives-main": _NO_THREADS,
    "many-threads": _NO_THREADS,
    "daemon-thread-not-awaited": _NO_THREADS,
    "ctypes-printf-c-buffer": "ctypes could reach the browser, so it is refused",
    "signal-alarm": "a browser has no signals",
    "signal-handlers": "a browser has no signals",
    "event-loop": "asyncio needs a socket",
    "interrupt-self": "a browser has no signals",
    "function-huge-request": "2**50 is no size in 32 bits",
    "program-huge-request": "2**50 is no size in 32 bits",
    "function-packed-deep": "a browser's stack is too small for a tree 1,001 levels deep",
    "recursion-depth": _OWN_VERSION,
    "modules-in-order": _OWN_VERSION,
    "modules-after-imports": _OWN_VERSION,
    "globals-order": _OWN_VERSION,
    "star-imports": _OWN_VERSION,
    "path-and-flags": _OWN_VERSION,
    "codec-then-modules": _OWN_VERSION,
}


@pytest.mark.parametrize("puzzle", COURSE.puzzle_names)
def test_every_house_entry_passes_with_its_score(play, puzzle):
    entries = [entry for entry in COURSE.entries([puzzle]) if entry.language == "python"]
    page = play(puzzle)
    found = {entry.path: open_file(page, (PROJECT / entry.path).read_bytes()) for entry in entries}
    assert found == {entry.path: ("pass", entry.score) for entry in entries} != {}


@pytest.mark.parametrize("verdict", sorted(path.name for path in (FIXTURES / "verdicts").iterdir()))
def test_fixtures_get_the_verdict_they_are_filed_under(play, proving_ground, verdict):
    # Only a runaway meets the short limit, so a busy machine cannot fail a fair entry.
    page = play("hurried" if verdict == "timeout" else "reverse")
    repository = Repository(proving_ground.repo.root)
    found, expected = {}, {}
    for file in sorted((FIXTURES / "verdicts" / verdict).iterdir()):
        if file.stem not in DIFFERENT:
            found[file.stem] = open_file(page, file.read_bytes())
            expected[file.stem] = verdict, repository.entry_at(file, "reverse").score
    assert found == expected


@pytest.mark.parametrize("number", range(len(INPUTS)))
def test_idioms_get_the_commands_verdict(play, proving_ground, repo, number):
    puzzle = f"idioms-{number}"
    shutil.copytree(proving_ground.repo.root / "cases" / puzzle, repo.root / "cases" / puzzle)
    sources = idioms_for(INPUTS[number])
    judged, page = repo.judge(sources, puzzle=puzzle), play(puzzle)
    names = sources.keys() - DIFFERENT
    found = {name: open_file(page, sources[name]) for name in sorted(names)}
    assert found == {name: (judged[name]["verdict"], judged[name]["score"]) for name in names}
    assert "pass" in [entry["verdict"] for entry in judged.values()]


def test_an_endless_entry_is_stopped_when_it_has_printed_enough(play):
    page = play("powers")
    verdicts = {
        "n=1\nwhile 1:print(n);n*=2": "pass",
        "print(1,2,4,8,sep='\\n')\nwhile 1:0": "pass",
        "def f(n=1):\n while 1:print(n);n*=2": "pass",
        "def f(n=1):\n while 1:yield n;n*=2": "pass",
        "n=1\nwhile 1:print(n);n+=1": "wrong",
        "print(1)\nwhile 1:0": "timeout",
    }
    assert {source: open_file(page, source)[0] for source in verdicts} == verdicts


def test_a_hidden_source_runs_but_cannot_be_read(play):
    page = play("hidden")
    for source in (
        "print(input()[::-1]+open(__file__).read())",
        "lambda s:s[::-1]+open(__file__).read()",
    ):
        assert open_file(page, source)[0] == "pass"
