"""The seccomp filters, assembled as classic BPF.

There are two, because the kernel takes two milliseconds to load a long one. The long list of
what is allowed is loaded once, into a zygote. The short one, loaded after each fork, takes
away what only the zygote needs: forking, and signalling another process.
"""

import errno
import struct

from harness.sandbox.syscalls import ARCHITECTURES, DEPENDS_ON_ARGUMENTS, HARMLESS

Code = list[bytes]

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_NUMBER, _ARCHITECTURE = 0, 4
_OWN_PID = 0xFEEDFACE  # Stands in for the pid until the child writes its own there.

_CLONE_THREAD = 0x10000
_O_TRUNC, _O_ACCMODE = 0o1000, 0o3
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


def filters(machine: str) -> tuple[bytes, bytes, int]:
    """The zygote's filter, the child's, and where in the latter the child puts its pid."""
    column, architecture = ARCHITECTURES[machine]
    numbers = {name: row[column] for name, row in (HARMLESS | DEPENDS_ON_ARGUMENTS).items()}

    def by_call(rules: dict[str, Code]) -> Code:
        code = [_op(_LOAD, _NUMBER)]
        for name, rule in rules.items():
            if (number := numbers[name]) is not None:
                code += _when(number, rule)
        return code

    zygote = [
        # Another ABI, such as `int 0x80`, numbers its calls differently.
        _op(_LOAD, _ARCHITECTURE),
        _op(_IF_EQUAL, architecture, skip_if_true=1),
        *_fail(errno.ENOSYS),
        *by_call(dict.fromkeys(HARMLESS, _ALLOW) | _argument_rules()),
        _op(_IF_ABOVE, _FIRST_WITH_FALLBACK - 1, skip_if_false=1),
        *_fail(errno.ENOSYS),
        *_DENY,
    ]
    signals = [numbers[name] or 0 for name in ("kill", "tkill", "tgkill")]
    child = [
        *by_call({"fork": _DENY, "clone": _only(0, [_CLONE_THREAD], mask=_CLONE_THREAD)}),
        *_when_any(signals, _only(0, [_OWN_PID])),
        *_ALLOW,
    ]
    program = b"".join(child)
    return b"".join(zygote), program, program.index(struct.pack("I", _OWN_PID))


def _argument_rules() -> dict[str, Code]:
    return {
        "open": _no_truncating_read(1),
        "openat": _no_truncating_read(2),
        # Shared memory can be held without being mapped, where no limit counts it.
        "mmap": [
            *_argument(3, _MAP_SHARED_ANONYMOUS),
            *_when(_MAP_SHARED_ANONYMOUS, _at_most_a_page(1)),
            *_ALLOW,
        ],
        # No locks or leases, and no signal to another process on I/O.
        "fcntl": _only(1, list(_FCNTL.values())),
        "ioctl": _only(1, list(_IOCTL.values())),
        "prctl": _only(0, list(_PRCTL.values())),
        # On itself only.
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
    return [_op(_LOAD, 16 + 8 * index), *([] if mask is None else [_op(_AND, mask)])]


def _when(value: int, then: Code) -> Code:
    return _when_any([value], then)


def _when_any(values: list[int], then: Code) -> Code:
    *others, last = values
    return [
        *(_op(_IF_EQUAL, value, skip_if_true=len(others) - at) for at, value in enumerate(others)),
        _op(_IF_EQUAL, last, skip_if_false=len(then)),
        *then,
    ]


def _only(index: int, values: list[int], mask: int | None = None) -> Code:
    return [*_argument(index, mask), *_when_any(values, _ALLOW), *_DENY]


def _no_truncating_read(index: int) -> Code:
    """Before its third version, Landlock takes O_TRUNC without write access for a mere read."""
    without_write = [_O_TRUNC, _O_TRUNC | _O_ACCMODE]
    return [*_argument(index, _O_TRUNC | _O_ACCMODE), *_when_any(without_write, _DENY), *_ALLOW]


def _at_most_a_page(index: int) -> Code:
    small = [*_argument(index), _op(_IF_ABOVE, _PAGE, skip_if_true=1), *_ALLOW]
    return [_op(_LOAD, 20 + 8 * index), *_when(0, small), *_fail(errno.ENOMEM)]
