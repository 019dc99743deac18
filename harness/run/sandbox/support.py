"""This module finds what this kernel offers. `harness.run.self_test` checks that it holds."""

import os
import sys

from msgspec import Struct

from harness.errors import GolfError
from harness.run.sandbox.seccomp import ARCHITECTURES

LANDLOCK_CAP = "GOLF_LANDLOCK_ABI"


class Support(Struct, frozen=True):
    landlock: int = 0
    """This ABI version is in use; 0 means none."""
    seccomp: bool = False
    lack: str | None = None
    """This says why entries cannot be confined, and is None when they can."""
    sandbox_exec: str = ""
    """On macOS this program confines each run."""

    @property
    def is_sandbox(self) -> bool:
        return self.lack is None

    @property
    def can_fork(self) -> bool:
        """Tell whether the fast engine may run, which needs a fork to confine itself."""
        return bool(self.landlock)


def detect(python: str | None = None) -> Support:
    """Find how entries can be confined. `python` is their interpreter, if not the harness's."""
    if sys.platform == "linux":
        return _on_linux()
    if sys.platform == "darwin":
        from harness.run.sandbox.seatbelt import SANDBOX_EXEC
        from harness.run.self_test import try_sandbox_exec

        return try_sandbox_exec(SANDBOX_EXEC, python)
    return Support(lack="confinement needs Linux or macOS")


def _on_linux() -> Support:
    if os.uname().machine not in ARCHITECTURES or sys.maxsize < 1 << 32:
        return Support(lack="confinement needs a 64-bit Python on x86-64 or AArch64")
    try:
        from harness.run.sandbox import landlock
    except ImportError:
        return Support(lack="this Python was built without ctypes")
    if not landlock.has_seccomp():
        return Support(lack="this kernel has no seccomp filters, or a container blocks them")
    cap = os.environ.get(LANDLOCK_CAP) or "999"
    if not cap.isdecimal():
        raise GolfError(f"{LANDLOCK_CAP} must be a whole number, not '{cap}'")
    try:
        abi = min(landlock.version(), int(cap))
    except OSError as error:
        return Support(seccomp=True, lack=str(error))
    if abi == 0:
        return Support(seccomp=True, lack=f"{LANDLOCK_CAP}=0 turns Landlock off")
    return Support(landlock=abi, seccomp=True)
