"""What this clone remembers of its commands: approvals, durations and results."""

import hashlib
import json
import os

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.config import Config
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import QUALITY_COMMANDS
from continuity_hooks.protocols.snapshot.model import Baseline

FORMAT_VERSION = 1
MAX_PROOFS = 1000


class Proofs:
    """The stored approval, duration and results of one command.

    Each fact is a small file in the common git directory. A damaged one counts as missing.
    """

    def __init__(self, repo: Repository, command: str) -> None:
        self._repo = repo
        self.command = command

    @property
    def is_approved(self) -> bool:
        return bool(self._read("approved"))

    def approve(self) -> None:
        self._write("approved")

    @property
    def last_seconds(self) -> float:
        seconds = self._read("durations").get("seconds")
        return seconds if isinstance(seconds, float) else 0.0

    def record_duration(self, seconds: float) -> None:
        self._write("durations", seconds=float(seconds))

    @property
    def touched_paths(self) -> set[str]:
        """Returns the paths that the last run created, or wrote again with the same bytes."""
        paths = self._read("touched").get("paths")
        return set(map(str, paths)) if isinstance(paths, list) else set()

    def record_touched_paths(self, paths: set[str]) -> None:
        self._write("touched", paths=sorted(paths))

    def find(self, digest: str) -> Baseline | None:
        """Returns the stored result of the command on the content with this digest, if any."""
        record = self._read("proofs", digest)
        fields = [record.get(field) for field in Baseline._fields]
        if all(isinstance(field, str) for field in fields) and record["content"] == digest:
            return Baseline(*map(str, fields))
        return None

    def store(self, baseline: Baseline) -> None:
        self._write(
            "proofs",
            baseline.content,
            result=baseline.result,
            commit=baseline.commit,
            content=baseline.content,
        )
        self._prune("proofs", MAX_PROOFS)

    def forget(self, digest: str) -> None:
        storage.remove_file(self._path("proofs", digest))

    def find_measurement(self, digest: str) -> dict[str, Any] | None:
        return self.find_sealed("measurements", digest)

    def store_measurement(self, digest: str, values: dict[str, Any]) -> None:
        self.store_sealed("measurements", digest, values, MAX_PROOFS)

    def find_sealed(self, kind: str, digest: str) -> dict[str, Any] | None:
        """Returns the values stored for some content, unless they fail their checksum."""
        record = self._read(kind, digest)
        values = record.get("values")
        is_whole = record.get("content") == digest and record.get("seal") == _seal(values)
        return values if isinstance(values, dict) and is_whole else None

    def store_sealed(self, kind: str, digest: str, values: dict[str, Any], most: int) -> None:
        self._write(kind, digest, content=digest, values=values, seal=_seal(values))
        self._prune(kind, most)

    def _prune(self, kind: str, most: int) -> None:
        stored = list(os.scandir(self._repo.shared_path(kind)))
        if len(stored) > most:
            oldest = sorted(stored, key=_modified)[: most // 10]
            for entry in oldest:
                storage.remove_file(entry.path)

    def _path(self, kind: str, digest: str) -> str:
        name = hashlib.sha256(json.dumps([self.command, digest]).encode()).hexdigest()
        return self._repo.shared_path(f"{kind}/{name}.json")

    def _read(self, kind: str, digest: str = "") -> dict[str, Any]:
        record = storage.read_record(self._path(kind, digest))
        if record.get("version") != FORMAT_VERSION or record.get("command") != self.command:
            return {}
        return record

    def _write(self, kind: str, digest: str = "", **facts: object) -> None:
        record = {"version": FORMAT_VERSION, "command": self.command, **facts}
        storage.write_record(self._path(kind, digest), record)


def quality_proofs(repo: Repository, config: Config) -> Proofs:
    """Returns the store for the quality commands, which are approved and timed as one."""
    commands = [f"{domain} = {command!r}" for domain, command in config[QUALITY_COMMANDS]]
    return Proofs(repo, "; ".join(commands))


def _seal(values: object) -> str:
    """Returns a checksum of the values, so that damage that leaves valid JSON is noticed."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def _modified(entry: os.DirEntry[str]) -> float:
    try:
        return entry.stat().st_mtime
    except FileNotFoundError:  # Another worktree is pruning too.
        return 0.0
