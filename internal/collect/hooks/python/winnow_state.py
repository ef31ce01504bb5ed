"""Finds the work that a test left behind for later ones, as when it fills a cache.

Before a function writes, its targets are looked up. Those that last are compared when the test
ends. The others are noted by address alone, in case the test goes on to make them last.
"""

from __future__ import annotations

from collections import deque
from gc import get_referents
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any, Callable
from weakref import ref

from winnow_code import INSPECT, WATCH, Function, Project
from winnow_heap import RUNNER, Heap
from winnow_objects import (
    CONTAINERS,
    MAX_ITEMS,
    MISSING,
    attribute,
    children,
    class_module,
    contents,
    ident,
    inherited,
    is_a,
    is_computed,
    marks,
)
from winnow_writes import ANYTHING, CLOSURE, EARLY, GLOBAL, ITEMS, LATE, NESTED, UNKNOWN, Target, Way, Write

# How many of a cached function's latest results are followed.
MAX_RESULTS = 64


class Watch:
    """Holds what was done to write to one place."""

    __slots__ = ("before", "did", "prefix")

    def __init__(self, before: list[int] | None = None) -> None:
        self.before = before
        self.did: set[Any] = set()
        # How many of the test's first deeds may have gone into the value as well.
        self.prefix = 0


class State:
    def __init__(self, project: Project, arm: Callable[[Function], None]) -> None:
        self.project, self.arm = project, arm
        self.heap = Heap(project, self.wrap)
        self.lasting: dict[tuple[int, str], Watch] = {}
        self.passing: dict[int, Watch] = {}
        self.certain = Watch()
        self.results: dict[Function, deque[Any]] = {}
        self.returned: set[Function] = set()
        # The functions that were found to be wrapped during this test, maybe after they ran.
        self.newly_wrapped: list[Function] = []

    def wrap(self, function: Function, is_property: bool) -> None:
        code = function.code
        way = Way(EARLY, code.co_varnames[0]) if is_property and code.co_argcount else Way(UNKNOWN)
        target = Target(way, (Write(ANYTHING),), False)
        if target not in function.targets and not code.co_name.startswith("test"):
            function.targets += (target,)
            function.is_wrapped |= way.root == UNKNOWN
            self.newly_wrapped.append(function)
            if function.duty != INSPECT:
                function.duty = WATCH
                self.arm(function)

    def watch(self, targets: Any, frame: FrameType, hits: list[tuple[Watch, bool]], late: bool) -> list[Target]:
        """Adds the places that a call may write to. Returns the targets to look for again as it ends."""
        again = []
        variables = None
        for target in targets:
            root, name, path, _ = target.way
            if root == GLOBAL:
                holder = self.heap.roots.setdefault(ident(frame.f_globals), frame.f_globals)
                value = holder.get(name, MISSING) if name else holder
                if name:
                    self.heap.meet(value, holder)
            elif root == EARLY or (root == LATE and late):
                variables = frame.f_locals if variables is None else variables
                value = variables.get(name, MISSING)
            elif root == LATE:
                again.append(target)
                continue
            else:
                key = ident(frame.f_code)
                hits.append((self.certain if root != CLOSURE else self.passing.setdefault(key, Watch()), target.fed))
                continue
            if value is MISSING or not self.follow(value, path, root == GLOBAL, target, hits, late):
                again.append(target)
        return again

    def follow(self, value: Any, path: Any, lasts: bool, target: Target, hits: list[Any], late: bool) -> bool:
        """Goes along attributes to what is written, and tells whether that exists yet."""
        heap = self.heap
        for at, name in enumerate(path):
            found, holder = attribute(value, name)
            lasts = lasts or heap.has(value)
            if found is MISSING:
                if late:
                    self.hit(value, lasts, (Write(ANYTHING, "", target.fed),), target.fed, hits, late)
                return False
            if is_computed(found, holder, value):
                self.hit(value, lasts, (Write(ANYTHING, "", target.fed),), target.fed, hits, late)
                for guess in self.guesses(value, name, found):
                    self.follow(guess, path[at + 1 :], False, target, hits, late)
                return True
            # What a module or a base class has is there for all.
            if lasts or holder is not value or is_a(value, ModuleType):
                if not lasts and is_a(holder, type) and not heap.has(holder):
                    lasts = class_module(holder) not in self.project.modules
                else:
                    lasts = True
                if lasts:
                    heap.meet(holder, value)
                    heap.meet(found, holder)
            value = found
        if not lasts and is_a(value, ModuleType):
            heap.meet(value, None)
        lasts = lasts or heap.has(value)
        self.hit(value, lasts, target.writes, target.fed, hits, late)
        if target.way.depth and not lasts and type(value) in (dict, list, tuple):
            for inner in islice(value.values() if type(value) is dict else value, 16):
                if is_a(inner, CONTAINERS) and heap.has(inner):
                    self.hit(inner, True, (Write(ITEMS, "", target.fed),), target.fed, hits, late)
        return True

    def guesses(self, value: Any, name: str, descriptor: Any) -> list[Any]:
        """Returns what a property may give: the attributes and globals that it names."""
        if class_module(type(value)).partition(".")[0] in RUNNER:
            return [getattr(value, name, None)]
        found = []
        for getter in children(descriptor):
            if type(getter) is FunctionType:
                holders = [value]
                for word in getter.__code__.co_names:
                    named = [getter.__globals__.get(word), *(attribute(holder, word)[0] for holder in holders[:8])]
                    holders += [one for one in named if one is not None and one is not MISSING]
                found += [one for one in holders[1:] if not is_a(one, (ModuleType, FunctionType, type, property))]
        return found

    def hit(self, value: Any, lasts: bool, writes: Any, fed: bool, hits: list[Any], late: bool) -> None:
        key = ident(value)
        if not lasts:
            hits.append((self.passing.get(key) or self.passing.setdefault(key, Watch()), fed))
            return
        if value is None or type(value) in (str, bytes, int, float, bool, tuple, frozenset):
            return
        for what, method, is_fed in writes:
            if method and not self.is_direct(value, method):
                continue
            watch = self.lasting.get((key, what))
            if watch is None:
                watch = self.lasting[key, what] = Watch(None if late else marks(value, what))
            hits.append((watch, is_fed))

    def is_direct(self, value: Any, method: str) -> bool:
        """Tells whether a method may change an object with no function of the project seeing to it."""
        if method == "+=":
            return is_a(value, CONTAINERS)
        found = inherited(type(value), method)[0]
        if type(found) is FunctionType:
            return ident(found.__code__) not in self.project.functions
        return not is_a(value, (ModuleType, type))

    def keep_result(self, function: Function, value: Any) -> None:
        """What a cache hands out lasts as well, and may be filled in later."""
        try:
            value = ref(value)
        except TypeError:
            if not is_a(value, (*CONTAINERS, tuple)):
                return
        self.results.setdefault(function, deque(maxlen=MAX_RESULTS)).append(value)
        self.returned.add(function)

    def settle(self, deeds: dict[Any, int]) -> set[Any]:
        """Returns those of a test's deeds that later tests may rely on, and starts afresh."""
        heap, changed, adopted = self.heap, [self.certain], set()
        lasting, passing, returned = self.lasting, self.passing, self.returned
        self.lasting, self.passing, self.returned, self.certain = {}, {}, set(), Watch()
        for (key, what), watch in list(lasting.items()):
            value = heap.find(key)
            if value is MISSING:
                continue
            before, now = watch.before, marks(value, what)
            if before is not None and now is not None:
                if now == before or (len(now) < len(before) and set(now) <= set(before)):
                    continue
                old = set(before)
                new = [one for one in contents(value, what) or () if ident(one) not in old]
                if what == NESTED:
                    # They are found again through the container that they were put in.
                    added = set(map(ident, new))
                    new = [one for one in children(value) if not added.isdisjoint(map(ident, get_referents(one)))]
            else:
                new = [] if is_a(value, ModuleType) else children(value)[-MAX_ITEMS:]
            changed.append(watch)
            adopted |= heap.adopt(new, value)
        for function in returned:
            results = self.results[function]
            heap.roots[ident(results)] = results
            adopted |= heap.adopt([one() if type(one) is ref else one for one in list(results)], results)
        for key in heap.closures.keys() & passing.keys():
            for closure in filter(None, [link() for link in heap.closures[key]]):
                adopted |= {key, *heap.adopt(children(closure), closure)}
        changed += [passing[key] for key in adopted.intersection(passing)]
        heap.met.clear()
        unwatched, self.newly_wrapped = any(function in deeds for function in self.newly_wrapped), []
        prefix = len(deeds) if unwatched else max(watch.prefix for watch in changed)
        return set(list(deeds)[:prefix]).union(*(watch.did for watch in changed))
