"""Where things are, in this project and in the fixture project, and the latter's claims."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "continuity_hooks"
# The package's layers, top first.
LAYERS = [
    "cli",
    "commands",
    "reports",
    "setup",
    "actions",
    "status",
    "review",
    "stamp",
    "check",
    "context",
    "adapters",
    "engine",
    "git",
    "protocols",
    "claims",
    "tasks",
    "core",
    "formats",
    "base",
]
FIXTURES = ROOT / "fixtures"
PROGRESS = ".memory/pipeline/progress"
INDEX = f"{PROGRESS}/index.md"
PHASE = f"{PROGRESS}/phases/phase-01.md"
PHASE2 = f"{PROGRESS}/phases/phase-02.md"
SLICE = f"{PROGRESS}/slices/phase-01-slice-02.md"
TRACKER = f"{PROGRESS}/spec-pipeline.md"
LOG = f"{PROGRESS}/sessions/2026-04-09.md"
BLOCKERS, PATTERNS, DECISIONS = (
    f".memory/wiki/{name}.md" for name in ("blockers", "patterns", "decisions")
)
STATE = "ops/STATE.md"
CONFIG = ".continuity.toml"
QUALITY, CONTEXTS = ".claude/quality-dna/current-state.json", ".claude/session-context"
CONTEXT, LATEST = f"{CONTEXTS}/2026-04-09-fares-session.md", f"{CONTEXTS}/LATEST_SESSION.md"
SESSION = ".session-state/session.json"
TEAM = ".serena/memories/ouroboros"
REGISTRY, TEAM_INDEX = f"{TEAM}/tasks/registry.md", f"{TEAM}/INDEX.md"
TEAM_STATE, TEAM_DECISIONS = f"{TEAM}/project/state.md", f"{TEAM}/project/decisions.md"
CONVENTIONS, NOTES = (
    f"{TEAM}/architecture/conventions.md",
    f"{TEAM}/tasks/features/refunds/notes.md",
)
HANDOFF = f"{TEAM}/agents/backend-dev/handoff.md"
TICKETS, FORM, FARES = "src/api/tickets.ts", "src/ui/form.ts", "src/fares.ts"
BE_CLAIM = """\
[/] `BE` Ticket endpoints [!]
    - files: src/api/tickets.ts, pages/[sku].ts
    - owner: be-1
    - branch: agent/be-1
    - [ ] Issue"""
BE_REVOKED = "[ ] `BE` Ticket endpoints\n    - [ ] Issue"
BE_DONE = "[x] `BE` Ticket endpoints\n    - [x] Issue"
FE_CLAIM = "[/] `FE` Ticket form [!]\n    - files: src/ui/**\n    - owner: fe-1\n"
FE_FREE = "[ ] `FE` Ticket form\n"
