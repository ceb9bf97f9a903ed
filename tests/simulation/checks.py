"""The four things that must hold after every step."""

import re
import shlex

from simulation.member import BOOKKEEPING
from simulation.team import BROKEN

MAX_REPAIRS = 4
_ERROR = re.compile(r"error\[([\w-]+)\]")  # error[frozen-file-edited] package.json
# The first command of a line of help, as in `help: git restore --staged -- a`.
_HELP = re.compile(r"(?m)^error\[.*\n(?:  .*\n)*?  help: .*?((?:git|continuity) [^,;\n]*)")
_NO_COMMIT = "0" * 40


def after_step(team):
    for member in team.at_work():
        files = member.working_files()
        no_text_is_gone(team, member)
        fresh_baseline_passes(team, member, files)
    lead_can_get_clean(team)


def no_text_is_gone(team, member):
    """What its files held, and what it has saved or merged since, is in its files now."""
    found = member.texts_on_disk()
    require_texts(team, member.texts, found, f"the files of {member.name}")
    member.texts = found


def require_texts(team, expected, found, place):
    gone = expected - found - team.withdrawn
    assert not gone, f"lost work: {sorted(gone)} is gone from {place}"


def fresh_baseline_passes(team, member, files):
    """Only content that fails can prove a baseline wrong, so the rest is not asked about."""
    is_broken = any(path.startswith("src/") and BROKEN in text for path, text in files.items())
    if member is team.bot or not is_broken:
        return
    if files == member.last_asked_about:
        return
    member.last_asked_about = files
    team.counts["baselines of broken code"] += 1
    if member.baseline_status() == "fresh":
        run = member.run("sh", "test.sh", status=None)
        assert run.status == 0, f"false pass: the baseline of {member.name} is fresh, and fails"


def lead_can_get_clean(team):
    lead = team.lead
    locks = list(lead.git_folder().rglob("*.lock"))
    assert not locks, f"dead end: {locks} was left"
    assert not lead.is_merging() and not lead.is_rebasing(), "dead end: the lead is in mid-merge"
    files = lead.working_files()
    records = {path: text for path, text in files.items() if path.startswith(BOOKKEEPING)}
    if records == team.last_found_clean:
        return
    team.last_found_clean = records
    if lead.continuity("check", "--all", status=None).status != 0:
        by_help(team, lead, lambda: lead.continuity("check", "--all", status=None))
        no_text_is_gone(team, lead)


def by_help(team, member, attempt):
    """Tries until it passes, with nothing in between but the commands that the refusals print."""
    for _ in range(MAX_REPAIRS):
        result = attempt()
        if result.status == 0:
            return
        follow_help(team, member, result)
    raise AssertionError(f"dead end: the help does not help {member.name}\n{result.output}")


def follow_help(team, member, refusal):
    commands = dict.fromkeys(_HELP.findall(refusal.output))
    assert commands, f"dead end: no command to run for {member.name}\n{refusal.output}"
    for line in commands:
        assert "--no-verify" not in line, f"dead end: the help is {line}"
        assert not line.startswith("git restore"), f"cried wolf:\n{refusal.output}"
        team.counts["printed commands followed"] += 1
        for command in line.split(" && "):
            program, *arguments = shlex.split(command)
            if program == "git":
                member.git(*arguments, status=None)
            else:
                member.continuity(*arguments, status=None)


def errors_in(result):
    return set(_ERROR.findall(result.output))


def push_and_ci_agree(team, member):
    """Pushes the member's branch, past the hook if that refuses. Returns the hook's result."""
    tips = team.server.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{member.branch}")
    before = tips.stdout.strip() or _NO_COMMIT
    push = ("push", "-q", "--force", "origin", member.branch)
    result = member.git(*push, status=None)
    at_push = errors_in(result)
    if result.status != 0:
        assert at_push, result.output
        member.git(*push, "--no-verify")
    findings = team.job(member.branch, before)
    in_ci = {finding["rule"] for finding in findings}
    if member is not team.bot:  # It has no hooks.
        assert at_push == in_ci, f"two verdicts: the push said\n{result.output}\nand CI {findings}"
    else:
        assert not in_ci, f"cried wolf: {findings}"
    if result.status != 0:  # A refused push leaves the server as it was.
        team.server.git("update-ref", f"refs/heads/{member.branch}", before)
        member.git("fetch", "-q", "--prune")
    team.counts["pushes compared with CI"] += 1
    return result
