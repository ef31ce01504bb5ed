"""Looks into objects without running any of their code, which a test could notice."""

from __future__ import annotations

import os
import sys
from _thread import _local
from collections import deque
from contextvars import ContextVar
from gc import get_referents
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, Callable
from weakref import ref

from winnow_writes import ANYTHING, ITEMS, NESTED

# Like id, which would call the audit hook each time.
ident: Callable[[Any], int] = object.__hash__
MISSING: Any = object()
CONTAINERS = (dict, list, set, deque)
# A larger container is taken to have changed, as comparing would take too long.
MAX_ITEMS = 100

class_vars = type.__dict__["__dict__"].__get__
class_order = type.__dict__["__mro__"].__get__
class_name = type.__dict__["__name__"].__get__
weak_offset = type.__dict__["__weakrefoffset__"].__get__
ENVIRON = os.environ
CURRENT_TEST = ENVIRON.encodekey("PYTEST_CURRENT_TEST")
# Keeps no class alive.
getters: dict[int, tuple[Any, Any]] = {}


def is_a(value: Any, kinds: Any) -> bool:
    """Unlike isinstance, does not wake a lazy proxy."""
    return issubclass(type(value), kinds)


def class_module(kind: type) -> str:
    name = type.__dict__["__module__"].__get__(kind)
    return name if type(name) is str else ""


def inherited(kind: type, name: str) -> tuple[Any, Any]:
    """Returns an attribute of a class, and the base that has it."""
    for base in class_order(kind):
        if name in class_vars(base):
            return class_vars(base)[name], base
    return MISSING, None


def namespace(value: Any) -> Any:
    """Returns the attributes that an object has itself, or None."""
    kind = type(value)
    key = ident(kind)
    known = getters.get(key)
    if known is None or known[0]() is not kind:
        get: Any = None
        if issubclass(kind, type):
            get = class_vars
        elif issubclass(kind, ModuleType):
            get = class_vars(ModuleType)["__dict__"].__get__
        elif issubclass(kind, _local):
            get = lambda local: _local.__getattribute__(local, "__dict__")  # noqa: E731
        elif type(inherited(kind, "__dict__")[0]) in (GetSetDescriptorType, MemberDescriptorType):
            get = lambda other: object.__getattribute__(other, "__dict__")  # noqa: E731
        known = getters[key] = ref(kind), get
    return known[1] and known[1](value)


def attribute(value: Any, name: str) -> tuple[Any, Any]:
    """Returns an attribute and the object or class that holds it. A property is not called."""
    own = namespace(value)
    if own and name in own:
        return own[name], value
    if name == "__dict__":
        return (own if type(own) is dict else MISSING), value
    if name == "__class__":
        return type(value), value
    found, base = inherited(value if is_a(value, type) else type(value), name)
    if type(found) is MemberDescriptorType and not is_a(value, type):
        try:
            return found.__get__(value), value
        except AttributeError:
            return MISSING, value
    return found, base


def is_computed(found: Any, holder: Any, value: Any) -> bool:
    """Tells whether what `attribute` returned only stands for the attribute."""
    return holder is not value and type(found) is not FunctionType and inherited(type(found), "__get__")[1] is not None


def children(value: Any) -> list[Any]:
    kind = type(value)
    if kind is dict:
        return [*value, *value.values()]
    if kind is FunctionType:
        cells = get_referents(*value.__closure__) if value.__closure__ else []
        return [*cells, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values(), *vars(value).values()]
    own = namespace(value)
    if issubclass(kind, (type, ModuleType)):
        return list(own.values())
    # An object may or may not keep its attributes in a dict, and that can change.
    return get_referents(value) if own is None else [*get_referents(value), own, *own.values()]


def contents(value: Any, what: str) -> list[Any] | None:
    """Returns the objects that a write may replace or add to, or None if they cannot be seen."""
    if what == ANYTHING:
        return None
    if what in (ITEMS, NESTED):
        found = items(value)
        if what == ITEMS or found is None:
            return found
        inner = found[len(found) // 2 :] if container(value)[1] is dict else found
        kinds = dict(zip(map(ident, map(type, inner)), map(type, inner))).values()
        return get_referents(*inner) if all(issubclass(kind, CONTAINERS) for kind in kinds) else None
    if value is sys and what in ("stdin", "stdout", "stderr"):  # pytest sets them for each test
        return []
    if type(value) is dict or type(value) is ModuleType:  # globals
        return [(value if type(value) is dict else vars(value)).get(what, MISSING)]
    found_one, holder = attribute(value, what)
    is_plain = type(inherited(type(value), "__setattr__")[0]) is not FunctionType
    return [found_one] if is_plain and not is_computed(found_one, holder, value) else None


def items(value: Any) -> list[Any] | None:
    if type(value) is ContextVar:
        return [value.get(MISSING)]
    value, kind = container(value)
    if kind is None or kind.__len__(value) > MAX_ITEMS:
        return None
    return [*dict.keys(value), *dict.values(value)] if kind is dict else list(kind.__iter__(value))


def container(value: Any) -> tuple[Any, Any]:
    """Returns the built-in container that an object is or stands for, and its kind, which is None if there is none."""
    if not is_a(value, CONTAINERS) and class_module(type(value)) in ("weakref", "_weakrefset", "collections"):
        value = attribute(value, "data")[0]
    for kind in CONTAINERS:
        if issubclass(type(value), kind):
            return value, kind
    return value, None


def size_of(value: Any, what: str) -> int:
    value, kind = container(value) if what in (ITEMS, NESTED) else (None, None)
    return int(kind.__len__(value)) if kind else 0


def marks(value: Any, what: str) -> list[int] | None:
    """Returns numbers that change with the contents, and keep nothing alive."""
    if value is ENVIRON:
        # Its strings are made anew when they are put back.
        data = dict(vars(value)["_data"])
        data.pop(CURRENT_TEST, None)
        return sorted(map(hash, data.items()))
    found = contents(value, what)
    return None if found is None else list(map(ident, found))
