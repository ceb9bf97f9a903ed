"""The files that a task's prose names. They seed its claim, and help to tell it from others."""

import re

from continuity_hooks.base.lazy import regex
from continuity_hooks.base.patterns import normalise

WORD = r"[^\s`'\",;<>|*（）、，。：]+"
_LINK_TARGET = regex(r"\]\([^()\s]*\)")  # The `](url)` of a link.
_PLACE_IN_FILE = regex(r"(?::\d+(?:-\d+)?|#\S*|::\w\S*)$")  # `:12`, `#L12` or `::test`
# `src/cart.py`, `app/(shop)/[id]/page.tsx` or `src/api/`. Not `and/or`, `/api/users` or a URL.
_WITH_FOLDER = regex(r"(?:[\w.@+$()\[\]-]+/)+(?:[\w.@+$\[\]-]*\.[A-Za-z]\w{0,9})?")
# With no folder, only the ending tells `cart.py` from `cart.total`.
_BARE_NAME = regex(
    r"[\w.-]*\w\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|swift|dart|php|cs|cpp|[ch]"
    r"|sh|sql|s?css|html|md|txt|json|ya?ml|toml|ini|cfg|xml|tf|proto"
    r"|rst|adoc|mdx|astro|kts|gradle|hpp|scala|exs|lua|ps1|ipynb)"
    r"|(?:Make|Docker|Container|Gem|Rake|Proc|Pip|Jenkins|[Jj]ust)file"
    r"|(?:MANIFEST|requirements[\w-]*)\.in|go\.mod"
    r"|\.(?:\w+(?:rc|ignore|-version)(?:\.\w+)?|editorconfig|env\.example)"
)
_PRODUCT = regex(r"(?:.*/)?(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three|Chart|D3)\.js")
# Before a file that a task only reads or cites, as in "per plan.md" or "like the one in a.py".
_CITING = (
    r"per|see|like|as (?:in|\w+ed (?:in|by))|according to|based on|similar to|following|against"
    r"|(?:described|defined|documented|specified|listed|outlined|shown) (?:in|by)"
    r"|reference(?=:)|reuse"
    r"|using|reusing|matching|mirroring|(?:not|never|without) (?:touch|chang|edit|modify)\w*"
)
_CITED_DIRECTLY = regex(rf"(?i)\b(?:{_CITING})\W*(?:the\W+)?$")
_CITED_LOOSELY = regex(rf"(?i)\b(?:{_CITING}|from|via|which|uses?|reuses?|calls?|imports?)\b")
_WORK = regex(
    r"(?i)\b(?:add|create|update|write|edit|extend|register|export|wire|implement|remove|delete"
    r"|move|rename|test)\b"
)
_ONLY_JOINING = regex(r"(?i)\W*(?:(?:and|or)\W*)?")


def files_worked_on(text: str) -> tuple[str, ...]:
    """Returns the files that a task's text names, without those that it plainly only cites.

    Its first file is its subject, unless the very words before it cite it.
    """
    text = _LINK_TARGET.sub("]", text)
    files: list[str] = []
    end = 0
    is_cited = False
    for word in re.finditer(WORD, text):
        if not (path := file_named_by(word[0])):
            continue
        lead_in = text[end : word.start()]
        if not end or not _ONLY_JOINING.fullmatch(lead_in) or "\n" in lead_in:
            is_cited = _cites(lead_in, has_subject=bool(files))
        if not is_cited:
            files.append(path)
        end = word.end()
    return tuple(dict.fromkeys(files))


def _cites(lead_in: str, has_subject: bool) -> bool:
    if _CITED_DIRECTLY.search(lead_in[-60:]):
        return True
    since_last_verb = _WORK.split(lead_in)[-1]
    return has_subject and bool(_CITED_LOOSELY.search(since_last_verb))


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
