"""Notes the child processes that are started, and those that a test finds running."""

from __future__ import annotations

import os
import subprocess
import sys
from os import fsdecode
from sys import _getframe
from typing import Any
from weakref import ref

from winnow_files import Files

UNKNOWN = ("started", ())
MODULES = sys.modules
waitid = getattr(os, "waitid", None)


def is_running(pid: int | None) -> bool:
    """Asks of one child, or of any, and leaves its exit status for the one who started it."""
    if waitid is None:
        return True
    try:
        ended = waitid(os.P_PID if pid else os.P_ALL, pid or 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except OSError:
        return False
    return ended is None or not pid


class Children:
    def __init__(self, files: Files) -> None:
        self.calls, self.judge = files.calls, files.judge
        # A weak reference to each Popen that may still run, with its deed.
        self.running: list[tuple[Any, Any]] = []
        # The deeds of those that were started in ways that give no handle.
        self.loose: set[Any] = set()
        self.numbered = "count(1)"

    def start(self, args: Any, program: Any = None) -> Any:
        words = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
        if program is not None and words and fsdecode(program) != fsdecode(words[0]):
            words[0] = program
        deed = ("started", tuple(map(fsdecode, words)))
        self.calls.note(deed)
        return deed

    def on_popen(self, program: Any, args: Any, *_: Any) -> None:
        caller = _getframe(2)
        # Not those of pytest-xdist and the like.
        if self.judge(caller) is not None:
            self.running.append((ref(caller.f_locals["self"]), self.start(args, program)))

    def on_system(self, command: Any) -> None:
        self.start(["sh", "-c", command])

    def on_spawn(self, program: Any, args: Any, *_: Any) -> None:
        if _getframe(2).f_globals.get("__name__") != "subprocess":
            self.loose.add(self.start(args, program))

    def on_unknown(self, *_: Any) -> None:
        module = str(_getframe(2).f_globals.get("__name__"))
        if module != "subprocess":
            self.calls.note(UNKNOWN)
            if not module.startswith("multiprocessing"):
                self.loose.add(UNKNOWN)

    def look(self) -> None:
        """Credits the current work with every child that it can talk to, such as a pool or a server."""
        process = MODULES.get("multiprocessing.process")
        if process is not None:
            # Only its forks have an audit event, but it numbers all its processes.
            before, self.numbered = self.numbered, repr(process._process_counter)
            handles = [child._popen for child in list(process._children) if child._popen]
            if before != self.numbered or any(one.returncode is None for one in handles):
                self.calls.note(UNKNOWN)
        running, self.running = self.running, []
        for link, deed in running:
            # `subprocess` keeps those that were dropped while they ran.
            handles = [link()] if link() else list(vars(subprocess)["_active"] or ())
            if any(one.returncode is None and getattr(one, "pid", 0) and is_running(one.pid) for one in handles):
                self.running.append((link, deed))
                self.calls.note(deed)
        if self.loose and not is_running(None):
            self.loose.clear()
        for deed in list(self.loose):
            self.calls.note(deed)
