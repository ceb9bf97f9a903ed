"""What an agent that stops is told about the tests, and the line for its person. It runs none."""

from collections.abc import Mapping, Sequence

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.context.content import WorkingContent, working_content
from continuity_hooks.context.proofs import Proofs, result_for
from continuity_hooks.core.change import Change
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot.model import command_of, load_snapshot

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


class Words(NamedTuple):
    """What a stop hook has to say. If the agent is sent back, the person's line waits."""

    to_agent: str = ""
    to_person: str = ""


def note_start(repo: Repository, change: Change, key: str) -> None:
    """Records what a session starts from, so that earlier work is not taken for its own."""
    known = load_session(repo, key)
    if known.head or known.content:
        return
    if not command_of(change.before.load(load_snapshot)):
        _store(repo, key, Session(repo.head or ""))
        return
    content, tree = _on_disk(repo, change)
    paths = list(repo.tree(repo.head).differences(tree))[:_MOST_PATHS]
    blobs = {path: _blob(tree, path) for path in paths}
    _store(repo, key, Session(repo.head or "", content.digest, blobs))


def words_at_stop(repo: Repository, change: Change, key: str, may_send_back: bool) -> Words:
    """Returns what to say about the code that an agent has changed. Each thing is said once."""
    front = change.before.load(load_snapshot)
    if not command_of(front):
        return Words()
    session = load_session(repo, key)
    content, tree = _on_disk(repo, change)
    if content.digest in ("", session.content):
        return Words()
    result = result_for(Proofs(repo, command_of(front)), content.digest, front)
    state = f"{content.digest} {result}"
    if state == session.shown:
        return Words()

    from continuity_hooks.status.session_work import SessionWork  # Most stops have no news.

    def is_as_found(path: str) -> bool:
        return session.uncommitted.get(path) == _blob(tree, path)

    work = SessionWork(repo, change, tree, session.head, is_as_found, result)
    duties = work.duties(content.digest) if may_send_back else {}
    if untold := {mark: text for mark, text in duties.items() if mark not in session.told}:
        _store(repo, key, session._replace(told=[*session.told, *untold][-_MOST_TOLD:]))
        return Words(to_agent=" ".join(untold.values()))
    _store(repo, key, session._replace(shown=state))
    return Words(to_person=work.summary())


def load_session(repo: Repository, key: str) -> Session:
    """Returns what is stored of a session. A record that is missing or damaged says nothing."""
    fields = _sessions(repo).get(key)
    values = [fields.get(name) for name in Session._fields] if isinstance(fields, dict) else []
    if list(map(type, values)) != [str, str, dict, list, str]:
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
