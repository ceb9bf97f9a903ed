"""What `init --flow` changes in a project, and what must be over before it can."""

import re
from collections.abc import Iterator

from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.wording import count, quote
from continuity_hooks.claims.live import held_claims
from continuity_hooks.context.here import empty_change
from continuity_hooks.core.change import State
from continuity_hooks.core.config import DIRECT, PULL_REQUEST, Config
from continuity_hooks.core.entries import INBOX, waiting_paths
from continuity_hooks.core.tasks import Claim
from continuity_hooks.formats.toml_writer import with_values
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.ignored_files import unignored_files
from continuity_hooks.git.repository import Repository
from continuity_hooks.tasks.sources import claims_in

CHOICES = (DIRECT, PULL_REQUEST)
# CHANGELOG.md, CHANGES, HISTORY.rst, release-notes.txt; not history.py.
_CHANGELOG_FILE = re.compile(
    r"(?i)(change[-_]?log|changes|history|news|release[-_]?notes|releases)"
    r"(\.(md|markdown|rst|txt|adoc))?"
)
# Where tools such as towncrier, changesets, scriv and reno keep one file for each change.
_CHANGELOG_FOLDER = re.compile(
    r"(?i)changelogs?(\.d)?|\.?changes(\.d)?|\.changesets?|news\.d|newsfragments|release[-_]?notes"
)
_ONLY_AT_THE_ROOT = ("changes", "history", "news", "releases")  # Elsewhere, likely code or pages.
_VENDORED = {"node_modules", "vendor", "third_party"}


def with_flow(config: bytes, flow: str, repo: Repository, state: State) -> bytes:
    """Returns the config's bytes, switched to a flow. Refuses while claims are live.

    A project that has the flow already keeps its own choices.
    """
    if flow in ("", state.config.flow):
        return config
    values: dict[str, Any] = {Config.flow.key: flow}
    if flow == PULL_REQUEST:
        _require_no_claims(claims_in(state.project))
        values |= _pull_request_values(repo, state.config)
    else:
        _require_no_claims(held_claims(empty_change(repo, state.project, state.config)))
        _require_no_entries(state)
    return with_values(config, values)


def _pull_request_values(repo: Repository, config: Config) -> dict[str, Any]:
    values: dict[str, Any] = {Config.unidentified.key: "guest"}
    if config.refresh == "always":
        values[Config.refresh.key] = "integration"
    found = [path for path in _changelogs(repo) if path not in config.shared]
    if found or not config.shared:
        values[Config.shared.key] = [*config.shared, *found]
    values[Config.self_service.key] = True
    return values


def _changelogs(repo: Repository) -> list[str]:
    paths = unignored_files(repo)
    places = {_changelog_place(path) for path in paths if path.isprintable() and "*" not in path}
    return sorted(places - {""})


def _changelog_place(path: str) -> str:
    """Returns a changelog's path, or the folder of changes that holds a file, else ""."""
    *folders, name = path.split("/")
    if _VENDORED.intersection(folders):
        return ""
    for depth, folder in enumerate(folders):
        if depth and folder in _ONLY_AT_THE_ROOT:
            continue
        is_prose = name.endswith((".md", ".rst", ".txt", ".yaml", ".yml"))
        if _CHANGELOG_FOLDER.fullmatch(folder) and (is_prose or not depth):
            return "/".join(folders[: depth + 1]) + "/"
    stem, _, _ = name.partition(".")
    if folders and stem in _ONLY_AT_THE_ROOT:
        return ""
    return path if _CHANGELOG_FILE.fullmatch(name) else ""


def _require_no_claims(claims: list[Claim]) -> None:
    if not claims:
        return
    listed = ", ".join(f"{claim.address} ({claim.owner})" for claim in claims)
    raise Refused(
        f"the flow cannot change with {count(len(claims), 'claim')} live: {listed}",
        f"let the work land, or end each: continuity release {quote(claims[0].address)}",
    )


def _require_no_entries(state: State) -> None:
    if waiting_paths(state.project):
        problem = f"entries wait in {INBOX}, and the direct flow would not read them"
        raise Refused(problem, "fold them in first: continuity sync")


def advice(integration: str) -> Iterator[str]:
    """Yields what a lead must still do on the forge to use the pull-request flow."""
    yield (
        f"On the forge, protect {integration}: allow no pushes, and require the continuity job. "
        f"Protect {CLAIMS_BRANCH} too: let every writer push to it, but nobody force or delete it."
    )
    yield (
        "Send the set-up as a pull request, made by a lead. "
        f"Claims start once it is merged into {integration}."
    )
