"""What this clone remembers of its commands: approvals, durations and results."""

import hashlib
import json
import os
import time

from continuity_hooks.base import storage
from continuity_hooks.base.errors import Refused
from continuity_hooks.base.light_typing import Any
from continuity_hooks.core.config import Config
from continuity_hooks.formats.frontmatter import Frontmatter
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols.quality import quality_command_of
from continuity_hooks.protocols.snapshot.model import Baseline, baseline_of

FORMAT_VERSION = 1
MAX_PROOFS = 1000
_RUNS_BETWEEN_TRIES = 120  # An hour, for a run of 30 seconds.


class Proofs:
    """The stored approval, duration and results of one command.

    Each fact is a small file in the common git directory. A damaged one counts as missing.
    """

    def __init__(self, repo: Repository, command: str) -> None:
        self._repo = repo
        self.command = command

    @property
    def is_approved(self) -> bool:
        """Tells whether the command may run unasked. One that this clone's lead committed may."""
        if self._read("approved"):
            return True
        from continuity_hooks.context.approvals import committed_by_the_lead

        if self.command not in committed_by_the_lead(self._repo):
            return False
        self.approve()
        return True

    def require_approval(self, remedy: str) -> None:
        if not self.is_approved:
            problem = f"this clone has not approved `{self.command}`, so it was not run"
            raise Refused(problem, f"to approve and run it: {remedy}")

    def approve(self) -> None:
        self._write("approved")

    def is_too_slow(self, limit: float, digest: str) -> bool:
        """Tells whether a run on this content should not even be tried within `limit` seconds.

        One slow run may be a hang or a cold cache, so other content gets another try. After two in
        a row, the next try waits so long that tries take under 1% of the time.
        """
        record = self._read("durations")
        last, before, ended = (_number(record.get(key)) for key in ("seconds", "before", "ended"))
        if last <= limit:
            return False
        is_recent = 0 <= time.time() - ended < _RUNS_BETWEEN_TRIES * last
        return is_recent and (before > limit or record.get("content") == digest)

    def record_duration(self, seconds: float, digest: str) -> None:
        before = _number(self._read("durations").get("seconds"))
        self._write(
            "durations", seconds=float(seconds), before=before, ended=time.time(), content=digest
        )

    @property
    def has_counted_tests(self) -> bool:
        """Tells whether any run in this clone has given counts."""
        return bool(self._read("counted"))

    def record_counted_tests(self) -> None:
        if not self.has_counted_tests:
            self._write("counted")

    @property
    def touched_paths(self) -> set[str]:
        """Returns the paths that the last run created, or wrote again with the same bytes."""
        paths = self._read("touched").get("paths")
        return set(map(str, paths)) if isinstance(paths, list) else set()

    def record_touched_paths(self, paths: set[str]) -> None:
        self._write("touched", paths=sorted(paths))

    def find(self, digest: str) -> Baseline | None:
        """Returns the stored result of the command on the content with this digest, if any."""
        stored = self._stored_proof(digest)
        return stored and stored.without_output()

    def holds(self, baseline: Baseline) -> bool:
        """Tells whether a baseline is one that a run in this clone gave."""
        stored = self._stored_proof(baseline.content)
        return stored is not None and baseline in (stored, stored.without_output())

    def _stored_proof(self, digest: str) -> Baseline | None:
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


def has_approved_any(repo: Repository) -> bool:
    """Tells whether this clone has ever approved a command, as `install` does."""
    return os.path.isdir(repo.shared_path("approved"))


def result_for(proofs: Proofs, digest: str, front: Frontmatter) -> str:
    """Returns a content's result, from a stored proof or else from a snapshot's stamp, or ""."""
    for run in (proofs.find(digest), baseline_of(front)):
        is_known = run and run.exit_status is not None
        if run and is_known and (run.command, run.content) == (proofs.command, digest):
            return run.without_output().result
    return ""


def quality_proofs(repo: Repository, config: Config) -> Proofs:
    return Proofs(repo, quality_command_of(config))


def _number(value: object) -> float:
    return value if isinstance(value, float) else 0.0


def _seal(values: object) -> str:
    """Returns a checksum of the values, so that damage that leaves valid JSON is noticed."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def _modified(entry: os.DirEntry[str]) -> float:
    try:
        return entry.stat().st_mtime
    except FileNotFoundError:  # Another worktree is pruning too.
        return 0.0
