"""This module answers the page, by calling the functions of `harness.features.site.page`."""

import inspect
import io
import shutil
import traceback
import zipfile
from typing import Any

import msgspec
from msgspec import Struct

from harness.errors import GolfError
from harness.features.site import page
from harness.features.site.engine.messages import Done, Failed, News, Waiting
from harness.features.site.engine.recording import Unfinished
from harness.features.site.engine.replay import ReplayEngine

REPOSITORY = "/repo"


class _Load(Struct, tag="load"):
    """Make the content of this zip file the repository."""

    archive: bytes


class _Attempt(Struct, tag="attempt"):
    """Try a call, with what the runners have reported since the last attempt at it."""

    call: int
    name: str
    values: dict[str, Any]
    files: dict[str, bytes]
    """These are the arguments that are bytes."""
    news: list[News]


class _Forget(Struct, tag="forget"):
    call: int


_engines: dict[int, ReplayEngine] = {}


def answer(text: bytes) -> bytes:
    """Answer one request. Both are JSON."""
    try:
        request = msgspec.json.decode(text, type=_Load | _Attempt | _Forget)
        return msgspec.json.encode(_perform(request))
    except GolfError as error:
        return msgspec.json.encode(Failed(str(error)))
    except Exception as error:
        traceback.print_exc()
        return msgspec.json.encode(Failed(f"the judge failed: {error!a}"))


def _perform(request: _Load | _Attempt | _Forget) -> Done | Waiting:
    if isinstance(request, _Attempt):
        return _attempt(request)
    if isinstance(request, _Load):
        shutil.rmtree(REPOSITORY, ignore_errors=True)
        zipfile.ZipFile(io.BytesIO(request.archive)).extractall(REPOSITORY)
    else:
        _engines.pop(request.call, None)
    return Done()


def _attempt(request: _Attempt) -> Done | Waiting:
    function = getattr(page, request.name)
    arguments: dict[str, Any] = request.values | request.files
    if "engine" not in inspect.signature(function).parameters:
        return Done(function(**arguments))
    engine = _engines.setdefault(request.call, ReplayEngine())
    engine.begin_attempt(request.news)
    try:
        return Done(function(**arguments, engine=engine))
    except Unfinished as unfinished:
        return engine.waiting(unfinished)
