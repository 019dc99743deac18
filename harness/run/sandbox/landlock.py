"""Landlock rulesets: which files an entry may read, and the one folder it may change."""

import ctypes
import errno
import os
import re
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

from harness.run.sandbox.readable import Grant

_CREATE_RULESET, _ADD_RULE = 444, 445
_ASK_FOR_VERSION = 1
_PATH_BENEATH = 1
_PR_GET_SECCOMP, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 21, 22, 2

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_REG = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_SYM, _REFER, _TRUNCATE = 1 << 12, 1 << 13, 1 << 14

_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = _READ_FILE | _WRITE_FILE | _TRUNCATE
_WORK = _WRITE | _READ_DIR | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_SYM | _REFER

_libc = ctypes.CDLL(None, use_errno=True)


def version() -> int:
    """The kernel's Landlock ABI version. Raises OSError, whose text says why there is none."""
    if (abi := _syscall(_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)) > 0:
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
    raise OSError(f"{blocked}, or {unbuilt}" if is_filtered else unbuilt)


def has_seccomp() -> bool:
    """Offer the kernel a filter at a null address: only one that takes filters says EFAULT."""
    _libc.prctl(*map(ctypes.c_ulong, (_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, 0, 0, 0)))
    return ctypes.get_errno() == errno.EFAULT


def ruleset(abi: int, grants: Iterable[Grant], folder: Path) -> int:
    """A ruleset's descriptor. It denies all that this ABI version can deny, but for the grants."""
    file_rights = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    tcp, scopes = (0b11 if abi >= 4 else 0), (0b11 if abi >= 6 else 0)
    fd = _checked(_syscall(_CREATE_RULESET, struct.pack("QQQ", file_rights, tcp, scopes), 24, 0))
    try:
        _allow(fd, str(folder), _WORK & file_rights)
        _allow(fd, os.devnull, _WRITE & file_rights)
        for grant in grants:
            try:
                _allow(fd, grant.path, _READ_DIR if grant.names_only else _READ)
            except (FileNotFoundError, PermissionError):
                continue  # A dangling link, or nothing that this user could read anyway.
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
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    return int(_libc.syscall(*words))


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
