"""Each parser of ours, as a function of any bytes that raises only if something is wrong.

`scripts/fuzz` drives them, and `test_hostile_input.py` replays what it and others have found.
"""

import contextlib
import functools
import json

from continuity_hooks.adapters.clients import client_named
from continuity_hooks.adapters.clients.bypasses import find_bypasses
from continuity_hooks.base import patterns
from continuity_hooks.base.errors import Failure
from continuity_hooks.context.trailers import name_in_trailer
from continuity_hooks.core.change import (
    WORKER,
    Actor,
    Branch,
    Change,
    Diff,
    LocalSession,
    Standing,
    State,
)
from continuity_hooks.core.model import Project, apply_edits
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import DEFAULT_CONFIG, parse_config
from continuity_hooks.engine.judge import judge_change, judge_state
from continuity_hooks.formats.frontmatter import parse_frontmatter
from continuity_hooks.formats.json_object import parse_object, set_members, without_member
from continuity_hooks.formats.markdown import Document
from continuity_hooks.formats.markdown_writer import cell, inline
from continuity_hooks.protocols.modes.intent import advise
from continuity_hooks.protocols.modes.session import entered, read_session, render
from continuity_hooks.protocols.progress.addresses import tree_items
from continuity_hooks.protocols.progress.fields import open_document
from continuity_hooks.protocols.progress.merge.counts import recounted
from continuity_hooks.protocols.progress.merge.items import merge_items
from continuity_hooks.protocols.progress.plan.reader import read_plan
from continuity_hooks.protocols.progress.rollup import find_drift
from continuity_hooks.protocols.progress.specs.reader import read_ia_index
from continuity_hooks.protocols.quality.context import read_context
from continuity_hooks.protocols.quality.model import describe, merged_states, parse_quality
from continuity_hooks.protocols.quality.tool_reports import Unusable, combine, read_report
from continuity_hooks.protocols.snapshot import handover, wrap
from continuity_hooks.protocols.snapshot.model import (
    Baseline,
    Stamp,
    baseline_of,
    stamp_of,
    with_stamp,
)
from continuity_hooks.protocols.team.merge_driver import merge_memory
from continuity_hooks.protocols.team.resume import briefing

from support import FIXTURES, PHASE, QUALITY, REGISTRY, STATE, TEAM, TEAM_DECISIONS
from support.task_lists import NoFiles

FILES = {
    str(path.relative_to(FIXTURES / folder)): path.read_bytes()
    for folder in ("project", "ledgers", "quality", "team")
    for path in sorted((FIXTURES / folder).rglob("*"))
    if path.is_file() and path.suffix in (".md", ".toml", ".json")
}


def project_with(files):
    return Project(ProposedTree(NoFiles(), FILES | files), DEFAULT_CONFIG.layout)


def project_file(path, data):
    """Runs the file's rules, the readers of `resume`, and `fix`, which must mend all it can."""
    before, after = project_with({}), project_with({path: data})
    standing = Standing(Branch("main", "main"), Actor(WORKER, "web-dev"))
    change = Change(Diff(before, after, (path,)), standing, DEFAULT_CONFIG)
    judge_change(change)
    judge_state(State(after, DEFAULT_CONFIG, "main", changed=(path,)), only_touched=True)
    with contextlib.suppress(Failure):
        if path.startswith(TEAM):
            briefing(after, "backend-dev")
        elif path.startswith("ops"):
            (
                handover.latest_memory(after, 3),
                handover.changelog_head(after),
                wrap.new_rulings(after, ()),
            )
        elif path.startswith(".memory"):
            tree_items(after)
    if drifts := find_drift(after) if path.startswith(".memory") else ():
        paths = {drift.edit.path for drift in drifts}
        mended = {
            p: apply_edits(after.tree.read(p), [d.edit for d in drifts if d.edit.path == p])
            for p in paths
        }
        assert not find_drift(project_with({path: data} | mended))


def stamp(data):
    front, new = (
        parse_frontmatter(data),
        Stamp("now", "0123", "4e56", Baseline("a 'b'", "exit 0: #", "7", "4e56")),
    )
    assert (
        stamp_of(front).baseline == baseline_of(front)
        and (baseline_of(front).exit_status or 0) >= 0
    )
    if front.end:
        result, result_front = with_stamp(data, front, new)
        if not result_front.problem:
            assert stamp_of(parse_frontmatter(result)) == new and result.endswith(
                data.decode()[front.end :].encode()
            )


