"""`golf import course` brings the harness's own puzzles, without their entries."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from harness import files, writing
from harness.errors import GolfError, did_you_mean
from harness.features.create.draft import Draft, setting
from harness.features.create.origin import PROJECT
from harness.puzzle.config import CONFIG_FILE, load_config
from harness.repository import CASES, Repository

# A wheel carries a copy of the project's cases/ and golf.toml here.
_IN_WHEEL = Path(__file__).with_name("course_data")
_ORDER_REMARK = "# Puzzles are played in this order, and the rest follow by name.\n"


def read_course(wanted: Collection[str] = ()) -> Iterator[Draft]:
    """Yield the `wanted` puzzles of the course, or all of them."""
    course = Repository(_course_root())
    known = course.puzzle_names
    for name in wanted:
        if name not in known:
            advice = did_you_mean(name, known) or f"; it has {', '.join(known)}"
            raise GolfError(f"the course has no puzzle '{name}'{advice}")
    for puzzle in course.puzzles(wanted):
        contents: dict[str, str | bytes] = {}
        for file in sorted(puzzle.folder.rglob("*")):
            path = file.relative_to(puzzle.folder)
            if file.is_file() and not any(map(files.is_clutter, path.parts)):
                contents[path.as_posix()] = file.read_bytes()
        yield Draft(puzzle.name, contents)


def add_order(changes: writing.Transaction, puzzles: Collection[str]) -> bool:
    """Put the course's order of these puzzles in `golf.toml`, and tell whether that changed it.

    An order that the organiser has written or edited stays as it is.
    """
    file = files.find(changes.root, CONFIG_FILE)
    whole = load_config(_course_root()).order
    order = [name for name in whole if name in puzzles]
    if file is None or file.is_symlink() or len(order) < 2:
        return False
    text = file.read_bytes().decode("utf-8-sig")
    settings = tomllib.loads(text)
    lines = _order_lines(order, text)
    if "order" in settings:
        earlier = [name for name in whole if name in settings["order"]]
        changed = text.replace(_order_lines(earlier, text), lines)
    else:
        changed = _inserted(text, lines)
    # The place was found in the text, so only parsing can confirm that nothing else changed.
    with suppress(tomllib.TOMLDecodeError):
        if changed != text and tomllib.loads(changed) == settings | {"order": order}:
            changes.write(Path(file.name), changed.encode())
            return True
    return False


def _course_root() -> Path:
    if (_IN_WHEEL / CASES).is_dir():
        return _IN_WHEEL
    return PROJECT


def _order_lines(order: list[str], config: str) -> str:
    return f"{_ORDER_REMARK}{setting('order', order)}\n".replace("\n", _line_end(config))


def _inserted(config: str, lines: str) -> str:
    """Add a setting at the end, or at the top if a table would otherwise take it in."""
    if any(line.lstrip().startswith("[") for line in config.splitlines()):
        return lines + _line_end(config) + config
    return config + _line_end(config) + lines


def _line_end(text: str) -> str:
    if "\r\n" in text:
        return "\r\n"
    return "\n"
