"""Knows which objects outlive a test: those that the project's modules and wide fixtures lead to.

It keeps none of them alive. An object that takes no weak reference is found again through its holder.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from gc import get_referents
from itertools import compress
from operator import not_
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any, Callable
from weakref import ref

from winnow_code import Function, Project
from winnow_objects import MISSING, children, class_module, class_name, ident, inherited, is_a, namespace, weak_offset

ATOMS = {ident(kind) for kind in (str, bytes, int, float, bool, type(None), CodeType, FrameType, BuiltinFunctionType)}
SEQUENCES = {ident(kind) for kind in (dict, list, tuple)}
RUNNER = {"_pytest", "pytest", "pluggy"}
# Their decorators keep no results. Any other from outside the project may.
HARMLESS = RUNNER | {"builtins", "abc", "asyncio", "contextlib", "dataclasses", "enum", "reprlib", "types", "typing"}
HARMLESS |= {"unittest", "warnings", "weakref", "mock", "typing_extensions", "freezegun", "pytest_asyncio"}


class Heap:
    def __init__(self, project: Project, on_wrapped: Callable[[Function, bool], None]) -> None:
        self.project, self.on_wrapped = project, on_wrapped
        self.roots: dict[int, Any] = {}
        # Each value is a weak reference, or the key of the holder.
        self.known: dict[int, Any] = {}
        # As known, for what was met on the way from a lasting object during this test.
        self.met: dict[int, Any] = {}
        # The lasting functions that have a closure, by the key of their code.
        self.closures: dict[int, list[Any]] = {}

    def find(self, key: int, depth: int = 0) -> Any:
        """Returns the object of a key, or MISSING if none lasts."""
        if key in self.roots:
            return self.roots[key]
        for link in (self.met.get(key), self.known.get(key)):
            if type(link) is ref:
                found = link()
                if found is not None:
                    return found
            elif link is not None and depth < 50:
                holder = self.find(link, depth + 1)
                held = children(holder) if holder is not MISSING else []
                # What was put in a container's container has the outer one as its holder.
                for _ in range(2):
                    keys = list(map(ident, held))
                    if key in keys:
                        return held[keys.index(key)]
                    held = get_referents(*held)
        self.known.pop(key, None)
        return MISSING

    def has(self, value: Any) -> bool:
        key = ident(value)
        if type(value) is ModuleType:
            self.met[key] = ref(value)
        return (key in self.known or key in self.met) and self.find(key) is value

    def meet(self, value: Any, holder: Any) -> None:
        self.met[ident(value)] = ref(value) if weak_offset(type(value)) else ident(holder)

    def add_root(self, root: Any, values: list[Any] | None = None) -> None:
        self.roots[ident(root)] = root
        self.known[ident(root)] = None
        self.adopt(children(root) if values is None else values, root)

    def adopt(self, values: Iterable[Any], holder: Any) -> set[int]:
        """Takes in all that a lasting object now leads to, and returns the keys of what is new."""
        known, seen, new = self.known, {ident(holder)}, set()
        if ident(holder) in self.met:
            self.keep(ident(holder))
        todo = [(values, ident(holder))]
        for group, holder_key in todo:
            for value in group:
                kind = ident(type(value))
                if kind in ATOMS:
                    continue
                key = ident(value)
                if key in seen or key in self.roots:
                    continue
                link = known.get(key)
                if type(link) is ref and link() is value:
                    continue
                seen.add(key)
                if type(link) is not int:
                    new.add(key)
                known[key] = ref(value) if weak_offset(type(value)) else holder_key
                todo.append((children(value) if kind in SEQUENCES else self.enter(value), key))
        return new

    def unknown(self, values: list[Any], is_nested: bool) -> list[Any]:
        """Picks from many values, or from their elements, those that are not known yet."""
        values = get_referents(*values) if is_nested else values
        return list(compress(values, map(not_, map(self.known.__contains__, map(ident, values)))))

    def keep(self, key: Any) -> None:
        """Remembers the way to an object that was only met, for those that are found through it."""
        while type(key) is int and key in self.met and key not in self.known:
            self.known[key] = self.met[key]
            key = self.met[key]

    def enter(self, value: Any) -> list[Any]:
        """Returns what an object holds for the project."""
        kind = type(value)
        if kind is FunctionType:
            held, code = children(value), ident(value.__code__)
            if code not in self.project.functions:
                self.note_wrapper(held, str(value.__globals__.get("__name__")), value.__code__.co_name, False)
            elif value.__closure__:
                self.closures.setdefault(code, []).append(ref(value))
            return held
        if issubclass(kind, type):
            return children(value) if class_module(value) in self.project.modules else []
        if issubclass(kind, (ModuleType, GeneratorType)) or class_module(kind).partition(".")[0] in RUNNER:
            return []
        held = children(value)
        caller = inherited(kind, "__call__")[1]
        base = caller or inherited(kind, "__get__")[1]
        if base is not None:
            self.note_wrapper(held, class_module(base), class_name(base), caller is None)
        return held

    def note_wrapper(self, held: list[Any], module: str, name: str, is_property: bool) -> None:
        """Reports the functions that an outside wrapper holds, as a later call may not reach them."""
        package = module.partition(".")[0]
        if package in HARMLESS or module in self.project.modules or (package == "functools" and "cache" not in name):
            return
        for value in held:
            for _ in range(10):
                if type(value) is FunctionType and ident(value.__code__) in self.project.functions:
                    self.on_wrapped(self.project.functions[ident(value.__code__)], is_property)
                    break
                if type(value) in (MethodType, staticmethod, classmethod):
                    value = value.__func__
                elif type(value) is partial:
                    value = value.func
                elif is_a(value, type):
                    value = inherited(value, "__init__")[0]
                else:
                    value = (namespace(value) or {}).get("__wrapped__")
                if value is None:
                    break
