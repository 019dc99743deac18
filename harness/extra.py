"""The libraries that only watching and packing need."""

from importlib import import_module
from types import ModuleType

from harness.errors import MachineError


def need(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise MachineError(
            f"this needs {module.partition('.')[0]}, which is not installed; "
            "run: pip install 'golf-harness[tools]'"
        ) from error
