"""The output of `status`."""

import time
from collections.abc import Sequence

from continuity_hooks.base.wording import duration, quote, shorten, some
from continuity_hooks.reports.terminal import printable, show, show_columns, show_json
from continuity_hooks.status.board import Board, Row


def show_board(board: Board) -> None:
    if board.rows:
        show_columns([_cells(row) for row in board.rows])
    else:
        show("no task is open; to see those that are done: continuity status --all")
    if board.blockers:
        show()
        show("Blockers:")
    for blocker in board.blockers:
        line = f"  {shorten(blocker.heading, 120)}"
        if blocker.unmerged_on:
            line += f"  (on {blocker.unmerged_on}, not merged yet)"
        show(line)


def _cells(row: Row) -> Sequence[str]:
    details = []
    if row.branch:
        details.append(f"on {row.branch}")
    if row.last_activity:
        details.append(f"active {duration(_idle_seconds(row))} ago")
    if row.uncommitted:
        details.append(f"uncommitted: {some(row.uncommitted, 3)}")
    address = quote(row.address)
    cells = (address, row.state, row.owner, shorten(row.title, 50), "; ".join(details))
    return [printable(cell) for cell in cells]


def _idle_seconds(row: Row) -> int:
    return max(int(time.time()) - row.last_activity, 0)


def show_board_as_json(board: Board) -> None:
    blockers = [
        {"title": blocker.heading, "unmerged_on": blocker.unmerged_on or None}
        for blocker in board.blockers
    ]
    show_json({"tasks": [_fields(row) for row in board.rows], "blockers": blockers})


def _fields(row: Row) -> dict[str, object]:
    return {
        "task": row.address,
        "title": row.title,
        "state": row.state,
        "owner": row.owner or None,
        "branch": row.branch or None,
        "worktree": row.folder or None,
        "idle_seconds": _idle_seconds(row) if row.last_activity else None,
        "uncommitted": row.uncommitted,
    }
