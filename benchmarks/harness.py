"""Times several actions in turn, round after round, so that noise falls on all alike."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3); "
_PEAK += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"


class Action(NamedTuple):
    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    prepare: Callable[[], object] = tuple  # Before each run, and not timed.
    input: bytes = b""
    status: int = 0

    def seconds(self) -> float:
        self.prepare()
        started = time.perf_counter()
        done = subprocess.run(
            self.command,
            cwd=self.folder,
            env=self.environment,
            input=self.input,
            capture_output=True,
        )
        elapsed = time.perf_counter() - started
        if done.returncode != self.status:
            sys.exit(
                f"{' '.join(self.command)} exited {done.returncode}:\n"
                f"{(done.stdout + done.stderr).decode()}"
            )
        return elapsed

    def peak_megabytes(self) -> float:
        """Of its largest process. A fresh Python starts it: a child inherits its parent's peak."""
        self.prepare()
        peak = subprocess.check_output(
            [sys.executable, "-c", _PEAK, *self.command], cwd=self.folder, env=self.environment
        )
        return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def medians(rounds: int, *actions: Action) -> list[float]:
    """The first round only warms the caches."""
    times = [[action.seconds() for action in actions] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def show_row(
    measure: str,
    seconds: float,
    against: str,
    unit: float,
    reach: float | None = None,
    more: str = "",
) -> None:
    ratio = seconds / unit
    verdict = "" if reach is None else f"{reach:g}" + ", **missed**" * (ratio > reach)
    cells = (
        f"{measure}: {seconds * 1000:,.0f} ms{more}",
        f"{against}: {unit * 1000:,.0f} ms",
        f"{ratio:.2f}",
        verdict,
    )
    print(f"| {' | '.join(cells)} |", flush=True)
