"""This module assembles the seccomp filters as classic BPF.

There are two, because the kernel takes two milliseconds to load a long one. The long list of
what is allowed is loaded once, into the launcher. The short one, loaded into each entry's
process, takes away what only a server needs: forking, and signalling another process.
"""

import errno
import struct
from typing import NamedTuple

Code = list[bytes]

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_NUMBER, _ARCHITECTURE = 0, 4
_OWN_PID = 0xFEEDFACE  # This stands in for the pid until the child writes its own there.

_CLONE_THREAD = 0x10000
_O_TRUNC, _O_ACCMODE, _O_TMPFILE = 0o1000, 0o3, 0o20000000
_MAP_SHARED_ANONYMOUS = 0x21
_AF_UNIX, _SOCK_STREAM, _SOCK_TYPE_MASK = 1, 1, 0xF
_PAGE = 4096
_FIRST_WITH_FALLBACK = 424  # From here on, C libraries try an older call after ENOSYS.

_FCNTL = {
    "F_DUPFD": 0, "F_GETFD": 1, "F_SETFD": 2, "F_GETFL": 3, "F_SETFL": 4,
    "F_DUPFD_CLOEXEC": 1030, "F_GETPIPE_SZ": 1032,
}  # fmt: skip
_IOCTL = {
    "TCGETS": 0x5401, "TCGETS2": 0x802C542A, "TIOCGWINSZ": 0x5413, "FIONREAD": 0x541B,
    "FIONBIO": 0x5421, "FIONCLEX": 0x5450, "FIOCLEX": 0x5451,
}  # fmt: skip
_PRCTL = {"PR_SET_NAME": 15, "PR_GET_NAME": 16, "PR_SET_SECCOMP": 22, "PR_SET_VMA": 0x53564D41}


class Filters(NamedTuple):
    """Both filters are empty where there is no seccomp."""

    servers: bytes = b""
    last: bytes = b""
    own_pid_at: int = 0
    """An entry's process writes its pid at this offset in the last filter."""


def filters(machine: str) -> Filters:
    """Assemble both filters for an architecture, named as `uname -m` names it."""
    column, architecture = ARCHITECTURES[machine]
    numbers = {name: row[column] for name, row in (HARMLESS | DEPENDS_ON_ARGUMENTS).items()}

    def by_call(rules: dict[str, Code]) -> Code:
        code = [_op(_LOAD, _NUMBER)]
        for name, rule in rules.items():
            number = numbers[name]
            if number is not None:
                code += _when(number, rule)
        return code

    servers = [
        # Another ABI, such as `int 0x80`, numbers its calls differently.
        _op(_LOAD, _ARCHITECTURE),
        _op(_IF_EQUAL, architecture, skip_if_true=1),
        *_fail(errno.ENOSYS),
        *by_call(dict.fromkeys(HARMLESS, _ALLOW) | _argument_rules()),
        _op(_IF_ABOVE, _FIRST_WITH_FALLBACK - 1, skip_if_false=1),
        *_fail(errno.ENOSYS),
        *_DENY,
    ]
    signals = [numbers[name] for name in ("kill", "tkill", "tgkill")]
    last = [
        *by_call({"fork": _DENY, "clone": _only(0, [_CLONE_THREAD], mask=_CLONE_THREAD)}),
        *_when_any([number for number in signals if number], _only(0, [_OWN_PID])),
        *_ALLOW,
    ]
    program = b"".join(last)
    return Filters(b"".join(servers), program, program.index(struct.pack("I", _OWN_PID)))


