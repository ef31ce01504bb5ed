"""Reads from a function's source where it may store something.

It says which objects to look at. Whether they outlive a test is seen when the function runs.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_VARARGS, CO_VARKEYWORDS
from opcode import opmap
from types import CodeType
from typing import Any, NamedTuple

# A way to an object starts at a global, at a variable that is set on entry or only
# on exit, at the function's closure, or at something that cannot be looked at.
GLOBAL, EARLY, LATE, CLOSURE, UNKNOWN = range(5)
# What is written, if not one attribute. No attribute has such a name.
ITEMS, NESTED, ANYTHING = "[]", "[][]", "*"

MUTATORS = {"append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault", "__setitem__"}
MUTATORS |= {"set", "put", "put_nowait", "push", "store", "save", "register", "set_many", "setex", "get_or_set"}
# These change their first argument.
CHANGERS = {"setattr", "__setattr__", "setitem", "heappush", "insort", "next"}
BASES = {"object", "type", "dict", "list", "set", "OrderedDict"}
MAKERS = {"dict", "list", "set", "tuple", "sorted", "defaultdict", "OrderedDict", "deque", "Counter", "bytearray"}
STORES = {opmap[name] for name in ("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE") if name in opmap}
# `+=` and `|=`, which since Python 3.11 are one instruction with an argument.
IN_PLACE = (
    [bytes([opmap["BINARY_OP"], number]) for number in (13, 20)]
    if "BINARY_OP" in opmap
    else [bytes([opmap[name], 0]) for name in ("INPLACE_ADD", "INPLACE_OR")]
)
OWN_SCOPE = {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef}
NAMELESS = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
ESCAPE = re.compile(r"\\.")
DEFINITION = re.compile(r"\s*(async\s+)?def\s")


class Way(NamedTuple):
    """Leads from a variable through attributes, and then `depth` times to some element."""

    root: int
    name: str = ""
    path: tuple[str, ...] = ()
    depth: int = 0


class Write(NamedTuple):
    what: str
    # The method that does it, which is watched in its own right if it is the project's.
    method: str = ""
    # Set if what is stored may have been worked out before the function was called.
    fed: bool = False


class Target(NamedTuple):
    way: Way
    writes: tuple[Write, ...]
    fed: bool


class Habits(NamedTuple):
    targets: tuple[Target, ...] = ()
    # It takes nothing but `self`, and returns the attribute or global that it sets.
    is_getter: bool = False
    # The line of a last `return` that calls something and stores nothing, or 0.
    tail: int = 0


def may_write(code: CodeType) -> bool:
    """Spares most functions the parser."""
    data = code.co_code
    operations = data[::2]
    return (
        not (STORES.isdisjoint(operations) and MUTATORS.isdisjoint(code.co_names))
        or not CHANGERS.isdisjoint(code.co_names)
        or (bool(code.co_freevars) and opmap["STORE_DEREF"] in operations)
        or any(pair in data for pair in IN_PLACE)
    )


def parse(lines: Iterable[str]) -> Any:
    # The warning for a bad escape would be the running test's.
    return compile(ESCAPE.sub("_", "\n".join(lines)), "", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)


def find_body(code: CodeType, lines: list[str]) -> tuple[list[Any], int]:
    """Returns a function's statements, and what to add to their lines. Its whole file would take far longer."""
    first = code.co_firstlineno
    if code.co_name.startswith("<"):
        found = [n for n in ast.walk(parse(lines)) if isinstance(n, NAMELESS) and n.lineno <= first <= n.end_lineno]  # type: ignore[operator]
        return [node.body if isinstance(node, ast.Lambda) else node for node in found], 0
    start = next(at for at in range(first - 1, len(lines)) if DEFINITION.match(lines[at]))
    indent = len(lines[start]) - len(lines[start].lstrip())
    end = start + 1
    while end < len(lines) and lines[end][: indent + 1].lstrip()[:1] in ("", ")", "]", "#"):
        end += 1
    try:
        node = parse(["if 1:", *lines[start:end]]).body[0].body[0] if indent else parse(lines[start:end]).body[0]
    except SyntaxError:  # a string or a bracket has lines further left
        nodes = (n for n in ast.walk(parse(lines)) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)))
        node = next(n for n in nodes if n.lineno == start + 1)
    return node.body, start + 1 - node.lineno


