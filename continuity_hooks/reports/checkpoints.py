"""The output of `checkpoint list` and `checkpoint show`."""

import time
from collections.abc import Sequence

from continuity_hooks.base.wording import count, shorten
from continuity_hooks.git.checkpoints import Checkpoint
from continuity_hooks.reports.terminal import show, show_columns, show_json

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


def show_one_as_json(checkpoint: Checkpoint, paths: Sequence[str]) -> None:
    show_json({**_fields(checkpoint), "files": paths})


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
