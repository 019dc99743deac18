"""The Python that golf.toml names is found wherever it is installed, or else fetched."""

import sys

import pytest

from harness.puzzle.config import Config
from harness.run.finding import find_python
from harness.run.runtimes import FETCH_VARIABLE, Runtimes


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Provide an empty home, and a PATH of two empty folders in it."""
    for name in ("XDG_DATA_HOME", "UV_PYTHON_INSTALL_DIR", "PYENV_ROOT", FETCH_VARIABLE):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/shims:{tmp_path}/bin")
    return tmp_path


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def python(path, build):
    """Make a program that describes itself as a CPython does."""
    return script(path, f'echo cpython; echo "{build}"; echo "$0"')


@pytest.mark.parametrize(
    ("folder", "variable"),
    [
        ("bin", None),
        (".pyenv/versions/3.77.1/bin", None),
        (".local/share/uv/python/cpython-3.77.1-linux-x86_64-gnu/bin", None),
        ("moved/versions/3.77.1/bin", "PYENV_ROOT"),
        ("moved/cpython-3.77.1-macos-aarch64-none/bin", "UV_PYTHON_INSTALL_DIR"),
        ("moved/uv/python/cpython-3.77.1-macos-aarch64-none/bin", "XDG_DATA_HOME"),
    ],
)
def test_it_is_found_past_a_shim_that_does_not_start(home, monkeypatch, folder, variable):
    script(home / "shims/python3.77", "exit 127")
    wanted = python(home / folder / "python3.77", "3.77.1")
    if variable:
        monkeypatch.setenv(variable, str(home / "moved"))
    assert find_python("3.77").executable == find_python("3.77.1").executable == wanted
    assert find_python("3.77.2") is find_python("3.7") is None


def test_the_newest_ordinary_build_is_taken(home):
    for version in ("3.77.2", "3.77.10", "3.77.9"):
        python(home / f".pyenv/versions/{version}/bin/python3.77", version)
    python(home / ".pyenv/versions/3.77.11t/bin/python3.77", "3.77.11 free-threading build")
    assert find_python("3.77").version == "3.77.10"
    assert find_python("3.77.9").version == "3.77.9"


def test_another_patch_release_stands_in_before_the_harness_s_own(home):
    python(home / "bin/python3.77", "3.77.1")
    runtimes = Runtimes(Config(python="3.77.2"), None)
    assert runtimes.python.version == "3.77.1"
    assert "3.77.2" in runtimes.stand_in


def test_uv_is_asked_only_under_make_and_only_for_a_python_that_is_missing(home, monkeypatch):
    python(home / "download/cpython-3.77.1-any/bin/python3.77", "3.77.1")
    script(home / "bin/uv", 'echo "$@" >> ~/asked; /bin/mv ~/download "$UV_PYTHON_INSTALL_DIR"')
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(home / "uv"))
    config = Config(python="3.77")
    assert Runtimes(config, None).stand_in
    monkeypatch.setenv(FETCH_VARIABLE, "1")
    assert not Runtimes(config, sys.executable).stand_in
    assert not (home / "asked").exists()
    for _ in range(2):
        runtimes = Runtimes(config, None)
        assert (runtimes.python.version, runtimes.stand_in) == ("3.77.1", None)
    assert (home / "asked").read_text() == "python install 3.77\n"


@pytest.mark.parametrize("tool", ["uv", "pip"])
def test_a_fetch_that_fails_says_why_and_another_python_stands_in(home, monkeypatch, caplog, tool):
    if tool == "uv":
        script(home / "bin/uv", "echo 'error: no network' >&2; exit 1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv(FETCH_VARIABLE, "1")
    assert Runtimes(Config(python="3.77"), None).stand_in
    assert f"{tool} failed (" in caplog.text
