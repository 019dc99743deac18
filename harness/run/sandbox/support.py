"""What this kernel offers. `harness.run.self_test` then checks that it really holds."""

import os
import sys

from msgspec import Struct

from harness.errors import GolfError
from harness.run.sandbox.seccomp import ARCHITECTURES

LANDLOCK_CAP = "GOLF_LANDLOCK_ABI"


class Support(Struct, frozen=True):
    landlock: int = 0
    """The ABI version in use; 0 for none."""
    seccomp: bool = False
    lack: str | None = None
    """Why entries cannot be confined; None when they can."""

    @property
    def is_sandbox(self) -> bool:
        return self.lack is None


def detect() -> Support:
    if sys.platform != "linux":
        return Support(lack="confinement needs Linux")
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
    return Support(abi, seccomp=True, lack=None if abi else f"{LANDLOCK_CAP}=0 turns Landlock off")
