"""Prepares a folder and an environment in which the runners report, and reads what they wrote."""

import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from continuity_hooks.adapters.runners import NODE_RUNNERS, PROGRAM_RUNNERS, PYTHON_RUNNERS
from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.patterns import is_at_or_below
from continuity_hooks.base.wording import quote

REPORTS_VARIABLE = "CONTINUITY_TEST_REPORTS"
_PRELOADS = os.path.join(os.path.dirname(__file__), "preloads")
_PACKAGE_PARENT = os.path.abspath(os.path.join(_PRELOADS, "../../../.."))
_NODE_PRELOAD = "preload.cjs"
_KEPT_DAYS = 7
_PLAIN_PATH = r"/[\w./-]*"  # It needs no quotes in a shell, in PATH or in NODE_OPTIONS.
# Not where the value may be empty: an empty entry after ours would put the current folder in.
_SETS_PYTHONPATH = r"""(?<![\w${])PYTHONPATH=(?=["']?(?:[\w./]|\$\{?PWD|\$\(pwd|\S*:))"""
_PYTHON_PROGRAMS = ("python", "python3", "pytest", "uv", "poetry", "coverage")
_TASK_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}

# Any Python must be able to parse this. Its last line loads the user's own sitecustomize, and
# Python ignores the error if there is none.
_SITECUSTOMIZE = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry != {folder!a}]
if sys.version_info >= (3, 6):
    names = dict(__name__="continuity_recorder")
    try:
        with open({recorder!a}, "rb") as file:
            exec(compile(file.read(), "<continuity>", "exec"), names)
        names["watch_imports"]({folder!a}, {hooks!a})
    except Exception:
        pass
this_module = sys.modules.pop("sitecustomize")
import sitecustomize
"""
_NODE_SCRIPT = "try {{ require({recorder!a})({folder!a}, {hooks!a}); }} catch (error) {{}}\n"
# A stand-in takes its own folder out of PATH, so that neither it nor a shim finds it again.
_STAND_IN = """\
#!/bin/sh
rest=:$PATH:
while case $rest in *:{folder}/bin:*) ;; *) false ;; esac; do
  rest=${{rest%%:{folder}/bin:*}}:${{rest#*:{folder}/bin:}}
done
rest=${{rest#:}}
PATH=${{rest%:}}
{action}
exec {program} "$@"
"""
_RESTORE_PYTHONPATH = """\
case ${{PYTHONPATH-}} in
  *{folder}*) ;;
  *) export PYTHONPATH="{folder}${{PYTHONPATH:+:$PYTHONPATH}}" ;;
esac"""
_RESTORE_NODE_OPTIONS = """\
case ${{NODE_OPTIONS-}} in
  *{option}*) ;;
  *) export NODE_OPTIONS="{option}${{NODE_OPTIONS:+ $NODE_OPTIONS}}" ;;
