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
    show_columns(
        [[c.name, _saved(c), *(shorten(c.text(key)) for key in _DETAILS)] for c in checkpoints]
    )


def show_list_as_json(checkpoints: Sequence[Checkpoint]) -> None:
    show_json({"checkpoints": list(map(_fields, checkpoints))})


def show_one(checkpoint: Checkpoint, paths: Sequence[str]) -> None:
    show_columns([[f"{key}:", str(value)] for key, value in _fields(checkpoint).items() if value])
    show(f"{count(len(paths), 'uncommitted file')}; to see how: git show {checkpoint.commit[:10]}")
    for path in paths:
        show(f"  {path}")


def show_one_as_json(checkpoint: Checkpoint, paths: Sequence[str]) -> None:
    show_json({**_fields(checkpoint), "files": paths})


def _fields(checkpoint: Checkpoint) -> dict[str, object]:
    identity = {"name": checkpoint.name, "saved": _saved(checkpoint), "commit": checkpoint.commit}
    return {
        **identity,
        "head": checkpoint.parent,
        **{key: checkpoint.text(key) or None for key in _DETAILS},
    }


def _saved(checkpoint: Checkpoint) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(checkpoint.time))
