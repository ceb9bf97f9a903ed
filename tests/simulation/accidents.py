"""Steps in which a process is killed, or something else happens in the middle of a command."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from continuity_hooks.base.posix import is_running
from simulation import checks, moves, work
from simulation.team import BROKEN

from support.repo import Result, expect

_MEDDLER = str(Path(__file__).with_name("meddler.py"))
_KILL_GROUP = "kill -KILL 0"  # Each command here has a process group of its own.
_INTERRUPT_GROUP = "kill -INT 0"
_MOST_EVENTS = {"file": 6, "program": 14}
_REPORT_AS_THEY_GO = ("merge", "sync")  # The other verbs print nothing until they are through.


def _run_alone(member, command, variables=None):
    """Returns once the command and all that it started have ended."""
    member.log.append(f"    {member.name}$ {variables or ''} {shlex.join(command)}")
    with subprocess.Popen(
        command,
        cwd=member.path,
        env=os.environ | member.variables | (variables or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=_heed_ctrl_c,
    ) as process:
        stdout, stderr = process.communicate()
    # A killed git may be slow to die on a busy machine, and until then its locks are its own.
    while _has_a_live_process(group=process.pid):
        time.sleep(0.01)
    return expect(Result(process.returncode, stdout, stderr), None)


def _has_a_live_process(group):
    for folder in Path("/proc").glob("[0-9]*"):
        pid = int(folder.name)
        with suppress(ProcessLookupError, PermissionError):
            if os.getpgid(pid) == group and is_running(pid):
                return True
    return False


def _heed_ctrl_c():
    """A run in the background of a shell inherits that the signal is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _any_moment(team):
    kind = team.random.choice(list(_MOST_EVENTS))
    return kind, team.random.randint(1, _MOST_EVENTS[kind])


def _meddled(member, arguments, moment, shell_command):
    kind, number = moment
    meddler = [sys.executable, "-u", _MEDDLER, kind, str(number), shell_command]
    return _run_alone(member, [*meddler, *arguments])


def _killed_and_run_again(team, member, arguments, status=0, in_between=None):
    places = ["itself", "itself"]
    if member in (team.lead, team.near):
        places += ["BEFORE_COMMIT", "AFTER_COMMIT"]
    place = team.random.choice(places)
    if place == "itself":
        result = _meddled(member, arguments, _any_moment(team), _KILL_GROUP)
    else:
        kill = team.random.choice((_KILL_GROUP, _INTERRUPT_GROUP))
        command = [sys.executable, "-u", "-m", "continuity_hooks", *arguments]
        result = _run_alone(member, command, {place: kill})
    if result.status >= 0 and "continuity: interrupted" not in result.stderr:
        return expect(result, status)
    team.counts["processes killed"] += 1
    has_finished = result.stdout and arguments[0] not in _REPORT_AS_THEY_GO
    if has_finished:
        return result
    if in_between:
        in_between(team, member)
    return member.continuity(*arguments, status=status)


def kill_record(team, member):
    before = set(member.texts)
    command = work.record_command(team, member)
    (text,) = member.texts - before
    save = work.remark if member is team.lead else work.edit
    in_between = team.random.choice((None, save))
    _killed_and_run_again(team, member, [*command, "--commit"], in_between=in_between)
    copies = "".join(member.working_files().values()).count(text)
    assert copies == 1, f"{text} was recorded {copies} times"


def kill_finish(team, worker):
    work.mend_code(team, worker)
    work.commit(team, worker)
    _killed_and_run_again(team, worker, ["done", "--commit"])
    worker.is_done = True


def kill_sync(team, lead):
    moves.catch_up(team, lead)
    _killed_and_run_again(team, lead, ["sync", "--commit"])


def kill_claim(team, worker):
    work.claim(team, worker, run=_killed_and_run_again)


def kill_recover(team, worker):
    work.recover(team, worker, run=_killed_and_run_again)


