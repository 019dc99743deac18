"""This module tells which of a repository's workflows are older than the harness."""

from pathlib import Path

from harness.features.create.scaffold import is_harness, templates
from harness.features.create.stamps import is_workflow, stamp_in

OUTDATED = "is older than this harness; run `golf upgrade`, and commit what it changes"

# The first releases wrote this workflow, without a stamp, and no template replaces it by name.
_UNSTAMPED = Path(".github/workflows/comment.yml")


def outdated_workflows(root: Path) -> list[Path]:
    """Return the workflows that `golf upgrade` must replace or remove, by path from the root."""
    if is_harness(root):
        return []
    outdated = []
    for path, template in templates().items():
        if is_workflow(path) and _is_outdated(_text(root / path), template):
            outdated.append(path)
    return outdated + retired_workflows(root)


def missing_workflows(root: Path) -> list[Path]:
    """Return the harness's workflows that the repository lacks, by path from the root."""
    return [path for path in templates() if is_workflow(path) and not _is_ours(_text(root / path))]


def retired_workflows(root: Path) -> list[Path]:
    """Return the workflows that an earlier `init` wrote, and that this one no longer would."""
    retired = []
    current = templates()
    for file in sorted(root.glob(".github/workflows/*.yml")):
        path = file.relative_to(root)
        if path not in current and _is_from_earlier_init(path, _text(file)):
            retired.append(path)
    return retired


def _is_from_earlier_init(path: Path, text: str) -> bool:
    stamp = stamp_in(text)
    if stamp is None:
        return path == _UNSTAMPED and "golf github comment" in text
    # Under another name, it is the organiser's own copy of one of ours.
    return stamp.name == path.name and not stamp.is_from_later_harness


def _is_ours(text: str) -> bool:
    """Tell a workflow of the harness's from a missing file, and from another tool's."""
    return "golf" in text


def _is_outdated(text: str, template: Path) -> bool:
    if not _is_ours(text):
        return False
    stamp = stamp_in(text)
    if stamp:
        return not stamp.serves_for(template)
    return template.read_text(encoding="utf-8") not in text


def _text(file: Path) -> str:
    if not file.is_file():
        return ""
    return file.read_text(encoding="utf-8", errors="replace")
