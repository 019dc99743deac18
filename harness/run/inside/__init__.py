"""This package runs outside the harness, with only the standard library, on CPython 3.8 and up.

A copy of this package is put on the entry's PYTHONPATH under the name `sitecustomize`. So
CPython imports it while starting a real `python entry.py`, just before it opens the file.
It does what GOLF_TASK asks, removes its own traces, and lets CPython carry on.

Only `zygote`, the fast engine, may use CPython's private names.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

# An entry's process starts with these descriptors after its three streams.
REQUESTS, SOURCE = 3, 4


def before_reading(action: "Callable[[], None]") -> None:
    """Act when CPython has opened `entry.py` and set up `__main__`, and is about to parse.

    If the file was empty, nothing is buffered, and CPython parses whatever its descriptor
    leads to by then. It closes that before the first instruction.
    """
    namespace = vars(sys.modules["__main__"])

    def wait(_frame: "FrameType", event: str, _value: object) -> None:
        if event == "return" and "__file__" in namespace:  # It has made its `__loader__`.
            sys.setprofile(None)
            action()

    sys.setprofile(wait)


def read_source() -> bytearray:
    return bytearray(os.pread(SOURCE, os.fstat(SOURCE).st_size, 0))


def forget_tokens(get_objects: "Callable[[], list[object]]") -> None:
    """Empty the list of a program's tokens that CPython keeps, which `gc` would hand over."""
    namespace = vars(sys.modules["__main__"])

    def wait(frame: "FrameType", *_: object) -> None:
        if frame.f_globals is namespace:
            sys.setprofile(None)
            for each in get_objects():
                if type(each) is list and each and type(each[0]) is bytes:
                    each.clear()

    sys.setprofile(wait)


def prepare(is_function: bool, is_hidden: bool) -> None:
    """Do the plain engine's part. `entry.py` is empty when its source is hidden."""
    import gc

    if is_function:
        from .driver import take_over

    def start() -> None:
        if is_function:
            take_over(read_source())
        else:
            os.close(REQUESTS)
            forget_tokens(gc.get_objects)
        if is_hidden:
            os.dup2(SOURCE, SOURCE + 1)  # CPython opened the file at this descriptor.
        os.close(SOURCE)

    if is_hidden:
        before_reading(start)
    else:
        start()


def _describe() -> None:
    """Tell the harness what this interpreter needs to read, and why it cannot fork, if so."""
    import sysconfig

    # Importing these here, unconfined, also leaves their bytecode for the confined runs.
    from . import driver  # noqa: F401

    obstacle = ""
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        obstacle = "a fork of a free-threaded build is not like a fresh start"
    try:
        from . import zygote  # noqa: F401
    except Exception as error:
        obstacle = f"{type(error).__name__}: {error}"
    zone_path = sysconfig.get_config_var("TZPATH") or ""
    description = {
        "import_path": sys.path,
        "prefix": sys.base_prefix,
        "time_zones": [folder for folder in zone_path.split(os.pathsep) if folder],
        "fork_obstacle": obstacle,
    }
    os.write(1, ascii(description).encode())
    os._exit(0)


def _start(task: str) -> None:
    hook_folder, modules = os.environ.pop("PYTHONPATH"), set(sys.modules)
    sys.path.remove(hook_folder)
    if task == "describe":
        _describe()
    elif task == "zygote":
        from .zygote import Zygote

        before_reading(Zygote().serve_from_here)
    elif task != "program":
        prepare("function" in task, "hidden" in task)
    for name in set(sys.modules) - modules:
        del sys.modules[name]
    for folder in (hook_folder, *__path__):
        sys.path_importer_cache.pop(folder, None)


if __name__ == "sitecustomize":
    _start(os.environ.pop("GOLF_TASK"))
    # `site` takes this to mean that there is no such module, and importlib forgets it.
    raise ImportError(name=__name__)
