"""The variables by which coding agents mark the commands that they run."""

import os

_MARKS = (
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_CI",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
)


def is_run_by_an_agent() -> bool:
    return any(os.environ.get(name) for name in _MARKS)
