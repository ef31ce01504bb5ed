"""Finds the work that a test left behind for later ones, as when it fills a cache.

Before a function writes, its targets are looked up, and those that last are compared when the test
ends. What it has stored lasts from the end of the call on, so that later writes to that count too.
"""

from __future__ import annotations

from collections import deque
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any, Callable

from winnow_code import INSPECT, WATCH, Function, Project
from winnow_heap import RUNNER, Heap
from winnow_objects import (
    CONTAINERS,
    MAX_ITEMS,
    MISSING,
    attribute,
    children,
    class_module,
    container,
    contents,
    ident,
    inherited,
    is_a,
    is_computed,
    marks,
    namespace,
    size_of,
    weak_offset,
)
from winnow_writes import ANYTHING, CLOSURE, EARLY, GLOBAL, ITEMS, LATE, NESTED, UNKNOWN, Target, Way, Write

# How many results of a cached function, and elements of a container, are followed.
MAX_RESULTS, MAX_FOLLOWED = 64, 2000
# How often in one test a place that has not grown is searched in vain for new objects.
MAX_LOOKS = 2
# A place that so many tests have changed and put back, such as a stack, is only searched when a test ends.
QUIET = 3
FROZEN = {ident(kind) for kind in (type(None), str, bytes, int, float, bool, tuple, frozenset)}


class Watch:
    """Holds what was done to write to one place: an attribute, or the elements of a container."""

    __slots__ = ("before", "did", "is_searched", "looks", "place", "prefix", "size", "was_changed")

    def __init__(self, place: tuple[int, str] | None = None, before: list[int] | None = None, size: int = 0) -> None:
        self.place, self.before, self.size = place, before, size
        self.did: set[Any] = set()
        # How many of the test's first deeds may have gone into the value as well.
        self.prefix = self.looks = 0
        self.was_changed = self.is_searched = False


