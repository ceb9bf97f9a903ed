"""The coding agents whose hooks we answer, and the terms that are the same for them all."""

from collections.abc import Callable, Iterable, Mapping

from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from continuity_hooks.adapters.clients.obstacles import Obstacle

CLIENTS = {
    "claude": "adapters.clients.claude:CLIENT",
    "codex": "adapters.clients.codex:CLIENT",
    "copilot": "adapters.clients.copilot:CLIENT",
    "cursor": "adapters.clients.cursor:CLIENT",
    "gemini": "adapters.clients.gemini:CLIENT",
    "opencode": "adapters.clients.opencode:CLIENT",
}
# These have no settings of their own, and run those of another.
_GUESTS = {
    "vscode-claude": "adapters.clients.vscode:UNDER_CLAUDE",
    "vscode-copilot": "adapters.clients.vscode:UNDER_COPILOT",
}

# The kinds of event.
START = "start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
BEFORE_COMPACTION = "before compaction"
STOP = "stop"


class UnknownPayload(CannotCheck):
    """The error for an event that a client's reader does not understand."""


# Event and Reply are plain classes: a NamedTuple would slow every write of an agent.
class Event:
    """What a client has told a hook. Its reader sets the fields that the kind has."""

    agent_type = ""
    is_subagent = False
    sender = ""  # The client that sent it, if that one is running another client's settings.
    start_folder = ""  # Where the session began, if the client says so.
    is_in_own_worktree = False  # Whether the client made this worktree for the session.
    is_headless = False  # Whether it is known that nobody attends the session.
    restarts_after_compaction = True  # If not, the briefing goes with a later event.
    session_key = ""  # Differs between sessions, and between the subagents of one.
    is_continuing = False  # Whether a stop hook has already sent the agent back in this turn.
    prompt = ""
    command = ""  # Empty unless the tool is a shell.
    tool_input: object = None  # As it came. Only a write to a task list needs its text.

    def __init__(self, kind: str, name: str, folder: str) -> None:
        self.kind = kind
        self.name = name  # The client's own word for it.
        self.folder = folder
        # Each path as it was given, and whether the file is being removed.
        self.writes: Mapping[str, bool] = {}


class Reply:
    """What a hook answers: its output, its error text and its exit status."""

    def __init__(
        self, document: dict[str, object] | None = None, error_text: str = "", status: int = 0
    ) -> None:
        self.document = document  # For standard output, as JSON.
        self.error_text = error_text  # For standard error.
        self.status = status


class Client(Protocol):
    """What we need to know of a coding agent to install and answer its hooks."""

    settings_path: str
    after_install: str  # What the user must still do, if anything.
    unseen: str  # What may keep the hooks from running, and shows in no file.
    most_context_bytes: int
    hears_before_a_tool: bool  # Whether the model gets context that comes with a tool's call.
    skills_folder: str
    worktrees_folder: str  # Where it makes worktrees inside the checkout, if it does.

    @property
    def run_instead(self) -> Callable[[Event, str], Reply] | None:
        """Makes the reply that runs another command. None if the client leaves git's hooks on."""

    def instruction_files(self, root: str) -> tuple[str, ...]:
        """Returns the files in which it looks for instructions, most preferred first."""

    def has_hooks(self, settings: bytes) -> bool: ...

    def with_hooks(self, settings: bytes) -> bytes: ...

    def without_hooks(self, settings: bytes) -> bytes:
        """Returns the settings without our hooks. Empty if the whole file was ours."""

    def check_settings(self, settings: bytes) -> None:
        """Raises `CannotCheck`, with the remedy, if the settings would stop our hooks."""

    def obstacles(self, root: str, main_root: str) -> Iterable["Obstacle"]:
        """Returns what else keeps our hooks from running for this user.

        `root` is a worktree of the checkout at `main_root`.
        """

    def briefing_notes(self) -> list[str]:
        """Returns what an agent needs to know to run our verbs in this client."""

    def read_event(self, payload: bytes) -> Event:
        """Parses a hook's input. Raises `UnknownPayload` for anything that it cannot read."""

    def refuse(self, event: Event, reason: str) -> Reply: ...

    def add_context(self, event: Event, text: str) -> Reply: ...

    def send_back(self, event: Event, reason: str) -> Reply:
        """Returns the reply that makes an agent go on instead of stopping."""

    def warn_user(self, message: str) -> Reply: ...


def client_named(name: str) -> Client:
    client: Client = load((CLIENTS | _GUESTS)[name])
    return client
