"""Notes the files that are read or looked for, and the folders that are listed."""

from __future__ import annotations

import os
import pathlib
from os import O_RDWR, O_TRUNC, O_WRONLY, fsdecode, sep
from pathlib import PurePath
from sys import _getframe
from types import FrameType
from typing import Any
from urllib.parse import unquote

from winnow_calls import Calls, Work
from winnow_code import PROBE, Function
from winnow_objects import ident, is_a

STANDARD = (os.path.dirname(os.__file__) + sep, "<frozen ")
# The standard modules that are known to read a file each time they are asked.
UNCACHED = {"os", "io", "genericpath", "posixpath", "ntpath", "pathlib", "glob", "shutil", "codecs", "contextlib"}
UNCACHED |= {"configparser", "fileinput", "gzip", "bz2", "lzma", "zipfile", "tarfile", "xml", "pkgutil", "tempfile"}
IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "zipimport")
RUNNERS = {"_pytest", "pluggy", "xdist", "pytest_cov"}


class Files:
    def __init__(self, calls: Calls) -> None:
        self.calls, self.project = calls, calls.project
        self.test: Work | None = None
        # The test that last wrote each file, wherever that is, and those whose files another one read.
        self.writers: dict[str, Work] = {}
        self.suppliers: set[Work] = set()
        # Where absolute paths lead that are not the project's.
        self.outside: dict[str, str] = {}
        calls.probe = self.probe
        # A look at a file's status has no audit event, so the functions that ask for it are heard.
        lookers = [getattr(os.path, name) for name in ("exists", "lexists", "isfile", "isdir", "getsize", "getmtime")]
        for code in filter(None, (getattr(one, "__code__", None) for one in (*lookers, pathlib.Path.stat))):
            calls.arm(calls.functions.setdefault(ident(code), Function(code, "", PROBE)))

    def probe(self, frame: FrameType) -> None:
        caller = frame.f_back
        while caller and str(caller.f_globals.get("__name__")).startswith("pathlib"):
            caller = caller.f_back
        # pytest looks at files all the time.
        if not (caller and str(caller.f_globals.get("__name__")).startswith("_pytest")):
            self.read(frame.f_locals.get(frame.f_code.co_varnames[0]), caller)

    def on_open(self, path: Any, _mode: Any, flags: int) -> None:
        if not flags & (O_WRONLY | O_TRUNC):
            self.read(path, _getframe(2))
        if flags & (O_WRONLY | O_RDWR):
            self.write(path)

    def on_list(self, path: Any) -> None:
        self.read("." if path is None else path, _getframe(2), "listed")

    def on_rename(self, _source: Any, path: Any, *_: Any) -> None:
        self.write(path)

    def on_library(self, path: Any) -> None:
        self.read(path, _getframe(2))

    def on_database(self, path: Any) -> None:
        if type(path) is str and path.startswith("file:"):
            path = unquote(path[5:].partition("?")[0])
        if path not in ("", ":memory:"):
            self.read(path, _getframe(2))
            self.write(path)

    def write(self, path: Any) -> None:
        if self.test and is_a(path, (str, bytes, PurePath)):
            real = self.project.resolve(fsdecode(path))
            if not real.startswith("/dev/"):
                self.writers[real] = self.test

    def read(self, path: Any, frame: FrameType | None, field: str = "read") -> None:
        if type(path) is not str:
            if not is_a(path, (str, bytes, PurePath)):
                return
            path = fsdecode(path)
        project = self.project
        if path in self.outside and self.outside[path] not in self.writers:
            return
        if not self.test and self.judge(frame) is None:
            return
        real = project.resolve(path)
        writer, inside = self.writers.get(real, self.test), project.inside(real)
        if not inside and path.startswith(sep):
            self.outside[path] = real
        is_shared = self.judge(frame) if inside or writer is not self.test else None
        if is_shared is None:
            return
        if writer and writer is not self.test:
            self.suppliers.add(writer)
        # A link counts as well as what it points to.
        folder, slash, name = path.rpartition(sep)
        link = project.inside(project.resolve(folder + slash or ".") + sep + name) if name.strip(".") else ""
        for one in {inside, link} - {""}:
            self.calls.note((field, one), is_shared)

    def judge(self, frame: FrameType | None) -> bool | None:
        """Tells whether a library on the way may keep what is read. None means that it is no test's doing."""
        may_keep = by_library = by_runner = False
        while frame:
            code = frame.f_code
            function = self.project.functions.get(ident(code))
            if function and function.duty != PROBE:
                return may_keep
            module = str(frame.f_globals.get("__name__"))
            package = module.partition(".")[0]
            if package == "coverage" or package.startswith("winnow_"):
                if not (by_library or by_runner):
                    return None
            elif module.startswith(IMPORTERS):
                if not by_library and code.co_name != "get_data":
                    return None
            elif package in RUNNERS:
                # A test may use pytest's helpers, or run pytest.
                if not self.test:
                    return by_library or None
                by_runner = True
            elif code.co_filename.startswith(STANDARD) and "-packages" not in code.co_filename:
                may_keep |= package not in UNCACHED and not module.startswith("importlib.resources")
            elif not by_runner:
                may_keep = by_library = True
            frame = frame.f_back
        return True if by_library or not by_runner else None
