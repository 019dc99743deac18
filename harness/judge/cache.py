"""The cache lies outside the repository, so that no pull request can supply a verdict."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from harness.notices import log

MOST_MIB = 128
FILE_NAME = "verdicts.sqlite3"
FOLDER_VARIABLE = "GOLF_CACHE_DIR"

_PATIENCE_SECONDS = 10
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")

T = TypeVar("T")


def cache_path() -> Path | None:
    """Return the path of the cache's file, or None for a user who has no home."""
    try:
        folder = os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_dir("golf-harness")
    except RuntimeError:
        log.warning(f"There is no home folder to keep verdicts in; {FOLDER_VARIABLE} names one.")
        return None
    return Path(folder, FILE_NAME)


def today() -> int:
    return int(time.time() // 86_400)


class Cache:
    """A cache never fails a run. A damaged one is rebuilt, and an unusable one is left alone."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._today = today()
        self._was_rebuilt = False

    def get(self, key: bytes, shape: type[T]) -> T | None:
        for value, day in self._query("SELECT value, day FROM kept WHERE key = ?", [key]):
            if day != self._today:
                self._query("UPDATE kept SET day = ? WHERE key = ?", [self._today, key])
            # The checksum notices damage that SQLite misses, and the key notices a misplaced value.
            with suppress(zlib.error, TypeError, ValueError):
                data = zlib.decompress(value)
                if data.startswith(key):
                    return msgspec.json.decode(data[len(key) :], type=shape)
        return None

    def put(self, key: bytes, value: object) -> None:
        data = zlib.compress(key + msgspec.json.encode(value), 1)
        self._query("REPLACE INTO kept VALUES (?, ?, ?)", [key, data, self._today])

    def absorb(self, other: Path) -> None:
        """Take in another cache's verdicts. A missing or damaged one adds nothing."""
        address = f"{other.absolute().as_uri()}?mode=rw"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as source:
            for row in source.execute("SELECT key, value, day FROM kept"):
                self._query("REPLACE INTO kept VALUES (?, ?, ?)", row)

    def close(self) -> None:
        if self._connection:
            while self._bytes_in_use() > MOST_MIB << 20:
                self._query(
                    "DELETE FROM kept WHERE rowid IN (SELECT rowid FROM kept ORDER BY day, rowid"
                    " LIMIT (SELECT count(*) / 4 + 1 FROM kept))"
                )
        with self._lock:
            self._disconnect()
            self._path = None

    def _bytes_in_use(self) -> int:
        rows = self._query(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return sum(size for (size,) in rows)

    def _query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self._lock:
            while self._path:
                try:
                    self._connection = self._connection or _connect(self._path)
                    return self._connection.execute(statement, values).fetchall()
                except (sqlite3.Error, OSError) as error:
                    self._disconnect()
                    self._recover(self._path, error)
            return []

    def _recover(self, path: Path, error: Exception) -> None:
        is_damage = getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)
        if is_damage and not self._was_rebuilt:
            self._was_rebuilt = True
            log.warning(f"The cache at {path} was damaged, and is being rebuilt.")
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):
                    os.unlink(f"{path}{suffix}")
        else:
            log.warning(f"The cache at {path} cannot be used ({error}); judging without it.")
            self._path = None

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def cached(cache: Cache | None, key: bytes, shape: type[T], make: Callable[[], T]) -> T:
    """Return what the cache has under this key. If it has nothing, make the value and keep it."""
    if cache is None:
        return make()
    value = cache.get(key, shape)
    if value is None:
        value = make()
        cache.put(key, value)
    return value


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    connection = sqlite3.connect(
        path, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        # Of two runs that create the file at once, one is refused this without a wait. The mode
        # belongs to the file, so the other sets it for both.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB, day INTEGER)"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection
