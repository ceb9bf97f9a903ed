"""What an agent is taught about our verbs: a short block, and a skill that says more.

It is taught only what the project uses: no claims without a plan, and no slices without a tree.
What every project needs is here, and each protocol declares a lesson of its own.
"""

from collections.abc import Sequence

from continuity_hooks.base.lazy import load
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Project, Tree
from continuity_hooks.core.protocol_parts import Lesson
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.task_lists import LIST_PATHS

SKILL_NAME = "continuity-hooks"
SKILL_HEADER = f"""\
---
name: {SKILL_NAME}
description: How to resume, finish and hand over work in this repository with the \
`continuity` command. Use it when starting or ending a session or a task, and when a write, a \
commit or a push is rejected.
---
"""

_BLOCK = """
## Working with continuity-hooks

Hooks record the real test result at each commit, and keep this project's notes true.

{steps}

If there is no `continuity` command, tell the user that nothing checks your work here, and go on.

"""
_START = "**Start**, and again after compaction: `continuity resume` says where work stands."
_TEST = (
    "**Test** with `continuity verify`, not the bare command: a commit then reuses the result.\n"
    "  If a test still fails when you stop, say so."
)
_REJECTION = """\
**A rejection** gives the rule, the place and what to run. Do that, or ask the user. Never use
  `--no-verify`, take another's name, or make a refused write through the shell."""
_UNDO = "**Undo**: if a command wipes out uncommitted work, run `continuity checkpoint restore`."
_NO_TICKS_BY_HAND = " Never tick a box of the progress files by hand."
_WHERE_TO_LEARN = f"The `{SKILL_NAME}` skill says how, and so does the command's `--help`."

_SKILL_START = """
# Working with continuity-hooks

## Resume

`continuity resume` says where work stands, what the tests last gave, and what comes next.
`continuity whoami` says who you are and what you may write. If your client has our hooks, the
session began with both. If it did not, tell the user: `continuity doctor` may show why.
"""
_SKILL_CLAIM = """
## Take a task

`continuity next` lists the free tasks, and `continuity claims` the taken ones.
{claim}

A claim lists every file that the task will change. {widening}
A file in another's claim is theirs until that claim ends. Work on something else, or ask.
To give a task up: `continuity release TASK --commit`.
A subagent that was given a name sets `CONTINUITY_AGENT=NAME` for `git` and `continuity`.
"""
_SKILL_END = """
## When something is rejected

A refused write has not happened, and a refused commit has lost nothing. The message gives the
rule, the place and one safe command. `continuity explain RULE` says more, and `continuity check`
judges what is staged.

- A frozen file, such as a CI job or a hook's settings, is the user's to change or waive.
- If git's folder is read-only, you are in a sandbox. Pass the error's advice on to the user.

Never use `--no-verify`, take another's name, or make a refused write through the shell.

## When work is lost

A checkpoint is saved before a command such as `git reset --hard`, `git clean` or `rm`, and at each
prompt. If uncommitted work is gone, do not write it again from memory. Run
`continuity checkpoint restore [PATH...]`, which deletes nothing, and tell the user what happened.

## Finish

Run the whole suite with `continuity verify`, so that one content is tested only once.
If a test fails, mend the code. Or leave the task open, commit, and say what still fails: that is
always allowed. Never remove, skip or weaken a test to get a pass.
When the work is done, {finish}

## Hand over

Before you stop with work left, commit what you have, then run
`{hand_over} --next 'TEXT' --commit`.
A reminder may come as you stop. Deal with it, then give your whole answer again.

"""


class _Flow(NamedTuple):
    claim: str
    finish: str
    finish_without_plan: str
    hand_over: str


_DIRECT = _Flow(
    claim="If you work alone, you need no claim. If you were given a name, claim a task\n"
    "  that you do not hold yet: `continuity claim TASK --files PATH... --agent NAME --commit`.",
    finish="commit your work, then run `continuity done TASK --commit`.",
    finish_without_plan="commit your work. The commit runs the tests, and records their result.",
    hand_over="continuity pause",
)
_PULL_REQUESTS = _Flow(
    claim="Before you edit, run `git switch -c BRANCH`, unless you were given a branch. Then run\n"
    "  `continuity claim TASK --files PATH...`. The branch then says who you are.",
    finish="commit your work, run `continuity done TASK --commit`, push the branch and\n"
    "  open a pull request. The claim ends when that is merged. Never push to the main branch.",
    finish_without_plan="commit your work on a branch, push it and open a pull request.",
    hand_over="continuity session close",
)


class Lessons(NamedTuple):
    """What an agent must know in one project."""

    config: Config
    has_tree: bool
    of_protocols: Sequence[Lesson] = ()

    @property
    def block_text(self) -> str:
        steps = [_START]
        if self.has_plan:
            steps.append(f"**Take a task** from `continuity next`.\n  {self._flow.claim}")
        steps += [_TEST, _REJECTION, _UNDO]
        steps += [lesson.step for lesson in self.of_protocols if lesson.step]
        steps.append(f"**Finish**: {self._finish}")
        pause = f"{self._flow.hand_over} --next 'TEXT' --commit"
        steps.append(f"**Hand over** if you stop sooner: `{pause}`.")
        if topics := ", ".join(lesson.topics for lesson in self.of_protocols if lesson.topics):
            steps.append(f"**Also kept here**: {topics}.\n  {_WHERE_TO_LEARN}")
        return _BLOCK.format(steps="\n".join(f"- {step}" for step in steps))

    @property
    def skill_text(self) -> str:
        text = _SKILL_START
        if self.has_plan:
            text += _SKILL_CLAIM.format(claim=self._flow.claim, widening=self._widening)
        hand_over = self._flow.hand_over
        text += _SKILL_END.format(finish=self._finish, hand_over=hand_over)
        text = text.replace("\n  ", "\n")  # The flow's sentences are indented for the block's list.
        return "".join([text.removesuffix("\n"), *(one.skill for one in self.of_protocols), "\n"])

    @property
    def has_plan(self) -> bool:
        return self.has_tree or bool(self.config[LIST_PATHS])

    @property
    def _flow(self) -> _Flow:
        return _PULL_REQUESTS if self.config.has_pull_requests else _DIRECT

    @property
    def _finish(self) -> str:
        if self.has_tree and self.config.has_pull_requests:
            return self._flow.finish + _NO_TICKS_BY_HAND
        return self._flow.finish if self.has_plan else self._flow.finish_without_plan

    @property
    def _widening(self) -> str:
        if self.config.self_service:
            return "Add a free file later with `continuity claim --files PATH`."
        return "Only the lead can add one later."


def lessons_for(tree: Tree, config: Config) -> Lessons:
    project = Project(tree, config.layout)
    taught = [load(protocol.lesson)(project, config) for protocol in PROTOCOLS if protocol.lesson]
    return Lessons(config, has_tree(tree, config), [lesson for lesson in taught if lesson])


def has_tree(tree: Tree, config: Config) -> bool:
    """Tells whether the project keeps its plan in the progress tree."""
    return tree.is_file(f"{config[PROGRESS_FOLDER]}/index.md")
