"""Every command, grouped by task, with its purpose and an example of its arguments."""

GROUPS = {
    "Set up": {
        "init": ("set a repository up: config, snapshot and hooks", "--verify 'npm test' --with quality --ci github"),
        "install": ("put the hooks and the merge drivers in this clone", "--agent claude"),
        "uninstall": ("take them out again", "--agent codex"),
        "doctor": ("prove that each hook fires, and find what is amiss", ""),
        "whoami": ("show or set who is committing, and what they may write", "--set be-1"),
        "demo": ("show the hooks at work in a new example repository", ""),
    },
    "Check and mend": {
        "check": ("judge what is staged, the working tree, a range or a CI job", "--range main..HEAD"),
        "fix": ("recompute the counts and statuses from the checkboxes", "--stage"),
        "verify": ("run the verification command and store the proof", ""),
        "refresh": ("write the stamp into the working snapshot now", ""),
        "quality": ("measure quality, accept a lower baseline, or show the trend", "measure --commit"),
        "explain": ("describe a rule", "write-outside-claim"),
    },
    "Work in parallel": {
        "next": ("list the tasks that can be dispatched now", ""),
        "claim": (
            "lock files for a task, or widen a claim",
            "2.3.BE --files src/api.ts --agent be-1 --worktree ../be-1",
        ),
        "claims": ("list the live claims and how each is getting on", ""),
        "done": ("tick an item, release its claim and roll the counts up", "2.3.BE --commit"),
        "release": ("give a claim up", "2.3.BE"),
        "recover": ("reset a dead agent's claim, keeping its ticks and its work", "2.3.BE --commit"),
        "merge": ("judge a branch, merge it, recount, stamp and commit", "agent/be-1"),
        "waive": (
            "record a lead's exception to a rule, for one agent's claim",
            "frozen-file-edited package.json --agent fe-1 --reason 'Needs the date picker'",
        ),
        "team": ("write the team memory: tasks, decisions, notes, phase, handoff, index", "task set TASK-001 review"),
    },
    "Plan and record": {
        "spec": ("track which shards have their IA, BE and FE specs", "done orders be"),
        "plan": ("turn a phase plan into progress files", "phase-2.md --commit"),
        "note": ("add an implementation note to a slice", "2.3 'Amounts are in pence'"),
        "blocker": ("add or resolve a blocker", "resolve BLK-001 --resolution 'The key arrived'"),
        "pattern": ("record a pattern, or one more use of it", "apply PAT-001"),
        "decision": ("record or review a decision", "template"),
    },
    "Start and end a session": {
        "resume": ("say where work stands and what to do next", "--verify"),
        "mode": ("show, change or detect the session's mode", "plan --feature refunds"),
        "checkpoint": ("save the working tree without touching it, or open it again", "save before-rewrite"),
        "context": ("save this session's context for the next one", "save 'Child fares' --next 'Group fares'"),
        "session": ("close the session with a log", "close --next 'Draw the chart'"),
        "pause": ("write the whole snapshot", "--next 'Review the refunds'"),
        "wrap": ("verify, then hand the sprint over: changelog, memory, archive, snapshot", "--summary 'Refunds work'"),
    },
    "Look back": {
        "audit": ("replay history: by agent, what broke a rule and what was waived", "v1.0..HEAD"),
        "report": ("write one HTML page of progress, claims, baselines and quality", "-o report.html"),
    },
}
COMMANDS = {verb: entry for group in GROUPS.values() for verb, entry in group.items()}
