"""One line of what `doctor` finds."""

from continuity_hooks.base.light_typing import NamedTuple

OK = "ok"
UNPROVEN = "unproven"
INSTALL = "continuity install"


class Result(NamedTuple):
    subject: str
    status: str  # One of the two above, or a warning or an error.
    message: str
    help: str = ""
