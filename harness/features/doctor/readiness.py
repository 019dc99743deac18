"""This module finds what a repository still lacks before it can hold a contest on GitHub."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from harness import files, git
from harness.errors import GolfError
from harness.features.create.init import FIRST_KIND, FIRST_PUZZLE
from harness.features.create.new import example_of, examples
from harness.features.create.origin import PIN, folder_of, is_local, is_public, own_origin
from harness.features.create.scaffold import REQUIREMENTS, is_harness
from harness.features.create.workflows import OUTDATED, missing_workflows, outdated_workflows
from harness.puzzle.config import CONFIG_FILE
from harness.puzzle.documents import MOST_SETTINGS_MIB
from harness.puzzle.puzzle import STATEMENT_FILE
from harness.repository import CASES, Repository

_COMMIT = re.compile(r"@([0-9a-f]{7,64})(#|$)")


class Gap(Struct, frozen=True):
    """A gap is one thing that is not ready."""

    kind: Literal["maintainers", "pin", "workflow", "statement", "python"]
    path: str
    message: str


def gaps_in(repository: Repository, stand_in: str | None) -> list[Gap]:
    root = repository.root
    gaps = []
    if not repository.config.maintainers:
        cause = 'names no maintainer; put your GitHub name there, as maintainers = ["you"]'
        gaps.append(Gap("maintainers", CONFIG_FILE, cause))
    if stand_in:
        cause = f"names a Python that is not here, so no result is stored ({stand_in})"
        gaps.append(Gap("python", CONFIG_FILE, cause))
    outdated = outdated_workflows(root)
    if not is_harness(root):
        gaps += [Gap("pin", REQUIREMENTS, cause) for cause in _faults_of_pin(root, bool(outdated))]
    gaps += [Gap("workflow", path.as_posix(), OUTDATED) for path in outdated]
    if not outdated and (repository.config.auto_merge or repository.config.site):
        cause = "is missing, or is another tool's; `golf upgrade` writes the harness's"
        gaps += [Gap("workflow", path.as_posix(), cause) for path in missing_workflows(root)]
    for name in repository.puzzle_names:
        if _has_template_statement(root / CASES / name):
            cause = "is still the statement that `golf new` wrote; say what this puzzle asks"
            gaps.append(Gap("statement", f"{CASES}/{name}/{STATEMENT_FILE}", cause))
    return gaps


def _faults_of_pin(root: Path, has_old_workflows: bool) -> Iterator[str]:
    file = root / REQUIREMENTS
    if not file.exists():
        yield "is missing, so no workflow can install the harness; `golf init` adds what is missing"
        return
    line = PIN.search(_text(file))
    pinned = ""
    if line:
        pinned = "".join(line[0].partition("@")[2].split()[:1])
    if not is_public(pinned):
        yield (
            "names the harness by no public URL, so GitHub cannot install it; "
            "run `golf upgrade --harness git+https://HOST/OWNER/REPOSITORY@COMMIT`"
        )
    elif _is_stale(pinned, has_old_workflows):
        yield "is stale: it pins another harness than this one; `golf upgrade` moves the pin"


def _is_stale(pinned: str, has_old_workflows: bool) -> bool:
    """Tell whether a public pin is known to name another harness than the running one.

    Where neither git nor the URLs can tell, the pin is as old as the workflows written with it.
    """
    try:
        own = own_origin()
    except GolfError:
        return has_old_workflows
    commit, own_commit = _COMMIT.search(pinned), _COMMIT.search(own)
    if commit and own_commit:
        return not own_commit[1].startswith(commit[1])
    if commit and is_local(own):
        try:
            return git.commit_of(folder_of(own), commit[1]) != git.commit_of(folder_of(own), "HEAD")
        except GolfError:
            return has_old_workflows
    return pinned != own and has_old_workflows


def _has_template_statement(folder: Path) -> bool:
    file = files.find(folder, STATEMENT_FILE)
    if file is None:
        return False
    # The first puzzle is named after its task, so its statement is true while its cases stand.
    first_cases = example_of(FIRST_KIND).files["cases.toml"]
    if folder.name == FIRST_PUZZLE and first_cases in _text(folder / "cases.toml"):
        return False
    statement = _text(file)
    return any(example.task.strip() in statement for example in examples().values())


def _text(file: Path) -> str:
    if not file.exists():
        return ""
    return files.decode(file, files.read_bytes(file, MOST_SETTINGS_MIB))
