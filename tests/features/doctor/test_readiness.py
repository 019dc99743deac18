"""These tests cover what `golf doctor` says of a repository."""

import pytest

from harness import Repository
from harness.features.create.init import start_repository
from harness.features.create.new import example_of, start_puzzle
from harness.features.create.scaffold import Choices
from harness.features.doctor import readiness
from tests.git_support import commit

OWN = "git+https://example.com/golf@" + "ab" * 20


def gaps(repo):
    return [(gap.kind, gap.path) for gap in readiness.gaps_in(Repository(repo.root), None)]


def test_doctor_names_each_thing_that_is_not_ready(repo):
    start_repository(repo.root, "file:///srv/golf", Choices())
    start_puzzle(repo.root, "mine", example_of("grid"))
    repo.write(".github/workflows/board.yml", "run: golf score")
    assert [(gap["kind"], gap["path"]) for gap in repo.json("doctor")["not_ready"]] == [
        ("maintainers", "golf.toml"),
        ("pin", "golf-requirements.txt"),
        ("workflow", ".github/workflows/board.yml"),
        ("statement", "cases/mine/README.md"),
    ]


def test_a_contest_that_is_to_run_itself_needs_its_workflows(repo, monkeypatch):
    monkeypatch.setattr(readiness, "own_origin", lambda: OWN)
    review, gate = ".github/workflows/review.yml", ".github/workflows/gate.yml"
    repo.write(review, "run: lint")
    start_repository(repo.root, OWN, Choices(["you"], auto_merge=True))
    (repo.root / gate).unlink()
    assert gaps(repo) == [("workflow", gate), ("workflow", review)]


def test_the_first_puzzles_statement_is_true_while_its_cases_stand(repo, monkeypatch):
    monkeypatch.setattr(readiness, "own_origin", lambda: OWN)
    start_repository(repo.root, OWN, Choices(["you"]))
    assert gaps(repo) == []
    repo.write("cases/reverse-words/cases.toml", '[[case]]\ninput = "a"\noutput = "b"')
    assert gaps(repo) == [("statement", "cases/reverse-words/README.md")]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (f"golf-harness @ {OWN}  # Ours.", None),
        ("golf-harness[tools]@git+https://example.com/fork@abababa", None),
        ("golf-harness @ git+https://example.com/golf@0123abc", "is stale"),
        ("golf-harness", "no public URL"),
        ("golf-harness==2.0.0", "no public URL"),
        ("numpy", "no public URL"),
        ("golf-harness @ git+ssh://git@example.com/golf@abababa", "no public URL"),
        ("golf-harness @ http://localhost:8000/golf.whl", "no public URL"),
        ("golf-harness @ https://[broken", "no public URL"),
    ],
)
def test_a_pin_is_public_and_names_this_harness(repo, monkeypatch, line, fault):
    monkeypatch.setattr(readiness, "own_origin", lambda: OWN)
    repo.write("golf.toml", 'maintainers = ["you"]')
    repo.write("golf-requirements.txt", f"\ufeff{line}\r\n")
    found = [gap.message for gap in readiness.gaps_in(Repository(repo.root), None)]
    assert len(found) == bool(fault) and all(fault in message for message in found)


def test_a_harness_that_runs_from_a_clone_knows_its_earlier_commits(repo, monkeypatch):
    monkeypatch.setattr(readiness, "own_origin", repo.root.as_uri)
    earlier, latest = commit(repo, {"golf.toml": 'maintainers = ["you"]'}), commit(repo)
    for pinned, expected in [(latest, []), (earlier, [("pin", "golf-requirements.txt")])]:
        repo.write("golf-requirements.txt", f"golf-harness @ git+https://example.com/g@{pinned}")
        assert gaps(repo) == expected
