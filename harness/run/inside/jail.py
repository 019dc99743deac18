"""A process confines itself by these system calls. The harness supplies the policy."""

import ctypes
import os
import struct

_PR_SET_SECCOMP = 22
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_LANDLOCK_ADD_RULE = 445
_LANDLOCK_RESTRICT_SELF = 446
_LANDLOCK_PATH_BENEATH = 1
_READ_FILES_AND_FOLDERS = 0b1100

_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl
_syscall = _libc.syscall
# Both are variadic, and the kernel reads every argument as a full word.
_prctl.argtypes = _syscall.argtypes = [ctypes.c_void_p] * 5


class Filter:
    """This lays a seccomp program out ahead of time, so that a fork has little to do."""

    def __init__(self, program: bytes, own_pid_at: "int | None" = None) -> None:
        self._code = ctypes.create_string_buffer(program)
        self._header = struct.pack("HP", len(program) // 8, ctypes.addressof(self._code))
        self._words = memoryview(self._code).cast("B")[: len(program)].cast("I")
        self._own_pid_at = own_pid_at

    def install(self) -> None:
        if self._own_pid_at is not None:
            self._words[self._own_pid_at // 4] = os.getpid()
        _check("seccomp", _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._header, 0, 0))


def drop_privileges() -> None:
    """Give up root's capabilities. With no new privileges, `exec` cannot win them back."""
    _check("no_new_privs", _prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    _check("capset", _libc.capset(header, bytes(24)))


def enter_landlock(ruleset: int, reads_own_proc: bool = False) -> None:
    if reads_own_proc:  # That folder exists only once the process does.
        rule = struct.pack("=Qi", _READ_FILES_AND_FOLDERS, os.open("/proc/self", os.O_PATH))
        _check("Landlock", _syscall(_LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, rule, 0))
    _check("Landlock", _syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0, 0))
    os.close(ruleset)


def _check(what: str, result: int) -> None:
    if result:
        code = ctypes.get_errno()
        raise OSError(code, f"{what}: {os.strerror(code)}")
