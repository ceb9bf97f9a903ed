"""`continuity status`"""

from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.proposal import require_readable
from continuity_hooks.claims.live import require_readable_claims
from continuity_hooks.context.working_tree import working_change
from continuity_hooks.git.repository import open_repository
from continuity_hooks.protocols.task_lists.unread_lines import unread_notes
from continuity_hooks.reports import board as report
from continuity_hooks.reports.terminal import note
from continuity_hooks.status.board import DONE, read_board


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="show the tasks that are done too")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: Namespace) -> int:
    with open_repository() as repo:
        change = working_change(repo)
        require_readable(change.before)
        require_readable_claims(change)
        board = read_board(repo, change)
        for line in unread_notes(change.before):
            note(line)
        repo.cache.save()
    if not options.all:
        board = board._replace(rows=[row for row in board.rows if row.state != DONE])
    if options.format == "json":
        report.show_board_as_json(board)
    else:
        report.show_board(board)
    return 0
