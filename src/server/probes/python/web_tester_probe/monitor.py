"""Feeds the tracer from sys.monitoring, which Python has since 3.12.

sys.settrace calls the tracer for every call in the process. Here a library's function is looked at
once, and then runs at full speed.
"""

from __future__ import annotations

import atexit
import sys
from types import CodeType
from typing import Any

from . import tracer

# Python sets other numbers aside for debuggers, coverage tools and profilers.
_TOOL = 4

_monitoring: Any = getattr(sys, "monitoring", None)


def _on_start(code: CodeType, _offset: int) -> Any:
    if tracer.on_call(sys._getframe(1), "call", None) is None:
        return _monitoring.DISABLE if code.co_filename in tracer.libraries else None
    events = _monitoring.events
    wanted = events.LINE | events.INSTRUCTION | events.PY_RESUME
    ending = events.PY_RETURN if code.co_name == "<module>" else 0
    _monitoring.set_local_events(_TOOL, code, wanted | ending)
    return None


def _on_resume(code: CodeType, _offset: int) -> None:
    tracer.by_filename[code.co_filename].note(code)


def _on_line(code: CodeType, line: int) -> None:
    tracer.by_filename[code.co_filename].note(line)


def _on_instruction(code: CodeType, offset: int) -> Any:
    source = tracer.by_filename[code.co_filename]
    if sys._getframe(1).f_lineno not in source.branching:
        return _monitoring.DISABLE
    source.note((code, offset))
    return None


def _on_end(code: CodeType, _offset: int, _outcome: object) -> None:
    if code.co_name == "<module>" and code.co_filename in tracer.by_filename:
        tracer.leave(sys._getframe(1))


def start() -> bool:
    """False in an older Python, or if another tool has the number."""
    if _monitoring is None or _monitoring.get_tool(_TOOL):
        return False
    _monitoring.use_tool_id(_TOOL, "web-tester")
    events = _monitoring.events
    callbacks = {
        events.PY_START: _on_start,
        events.PY_RESUME: _on_resume,
        events.LINE: _on_line,
        events.INSTRUCTION: _on_instruction,
        events.PY_RETURN: _on_end,
        events.PY_UNWIND: _on_end,
    }
    for event, callback in callbacks.items():
        _monitoring.register_callback(_TOOL, event, callback)
        # Python empties this module as it shuts down, while other modules' code still runs.
        atexit.register(_monitoring.register_callback, _TOOL, event, None)
    _monitoring.set_events(_TOOL, events.PY_START | events.PY_UNWIND)
    return True
