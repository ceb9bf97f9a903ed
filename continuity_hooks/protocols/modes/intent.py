"""Guesses from a user's words which mode they want. It only ever advises."""

import re

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.base.wording import shorten
from continuity_hooks.protocols.modes.session import (
    IMPLEMENT,
    MODES,
    PLAN,
    STAGES,
    Session,
    mode_of,
    route,
)

MOST_CHARACTERS = 20_000  # An intent is stated near the start; the rest is pasted material.
# The protocol's keywords, in its order of priority.
_KEYWORDS = {
    "vision": """
        build me a, i want a new, start a project, create a new, from scratch, new project,
        starting fresh, what should i build, help me design, project vision, product vision,
        app idea, game concept, what tech stack, which framework, choose between
    """,
    "guardrails": """
        setup repo, configure, tooling, standards, project setup, initial setup, way of working,
        coding standards, git workflow, ci/cd, linting, testing approach, code review process
    """,
    "plan": """
        plan this, plan the, create a plan for, planning session, break down, break this into,
        estimate, task breakdown, implementation plan, how to implement, steps to, design the,
        feature breakdown, user stories for
    """,
    "brainstorm": """
        brainstorm, brainstorming, ideation, design thinking, let's discuss, what are the options,
        pros and cons, compare, alternatives for, different approaches to, explore ideas,
        conceptual, theoretical
    """,
    "whiteboard": """
        whiteboard, wb:, explore, not sure, what do you think, rough this out, sketch this out,
        let me think about, i need to think through, park this, side note, another thought,
        while we're at it
    """,
    "implement": """
        implement, code this, write the code, build this, start coding, get to work, execute this,
        write the function, create the class, add this feature, fix this bug, code the
    """,
}
_SECOND_THOUGHTS = """
    reconsider, rethink, revisit, second thoughts, start over, should we really, should we have,
    should we switch, should we use, why did we, what if we used, wrong choice, wrong approach,
    changed my mind
"""
_MORE_SCOPE = """
    also add, also support, also include, also build, also need, can we also, could we also,
    let's also, we should also, while we're at it, while you're at it, on top of that,
    one more feature, another feature, expand the scope, widen the scope
"""
_MOST_EARLIER_MODES = 6
_ANY_MODE = f"({'|'.join(MODES)})"
# Outright requests, such as "/plan", "done", "mode: plan", "go back to plan" and "in plan mode".
_COMMANDS = (
    rf"^/{_ANY_MODE}(?![\w/.-])",
    r"^/?(done|pause)[.!]?$",
    rf"^(?:mode:? |{_ANY_MODE}:)(?:{_ANY_MODE}\b)?",
    rf"\b(?:switch|hand ?off|go back|go|move|return) (?:to|into) {_ANY_MODE}"
    r"(?: mode\b|(?![ .]?[\w/-]))",
    rf"\b(?:switch|hand ?off) to {_ANY_MODE}\b",
    rf"\b(?:enter|start|in|into) {_ANY_MODE} mode\b",
)


class Advice(NamedTuple):
    """The mode that a user's words suggest, with the way there and any warnings."""

    intent: str  # A mode, "pause" or "done"; empty if the text does not say.
    words: str  # Those that gave it away.
    route: list[str]  # The handoffs that lead there.
    warnings: list[str]


def advise(text: str, session: Session) -> Advice:
    """Returns the mode that a text asks for outright, or else suggests by a keyword."""
    text = text[:MOST_CHARACTERS].lower().replace("’", "'")
    text = " ".join(text.split())
    intent, words = _command(text)
    if intent:
        return Advice(intent, words, _steps_to(intent, session), [])
    intent, words = _keyword(text)
    return Advice(intent, words, _steps_to(intent, session), _warnings(text, intent, session))


def _steps_to(intent: str, session: Session) -> list[str]:
    if intent in ("", session.mode):
        return []
    if intent not in MODES or intent in session.moves:
        return [intent]
    return route(session.mode, intent)


def _command(text: str) -> tuple[str, str]:
    """Returns the intent that the text asks for outright, and the words that do."""
    for pattern in _COMMANDS:
        match = re.search(pattern, text)
        if match is None:
            continue
        for intent in match.groups():
            if intent:
                return intent, match[0]
    if text.startswith("wb:"):
        return "whiteboard", "wb:"
    return "", ""


def _keyword(text: str) -> tuple[str, str]:
    """Returns the first mode that has a keyword in the text, and that keyword."""
    for mode, listed in _KEYWORDS.items():
        if words := _found(listed, text):
            return mode, words
    return "", ""


def _found(listed: str, text: str) -> str:
    """Returns the first listed phrase that the text has as whole words, or "".

    Otherwise "explorer" would be a wish to explore.
    """
    any_phrase = "|".join(re.escape(phrase.strip()) for phrase in listed.split(","))
    phrase_end = r"(?:(?<=:)|(?!\w))"  # A word may follow a colon at once, as in "wb:idea".
    match = re.search(rf"(?<!\w)(?:{any_phrase}){phrase_end}", text)
    return match[0] if match else ""


def _warnings(text: str, intent: str, session: Session) -> list[str]:
    warnings = []
    if reopening := _reopening(text, intent, session.mode):
        warnings.append(f"{reopening}; whiteboard the concern first. {_history(session)}")
    if widening := _widening(text, session):
        warnings.append(f"{widening}; whiteboard the change first. {_scope(text, session)}")
    return warnings


def _history(session: Session) -> str:
    """Returns the modes that led here, each with the file in which it settled things."""
    steps = []
    for entry in session.history[-_MOST_EARLIER_MODES:]:
        output = entry.get("output")
        steps.append(f"{mode_of(entry)} ({shorten(str(output))})" if output else mode_of(entry))
    return f"So far: {' -> '.join([*steps, f'{session.mode} (now)'])}"


def _scope(text: str, session: Session) -> str:
    """Returns what was agreed, what is asked for, and what that would change."""
    known = filter(None, (session.detail("feature"), _plan_file(session)))
    agreed = ", in ".join(known) or "not recorded"
    request = shorten(text[text.index(_found(_MORE_SCOPE, text)) :])
    impact = "the plan must be revised before it is handed off"
    if session.mode == IMPLEMENT:
        impact = "the work would go back to planning"
    return f"Agreed: {shorten(agreed, 160)}. Asked for: {request.rstrip('.?!')}. Impact: {impact}"


def _plan_file(session: Session) -> str:
    """Returns the file in which the latest plan is written, or "" if none was named."""
    if session.mode == PLAN:
        return session.detail("tracking_file")
    plans = [entry for entry in session.history if mode_of(entry) == PLAN]
    return str(plans[-1].get("output") or "") if plans else ""


def _reopening(text: str, intent: str, mode: str) -> str:
    if mode in STAGES and intent in STAGES[: STAGES.index(mode)]:
        return f"this reopens {intent}, an earlier stage than {mode}"
    words = _found(_SECOND_THOUGHTS, text)
    if mode == IMPLEMENT and words:
        return f'"{words}" reopens a decision of an earlier stage'
    return ""


def _widening(text: str, session: Session) -> str:
    words = _found(_MORE_SCOPE, text)
    if session.mode not in (PLAN, IMPLEMENT) or not words:
        return ""
    message = f'"{words}" widens the scope of the plan'
    if tracking_file := session.detail("tracking_file"):
        message += f" ({tracking_file})"
    return message
