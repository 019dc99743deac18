"""The files of a new repository come from `templates/`, with a few fields filled in."""

import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.features.create.draft import filled, setting, title_of
from harness.features.create.origin import DISTRIBUTION
from harness.features.create.stamps import is_workflow, stamp_of
from harness.text import visible

TEMPLATES = Path(__file__).with_name("templates")
REQUIREMENTS = "golf-requirements.txt"

# Under their real names, these files would act on the harness's own repository and wheel.
_DOT = "dot-"


class Choices(Struct, frozen=True):
    """These are the settings that an organiser may ask `init` to put in `golf.toml`."""

    maintainers: Sequence[str] = ()
    auto_merge: bool = False
    site: bool = False


def templates() -> dict[Path, Path]:
    """Return each template, by the path that it gets in a repository."""
    found = {}
    for file in sorted(TEMPLATES.rglob("*")):
        parts = file.relative_to(TEMPLATES).parts
        if file.is_file() and not any(map(files.is_clutter, parts)):
            found[Path(*map(_real_name, parts))] = file
    return found


def scaffold(root: Path, origin: str, choices: Choices) -> dict[Path, str]:
    """Return the text of each file of a new repository, by its path."""
    fields = {
        "name": setting("name", title_of(visible(root.resolve().name)) or "Code golf"),
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "maintainers": setting("maintainers", list(choices.maintainers)),
        "merge": _switch("auto_merge", choices.auto_merge),
        "site": _switch("site", choices.site),
        "requirement": f"{DISTRIBUTION} @ {origin}",
    }
    texts = {}
    for path, template in templates().items():
        texts[path] = filled(template, **fields)
        if is_workflow(path):
            texts[path] += stamp_of(template)
    return texts


def is_harness(root: Path) -> bool:
    """Tell whether this is a clone of the harness, whose workflows come with its code."""
    return (root / "harness/features/create/templates").is_dir()


def _real_name(name: str) -> str:
    if name.startswith(_DOT):
        return "." + name.removeprefix(_DOT)
    return name


def _switch(key: str, is_on: bool) -> str:
    if is_on:
        return f"{key} = true"
    return f"# {key} = true"
