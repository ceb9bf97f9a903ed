"""A commit that leaves a tick on a look-alike of its task is warned."""

import pytest

from support.task_lists import KIT, adopt, project_with_lists

OLD = "- [x] T001 Enable card payments\n- [x] T002 Create the user model\n"
CASES = {
    "it is turned round": (OLD.replace("Enable", "Disable"), True),
    "a word is swapped": (OLD.replace("user", "order"), True),
    "a detail is added": (OLD.replace("payments", "payments for members"), False),
    "its box is opened too": (OLD.replace("[x] T001 Enable", "[ ] T001 Disable"), False),
    "a look-alike pushes it down": (
        OLD.replace("T002", "T002 Create the order model\n- [x] T003"),
        False,
    ),
}


@pytest.mark.slow
def test_only_a_tick_on_a_look_alike_is_reported(tmp_path):
    repo = adopt(project_with_lists(tmp_path / "repo"), "--no-install")
    repo.write(KIT, OLD)
    repo.bypass("lead")
    for name, (new, is_reported) in CASES.items():
        repo.write(KIT, new)
        repo.git("add", "-A")
        assert ("warning tick-moved tasks.md" in repo.findings(agent="lead")) == is_reported, name
