"""This module is the `golf` command: it finds the subcommand, and words how that ends."""

import os
import signal
import sys
from collections import Counter
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from harness import __version__
from harness.cli.console import notify, show_error
from harness.errors import FileError, GolfError, MachineError, did_you_mean, nearest
from harness.notices import Listener, log

# Each is the `command` of its module in `commands/`.
_COMMANDS = {
    "For golfers": ["list", "check", "score", "play", "count", "hunt", "pack", "post", "seal"],
    "For puzzle authors": ["new", "import", "verify"],
    "For organisers": ["init", "round", "review", "merge", "site", "upgrade", "doctor", "github"],
}
_HELP = ["-h", "--help"]
_INTERRUPTED = 130


def main() -> None:
    log.addHandler(Listener(notify))
    try:
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, signal.default_int_handler)
        arguments = _with_help_last(sys.argv[1:])
        _build(arguments)(arguments, prog_name="golf")
    except BlockingIOError as error:
        _fail_for_want_of(f"cannot start a process: {error.strerror}")
    except GolfError as error:
        show_error(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        show_error(str(error))
        sys.exit(MachineError.exit_code)
    except MemoryError:
        _fail_for_want_of("out of memory")
    except RuntimeError as error:
        if "can't start new thread" not in str(error):  # CPython has no class for this fault.
            raise
        _fail_for_want_of(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _fail_for_want_of(cause: str) -> None:
    from harness.run.limits import suspects

    show_error(cause + suspects())
    sys.exit(MachineError.exit_code)


def _command_position(arguments: list[str]) -> int:
    if arguments[:1] == ["-C"]:
        return 2
    return 0


def _with_help_last(arguments: list[str]) -> list[str]:
    """Read `golf --help check` and `golf help check` as `golf check --help`."""
    at = _command_position(arguments)
    if at < len(arguments) and arguments[at] in ("help", *_HELP):
        return [*arguments[:at], *arguments[at + 1 :], "--help"]
    return arguments


def _build(arguments: list[str]) -> typer.Typer:
    """Build the command line. Only the command that is asked for is imported, to start fast."""
    app = typer.Typer(
        cls=_Golf,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        suggest_commands=False,
        context_settings={"help_option_names": _HELP},
    )
    app.callback()(_golf)
    names = [name for group in _COMMANDS.values() for name in group]
    at = _command_position(arguments)
    if at < len(arguments) and arguments[at] in names:
        names = [arguments[at]]
    for name in names:
        module = f"harness.cli.commands.{name}"
        if iskeyword(name):
            module += "_"
        command = import_module(module).command
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                subcommand.cls = _Command
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=_Command)(command)
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"golf {__version__}")
        raise typer.Exit


def _golf(
    folder: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Judge, count and rank code golf entries.

    Example: golf check solutions/remind/you.py
    """
    if folder:
        try:
            os.chdir(folder)
        except OSError as error:
            raise FileError(folder, f"cannot be entered: {error.strerror}") from error


class _Golf(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_options(self, ctx, args)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}{did_you_mean(args[0], self.commands) or '.'}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in _COMMANDS.items():
            with formatter.section(heading):
                rows = [(name, self.commands[name].get_short_help_str(80)) for name in names]
                formatter.write_dl(rows)


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _check_options(self, ctx, args)
        return super().parse_args(ctx, args)


def _check_options(command: TyperCommand | TyperGroup, ctx: Any, args: list[str]) -> None:
    """Note a repeated option, and offer only a near name for a wrong one. Typer does neither."""
    try:
        values, _, given = command.make_parser(ctx).parse_args(args.copy())
    except typer.TyperException as error:
        if offered := getattr(error, "possibilities", None):
            bare = {name.lstrip("-"): name for name in offered}
            near = nearest(vars(error)["option_name"].lstrip("-"), bare)
            vars(error)["possibilities"] = [bare[name] for name in bare if name == near]
        raise
    for option, times in Counter(given).items():
        takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
        if times > 1 and takes_one and not ctx.resilient_parsing:
            last = values[option.name or ""]
            log.warning(f"{option.opts[0]} is given {times} times; only the last, {last}, is used.")
