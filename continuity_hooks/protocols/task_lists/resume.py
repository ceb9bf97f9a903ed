"""What the lists add to `resume`."""

from continuity_hooks.claims.outline import located
from continuity_hooks.core.resume import Reader, Row, Section
from continuity_hooks.protocols.task_lists.model import load_list
from continuity_hooks.protocols.task_lists.standing import ListStanding, standings

_MOST_LINES = 8
_STATES = ("open", "unknown", "complete")


def lists_section(reader: Reader) -> Section:
    claimed = {located(claim, reader.project).address for claim in reader.claims}
    lists = standings(reader.project, claimed)
    unfinished_first = sorted(lists, key=lambda standing: _STATES.index(standing.state))
    lines = [summary_line(standing) for standing in unfinished_first]
    problems = []
    for standing in lists:
        task_list = load_list(reader.project, standing.path)
        if task_list.problem:
            problems.append(f"{standing.path}:{task_list.problem_line}: {task_list.problem}")
    fields = [list_fields(standing) for standing in lists]
    return Section([Row("Lists", lines, _MOST_LINES)], fields, problems)


def summary_line(standing: ListStanding) -> str:
    line = f"{standing.name} {standing.tally}"
    return f"{line}; next: {standing.next}" if standing.next else line


def list_fields(standing: ListStanding) -> dict[str, object]:
    upcoming = None
    if standing.next:
        upcoming = {"task": standing.next.address, "title": standing.next.task.title}
    return {
        "name": standing.name,
        "path": standing.path,
        "done": standing.done,
        "total": standing.total,
        "state": standing.state,
        "next": upcoming,
        "unread_lines": list(standing.unread),
    }
