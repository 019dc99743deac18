from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import err, progress
from harness.cli.options import judging, open_repository
from harness.features.site.publishing import make_site
from harness.judge.judge import Options
from harness.text import visible


@judging
def command(
    options: Options,
    shards: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SHARD]...",
            help="Take the verdicts from these files, as `merge` does, and run no entry.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write it here, and not to site/."),
    ] = None,
) -> None:
    """Judge the entries, and write the site on which golfers play in a browser.

    It is static files, for GitHub Pages or any file server. Building it needs Node.js.

    Example: golf site -o public
    """
    written = make_site(open_repository(), options, folder, shards or [], progress)
    how = "`golf play` serves it."
    if folder:
        how = "Any file server can serve it."
    err.print(visible(f"The site is in {written}/. {how}"), soft_wrap=True)
