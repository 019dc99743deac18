"""These tests push the board to a branch that moves, or that is protected."""

import pytest

from harness.errors import MachineError
from harness.features.github.publish import publish_board
from tests.git_support import commit, git


def test_publishing_commits_only_the_board_and_goes_on_top_of_an_earlier_one(hub):
    hub.push({"scoreboard/gone.md": "old"})
    work = hub.clone()
    hub.push({"scoreboard.md": "an earlier run's"})
    (work.root / "scoreboard/gone.md").unlink()
    for path in ("scoreboard.md", "scoreboard/new.md", "solutions/reverse/house.py", "stray"):
        work.write(path, "new")
    git(work, "add", "stray")

    assert publish_board(work.root, "main") == "published"

    changes = hub.show("show", "--format=", "--name-status", "--no-renames", "main").split()
    assert changes == ["M", "scoreboard.md", "D", "scoreboard/gone.md", "A", "scoreboard/new.md"]
    assert publish_board(work.root, "main") == "unchanged"


@pytest.mark.parametrize(("path", "outcome"), [("scoreboard.md", "published"), ("a", "superseded")])
def test_publishing_survives_a_push_that_lands_just_before_its_own(hub, path, outcome):
    work = hub.clone()
    work.write("scoreboard.md", "new")
    rival = commit(hub.maintainer, {path: "rival"})
    push = f"git -C '{hub.maintainer.root}' push --quiet origin main"
    work.write(".git/hooks/pre-push", f'#!/bin/sh\nrm "$0"\n{push}\n').chmod(0o755)

    assert publish_board(work.root, "main") == outcome
    assert hub.show("rev-parse", "main~" if outcome == "published" else "main") == rival


def test_a_protected_branch_is_explained(hub):
    hub.protect()
    work = hub.clone()
    work.write("scoreboard.md", "new")
    with pytest.raises(MachineError, match="BOARD_DEPLOY_KEY"):
        publish_board(work.root, "main")
