"""A pytest plugin that writes results for winnow, in the form that record.go gives.

No error here may reach pytest, so each hook runs under `quietly`.
"""

from __future__ import annotations

import json
import os
import re
import sys
import zlib
from collections.abc import Generator
from contextlib import suppress
from json.encoder import encode_basestring_ascii as quote
from typing import Any

import pytest

__all__ = ["pytest_cmdline_main", "pytest_configure", "pytest_load_initial_conftests"]

HERE = os.path.dirname(__file__)
SESSION = os.path.dirname(HERE)
# Tells a worker of pytest-xdist the name of the process that it works for.
WORKER = "WINNOW_PYTEST_WORKER"
MAX_DETAIL = 32 * 1024
quietly = suppress(Exception)


def clean_environment() -> None:
    """Keeps the programs that tests start from being recorded."""
    os.environ.pop("WINNOW_COLLECT", None)
    for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS"):
        value = os.environ.get(name, "")
        if name == "NODE_OPTIONS":
            kept = re.sub(r' ?--require "[^"]*winnow-[^"]*loader[^"]*\.cjs"', "", value)
        else:
            kept = os.pathsep.join(entry for entry in value.split(os.pathsep) if os.path.dirname(entry) != SESSION)
        if kept:
            os.environ[name] = kept
        elif value:
            del os.environ[name]


def claim() -> tuple[str, int]:
    """Creates this process's file, under a name that it gets in every attempt."""
    key = zlib.crc32(ascii([sys.executable, os.getcwd(), sys.argv]).encode())
    number = 0
    while True:
        name = f"pytest-{key:x}-{number}"
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            return name, os.open(os.path.join(SESSION, "results", name), flags, 0o600)
        except FileExistsError:
            number += 1


def read_plan(name: str) -> dict[str, Any]:
    try:
        with open(os.path.join(SESSION, "plans", name), encoding="utf-8") as file:
            return dict(json.load(file))
    except OSError:
        return {}


def is_measured(options: Any) -> bool:
    """Tells whether coverage is judged only after the failures are gone."""
    return "COVERAGE_RUN" in os.environ or bool(getattr(options, "no_cov_on_fail", False))


def describe(report: Any) -> dict[str, str]:
    """Returns the message and the detail of a failure."""
    detail = getattr(report, "winnow_trace", "") or report.longreprtext
    message = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    if not message:
        lines = detail.splitlines() or [""]
        message = next((line[1:].strip() for line in reversed(lines) if line.startswith("E ")), lines[0])
    if message.startswith("assert "):
        message = "AssertionError: " + message
    if len(detail) > MAX_DETAIL:
        # The cause is at the end of a traceback.
        detail = "...\n" + detail[-MAX_DETAIL:]
    for title, content in report.sections:
        detail += f"\n--- {title} ---\n{content[-MAX_DETAIL // 8 :]}"
    return {"message": message[:MAX_DETAIL], "detail": detail}


class Tracer:
    """Keeps the stack that --tb=no and --tb=line leave out, also in a worker."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        outcome = yield
        with quietly:
            if call.excinfo and outcome.get_result().failed:
                outcome.get_result().winnow_trace = str(item._repr_failure_py(call.excinfo, style="short"))


class Filter:
    """Leaves out the tests that the plan names."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self.left_out = {nodeid for nodeids in plan.get("leave", {}).values() for nodeid in nodeids}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        with quietly:
            dropped = [item for item in items if item.nodeid in self.left_out]
            items[:] = [item for item in items if item.nodeid not in self.left_out]
            config.hook.pytest_deselected(items=dropped)

    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == 5:  # no tests ran
            session.exitstatus = 0


