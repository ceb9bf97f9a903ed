"""What `init --with quality` does."""

from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.protocol_parts import SetUp, Start
from continuity_hooks.protocols.quality import QUALITY_COMMANDS, QUALITY_FILE
from continuity_hooks.protocols.quality.model import UNMEASURED

_CONFIG_TABLE = """\
[quality]
floor = 0
on_commit = false  # true: each commit measures, where that fits in commit_seconds

[quality.commands]
# One for each domain. It prints SARIF, JUnit XML or the state's own JSON, \
or writes that to $CONTINUITY_REPORT.
# lint = "ruff check --output-format sarif"
# tests = 'pytest -q --junitxml="$CONTINUITY_REPORT"'
"""


def _first_files(start: Start) -> dict[str, bytes]:
    return {start.project.layout[QUALITY_FILE]: UNMEASURED}


def _config_advice(config: Config) -> str:
    if config[QUALITY_COMMANDS]:
        return ""
    return (
        f"Name your tools under [quality.commands] in {CONFIG_PATH}, "
        "then: continuity quality measure"
    )


SET_UP = SetUp(
    config_table=_CONFIG_TABLE,
    first_files=_first_files,
    committed=(QUALITY_FILE,),
    config_advice=_config_advice,
)
