"""The tracked files that `init` writes. Each function gives the new bytes, or the old ones if they will do."""

import json
import re

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.core.config import Layout
from continuity_hooks.formats.frontmatter import NONE, Frontmatter, newline_of, set_values
from continuity_hooks.installing.clone import (
    MEMORY_DRIVER,
    PROGRESS_DRIVER,
    QUALITY_DRIVER,
    STATE_DRIVER,
)
from continuity_hooks.protocols.progress import PROGRESS_FOLDER, WIKI_FILES, WIKI_FOLDER
from continuity_hooks.protocols.quality import CONTEXT_FOLDER, QUALITY_FILE
from continuity_hooks.protocols.snapshot import STATE_FILE
from continuity_hooks.protocols.snapshot.model import COMMAND, command_of
from continuity_hooks.protocols.snapshot.template import first_snapshot
from continuity_hooks.protocols.team import TEAM_FOLDER
from continuity_hooks.stamping.baseline import now

_CONFIG = """\
version = 1
{branch}

[agents]
# A lead may write anything. Any other name is a worker. An author's e-mail address works here too.
leads = ["lead", "orchestrator", "team-lead", "project-owner"]

[state]
# With parallel pull requests, use "integration": a forge cannot merge two stamps.
refresh = "always"
"""


def config_file(old: bytes | None, branch: str) -> bytes:
    """`branch` is empty if the config names one already."""
    line = f"integration_branch = {json.dumps(branch, ensure_ascii=False)}" if branch else ""
    if old is None:
        return _CONFIG.format(branch=line).encode()
    text = old.decode()
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return (mark + line + newline_of(text) + text.removeprefix(mark)).encode() if line else old


def attributes_file(old: bytes | None, layout: Layout, protocols: list[str]) -> bytes:
    drivers = {
        (layout[STATE_FILE], ""): STATE_DRIVER,
        (layout[PROGRESS_FOLDER], "/**/*.md"): PROGRESS_DRIVER,
    }
    drivers |= {(f"{layout[WIKI_FOLDER]}/{name}", ""): PROGRESS_DRIVER for name in WIKI_FILES}
    if "quality" in protocols:
        drivers |= dict.fromkeys(
            [(layout[QUALITY_FILE], ""), (f"{layout[CONTEXT_FOLDER]}/LATEST_SESSION.md", "")],
            QUALITY_DRIVER,
        )
    if "team" in protocols:
        drivers[layout[TEAM_FOLDER], "/**/*.md"] = MEMORY_DRIVER
    data = old or b""
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    for (path, glob), driver in drivers.items():
        pattern = (
            re.sub(r"[\[\]?!#]", r"\\\g<0>", path if "/" in path + glob else f"/{path}") + glob
        )
        pattern = (
            json.dumps(pattern, ensure_ascii=False) if " " in pattern or '"' in pattern else pattern
        )
        line = f"{pattern} merge={driver}".encode()
        if not any(
            row.split() == line.split() for row in data.removeprefix(b"\xef\xbb\xbf").splitlines()
        ):
            data += (newline if data and not data.endswith(b"\n") else b"") + line + newline
    return data


def snapshot_file(
    old: bytes | None, front: Frontmatter, path: str, head: str | None, command: str
) -> bytes:
    if old is not None and front.end and command not in ("", command_of(front)):
        old, front = set_values(old, front, {("", COMMAND): command})
    if front.problem:
        raise CannotCheck(
            f"{path}:{front.problem_line}: {front.problem}", "repair it, then: continuity init"
        )
    if old is not None and front.end:
        return old
    try:
        body = None if old is None else old.decode()
    except UnicodeDecodeError:
        raise CannotCheck(
            f"{path} is not UTF-8 text", "save it as UTF-8, then: continuity init"
        ) from None
    return first_snapshot(body, now(), head or NONE, command).encode()
