import typer
from rich.text import Text

from harness import __version__
from harness.cli.commands.init import HarnessOption, show_paths
from harness.cli.console import out
from harness.cli.options import open_repository
from harness.features.create.scaffold import REQUIREMENTS
from harness.features.create.upgrade import upgrade
from harness.text import visible


def command(harness: HarnessOption = None) -> None:
    """Bring the workflows, the Makefile and the pin up to this harness.

    Puzzles, entries, golf.toml and README.md stay as they are. Nothing is committed.

    Example: golf upgrade
    """
    done = upgrade(open_repository().root, harness)
    if not (done.written or done.removed):
        out.print(f"Everything is up to date with golf {__version__}.")
        raise typer.Exit
    show_paths("wrote  ", "green", done.written)
    show_paths("removed", "yellow", done.removed)
    pin = f"\n{REQUIREMENTS} installs the harness from {visible(done.origin)}"
    out.print(pin, soft_wrap=True)
    out.print(Text("\nRead `git diff`, put back any edit of your own, and commit.", "bold"))
