"""Each rule's example, as kept in `examples/`. The pages show these, and a test plays them.

`project.toml` has the files that all examples start from. Each numbered file is one topic of the
manual, with the fields of `Topic`, and a table `[rules.NAME]` with those of `Example`.

`start`, `given`, `fails` and `mended` are scripts: turns, with a blank line between them. A turn
is a sentence that begins with who acts, and then that person's steps, if there are any:

    `be-1` raises a fare, and runs the tests.
    --- src/fares.js
    - export const adult = 5;
    + export const adult = 6;
    $ continuity verify  # exits 1

Under `--- PATH`, a line is removed (`- `), added (`+ `) or only shows the place (two spaces). If
all are added, they go at the end of the file, which may be new.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from continuity_hooks.base.light_typing import Any, NamedTuple

EDIT = "--- "
COMMAND = "$ "
STAGED_CHECK = "continuity check"
_FOLDER = Path(__file__).with_name("examples")
_BEFORE_A_STEP = re.compile(r"\n(?=--- |\$ )")


class Turn(NamedTuple):
    """One person's part in a script: a sentence that starts with their name, and their steps."""

    sentence: str
    steps: tuple[str, ...]  # Each is a command, or an edit of several lines.

    @property
    def agent(self) -> str:
        return self.sentence.split()[0].strip("`")


Script = tuple[Turn, ...]


class Example(NamedTuple):
    """The scripts that break one rule, and then mend the fault."""

    given: Script  # Committed beforehand.
    fails: Script  # Whoever has the last turn of this, or of `mended`, is the committer.
    mended: Script  # Goes on from where `fails` stopped.
    check: str  # The command that reports the fault.
    also: tuple[str, ...]  # The other rules that `fails` breaks.


class Topic(NamedTuple):
    """One group of rules in the manual, with the set-up that their examples share."""

    title: str
    about: str  # For the manual, so it may have links.
    scene: str  # What a reader of one example must know about `files` and `start`.
    files: dict[str, str]  # Added to the project's.
    start: Script  # Committed before each example.
    examples: dict[str, Example]  # By rule.


def project_files() -> dict[str, str]:
    """Returns the text of each file that all the examples start from, by path."""
    files: dict[str, str] = _read(_FOLDER / "project.toml")["files"]
    return files


@cache
def topics() -> tuple[Topic, ...]:
    """Returns the topics, in the manual's order."""
    return tuple(_topic(_read(path)) for path in sorted(_FOLDER.glob("[0-9]*.toml")))


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _topic(table: dict[str, Any]) -> Topic:
    return Topic(
        title=table["title"],
        about=table["about"].strip(),
        scene=table["scene"],
        files=table.get("files", {}),
        start=_script(table.get("start", "")),
        examples={rule: _example(fields) for rule, fields in table["rules"].items()},
    )


def _example(table: dict[str, Any]) -> Example:
    return Example(
        given=_script(table.get("given", "")),
        fails=_script(table["fails"]),
        mended=_script(table["mended"]),
        check=table.get("check", STAGED_CHECK),
        also=tuple(table.get("also", ())),
    )


def _script(text: str) -> Script:
    if not text:
        return ()
    turns = []
    for paragraph in text.strip().split("\n\n"):
        sentence, *steps = _BEFORE_A_STEP.split(paragraph)
        turns.append(Turn(" ".join(sentence.split()), tuple(steps)))
    return tuple(turns)
