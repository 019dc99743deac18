"""This module says which files a runtime may read, for Landlock and for Seatbelt alike."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from glob import glob

from msgspec import Struct

# Any dynamically linked program needs these. The general library folders also hold other
# programs and their packages, so of those only the libraries themselves are named.
LINUX_SYSTEM = (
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
MACOS_SYSTEM = (
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
    "/usr/lib",
    "/usr/share/icu",
    "/usr/share/locale",
    "/usr/share/zoneinfo*",
    "/private/var/db/timezone",
    "/private/etc/apache2/mime.types",  # `mimetypes` crashes if it can see but not read this.
    "/System/Library",
    "/Library/Apple/usr/libexec/oah",  # This is Rosetta.
)


class Grant(Struct, frozen=True):
    path: str
    names_only: bool = False


class Readable:
    """This is all that some glob patterns match, less any private or package folder within."""

    def __init__(
        self, patterns: Iterable[str], private: Iterable[str], packages: Iterable[str] = ()
    ) -> None:
        self._patterns = list(patterns)
        self._packages = {os.path.realpath(path) for path in packages}
        self.hidden = {os.path.realpath(path) for path in private} | self._packages

    @cached_property
    def matches(self) -> set[str]:
        """Return the real paths that the patterns match, with `hidden` still inside them."""
        return {os.path.realpath(path) for pattern in self._patterns for path in glob(pattern)}

    @cached_property
    def grants(self) -> set[Grant]:
        """Return rules for Landlock. It only allows, so an exception splits a folder up."""
        granted: set[Grant] = set()
        whole: tuple[str, ...] = ()
        for pattern in self._patterns:
            # Each rule slows every start, so nothing is named again inside a folder granted whole.
            folder, name = os.path.split(pattern)
            if name.startswith("*.") and f"{os.path.realpath(folder)}/".startswith(whole):
                continue
            for path in map(os.path.realpath, glob(pattern)):
                granted.update(self._around(path, self.hidden))
                if Grant(path) in granted and os.path.isdir(path):
                    whole += (f"{path}/",)
        return granted

    def _around(self, path: str, hidden: Collection[str]) -> Iterator[Grant]:
        """Grant all of a path but what is hidden in it."""
        if path in hidden:
            return
        inside = [each for each in hidden if each.startswith(os.path.join(path, ""))]
        if not inside:
            yield Grant(path)
            return
        if self._packages.issuperset(inside):
            yield Grant(path, names_only=True)  # Importing lists the folder above the packages.
        for item in os.scandir(path):
            if not item.is_symlink():
                yield from self._around(item.path, inside)
            elif item.is_file():
                yield Grant(item.path)
