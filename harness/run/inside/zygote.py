"""The fast engine is a paused `python entry.py` that forks, and whose children carry on.

A child pays for every page of memory that it touches, so all that can be is done before the fork.
The private modules here are the cores of public ones, without their imports. Where one is missing
or has changed, the self-test fails and the plain engine takes over.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import _thread
import _weakref
import atexit
import builtins
import gc
import io
import os
import resource
import sys

from . import REQUESTS, driver, forget_tokens, jail, read_source
from .server import CONTROL, REPORT, SERVE, Server, enclose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

# With this copy, the functions below survive an entry that overwrites a builtin.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_GENERATOR = type(_ for _ in ())
_FILES = (io.TextIOWrapper, io.BufferedReader, io.FileIO)
_PLAIN = {list, tuple, dict, set, frozenset, type(lambda: 0), type(len), map, zip, enumerate}

_modules, _in_sys, _streams = sys.modules, vars(sys), (sys.stdout, sys.stderr)
_print_traceback = sys.excepthook


class Zygote(Server):
    def __init__(self) -> None:
        """Descriptor 3 stays taken, so that CPython opens `entry.py` where a source will land."""
        super().__init__(REQUESTS, _socket, _signal)
        del os.environ["LD_BIND_NOW"]
        self.itself = self  # It is never freed, or each child would touch all its pages.
        self.for_functions = False

    def serve_from_here(self) -> None:
        """Serve, and return only in an entry's process, which has the whole filter by then."""
        _modules["resource"] = resource  # `os.wait4` would import it anew each time.
        _signal.alarm(0)
        self.send(REPORT.pack(0, True, 0, 0, 0))
        try:
            while self.fork_until_child() == SERVE:
                self.become_template(**self.request)
            cpu_seconds, argument_bytes, is_hidden = self.request
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
            self.last_filter.install()
        except OSError as error:
            self.give_up(error)
        self.control.close()
        del _modules["resource"]
        if argument_bytes:
            _take_arguments(argument_bytes)
        if self.for_functions:
            driver.take_over(read_source())
        else:
            os.close(REQUESTS)
            if is_hidden:
                forget_tokens(gc.get_objects)

    def fork(self) -> int:
        # Every child starts with the same count toward a collection, and empty free lists.
        gc.freeze()
        gc.collect()
        return os.fork()

    def become_template(
        self,
        for_functions: bool,
        modules: "list[str]",
        folder: str,
        limits: "Any",
        last_filter: bytes,
        own_pid_at: int,
    ) -> None:
        """Import, and enter the confinement. Descriptor 0 is the ruleset, and 1 the new socket."""
        os.dup2(1, CONTROL, inheritable=False)
        # Import while their bytecode can still be saved; some CPython builds come without it.
        own_folder = sys.path.pop(0)
        for name in modules:
            try:
                __import__(name)
            except ImportError:
                break  # The entry will meet the same error at its own import.
        sys.path.insert(0, own_folder)
        enclose(folder, limits)
        jail.enter_landlock(0)
        self.for_functions = for_functions
        self.last_filter = jail.Filter(last_filter, own_pid_at)
        if for_functions:
            driver.warm_up()
        else:
            atexit.register(_leave)  # It comes before the entry's own hooks, so it runs last.
            if sys.version_info >= (3, 13):
                sys.excepthook = sys.__excepthook__ = _name_the_crash  # type: ignore[misc,unused-ignore]
        gc.collect(1)


def _take_arguments(size: int) -> None:
    """Read the program's arguments, which come ahead of any requests, each ended by a NUL."""
    data = b""
    while len(data) < size:
        chunk = os.read(REQUESTS, size - len(data))
        if not chunk:
            os._exit(1)
        data += chunk
    arguments = os.fsdecode(data).split("\0")[:-1]
    sys.argv += arguments
    getattr(sys, "orig_argv", []).extend(arguments)


def _leave() -> None:
    """Skip CPython's shutdown, the dearest part of a forked run, when nothing could tell.

    Shutdown can print: it flushes open files, finishes generators, and calls `__del__` methods
    and weak reference callbacks. All that existed before the fork is frozen out of the garbage
    collector's view, so the objects that it still lists are the entry's own.
    """
    called_by_entry = sys._getframe().f_back is not None
    try:
        if not called_by_entry and _shutdown_is_silent():
            for stream in _streams:
                stream.flush()
            # The status of `exit(n)` is lost. It matters only in a failure, which is run again.
            if "last_value" in _in_sys or "last_exc" in _in_sys:
                os._exit(1)
            os._exit(0)
    except Exception:
        pass  # The entry has bent something out of shape; CPython knows best what follows.
    gc.unfreeze()  # Or the collector could not free `__main__`, nor finalize what it holds.


def _shutdown_is_silent() -> bool:
    if (sys.stdout, sys.stderr) != _streams or _thread._count():
        return False
    if "gc" in _modules or "_ctypes" in _modules:  # They can hide objects, or buffer output.
        return False
    made = gc.get_objects()
    return _PLAIN.issuperset(map(type, made)) or all(map(_dies_silently, made))


def _dies_silently(new: "Any") -> bool:
    kind = type(new)
    if kind in _PLAIN:
        return True
    if kind is _GENERATOR:
        return new.gi_frame is None or new.gi_code.co_name == "<genexpr>"
    if kind in _FILES:
        return bool(new.closed or not new.writable())
    if issubclass(kind, _weakref.ref):
        return new.__callback__ is None
    if kind in (_weakref.ProxyType, _weakref.CallableProxyType):
        return False
    lineage = kind.__mro__
    if issubclass(kind, type):
        lineage += new.__mro__
    return not any("__del__" in vars(ancestor) for ancestor in lineage)


def _name_the_crash(
    kind: "type[BaseException]", error: BaseException, trace: "TracebackType | None"
) -> None:
    """From 3.13 a traceback imports a dozen modules. Skip it when only standard error sees it."""
    is_plain = kind.__module__ == "builtins" and all(type(arg) is str for arg in error.args)
    is_alone = error.__context__ is None and error.__cause__ is None
    try:
        if is_plain and is_alone and sys.stderr is _streams[1] and not os.path.sameopenfile(1, 2):
            sys.stdout.flush()
            os.write(2, f"{kind.__name__}: {error}\n".encode(errors="replace"))
            return
    except (OSError, ValueError, AttributeError):
        pass
    _print_traceback(kind, error, trace)