def _argument_rules() -> dict[str, Code]:
    return {
        "open": _no_nameless_file(1) + _no_truncating_read(1),
        "openat": _no_nameless_file(2) + _no_truncating_read(2),
        # Shared memory can be held without being mapped, where no limit counts it.
        "mmap": [
            *_argument(3, _MAP_SHARED_ANONYMOUS),
            *_when(_MAP_SHARED_ANONYMOUS, _at_most_a_page(1)),
            *_ALLOW,
        ],
        # These allow no locks or leases, and no signal to another process on I/O.
        "fcntl": _only(1, list(_FCNTL.values())),
        "ioctl": _only(1, list(_IOCTL.values())),
        "prctl": _only(0, list(_PRCTL.values())),
        # A process may use these only on itself.
        "prlimit64": _only(0, [0]),
        "sched_setaffinity": _only(0, [0]),
        # A connected stream pair reaches nothing but itself, and event loops need one.
        "socketpair": [
            *_argument(0),
            *_when(_AF_UNIX, _only(1, [_SOCK_STREAM], mask=_SOCK_TYPE_MASK)),
            *_DENY,
        ],
        **dict.fromkeys(("clone", "fork", "kill", "tkill", "tgkill"), _ALLOW),
    }


def _op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _fail(code: int) -> Code:
    return [_op(_RETURN, 0x00050000 | code)]


_ALLOW = [_op(_RETURN, 0x7FFF0000)]
_DENY = _fail(errno.EPERM)


def _argument(index: int, mask: int | None = None) -> Code:
    """Load the low half of an argument; both architectures are little-endian."""
    code = [_op(_LOAD, 16 + 8 * index)]
    if mask is not None:
        code.append(_op(_AND, mask))
    return code


def _when(value: int, then: Code) -> Code:
    return _when_any([value], then)


def _when_any(values: list[int], then: Code) -> Code:
    """Run `then` if the loaded word is one of the values, and skip it otherwise."""
    *others, last = values
    return [
        *(_op(_IF_EQUAL, value, skip_if_true=len(others) - at) for at, value in enumerate(others)),
        _op(_IF_EQUAL, last, skip_if_false=len(then)),
        *then,
    ]


def _only(index: int, values: list[int], mask: int | None = None) -> Code:
    """Allow the call only if this argument is one of the values."""
    return [*_argument(index, mask), *_when_any(values, _ALLOW), *_DENY]


def _no_nameless_file(index: int) -> Code:
    """Refuse O_TMPFILE, which could fill the disk and leave no trace in the entry's folder.

    Many file systems give this answer, so libraries then make a named file.
    """
    return [*_argument(index, _O_TMPFILE), *_when(_O_TMPFILE, _fail(errno.EOPNOTSUPP))]


def _no_truncating_read(index: int) -> Code:
    """Deny O_TRUNC without write access, which Landlock before its third version lets pass."""
    without_write = [_O_TRUNC, _O_TRUNC | _O_ACCMODE]
    return [*_argument(index, _O_TRUNC | _O_ACCMODE), *_when_any(without_write, _DENY), *_ALLOW]


def _at_most_a_page(index: int) -> Code:
    small = [*_argument(index), _op(_IF_ABOVE, _PAGE, skip_if_true=1), *_ALLOW]
    load_high_half = _op(_LOAD, 20 + 8 * index)
    return [load_high_half, *_when(0, small), *_fail(errno.ENOMEM)]


# These tables list Linux system calls by name, with their numbers on x86-64 and on AArch64.
Numbers = dict[str, tuple[int, int | None]]

# Each has a column in the tables below, and an AUDIT_ARCH value that seccomp sees.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

