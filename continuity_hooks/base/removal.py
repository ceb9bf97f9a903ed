"""Removes a temporary folder however this process ends."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

# It waits for the end of its input, which comes when we close it or die. If we died, our children
# may still be writing there, so it goes on for a while.
_JANITOR = """
remove() {
  command -p rm -rf "$1" && return
  command -p find "$1" -type d -exec chmod u+rwx {} \\;
  command -p rm -rf "$1"
}
read -r word
remove "$1"
[ "$word" = done ] || for _ in 1 2 3 4 5; do command -p sleep 1; remove "$1"; done
"""


@contextmanager
def removed_in_the_end(folder: str) -> Iterator[None]:
    """Removes a folder after the block, or as soon as this process is killed."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, "sh", folder],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # A signal to our whole group must not reach it.
    ) as janitor:
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            janitor.communicate(b"done\n")
