"""The `golf` command."""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.console import notify, show_error
from harness.errors import FileError, GolfError, MachineError
from harness.notices import Listener, log

_INTERRUPTED = 130
_ORDER = "score check count hunt pack post review new init verify import merge doctor github"


def main() -> None:
    _insist_on_utf8()
    log.addHandler(Listener(notify))
    try:
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, signal.default_int_handler)
        _build(sys.argv[1:])(prog_name="golf")
    except (GolfError, OSError) as error:
        show_error(str(error))
        sys.exit((error if isinstance(error, GolfError) else MachineError).exit_code)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _build(arguments: list[str]) -> typer.Typer:
    """Only the command that is asked for is imported, so that each starts fast."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_golf)
    folder = Path(__file__).with_name("commands")
    modules = {file.stem.rstrip("_"): file.stem for file in folder.glob("[a-z]*.py")}
    names = sorted(modules, key=lambda name: f"{_ORDER} {name}".split().index(name))
    for name in [name for name in names if name in arguments] or names:
        command = import_module(f"harness.cli.commands.{modules[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _golf(
    folder: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")
    ] = None,
) -> None:
    """Judge, count and rank code golf entries.

    Example: golf check solutions/remind/you.py
    """
    if folder:
        try:
            os.chdir(folder)
        except OSError as error:
            raise FileError(folder, f"cannot be entered: {error.strerror}") from error


def _insist_on_utf8() -> None:
    """File names, arguments and output mean the same under every locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
