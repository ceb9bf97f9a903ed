"""The marked blocks that go with an agent: its instructions, its skill, and what git ignores.

Several agents may share a block, so each block names those it is for.
"""

import os
from collections.abc import Iterator

from continuity_hooks.adapters.clients import CLIENTS, client_named
from continuity_hooks.base import storage
from continuity_hooks.base.errors import CannotCheck, Failure, describe
from continuity_hooks.core.config import Config
from continuity_hooks.formats.marked_block import Block, find_block, with_block, without_block
from continuity_hooks.formats.text import with_lf
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup import lessons, prettier

OTHER = "other"  # An agent that has no hooks of ours, and reads AGENTS.md.
AGENTS = (*CLIENTS, OTHER)
_AGENTS_FILE = "AGENTS.md"
_CLAUDE_FILE = "CLAUDE.md"
_SKILL_FILE = f"{lessons.SKILL_NAME}/SKILL.md"
_LINK_RECORD = "linked-instructions"


def add_blocks(repo: Repository, name: str, config: Config, faults: list[Failure]) -> Iterator[str]:
    """Writes an agent's blocks into their files, and yields a line for each.

    A file that cannot take its block is added to `faults`, and holds up no other.
    """
    for path, text in _wanted(repo, name, config).items():
        try:
            needs_link = path == _AGENTS_FILE and _would_hide_claude_file(repo)
            target = _CLAUDE_FILE if needs_link else path
            if _add_to(repo, target, name, text):
                yield f"wrote our block in {target}"
            if needs_link:  # Last, since `uninstall` finds the link by the block.
                yield _link_to_claude_file(repo)
        except Failure as failure:
            faults.append(failure)
        except OSError as error:
            faults.append(CannotCheck(describe(error)))


def _link_to_claude_file(repo: Repository) -> str:
    os.symlink(_CLAUDE_FILE, os.path.join(repo.root, _AGENTS_FILE))
    storage.write_private(repo.own_path(_LINK_RECORD), b"")
    return (
        f"linked {_AGENTS_FILE} to {_CLAUDE_FILE}: "
        f"a file of its own would hide {_CLAUDE_FILE} from OpenCode"
    )


def remove_blocks(repo: Repository, name: str) -> Iterator[str]:
    """Takes an agent off its blocks, and yields a line for each. A shared block stays."""
    for path in _places(repo, name):
        if not _has_block_for(repo, path, name):
            continue
        if others := _remove_from(repo, path, name):
            yield f"kept our block in {path}, for {', '.join(others)}"
            continue
        if path in (_AGENTS_FILE, _CLAUDE_FILE):
            _remove_our_link(repo)
        yield f"took our block out of {path}"


def outdated_files(repo: Repository, name: str, config: Config) -> list[str]:
    """Returns the files whose block differs from what we would write now.

    That happens after a change of flow, for example. An instruction file that now hides the one
    with the block counts too.
    """
    taught = files_with_blocks(repo, name)
    if not taught:
        return []
    candidates = _candidates(repo, name)
    has_instructions = any(path in candidates for path in taught)
    paths = []
    for path, text in _wanted(repo, name, config).items():
        block = _block_in(repo, path)
        is_stale = block is not None and path in taught and not _says(block, text)
        is_hiding = block is None and path in candidates and has_instructions
        if is_stale or is_hiding:
            paths.append(path)
    return paths


def files_with_blocks(repo: Repository, name: str) -> list[str]:
    """Returns the files that have a block for an agent."""
    return [path for path in _places(repo, name) if _has_block_for(repo, path, name)]


def skill_path(name: str) -> str:
    return f"{client_named(name).skills_folder}/{_SKILL_FILE}"


def _has_block_for(repo: Repository, path: str, name: str) -> bool:
    block = _block_in(repo, path)
    return block is not None and name in block.names


def _block_in(repo: Repository, path: str) -> Block | None:
    if not os.path.isfile(os.path.join(repo.root, path)):
        return None
    return find_block(path, repo.read_working(path) or b"")


def _says(block: Block, text: str) -> bool:
    """Tells whether a block has this text, ignoring wrapping and the style of bullets."""
    return _words(block.text) == _words(text)


def _words(text: str) -> list[str]:
    return [word for word in prettier.unfenced(text).split() if word not in ("-", "*", "+")]


def _wanted(repo: Repository, name: str, config: Config) -> dict[str, str]:
    """Returns the text of each block that an agent should have, by its file."""
    taught = lessons.lessons_for(DiskTree(repo), config)
    text = prettier.fenced(taught.block_text) if prettier.is_in_use(repo) else taught.block_text
    blocks = {_instruction_file(repo, name): text}
    if name == OTHER:
        return blocks
    client = client_named(name)
    blocks[skill_path(name)] = taught.skill_text
    if client.worktrees_folder:  # Or `git add -A` would commit each as a broken submodule.
        parent, folder = os.path.split(client.worktrees_folder)
        blocks[f"{parent}/.gitignore"] = f"/{folder}/"
    return blocks


