"""This module says which verdicts the cache keeps, and for how long they stand."""

import os

from msgspec import Struct

from harness.judge.cache import Cache, cache_path, today
from harness.judge.result import Judgement

# A busy machine can make a right entry slow, so one session's word is not enough.
_SESSIONS_TO_AGREE = 2
_DAYS_FOR_A_TIMEOUT = 7


class _Kept(Struct, frozen=True):
    judgement: Judgement
    day: int = 0
    sessions: tuple[str, ...] = ()
    """The entry ran out of time in these sessions, of which the latest comes last."""


class Verdicts:
    """This reads and writes the cached verdicts for one session."""

    def __init__(self, is_enabled: bool) -> None:
        self._is_enabled = is_enabled
        self._session = os.urandom(8).hex()
        path = cache_path()
        if not is_enabled and path and not os.path.exists(path):
            path = None
        self._store = Cache(path)

    @property
    def cache(self) -> Cache:
        """Return the cache for other values, which keeps nothing under `--no-cache`."""
        if self._is_enabled:
            return self._store
        return Cache(None)

    def recall(self, key: bytes, retries_timeout: bool) -> Judgement | None:
        kept = self.cache.get(key, _Kept)
        if kept is None:
            return None
        if not kept.judgement.ran_out_of_time or self._session in kept.sessions:
            return kept.judgement
        is_agreed = len(kept.sessions) >= _SESSIONS_TO_AGREE
        if is_agreed and not retries_timeout and today() - kept.day < _DAYS_FOR_A_TIMEOUT:
            return kept.judgement
        return None

    def keep(self, key: bytes, judgement: Judgement) -> None:
        """Keep a verdict, unless the machine or the puzzle may be to blame for it.

        Under `--no-cache`, only a pass is kept, and only in the place of a timeout.
        """
        if judgement.is_doubtful or judgement.verdict in ("skipped", "unjudged"):
            return
        if not self._is_enabled:
            if judgement.verdict == "pass" and self._slow_sessions(key):
                self._store.put(key, _Kept(judgement))
        elif not judgement.ran_out_of_time:
            self._store.put(key, _Kept(judgement))
        elif not self._has_passed(key):
            # Two entries may share a source, and their session still counts only once.
            others = [each for each in self._slow_sessions(key) if each != self._session]
            sessions = (*others, self._session)[-_SESSIONS_TO_AGREE:]
            self._store.put(key, _Kept(judgement, today(), sessions))

    def close(self) -> None:
        self._store.close()

    def _slow_sessions(self, key: bytes) -> tuple[str, ...]:
        kept = self._store.get(key, _Kept)
        if kept is None:
            return ()
        return kept.sessions

    def _has_passed(self, key: bytes) -> bool:
        """Tell whether another session has passed the entry meanwhile."""
        kept = self._store.get(key, _Kept)
        return kept is not None and kept.judgement.verdict == "pass"
