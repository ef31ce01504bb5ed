"""Writes works and cases in the form that footprint.Trace gives."""

from __future__ import annotations

import json
import os
import platform
from typing import Any

from winnow_calls import Work
from winnow_code import Function


class Trace:
    def __init__(self, files: set[str]) -> None:
        self.files = {file: at for at, file in enumerate(sorted(files))}
        self.places: dict[tuple[int, int], int] = {}
        self.numbers: dict[Function, int] = {}
        self.positions: dict[Work, int] = {}
        self.works: list[dict[str, Any]] = []
        self.tests: list[dict[str, Any]] = []

    def place(self, function: Function) -> int:
        """Returns -1 for a function that the trace does not answer for."""
        number = -1
        if function.file in self.files and function.has_place():
            number = self.places.setdefault((self.files[function.file], function.code.co_firstlineno), len(self.places))
        self.numbers[function] = number
        return number

    def add_works(self, works: list[Work]) -> list[int]:
        for work in works:
            if work not in self.positions:
                self.positions[work] = len(self.works)
                self.works.append(self.describe(work))
        return [self.positions[work] for work in works]

    def describe(self, work: Work) -> dict[str, Any]:
        fields: dict[str, Any] = {"loading": work.loading} if work.loading else {}
        for deed in work.did.difference(self.numbers):
            if isinstance(deed, Function):
                self.place(deed)
            else:
                fields.setdefault(deed[0], []).append(deed[1])
        fields["ran"] = sorted(set(map(self.numbers.get, work.did)) - {None, -1})
        return fields

    def add_case(self, file: str, nodeid: str, works: list[Work] | None = None) -> None:
        """A case without works did not pass."""
        name = nodeid.partition("::")[2] or nodeid.rpartition("/")[2]
        self.tests.append({"file": file, "name": name, "passed": bool(works), "works": self.add_works(works or [])})

    def write(self, folder: str, shared: list[Work], warnings: list[str]) -> None:
        positions = self.add_works(shared)
        trace = {
            "runner": "pytest",
            "interpreter": f"{platform.python_implementation()} {platform.python_version()}",
            "files": list(self.files),
            "places": list(self.places),
            "works": self.works,
            "shared": positions,
            "tests": self.tests,
            "warnings": warnings,
        }
        path = os.path.join(folder, f"pytest-{os.urandom(8).hex()}")
        with open(path, "wb") as file:
            file.write(json.dumps(trace, ensure_ascii=False).encode("utf-8", "replace"))
        os.replace(path, path + ".json")
