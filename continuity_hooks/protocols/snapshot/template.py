"""The snapshot that `init` starts a project with."""

from continuity_hooks.formats.frontmatter import NONE, newline_of, quoted
from continuity_hooks.protocols.snapshot.model import SECTIONS

_FRONTMATTER = """\
---
saved: {saved}
phase: 0
wave: none
tasks:
  total: 0
  done: 0
  blocked: 0
verification_baseline:
  command: none
  result: "not verified"
  commit: none
  content: none
verification_command: {command}
state_head: {head}
state_content: "none"
---
"""


def first_snapshot(body: str | None, saved: str, head: str, command: str) -> str:
    """Frontmatter above the body, which stays as it is. With no body, the empty sections."""
    if body is None:
        body = "# Session state\n" + "".join(f"\n## {section}\n" for section in SECTIONS)
    command_value = quoted(command) if command else NONE
    block = _FRONTMATTER.format(saved=quoted(saved), head=quoted(head), command=command_value)
    byte_order_mark = "\ufeff" if body.startswith("\ufeff") else ""
    block = block.replace("\n", newline_of(body))
    return byte_order_mark + block + body.removeprefix(byte_order_mark)
