"""A pytest plugin that records what each test does. It is only imported for `winnow learn`.

It may credit a test with too much, never with too little: after an error of its own, no test passes.
"""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from os import getpid
from sys import _getframe
from types import CodeType
from typing import Any, Callable

import pytest
from winnow_calls import Calls, Work
from winnow_children import Children
from winnow_code import Function, Project
from winnow_events import Monitor, Profiler
from winnow_files import Files
from winnow_objects import ident
from winnow_trace import Trace

# Under this key, the main process of pytest-xdist tells a worker what its hooks ran.
MAIN_RAN = "winnow_ran"


class Case:
    def __init__(self, item: Any) -> None:
        self.item, self.work = item, Work()
        self.fixtures: set[Any] = set()
        # Each try that ran in this process, and each step that was reported as passed.
        self.steps: list[str] = []
        self.is_sound = True

    def has_passed(self) -> bool:
        return self.is_sound and sorted(self.steps) == ["call", "setup", "teardown", "try"]


class Guard:
    """Keeps errors from pytest, and remembers the first."""

    problem = ""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: Any, _: Any) -> bool:
        if isinstance(error, Exception):
            self.problem = self.problem or f"recording failed with {error!r}; please report this"
        return isinstance(error, Exception)


def file_of(item: Any) -> str:
    return str(getattr(item, "path", None) or item.fspath)


def name_of(function: Function) -> str:
    """Is the same in every process, and can be sent whatever the bytes of the path."""
    return ascii((function.file, function.code.co_firstlineno))


def test_of(nodeid: str) -> str:
    """Returns what the cases of one test have in common. The doctests of a file are one test."""
    file, _, name = nodeid.partition("::")
    name = name.partition("[")[0]
    return file if "." in name or file.endswith(f"{name}.py") else f"{file}::{name}"


