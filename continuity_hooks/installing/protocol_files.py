"""What `init --with` adds for the quality, modes and team protocols. No file that is there is replaced."""

import time

from continuity_hooks.core.model import Project
from continuity_hooks.formats.toml import parse_toml
from continuity_hooks.protocols.quality import QUALITY_FILE
from continuity_hooks.protocols.quality.model import UNMEASURED
from continuity_hooks.protocols.team.memory import INDEX, path_of
from continuity_hooks.protocols.team.templates import first_files

PROTOCOLS = ("quality", "modes", "team")
MOST_LISTED = 50
_TABLES = {
    "quality": """\
[quality]
floor = 0
on_commit = false  # true: each commit measures, where that fits in commit_seconds

[quality.commands]
# One for each domain. It prints SARIF, JUnit XML or the state's own JSON, or writes that to $CONTINUITY_REPORT.
# lint = "ruff check --output-format sarif"
# tests = 'pytest -q --junitxml="$CONTINUITY_REPORT"'
""",
    "modes": "[modes]\nin_use = true\n",
    "team": "[team]\ndelegate_phase = false  # true: team-lead may set the phase too\n",
}


def with_tables(config: bytes, protocols: list[str]) -> bytes:
    present = parse_toml(config)
    newline = b"\r\n" if b"\r\n" in config else b"\n"
    for name in protocols:
        if name not in present:
            config += newline * (
                not config.endswith(b"\n")
            ) + f"\n{_TABLES[name]}".encode().replace(b"\n", newline)
    return config


def first_run(project: Project, protocols: list[str], top_level: list[str]) -> dict[str, bytes]:
    files = {project.layout[QUALITY_FILE]: UNMEASURED} if "quality" in protocols else {}
    if "team" in protocols and not project.tree.is_file(path_of(project, INDEX)):
        memory = first_files(time.strftime("%Y-%m-%d %H:%M"), top_level[:MOST_LISTED])
        files |= {path_of(project, name): data for name, data in memory.items()}
    return {path: data for path, data in files.items() if not project.tree.is_file(path)}
