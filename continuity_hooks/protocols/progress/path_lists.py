"""Paths as people list them without code spans: between commas, and with remarks."""

import re

from continuity_hooks.base.patterns import split_at_commas

# The " (new)" of "a.ts (new), b.ts", but not the brackets of "Report (final).md".
_BRACKETED_REMARK = re.compile(r"(?m)(?<=\S) +(?:\([^()]*\)|\[[^\[\]]*\])(?=\s*(?:,|$)| \W{1,3} )")
# The "src/a.ts" and the "the handler" of "src/a.ts - the handler", or of "src/a.ts: the handler".
_WITH_REMARK = re.compile(r"(?P<path>\S+?)(?::| (?:[-–—#←→]|--|//|->|<-)) (?P<remark>.*)")
# A word that needs no further word to be a path: "a.ts", "src/", "src/**" or "*.{js,ts}".
_WHOLE_PATH = re.compile(r".*(?:\.[A-Za-z]\w*|[/*}])[;,]?")


def listed_in(text: str) -> list[str]:
    """What commas and line ends divide, without the remarks that can be told from it."""
    text = _BRACKETED_REMARK.sub("", text)
    parts = split_at_commas(text.replace(",\n", ",").replace("\n", ","))
    return [_without_remark(" ".join(part.split())) for part in parts]


def starts_with_path(text: str) -> bool:
    first, _, _rest = text.strip().partition(" ")
    return "/" in first or bool(_WHOLE_PATH.fullmatch(first.removesuffix(":")))


def is_unclear(value: str) -> bool:
    """Whether it may be a path among other words. `docs/Annual report.md` is one path."""
    *earlier, last = value.split()
    if not earlier or any("{" in word and "}" not in word for word in earlier):
        return False
    if any(_WHOLE_PATH.fullmatch(word) or word.endswith(":") for word in earlier):
        return True
    return bool(_WITH_REMARK.fullmatch(value)) and not _WHOLE_PATH.fullmatch(last)


def _without_remark(part: str) -> str:
    found = _WITH_REMARK.fullmatch(part)
    if not found:
        return part
    if _WHOLE_PATH.fullmatch(found["path"]):
        return found["path"]
    # "docs/2025 - report.md" is the name of one file.
    is_folder = "/" in found["path"] and not _WHOLE_PATH.fullmatch(found["remark"])
    return found["path"] if is_folder else part