esac"""
_HAND_OVER_TESTS = """\
case " $* " in *" test "* | *" t "*) exec {python} -I -c {script} {program} "$@" ;; esac"""
_CALL_RUNNER = (
    "import sys; sys.path.append({parent!a}); from continuity_hooks.base.lazy import load; "
    "sys.exit(load({function!a})({folder!a}, sys.argv[1:]))"
)


class Recording(NamedTuple):
    """How to run a command so that its runners report into `folder`."""

    folder: str
    command: str
    environment: Mapping[str, str]


@contextmanager
def recording(
    command: str, root: str, environment: Mapping[str, str], names_tests: bool = True
) -> Iterator[Recording]:
    """Yields the recording of a command that will run in `root`, which may be any folder.

    Without `names_tests`, nothing is preloaded. The folder for JUnit XML is named even so, because
    the command may rely on it.
    """
    folder = private_folder(environment)
    for name in ("reports", "junit", "bin"):
        os.mkdir(f"{folder}/{name}")
    try:
        environment = {**environment, REPORTS_VARIABLE: f"{folder}/junit"}
        if names_tests:
            scripts = scripts_of(command, root)
            _write_preloads(folder)
            _write_stand_ins(folder, scripts, environment)
            command = re.sub(_SETS_PYTHONPATH, f"PYTHONPATH={folder}:", command)
            environment = _with_preloads(folder, scripts, environment)
        yield Recording(folder, command, environment)
    finally:
        # The rest stays: a daemon may keep the environment, and Node dies without its preload.
        for reports in ("reports", "junit", "paths"):
            shutil.rmtree(f"{folder}/{reports}", ignore_errors=True)


def private_folder(environment: Mapping[str, str]) -> str:
    """Returns a new temporary folder that only this user can read. One that is left goes later."""
    temporary = os.path.realpath(environment.get("TMPDIR") or "/tmp")
    if not re.fullmatch(_PLAIN_PATH, temporary) or not os.access(temporary, os.W_OK):
        temporary = "/tmp"
    parent = f"{temporary}/continuity-runs-{os.getuid()}"
    os.makedirs(parent, mode=0o700, exist_ok=True)
    status = os.lstat(parent)
    if status.st_uid == os.getuid() and stat.S_ISDIR(status.st_mode):
        parent = _todays_folder(parent)
    else:  # Whoever owns it could swap the preloads.
        parent = temporary
    folder = f"{parent}/continuity-{os.urandom(8).hex()}"
    os.mkdir(folder, mode=0o700)
    return folder


def _todays_folder(parent: str) -> str:
    """Returns the folder for today's runs, and removes those of the days before last week."""
    today = int(time.time() // 86400)
    for day in filter(str.isdecimal, os.listdir(parent)):
        if int(day) < today - _KEPT_DAYS:
            shutil.rmtree(f"{parent}/{day}", ignore_errors=True)
    os.makedirs(f"{parent}/{today}", exist_ok=True)
    return f"{parent}/{today}"


def _write_preloads(folder: str) -> None:
    hooks = {module: f"{_PRELOADS}/{hook}" for module, hook in PYTHON_RUNNERS.items()}
    python = _SITECUSTOMIZE.format(folder=folder, recorder=f"{_PRELOADS}/recorder.py", hooks=hooks)
    storage.write_private(f"{folder}/sitecustomize.py", python.encode())
    recorder = f"{_PRELOADS}/recorder.cjs"
    node = _NODE_SCRIPT.format(folder=folder, recorder=recorder, hooks=list(NODE_RUNNERS))
    storage.write_private(f"{folder}/{_NODE_PRELOAD}", node.encode())


def _write_stand_ins(folder: str, scripts: str, environment: Mapping[str, str]) -> None:
    actions = {}
    for program, function in PROGRAM_RUNNERS.items():
        script = _CALL_RUNNER.format(parent=_PACKAGE_PARENT, function=function, folder=folder)
        python = quote(sys.executable)
        actions[program] = _HAND_OVER_TESTS.format(
            python=python, script=quote(script), program=program
        )
    if "PYTHONPATH" in scripts:
        actions |= dict.fromkeys(_PYTHON_PROGRAMS, _RESTORE_PYTHONPATH.format(folder=folder))
    if "NODE_OPTIONS" in scripts and _may_preload_node(scripts, environment):
        actions["node"] = _RESTORE_NODE_OPTIONS.format(option=_node_option(folder))
    for program, action in actions.items():
        if shutil.which(program, path=environment.get("PATH")):
            text = _STAND_IN.format(folder=folder, action=action, program=program)
            storage.write_private(f"{folder}/bin/{program}", os.fsencode(text), 0o700)


def scripts_of(command: str, root: str) -> str:
    """Returns a command, with the start of each file that it names or its task runner reads."""
    words = set(re.findall(r"[\w./-]+", command))
    names = words.union(*(_TASK_FILES.get(word, ()) for word in words))
    texts = [command]
    for name in sorted(names):
        path = os.path.join(root, name)
        if os.path.isfile(path):
            with suppress(OSError), open(path, "rb") as file:
                texts.append(file.read(2**16).decode(errors="replace"))
    return "\n".join(texts)


def watch_search_paths(recording: Recording) -> None:
    """Has every Python of the run note where it would import from."""
    os.mkdir(f"{recording.folder}/paths")


def may_import_from(recording: Recording, folder: str) -> bool:
    """Tells whether a watched run's Python had code of `folder` on its path, or installed."""
    for notes in os.scandir(f"{recording.folder}/paths"):
        for place in filter(None, storage.read_text(notes.path).split("\0")):
            paths = map(os.path.realpath, [place, *_editable_installs(place)])
            if any(is_at_or_below(path, folder) for path in paths):
                return True
    return False


def _editable_installs(site_packages: str) -> Iterator[str]:
    from glob import escape, glob  # Only a run in a copy pays for these.
    from urllib.parse import unquote

    for path in glob(f"{escape(site_packages)}/*.dist-info/direct_url.json"):
        origin = storage.read_record(path)
        if "editable" in str(origin.get("dir_info")):
            yield unquote(str(origin.get("url"))).removeprefix("file://")


def _node_option(folder: str) -> str:
    return f"--require={folder}/{_NODE_PRELOAD}"


def _may_preload_node(scripts: str, environment: Mapping[str, str]) -> bool:
    """Tells whether Node may read a preload. Under its permission model it refuses, and dies."""
    options = f"{scripts} {environment.get('NODE_OPTIONS', '')}"
    return not re.search(r"--(?:experimental-)?permission\b", options)


def _with_preloads(folder: str, scripts: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Returns the environment with our additions. The stand-ins make those that it leaves out."""

    def may_set(name: str) -> bool:
        # A script can tell that it is unset: `${NAME:-src}`, `NAME ?= src`, even `src:$NAME`.
        is_read = re.search(rf"\$[{{(]?{name}\b|\b{name}\s*[?+]=", scripts)
        return bool(environment.get(name)) or not is_read

    additions = []
    if may_set("PYTHONPATH"):
        additions.append(("PYTHONPATH", folder, ":"))
    if may_set("NODE_OPTIONS") and _may_preload_node(scripts, environment):
        additions.append(("NODE_OPTIONS", _node_option(folder), " "))
    if os.listdir(f"{folder}/bin"):
        additions.append(("PATH", f"{folder}/bin", ":"))
    result = dict(environment)
    for name, ours, separator in additions:
        result[name] = separator.join(filter(None, (ours, environment.get(name))))
    return result
