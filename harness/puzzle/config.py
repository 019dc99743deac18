"""`golf.toml` holds the repository's settings, and the defaults of its puzzles' rules."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, to_builtins

from harness import files
from harness.errors import FileError, did_you_mean
from harness.language import BUILT_IN, PYTHON, Language
from harness.notices import log
from harness.puzzle.documents import convert, read_settings
from harness.puzzle.rules import Rules, override

CONFIG_FILE = "golf.toml"

Points = Literal["relative", "championship"]
Copies = Literal["no-points", "count"]
Site = bool | Literal["public"]


class Config(Struct, frozen=True):
    defaults: Rules = Rules()
    python: str | None = None
    maintainers: tuple[str, ...] = ()
    points: Points = "relative"
    standings: tuple[str, ...] = (PYTHON,)
    languages: dict[str, Language] = field(default_factory=BUILT_IN.copy)
    name: str | None = None
    """This is the board's heading."""
    copies: Copies = "no-points"
    order: tuple[str, ...] = ()
    """These puzzles are played first, in this order. The rest follow by name."""
    auto_merge: bool = False
    site: Site = False
    repository: str | None = None
    """The site sends entries to this address on GitHub."""


class _WrittenConfig(Rules, frozen=True):
    """These are the file's keys, where the settings stand beside the default rules."""

    python: Annotated[str, Meta(pattern=r"^3\.([89]|\d\d)(\.\d+)?$")] | None = None
    maintainers: tuple[str, ...] = ()
    points: Points = "relative"
    standings: tuple[str, ...] = (PYTHON,)
    languages: dict[str, dict[str, Any]] = field(default_factory=dict)
    name: str | None = None
    copies: Copies = "no-points"
    order: tuple[str, ...] = ()
    auto_merge: bool = False
    site: Site = False
    repository: Annotated[str, Meta(pattern=r"^https://[^/@\s]+/[\w.-]+/[\w.-]+/?$")] | None = None


def load_config(root: Path) -> Config:
    path = files.find(root, CONFIG_FILE)
    for ending in ("txt", "toml"):  # Windows hides the last extension, so people add another.
        if stray := files.find(root, f"golf.toml.{ending}"):
            if path is None:
                raise FileError(stray, f"is not read; rename it to {CONFIG_FILE}")
            log.warning(f"{stray} is not read; the settings file is named {CONFIG_FILE}.")
    if path is None:
        return Config()
    table = read_settings(path)
    if isinstance(table.get("python"), float):
        raise FileError(
            path, 'python: write the version in quotes, as "3.10"; unquoted that is 3.1'
        )
    written = convert(path, table, _WrittenConfig)
    if written.title is not None:
        log.warning(
            f"{path}: `title` is every puzzle's default title; `name` sets the board's heading."
        )
    languages = _languages(path, written.languages)
    for name in written.standings:
        if name not in languages:
            raise FileError(
                path, f"standings: unknown language '{name}'{did_you_mean(name, languages)}"
            )
    rules = {key: value for key, value in table.items() if key in Rules.__struct_fields__}
    return Config(
        defaults=override(Rules(), path, rules, languages),
        python=written.python,
        maintainers=written.maintainers,
        points=written.points,
        standings=written.standings,
        languages=languages,
        name=written.name,
        copies=written.copies,
        order=written.order,
        auto_merge=written.auto_merge,
        site=written.site,
        repository=written.repository,
    )


def _languages(path: Path, rows: dict[str, dict[str, Any]]) -> dict[str, Language]:
    """Return the built-in languages, with the file's rows added or laid over them."""
    languages = BUILT_IN.copy()
    for name, row in rows.items():
        known = {"title": name}
        if name in languages:
            known = to_builtins(languages[name])
        try:
            languages[name] = convert(path, known | row | {"name": name}, Language)
        except FileError as error:
            raise FileError(path, f"languages.{name}: {error.cause}") from error
        if cause := _fault_of_row(row, languages[name], languages):
            raise FileError(path, f"languages.{name}: {cause}")
    return languages


def _fault_of_row(
    row: dict[str, Any], language: Language, languages: dict[str, Language]
) -> str | None:
    if language.name == PYTHON and row.keys() - {"reads"}:
        return 'only `reads` can be changed; `python = "3.12"` picks the interpreter'
    if not re.fullmatch(r"[a-z][a-z0-9_+-]*", language.name):
        return "a language's name is lower-case letters, digits, _, + and -"
    if not any("{entry}" in word for word in language.command):
        return "command must name the file to run as {entry}"
    rivals = [each.name for each in languages.values() if each.extension == language.extension]
    if len(rivals) > 1:
        return f"{' and '.join(rivals)} both have the extension {language.extension}"
    return None
