"""Each rule's example, played with real git: it fails as its page says, and the mend passes."""

import re
import shlex
import shutil
from functools import cache

import pytest

from continuity_hooks.reports.rule_examples import COMMAND, EDIT, project_files, topics

from support import Repo, doc

TOPIC_OF = {rule: topic for topic in topics() for rule in topic.examples}
EXIT_STATUS = re.compile(r"# exits (\d)$")


def edit(repo, step):
    path, *lines = step.removeprefix(EDIT).splitlines()
    assert all(line[:2] in ("- ", "+ ", "  ") for line in lines), step
    old = "".join(f"{line[2:]}\n" for line in lines if not line.startswith("+"))
    new = "".join(f"{line[2:]}\n" for line in lines if not line.startswith("-"))
    if not old:
        repo.append(path, new)
        return
    text = "\n" + repo.read(path)  # So that only whole lines match.
    assert text.count("\n" + old) == 1, text
    repo.write(path, text.replace("\n" + old, "\n" + new).removeprefix("\n"))


def run(repo, step, agent):
    command = step.removeprefix(COMMAND)
    stated = EXIT_STATUS.search(command)
    status = int(stated[1]) if stated else 0
    program, *arguments = shlex.split(command, comments=True)
    if program == "continuity":
        repo.continuity(*arguments, agent=agent, status=status)
    else:
        repo.run("sh", "-c", command, agent=agent, status=status)


def play(repo, script):
    for turn in script:
        for step in turn.steps:
            if step.startswith(EDIT):
                edit(repo, step)
            else:
                run(repo, step, turn.agent)


def play_and_commit(repo, script):
    for turn in script:
        play(repo, [turn])
        if repo.status():
            repo.bypass(turn.agent)


def rules_broken_by(repo, script, check):
    play(repo, script)
    repo.git("add", "-A")
    _program, _verb, *options = shlex.split(check)
    findings = repo.findings(*options, agent=script[-1].agent)
    return {finding.split()[1] for finding in findings}


@pytest.fixture(scope="module")
def scene_of(tmp_path_factory):
    """A folder for each topic, with its repository and any remote that its start makes."""

    @cache
    def build(title):
        [topic] = [topic for topic in topics() if topic.title == title]
        folder = tmp_path_factory.mktemp("scene")
        repo = Repo.create(folder / "repo", "--template=")
        for path, text in (project_files() | topic.files).items():
            repo.write(path, text)
        repo.bypass("lead")
        play_and_commit(repo, topic.start)
        assert repo.findings("--all") == []
        return folder

    return build


@pytest.mark.parametrize("rule", TOPIC_OF)
@pytest.mark.quick
def test_the_example_fails_and_its_mended_form_passes(rule, scene_of, tmp_path):
    topic = TOPIC_OF[rule]
    example = topic.examples[rule]
    repo = Repo(shutil.copytree(scene_of(topic.title), tmp_path / "scene") / "repo")
    repo.git("update-index", "--refresh")
    play_and_commit(repo, example.given)

    assert rules_broken_by(repo, example.fails, example.check) == {rule, *example.also}
    assert rules_broken_by(repo, example.mended, example.check) == set()


@pytest.mark.parametrize("topic", topics(), ids=lambda topic: topic.title)
def test_the_page_shows_all_that_is_played(topic, home):
    manual = doc("docs/rules.md")
    for rule, example in topic.examples.items():
        assert f"\n### {rule}\n" in manual
        terminal = Repo(home).continuity("explain", rule).stdout
        played = []
        for turn in (*example.given, *example.fails, *example.mended):
            played += [turn.sentence, *turn.steps]
        in_order = ".*".join(re.escape(" ".join(text.split())) for text in played)
        assert re.search(in_order, " ".join(terminal.split())), terminal