class Recorder:
    """Follows the main process, which also hears of its workers' tests."""

    def __init__(self, config: Any, name: str, descriptor: int) -> None:
        self.config, self.name, self.descriptor = config, name, descriptor
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.session: Any = None
        self.unwritten: list[str] = []
        self.paths: dict[str, str] = {}
        # These two are by test, until it ends.
        self.seconds: dict[str, float] = {}
        self.notes: dict[str, dict[str, Any]] = {}
        self.collected = self.finished = self.failures = 0
        self.distributed = self.filtered = False
        # Tests replace these to test their own code.
        self.encode, self.write = json.JSONEncoder().encode, os.write

    def add(self, kind: str, **fields: Any) -> None:
        self.unwritten.append(self.encode({"kind": kind, **fields}) + "\n")

    def flush(self) -> None:
        data, self.unwritten = "".join(self.unwritten).encode(), []
        self.write(self.descriptor, data)

    def path(self, nodeid: str) -> str:
        file = nodeid.partition("::")[0]
        if file not in self.paths:
            self.paths[file] = os.path.normpath(os.path.join(self.root, file))
        return self.paths[file]

    def identity(self, nodeid: str) -> str:
        """Returns the members of a record that name a test."""
        name = nodeid.partition("::")[2] or nodeid.rpartition("/")[2]
        return f'"id":{quote(nodeid)},"file":{quote(self.path(nodeid))},"name":{quote(name)}'

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: Any) -> None:
        with quietly:
            self.session = session
            self.add("start", runner="pytest", measured=is_measured(self.config.option))
            self.flush()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        with quietly:
            self.distributed = True
            for spec in specs:
                spec.env[WORKER] = self.name

    def pytest_itemcollected(self, item: Any) -> None:
        with quietly:
            self.collected += 1
            file = item.nodeid.partition("::")[0]
            # The id of a test outside the root folder does not give its path.
            if file not in self.paths or not file:
                self.paths[file] = str(getattr(item, "path", None) or item.fspath)

    def pytest_collectreport(self, report: Any) -> None:
        with quietly:
            if report.failed:
                self.failures += 1
                self.add("problem", scope=self.path(report.nodeid), **describe(report))
            elif report.skipped:
                self.note(report)
                self.add_case(report.nodeid)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        with quietly:
            # The attempt that pytest-rerunfailures gave up may have had no teardown.
            self.notes.get(nodeid, {}).pop("again", None)
            # One write for each test keeps all that came before a crash.
            if not self.distributed:
                self.unwritten.append(f'{{"kind":"running",{self.identity(nodeid)}}}\n')
            self.flush()

    def pytest_runtest_logreport(self, report: Any) -> None:
        with quietly:
            nodeid = report.nodeid
            if hasattr(report, "context"):
                # A subtest counts only by failing its test.
                if report.failed:
                    self.note(report)
                return
            self.seconds[nodeid] = self.seconds.get(nodeid, 0.0) + report.duration
            if report.outcome != "passed":
                self.note(report)
            if report.when not in ("setup", "call") and not self.notes.get(nodeid, {}).pop("again", False):
                self.finished += 1
                file, line, _ = report.location
                self.add_case(nodeid, line + 1 if line is not None and self.path(nodeid).endswith(file) else 0)

    def note(self, report: Any) -> None:
        """Takes in a step of a test that did not pass."""
        notes = self.notes.setdefault(report.nodeid, {})
        if report.skipped:
            notes.setdefault("status", "skipped")
            return
        if "message" not in notes:
            notes.update(describe(report))
        elif report.failed and (report.when == "teardown" or not isinstance(report.longrepr, str)):
            # A plain text only counts the subtests that failed.
            notes.setdefault("also", []).append(describe(report))
        if report.failed:
            self.failures += 1
            notes["status"] = "failed"
        elif report.outcome == "rerun":
            notes["retries"] = notes.get("retries", 0) + 1
            notes["again"] = True

    def add_case(self, nodeid: str, line: int = 0) -> None:
        # Most tests have no notes, and their lines need no encoder.
        notes = self.notes.pop(nodeid, None)
        rest = "," + self.encode(notes)[1:] if notes else "}"
        ms = self.seconds.pop(nodeid, 0.0) * 1000
        self.unwritten.append(f'{{"kind":"case",{self.identity(nodeid)},"line":{line},"ms":{ms:.3f}{rest}\n')

    def pytest_internalerror(self, excrepr: Any) -> None:
        with quietly:
            self.add("problem", message="pytest had an internal error", detail=str(excrepr))

    def check_coverage(self) -> None:
        plugin = self.config.pluginmanager.getplugin("_cov")
        # pytest-cov tells of a missed threshold by counting one more failure.
        if plugin is not None and self.session.testsfailed > self.failures:
            self.add("problem", message=f"coverage is below the threshold of {plugin.options.cov_fail_under}%")

    def is_filtered(self) -> bool:
        options = ("keyword", "markexpr", "deselect", "lf", "stepwise")
        return (
            self.session.testscollected < self.collected
            or any(getattr(self.config.option, name, None) for name in options)
            or any("::" in str(arg) for arg in self.config.args)
        )

    def pytest_unconfigure(self) -> None:
        with quietly:
            self.check_coverage()
        with quietly:
            code = int(self.session.exitstatus)
            stopped = self.finished < self.session.testscollected
            for nodeid in [nodeid for nodeid, notes in self.notes.items() if notes.get("status") == "failed"]:
                self.add_case(nodeid)
            # pytest-xdist exits 2 when --maxfail stops it.
            gave_up = self.distributed and 0 < (self.config.option.maxfail or 0) <= self.failures
            if code == 2 and self.finished and not gave_up:
                self.add("problem", message="pytest was stopped before its end")
            done = [] if stopped or code > 1 else sorted(set(self.paths.values()))
            # 4 and 5 mean that nothing was there to run, which a script may allow.
            self.add("end", code=code, idle=code in (4, 5), stopped=stopped, filtered=self.is_filtered(), done=done)
            self.flush()


