"""Every command, grouped by task."""

from continuity_hooks.base.lazy import Lazy
from continuity_hooks.base.light_typing import NamedTuple

USAGE = "usage: continuity COMMAND [OPTION...]"


class Command(NamedTuple):
    """A command's module, its line of help, and an example of its arguments."""

    module: Lazy  # It has `run(options)`, and `configure(parser)` if it takes arguments.
    purpose: str
    example: str = ""  # Of its arguments.


GROUPS = {
    "Set up": {
        "init": Command(
            "commands.setup.init",
            "find the tests, the plan and the agents, and guard them",
            "--verify 'npm test' --with quality --ci github",
        ),
        "install": Command(
            "commands.setup.install",
            "put the hooks and the merge drivers in this clone",
            "--agent claude",
        ),
        "uninstall": Command("commands.setup.uninstall", "take them out again", "--agent codex"),
        "doctor": Command(
            "commands.setup.doctor", "prove that each hook fires, and find what is amiss"
        ),
        "whoami": Command(
            "commands.setup.whoami",
            "show or set who is committing, and what they may write",
            "--set be-1",
        ),
        "demo": Command(
            "commands.setup.demo", "show the hooks at work in a new example repository"
        ),
    },
    "Check and mend": {
        "check": Command(
            "commands.check",
            "judge what is staged, the working tree, a range or a CI job",
            "--range main..HEAD",
        ),
        "review": Command(
            "commands.review",
            "show what an agent really did to the tasks and the tests",
            "agent/be-1 --verify",
        ),
        "fix": Command(
            "commands.fix", "recompute the counts and statuses from the checkboxes", "--stage"
        ),
        "verify": Command(
            "commands.snapshot.verify", "run the tests, so that the next commit need not"
        ),
        "refresh": Command(
            "commands.snapshot.refresh", "write the stamp into the working snapshot now"
        ),
        "quality": Command(
            "commands.quality.quality",
            "measure quality, accept a lower baseline, or show the trend",
            "measure --commit",
        ),
        "explain": Command("commands.explain", "describe a rule", "write-outside-claim"),
    },
    "Work on tasks": {
        "status": Command(
            "commands.status", "show every task across worktrees and branches, with its owner"
        ),
        "next": Command(
            "commands.progress.next",
            "list the tasks that can be dispatched now, or claim one",
        ),
        "claim": Command(
            "commands.claims.claim",
            "lock files for a task, or widen a claim",
            "2.3.BE --files src/api.ts --agent be-1 --worktree ../be-1",
        ),
        "claims": Command(
            "commands.claims.claims", "list the live claims and how each is getting on"
        ),
        "done": Command(
            "commands.progress.done",
            "tick an item, release its claim and roll the counts up",
            "2.3.BE --commit",
        ),
        "sync": Command(
            "commands.progress.sync",
            "fold the waiting entries into the files, recount, verify and stamp",
            "--commit",
        ),
        "release": Command("commands.claims.release", "give a claim up", "2.3.BE"),
        "recover": Command(
            "commands.claims.recover",
            "reset a dead agent's claim, keeping its ticks and its work",
            "2.3.BE --commit",
        ),
        "merge": Command(
            "commands.merge", "judge a branch, merge it, recount, stamp and commit", "agent/be-1"
        ),
        "tidy": Command("commands.tidy", "remove the worktrees and branches whose work has landed"),
        "waive": Command(
            "commands.claims.waive",
            "allow what a rule refuses, and record the reason",
            "frozen-file-edited package.json --agent fe-1 --reason 'Needs the date picker'",
        ),
        "team": Command(
            "commands.team.team",
            "write the team memory: tasks, decisions, notes, phase, handoff, index",
            "task set TASK-001 review",
        ),
    },
    "Plan and record": {
        "spec": Command(
            "commands.progress.spec",
            "track which shards have their IA, BE and FE specs",
            "done orders be",
        ),
        "plan": Command(
            "commands.progress.plan", "turn a phase plan into progress files", "phase-2.md --commit"
        ),
        "task": Command(
            "commands.progress.task",
            "add, rename, move, drop or reopen a task, or name its successor",
            "add 2.3 'Refund by card' --commit",
        ),
        "note": Command(
            "commands.progress.note",
            "add a note to a list's task or to a slice",
            "2.3 'Amounts are in pence'",
        ),
        "blocker": Command(
            "commands.progress.blocker",
            "add or resolve a blocker",
            "resolve BLK-001 --resolution 'The key arrived'",
        ),
        "pattern": Command(
            "commands.progress.pattern", "record a pattern, or one more use of it", "apply PAT-001"
        ),
        "decision": Command(
            "commands.progress.decision", "record or review a decision", "template"
        ),
    },
    "Start and end a session": {
        "resume": Command(
            "commands.resume", "say where work stands and what to do next", "--verify"
        ),
        "mode": Command(
            "commands.mode", "show, change or detect the session's mode", "plan --feature refunds"
        ),
        "checkpoint": Command(
            "commands.checkpoint",
            "save the working tree, or restore what a command destroyed",
            "save before-rewrite",
        ),
        "context": Command(
            "commands.quality.context",
            "save this session's context for the next one",
            "save 'Child fares' --next 'Group fares'",
        ),
        "session": Command(
            "commands.progress.session",
            "close the session with a log",
            "close --next 'Draw the chart'",
        ),
        "pause": Command(
            "commands.snapshot.pause", "write the whole snapshot", "--next 'Review the refunds'"
        ),
        "wrap": Command(
            "commands.snapshot.wrap",
            "verify, then hand the sprint over: changelog, memory, archive, snapshot",
            "--summary 'Refunds work'",
        ),
    },
    "Look back": {
        "audit": Command(
            "commands.audit",
            "replay history: by agent, what broke a rule and what was waived",
            "v1.0..HEAD",
        ),
        "report": Command(
            "commands.report",
            "write one HTML page of progress, claims, baselines and quality",
            "-o report.html",
        ),
    },
}
COMMANDS = {verb: command for group in GROUPS.values() for verb, command in group.items()}

# What `continuity --help` shows: these, and those of each protocol that the project uses.
EVERYDAY = (
    "init",
    "doctor",
    "check",
    "review",
    "verify",
    "explain",
    "waive",
    "resume",
    "checkpoint",
)
_ON_TASKS = ("status", "next", "claim", "done", "task")
BY_PROTOCOL = {
    "lists": _ON_TASKS,
    "progress": (
        *_ON_TASKS,
        "fix",
        "spec",
        "plan",
        "note",
        "blocker",
        "pattern",
        "decision",
        "session",
    ),
    "snapshot": ("pause",),
    "inbox": ("claims", "release", "sync"),
    "quality": ("quality", "context"),
    "modes": ("mode",),
    "team": ("team",),
}
