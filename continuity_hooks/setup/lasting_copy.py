"""Keeps hooks from depending on a copy of us that `uvx` or `pipx run` may delete."""

import json
import os
import shlex
import sys
from urllib.parse import unquote

from continuity_hooks.base import invocation
from continuity_hooks.base.errors import Refused

DEMO_VARIABLE = "CONTINUITY_IS_DEMO"  # The demo's projects do not outlive its copy.
_PACKAGE = "continuity-hooks"


def require() -> None:
    """Refuses to set hooks up from a copy in a cache. Nothing has been written by then."""
    if invocation.is_cached(sys.executable) and DEMO_VARIABLE not in os.environ:
        command = shlex.join(["continuity", *invocation.ARGUMENTS.get()])
        problem = "this copy lies in a cache that may be pruned, and the hooks would go with it"
        raise Refused(problem, how_to_get(sys.executable, command))


def how_to_get(cached_python: str, next_command: str) -> str:
    """Returns the commands that install a copy which stays, with the tool that made the cache."""
    installer = "pipx install" if "pipx" in cached_python else "uv tool install"
    return f"{installer} {shlex.quote(_source())} && {next_command}"


def _source() -> str:
    """Returns where this copy came from, as an installer takes it."""
    from importlib import metadata  # It is slow to import.

    try:
        origin = json.loads(metadata.distribution(_PACKAGE).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return _PACKAGE
    url: str = origin.get("url", _PACKAGE)
    if "vcs_info" in origin:
        return f"git+{url}@{origin['vcs_info']['commit_id']}"
    return unquote(url.removeprefix("file://")) if url.startswith("file://") else url
