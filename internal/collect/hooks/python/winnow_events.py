"""Gets the starts and ends of calls from the interpreter."""

from __future__ import annotations

import sys
import threading
from _thread import get_ident
from sys import _getframe, getprofile, gettrace, setprofile, settrace
from types import CodeType, FrameType
from typing import Any

from winnow_calls import Calls
from winnow_code import LOAD, WATCH, Function
from winnow_objects import ident


class Monitor:
    """Uses sys.monitoring on the project's code alone, so that all else runs at full speed."""

    ADVICE = "leave winnow's tool of sys.monitoring alone"

    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self.api = api = vars(sys)["monitoring"]
        # The others are meant for debuggers, coverage, profilers and optimizers.
        free = [tool for tool in (4, 3) if api.get_tool(tool) is None]
        if not free:
            raise RuntimeError("other tools hold all of sys.monitoring; turn one off")
        self.tool = free[0]
        api.use_tool_id(self.tool, "winnow")
        events = api.events
        self.starts, self.ends = events.PY_START | events.PY_RESUME, events.PY_RETURN | events.PY_YIELD
        # These two cannot be had for single functions.
        self.everywhere = events.PY_THROW | events.PY_UNWIND
        for event in (events.PY_START, events.PY_RESUME):
            api.register_callback(self.tool, event, calls.enter)
        for event in (events.PY_RETURN, events.PY_YIELD, events.PY_UNWIND):
            api.register_callback(self.tool, event, calls.leave)
        api.register_callback(self.tool, events.PY_THROW, self.throw)
        api.set_events(self.tool, self.everywhere)
        calls.arm, calls.disarm = self.arm, self.disarm

    def throw(self, code: CodeType, *_: Any) -> None:
        self.calls.enter(code, _getframe(1))

    def arm(self, function: Function) -> None:
        events = self.starts | self.ends if function.duty in (WATCH, LOAD) else self.starts
        self.api.set_local_events(self.tool, function.code, events)

    def disarm(self, function: Function) -> None:
        self.api.set_local_events(self.tool, function.code, 0)

    def hear(self, event: str, args: Any) -> None:
        if event.startswith("_thread"):
            self.calls.warm()

    def is_whole(self) -> bool:
        return bool(self.api.get_tool(self.tool) == "winnow" and self.api.get_events(self.tool) == self.everywhere)

    def stop(self) -> None:
        for event in ("PY_START", "PY_RESUME", "PY_RETURN", "PY_YIELD", "PY_UNWIND", "PY_THROW"):
            self.api.register_callback(self.tool, getattr(self.api.events, event), None)


class Profiler:
    """Uses the profile function or the trace function, and moves to the other if someone wants it."""

    ADVICE = "use Python 3.12 or later, or leave that test out"

    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self.is_broken = self.is_moving = False
        enter, leave, stack = calls.enter, calls.leave, calls.stack

        def profile(frame: FrameType, event: str, value: Any) -> None:
            if event == "call":
                if self.hook is profile:
                    enter(frame.f_code, frame)
            elif event == "return" and stack[-1].function and self.hook is profile:
                leave(frame.f_code, frame, value)

        def trace(frame: FrameType, event: str, value: Any) -> Any:
            if self.hook is not trace:
                return None
            if event == "call":
                code = frame.f_code
                if ident(code) not in calls.functions:
                    return None
                enter(code, frame)
                frame.f_trace_lines = False
            elif event == "return":
                leave(frame.f_code, frame, value)
                # A tracer that comes later may want the lines of a generator.
                frame.f_trace_lines = True
            return trace

        def in_thread(frame: FrameType, event: str, value: Any) -> None:
            if event == "call":
                enter(frame.f_code, frame)
            elif event == "return" and calls.thread_loads:
                leave(frame.f_code, frame, value)

        self.hook: Any = None
        self.in_thread = in_thread
        # Some tests skip if there is a trace function. But before 3.11, the profile function
        # makes each frame keep a copy of its variables, so that `del` frees nothing.
        self.choices: list[Any] = [("sys.setprofile", getprofile, setprofile, profile)]
        self.choices.insert(sys.version_info >= (3, 11), ("sys.settrace", gettrace, settrace, trace))
        if vars(threading)["_profile_hook"] or not self.move(""):
            raise RuntimeError("a profiler is running; turn it off, or use Python 3.12 or later")
        threading.setprofile(in_thread)

    def move(self, wanted: str) -> bool:
        for event, get, put, hook in self.choices:
            if event != wanted and get() in (None, hook):
                self.is_moving = True
                put(hook)
                self.event, self.get, self.put, self.hook, self.is_moving = event, get, put, hook, False
                return True
        return False

    def hear(self, event: str, args: Any) -> None:
        if event.startswith("_thread"):
            # Only `threading` hands on the profile function.
            self.is_broken |= getattr(args[0], "__name__", "") != "_bootstrap"
        elif get_ident() != self.calls.thread:
            self.is_broken |= event == "sys.setprofile" and getprofile() is self.in_thread
        elif event == self.event and not self.is_moving and not self.move(event):
            self.is_broken = True

    def is_whole(self) -> bool:
        return not self.is_broken and self.get() is self.hook and vars(threading)["_profile_hook"] is self.in_thread

    def stop(self) -> None:
        self.is_moving, self.hook = True, None
        for _, get, put, hook in self.choices:
            if get() in (hook, self.in_thread):
                put(None)
        if vars(threading)["_profile_hook"] is self.in_thread:
            threading.setprofile(None)
