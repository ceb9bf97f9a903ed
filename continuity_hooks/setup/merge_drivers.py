"""How git comes to run the protocols' merge drivers: its config, and `.gitattributes`."""

import json
import os
import posixpath
import re
import shlex
import sys

from continuity_hooks.base import storage
from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.core.config import Layout
from continuity_hooks.core.declaration import Declaration, MergeDriver
from continuity_hooks.core.model import Project
from continuity_hooks.engine.protocols import PROTOCOLS
from continuity_hooks.formats.marked_block import with_block, without_block
from continuity_hooks.formats.shell import commands
from continuity_hooks.git.repository import Repository
from continuity_hooks.protocols import progress, snapshot
from continuity_hooks.setup.shims import way_to

ATTRIBUTES_PATH = ".gitattributes"
_SPECIAL = re.compile(r"[\[\]?!#]")  # What a pattern of `.gitattributes` would not take literally.


class Sample(NamedTuple):
    """A path with which `doctor` checks that a merge driver is assigned."""

    name: str
    place: str  # The driver is needed only where this file or folder exists.
    path: str  # A file that `.gitattributes` should give to the driver.


def names() -> list[str]:
    return [_name(driver) for driver in _drivers(PROTOCOLS)]


def settings(common_dir: str = "") -> list[tuple[str, str]]:
    """Returns the keys and values of git's config that define the merge drivers.

    Given `common_dir`, they keep working after the clone is moved.
    """
    pairs = []
    for driver in _drivers(PROTOCOLS):
        command = _choice_of_python(common_dir) + _call(driver)
        pairs.append((f"merge.{_name(driver)}.driver", command))
        pairs.append((f"merge.{_name(driver)}.name", driver.purpose))
    return pairs


def options() -> list[str]:
    """Returns `-c` options that define the drivers for one git command, without `install`."""
    words = []
    for key, value in settings():
        words += ["-c", f"{key}={value}"]
    return words


def samples(layout: Layout) -> list[Sample]:
    found = []
    for driver in _drivers(PROTOCOLS):
        if patterns := driver.patterns(layout):
            found.append(_sample(driver, patterns[0]))
    return found


def _sample(driver: MergeDriver, pattern: str) -> Sample:
    fixed, star, _ = pattern.partition("*")
    if not star:
        return Sample(_name(driver), pattern, pattern)
    folder = posixpath.dirname(fixed)
    path = f"{folder}/{driver.sample}" if driver.sample else pattern.replace("*", "any")
    return Sample(_name(driver), folder, path)


def attribute_lines(
    layout: Layout, protocols: tuple[Declaration, ...], folder: str = ""
) -> list[str]:
    """Returns the lines that give files to the drivers. `folder` goes before each pattern."""
    lines = []
    for driver in _drivers(protocols):
        for pattern in driver.patterns(layout):
            place = _as_attribute_pattern(posixpath.join(folder, pattern))
            lines.append(f"{place} merge={_name(driver)}")
    return lines


def prepare_for_a_tree(repo: Repository, project: Project) -> None:
    """Gives the progress tree its driver in this clone, while `.gitattributes` does not.

    `init` writes no line for a tree that does not exist, and many verbs can start one.
    """
    lines = attribute_lines(project.layout, (progress.PROTOCOL,), repo.folder)
    is_named = b"merge=continuity-progress" in (project.tree.read(ATTRIBUTES_PATH) or b"")
    set_local_attributes(repo, [] if is_named else lines)


def set_local_attributes(repo: Repository, lines: list[str]) -> None:
    """Replaces our lines in the clone's own file of attributes."""
    path = os.path.join(repo.common_dir, "info", "attributes")
    old = storage.read_file(path) or b""
    new = with_block(path, old, ["git"], "\n".join(lines)) if lines else without_block(path, old)
    if new and new != old:
        storage.write_private(path, new)
    elif new != old:
        storage.remove_file(path)


def _drivers(protocols: tuple[Declaration, ...]) -> list[MergeDriver]:
    """Returns the protocols' merge drivers, with the snapshot's first: every project has it."""
    ordered = sorted(protocols, key=lambda protocol: protocol is not snapshot.PROTOCOL)
    return [protocol.merge_driver for protocol in ordered if protocol.merge_driver]


def _name(driver: MergeDriver) -> str:
    return f"continuity-{driver.word}"


def is_outdated(command: str) -> bool:
    """Tells whether a driver's line differs from all that this release writes."""
    return not any(command.endswith(_call(driver)) for driver in _drivers(PROTOCOLS))


def python_of(command: str, common_dir: str) -> str:
    """Returns the Python that a driver's command runs, or "" if its form is unknown."""
    paths: list[str] = []
    for words, _operator in commands(command):
        if len(words) == 1 and words[0].startswith(("python=", "moved=")):
            _, _, path = words[0].partition("=")
            paths.append(os.path.join(common_dir, path.replace("%%", "%")))
    for path in paths:
        if os.access(path, os.X_OK):
            return path
    return paths[0] if paths else ""


def _choice_of_python(common_dir: str) -> str:
    choice = f"python={shlex.quote(sys.executable)}; "
    if common_dir:
        choice += f"moved={shlex.quote(way_to(sys.executable, common_dir))}; "
        choice += 'test -x "$python" || python="$(git rev-parse --git-common-dir)/$moved"; '
    return choice.replace("%", "%%")


def _call(driver: MergeDriver) -> str:
    """Returns the part of a driver's line that is the same in every clone."""
    call = f"merge-{driver.word} %O %A %B %L"
    if driver.takes_path:
        call += " %P"
    by_git = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    # If the checker is gone, or dies before it has written anything, git must still merge, or the
    # other side's text would be lost.
    return (
        'if "$python" -EP -c "import continuity_hooks" 2>/dev/null; '
        f'then ours=$(cksum <%A); "$python" -EP -m continuity_hooks {call}; '
        f'test $? = 0 && exit; test "$(cksum <%A)" = "$ours" && {by_git}; exit 1; '
        f"else {by_git}; fi"
    )


def _as_attribute_pattern(pattern: str) -> str:
    if "/" not in pattern:
        pattern = f"/{pattern}"  # Or it would match that name in every folder.
    pattern = _SPECIAL.sub(r"\\\g<0>", pattern)
    if " " in pattern or '"' in pattern:
        return json.dumps(pattern, ensure_ascii=False)
    return pattern
