"""The files that a task's prose names. They seed its claim, and help to tell it from others."""

import re

from continuity_hooks.base.patterns import normalise

WORD = r"[^\s`'\",;<>|*（）、，。：]+"
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")  # The `](url)` of a link.
_PLACE_IN_FILE = re.compile(r"(?::\d+(?:-\d+)?|#\S*|::\w\S*)$")  # `:12`, `#L12` or `::test`
# `src/cart.py`, `app/(shop)/[id]/page.tsx` or `src/api/`. Not `and/or`, `/api/users` or a URL.
_WITH_FOLDER = re.compile(r"(?:[\w.@+$()\[\]-]+/)+(?:[\w.@+$\[\]-]*\.[A-Za-z]\w{0,9})?")
# With no folder, only the ending tells `cart.py` from `cart.total`.
_BARE_NAME = re.compile(
    r"[\w.-]*\w\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|swift|dart|php|cs|cpp|[ch]"
    r"|sh|sql|s?css|html|md|txt|json|ya?ml|toml|ini|cfg|xml|tf|proto)|Makefile|Dockerfile"
    r"|\.(?:\w+(?:rc|ignore|-version)(?:\.\w+)?|editorconfig|env\.example)"
)
_PRODUCT = re.compile(r"(?:.*/)?(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three|Chart|D3)\.js")


def files_named_in(text: str) -> tuple[str, ...]:
    """Returns the words of a text that look like paths, each once and in order."""
    paths = map(file_named_by, re.findall(WORD, _LINK_TARGET.sub("]", text)))
    return tuple(dict.fromkeys(filter(None, paths)))


def file_named_by(word: str) -> str:
    """Returns the path that a word names, or "" if it looks like none."""
    if word.isalpha() and not word.endswith("file"):
        return ""
    name = _without_punctuation(word)
    is_path = _WITH_FOLDER.fullmatch(name) or _BARE_NAME.fullmatch(name)
    path = normalise(name) if is_path and not _PRODUCT.fullmatch(name) else None
    return path if path and "*" not in path else ""


def _without_punctuation(word: str) -> str:
    name = word.replace("\\_", "_").replace("\\", "/")  # An escape, or a path from Windows.
    name = name.lstrip("([").rstrip(".:!?)]_")
    return _PLACE_IN_FILE.sub("", name)