class Learner:
    def __init__(self, root: str, folder: str) -> None:
        self.folder, self.pid = folder, getpid()
        self.guard = Guard()
        self.project = Project(root)
        self.calls = Calls(self.project)
        self.collecting = Work()
        self.fixtures: dict[Any, Work] = {}
        self.needs: dict[Any, set[Any]] = {}
        self.items: list[Any] = []
        self.cases: list[Case] = []
        self.case: Case | None = None
        # For the main process of pytest-xdist: the cases that no worker has finished.
        self.waiting: set[str] = set()
        self.is_stopped = False
        self.handlers: dict[str, Callable[..., None]] = {}
        functions, spaces = self.project.add_preloaded()
        self.events = Monitor(self.calls) if sys.version_info >= (3, 12) else Profiler(self.calls)
        self.files = Files(self.calls)
        self.children = Children(self.files)
        for function in functions:
            self.calls.arm(function)
        for space in spaces:
            self.calls.add_module(space)
        self.listen()

    def listen(self) -> None:
        files, children, handlers = self.files, self.children, self.handlers
        for events, handler in {
            "exec": self.on_exec,
            "function.__new__": self.on_code,
            "object.__setattr__": self.on_setattr,
            "open": files.on_open,
            "os.listdir os.scandir": files.on_list,
            "os.rename": files.on_rename,
            "sqlite3.connect": files.on_database,
            "ctypes.dlopen": files.on_library,
            "subprocess.Popen": children.on_popen,
            "os.system": children.on_system,
            "os.exec os.posix_spawn": children.on_spawn,
            "os.fork os.forkpty os.spawn os.startfile _winapi.CreateProcess": children.on_unknown,
        }.items():
            handlers.update(dict.fromkeys(events.split(), handler))  # type: ignore[arg-type]
        for name in ("sys.settrace", "sys.setprofile", "_thread.start_new_thread", "_thread.start_joinable_thread"):
            handlers[name] = lambda *args, event=name: self.events.hear(event, args)

        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*args)
                except Exception:
                    # The operation itself is most likely about to fail, but it may have been missed.
                    self.calls.in_doubt = True
                    if self.case:
                        self.case.is_sound = False

        sys.addaudithook(audit)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.stop)

    def on_exec(self, code: Any) -> None:
        if type(code) is CodeType:
            caller = _getframe(2)
            # pytest's cache keeps the path of a file from before its folder was moved.
            is_rewritten = caller.f_globals.get("__name__") == "_pytest.assertion.rewrite"
            self.on_code(code, caller.f_locals["module"].__file__ if is_rewritten else None)

    def on_code(self, code: CodeType, path: str | None = None) -> None:
        file = self.project.source(path or code.co_filename)
        for function in self.project.add(code, file) if file else ():
            self.calls.arm(function)

    def on_setattr(self, _holder: Any, name: str, value: Any) -> None:
        if name == "__code__" and type(value) is CodeType:
            self.on_code(value)

    def stop(self) -> None:
        self.is_stopped = True
        self.handlers.clear()
        with suppress(Exception):
            self.events.stop()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        with self.guard:
            self.calls.begin(self.collecting)
        outcome = yield
        with self.guard:
            self.calls.end(self.collecting)
        with suppress(Exception):
            # Here are still the cases that a node id or --lf is about to leave out.
            self.items += [node for node in outcome.get_result().result if isinstance(node, pytest.Item)]

    def pytest_collection_finish(self, session: Any) -> None:
        with self.guard:
            # A parameter that several cases get outlives the first of them.
            specs = [item.callspec for item in session.items if hasattr(item, "callspec")]
            given = [value for spec in specs for value in spec.params.values()]
            uses = Counter(map(ident, given))
            config = session.config
            lasting = [config, session, getattr(config, "stash", None), getattr(config, "cache", None)]
            self.calls.adopt_modules()
            self.calls.state.heap.add_root(lasting + [value for value in given if uses[ident(value)] > 1])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        case = Case(item)
        with self.guard:
            # A process that the session's own hooks started is there for every test.
            if not self.cases:
                self.children.look()
            self.cases.append(case)
            self.case, self.files.test = case, case.work
            self.calls.begin_test(case.work)
            self.children.look()
        yield
        with self.guard:
            self.children.look()
            self.calls.end_test(case.work)
            self.case = self.files.test = None
            if not self.guard.problem and not self.events.is_whole():
                # What went unseen may have filled a cache, so later tests cannot be trusted either.
                self.guard.problem = f"recording was cut off in {item.nodeid}; {self.events.ADVICE}"
        case.is_sound &= not self.guard.problem

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: Any) -> None:
        if not self.case:
            return
        # This counts the tries that plugins do not report, and is not reached in pytest-forked's parent.
        self.case.steps.append("try")
        if self.fixtures and getattr(item, "_request", None):
            with self.guard:
                self.case.fixtures.update(item._request._fixture_defs.values())
                # A fixture may build on the one that it overrides.
                self.case.fixtures.update(*filter(None, item._request._arg2fixturedefs.values()))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self.waiting and report.when == "teardown":
            self.waiting.discard(report.nodeid)
        if self.case:
            if report.outcome != "passed" or hasattr(report, "wasxfail"):
                self.case.is_sound = False
            elif not hasattr(report, "context"):  # a subtest
                self.case.steps.append(report.when)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function" or self.is_stopped:
            yield
            return
        calls, held = self.calls, []  # type: ignore[var-annotated]
        work = self.fixtures.setdefault(fixturedef, Work(is_part=True))

        def begin() -> None:
            with self.guard:
                held.clear()
                calls.begin(work)

        def end() -> None:
            with self.guard:
                self.children.look()
                calls.end(work)

        with self.guard:
            # Finalizers run from last to first, so these two enclose the fixture's own.
            fixturedef.addfinalizer(end)
        begin()
        yield
        end()
        with self.guard:
            fixturedef.addfinalizer(begin)
            held += (getattr(fixturedef, "cached_result", None) or ())[:1]
            calls.state.heap.add_root(held)
            # Later tests get the value without its calls of getfixturevalue.
            if "request" in fixturedef.argnames:
                self.needs.setdefault(fixturedef, set()).update(request._fixture_defs.values())

    @pytest.hookimpl(optionalhook=True, trylast=True)
    def pytest_configure_node(self, node: Any) -> None:
        with suppress(Exception):
            ran = [deed for deed in self.calls.did if not isinstance(deed, tuple) and deed.has_place()]
            node.workerinput[MAIN_RAN] = [name_of(function) for function in ran]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        if not self.is_stopped:
            self.stop()
            self.waiting.update(ids)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        self.stop()
        with suppress(Exception):
            if getpid() == self.pid:
                self.write(session)

    def works_of(self, case: Case) -> list[Work]:
        fixtures = list(case.fixtures)
        for fixture in fixtures:
            fixtures += self.needs.get(fixture, set()).difference(fixtures)
        return [case.work, self.calls.session, *(self.fixtures[one] for one in fixtures if one in self.fixtures)]

    def write(self, session: Any) -> None:
        calls, config = self.calls, session.config
        calls.finish()
        calls.left.did.update(*(work.did for work in self.files.suppliers))
        main_ran = set(getattr(config, "workerinput", {}).get(MAIN_RAN, ()))
        functions = list(calls.functions.values()) if main_ran else []
        calls.session.did.update(one for one in functions if name_of(one) in main_ran)

        trace = Trace(self.project.loaded - self.project.preloaded)
        for case in self.cases:
            trace.add_case(file_of(case.item), case.item.nodeid, self.works_of(case) if case.has_passed() else None)
        # A worker leaves it to the main process to tell which of the chosen cases never ran.
        done = {case.item.nodeid for case in self.cases}
        tests = set(map(test_of, done))
        done.update(item.nodeid for item in (session.items if hasattr(config, "workerinput") else ()))
        for item in self.items:
            if item.nodeid not in done and test_of(item.nodeid) in tests:
                trace.add_case(file_of(item), item.nodeid)
        root = str(getattr(config, "rootpath", None) or config.rootdir)
        for nodeid in sorted(self.waiting):
            trace.add_case(os.path.normpath(os.path.join(root, nodeid.partition("::")[0])), nodeid)

        shared = [calls.session, calls.left, self.collecting, *calls.loads.values(), *self.fixtures.values()]
        if trace.tests:
            problems = [f"pytest: {self.guard.problem}"] if self.guard.problem else []
            trace.write(self.folder, shared, problems)


def start(session: str) -> Learner | None:
    """Starts to record, or leaves a trace that says why it cannot."""
    folder = os.path.join(session, "traces")
    # pyfakefs and the like replace the functions of `os` in each module that they find.
    for name in ("winnow_code", "winnow_files", "winnow_children", "winnow_objects", __name__):
        del sys.modules[name]
    try:
        if sys.implementation.name != "cpython" or not hasattr(sys, "addaudithook"):
            raise RuntimeError("use CPython 3.8 or later")
        with open(os.path.join(session, "learn"), "rb") as file:
            return Learner(os.fsdecode(file.read()), folder)
    except Exception as error:
        Trace(set()).write(folder, [], [f"pytest: cannot record: {error}"])
        return None
