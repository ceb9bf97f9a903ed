"""Generated projects that have Spec Kit's lists, and no progress tree."""

import itertools
from pathlib import Path

from harness import Action
from projects import CONTINUITY, Project

_TASKS = 60  # In each list: more than a measurement has rounds.
_FIRST_LIST = "specs/000-feature/tasks.md"


class ListProject(Project):
    """The worker be-0 holds `src/part0/`, for the tasks of the first list."""

    def __init__(self, root: Path, lists: int, files: int = 2000) -> None:
        super().__init__(root, files, claims=0)
        self._ticks = itertools.count(1)
        self.run("git", "rm", "-rq", ".memory")
        for number in range(lists):
            tasks = [
                f"- [ ] T{task:03} [P] Build part {task} of feature {number} in {_file(task)}\n"
                for task in range(1, _TASKS + 1)
            ]
            self.write(f"specs/{number:03}-feature/tasks.md", "".join(tasks))
            self.write(f"specs/{number:03}-feature/spec.md", f"# Feature {number}\n")
        self.adopt(False)
        self.environment["CONTINUITY_AGENT"] = "lead"
        task = f"{_FIRST_LIST}:T001..T{_TASKS:03}"
        self.run(CONTINUITY, "claim", task, "--files", "src/part0/", "--agent", "be-0")
        self.as_worker()

    def commit_with_tick(self) -> Action:
        return self.commit()._replace(prepare=self._stage_tick)

    def _stage_tick(self) -> None:
        number = next(self._ticks)
        self.write(_file(number), f"value = {number}\n")
        self.stage_edits()
        task = f"T{number:03}"
        text = (self.root / _FIRST_LIST).read_text(encoding="utf-8")
        self.write(_FIRST_LIST, text.replace(f"[ ] {task}", f"[X] {task}"))
        self.run("git", "add", _FIRST_LIST)


def _file(task: int) -> str:
    return f"src/part0/new{task}.py"
