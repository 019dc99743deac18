import shlex
from typing import Annotated

import typer
from rich.text import Text

from harness.cli.console import out, table
from harness.cli.options import open_repository
from harness.features.create.new import example_of, examples, start_puzzle
from harness.puzzle.puzzle import CHECKER_FILE, REFERENCE_FILE, RULES_FILE, STATEMENT_FILE
from harness.text import visible

_PURPOSES = {
    STATEMENT_FILE: "the statement",
    "cases.toml": "the cases that every entry must pass",
    RULES_FILE: "the rules",
    REFERENCE_FILE: "a readable solution, or a generator of more cases, or both",
    CHECKER_FILE: "decides whether an output is right",
}


def command(
    name: Annotated[str, typer.Argument(metavar="PUZZLE", help="The name of its folder.")],
    kind: Annotated[
        str, typer.Option("--kind", metavar="KIND", help="Which kind of puzzle to start.")
    ] = "input",
) -> None:
    example, root = example_of(kind), open_repository().root
    written = start_puzzle(root, name, example)
    out.print(Text(f"Started {name}. For now its task is: {example.goal.lower()}.", "bold"))
    grid = table("", "")
    for path in written:
        grid.add_row(visible(str(path)), Text(_PURPOSES[path.name], "dim"))
    out.print(grid)
    out.print(
        "\nThis enters an answer:",
        f"  {example.saving_command(root, name)}",
        sep="\n",
        soft_wrap=True,
    )
    verify = f"golf verify {shlex.quote(name)}"
    out.print(Text.assemble("\nMake the files yours, then run ", (verify, "bold"), "."))


# `\b` keeps the lines of a paragraph apart.
command.__doc__ = "\n".join(
    [
        "Start a puzzle: write a small working one to edit.\n\n\b\nThe kinds:",
        *(f"  {kind:10} {example.purpose}" for kind, example in examples().items()),
        "\nExample: golf new roman-numerals --kind argv",
    ]
)
