"""The CPythons to test on: the harness's own, and any that GOLF_TEST_PYTHONS lists like PATH."""

import os
import subprocess
import sys

import pytest

OTHERS = [path for path in os.environ.get("GOLF_TEST_PYTHONS", "").split(os.pathsep) if path]

on_every_python = pytest.mark.parametrize("python", [sys.executable, *OTHERS])


def since(*version):
    """Those of the others that are at least this new."""
    is_older = f"import sys;sys.exit(sys.version_info<{version})"
    return [each for each in OTHERS if not subprocess.call([each, "-S", "-c", is_older])]
