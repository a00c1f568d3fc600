"""Writes down the exceptions that ended a thread, or that somebody logged or printed.

The journal is a file, since the process may die.
"""

from __future__ import annotations

import contextlib
import json
import logging
import os
import sys
import threading
import time
import traceback
from typing import Any, Callable

from .shared import FOLDER, own_path

_FRAME_LIMIT = 10
_MESSAGE_LIMIT = 1000
_SEEN = "_web_tester_seen"


def _list_frames(error: BaseException) -> list[dict[str, Any]]:
    """The app's own, innermost first."""
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1, ""))
    # Django says where in a template it was, which lies just inside the call that renders it.
    template = getattr(error, "template_debug", None)
    if isinstance(template, dict):
        engine = [at for at, place in enumerate(places) if "/django/template/" in place[0]]
        at = engine[-1] if engine else len(places)
        places.insert(at, (str(template["name"]), template["line"], ""))
    return [
        {"file": path, "line": line, "column": 0, "function": "" if "<" in name else name}
        for filename, line, name in reversed(places)
        for path in [own_path(filename)]
        if path
    ][:_FRAME_LIMIT]


def _list_requests(error: BaseException) -> list[str]:
    """The request that it came through, if any, by the names that WSGI and ASGI give to one."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        environ, scope = frame.f_locals.get("environ"), frame.f_locals.get("scope")
        if isinstance(environ, dict) and "REQUEST_METHOD" in environ:
            return [f"{environ['REQUEST_METHOD']} {environ.get('PATH_INFO') or '/'}"]
        if isinstance(scope, dict) and scope.get("type") == "http":
            return [f"{scope.get('method')} {scope.get('path')}"]
    return []


def _is_caught_by_app(error: BaseException) -> bool:
    """A traceback starts at the frame that caught it, if that frame is still running."""
    catcher = error.__traceback__.tb_frame if error.__traceback__ else None
    running = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return catcher is None or (catcher in running and bool(own_path(catcher.f_code.co_filename)))


def _ends_process(error: BaseException) -> bool:
    """multiprocessing, which runs Uvicorn's workers, prints what it catches and calls no hook."""
    catcher = error.__traceback__.tb_frame.f_code if error.__traceback__ else None
    return catcher is not None and catcher.co_filename.endswith("/multiprocessing/process.py")


def _is_new(error: object) -> bool:
    if not isinstance(error, Exception) or _SEEN in vars(error):
        return False
    vars(error)[_SEEN] = True
    return True


def _record(error: BaseException, how: str, request: str | None = None) -> None:
    frames = _list_frames(error)
    # Libraries log errors of their own, which are no fault of the app.
    if how == "logged" and not frames:
        return
    entry = {
        "id": f"{os.getpid()}-{time.monotonic_ns()}",
        "message": f"{type(error).__name__}: {error}"[:_MESSAGE_LIMIT],
        "time": time.time() * 1000,
        "how": how,
        "handled": how == "logged" and _is_caught_by_app(error),
        "request": request,
        "during": _list_requests(error),
        "frames": frames,
    }
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    with open(os.open(os.path.join(FOLDER, "exceptions.jsonl"), flags, 0o600), "wb") as journal:
        journal.write(json.dumps(entry).encode() + b"\n")


def _on_log(_logger: logging.Logger, record: logging.LogRecord) -> None:
    error = record.exc_info[1] if record.exc_info else None
    if error is None or not _is_new(error) or record.levelno < logging.WARNING:
        return
    # Django adds the reply's status and the request, also where it only refuses one.
    status = getattr(record, "status_code", None)
    request = getattr(record, "request", None)
    if status is None:
        if record.levelno >= logging.ERROR or _is_caught_by_app(error):
            _record(error, "rejection" if record.name == "asyncio" else "logged")
    elif status >= 500:
        _record(error, "response", request and f"{request.method} {request.path}")


def _on_format(_self: object, _type: object, error: Any, *_rest: object, **options: object) -> None:
    # The causes of an exception are formatted with `_seen`.
    if options.get("_seen") is None and _is_new(error):
        _record(error, "uncaught" if _ends_process(error) else "logged")


def _on_uncaught(error: Any) -> None:
    if isinstance(error, Exception):
        _is_new(error)
        _record(error, "uncaught")


def observe(owner: object, name: str, observer: Callable[..., None]) -> None:
    """Has `observer` called before a function, with its arguments. It cannot fail the call."""
    original = getattr(owner, name)

    def observed(*arguments: object, **options: object) -> object:
        with contextlib.suppress(Exception):
            observer(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, name, observed)


def start() -> None:
    observe(logging.Logger, "callHandlers", _on_log)
    observe(traceback.TracebackException, "__init__", _on_format)
    observe(sys, "excepthook", lambda _type, error, _traceback: _on_uncaught(error))
    observe(threading, "excepthook", lambda failure: _on_uncaught(failure.exc_value))