def _places(repo: Repository, name: str) -> list[str]:
    """Returns every file that may have a block for an agent, whichever it read at the time."""
    paths = [*_candidates(repo, name), _AGENTS_FILE, "GEMINI.md"]
    if name != OTHER:
        client = client_named(name)
        paths.append(skill_path(name))
        if client.worktrees_folder:
            paths.append(f"{os.path.dirname(client.worktrees_folder)}/.gitignore")
    return paths


def _candidates(repo: Repository, name: str) -> tuple[str, ...]:
    if name == OTHER:
        return (_AGENTS_FILE,)
    return client_named(name).instruction_files(repo.root)


def _instruction_file(repo: Repository, name: str) -> str:
    """Returns the file that should hold an agent's instructions.

    A new one is chosen only if the agent reads none yet, so it hides none from that agent.
    """
    candidates = _candidates(repo, name)
    for path in candidates:
        if _exists(repo, path):
            return path
    if _AGENTS_FILE in candidates and _is_used_in_a_subfolder(repo, _AGENTS_FILE):
        return _AGENTS_FILE
    return candidates[0]


def _is_used_in_a_subfolder(repo: Repository, file_name: str) -> bool:
    return any(path.endswith(f"/{file_name}") for path in repo.git.fields("ls-files", "-z"))


def _would_hide_claude_file(repo: Repository) -> bool:
    if _exists(repo, _AGENTS_FILE):
        return False
    own_text = without_block(_CLAUDE_FILE, repo.read_working(_CLAUDE_FILE) or b"")
    return bool(own_text.strip())


def _exists(repo: Repository, path: str) -> bool:
    return os.path.lexists(os.path.join(repo.root, path))


def _header(path: str) -> bytes:
    """Returns the bytes that a file of our making has above its block."""
    return lessons.SKILL_HEADER.encode() if path.endswith(_SKILL_FILE) else b""


def _is_only_header(path: str, data: bytes) -> bool:
    """Tells whether a file has nothing but our header. That of 0.2.0 had one more word."""
    return with_lf(data).replace(b"resume, claim,", b"resume,") == _header(path)


@storage.starts_again
def _add_to(repo: Repository, path: str, name: str, text: str) -> bool:
    """Writes an agent's block into a file. Returns False if it was there already."""
    with repo.snapshot_lock():
        old = repo.read_working(path)
        block = find_block(path, old or b"")
        if block and name in block.names and _says(block, text):
            return False
        names = {name, *block.names} if block else {name}
        new = with_block(path, old or _header(path), list(names), text)
        repo.write_working(path, new, replacing=old)
    return True


@storage.starts_again
def _remove_from(repo: Repository, path: str, name: str) -> list[str]:
    """Takes an agent off a file's block, and returns the agents that the block stays for."""
    with repo.snapshot_lock():
        old = repo.read_working(path) or b""
        block = find_block(path, old)
        if block is None:
            return []
        if others := [other for other in block.names if other != name]:
            repo.write_working(path, with_block(path, old, others, block.text), replacing=old)
            return others
        rest = without_block(path, old)
        is_link = os.path.islink(os.path.join(repo.root, path))
        if _is_only_header(path, rest) and not is_link and not _was_there_before(repo, path):
            repo.remove_working(path, replacing=old)
            _remove_empty_folders(repo, path)
        else:
            repo.write_working(path, rest, replacing=old)
    return []


def _was_there_before(repo: Repository, path: str) -> bool:
    """Tells whether git had a file before it had our block."""
    added = repo.git.line("log", "-1", "--format=%H", "--diff-filter=A", "--", path, allow=[128])
    first = repo.tree(repo.resolve(added) if added else None).read(path)
    return first is not None and find_block(path, first) is None


def _remove_empty_folders(repo: Repository, path: str) -> None:
    folder = os.path.dirname(path)
    while folder and _is_empty_folder(os.path.join(repo.root, folder)):
        os.rmdir(os.path.join(repo.root, folder))
        folder = os.path.dirname(folder)


def _is_empty_folder(path: str) -> bool:
    return not os.path.islink(path) and not os.listdir(path)


def _remove_our_link(repo: Repository) -> None:
    record = repo.own_path(_LINK_RECORD)
    link = os.path.join(repo.root, _AGENTS_FILE)
    if os.path.exists(record) and os.path.islink(link):
        storage.remove_file(link)
    storage.remove_file(record)
