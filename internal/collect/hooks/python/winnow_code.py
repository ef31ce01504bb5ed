"""Tells the project's files and functions from all others.

Tests replace `open` and the functions of `os`, so those are bound here before any test runs.
"""

from __future__ import annotations

import os
import re
import sys
from gc import get_objects
from inspect import CO_OPTIMIZED
from io import FileIO
from os import getcwd, readlink, sep
from os.path import normcase, realpath
from types import CodeType, FunctionType

from winnow_objects import ident, is_a, namespace
from winnow_writes import UNKNOWN, Habits, Target, Way, find_habits, may_write

WINDOWS = os.name == "nt"
INSTALLED = {"site-packages", "dist-packages", "__pycache__", "__pypackages__", ".git"}
# What is to be done when a function starts, besides noting that it ran.
NOTHING, INSPECT, WATCH, LOAD, DEFINE, PROBE = range(6)
NO_HABITS = Habits()
POOLED = re.compile(r"\.__dict__ = (\S+\.\w+|[A-Z_]\w+)\s")


class Function:
    """A code object. Those compare by value, so they are looked up by `ident`."""

    __slots__ = ("code", "duty", "file", "habits", "is_wrapped", "targets", "tick")

    def __init__(self, code: CodeType, file: str, duty: int) -> None:
        self.code, self.file, self.duty = code, file, duty
        self.targets: tuple[Target, ...] = ()
        self.habits = NO_HABITS
        self.is_wrapped = False
        # When it last started or resumed.
        self.tick = 0

    def has_place(self) -> bool:
        """The top level of a file or of a class has none."""
        return bool(self.code.co_flags & CO_OPTIMIZED)


class Project:
    def __init__(self, root: str) -> None:
        self.root = root.rstrip(sep) + sep
        self.folders: dict[str, str] = {}
        self.real_root = self.resolve(root).rstrip(sep) + sep
        others = (self.resolve(path) + sep for path in (sys.prefix, sys.base_prefix, os.path.dirname(__file__)))
        self.others = tuple(path for path in others if not self.real_root.startswith(path))
        self.functions: dict[int, Function] = {}
        self.modules: set[str] = set()
        # The files whose top level was seen to run, and those that were loaded earlier.
        self.loaded: set[str] = set()
        self.preloaded: set[str] = set()
        # The files with a class whose objects all have the same attributes.
        self.pooling: set[str] = set()
        self.lines: dict[str, list[str]] = {}

    def resolve(self, path: str, depth: int = 0) -> str:
        """Is os.path.realpath, without the calls that a test's mock would get."""
        if WINDOWS:
            return realpath(path)
        folder, _, name = (path if path.startswith(sep) else getcwd() + sep + path).rpartition(sep)
        if folder and folder not in self.folders:
            self.folders[folder] = self.resolve(folder, depth)
        folder = folder and self.folders[folder]
        if name in ("", ".", ".."):
            return folder.rpartition(sep)[0] if name == ".." else folder
        try:
            target = readlink(folder + sep + name) if depth < 20 else ""
        except (OSError, ValueError):
            target = ""
        if not target:
            return folder + sep + name
        return self.resolve(target if target.startswith(sep) else folder + sep + target, depth + 1)

    def inside(self, real: str) -> str:
        """Returns a resolved path as the work tree's path spells it, or "" if it is not the project's."""
        start = (real + sep)[: len(self.real_root)]
        if start != self.real_root and not (WINDOWS and normcase(start) == normcase(self.real_root)):
            return ""
        rest = real[len(start) :]
        if real.startswith(self.others) or not INSTALLED.isdisjoint(rest.split(sep)):
            return ""
        return (self.root + rest).rstrip(sep)

    def source(self, name: object) -> str:
        return self.inside(self.resolve(name)) if type(name) is str and name.endswith((".py", ".pyw")) else ""

    def add(self, code: CodeType, file: str) -> list[Function]:
        """Returns the functions that are new, of a code object and all within it."""
        new, todo = [], [code]
        for inner in todo:
            if ident(inner) not in self.functions:
                duty = INSPECT if inner.co_flags & CO_OPTIMIZED else LOAD if inner.co_name == "<module>" else DEFINE
                new.append(self.functions.setdefault(ident(inner), Function(inner, file, duty)))
                todo += [value for value in inner.co_consts if type(value) is CodeType]
        return new

    def add_preloaded(self) -> tuple[list[Function], list[dict[str, object]]]:
        """Returns the functions and globals of the modules that came first. They may hold caches too."""
        spaces = [namespace(module) for module in list(sys.modules.values()) if is_a(module, type(sys))]
        spaces = [space for space in spaces if self.source(space.get("__file__"))]
        files = {ident(space): self.source(space["__file__"]) for space in spaces}
        self.preloaded.update(files.values())
        new = []
        for value in get_objects() if files else ():
            if type(value) is FunctionType and ident(value.__globals__) in files:
                new += self.add(value.__code__, self.source(value.__code__.co_filename))
        return [function for function in new if function.file], spaces

    def inspect(self, function: Function) -> None:
        if function.file and may_write(function.code):
            function.habits = find_habits(function.code, self.read(function.file))
            function.targets += function.habits.targets
            if function.file in self.pooling and any(target.way.name == "self" for target in function.targets):
                function.targets += (Target(Way(UNKNOWN), (), any(target.fed for target in function.targets)),)
        function.duty = WATCH if function.targets else NOTHING

    def read(self, path: str) -> list[str]:
        if path not in self.lines:
            try:
                with FileIO(path) as file:
                    data = file.readall()
            except OSError:
                data = b""
            text = data.decode("utf-8", "replace").lstrip("\ufeff")
            if POOLED.search(text):
                self.pooling.add(path)
            self.lines[path] = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return self.lines[path]
