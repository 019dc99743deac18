"""A stamp is the last line of a workflow, and says which harness and template it came from.

It holds a digest of the template, not of the file. So an organiser may edit the file, and
nobody has to raise a number when a template changes.
"""

import hashlib
import re
from pathlib import Path

from msgspec import Struct

from harness import __version__

_STAMP = re.compile(r"# Written by golf (\S+) from (\S+) ([0-9a-f]+)\.")


class Stamp(Struct, frozen=True):
    version: str
    name: str
    """This is the template's file name."""
    digest: str

    @property
    def is_from_later_harness(self) -> bool:
        return _release(self.version) > _release(__version__)

    def serves_for(self, template: Path) -> bool:
        """Tell whether the stamped file came from this template, or from a later harness."""
        return self.digest == _digest(template) or self.is_from_later_harness


def is_workflow(path: Path) -> bool:
    """Tell whether a path in a repository is that of a workflow, or of an action that one uses."""
    return path.match(".github/workflows/*.yml") or path.match(".github/actions/*/action.yml")


def stamp_of(template: Path) -> str:
    origin = f"golf {__version__} from {template.name} {_digest(template)}"
    return f"\n# Written by {origin}. Keep this line: it tells the file's age.\n"


def stamp_in(text: str) -> Stamp | None:
    found = _STAMP.search(text)
    if found is None:
        return None
    return Stamp(*found.groups())


def _digest(template: Path) -> str:
    return hashlib.sha256(template.read_text(encoding="utf-8").encode()).hexdigest()[:8]


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
