"""The trailers of a commit message, by which CI learns who made it and what was waived."""

import os
import re
from collections.abc import Iterable

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import TYPE_CHECKING
from continuity_hooks.core.change import WORKER, Change
from continuity_hooks.core.config import CONFIG_PATH
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.this_commit import replaced_commit

if TYPE_CHECKING:
    from continuity_hooks.core.waivers import CommitWaiver

TRAILER = "Continuity-Agent"
BY = "Continuity-By"  # Its one value is `agent`.
SAW = "Continuity-Saw"  # The integration branch's commit whose claims a worker's hook went by.
WAIVER = "Continuity-Waiver"
_WAIVER_LINE = rf"(?m)^{WAIVER}: (.*)\n?"
_VERIFIED = "Continuity-Verified"  # The digest of the content that the command passed on.
_NAME_FOR_SHIM = "committer"
_TRAILERS_FOR_SHIM = "committer-trailers"  # A shim that does not know it asks Python instead.
_SCISSORS = rb"(?m)^\S+ -{24} >8 -{24}\r?$"  # Git drops all that follows this line.
_NOT_PROSE = r"[\w-]+ ?:|\W|See merge request"  # Another trailer, a comment, or GitLab's line.


def name_in_trailer(message: str) -> str:
    """Returns the name in a message's last `Continuity-Agent` trailer, or ""."""
    return _last_value(message, TRAILER)


def is_by_an_agent(message: str) -> bool:
    return _last_value(message, BY).lower() == "agent"


def _last_value(message: str, key: str) -> str:
    lines = message.split("\n")
    found = _trailer_lines(lines, key)
    if not found:
        return ""
    return lines[found[-1]].partition(":")[2].strip()


def saw_in_trailer(message: str) -> str:
    """Returns the value of a message's last `Continuity-Saw` trailer, or ""."""
    _, is_there, rest = message.rpartition(f"\n{SAW}: ")
    return rest.partition("\n")[0].strip() if is_there else ""


def saw_for(change: Change) -> str:
    """Returns the value for a commit's `Continuity-Saw` trailer, or "" if it needs none.

    Only a worker needs one: the stamp on anyone else's commit shows that a hook ran. The commit
    that sets a project up has it too, as the sign that its hooks write it.
    """
    if change.actor.role == WORKER:
        return change.standing.branch.last_fetched
    if change.after.tree.is_file(CONFIG_PATH) and not change.before.tree.is_file(CONFIG_PATH):
        return "nothing"
    return ""


def waivers_in(message: str) -> tuple["CommitWaiver", ...]:
    """Returns the waivers that a commit carries. A squash leaves them amid its message."""
    if WAIVER not in message:
        return ()
    from continuity_hooks.context.commit_waivers import from_trailer  # Few commits have one.

    waivers = map(from_trailer, re.findall(_WAIVER_LINE, message))
    return tuple(waiver for waiver in waivers if waiver)


def with_inherited_waivers(repo: Repository, change: Change) -> Change:
    """Returns the change with the waivers of the commit that it amends or picks."""
    replaced = replaced_commit(repo)
    if not replaced:
        return change
    inherited = waivers_in(repo.objects.commit(replaced).message)
    if inherited and replaced == repo.head and change.actor.is_supervised:
        from continuity_hooks.context.commit_waivers import kept_by_an_amend

        inherited = kept_by_an_amend(repo, change, inherited)
    waivers = (*inherited, *change.standing.waivers)
    return change._replace(standing=change.standing._replace(waivers=waivers))


def signature(change: Change, saw: str = "", waivers: Iterable[str] = ()) -> list[str]:
    """Returns the trailers that say who makes a commit. A person with no name gets none."""
    lines = [f"{WAIVER}: {waiver}" for waiver in waivers]
    if saw:
        lines.append(f"{SAW}: {saw}")
    if change.actor.is_agent:
        lines.append(f"{BY}: agent")
    if change.actor.name:
        lines.append(f"{TRAILER}: {change.actor.name}")
    return lines


def leave_for_shim(repo: Repository, lines: list[str]) -> None:
    """Writes a signature to a file, so that the commit-msg shim need not start Python.

    The shim uses it once, and only if the index is no newer. So call this after the stamp.
    """
    leave_nothing_for_shim(repo)
    text = "\n".join(lines)
    is_only_a_name = all(line.startswith(f"{TRAILER}: ") for line in lines)
    if is_only_a_name:
        text = text.removeprefix(f"{TRAILER}: ")
    file = _NAME_FOR_SHIM if is_only_a_name else _TRAILERS_FOR_SHIM
    storage.write_private(repo.own_path(file), os.fsencode(f"{text}\n"))


