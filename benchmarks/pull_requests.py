"""Generated projects in the pull-request flow."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from projects import CONTINUITY, Project

from continuity_hooks.context.working_tree import working_state
from continuity_hooks.core import claim_files, entries
from continuity_hooks.core.claim_files import ClaimFile, Ending
from continuity_hooks.core.items import Item
from continuity_hooks.git.claims_ref import CLAIMS_BRANCH
from continuity_hooks.git.repository import open_repository
from continuity_hooks.tasks.outline import Outline

CROWDED_SLICES = 70  # In each phase: room for the claims, and for 500 tasks that are done.


class Team(Project):
    """A lead's clone of a bare repository. Claims and entries are copies of one real one each."""

    def __init__(self, root: Path, files: int = 2000, slices: int = CROWDED_SLICES) -> None:
        super().__init__(root, files, claims=0, slices=slices)
        self.adopt(True, "--flow", "pull-request")
        self.server = root.with_name(f"{root.name}.git")
        self.run("git", "clone", "-q", "--bare", ".", str(self.server))
        self.run("git", "remote", "add", "origin", str(self.server))
        self.run("git", "push", "-q", "--no-verify", "-u", "origin", "main")
        self.environment["CONTINUITY_AGENT"] = "lead"
        with open_repository(str(root)) as repo:
            outline = working_state(repo).project.load(Outline)
            self._items = outline.all_items()
            self._anchors = {item.address: outline.anchor_of(item) for item in self._items}

    def tagged(self, tag: str) -> list[Item]:
        return [item for item in self._items if item.task.tag == tag]

    def add_entries(self, number: int) -> None:
        """Half are ticks of the last tasks, and half are notes on their slices."""
        tasks = [item for item in self._items if not item.is_group][-(number // 2) :]
        self.run(CONTINUITY, "done", tasks[0].address)
        self.run(CONTINUITY, "note", tasks[0].parent, "It answers as the contract says")
        for file in sorted((self.root / entries.INBOX).glob("*.json")):
            model = entries.read_entry(f"{entries.INBOX}/{file.name}", file.read_bytes())
            file.unlink()
            for at, task in enumerate(tasks):
                address = task.address if model.kind == entries.DONE_KIND else task.parent
                entry = model._replace(id=f"{model.id[:-3]}{at:03}", task=self._anchors[address])
                self.write(entries.entry_path(entry.id), entries.render_entry(entry).decode())
        if len(list((self.root / entries.INBOX).glob("*.json"))) != number:
            sys.exit(f"the inbox does not hold {number} entries, so the times would mean nothing")
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "--no-verify", "-m", "Work that has landed")
        self.run("git", "push", "-q", "--no-verify")

    def add_claims(self, live: int, ended: int = 0) -> None:
        """be-N holds `src/partN/`. Each claim is one commit, and the ended ones come first."""
        first, *others = self.tagged("QA")[:live]
        holder = ("--agent", "be-0", "--branch", "be-0")
        claim = (CONTINUITY, "claim", first.address, "--files", "src/part0/", *holder)
        self.run(*claim)
        folder = f"origin/{CLAIMS_BRANCH}:{claim_files.CLAIMS_FOLDER}"
        name = self.run("git", "ls-tree", "--name-only", folder).strip()
        model = claim_files.read_claim(self.run("git", "show", f"{folder}/{name}").encode())
        self._commit_on_server([*_ended_claims(model, ended), *self._live_claims(model, others)])
        self.run(*claim)  # It only fetches now, as a claim made after all that history would.

    def as_worker(self) -> "Team":
        del self.environment["CONTINUITY_AGENT"]  # Its branch names it.
        self.run("git", "switch", "-q", "-c", "be-0")
        return self

    def race(self, size: int) -> float:
        """The seconds until so many new clones have each claimed a task of their own."""
        self.run("git", "-C", str(self.server), "update-ref", "-d", f"refs/heads/{CLAIMS_BRANCH}")
        clones = [self.root.with_name(f"racer-{number}") for number in range(size)]
        for clone in clones:
            shutil.rmtree(clone, ignore_errors=True)
            self.run("git", "clone", "-q", str(self.server), str(clone))
            self.run("git", "-C", str(clone), "switch", "-q", "-c", clone.name)
        started = time.perf_counter()
        racers = [
            self._start_claim(clone, task)
            for clone, task in zip(clones, self.tagged("QA"), strict=False)
        ]
        outputs = [racer.communicate()[0] for racer in racers]
        elapsed = time.perf_counter() - started
        folder = f"{CLAIMS_BRANCH}:{claim_files.CLAIMS_FOLDER}"
        claims = self.run("git", "-C", str(self.server), "ls-tree", folder).splitlines()
        if len(claims) != size or any(racer.returncode for racer in racers):
            sys.exit(f"{len(claims)} of {size} claims were made:\n{''.join(outputs)}")
        return elapsed

    def _start_claim(self, clone: Path, task: Item) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [CONTINUITY, "claim", task.address, "--files", f"{clone.name}.py"],
            cwd=clone,
            env=self.environment | {"CONTINUITY_AGENT": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def _live_claims(self, model: ClaimFile, tasks: list[Item]) -> Iterator[tuple[str, ClaimFile]]:
        for number, task in enumerate(tasks, start=1):
            files = (f"src/part{number}/",)
            claim = model._replace(
                id=f"live-{number}",
                owner=f"be-{number}",
                branch=f"be-{number}",
                task=self._anchors[task.address],
                files=files,
                declared=files,
                covered=tuple((path, model.made) for path in files),
            )
            yield claim_files.claim_path(claim), claim

    def _commit_on_server(self, claims: Iterable[tuple[str, ClaimFile]]) -> None:
        branch = f"refs/heads/{CLAIMS_BRANCH}"
        parent = f"from {branch}^0\n"
        commits = []
        for path, claim in claims:
            data = claim_files.render_claim(claim)
            head = f"commit {branch}\ncommitter B <b@example.invalid> {claim.made} +0000\n"
            change = f"M 100644 inline {path}\ndata {len(data)}\n"
            commits.append(f"{head}data 5\nClaim\n{parent}{change}".encode() + data)
            parent = ""
        command = ["git", "fast-import", "--quiet"]
        stream = b"\n".join(commits)
        subprocess.run(command, cwd=self.server, env=self.environment, input=stream, check=True)


def _ended_claims(model: ClaimFile, number: int) -> Iterator[tuple[str, ClaimFile]]:
    ending = Ending(claim_files.RELEASED, model.base, model.made)
    for at in range(number):
        claim = model._replace(id=f"old-{at}", owner=f"old-{at}", branch=f"old-{at}", ending=ending)
        yield f"{claim_files.ended_folder(claim.branch)}/{claim.id}.json", claim
