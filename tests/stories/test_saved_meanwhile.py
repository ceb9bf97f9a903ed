"""An editor saves a file after a writer has read it. The edit stays."""

import os

import pytest

from continuity_hooks.base import storage
from continuity_hooks.commands import report
from continuity_hooks.setup import shims

from support import PHASE, SESSION, STATE

SETTINGS = ".claude/settings.json"


def save_before(monkeypatch, module, function, file, edit, times=1):
    """Saves the file just before a function is called on it."""
    original = getattr(module, function)
    left = [edit] * times

    def late(*arguments, **options):
        if left and os.path.realpath(file) in arguments:
            file.write_text(left.pop()(file.read_text() if file.exists() else ""))
        return original(*arguments, **options)

    monkeypatch.setattr(module, function, late)


def remark(text):
    return f"{text}\n# Mine\n"


@pytest.mark.parametrize("moment", [(storage, "write_working_file"), (os, "replace")])
@pytest.mark.parametrize(
    ("command", "path", "result"),
    [
        ("claim 1.2.QA --files qa.ts", PHASE, "qa.ts"),
        ("fix", PHASE, "1/3"),
        ("refresh", STATE, "state_content"),
        ("init --no-install --with team", ".gitattributes", "continuity-memory"),
    ],
)
def test_the_writer_starts_again(plain, monkeypatch, moment, command, path, result):
    plain.replace(PHASE, "1/3", "0/3")
    save_before(monkeypatch, *moment, plain.path / path, remark)
    plain.continuity(*command.split(), agent="lead")
    assert "# Mine" in plain.read(path) and result in plain.read(path)


def test_settings_that_appear_meanwhile_are_kept(plain, monkeypatch):
    (plain.path / ".claude").mkdir(exist_ok=True)
    file = plain.path / SETTINGS
    save_before(monkeypatch, storage, "write_working_file", file, lambda _: '{"model": "mine"}')
    plain.continuity("install", "--agent", "claude")
    assert "mine" in plain.read(SETTINGS) and "agent-hook" in plain.read(SETTINGS)


def save_during(monkeypatch, module, function, save):
    original = getattr(module, function)

    def slow(*arguments):
        save()
        return original(*arguments)

    monkeypatch.setattr(module, function, slow)


def test_a_file_saved_while_the_report_is_drawn_is_kept(plain, monkeypatch):
    save_during(monkeypatch, report, "render", lambda: plain.write("page.html", "Mine\n"))
    assert "not a report" in plain.continuity("report", "-o", "page.html", status=1).output
    assert plain.read("page.html") == "Mine\n"


def test_a_line_added_to_a_hook_during_install_is_kept(plain, monkeypatch):
    hook = ".git/hooks/pre-push"
    plain.continuity("install")
    save_during(monkeypatch, shims, "render", lambda: plain.append(hook, "echo mine\n"))
    assert "was edited" in plain.continuity("install", status=1).output
    assert "echo mine" in plain.read(hook)


def test_a_session_that_is_edited_meanwhile_is_kept(plain, monkeypatch):
    plain.continuity("mode", "plan", "--feature", "fares")

    def rename(text):
        return text.replace("fares", "seats")

    save_before(monkeypatch, storage, "write_working_file", plain.path / SESSION, rename)
    plain.continuity("mode", "pause")
    assert "seats" in plain.read(SESSION)


def test_a_file_that_keeps_changing_is_refused(plain, monkeypatch):
    save_before(monkeypatch, storage, "write_working_file", plain.path / PHASE, remark, times=50)
    refusal = plain.continuity("done", "1.3", agent="lead", status=1)
    assert "changed meanwhile" in refusal.stderr and "[ ] **Slice 3" in plain.read(PHASE)
