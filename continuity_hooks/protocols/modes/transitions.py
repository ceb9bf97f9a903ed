"""The modes, and the table of handoffs. The empty name is no mode."""

from collections.abc import Iterable

VISION, GUARDRAILS, PLAN, IMPLEMENT = STAGES = ("vision", "guardrails", "plan", "implement")
BRAINSTORM, WHITEBOARD = "brainstorm", "whiteboard"
MODES = (*STAGES, BRAINSTORM, WHITEBOARD)

NEXT = {
    "": (VISION, GUARDRAILS, PLAN, BRAINSTORM, WHITEBOARD),
    VISION: (GUARDRAILS, WHITEBOARD, BRAINSTORM),
    GUARDRAILS: (PLAN, WHITEBOARD, BRAINSTORM, VISION),
    PLAN: (IMPLEMENT, WHITEBOARD, BRAINSTORM, VISION, GUARDRAILS),
    BRAINSTORM: (VISION, GUARDRAILS, PLAN, IMPLEMENT, WHITEBOARD),
    WHITEBOARD: (VISION, GUARDRAILS, PLAN, IMPLEMENT, BRAINSTORM),
    IMPLEMENT: (WHITEBOARD, BRAINSTORM, PLAN),
}


def is_valid(origin: str, target: str) -> bool:
    return target == origin or target in NEXT[origin]


def needs_reason(origin: str, target: str) -> bool:
    """The way back from implementing to planning is for blockers only."""
    return (origin, target) == (IMPLEMENT, PLAN)


def route(origin: str, target: str) -> list[str]:
    """The shortest way. The whiteboard leads everywhere, so two steps always do."""
    if is_valid(origin, target):
        return [target]
    stopovers = [via for via in NEXT[origin] if not needs_reason(origin, via)]
    via = next(via for via in stopovers if target in NEXT[via])  # The table lists a stage first.
    return [via, target]


def as_commands(steps: Iterable[str]) -> str:
    return " && ".join(f"continuity mode {step}" for step in steps)
