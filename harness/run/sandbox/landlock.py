"""This module makes Landlock rulesets, which say what an entry may read and change."""

import ctypes
import errno
import os
import re
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from harness.run.sandbox.readable import Grant

_CREATE_RULESET, _ADD_RULE = 444, 445
_ASK_FOR_VERSION = 1
_PATH_BENEATH = 1
_PR_GET_SECCOMP, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 21, 22, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_REG = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_SYM, _REFER, _TRUNCATE = 1 << 12, 1 << 13, 1 << 14
_FILE_RIGHTS_IN = {1: 13, 2: 14, 3: 15, 4: 15}  # An older ABI version knows only this many.
_BIND_AND_CONNECT = _SOCKETS_AND_SIGNALS = 0b11

_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = _READ_FILE | _WRITE_FILE | _TRUNCATE
_WORK = _WRITE | _READ_DIR | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_SYM | _REFER

_libc = ctypes.CDLL(None, use_errno=True)


def version() -> int:
    """Return the kernel's Landlock ABI version, or raise an OSError that says why it has none."""
    abi = _syscall(_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)
    if abi > 0:
        return abi
    code, release = ctypes.get_errno(), os.uname().release
    blocked = "a seccomp filter, such as a container's, blocks Landlock"
    if tuple(map(int, re.findall(r"\d+", release)[:2])) < (5, 13):
        raise OSError(f"Linux {release} is too old for Landlock, which came with 5.13")
    if code == errno.EOPNOTSUPP:
        raise OSError("Landlock is switched off; add it to the kernel's `lsm=` boot parameter")
    if code != errno.ENOSYS:
        raise OSError(f"{blocked}; allow its three system calls")
    # A filter may give the very answer of a kernel that lacks the call.
    is_filtered = _libc.prctl(*map(ctypes.c_ulong, (_PR_GET_SECCOMP, 0, 0, 0, 0))) > 0
    unbuilt = "this kernel was built without Landlock"
    if is_filtered:
        raise OSError(f"{blocked}, or {unbuilt}")
    raise OSError(unbuilt)


def has_seccomp() -> bool:
    """Offer the kernel a filter at a null address: only one that takes filters says EFAULT."""
    _libc.prctl(*map(ctypes.c_ulong, (_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, 0, 0, 0)))
    return ctypes.get_errno() == errno.EFAULT


def ruleset(abi: int, grants: Iterable[Grant], folder: Path) -> int:
    """Make a ruleset that denies all that this ABI version can, but for the grants and folder."""
    file_rights = (1 << _FILE_RIGHTS_IN.get(abi, 16)) - 1
    network_rights = scopes = 0
    if abi >= 4:
        network_rights = _BIND_AND_CONNECT
    if abi >= 6:
        scopes = _SOCKETS_AND_SIGNALS
    handled = struct.pack("QQQ", file_rights, network_rights, scopes)
    fd = _checked(_syscall(_CREATE_RULESET, handled, len(handled), 0))
    try:
        _allow(fd, str(folder), _WORK & file_rights)
        _allow(fd, os.devnull, _WRITE & file_rights)
        for grant in grants:
            rights = _READ
            if grant.names_only:
                rights = _READ_DIR
            # It may be a dangling link, or nothing that this user could read anyway.
            with suppress(FileNotFoundError, PermissionError):
                _allow(fd, grant.path, rights)
    except OSError:
        os.close(fd)
        raise
    return fd


def _allow(ruleset: int, path: str, rights: int) -> None:
    fd = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(fd).st_mode):
            rights &= _EXECUTE | _WRITE
        _checked(_syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, fd), 0))
    finally:
        os.close(fd)


def _syscall(*arguments: int | bytes) -> int:
    return int(_libc.syscall(*map(_as_word, arguments)))


def _as_word(argument: int | bytes) -> ctypes.c_long | bytes:
    if isinstance(argument, int):
        return ctypes.c_long(argument)
    return argument


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