def json_file(data):
    old = parse_object(data)
    if not old.problem:
        values = {"generation": [1, {"é": None}], "new": '"'}
        assert parse_object(set_members(data, values)).values == old.values | values
        for key in list(old.members)[:3]:
            assert parse_object(without_member(data, key)).members.keys() == old.members.keys() - {
                key
            }
    describe(parse_quality(data).values)
    assert not parse_quality(merged_states(FILES[QUALITY], data, data) or b"{}").problem
    session = read_session(LocalSession(data, bool))
    assert (
        read_session(LocalSession(render(entered(session, "plan", {}, "now"), "", ""), bool)).mode
        == "plan"
    )


def tool_report(data):
    with contextlib.suppress(Unusable):
        assert not parse_quality(
            json.dumps(combine([read_report("lint", data, 0)])).encode()
        ).problem


def agent_event(data):
    text = data.decode(errors="replace").replace("\0", "")
    for payload in (
        data,
        json.dumps(
            {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": text}}
        ),
    ):
        with contextlib.suppress(Failure):
            event = client_named("claude").read_event(payload)
            assert all(isinstance(path, str) for path in event.writes)
            list(find_bypasses(event.command, "/"))


def user_text(data):
    """It stays one bullet, or one cell."""
    text = data.decode(errors="replace")
    page = Document(
        f"- {inline(text)}\n- last\n\n| a | b |\n|---|---|\n| {cell(text)} | c |\n".encode()
    )
    assert [(item.depth, item.mark) for item in page.items()] == [
        (0, None)
    ] * 2 and not page.headings
    assert len(page.tables()[0].rows[0]) == 2
    advise(text, read_session(None)), name_in_trailer(text), read_context(data), parse_config(data)
    first, _, second = (patterns.normalise(part) or "a" for part in text.partition(" "))
    assert patterns.overlap(first, second, bool) == patterns.overlap(second, first, bool)
    assert patterns.covers(first, second) == (second in patterns.PathSet([first]))


def plan(data):
    read_ia_index(data)
    with contextlib.suppress(Failure):
        assert read_plan("plan.md", data).slices


def merges(data):
    if not open_document(data)[1]:
        base = FILES[PHASE]
        merged, is_clean = merge_items(
            base, data, base.replace(b"[ ] Issue", b"[x] Issue"), False, 7
        )
        assert not is_clean or recounted(merged, base) is not None
    for path in (REGISTRY, TEAM_DECISIONS):
        assert (
            merge_memory(FILES[path], data, FILES[path], path == REGISTRY) in (None, data)
            or path == REGISTRY
        )


def _files(*starts):
    return {
        path: (functools.partial(project_file, path), data)
        for path, data in FILES.items()
        if path.startswith(starts)
    }


_SARIF = (
    b'{"runs": [{"invocations": [{}], "results": [{"ruleId": "F401", '
    b'"suppressions": [{"status": "x"}]}]}]}'
)
_PATCH = (
    b"cd a && apply_patch <<'E'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\nE\n"
    b"git -c a=b commit -n $(a)"
)
# By group and by name: a target, and a sample to start from.
TARGETS = {
    "progress": _files(".memory/pipeline"),
    "records": _files(".memory/wiki", "ops"),
    "team": _files(TEAM, ".claude"),
    "stamp": {"stamp": (stamp, FILES[STATE])},
    "json": {
        "quality": (json_file, FILES[QUALITY]),
        "session": (
            json_file,
            b'{"current_session": {"type": "vision"}, "history": [{"type": "plan"}]}',
        ),
        "sarif": (tool_report, _SARIF),
        "junit": (tool_report, b'<testsuite><testcase name="a"><failure/></testcase></testsuite>'),
    },
    "text": {
        "event": (agent_event, _PATCH),
        "text": (user_text, b"src/**/*.ts src/a/b.ts"),
        "config": (
            user_text,
            b'version = 1\n[frozen]\nextend = ["a"]\n[quality.commands]\nlint = "b"\n',
        ),
    },
    "merges": {
        "plan": (plan, b"# Phase 1: Tides\n## Slice 1: Range (S)\n- `BE` Subtract\n  - files: a\n"),
        "phase": (merges, FILES[PHASE]),
        "registry": (merges, FILES[REGISTRY]),
    },
}
