"""Records pytest, with a plugin that no option, config file or variable has to name."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from continuity_hooks.adapters.runners.preloads.recorder import Recorder

_NO_TESTS = 5  # An exit status of pytest's.
_LISTING_OPTIONS = (
    *("help", "version", "collectonly", "markers"),
    *("showfixtures", "show_fixtures_per_test", "setuponly", "setupplan"),
)


def install(config_module: "Any", recorder: "Recorder") -> None:
    prepare = config_module._prepareconfig

    def prepare_and_record(*arguments: "Any", **options: "Any") -> "Any":
        if not recorder.start("pytest"):
            return prepare(*arguments, **options)
        try:
            config = prepare(*arguments, **options)
        except BaseException as error:  # Such as a conftest.py that does not load.
            if isinstance(error, SystemExit) and not error.code:
                recorder.cancel()
            else:
                recorder.finish(lambda: {"has_failed": True, "is_cut_short": True, "tests": []})
            raise
        try:
            plugin = _Plugin(config, recorder)
            config.pluginmanager.register(plugin, "continuity")
            config.add_cleanup(plugin.finish)
        except Exception:
            recorder.cancel()
        return config

    config_module._prepareconfig = prepare_and_record


class _Plugin:
    """Under xdist it runs in the controller alone, which hears of every test."""

    def __init__(self, config: "Any", recorder: "Recorder") -> None:
        self._config = config
        self._recorder = recorder
        self._root = str(getattr(config, "rootpath", None) or config.rootdir)
        self._session: Any = None
        self._collected: list[str] = []
        self._outcomes: dict[str, str] = {}
        self._broken: list[str] = []
        self._skipped_files: list[str] = []
        self._is_listing = any(getattr(config.option, name, False) for name in _LISTING_OPTIONS)
        if self._is_listing:
            recorder.cancel()
        if os.environ.pop("CONTINUITY_RUN_ALL", ""):
            config.option.maxfail = 0

    def pytest_sessionstart(self, session: "Any") -> None:
        self._session = session

    def pytest_collectreport(self, report: "Any") -> None:
        if report.failed:
            self._broken.append(report.nodeid)
        elif report.skipped:
            self._skipped_files.append(report.nodeid)

    def pytest_collection_finish(self, session: "Any") -> None:
        self._collected = [item.nodeid for item in session.items]

    def pytest_runtest_logreport(self, report: "Any") -> None:
        """Hears of each test's set-up, call and teardown, and of each subtest."""
        test = report.nodeid
        if report.outcome == "rerun":
            self._outcomes.pop(test, None)
        elif report.failed:
            self._outcomes[test] = "failed"
        elif self._outcomes.get(test) != "failed" and (report.skipped or report.when == "call"):
            self._outcomes[test] = report.outcome

    def finish(self) -> None:
        if self._is_listing:
            return
        if self._session is None:
            self._recorder.cancel()
        else:
            self._recorder.finish(self._describe)

    def _describe(self) -> "dict[str, Any]":
        session = self._session
        status = int(session.exitstatus)
        outcomes = dict.fromkeys(self._collected, "not run")
        outcomes.update(self._outcomes)
        outcomes.update(dict.fromkeys(self._skipped_files, "skipped"))
        is_narrowed = getattr(self._config.option, "lf", False)
        has_stopped = session.shouldfail or session.shouldstop or status not in (0, 1, _NO_TESTS)
        return {
            "tests": [self._row(test, outcome) for test, outcome in outcomes.items()],
            "broken_files": [self._row(test, "failed")[0] for test in self._broken],
            # A test can end the session with `pytest.exit(returncode=0)`.
            "is_finished": bool(status) or "not run" not in outcomes.values(),
            "has_failed": status not in (0, _NO_TESTS),
            "is_cut_short": bool(has_stopped or is_narrowed),
        }

    def _row(self, test: str, outcome: str) -> "list[str]":
        file, _, name = test.partition("::")
        name, bracket, parameters = name.partition("[")
        return [self._root + os.sep + file, name, bracket + parameters, outcome]
