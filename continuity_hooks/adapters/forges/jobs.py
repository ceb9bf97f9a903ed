"""CI jobs on any forge: the one that `init --ci` writes, and the one that is running."""

import json
import os
from importlib import metadata
from urllib.parse import unquote, urlsplit

from continuity_hooks.adapters.forges import FORGES, all_forges
from continuity_hooks.adapters.forges.model import SOURCE_VARIABLE, USE_A_RANGE, Forge, Job, JobFile
from continuity_hooks.base.errors import CannotCheck
from continuity_hooks.base.lazy import load
from continuity_hooks.core.model import Tree
from continuity_hooks.git.process import Git

__all__ = ["Job", "current_job"]
CHOICES = tuple(FORGES)


def current_job() -> Job:
    """Returns the CI job that the environment describes, or raises `CannotCheck`."""
    for forge in all_forges():
        job = forge.job(os.environ)
        if job is not None:
            return job
    names = " nor ".join(forge.CI_NAME for forge in all_forges())
    raise CannotCheck(f"--ci found the variables of neither {names}", USE_A_RANGE)


def job_file(forge_name: str, tree: Tree, branch: str) -> JobFile:
    """Returns a forge's job file, with advice on what the user must still do."""
    forge: Forge = load(FORGES[forge_name])
    source = _own_source()
    job = forge.job_file(tree, branch, source)
    if source:
        return job
    set_source = (
        f"In {job.path}, set {SOURCE_VARIABLE} to where pip finds continuity-hooks: git+URL@COMMIT."
        " A CI variable of that name works too, but not for a fork's request"
    )
    return job._replace(advice=(*job.advice, set_source))


def _own_source() -> str:
    """Returns this copy's URL and commit for pip, or "" unless a runner needs no secret."""
    try:
        record = metadata.distribution("continuity-hooks").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return ""
    origin = json.loads(record or "{}")
    url = origin.get("url", "")
    commit = origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        url, commit = _published_copy(unquote(urlsplit(url).path), commit or "HEAD")
    parts = urlsplit(url)
    if not commit or parts.scheme != "https" or "@" in parts.netloc:
        return ""
    return f"git+{url}@{commit}"


def _published_copy(checkout: str, revision: str) -> tuple[str, str]:
    """Returns the URL of a checkout's origin, and its commit if that origin has it."""
    if not os.path.exists(os.path.join(checkout, ".git")):
        return "", ""
    git = Git(checkout)
    holders = git.attempt("for-each-ref", "--contains", revision, "refs/remotes/origin")
    if not holders.output:
        return "", ""
    return git.line("config", "remote.origin.url", allow=[1]), git.line("rev-parse", revision)
