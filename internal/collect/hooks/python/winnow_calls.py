"""Credits each deed to the work that did it.

A deed is a Function that ran, or a pair of a field of footprint.Work and its value.
"""

from __future__ import annotations

from _thread import _count as count_threads
from _thread import get_ident
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, Callable

from winnow_code import INSPECT, LOAD, PROBE, WATCH, Function, Project
from winnow_objects import ident
from winnow_state import State, Watch
from winnow_writes import Target

# After so many calls, a function is not heard of until the next work begins.
HOT = 200
OF_THE_IMPORT = {"__builtins__", "__loader__", "__spec__"}


class Work:
    def __init__(self, loading: str = "", is_part: bool = False) -> None:
        self.did: set[Any] = set()
        self.loading = loading
        # Set if the work that caused it is credited with it too.
        self.is_part = is_part


class Scope:
    """A work, or a call that may write, while it is under way."""

    __slots__ = ("again", "did", "function", "hits", "work")

    def __init__(self, function: Function | None, work: Work | None = None) -> None:
        self.function, self.work = function, work
        self.did: set[Any] = set()
        self.hits: list[tuple[Watch, bool]] = []
        self.again: list[Target] = []


class Calls:
    def __init__(self, project: Project) -> None:
        self.project, self.functions = project, project.functions
        # These ask for a function's events, ask for no more, and hear of a look for a file.
        self.arm: Callable[[Function], None] = lambda _: None
        self.disarm: Callable[[Function], None] | None = None
        self.probe: Callable[[FrameType], None] = lambda _: None
        self.state = State(project, lambda function: self.arm(function))
        self.thread, self.idle_threads = get_ident(), count_threads()
        # The session's work concerns every test. `left` is what tests left for later ones.
        self.session, self.left = Work(), Work()
        self.loads: dict[str, Work] = {}
        self.stack = [Scope(None, self.session)]
        self.did = self.stack[0].did
        # The deeds of this test in the order of their first time, and how often each was done.
        self.counts: dict[Any, int] = {}
        self.hot: set[Function] = set()
        self.threaded: set[Any] = set()
        self.thread_loads: dict[int, list[Function]] = {}
        # Until the tests begin, all is shared anyway.
        self.is_watching = False
        self.spaces: list[dict[str, Any]] = []
        # Set if a write of this test may have been missed.
        self.in_doubt = False

    def enter(self, code: CodeType, where: Any) -> None:
        """Hears that a function starts or resumes. `where` is its frame, unless that is the caller."""
        function = self.functions.get(ident(code))
        if function is None:
            return
        try:
            if function.duty == PROBE:
                self.probe(where if type(where) is FrameType else _getframe(1))
            elif get_ident() != self.thread:
                self.enter_in_thread(function, where if type(where) is FrameType else _getframe(1))
            else:
                self.did.add(function)
                counts = self.counts
                count = counts[function] = counts.get(function, 0) + 1
                if function.duty and (self.is_watching or function.duty == LOAD):
                    self.open(function, where if type(where) is FrameType else _getframe(1))
                elif not count % HOT and self.disarm and count_threads() <= self.idle_threads:
                    self.hot.add(function)
                    self.disarm(function)
        except Exception:
            self.in_doubt = True

    def open(self, function: Function, frame: FrameType) -> None:
        if function.duty == INSPECT:
            self.inspect(function)
        if function.duty == WATCH:
            scope = Scope(function)
            self.did = scope.did
            self.stack.append(scope)
            scope.did.add(function)
            scope.again = self.state.watch(function.targets, frame, scope.hits, False)
        elif function.duty == LOAD:
            self.begin(self.load(function, frame), function)

    def inspect(self, function: Function) -> None:
        self.project.inspect(function)
        if function.duty == WATCH:
            self.arm(function)

    def load(self, function: Function, frame: FrameType) -> Work:
        self.project.loaded.add(function.file)
        self.add_module(frame.f_globals)
        return self.loads.setdefault(function.file, Work(function.file, is_part=True))

    def add_module(self, space: dict[str, Any]) -> None:
        self.project.modules.add(str(space.get("__name__")))
        self.spaces.append(space)

    def enter_in_thread(self, function: Function, frame: FrameType) -> None:
        self.note(function)
        if function.duty == LOAD:
            self.load(function, frame)
            self.thread_loads.setdefault(get_ident(), []).append(function)
        elif function.duty and self.is_watching:
            if function.duty == INSPECT:
                self.inspect(function)
            # All that a thread does is shared, but it may store what the test worked out.
            hits: list[tuple[Watch, bool]] = []
            self.state.watch(function.targets, frame, hits, False)
            self.credit(hits, set())

    def leave(self, code: CodeType, where: Any, value: Any) -> None:
        """Hears that a function returns, yields or raises."""
        try:
            if get_ident() != self.thread:
                loads = self.thread_loads.get(get_ident())
                if loads and loads[-1].code is code:
                    loads.pop()
                return
            scope = self.stack[-1]
            function = scope.function
            if function is None or function.code is not code:
                return
            self.close()
            if scope.again:
                self.state.watch(scope.again, where if type(where) is FrameType else _getframe(1), scope.hits, True)
            if function.is_wrapped:
                self.state.keep_result(function, value)
            self.credit(scope.hits, scope.did)
            if scope.work and self.is_watching and not any(other.work and other.function for other in self.stack):
                self.adopt_modules()
        except Exception:
            self.in_doubt = True

    def credit(self, hits: list[tuple[Watch, bool]], did: set[Any]) -> None:
        for watch, fed in hits:
            watch.did |= did
            if fed:
                watch.prefix = len(self.counts)

    def note(self, deed: Any, is_shared: bool = False) -> None:
        if get_ident() == self.thread:
            self.did.add(deed)
            self.counts.setdefault(deed, 1)
        else:
            self.threaded.add(deed)
            for function in self.thread_loads.get(get_ident(), [])[-1:]:
                self.loads[function.file].did.add(deed)
        if is_shared:
            self.left.did.add(deed)

    def warm(self) -> None:
        """Listens to the hot functions again. Any call that is under way may have run them."""
        self.did |= self.hot
        while self.hot:
            self.arm(self.hot.pop())

    def take_threaded(self) -> None:
        while self.threaded:
            deed = self.threaded.pop()
            self.did.add(deed)
            self.left.did.add(deed)

    def begin(self, work: Work, function: Function | None = None) -> None:
        self.warm()
        self.take_threaded()
        self.stack.append(Scope(function, work))
        self.did = self.stack[-1].did

    def close(self) -> None:
        if self.stack[-1].work:
            self.warm()
            self.take_threaded()
        scope = self.stack.pop()
        self.did = self.stack[-1].did
        if scope.work is None:
            scope.did |= self.hot
            self.did |= scope.did
            return
        scope.work.did |= scope.did
        if scope.work.is_part:
            next(other for other in reversed(self.stack) if other.work and not other.function).did |= scope.did

    def end(self, work: Work) -> None:
        while any(scope.work is work for scope in self.stack):
            # A call whose end was not seen, as with greenlets, has not been credited.
            self.in_doubt |= self.stack[-1].work is not work
            self.close()

    def adopt_modules(self) -> None:
        spaces, self.spaces = self.spaces, []
        heap = self.state.heap
        heap.roots.update((ident(space), space) for space in spaces)
        for space in spaces:
            heap.adopt([value for name, value in list(space.items()) if name not in OF_THE_IMPORT], space)

    def begin_test(self, work: Work) -> None:
        self.is_watching = True
        self.counts = {}
        self.adopt_modules()
        self.state.newly_wrapped.clear()
        self.begin(work)

    def end_test(self, work: Work) -> None:
        self.end(work)
        try:
            self.adopt_modules()
            self.left.did |= self.state.settle(self.counts)
        except Exception:
            self.in_doubt = True
        if self.in_doubt:
            self.left.did |= work.did
            self.in_doubt = False

    def finish(self) -> None:
        while len(self.stack) > 1:
            self.close()
        self.take_threaded()
        self.session.did |= self.did
        # A wrapper may answer without ever calling, from a file or from compiled code.
        self.left.did.update(function for function in list(self.functions.values()) if function.is_wrapped)
