"""What an agent that stops is told about the tests, and the line for its person. It runs none."""

import zlib
from collections.abc import Mapping, Sequence

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import TYPE_CHECKING, NamedTuple
from continuity_hooks.context.agent_identity import on_disk
from continuity_hooks.context.content import WorkingContent, working_content
from continuity_hooks.context.proofs import Proofs, result_for
from continuity_hooks.core.change import Change
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot
from continuity_hooks.protocols.task_lists.paths import list_paths

if TYPE_CHECKING:
    from continuity_hooks.status.session_work import SessionWork

_FILE = "sessions.json"
_MOST_SESSIONS = 50
_MOST_PATHS = 500
_MOST_TOLD = 20


class Session(NamedTuple):
    """The state in which a session found this worktree, and what has been said in it."""

    head: str = ""
    content: str = ""
    uncommitted: Mapping[str, str] = {}  # The blob of each such file, or "" if it was removed.
    told: Sequence[str] = ()  # A mark for each thing that the agent was sent back for.
    shown: str = ""  # The content and the result that the person's last line was about.
    failing: Sequence[str] = ()  # The tests that had been seen to fail before it began.
    lists: str = ""  # A checksum of the task lists, as they were last seen.
    tasks: Sequence[str] = ()  # The ticks and drops that it found there, or has told of.


class Words(NamedTuple):
    """What a stop hook has to say. If the agent is sent back, the person's line waits."""

    to_agent: str = ""
    to_person: str = ""


def note_start(repo: Repository, change: Change, key: str) -> None:
    """Records what a session starts from, so that earlier work is not taken for its own."""
    known = load_session(repo, key)
    if known.head or known.content:
        return
    command = command_of(change.before.load(load_snapshot))
    if not command:
        _store(repo, key, Session(repo.head or ""))
        return
    content, tree = _on_disk(repo, change)
    paths = list(repo.tree(repo.head).differences(tree))[:_MOST_PATHS]
    blobs = {path: _blob(tree, path) for path in paths}
    from continuity_hooks.context.runs import labels_seen_failing

    failing = labels_seen_failing(repo, Proofs(repo, command))
    session = Session(repo.head or "", content.digest, blobs, failing=sorted(failing))
    _store(repo, key, _with_lists_seen(repo, change, session))


def words_at_stop(repo: Repository, change: Change, key: str, may_send_back: bool) -> Words:
    """Returns what to say about an agent's code and its ticks. Each thing is said once."""
    front = change.before.load(load_snapshot)
    if not command_of(front):
        return Words()
    session = load_session(repo, key)
    content, tree = _on_disk(repo, change)
    has_work = content.digest != session.content
    seen = _with_lists_seen(repo, change, session)
    parts = []
    if content.digest and has_work:
        result = result_for(Proofs(repo, command_of(front)), content.digest, front)
        seen = seen._replace(shown=f"{content.digest} {result}")
        if seen.shown != session.shown:
            work = _work_of(repo, change, session, tree, result)
            duties = work.duties(content.digest) if may_send_back else {}
            if untold := {mark: text for mark, text in duties.items() if mark not in session.told}:
                _store(repo, key, session._replace(told=[*session.told, *untold][-_MOST_TOLD:]))
                return Words(to_agent=" ".join(untold.values()))
            parts = work.summary()
    if seen != session:
        _store(repo, key, seen)
    if news := [text for text in seen.tasks if text not in session.tasks]:
        from continuity_hooks.status.session_ticks import task_parts

        parts += task_parts(news, has_work)
    return Words(to_person=f"continuity: {'; '.join(parts)}" if parts else "")


def _work_of(
    repo: Repository, change: Change, session: Session, tree: GitTree, result: str
) -> "SessionWork":
    from continuity_hooks.status.session_work import SessionWork  # Most stops have no news.

    def is_as_found(path: str) -> bool:
        return session.uncommitted.get(path) == _blob(tree, path)

    failing = session.failing if session.content else None
    return SessionWork(repo, change, tree, session.head, is_as_found, result, failing)


def _with_lists_seen(repo: Repository, change: Change, session: Session) -> Session:
    """Returns the session with the ticks and drops that the task lists on disk now have."""
    paths = sorted({*list_paths(change.before), *list_paths(on_disk(repo, change.before))})
    checksums = [zlib.crc32(repo.read_working(path) or b"") for path in paths]
    lists = f"{zlib.crc32(ascii(checksums).encode()):08x}" if paths else ""
    if lists == session.lists:
        return session
    from continuity_hooks.status.session_ticks import task_news

    return session._replace(lists=lists, tasks=task_news(repo, change, session.head, paths))


def load_session(repo: Repository, key: str) -> Session:
    """Returns what is stored of a session. A record that is missing or damaged says nothing."""
    fields = _sessions(repo).get(key)
    values = [fields.get(name) for name in Session._fields] if isinstance(fields, dict) else []
    if list(map(type, values)) != [str, str, dict, list, str, list, str, list]:
        return Session()
    return Session._make(values)


def _store(repo: Repository, key: str, session: Session) -> None:
    others = [pair for pair in _sessions(repo).items() if pair[0] != key]
    sessions = dict([*others, (key, session._asdict())][-_MOST_SESSIONS:])
    storage.write_record(repo.own_path(_FILE), {"version": 1, "sessions": sessions})


def _sessions(repo: Repository) -> dict[str, object]:
    sessions = storage.read_record(repo.own_path(_FILE)).get("sessions")
    return sessions if isinstance(sessions, dict) else {}


def _on_disk(repo: Repository, change: Change) -> tuple[WorkingContent, GitTree]:
    staged = staged_tree(repo, allow_conflicts=True)
    content = working_content(repo, staged, change.config)
    if not content.digest:
        return content, staged
    return content, staged.with_changes(working_entries(repo, content.differences))


def _blob(tree: GitTree, path: str) -> str:
    entry = tree.file_entry(path)
    return entry.oid if entry else ""