class Process:
    """What this process is to winnow."""

    name = ""
    descriptor = -1
    plan: dict[str, Any] = {}  # noqa: RUF012 (never changed in place)
    learner: object = None


# As early as can be, since the graph has to answer for the files that are loaded by now.
with quietly:
    if os.path.exists(os.path.join(SESSION, "learn")):
        import winnow_learner

        Process.learner = winnow_learner.start(SESSION)


def pytest_cmdline_main() -> int | None:
    return 0 if Process.plan.get("nothing") else None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    with quietly:
        # pytest-xdist has by now copied the path for its workers.
        sys.path[:] = [entry for entry in sys.path if entry != HERE]
        clean_environment()
    with quietly:
        # Keeps the plugin out of the header that pytest prints.
        listed = early_config.pluginmanager._plugin_distinfo
        listed[:] = [pair for pair in listed if getattr(pair[0], "__name__", "") != "winnow_pytest"]
    with quietly:
        Process.name = os.environ.pop(WORKER, "")
        if not Process.name:
            Process.name, Process.descriptor = claim()
        Process.plan = read_plan(Process.name)
        if Process.plan and not is_measured(early_config.known_args_namespace):
            # Part of the tests would miss any threshold, and replace the report.
            early_config.known_args_namespace.no_cov = True


def pytest_configure(config: Any) -> None:
    with quietly:
        if Process.plan:
            config.pluginmanager.register(Filter(Process.plan))
        if getattr(config.option, "tbstyle", "") in ("no", "line"):
            config.pluginmanager.register(Tracer())
        lists_only = any(getattr(config.option, name, False) for name in ("collectonly", "setuponly", "setupplan"))
        if Process.descriptor >= 0 and not lists_only:
            config.pluginmanager.register(Recorder(config, Process.name, Process.descriptor))
        learner, Process.learner = Process.learner, None
        if learner:
            config.pluginmanager.register(learner)
