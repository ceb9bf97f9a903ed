"""Puts `agent-hook` into a coding agent's project settings and takes it out, keeping all else."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

from continuity_hooks.adapters.clients import CLIENTS, Client, client_named
from continuity_hooks.base import invocation, storage
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.git.repository import Repository


def install_agent(repo: Repository, name: str) -> Iterator[str]:
    """Puts our hooks into an agent's settings, and yields the lines to report."""
    client = client_named(name)
    path = client.settings_path
    if _put_hooks_in(repo, name):
        yield f"wrote {path}; commit it, so that every worktree has it"
    else:
        yield f"{path} has the hooks already"
    if client.after_install:
        yield client.after_install
    if not shutil.which("continuity"):
        yield "warning: `continuity` is not on PATH, where the agent will look for it"
        yield f"  help: {invocation.how_to_put_on_path()}"


def uninstall_agent(repo: Repository, name: str) -> Iterator[str]:
    """Takes our hooks out of an agent's settings, and yields the lines to report."""
    client = client_named(name)
    path = client.settings_path
    if not is_installed(repo, client):
        return
    _take_hooks_out(repo, name)
    if is_installed(repo, client):
        yield f"took the hooks out of {path}, but for those that were edited"
    else:
        yield f"took the hooks out of {path}"


@storage.starts_again
def _put_hooks_in(repo: Repository, name: str) -> bool:
    """Writes our hooks into an agent's settings. Returns False if they were there already."""
    client = client_named(name)
    with repo.snapshot_lock():
        old = repo.read_working(client.settings_path)
        new = client.with_hooks(old or b"")
        if new != old:
            _remember(repo, name, old, new)
            repo.write_working(client.settings_path, new, replacing=old)
    return new != old


@storage.starts_again
def _take_hooks_out(repo: Repository, name: str) -> None:
    path = client_named(name).settings_path
    with repo.snapshot_lock():
        old = repo.read_working(path)
        new = _without_hooks(repo, name, old or b"")
        if new is None:
            repo.remove_working(path, replacing=old)
        else:
            repo.write_working(path, new, replacing=old)


def is_installed(repo: Repository, client: Client) -> bool:
    return client.has_hooks(_settings(repo, client))


def upgrade_advice(repo: Repository) -> Iterator[str]:
    """Yields advice for each agent whose settings hold an outdated form of our hooks.

    The settings are tracked and frozen, so they change only for someone who asks.
    """
    for name in CLIENTS:
        client = client_named(name)
        settings = _settings(repo, client)
        with suppress(CannotCheck):  # `doctor` reports settings that are broken.
            if client.has_hooks(settings) and client.with_hooks(settings) != settings:
                command = f"continuity install --agent {name}"
                yield f"{client.settings_path} is out of date; a lead upgrades it with: {command}"


def _settings(repo: Repository, client: Client) -> bytes:
    return repo.read_working(client.settings_path) or b""


def _record_path(repo: Repository, name: str) -> str:
    return repo.own_path(f"settings-{name}.json")


def _remember(repo: Repository, name: str, old: bytes | None, new: bytes) -> None:
    before = None if old is None else old.decode()
    earlier = storage.read_record(_record_path(repo, name))
    if before is not None and earlier.get("after") == before:  # This is an upgrade.
        before = earlier.get("before")
    storage.write_record(_record_path(repo, name), {"before": before, "after": new.decode()})


def _without_hooks(repo: Repository, name: str, settings: bytes) -> bytes | None:
    """Returns the settings without our hooks, or None if the file should be removed.

    A file that is as `install` left it gets its old bytes back.
    """
    client = client_named(name)
    stripped = client.without_hooks(settings) or None
    record = storage.read_record(_record_path(repo, name))
    if record.get("after") != settings.decode():
        return stripped
    if record.get("before") is None:
        return None
    before = str(record["before"]).encode()
    return stripped if client.has_hooks(before) else before
