"""Our shell hooks in the hooks folder. What was there before keeps running."""

import os
import re
import shlex
import sys
import textwrap
import zlib
from pathlib import Path

import continuity_hooks
from continuity_hooks.adapters import managers
from continuity_hooks.adapters.managers.model import ALL_HOOKS, HOOKS, Framework
from continuity_hooks.base import invocation, storage
from continuity_hooks.base.errors import Refused

SERVER_HOOKS = ("pre-receive",)
_EVERY_HOOK = (*ALL_HOOKS, *SERVER_HOOKS)
_CHECKSUM = b"# checksum "
_BLANK_SETTINGS = (
    "hook='' python='' package='' python_from_here='' package_from_here='' remedy=''\n"
)
_PYTHON_SETTING = re.compile(r"(?m)^python=(.+)$")
_SETTING = re.compile(rb"(?m)^(?:hook|remedy|(?:python|package)(?:_from_here)?)=.*\n")
_REMEDY = "install continuity-hooks again, then run: continuity install"
_FRAMEWORKS_REMEDY = "pre-commit run continuity, or: prek run continuity"
_PACKAGE = Path(continuity_hooks.__file__).parent


def way_to(file: str, start: str) -> str:
    """Returns the relative path from the folder `start` to a file.

    The file itself stays unresolved: a venv's Python is a link out of it.
    """
    folder, name = os.path.split(file)
    return os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(start))


def install_shims(folder: Path, hooks: tuple[str, ...]) -> list[str]:
    """Writes our shims, and returns a note for each hook that had to share its place."""
    _refuse_if_edited(folder)
    for hook in hooks:
        _refuse_if_two_to_keep(folder, hook)
    _unlink_neighbours(folder)  # One of them may be a hook whose place we now take.
    notes = []
    for hook in hooks:
        notes += _install_shim(folder, hook)
    _link_neighbours(folder)
    return notes


def _install_shim(folder: Path, hook: str) -> list[str]:
    shim = render(hook, folder)
    # Asked again at the last moment, since another tool's installer may be running beside us.
    _refuse_if_edited(folder)
    _refuse_if_two_to_keep(folder, hook)
    slot = _slot(folder, hook)
    kept = _kept_folder(folder) / hook
    if _is_foreign(slot):
        kept.parent.mkdir(exist_ok=True)
        os.replace(slot, kept)
    for ours in our_files(folder, hook):
        if ours != slot:
            ours.unlink()
    storage.write_private(str(slot), shim, 0o777)
    notes = []
    if framework := framework_of(folder / hook):
        notes.append(f"{hook}: {framework.NAME} owns this hook, and runs ours first as {slot.name}")
    if os.path.lexists(kept):
        notes.append(f"{hook}: the hook that was there still runs first, from {kept}")
    return notes


def remove_shims(folder: Path) -> list[str]:
    """Removes our shims, puts the earlier hooks back, and returns a note for any it cannot."""
    _refuse_if_edited(folder)
    notes = []
    for hook in _EVERY_HOOK:
        for ours in our_files(folder, hook):
            ours.unlink()
        kept = _kept_folder(folder) / hook
        if not os.path.lexists(kept):
            continue
        slot = _slot(folder, hook)
        if os.path.lexists(slot):
            notes.append(f"{kept} was not put back, because another hook is in its place")
        else:
            os.replace(kept, slot)
    _unlink_neighbours(folder)
    return notes


def is_installed(folder: Path, hook: str) -> bool:
    return bool(our_files(folder, hook))


def python_of(folder: Path, hook: str) -> str:
    """Returns the Python that our shim for a hook runs, or "" if there is no shim."""
    for path in our_files(folder, hook):
        if setting := _PYTHON_SETTING.search(os.fsdecode(_content(path))):
            return "".join(shlex.split(setting[1]))
    return ""


def outdated_hooks(folder: Path) -> list[str]:
    """Returns the hooks whose shim is not the one that this release writes."""
    return [
        hook
        for hook in _EVERY_HOOK
        for shim in our_files(folder, hook)
        if _logic(_content(shim)) != _logic(render(hook, folder))
    ]


def _logic(shim: bytes) -> bytes:
    """Returns a shim's script, without this clone's paths and without appended lines."""
    script, _, _ = shim.partition(_CHECKSUM)
    return _SETTING.sub(b"", script)


def is_ours(path: Path) -> bool:
    return managers.SHIM_MARK in _content(path)


