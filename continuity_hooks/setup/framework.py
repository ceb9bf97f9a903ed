"""What the hook id `continuity` sets up beside itself: the other hooks, and the merge drivers.

A plain `pre-commit install` has git run the framework before a commit, and at no other time.
"""

import sys
from collections.abc import Iterator

from continuity_hooks.adapters.managers import pre_commit as framework
from continuity_hooks.adapters.managers.model import ALL_HOOKS, HOOKS
from continuity_hooks.base import invocation, storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.context.approvals import granted_to_the_framework
from continuity_hooks.context.working_tree import working_state
from continuity_hooks.git.repository import Repository
from continuity_hooks.setup import clone, shims


def set_up(repo: Repository) -> Iterator[str]:
    """Installs the other hooks and the merge drivers, and yields what the user must know.

    What could not be set up is tried and named again each time.
    """
    folder = clone.hooks_folder(repo)
    native_python = shims.python_of(folder, "pre-commit")
    if not native_python or invocation.is_frameworks(native_python):
        hooks = list(ALL_HOOKS)
        if not native_python:
            hooks.remove("pre-commit")
        granted = granted_to_the_framework(repo)  # This runs unasked, and again after each upgrade.
        try:
            yield from clone.install(repo, working_state(repo), tuple(hooks), granted.__contains__)
        except Refused as refusal:
            yield f"messages, merges and pushes are not all guarded: {refusal.message}"
            yield from refusal.help.splitlines()
            return
        yield "set up the merge drivers; to undo it all, drop the id and run: continuity uninstall"
    paths = [str(path) for hook in HOOKS for path in shims.our_files(folder, hook)]
    record: dict[str, object] = {"python": sys.executable, "shims": paths}
    storage.write_record(repo.shared_path(framework.SET_UP_RECORD), record)