def walk(roots: Iterable[Any], closed: set[Any]) -> Iterator[Any]:
    """Is several times as fast as ast.walk, and does not enter the closed kinds of node."""
    todo = list(roots)
    for node in todo:
        kind = type(node)
        if kind is list:
            todo += node
        elif kind is ast.Name:
            yield node
        elif kind is not ast.Constant and kind not in closed and isinstance(node, ast.AST):
            yield node
            todo += [getattr(node, name, None) for name in node._fields if name != "ctx"]


class Reader:
    """Follows values through one function's variables, whatever the order of its statements."""

    def __init__(self, code: CodeType, body: list[Any]) -> None:
        self.code = code
        count = code.co_argcount + code.co_kwonlyargcount
        count += bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
        self.given = {*code.co_varnames[:count], *code.co_freevars}
        self.own = {*code.co_varnames, *code.co_cellvars}
        # By variable: what it may be (None if that is not known), and what it may be made from.
        self.aliases: dict[str, list[Any]] = {}
        self.sources: dict[str, list[Any]] = {}
        # The object, what is written, the method, the values and the keys.
        self.stores: list[tuple[Any, str, str, Sequence[Any], Sequence[Any]]] = []
        # Where the statements before the last one end.
        self.last_line = body[-2].end_lineno if len(body) > 1 else body[-1].lineno
        self.nodes = list(walk(body, OWN_SCOPE))
        calls = []
        for node in self.nodes:
            kind = type(node)
            if kind is ast.Call:
                calls.append(node)
            elif kind is ast.Assign:
                # In `rows = cache[key] = []`, a new object has only the other target to be known by.
                is_new = len(node.targets) > 1 and not self.ways(node.value)
                for target in node.targets:
                    self.bind(
                        target, node.value, [t for t in node.targets if t is not target] if is_new else [node.value]
                    )
            elif kind in (ast.AnnAssign, ast.NamedExpr) and node.value:
                self.bind(node.target, node.value, [node.value])
            elif kind is ast.AugAssign:
                self.bind(node.target, ast.Tuple([node.value], ast.Load()), [])
                if type(node.op) in (ast.Add, ast.BitOr) and type(node.value) is not ast.Constant:
                    self.store(node.target, ITEMS, "+=", [node.value])
            elif kind in (ast.For, ast.AsyncFor, ast.comprehension):
                if kind is ast.comprehension:
                    self.own.update(one.id for one in walk([node.target], OWN_SCOPE) if type(one) is ast.Name)
                self.bind(node.target, node.iter, [ast.Subscript(node.iter, node.iter, ast.Load())])
            elif kind is ast.withitem and node.optional_vars:
                self.bind(node.optional_vars, node.context_expr, [None])
        for node in calls:
            self.call(node)

    def mangled(self, name: str) -> str:
        if name.startswith("__") and not name.endswith("__"):
            return next((n for n in (*self.code.co_names, *self.own) if n.endswith(name)), name)
        return name

    def bind(self, target: Any, value: Any, aliases: list[Any]) -> None:
        kind = type(target)
        if kind is ast.Name and self.mangled(target.id) in self.own:
            self.aliases.setdefault(target.id, []).extend(aliases)
            self.sources.setdefault(target.id, []).append(value)
        elif kind in (ast.Tuple, ast.List):
            for part in target.elts:
                self.bind(part, value, [None])
        elif kind is ast.Subscript:
            self.store(target.value, ITEMS, "__setitem__", [value], [target.slice])
        elif type(value) is ast.Constant and value.value is None:
            pass  # This empties a cache. Unwatched, it lets the next filling show as a change.
        elif kind is ast.Attribute:
            self.store(target.value, self.mangled(target.attr), "", [value])
        elif kind is ast.Name:
            self.store(Way(CLOSURE if target.id in self.given else GLOBAL), self.mangled(target.id), "", [value])

    def store(self, holder: Any, what: str, method: str, values: Sequence[Any], keys: Sequence[Any] = ()) -> None:
        self.stores.append((holder, what, method, values, keys))
        if type(holder) is ast.Name:
            self.sources.setdefault(holder.id, []).extend(values)

    def call(self, node: ast.Call) -> None:
        receiver = getattr(node.func, "value", None)
        if type(receiver) is ast.Name and receiver.id not in self.given and node.lineno <= self.last_line:
            self.sources.setdefault(receiver.id, []).extend([*node.args, *node.keywords])
        callees = self.aliases.get(node.func.id, [node.func]) if type(node.func) is ast.Name else [node.func]
        for callee in callees:
            name, holder = getattr(callee, "attr", None) or getattr(callee, "id", ""), getattr(callee, "value", None)
            if name not in CHANGERS and not (name in MUTATORS and holder):
                continue
            values, method = [*node.args, *(keyword.value for keyword in node.keywords)], name
            if getattr(getattr(holder, "func", None), "id", "") == "super":
                method = ""
            elif name == "__setattr__" and len(values) == 2:
                pass
            elif values and (name in CHANGERS or getattr(holder, "id", "") in BASES):
                if name in ("setattr", "next") and holder:  # monkeypatch undoes its own
                    continue
                holder, values, method = values[0], values[1:], ""
            if name == "next":
                self.stores += [(way, ANYTHING, "", [], []) for way in self.ways(holder) if way.root == GLOBAL]
            elif "setattr" in name and values:
                what = values[0].value if type(values[0]) is ast.Constant else ANYTHING
                self.store(holder, str(what), "", values[1:], values[:1])
            elif values and not getattr(getattr(holder, "func", None), "id", "")[:1].isupper():
                # Even if a class gives the same object each time, its method is watched in its own right.
                keyed = len(values) > 1 and "set" in name
                self.store(holder, ITEMS, method, values[keyed:], values[:keyed])

    def ways(self, node: Any, seen: tuple[str, ...] = ()) -> list[Way]:
        """Returns the ways to the object of an expression. A new object has none."""
        kind = type(node)
        if kind is Way:
            return [node]
        if kind is ast.Name:
            return self.ways_to_variable(node.id, seen)
        if kind is ast.Attribute:
            return self.ways_to_attribute(node.value, self.mangled(node.attr), seen)
        if kind is ast.Subscript:
            return [way._replace(depth=way.depth + 1) for way in self.ways(node.value, seen)]
        if kind in (ast.IfExp, ast.BoolOp):
            parts = node.values if kind is ast.BoolOp else [node.body, node.orelse]
            return [way for part in parts for way in self.ways(part, seen)]
        if kind is ast.NamedExpr:
            return self.ways(node.target, seen)
        if kind is ast.Call:
            return self.ways_to_result(node, seen)
        return [Way(UNKNOWN)] if node is None or kind in (ast.Await, ast.Yield, ast.YieldFrom) else []

    def ways_to_variable(self, name: str, seen: tuple[str, ...]) -> list[Way]:
        real = self.mangled(name)
        if real not in self.own and real not in self.given:
            return [Way(GLOBAL, real)]
        ways = [Way(EARLY, real)] if real in self.given else []
        if name in seen or len(seen) > 4:
            return [Way(UNKNOWN)]
        for alias in self.aliases.get(name, [] if ways else [None]):
            found = self.ways(alias, (*seen, name))
            ways += [way for way in found if way.root != UNKNOWN]
            if type(alias) is ast.Subscript or any(way.root == UNKNOWN or way.depth for way in found):
                ways.append(Way(LATE, real))
        return list(dict.fromkeys(ways))

    def ways_to_attribute(self, node: Any, name: str, seen: tuple[str, ...]) -> list[Way]:
        ways = self.ways(node, seen)
        return [way._replace(depth=2) if way.depth else way._replace(path=(*way.path, name)) for way in ways]

    def ways_to_result(self, node: Any, seen: tuple[str, ...]) -> list[Way]:
        function, method, args = getattr(node.func, "id", ""), getattr(node.func, "attr", ""), node.args
        if function in ("type", "vars") and len(args) == 1:
            return self.ways_to_attribute(args[0], "__class__" if function == "type" else "__dict__", seen)
        if function == "getattr" and len(args) > 1 and type(args[1]) is ast.Constant:
            return self.ways_to_attribute(args[0], str(args[1].value), seen)
        if function == "globals":
            return [Way(GLOBAL)]
        if function == "super" and self.code.co_argcount:
            return [Way(EARLY, self.code.co_varnames[0])]
        if "cast" in (function, method) and len(args) == 2:
            return self.ways(args[1], seen)
        if method in ("get", "setdefault"):
            return [way._replace(depth=way.depth + 1) for way in self.ways(node.func.value, seen)]
        return [] if function in MAKERS else [Way(UNKNOWN)]

    def inputs(self, values: Sequence[Any]) -> set[str]:
        """Returns the given variables that values are made from. Calling one runs it here, so does not count."""
        names: set[str] = set()
        while values:
            nodes = list(walk(values, set()))
            called = {node.func for node in nodes if type(node) is ast.Call}
            new = {node.id for node in nodes if type(node) is ast.Name and node not in called} - names
            names |= new
            values = [value for name in new for value in self.sources.get(name, ())]
        return names & self.given

    def new_objects(self) -> set[tuple[Any, ...]]:
        """Returns the ways to what a constructor makes: its object, and the new containers in that."""
        if self.code.co_name != "__init__" or not self.code.co_argcount or "__dict__" in self.code.co_names:
            return set()
        me = self.code.co_varnames[0]
        tests = [node.test for node in self.nodes if type(node) in (ast.If, ast.IfExp)]
        tests += [node.body for node in self.nodes if type(node) is ast.Try]
        # That of a singleton runs many times, and looks whether it has done so.
        if any(type(node) is ast.Name and node.id == me for node in walk(tests, OWN_SCOPE)):
            return set()
        own = [(what, values) for holder, what, _, values, _ in self.stores if getattr(holder, "id", "") == me]
        new = {what for what, _ in own} - {what for what, values in own if any(map(self.ways, values))}
        return {(EARLY, me, ()), *((EARLY, me, (what,)) for what in new)}

    def habits(self, last: Any, offset: int) -> Habits:
        targets = self.targets()
        if not targets:
            return Habits()
        result = last.value if type(last) is ast.Return else None
        name = self.mangled(getattr(result, "attr", None) or getattr(result, "id", ""))
        takes_nothing = len(self.given) <= (type(result) is ast.Attribute)
        has_tail = type(result) is ast.Call and last.lineno > self.last_line and not Reader(self.code, [last]).stores
        return Habits(
            targets,
            is_getter=takes_nothing and any(store[1] == name for store in self.stores),
            tail=last.lineno + offset if has_tail else 0,
        )

    def targets(self) -> tuple[Target, ...]:
        new = self.new_objects()
        # What a coroutine waits for may run in another task.
        waits = bool(self.code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR))
        found: dict[Way, set[Write]] = {}
        for holder, what, method, values, keys in self.stores:
            ways = [way for way in self.ways(holder) if way[:3] not in new]
            ways = [way for way in ways if method != "+=" or way.root in (GLOBAL, EARLY)]
            if not ways:
                continue
            # A constant is a flag, which stands for what the caller has done.
            is_flag = bool(values) and all(type(value) is ast.Constant for value in values)
            # A later caller has to work out the key again.
            inputs = self.inputs(values) - self.inputs(keys)
            for way in ways:
                fed = waits or is_flag or bool(inputs - {way.name, what if way.root == CLOSURE else ""})
                if way.depth:
                    write = Write(NESTED if way.depth == 1 and what == ITEMS else ANYTHING, "", fed)
                else:
                    write = Write(what, method, fed)
                found.setdefault(way, set()).add(write)
        return tuple(Target(way, tuple(all_), any(write.fed for write in all_)) for way, all_ in found.items())


def find_habits(code: CodeType, lines: list[str]) -> Habits:
    try:
        body, offset = find_body(code, lines)
        return Reader(code, body).habits(body[-1], offset)
    except Exception:
        return Habits((Target(Way(UNKNOWN), (), True),))