def leave_nothing_for_shim(repo: Repository) -> None:
    """Removes any signature, so that the commit-msg shim hands the message to Python."""
    for name in (_NAME_FOR_SHIM, _TRAILERS_FOR_SHIM):
        storage.remove_file(repo.own_path(name))


def verified_in_trailers(message: str) -> list[str]:
    """Returns the digests in a message's `Continuity-Verified` trailers.

    They may be anywhere in the message, since a squash indents the messages that it joins.
    """
    return re.findall(rf"(?m)^\s*{_VERIFIED}: (\w+)", message)


def current_message_file(repo: Repository) -> str:
    """Returns the message file that git wrote last, for a runner that passes no file name."""
    paths = [os.path.join(repo.git_dir, name) for name in ("COMMIT_EDITMSG", "MERGE_MSG")]
    return max(paths, key=_modified)


def sign(repo: Repository, message_file: str, lines: list[str]) -> None:
    """Puts a signature in the message file, in place of any that it has."""
    given = [line.partition(":")[0] for line in lines]
    _replace(repo, message_file, {WAIVER, BY, TRAILER, *given}, lines)


def add_verified_trailer(repo: Repository, message_file: str, digest: str) -> None:
    _replace(repo, message_file, (_VERIFIED,), [f"{_VERIFIED}: {digest}"])


def _replace(repo: Repository, message_file: str, keys: Iterable[str], lines: list[str]) -> None:
    from continuity_hooks.context.message_end import with_trailers

    data = storage.read_file(message_file) or b""
    scissors = re.search(_SCISSORS, data)
    cut = scissors.start() if scissors else len(data)
    message = data[:cut]
    for key in keys:
        message = _without_trailer(message, key)
    if _would_abort(repo, message):
        return
    if lines:
        message = with_trailers(message, list(map(os.fsencode, lines)), _comment_start(repo))
    storage.write_private(os.path.abspath(message_file), message + data[cut:])


def _comment_start(repo: Repository) -> bytes:
    """Returns the prefix of a comment line. Empty with no editor, as git then keeps comments."""
    if os.environ.get("GIT_EDITOR") == ":":
        return b""
    return repo.git.run("stripspace", "--comment-lines", stdin=b"\n").strip()


def _trailer_lines(lines: list[str], key: str = TRAILER) -> list[int]:
    """Returns the indexes of the lines that hold the trailer `key`.

    Only the closing paragraphs of trailers count, not the prose.
    """
    found: list[int] = []
    paragraph: list[int] = []
    for at in reversed(range(1, len(lines))):
        line = lines[at]
        if not line.strip():
            found = paragraph + found
            paragraph = []
        elif line.partition(":")[0].rstrip().lower() == key.lower():
            paragraph.insert(0, at)
        elif not re.match(_NOT_PROSE, line):
            break
    return found


def _without_trailer(message: bytes, key: str) -> bytes:
    if key == WAIVER:
        return re.sub(_WAIVER_LINE.encode(), b"", message)
    lines = os.fsdecode(message).split("\n")
    ours = _trailer_lines(lines, key)
    return os.fsencode("\n".join(line for at, line in enumerate(lines) if at not in ours))


def _would_abort(repo: Repository, message: bytes) -> bool:
    """Tells whether git would abort on this message: it is empty, or an untouched template.

    Adding a trailer must not prevent that.
    """
    if os.environ.get("GIT_EDITOR") == ":":  # With no editor, git keeps the comments.
        return not _words(message)
    written = _words(_without_comments(repo, message))
    if not written:
        return True
    template = repo.config("commit.template", "--path")
    if not template:
        return False
    return written == _words(_without_comments(repo, repo.read_working(template) or b""))


def _without_comments(repo: Repository, message: bytes) -> bytes:
    return repo.git.run("stripspace", "--strip-comments", stdin=message)


def _words(message: bytes) -> list[bytes]:
    lines = [line for line in message.splitlines() if not line.startswith(b"Signed-off-by: ")]
    return b" ".join(lines).split()


def _modified(path: str) -> int:
    return os.stat(path).st_mtime_ns if os.path.exists(path) else 0
