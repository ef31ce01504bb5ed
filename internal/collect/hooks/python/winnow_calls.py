"""Credits each deed to the work that did it.

A deed is a Function that ran, or a pair of a field of footprint.Work and its value.
"""

from __future__ import annotations

import re
from _thread import _count as count_threads
from _thread import get_ident
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, Callable

from winnow_code import DEFINE, INSPECT, LOAD, NOTHING, PROBE, WATCH, Function, Project
from winnow_objects import ident
from winnow_state import State, Watch
from winnow_writes import Target

# After so many calls, a function is not heard of until the next work begins.
HOT = 200
CLASS = re.compile(r"\s*class\s+(\w+)")
OF_THE_IMPORT = {"__builtins__", "__loader__", "__spec__"}


class Work:
    def __init__(self, loading: str = "", is_part: bool = False) -> None:
        self.did: set[Any] = set()
        self.loading = loading
        # Set if the work that caused it is credited with it too.
        self.is_part = is_part


class Scope:
    """A work, or a call that may write, while it is under way."""

    __slots__ = ("again", "did", "frame", "function", "hits", "is_spent", "tail", "work")

    def __init__(self, function: Function | None, frame: int, work: Work | None, hits: Any, again: Any) -> None:
        self.function, self.frame, self.work = function, frame, work
        self.did: set[Any] = set()
        self.hits: list[tuple[Watch, bool]] = hits
        self.again: list[Target] = again
        # The line from which on the call stores nothing, and whether it has got there.
        self.tail, self.is_spent = 0, False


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
        self.stack = [Scope(None, 0, self.session, (), ())]
        self.did = self.stack[0].did
        # The deeds of this test in the order of their first time, and how often each was done.
        self.counts: dict[Any, int] = {}
        self.tick = self.tail = 0
        # Cleared once it is known that no class statement is under way.
        self.may_define = False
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
            if get_ident() != self.thread or function.duty == PROBE:
                self.enter_aside(function, where if type(where) is FrameType else _getframe(1))
                return
            if self.tail:
                self.close_at_tail(where if type(where) is FrameType else _getframe(1))
            self.did.add(function)
            function.tick = self.tick = self.tick + 1
            count = self.counts[function] = self.counts.get(function, 0) + 1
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
            hits: list[tuple[Watch, bool]] = []
            again, habits = self.state.watch(function.targets, frame, hits, False), function.habits
            if hits or again or habits.is_getter:
                scope = Scope(function, ident(frame), None, hits, again)
                self.stack.append(scope)
                # A wrapper gets the function's result, so then its tail counts.
                self.tail = scope.tail = habits.tail if function.targets is habits.targets else 0
                self.did = scope.did
                scope.did.add(function)
        elif function.duty == DEFINE:
            self.may_define = True
        elif function.duty == LOAD:
            self.begin(self.load(function, frame), function, ident(frame))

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

    def enter_aside(self, function: Function, frame: FrameType) -> None:
        """Hears of a look for a file, or of a call in another thread."""
        if function.duty == PROBE:
            self.probe(frame)
            return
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
            self.credit(hits, set(), None)

    def leave(self, code: CodeType, where: Any, value: Any) -> None:
        """Hears that a function returns, yields or raises."""
        try:
            scope = self.stack[-1]
            function = scope.function
            if self.thread_loads:
                loads = self.thread_loads.get(get_ident())
                if loads and loads[-1].code is code:
                    loads.pop()
            if function is None or function.code is not code:
                return
            frame = where if type(where) is FrameType else _getframe(1)
            if ident(frame) != scope.frame:
                return
            self.close()
            if (scope.hits or scope.again) and not scope.is_spent:
                self.account(scope, frame)
            if function.is_wrapped:
                self.state.keep_result(function, value)
            if scope.work and self.is_watching and not any(other.work and other.function for other in self.stack):
                self.adopt_modules()
        except Exception:
            self.in_doubt = True

    def close_at_tail(self, callee: FrameType) -> None:
        """Keeps what a function does with a cached value apart from the making of it."""
        scope, caller = self.stack[-1], callee.f_back
        if caller and ident(caller) == scope.frame and caller.f_lineno >= scope.tail:
            scope.is_spent, scope.tail, self.tail = True, 0, 0
            scope.did |= self.hot
            self.account(scope, caller)

    def account(self, scope: Scope, frame: FrameType) -> None:
        if scope.again:
            self.state.watch(scope.again, frame, scope.hits, True)
        if scope.hits:
            self.credit(scope.hits, scope.did, frame)

    def credit(self, hits: list[tuple[Watch, bool]], did: set[Any], frame: FrameType | None) -> None:
        fed, stored = [], set()
        for watch, is_fed in hits:
            watch.did |= did
            if is_fed:
                fed.append(watch)
        for watch in dict(hits) if frame else ():
            stored |= self.state.search(watch)
        if fed:
            self.credit_inputs(fed, frame)
        if fed and stored and frame:
            self.credit_owner(fed, stored, frame)

    def credit_owner(self, watches: list[Watch], stored: set[int], callee: FrameType) -> None:
        """Adds the rest of a call that has handed over its own argument, and may go on to fill that in."""
        frame, top, owner = callee.f_back, self.stack[-1], None
        while frame and ident(callee) != top.frame and ident(frame.f_code) in self.functions:
            code = frame.f_code
            # Before Python 3.13, a look at the variables leaves a copy of them, which a test could notice.
            if code.co_argcount and not code.co_name.startswith("test") and "locals" not in code.co_names:
                given = map(frame.f_locals.get, code.co_varnames[: code.co_argcount])
                owner = owner if stored.isdisjoint(map(ident, given)) else frame
            callee, frame = frame, frame.f_back
        if owner and ident(owner) != top.frame:
            function = self.functions[ident(owner.f_code)]
            function.duty = WATCH if function.duty == NOTHING else function.duty
            self.arm(function)
            top = Scope(function, ident(owner), None, [], [])
            self.stack.append(top)
            self.did, self.tail = top.did, 0
        if owner:
            top.hits += [(watch, False) for watch in watches]

    def credit_inputs(self, watches: list[Watch], frame: FrameType | None) -> None:
        """Adds what may have worked out a call's arguments: all that the test has done, unless less is certain."""
        for scope in reversed(self.stack) if frame else ():
            if scope.function and scope.function.habits.is_getter:
                scope.hits += [(watch, False) for watch in watches]
                return
        since = self.find_definition(frame) if self.may_define and frame else 0
        did = {deed for deed in self.counts if type(deed) is tuple or deed.tick >= since} | self.hot if since else ()
        for watch in watches:
            watch.did.update(did)
            watch.prefix = watch.prefix if since else len(self.counts)

    def find_definition(self, frame: FrameType | None) -> int:
        """Returns the tick at which a class statement began, if it leads to this call, or 0.

        A metaclass that registers a class stores what its body made, and not all that the test has done.
        """
        while frame:
            function = self.functions.get(ident(frame.f_code))
            lines = self.project.read(function.file) if function else []
            name = CLASS.match(lines[frame.f_lineno - 1]) if 0 < (frame.f_lineno or 0) <= len(lines) else None
            if name:
                inner = (one for one in frame.f_code.co_consts if type(one) is CodeType and one.co_name == name[1])
                return max((self.functions[ident(body)].tick for body in inner), default=0)
            frame = frame.f_back if function or frame.f_globals.get("__name__") != "_pytest.python" else None
        self.may_define = False
        return 0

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

    def begin(self, work: Work, function: Function | None = None, frame: int = 0) -> None:
        if self.hot or self.threaded:
            self.warm()
            self.take_threaded()
        self.stack.append(Scope(function, frame, work, (), ()))
        self.did, self.tail = self.stack[-1].did, 0

    def close(self) -> None:
        if self.stack[-1].work and (self.hot or self.threaded):
            self.warm()
            self.take_threaded()
        scope = self.stack.pop()
        self.did, self.tail = self.stack[-1].did, self.stack[-1].tail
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
        for space in spaces:
            heap.add_root(space, [value for name, value in list(space.items()) if name not in OF_THE_IMPORT])

    def begin_test(self, work: Work) -> None:
        self.adopt_modules()
        if not self.is_watching:
            self.is_watching = True
            self.drop_common()
        self.counts = {}
        self.state.newly_wrapped.clear()
        self.begin(work)

    def drop_common(self) -> None:
        """Stops listening to what the session ran, since every test is credited with that."""
        for function in [deed for deed in self.did if type(deed) is Function and deed.duty == INSPECT]:
            self.inspect(function)
            if self.disarm and function.duty == NOTHING:
                self.disarm(function)

    def end_test(self, work: Work) -> None:
        self.end(work)
        try:
            self.adopt_modules()
            self.left.did |= self.state.settle(self.counts)
        except Exception:
            self.in_doubt = True
        self.state.reset()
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