class State:
    def __init__(self, project: Project, arm: Callable[[Function], None]) -> None:
        self.project, self.arm = project, arm
        self.heap = Heap(project, self.wrap)
        self.results: dict[Function, deque[Any]] = {}
        self.quiet: dict[tuple[int, str], int] = {}
        self.reset()

    def reset(self) -> None:
        self.lasting: dict[tuple[int, str], Watch] = {}
        self.closures: dict[int, Watch] = {}
        self.certain = Watch()
        # The objects that this test has stored, and where.
        self.origins: dict[int, Watch] = {}
        self.returned: dict[Function, int] = {}
        # The functions that were found to be wrapped, maybe after they ran.
        self.newly_wrapped: list[Function] = []
        self.heap.met.clear()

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
        known, met = self.heap.known, self.heap.met
        for target in targets:
            root, name, path, depth = target[0]
            if root == EARLY or (late and root == LATE):
                if variables is None:
                    variables = frame.f_locals
                value = last = variables.get(name, MISSING)
                # Most calls write to a new object, or to a new one that it holds itself.
                key = ident(value)
                if not (key in known or key in met or type(value) is ModuleType or value is MISSING):
                    if len(path) == 1:
                        last = (namespace(value) or {}).get(path[0], MISSING)
                        key = ident(last)
                    if len(path) < 2 and last is not MISSING and key not in known and key not in met:
                        if depth:
                            self.hit_elements(last, target, hits, late)
                        continue
            elif root == GLOBAL:
                holder = self.heap.roots.setdefault(ident(frame.f_globals), frame.f_globals)
                value = holder.get(name, MISSING) if name else holder
                if name:
                    self.heap.meet(value, holder)
            elif root == LATE:
                again.append(target)
                continue
            else:
                key = ident(frame.f_code)
                watch = self.closures.setdefault(key, Watch((key, ""))) if root == CLOSURE else self.certain
                hits.append((watch, target.fed))
                continue
            if value is MISSING or not self.follow(value, path, root == GLOBAL, target, hits, late):
                again.append(target)
        return again

    def follow(self, value: Any, path: Any, lasts: bool, target: Target, hits: list[Any], late: bool) -> bool:
        """Goes along attributes to what is written, and tells whether that exists yet."""
        heap = self.heap
        lasts = lasts or heap.has(value)
        for at, name in enumerate(path):
            found, holder = attribute(value, name)
            if found is MISSING and not late:
                return False
            if found is MISSING or is_computed(found, holder, value):
                if lasts:
                    self.hit(value, (Write(ANYTHING, "", target.fed),), hits, late)
                for guess in self.guesses(value, name, found):
                    self.follow(guess, path[at + 1 :], False, target, hits, late)
                return True
            if holder is not value:
                lasts = lasts or heap.has(holder) or class_module(holder) not in self.project.modules
                if lasts:
                    heap.meet(holder, value)
            if lasts:
                heap.meet(found, holder)
            value, lasts = found, lasts or heap.has(found)
        if lasts:
            self.hit(value, target.writes, hits, late)
        elif target.way.depth:
            self.hit_elements(value, target, hits, late)
        return True

    def hit_elements(self, value: Any, target: Target, hits: list[Any], late: bool) -> None:
        """A new container may hold ones that last, as a chain of scopes does."""
        if type(value) in (dict, list, tuple) and len(value) <= 16:
            values = list(value.values()) if type(value) is dict else value
            for inner in () if self.heap.known.keys().isdisjoint(map(ident, values)) else values:
                if is_a(inner, CONTAINERS) and self.heap.has(inner):
                    self.hit(inner, (Write(ITEMS, "", target.fed),), hits, late)

    def guesses(self, value: Any, name: str, descriptor: Any) -> list[Any]:
        """Returns what a property may give: the attributes and globals that it names."""
        if class_module(type(value)).partition(".")[0] in RUNNER:
            return [getattr(value, name, None)]
        found = []
        for getter in children(descriptor):
            if type(getter) is FunctionType and ident(getter.__code__) in self.project.functions:
                holders = [value]
                for word in getter.__code__.co_names:
                    named = [getter.__globals__.get(word), *(attribute(holder, word)[0] for holder in holders[:8])]
                    holders += [one for one in named if one is not None and one is not MISSING]
                found += [one for one in holders[1:] if not is_a(one, (ModuleType, FunctionType, type, property))]
        return found

    def hit(self, value: Any, writes: Any, hits: list[Any], late: bool) -> None:
        for what, method, fed in writes if ident(type(value)) not in FROZEN else ():
            if not method or self.is_direct(value, method):
                place = ident(value), what
                if place not in self.lasting:
                    self.lasting[place] = Watch(place, None if late else marks(value, what), size_of(value, what))
                hits.append((self.lasting[place], fed))

    def is_direct(self, value: Any, method: str) -> bool:
        """Tells whether a method may change an object with no function of the project seeing to it."""
        if method == "+=" or type(value) is dict:
            return is_a(value, CONTAINERS)
        found = inherited(type(value), method)[0]
        if type(found) is FunctionType:
            return ident(found.__code__) not in self.project.functions
        return not is_a(value, (ModuleType, type))

    def keep_result(self, function: Function, value: Any) -> None:
        """What a cache hands out lasts as well, and may be filled in later."""
        count = self.returned[function] = self.returned.get(function, 0) + 1
        if count <= MAX_RESULTS:
            results = self.results.setdefault(function, deque(maxlen=MAX_RESULTS))
            if not weak_offset(type(value)):
                results.append(value)
            self.heap.add_root(results, [value])

    def find_new(self, value: Any, watch: Watch, what: str) -> list[Any] | None:
        """Returns the objects that may be new in a place, or None if nothing was put there."""
        before = watch.before
        now = None if before is None else marks(value, what)
        if before is not None and now is not None:
            added = set(now).difference(before) if now != before else None
            if added is None or (not added and len(now) < len(before)):
                return None
            found = dict(zip(now, contents(value, what) or ()))
            return [found[key] for key in added if key in found]
        inner, kind = container(value)
        if kind is None or what not in (ITEMS, NESTED):
            own = (namespace(value) or {}).get(what, MISSING)
            return [own] if own is not MISSING else [] if is_a(value, ModuleType) else children(value)
        # It is too large to compare. What is added most likely comes last.
        growth = kind.__len__(inner) - watch.size
        values = dict.values(inner) if kind is dict else list(kind.__iter__(inner))
        if growth > 0 and kind is not set:
            return list(islice(reversed(values), growth + 1))
        # One that the function also adds to directly has been searched for that.
        if what == NESTED and (ident(value), ITEMS) in self.lasting:
            return list(islice(reversed(values), 1))
        return self.heap.unknown(list(islice(values, MAX_FOLLOWED)), what == NESTED)

    def search(self, watch: Watch) -> set[int]:
        """Takes in what a call has just stored, and returns the keys of those objects."""
        if watch.place is None or (watch.place[1] and self.quiet.get(watch.place, 0) >= QUIET):
            return set()
        keys = self.adopt(watch, is_last=False)
        if keys is None:
            return set()
        self.quiet[watch.place] = self.quiet.get(watch.place, 0) + (not watch.was_changed)
        watch.was_changed = True
        self.origins.update(dict.fromkeys(keys, watch))
        return keys

    def adopt(self, watch: Watch, is_last: bool) -> set[int] | None:
        """Returns None if the place is as it was."""
        heap = self.heap
        key, what = watch.place or (0, "")
        if not what:
            closures = list(filter(None, [link() for link in heap.closures.get(key, ())]))
            return set().union(*(heap.adopt(children(one), one) for one in closures)) if closures else None
        value = heap.find(key)
        if value is MISSING:
            return None
        size = size_of(value, what)
        if is_last and watch.is_searched:
            return set() if watch.before is None or self.find_new(value, watch, what) is not None else None
        is_due = is_last or size > watch.size or watch.looks < MAX_LOOKS
        new = self.find_new(value, watch, what) if is_due else None
        watch.size, watch.is_searched = size, is_due or size > MAX_ITEMS
        keys = None if new is None else heap.adopt(new, value)
        watch.looks += not keys
        return keys

    def settle(self, deeds: dict[Any, int]) -> set[Any]:
        """Returns those of a test's deeds that later tests may rely on."""
        changed = {self.certain}
        # Set if something may have been written to before it was known to last.
        is_late = any(function in deeds for function in self.newly_wrapped)
        watches = [*self.lasting.items(), *(((key, ""), watch) for key, watch in list(self.closures.items()))]
        for place, watch in watches:
            origin = self.origins.get(place[0])
            keys = self.adopt(watch, is_last=True) if origin is None or origin in changed else None
            if keys is not None:
                self.quiet.pop(place, None)
                changed.add(watch)
                is_late |= bool(keys)
        gone = [key for key, origin in self.origins.items() if origin not in changed]
        for key in gone:
            self.heap.known.pop(key, None)
        for watch in [one for one in changed if one.size <= MAX_ITEMS] if gone else ():
            # One of those may have been stored here as well.
            watch.is_searched = False
            is_late |= bool(self.adopt(watch, is_last=True))
        prefix = len(deeds) if is_late else max(watch.prefix for watch in changed)
        return set(list(deeds)[:prefix]).union(*(watch.did for watch in changed))