HARMLESS: Numbers = {
    # Using open descriptors.
    "read": (0, 63),
    "write": (1, 64),
    "readv": (19, 65),
    "writev": (20, 66),
    "pread64": (17, 67),
    "pwrite64": (18, 68),
    "preadv": (295, 69),
    "pwritev": (296, 70),
    "preadv2": (327, 286),
    "pwritev2": (328, 287),
    "lseek": (8, 62),
    "close": (3, 57),
    "close_range": (436, 436),
    "dup": (32, 23),
    "dup2": (33, None),
    "dup3": (292, 24),
    "pipe": (22, None),
    "pipe2": (293, 59),
    "sendfile": (40, 71),
    "copy_file_range": (326, 285),
    "fsync": (74, 82),
    "fdatasync": (75, 83),
    "ftruncate": (77, 46),
    "fadvise64": (221, 223),
    "sendto": (44, 206),
    "recvfrom": (45, 207),
    "sendmsg": (46, 211),
    "recvmsg": (47, 212),
    "getsockname": (51, 204),
    "shutdown": (48, 210),
    # Looking at files.
    "stat": (4, None),
    "lstat": (6, None),
    "fstat": (5, 80),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "statfs": (137, 43),
    "fstatfs": (138, 44),
    "access": (21, None),
    "faccessat": (269, 48),
    "faccessat2": (439, 439),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "getdents": (78, None),
    "getdents64": (217, 61),
    "getcwd": (79, 17),
    "chdir": (80, 49),
    "fchdir": (81, 50),
    "umask": (95, 166),
    # Changing files, where Landlock lets it.
    "creat": (85, None),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "rmdir": (84, None),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "link": (86, None),
    "linkat": (265, 37),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "execve": (59, 221),
    # Waiting.
    "poll": (7, None),
    "ppoll": (271, 73),
    "select": (23, None),
    "pselect6": (270, 72),
    "epoll_create": (213, None),
    "epoll_create1": (291, 20),
    "epoll_ctl": (233, 21),
    "epoll_wait": (232, None),
    "epoll_pwait": (281, 22),
    "epoll_pwait2": (441, 441),
    "eventfd2": (290, 19),
    "wait4": (61, 260),
    "waitid": (247, 95),
    # Its own memory.
    "brk": (12, 214),
    "munmap": (11, 215),
    "mprotect": (10, 226),
    "mremap": (25, 216),
    "madvise": (28, 233),
    "msync": (26, 227),
    "mincore": (27, 232),
    "membarrier": (324, 283),
    "get_mempolicy": (239, 236),
    "pkey_alloc": (330, 289),
    "pkey_free": (331, 290),
    "pkey_mprotect": (329, 288),
    # Its own signals.
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "rt_sigpending": (127, 136),
    "rt_sigsuspend": (130, 133),
    "rt_sigtimedwait": (128, 137),
    "sigaltstack": (131, 132),
    "pause": (34, None),
    "restart_syscall": (219, 128),
    # Time.
    "alarm": (37, None),
    "getitimer": (36, 102),
    "setitimer": (38, 103),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "clock_gettime": (228, 113),
    "clock_getres": (229, 114),
    "gettimeofday": (96, 169),
    "time": (201, None),
    "times": (100, 153),
    "getrusage": (98, 165),
    "timerfd_create": (283, 85),
    "timerfd_settime": (286, 86),
    "timerfd_gettime": (287, 87),
    # Threads.
    "futex": (202, 98),
    "set_robust_list": (273, 99),
    "set_tid_address": (218, 96),
    "rseq": (334, 293),
    "arch_prctl": (158, None),
    "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123),
    "sched_getparam": (143, 121),
    "sched_getscheduler": (145, 120),
    "sched_get_priority_max": (146, 125),
    "sched_get_priority_min": (147, 126),
    "getcpu": (309, 168),
    "exit": (60, 93),
    "exit_group": (231, 94),
    # Facts about itself and the machine.
    "getpid": (39, 172),
    "getppid": (110, 173),
    "gettid": (186, 178),
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    "getresuid": (118, 148),
    "getresgid": (120, 150),
    "getgroups": (115, 158),
    "getpgrp": (111, None),
    "getpgid": (121, 155),
    "getsid": (124, 156),
    "getpriority": (140, 141),
    "capget": (125, 90),
    "getrlimit": (97, 163),
    "setrlimit": (160, 164),
    "uname": (63, 160),
    "sysinfo": (99, 179),
    "getrandom": (318, 278),
    # Confining itself further.
    "landlock_add_rule": (445, 445),
    "landlock_restrict_self": (446, 446),
}

DEPENDS_ON_ARGUMENTS: Numbers = {
    "open": (2, None),
    "openat": (257, 56),
    "mmap": (9, 222),
    "fcntl": (72, 25),
    "ioctl": (16, 29),
    "prctl": (157, 167),
    "sched_setaffinity": (203, 122),
    "prlimit64": (302, 261),
    "socketpair": (53, 199),
    "clone": (56, 220),
    "fork": (57, None),
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
}
