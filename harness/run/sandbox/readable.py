"""Which files a runtime may read. Landlock only allows, so an exception splits a folder up."""

import os
from collections.abc import Collection, Iterable, Iterator
from glob import glob

from msgspec import Struct

# What any dynamically linked program needs. The general library folders also hold other
# programs and their packages, so of those only the libraries themselves are named.
SYSTEM = (
    "/etc/ld.so.cache",
    "/etc/ld-musl-*.path",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
    "/sys/devices/system/cpu/online",
    "/sys/devices/system/cpu/possible",
    "/lib*/*.so*",
    "/usr/lib*/*.so*",
    "/usr/local/lib*/*.so*",
    "/lib/*-linux-*",
    "/usr/lib/*-linux-*",
    "/usr/lib*/gconv",
    "/usr/lib*/locale",
    "/usr/share/zoneinfo",
)


class Grant(Struct, frozen=True):
    path: str
    names_only: bool = False


def grants(
    patterns: Iterable[str], private: Iterable[str], packages: Iterable[str] = ()
) -> set[Grant]:
    """All that the patterns match, less any `private` or `packages` folder within.

    The names in a folder above `packages` stay visible, since importing lists that folder.
    """
    listed = {os.path.realpath(path) for path in packages}
    hidden = {os.path.realpath(path) for path in private} | listed
    granted: set[Grant] = set()
    whole: tuple[str, ...] = ()
    for pattern in patterns:
        # Each rule slows every start, so nothing is named again inside a folder granted whole.
        folder, name = os.path.split(pattern)
        if f"{os.path.realpath(folder)}/".startswith(whole) and name.startswith("*."):
            continue
        for path in map(os.path.realpath, glob(pattern)):
            granted.update(_around(path, hidden, listed))
            if Grant(path) in granted and os.path.isdir(path):
                whole += (f"{path}/",)
    return granted


def _around(path: str, hidden: Collection[str], listed: Collection[str]) -> Iterator[Grant]:
    if path in hidden:
        return
    inside = [each for each in hidden if each.startswith(os.path.join(path, ""))]
    if not inside:
        yield Grant(path)
        return
    if all(each in listed for each in inside):
        yield Grant(path, names_only=True)
    for item in os.scandir(path):
        if not item.is_symlink():
            yield from _around(item.path, inside, listed)
        elif item.is_file():
            yield Grant(item.path)
