"""This module imports the libraries that judging in a workflow does not need."""

from importlib import import_module
from types import ModuleType

from harness.errors import MachineError


def need(module: str) -> ModuleType:
    """Import a library of the `tools` extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MachineError(
            f"this needs {module.partition('.')[0]}, which is not installed; "
            "install the harness with its `tools` extra: in its clone, pip install '.[tools]'"
        ) from error
