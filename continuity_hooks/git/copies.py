"""Writes stored files out: as a second checkout of what is staged, or into the worktree."""

import os
from collections.abc import Collection, Iterable, Mapping

from continuity_hooks.git.index import scratch_index
from continuity_hooks.git.objects import LINK, SUBMODULE, Entry
from continuity_hooks.git.process import Git
from continuity_hooks.git.repository import Repository

# Or writing the copy's index could run a hook, or write into the checkout's git directory.
_PLAIN_INDEX = (
    *("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"),
    *("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"),
    *("-c", "core.safecrlf=false"),
)


def check_out_staged(repo: Repository, folder: str) -> None:
    """Fills a new folder with the staged files, and with a clone for the tests that ask git."""
    whole = repo.whole
    outside = Git("/")
    outside.environment = repo.environment_for_commands()
    outside.run("clone", "-q", "--shared", "--no-checkout", "--origin=origin", repo.top, folder)
    with open(f"{folder}/.git/objects/info/alternates", "wb") as alternates:
        # Git shares no objects with a shallow clone unless it is told to.
        alternates.write(os.fsencode(f"{repo.common_dir}/objects\n"))
    clone = Git(folder)
    clone.environment = outside.environment
    clone.run("config", "--remove-section", "remote.origin")  # Or a test could push to it.
    index = whole.git.run("ls-files", "--stage", "-z")
    clone.run("update-index", "-z", "--index-info", stdin=index)
    whole.git.run("checkout-index", "--all", f"--prefix={folder}/")


def store_working_files(repo: Repository, folder: str, paths: Iterable[str]) -> None:
    """Stores the checkout's files at these paths from the top in a copy's clone."""
    present = [path for path in paths if _is_file_or_link(f"{repo.top}/{path}")]
    if present:
        git = _writing_to(repo, folder, repo.top, "working-index")
        options = ("--add", "--replace", "-z", "--stdin")
        git.run(*_PLAIN_INDEX, "update-index", *options, stdin=_listed(present))


def check_out_changes(
    repo: Repository, folder: str, changes: Mapping[str, Entry | None], missing: Collection[str]
) -> list[str]:
    """Sets entries of a copy's index, and writes their files. Returns the paths that it wrote.

    It also writes those of the `missing` files that are tracked.
    """
    if not changes and not missing:
        return []
    git = _writing_to(repo, folder, folder, "index")
    no_id = "0" * len(repo.blob_id(b""))
    rows = [f"0 {no_id}\t{path}" for path in changes]  # First, as a file may replace a folder.
    rows += [f"{entry.mode} {entry.oid}\t{path}" for path, entry in changes.items() if entry]
    git.run(*_PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=_listed(rows))
    staged = (row.partition("\t") for row in git.fields(*_PLAIN_INDEX, "ls-files", "--stage", "-z"))
    merged = [path for header, _, path in staged if header.endswith(" 0")]
    paths = [path for path in merged if path in changes or path in missing]
    git.run(*_PLAIN_INDEX, "checkout-index", "--force", "-z", "--stdin", stdin=_listed(paths))
    return paths


def _writing_to(repo: Repository, folder: str, work_tree: str, index: str) -> Git:
    """Returns a git with the checkout's filters and objects, which stores in a copy's clone."""
    git = Git(work_tree)
    git.environment = repo.environment_for_commands() | {
        "GIT_DIR": repo.git_dir,
        "GIT_WORK_TREE": work_tree,
        "GIT_INDEX_FILE": f"{folder}/.git/{index}",
        "GIT_OBJECT_DIRECTORY": f"{folder}/.git/objects",
    }
    return git


def _is_file_or_link(path: str) -> bool:
    return os.path.isfile(path) or os.path.islink(path)


def _listed(rows: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))


def tracked_paths(repo: Repository) -> list[str]:
    """Returns every path in the index, from the top."""
    return repo.whole.git.fields("ls-files", "-z")


def check_out_entries(whole: Repository, entries: Mapping[str, Entry]) -> None:
    """Writes files into the worktree, over whatever is there. The index stays as it is."""
    rows = "".join(f"{mode} {oid}\t{path}\0" for path, (mode, oid) in entries.items())
    plain = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    with scratch_index(whole) as (git, _):
        git.run(*plain, "update-index", "-z", "--index-info", stdin=os.fsencode(rows))
        git.run(*plain, "checkout-index", "--all", "--force")


def paths_beside_the_index(repo: Repository) -> list[str]:
    """Returns the ignored files and folders, and the submodules, as paths from the top."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    ignored = [path.rstrip("/") for path in repo.whole.git.fields("ls-files", *options)]
    return ignored + _staged_with_mode(repo, SUBMODULE)


def staged_links(repo: Repository) -> list[str]:
    return _staged_with_mode(repo, LINK)


def staged_files_with(repo: Repository, text: str) -> list[str]:
    """Returns the staged text files that hold some text, as paths from the top."""
    return repo.whole.git.fields("grep", "--cached", "-IFlz", "-e", text, allow=(1,))


def _staged_with_mode(repo: Repository, mode: str) -> list[str]:
    rows = repo.whole.git.fields("ls-files", "--stage", "-z")
    return [row.partition("\t")[2] for row in rows if row.startswith(mode)]
