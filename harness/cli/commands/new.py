from typing import Annotated

import typer
from rich.text import Text

from harness.cli.console import out, table
from harness.cli.options import open_repository
from harness.create.scaffold import scaffold_puzzle
from harness.repository import SOLUTIONS
from harness.text import visible

_PURPOSES = {
    "README.md": "the statement",
    "cases.toml": "the cases that every entry must pass",
    "puzzle.toml": "the rules",
    "reference.py": "a readable solution, and a generator of more cases",
}


def command(
    name: Annotated[str, typer.Argument(metavar="PUZZLE", help="The name of its folder.")],
) -> None:
    """Start a puzzle: write a small working one to edit.

    Example: golf new roman-numerals
    """
    root = open_repository().root
    written = scaffold_puzzle(root, name)
    entries = root / SOLUTIONS / name
    entries.mkdir(parents=True, exist_ok=True)
    grid = table("", "", title=f"Started {name}. For now it asks to reverse the words of a line.")
    grid.show_header = False
    for path in written:
        grid.add_row(visible(str(path)), Text(_PURPOSES[path.name], "dim"))
    out.print(grid)
    out.print(Text.assemble("\nMake these yours, then run ", (f"golf verify {name}", "bold"), "."))
    out.print(f"Entries go in {visible(str(entries))}/.")
