"""Starts the probe's parts, and answers web-tester on a Unix socket.

src/server/probe.h describes the requests.
"""

from __future__ import annotations

import _thread
import contextlib
import json
import os
import socket
import sys
import time
from typing import Any

from . import exceptions, lines, monitor, tracer
from .shared import FOLDER

_REQUEST_SECONDS = 5

# gevent and its like replace these later, with versions that do not suit a thread of our own.
_Socket = socket.socket
_accept = socket.socket.accept
_start_thread = _thread.start_new_thread

_name = ""
_listens = False
_listener: socket.socket | None = None


def _has_reloader() -> bool:
    return "RUN_MAIN" in os.environ or "WERKZEUG_RUN_MAIN" in os.environ or "--reload" in sys.argv


def _is_leftover(source: tracer.Source) -> bool:
    """A reloader's parent keeps the files that it first loaded, which says nothing of the app."""
    if _has_reloader() or tracer.has_served:
        return False
    return tracer.find_edit(source.path, source.written) > 0


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["ask"] == "state":
        restarts = _has_reloader()
        # A reloader's parent process loads some of the app's files too, but never serves them.
        outdated = tracer.find_latest_edit(not restarts) if restarts or tracer.has_served else 0
        return {
            "restarts": restarts,
            "polls": restarts,
            "listens": _listens,
            "outdatedAt": outdated,
        }
    number = tracer.now
    tracer.now += 1
    if request["ask"] == "begin":
        return {"number": number}
    wanted = request.get("files")
    files = []
    for source in {source.path: source for source in list(tracer.sources)}.values():
        if wanted is None or source.path in wanted:
            with contextlib.suppress(SyntaxError, ValueError):
                file = lines.describe(source, request.get("since", 0))
                if file["active"] or not _is_leftover(source):
                    files.append(file)
    return {"number": number, "files": files}


def _serve(listener: socket.socket) -> None:
    while True:
        try:
            connection, _ = _accept(listener)
        except OSError:
            return
        with contextlib.suppress(Exception), connection, connection.makefile("rb") as stream:
            connection.settimeout(_REQUEST_SECONDS)
            connection.sendall(json.dumps(_answer(json.loads(stream.readline()))).encode())


def _listen() -> None:
    """A process with none of the app's code, such as pip, is never asked anything."""
    global _name, _listener
    if not tracer.sources:
        return
    with contextlib.suppress(Exception):
        # After a fork, this is the parent's socket.
        if _listener:
            _listener.close()
        _name = f"{os.getpid()}-{time.monotonic_ns() % 0xFFFFF:x}"
        _listener = _Socket(socket.AF_UNIX)
        _listener.bind(os.path.join(FOLDER, f"{_name}.sock"))
        # Its file is left for web-tester to clear. Python keeps the app's port open for a while
        # as it shuts down, and a process that had no socket would pass for its successor.
        _listener.listen()
        # The threading module knows nothing of this thread, so it is neither traced nor awaited.
        _start_thread(_serve, (_listener,))


def _note_listening(listener: socket.socket, *_backlog: int) -> None:
    global _listens
    _listens = _listens or listener.family != socket.AF_UNIX


def _note_connection(_listener: socket.socket) -> None:
    tracer.has_served = True


def start() -> None:
    tracer.on_first_source = _listen
    os.register_at_fork(after_in_child=_listen)
    exceptions.observe(socket.socket, "accept", _note_connection)
    exceptions.observe(socket.socket, "listen", _note_listening)
    exceptions.start()
    if not _has_reloader():
        tracer.follow_templates()
    if not monitor.start():
        tracer.start()
