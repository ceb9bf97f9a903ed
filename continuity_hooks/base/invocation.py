"""The command line that is being carried out, and how the user can run us again."""

import os
import re
import sys
from contextvars import ContextVar

ARGUMENTS: ContextVar[tuple[str, ...]] = ContextVar("arguments", default=())

# The Python of a virtualenv that pre-commit or prek has made for our hooks.
_FRAMEWORKS_PYTHON = r"/(?:py_env-[^/]+|hooks/python-[^/]+)/bin/[^/]+$"
# A Python in the cache of `uvx`, `uv run --with` or `pipx run`, which they delete when they like.
_CACHED_PYTHON = (
    r"/(?:(?:archive|builds|environments)-v\d+/[^/]+|(?:pipx|\.cache)/[0-9a-f]{15})/bin/"
)
# Our name where advice gives a command: after a colon, `run`, `&&`, an indent or a backtick.
_OUR_COMMAND = r"(: |\brun |\bor |&& |  |`)continuity (?=[a-z]+\b)"


def is_frameworks(python: str) -> bool:
    """Tells whether a Python belongs to a virtualenv that pre-commit or prek has made."""
    return bool(re.search(_FRAMEWORKS_PYTHON, python))


def is_cached(python: str) -> bool:
    """Tells whether a Python belongs to an environment that was made to run one command."""
    return bool(re.search(_CACHED_PYTHON, python))


def is_on_path() -> bool:
    """Tells whether `continuity` is on the user's own PATH.

    Our folder does not count if a framework or `uvx` added it, only for as long as it runs us.
    """
    folders = os.get_exec_path()
    if is_frameworks(sys.executable) or is_cached(sys.executable):
        folders = [folder for folder in folders if folder != os.path.dirname(sys.executable)]
    return any(os.access(os.path.join(folder, "continuity"), os.X_OK) for folder in folders)


def runnable(advice: str) -> str:
    """Returns advice with our command's full path, if only the framework's copy is installed."""
    if not is_frameworks(sys.executable) or is_on_path():
        return advice
    import shlex

    program = shlex.quote(os.path.join(os.path.dirname(sys.executable), "continuity"))
    return re.sub(_OUR_COMMAND, lambda match: f"{match[1]}{program} ", advice)


def how_to_put_on_path() -> str:
    """Returns advice on how to get `continuity` onto PATH.

    The framework's folder will not do: it has a `python` too, and changes with `rev`.
    """
    folder = os.path.dirname(sys.executable)
    if is_frameworks(sys.executable):
        return "install a copy for your agents, from the hook's `repo`: pipx install git+URL@REV"
    if os.access(os.path.join(folder, "continuity"), os.X_OK):
        return f"link {folder}/continuity into a folder on PATH, or add its folder to PATH"
    return "add its folder to PATH"
