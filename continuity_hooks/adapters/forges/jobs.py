"""What the forge says that the running CI job is about."""

import os

from continuity_hooks.adapters.forges import all_forges
from continuity_hooks.adapters.forges.model import USE_A_RANGE, Job
from continuity_hooks.base.errors import CannotCheck

__all__ = ["Job", "current_job"]


def current_job() -> Job:
    for forge in all_forges():
        job = forge.job(os.environ)
        if job is not None:
            return job
    names = " nor ".join(forge.CI_NAME for forge in all_forges())
    raise CannotCheck(f"--ci found the variables of neither {names}", USE_A_RANGE)
