from contextlib import suppress
from typing import Annotated

import typer

from harness.cli.console import err, out, progress
from harness.cli.options import judging, open_repository
from harness.features.site.folder import DEFAULT_FOLDER
from harness.features.site.publishing import make_site
from harness.features.site.serving import HOST, USUAL_PORT, open_server
from harness.judge.judge import Options


@judging
def command(
    options: Options,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help=f"Listen here, not on {USUAL_PORT}; 0 takes any."
        ),
    ] = None,
) -> None:
    """Build the site, and serve it to a browser on this machine.

    Building it needs Node.js.

    Example: golf play --port 8080
    """
    repository = open_repository()
    with open_server(repository.root / DEFAULT_FOLDER, port) as server:
        make_site(repository, options, progress=progress)
        out.print(f"Play at http://{HOST}:{server.server_port}/", style="bold", soft_wrap=True)
        err.print("Ctrl+C stops it.", style="dim")
        with suppress(KeyboardInterrupt):
            server.serve_forever()
