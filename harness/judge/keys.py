"""This module makes cache keys, each of which also stands for the code that made its value."""

import hashlib
import os
from functools import cache
from pathlib import Path

import msgspec

_PACKAGE = Path(__file__).parent.parent
# No lower layer imports these, which the test of the layers ensures. A layer that is missing here
# only makes keys change more often than they must.
_UPPER_LAYERS = ("shorten", "board", "pages", "features", "cli")
_NOT_CODE = ("__pycache__", "node_modules")


def key_of(*parts: bytes | str, up_to: str = "judge") -> bytes:
    """Return a key for these parts, and for the harness's files but the layers above `up_to`."""
    return hashlib.sha256(msgspec.msgpack.encode([_digest_up_to(up_to), *parts])).digest()


@cache
def _digest_up_to(layer: str) -> bytes:
    left_out: tuple[str, ...] = _UPPER_LAYERS
    if layer != "judge":
        left_out = _UPPER_LAYERS[_UPPER_LAYERS.index(layer) + 1 :]
    items = [item for item in _listing(str(_PACKAGE)) if item.name not in left_out]
    return _digest_of_all(items)


def _digest_of_all(items: list[os.DirEntry[str]]) -> bytes:
    digest = hashlib.sha256()
    for item in items:
        digest.update(os.fsencode(item.name) + _digest_of(item.path, item.is_dir()))
    return digest.digest()


@cache
def _digest_of(path: str, is_folder: bool) -> bytes:
    if is_folder:
        return _digest_of_all(_listing(path))
    with open(path, "rb", buffering=0) as file:
        return hashlib.sha256(file.readall()).digest()


def _listing(folder: str) -> list[os.DirEntry[str]]:
    """List a folder's code. A name that starts with a dot is an editor's swap file or lock."""
    with os.scandir(folder) as found:
        items = [item for item in found if item.name[0] != "." and item.name not in _NOT_CODE]
    return sorted(items, key=lambda item: item.name)
