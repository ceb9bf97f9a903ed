"""Rules on how a claim is written: its `[!]` flag and its `files:` block."""

from collections.abc import Iterator

from continuity_hooks.base.wording import as_argument, shorten
from continuity_hooks.core.change import State
from continuity_hooks.core.model import Finding
from continuity_hooks.core.tasks import DONE
from continuity_hooks.protocols.progress import store
from continuity_hooks.protocols.progress.tree import load_progress


def malformed_claim(state: State) -> Iterator[Finding]:
    """A task has the claim flag `[!]`, but the claim is not written correctly.

    Its author believes that files are locked, and they are not. The causes are:

    - It has no `files:` line, or that line cannot be read.
    - The task's box is not `[/]`.
    - The flag is on a slice, or on a task inside another claim.
    - Its `branch:` is the integration branch. If only that is wrong, the files are locked, but the
      branch identifies nobody.
    - The project uses the pull-request flow. There, claims live on a branch of their own, so every
      such flag is malformed.

    To write about the flag without making a claim, put it in backticks.
    """
    for claim in state.project.load(load_progress).flagged:
        subject = f'the [!] of "{shorten(claim.task.title)}"'
        if state.config.has_pull_requests:
            message = (
                f"{subject} is a claim in a file, and this flow keeps claims on their own branch"
            )
            paths = " ".join(map(as_argument, claim.files)) or "PATH"
            advice = f"remove it, then: continuity claim {claim.address} --files {paths}"
            yield Finding(claim.path, claim.task.line, message, advice)
        elif claim.flaw and claim.task.mark == DONE:
            advice = f"if it is finished, end its claim: continuity done {claim.address} --commit"
            yield Finding(claim.path, claim.task.line, f"{subject} {claim.flaw}", advice)
        elif claim.flaw:
            advice = (
                "a claim is a `[/]` task that ends in [!], above `- files: PATH, PATH`; "
                "else remove the [!]"
            )
            yield Finding(claim.path, claim.task.line, f"{subject} {claim.flaw}", advice)
        elif claim.branch and claim.branch == state.integration_branch:
            message = f"{subject} names the integration branch, {claim.branch}, as its own"
            advice = "remove the `branch:` line, or name the agent's branch"
            yield Finding(claim.path, claim.task.line, message, advice)


def leftover_files_block(state: State) -> Iterator[Finding]:
    """A `files:` line stands under a task that is not claimed.

    Without the flag `[!]` on the task, the line locks nothing, but a reader would think that it
    does. `continuity fix` removes it, along with any `owner:` and `branch:` lines.
    """
    for sheet in state.project.load(load_progress).sheets:
        for line, title, _ in sheet.checklist.leftover_blocks:
            message = f'"{shorten(title)}" has a `files:` line but no [!], so it locks nothing'
            yield Finding(
                sheet.path,
                line,
                message,
                "continuity fix, or add the [!] if it is meant as a claim",
            )


def unreadable_waivers(state: State) -> Iterator[Finding]:
    if problem := store.waivers(state.project).problem:
        path = store.waivers_path(state.project.layout)
        yield Finding(path, None, problem, "repair it by hand; until then no waiver holds")
