"""Waits for a Python test runner to be imported, hooks it, and writes its report."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Recorder:
    """Writes the reports of one process. `folder` is the run's own."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._runner = ""
        self._path = ""  # Of the report that is under way.
        self._environment: dict[str, str] = {}
        self._pid = 0

    def start(self, runner: str) -> bool:
        """Marks the start of a run. Returns False if a test of another runner started this one."""
        if self._path:
            return False
        self._runner = runner
        self._pid = os.getpid()
        self._path = os.path.join(self._folder, "reports", os.urandom(8).hex() + ".json")
        self._hide_preloads()
        self._write(dict)
        return True

    def finish(self, describe: "Callable[[], dict[str, Any]]") -> None:
        """Replaces the mark with the report that `describe` returns."""
        if os.getpid() != self._pid:  # A test has forked.
            return
        self._write(lambda: {"is_finished": True, **describe()})
        self._end()

    def cancel(self) -> None:
        """Takes the mark back, so that the run has no names from this process."""
        self._remove_report()
        self._end()

    def _end(self) -> None:
        os.environ.update(self._environment)
        self._path = ""

    def _write(self, describe: "Callable[[], dict[str, Any]]") -> None:
        try:
            import json

            text = json.dumps(dict(describe(), runner=self._runner))
            with open(self._path, "w", encoding="ascii") as file:
                file.write(text)
        except Exception:
            self._remove_report()

    def _remove_report(self) -> None:
        from contextlib import suppress

        with suppress(OSError):
            os.unlink(self._path)

    def _hide_preloads(self) -> None:
        """Keeps the runners that the tests themselves start from adding rows."""
        for name, separator in (("PYTHONPATH", ":"), ("PATH", ":"), ("NODE_OPTIONS", " ")):
            value = os.environ.get(name, "")
            if self._folder not in value:
                continue
            self._environment[name] = value
            kept = [part for part in value.split(separator) if self._folder not in part]
            if kept:
                os.environ[name] = separator.join(kept)
            else:
                del os.environ[name]


class _ImportWatcher:
    """A finder that lets the others find a runner's module, and hooks it once it has loaded."""

    def __init__(self, recorder: Recorder, hooks: "dict[str, str]") -> None:
        self._recorder = recorder
        self._hooks = hooks

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        hook = self._hooks.pop(name, None)
        if hook is None:
            return None
        from importlib.util import find_spec

        spec: Any = find_spec(name)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        load = spec.loader.exec_module

        def load_and_hook(module: "Any") -> None:
            load(module)
            if module.__name__ == name:
                self._install(hook, module)

        spec.loader.exec_module = load_and_hook
        return spec

    def _install(self, hook: str, module: "Any") -> None:
        try:
            with open(hook, "rb") as file:
                # With a file's name, a coverage tool would count the hook as the user's code.
                code = compile(file.read(), "<continuity>", "exec")
            names: dict[str, Any] = {"__name__": "continuity_hook"}
            exec(code, names)
            names["install"](module, self._recorder)
        except Exception:
            return  # A version that the hook does not know runs without it.


def watch_imports(folder: str, hooks: "dict[str, str]") -> None:
    """Starts watching imports, and notes `sys.path` if the folder has a `paths` subfolder.

    `hooks` gives the path of a hook for the name of a module.
    """
    sys.meta_path.insert(0, _ImportWatcher(Recorder(folder), hooks))
    notes = os.path.join(folder, "paths")
    if os.path.isdir(notes):  # The run is in a scratch copy, and must not reach the checkout.
        with open(os.path.join(notes, str(os.getpid())), "wb") as file:
            file.write(os.fsencode("\0".join(filter(os.path.isabs, sys.path))))
