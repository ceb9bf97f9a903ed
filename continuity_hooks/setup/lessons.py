"""What an agent is taught about our verbs: a short block, and a skill that says more."""

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import Config

SKILL_NAME = "continuity-hooks"
SKILL_HEADER = f"""\
---
name: {SKILL_NAME}
description: How to resume, claim, finish and hand over work in this repository with the \
`continuity` command. Use it when starting or ending a session or a task, and when a write, a \
commit or a push is rejected.
---
"""

_BLOCK = """
## Working with continuity-hooks

Hooks keep this project's progress files true, and keep agents out of each other's files.

- **Start**, and again after compaction: `continuity resume` says where work stands.
- **Claim** before you edit: {flow.claim}
- **A rejection** gives the rule, the place and what to run. Do that, or ask the lead. Never use
  `--no-verify`, take another's name, or make a refused write through the shell.
- **Tick** each sub-item of the task as you go: `continuity done ITEM --commit`.
- **Finish**: {flow.finish}
- **Hand over** if you stop sooner: `{flow.hand_over} --next 'TEXT' --commit`.

If there is no `continuity` command, tell the user that nothing checks your work here, and go on.

"""

_SKILL = """
# Working with continuity-hooks

{flow.outline}

## Resume

`continuity resume` gives the position, the live claims, the baseline and the next step.
`continuity whoami` says who you are and what you may write. If your client has our hooks, the
session began with both. If it did not, tell the user: `continuity doctor` may show why.

## Claim

`continuity next` lists the free tasks, and `continuity claims` the taken ones. To take one:
{flow.claim}

List every file that the task will change. {widening}
A subagent that was given a name sets `CONTINUITY_AGENT=NAME` for `git` and `continuity`.

## When something is rejected

A refused write has not happened, and a refused commit has lost nothing. The message gives the
rule, the place and one safe command. `continuity explain RULE` says more, and `continuity check`
judges what is staged.

- A file in another's claim is theirs until that claim ends. Work on something else, or ask.
- A frozen file, such as a package manifest or a hook's settings, is the lead's to change or waive.
- Counts that have drifted are mended by `continuity fix`, never by hand.
- If git's folder is read-only, you are in a sandbox. Pass the error's advice on to the user.

Never use `--no-verify`, take another's name, or make a refused write through the shell.

## Finish

Tick each sub-item, such as 2.3.1.1, with `continuity done ITEM --commit`.
When all are ticked and the tests pass, {flow.finish}
To give a task up instead: `continuity release TASK --commit`.

## Hand over

Before you stop with work left, commit what you have, then run
`{flow.hand_over} --next 'TEXT' --commit`. The claim stays yours.
A reminder may come as you stop. Deal with it, then give your whole answer again.

"""


class _Flow(NamedTuple):
    outline: str
    claim: str
    finish: str
    hand_over: str


_DIRECT = _Flow(
    outline="Claims and ticks are lines of the progress files. Let the commands below write them.",
    claim="`continuity claim TASK --files PATH... --agent NAME --commit`,\n"
    "  unless you hold the task already. `continuity whoami` gives your NAME. If it has none, and\n"
    "  the worktree is yours alone: `continuity whoami --set NAME`.",
    finish="commit your work, then run `continuity done TASK --commit`.",
    hand_over="continuity pause",
)
_PULL_REQUESTS = _Flow(
    outline="All work lands by pull request. Claims live on the branch `continuity/claims`, and\n"
    "hooks read what was last fetched. Never tick a box by hand, or push to the main branch.",
    claim="`git switch -c BRANCH`, then `continuity claim TASK --files PATH...`.\n"
    "  The branch then says who you are.",
    finish="commit your work, run `continuity done TASK --commit`, push the branch and\n"
    "  open a pull request. The claim ends when that is merged.",
    hand_over="continuity session close",
)


def block_text(config: Config) -> str:
    return _BLOCK.format(flow=_flow_of(config))


def skill_text(config: Config) -> str:
    widening = "Only the lead can add one later."
    if config.self_service:
        widening = "Add a free file later with `continuity claim --files PATH`."
    text = _SKILL.format(flow=_flow_of(config), widening=widening)
    return text.replace("\n  ", "\n")  # The flow's sentences are indented for the block's list.


def _flow_of(config: Config) -> _Flow:
    return _PULL_REQUESTS if config.has_pull_requests else _DIRECT