def framework_of(path: Path) -> Framework | None:
    """Returns the framework that wrote a hook, if one did."""
    script = _content(path)
    for framework in managers.frameworks():
        if framework.has_written(script):
            return framework
    return None


def foreign_hooks(folder: Path) -> bytes:
    """Returns the joined text of the hooks that other tools have put in our places."""
    return b"".join(_content(folder / hook) for hook in HOOKS if _is_foreign(folder / hook))


def render(hook: str, folder: Path) -> bytes:
    package = str(_PACKAGE / "__init__.py")
    values = {
        "hook": hook,
        "python": sys.executable,
        "package": package,
        "python_from_here": way_to(sys.executable, str(folder)),
        "package_from_here": way_to(package, str(folder)),
        "remedy": _FRAMEWORKS_REMEDY if invocation.is_frameworks(sys.executable) else _REMEDY,
    }
    settings = "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())
    header = template("header").replace(_BLANK_SETTINGS, settings)
    body = textwrap.indent(template(hook), "    ")
    footer = template("footer")
    return _sealed(os.fsencode(f"{header}\nour_part() {{\n{body}}}\n\n{footer}"))


def template(name: str) -> str:
    """Returns one of the shell scripts that ship with the package."""
    source = _PACKAGE / "shims"
    if not source.is_dir():  # A source checkout has them beside the package, not in it.
        source = _PACKAGE.parent / "hooks"
    return (source / f"{name}.sh").read_text()


def _sealed(script: bytes) -> bytes:
    return script + _CHECKSUM + b"%08x\n" % zlib.crc32(script)


def _is_edited(shim: Path) -> bool:
    content = _content(shim)
    script, _, _ = content.rpartition(_CHECKSUM)
    return content != _sealed(script)


def _refuse_if_edited(folder: Path) -> None:
    for hook in _EVERY_HOOK:
        for path in our_files(folder, hook):
            if _is_edited(path):
                kept = _kept_folder(folder) / hook
                advice = f"move your lines to a script {kept}, delete this file, and run it again"
                raise Refused(f"{path} was edited, and those lines would be lost", advice)


def _refuse_if_two_to_keep(folder: Path, hook: str) -> None:
    slot = _slot(folder, hook)
    kept = _kept_folder(folder) / hook
    if _is_foreign(slot) and os.path.lexists(kept) and _content(kept) != _content(slot):
        problem = f"{slot} has replaced our hook, and {kept} still holds the one before it"
        advice = "merge the two into one of them and delete the other, then: continuity install"
        raise Refused(problem, advice)


def _slot(folder: Path, hook: str) -> Path:
    """Returns the path at which a hook's shim belongs now."""
    if framework := framework_of(folder / hook):
        return folder / (hook + framework.SHIM_SUFFIX)
    return folder / hook


def _slot_names(hook: str) -> list[str]:
    """Returns every file name that a hook's shim may have."""
    return [hook, *(hook + framework.SHIM_SUFFIX for framework in managers.frameworks())]


def our_files(folder: Path, hook: str) -> list[Path]:
    """Returns the paths of our shims for a hook."""
    return [folder / name for name in _slot_names(hook) if is_ours(folder / name)]


def _kept_folder(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.kept")


def _link_neighbours(folder: Path) -> None:
    """Links the hooks folder's other files into the folder of kept hooks.

    A kept hook has its old name, depth and neighbours: scripts find their parts by all three.
    """
    kept_folder = _kept_folder(folder)
    if not kept_folder.is_dir():
        return
    for entry in folder.iterdir():
        link = kept_folder / entry.name
        is_slot = any(entry.name in _slot_names(hook) for hook in _EVERY_HOOK)
        if not is_slot and not os.path.lexists(link):
            link.symlink_to(_neighbour(folder, entry.name))


def _unlink_neighbours(folder: Path) -> None:
    kept_folder = _kept_folder(folder)
    if not kept_folder.is_dir():
        return
    for entry in list(kept_folder.iterdir()):
        if entry.is_symlink() and os.readlink(entry) == _neighbour(folder, entry.name):
            entry.unlink()
    if not any(kept_folder.iterdir()):
        kept_folder.rmdir()


def _neighbour(folder: Path, name: str) -> str:
    return f"../{folder.name}/{name}"


def _is_foreign(path: Path) -> bool:
    return os.path.lexists(path) and not is_ours(path)


def _content(path: Path) -> bytes:
    return storage.read_file(str(path)) or b""
