"""What we ask of a forge."""

from collections.abc import Mapping

from continuity_hooks.base.light_typing import NamedTuple, Protocol
from continuity_hooks.core.model import Tree
from continuity_hooks.git.objects import Commit

UNKNOWN = "0" * 40
USE_A_RANGE = "use: --range BASE..TIP"
SOURCE_VARIABLE = "CONTINUITY_SOURCE"
# The shell word that a job gives to pip. It fails the job if the variable is not set.
SOURCE_ARGUMENT = (
    f'"${{{SOURCE_VARIABLE}:?set it to where pip finds continuity-hooks, such as git+URL@COMMIT}}"'
)


class Fork(NamedTuple):
    """A project other than the target, from which a request comes."""

    url: str
    target_url: str
    runs_the_job: bool = False
    git_options: tuple[str, ...] = ()  # What git needs to log in to the target project.


class Job(NamedTuple):
    """A CI job on a push, or with a `target` on a request. With no `branch` it judges nothing."""

    branch: str
    base: str  # The commit before a push, or the target's. Empty if the job has no range.
    tip: str
    default_branch: str
    target: str = ""
    merge: str = ""  # The merge that the forge has made on trial.
    fork: Fork | None = None
    has_request: bool = False  # Whether a push's job decides a request, whose target is not given.


class JobFile(NamedTuple):
    """The file that defines our CI job, and what the user must still do."""

    path: str
    data: bytes
    included_by: str = ""  # The project's own pipeline, if the user must edit it to run this job.
    advice: tuple[str, ...] = ()


class Forge(Protocol):
    """What a forge's module must provide."""

    CI_NAME: str

    def job(self, variables: Mapping[str, str]) -> Job | None:
        """Returns the job that the variables describe, or None if they are not this forge's."""

    def job_file(self, tree: Tree, branch: str, source: str) -> JobFile:
        """Returns the file for our job. `source` is where pip finds us, or "" if unknown."""

    def has_made(self, commit: Commit) -> bool: ...

    def merges_a_squash(self, merge: Commit) -> bool: ...
