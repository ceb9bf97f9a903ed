"""The output of `checkpoint list`, `show` and `restore`."""

import os
import time
from collections.abc import Sequence

from continuity_hooks.actions.checkpoints import gaps_in
from continuity_hooks.actions.restore import Plan
from continuity_hooks.base.wording import as_argument, count, quote, shorten, some
from continuity_hooks.git.checkpoints import Checkpoint
from continuity_hooks.reports.terminal import show, show_columns, show_json

_MOST_PATHS = 5  # In a command that we suggest.
_DETAILS = ("branch", "agent", "mode", "note")


def show_list(checkpoints: Sequence[Checkpoint]) -> None:
    if not checkpoints:
        show("there is no checkpoint; to save one: continuity checkpoint save [NAME]")
    show_columns([_row(checkpoint) for checkpoint in checkpoints])


def show_list_as_json(checkpoints: Sequence[Checkpoint]) -> None:
    show_json({"checkpoints": [_fields(checkpoint) for checkpoint in checkpoints]})


def show_one(checkpoint: Checkpoint, paths: Sequence[str]) -> None:
    show_columns([[f"{key}:", str(value)] for key, value in _fields(checkpoint).items() if value])
    show(f"{count(len(paths), 'uncommitted file')}; to see how: git show {checkpoint.commit[:10]}")
    for path in paths:
        show(f"  {path}")
    for line in gaps_in(checkpoint):
        show(line)


def show_one_as_json(checkpoint: Checkpoint, paths: Sequence[str]) -> None:
    show_json({**_fields(checkpoint), "files": paths})


def show_restored(plan: Plan, before: Checkpoint | None, older: Plan | None, top: str) -> None:
    """`before` holds the state before the restore, and `older` has more to put back."""
    source = plan.checkpoint
    if plan.files or plan.staged:
        note = f": {shorten(source.text('note'))}" if source.text("note") else ""
        show(f"put back from {source.name} ({_saved(source)}{note}):")
    elif not plan.blocked:
        show(f"nothing was put back from {source.name}")
    for path in sorted({*plan.files, *plan.staged}):
        show(f"  {path}" + " (its staged version is in the index again)" * (path in plan.staged))
    for line in gaps_in(source):
        show(line)
    if plan.left:
        show(f"later work stays in: {some(plan.left)}")
        show(f"to replace one all the same: {_restore(source, top, plan.left[:1])}")
    if before:
        show(f"to take this back: {_restore(before, top)}")
    if older:
        paths = older.paths if len(older.paths) <= _MOST_PATHS else []
        command = _restore(older.checkpoint, top, paths)
        show(f"an older checkpoint has {some(older.paths)}: {command}")


def _restore(checkpoint: Checkpoint, top: str, paths: Sequence[str] = ()) -> str:
    typed = [as_argument(os.path.relpath(os.path.join(top, path))) for path in paths]
    return " ".join(["continuity checkpoint restore", quote(checkpoint.name), *typed])


def _row(checkpoint: Checkpoint) -> list[str]:
    details = [shorten(checkpoint.text(key)) for key in _DETAILS]
    return [checkpoint.name, _saved(checkpoint), *details]


def _fields(checkpoint: Checkpoint) -> dict[str, object]:
    details = {key: checkpoint.text(key) or None for key in _DETAILS}
    return {
        "name": checkpoint.name,
        "saved": _saved(checkpoint),
        "commit": checkpoint.commit,
        "head": checkpoint.parent,
        **details,
    }


def _saved(checkpoint: Checkpoint) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(checkpoint.time))
