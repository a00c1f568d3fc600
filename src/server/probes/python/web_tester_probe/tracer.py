"""Notes when each line of the app's own files last ran.

Time is a number that goes up with each question from web-tester. Nothing is ever reset, so runs
that overlap each get all that ran since they began.
"""

from __future__ import annotations

import atexit
import contextlib
import importlib.util
import os
import re
import sys
import threading
import time
import tokenize
from types import CodeType, FrameType
from typing import Any, Callable

from .shared import ROOT, own_path

# Only on lines that may branch within themselves is each instruction followed.
_BRANCHES = re.compile(r"\b(else|and)\b.*\w|^\s*(el)?if\b.*:\s*[^\s#]")
_TEMPLATE = re.compile(r"(^|/)templates/|\.(jinja2?|j2)$")

# The time of lines that ran while a module was imported, or before the first connection.
IMPORT = -2
START_UP = -1

now = 1
has_served = False
sources: list[Source] = []
on_first_source: Callable[[], None] | None = None

_importing: list[int] = []  # a thread's id for each import that it is in


def _is_import(frame: FrameType) -> bool:
    is_main = frame.f_globals.get("__name__") in ("__main__", "__mp_main__")
    return frame.f_code.co_name == "<module>" and not is_main


def leave(frame: FrameType) -> None:
    """A frame of the app's has returned or raised."""
    if _is_import(frame) and threading.get_ident() in _importing:
        _importing.remove(threading.get_ident())


class Source:
    """One of the app's files, as it was when this process loaded it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.written = os.stat(ROOT + path).st_mtime
        with tokenize.open(ROOT + path) as file:
            self.text = file.read()
        # A place is a line, a call of a function, or an instruction of one.
        self.times: dict[int | CodeType | tuple[CodeType, int], int] = {}
        self.early: dict[int | CodeType | tuple[CodeType, int], int] = {}
        lines = enumerate(self.text.split("\n"), 1)
        self.branching = {number for number, line in lines if _BRANCHES.search(line[:500])}

    def note(self, place: int | CodeType | tuple[CodeType, int]) -> None:
        self.times[place] = now
        if _importing and threading.get_ident() in _importing:
            self.early[place] = IMPORT
        elif not has_served:
            self.early.setdefault(place, START_UP)

    def enter(self, frame: FrameType) -> Any:
        code = frame.f_code
        is_import = _is_import(frame)
        if is_import:
            _importing.append(threading.get_ident())
        self.note(code)
        return self.trace_import if is_import else self.trace

    def trace(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            line = frame.f_lineno
            self.note(line)
            frame.f_trace_opcodes = line in self.branching
        elif event == "opcode":
            self.note((frame.f_code, frame.f_lasti))
        return frame.f_trace

    def trace_import(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            leave(frame)
        return self.trace(frame, event, argument)


by_filename: dict[str, Source] = {}
libraries: set[str] = set()
_templates: dict[str, float] = {}  # when each had been written, as of its last reading


def _drop_doubtful_bytecode(filename: str, source: Source) -> None:
    """Python would take this for the code of a second edit, of equal size in the same second."""
    if int(source.written) >= int(time.time()) - 1:
        with contextlib.suppress(OSError):
            os.unlink(importlib.util.cache_from_source(filename))


def _load(filename: str) -> Source | None:
    path = own_path(filename) if filename.endswith(".py") else None
    if path is None:
        libraries.add(filename)
        return None
    source = by_filename.get(filename)
    if source is None or source.written != os.stat(ROOT + path).st_mtime:
        source = by_filename[filename] = Source(path)
        sources.append(source)
        _drop_doubtful_bytecode(filename, source)
        if len(sources) == 1 and on_first_source:
            on_first_source()
    return source


def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
    global has_served
    # uvloop accepts connections without the socket module, so Uvicorn's own call must tell.
    if not has_served and frame.f_code.co_name == "run_asgi":
        has_served = True
    # This runs for every call in the process, so libraries must leave at once.
    if frame.f_code.co_filename in libraries:
        return None
    code = frame.f_code
    try:
        source = by_filename.get(code.co_filename)
        if source is None or code.co_name == "<module>":
            source = _load(code.co_filename)
        return source and source.enter(frame)
    except RecursionError:
        return None
    except Exception:
        libraries.add(code.co_filename)
        return None


def _note_template(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open":
        return
    with contextlib.suppress(Exception):
        name, mode = os.fsdecode(arguments[0]), arguments[1]
        path = own_path(name) if mode == "r" and _TEMPLATE.search(name) else None
        if path:
            _templates[path] = os.stat(ROOT + path).st_mtime


def follow_templates() -> None:
    """Outside their debug modes, Flask and Django read each template only once."""
    sys.addaudithook(_note_template)


def find_edit(path: str, written_then: float) -> float:
    """When a file was last written, in milliseconds; 0 if it is as it was then, or gone."""
    try:
        written = os.stat(ROOT + path).st_mtime
    except OSError:
        return 0
    return 0 if written == written_then else written * 1000


def find_latest_edit(with_templates: bool) -> float:
    """The latest such edit of a file that had been loaded."""
    loaded = [(source.path, source.written) for source in list(by_filename.values())]
    if with_templates:
        loaded += list(_templates.items())
    return max((find_edit(*file) for file in loaded), default=0)


def start() -> None:
    if sys.gettrace() is None:
        # Python empties this module as it shuts down, while other modules' code still runs.
        atexit.register(sys.settrace, None)
        threading.settrace(on_call)
        sys.settrace(on_call)