def kill_merge(team, member):
    """The lead's `continuity merge` of this member's branch is killed."""
    lead = team.lead
    if moves.publish(team, member) and moves.catch_up(team, lead):
        other = f"origin/{member.branch}"
        result = _killed_and_run_again(team, lead, ["merge", other], status=None)
        if moves.conclude_merge(team, lead, other, result):
            assert lead.has(other), f"the merge was not finished\n{result.output}"
            work.note_merged(team, member)


def kill_driver(team, member):
    """A merge driver dies. The merge must stop, with the text of both sides in the files."""
    moves.commit_all(team, member)
    main = moves.main_for(team, member)
    moment = team.random.randint(1, 4)
    meddler = shlex.join([_MEDDLER, "file", str(moment), "echo driver-killed; kill -KILL $PPID"])
    options = []
    for line in member.ask("config", "--get-regexp", r"^merge\..*\.driver$").splitlines():
        key, _, driver = line.partition(" ")
        options += ["-c", f"{key}={driver.replace('-m continuity_hooks', meddler)}"]
    result = member.git(*options, "merge", "--no-ff", "--no-commit", main, status=None)
    if "driver-killed" in result.stdout:
        team.counts["merge drivers killed"] += 1
        assert member.conflicts(), f"false pass: the merge went on\n{result.output}"
    both_sides = member.texts | member.texts_at(main)
    checks.require_texts(team, both_sides, member.texts_on_disk(), "the stopped merge")
    if member.is_merging():
        member.git("merge", "--abort")
    moves.catch_up(team, member)


def kill_commit(team, lead):
    """The hook dies while the tests run."""
    work.edit(team, lead)
    lead.git("add", "-A")
    killed = _run_alone(
        lead, ["git", "commit", "-qm", "Killed"], {"AFTER_TESTS": "kill -KILL $PPID"}
    )
    if killed.status != 0:
        team.counts["processes killed"] += 1
    moves.commit_all(team, lead)


def save_meanwhile(team, lead):
    """An editor saves a file in the instant before a command replaces it."""
    command = team.random.choice((work.record_command, _refresh))(team, lead)
    text = f"said{team.number()}x"
    save = f"printf '\\nSaved meanwhile, {text}.\\n' >> $FILE && echo editor-saved"
    result = _meddled(lead, command, ("text", 1), save)
    assert result.status == 0, result.output
    if "editor-saved" in result.stdout:
        team.counts["files saved meanwhile"] += 1
        lead.texts.add(text)


def _refresh(team, lead):
    return ["refresh"]


def stash_meanwhile(team, member):
    """Another agent in the checkout hides broken code for just as long as the tests look."""
    work.commit(team, member)
    path = member.own_files[0]
    member.append(path, BROKEN)
    stash = {
        "BEFORE_TESTS": "git stash -q --include-untracked",
        "AFTER_TESTS": "git stash pop -q",
    }
    member.continuity("verify", env=stash, status=None)
    member.last_asked_about = None
    team.counts["stashes during a run"] += 1


def race_for_task(team, worker):
    """A rival claims the same task in the middle of this worker's claim. Exactly one wins."""
    (rival,) = [other for other in team.workers if other not in (worker, team.near)]
    if rival.branch:
        return work.claim(team, worker)
    for racer in (worker, rival):
        work.fetch(team, racer)
        moves.start_branch(team, racer)
    task = work.free_task(team, worker)
    winners = []
    if task:
        theirs = [sys.executable, "-m", "continuity_hooks", *work.claim_command(team, rival, task)]
        rivals_claim = f"cd ../{rival.name} && {shlex.join(theirs)} && echo rival-won"
        ours = work.claim_command(team, worker, task)
        result = _meddled(worker, ours, _any_moment(team), rivals_claim)
        if result.status == 0:
            winners.append(worker)
        if "rival-won" in result.stdout:
            winners.append(rival)
        assert len(winners) == 1, f"a race had {len(winners)} winners\n{result.output}"
        team.counts["races for a task"] += 1
    for racer in (worker, rival):
        if racer in winners:
            work.note_claim(team, racer, task)
        else:
            racer.branch = None
    return None
