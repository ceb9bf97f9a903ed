"""What an agent is taught about the progress tree, and asked for when it stops."""

from continuity_hooks.core.config import Config
from continuity_hooks.core.declaration import INBOX
from continuity_hooks.core.model import Project
from continuity_hooks.core.protocol_parts import Ending, Lesson, Reader
from continuity_hooks.protocols.progress import PROGRESS_FOLDER
from continuity_hooks.protocols.progress.records.model import log_paths
from continuity_hooks.protocols.progress.specs.model import specs_folder, tracker_path

_MOST_LOGS = 50
_STEP = "**Tick** each sub-item of the task as you go: `continuity done ITEM --commit`."
_TREE = """
## Keep the plan true

Tick each sub-item, such as 2.3.1.1, with `continuity done ITEM --commit`.
Counts that have drifted are mended by `continuity fix`, never by hand.
A slice goes in this order: its contract, QA's failing tests, BE and FE, then QA's second pass.
A task with no tag is the lead's. Add `--commit` to each command below.

- Say how you built something, or where you left the plan: `continuity note ITEM 'TEXT'`.
- Record a blocker when you meet it:
  `continuity blocker add 'TITLE' --task 2.3 --impact 'TEXT' --needs 'TEXT'`.
  Later: `continuity blocker resolve ID --resolution 'TEXT'`.
- Before a choice that would take more than one file to undo, run `continuity decision template`.
  Answer both passes. Once they agree, record it with `continuity decision add`.

## Learn from the session

- If something worked or failed in a way that will come up again: `continuity pattern add`.
  If you used a recorded pattern: `continuity pattern apply ID`. Routine work needs neither.
- If you would now make a recorded decision differently: `continuity decision review ID`.
- End with the log: `continuity session close --next 'TEXT' --commit`.
"""
_SPECS = """
## Write a spec

Each shard needs an IA, a BE and an FE spec, in `{folder}`, before a phase is planned.
Before you ask for a review, go through every element and ask whether an implementer would have to
guess. Then ask the same of the whole, for whoever works from it next. Settle each doubt in the
spec, then run `continuity spec done SHARD ia|be|fe --commit`.
"""
_ENDING = (
    "This session has no log yet: continuity session close --next 'TEXT' --commit. "
    "First, if it taught something that will come up again: continuity pattern add. "
    "If you would now make a recorded decision differently: continuity decision review ID."
)


def lesson(project: Project, config: Config) -> Lesson | None:
    """Returns the lesson on the tree and its records, and on specs if there is a tracker."""
    has_tree = project.tree.is_file(f"{config[PROGRESS_FOLDER]}/index.md")
    topics = "blockers, decisions, patterns, the session log"
    lessons = [Lesson(_TREE, topics, _STEP)] if has_tree else []
    if project.tree.is_file(tracker_path(project)):
        lessons.append(Lesson(_SPECS.format(folder=specs_folder(project, "")), "specs"))
    if not lessons:
        return None
    skill = "".join(part.skill for part in lessons)
    return Lesson(skill, ", ".join(part.topics for part in lessons), lessons[0].step)


def missing_log(reader: Reader, ending: Ending) -> str:
    """Returns a reminder if a session has moved the plan on, and has written no log."""
    project = reader.project
    folder = project.layout[PROGRESS_FOLDER]
    plan = (f"{folder}/phases/", f"{folder}/slices/", f"{INBOX}/")
    has_tree = project.tree.is_file(f"{folder}/index.md")
    if not has_tree or not any(path.startswith(plan) for path in ending.paths):
        return ""
    newest = log_paths(project)[-_MOST_LOGS:]
    if any(project.tree.read(path) != ending.earlier.tree.read(path) for path in newest):
        return ""
    entries = set(project.tree.files(INBOX)) - set(ending.earlier.tree.files(INBOX))
    return "" if any("-session-" in path for path in entries) else _ENDING
