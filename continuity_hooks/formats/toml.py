"""TOML within our limits."""

import re
import tomllib

from continuity_hooks.base.light_typing import Any
from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE

# A bare, "quoted" or 'literal' name.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')"""
# A key starts a line or a table's header, or follows `{` or `,` in an inline table.
_BEFORE_KEY = r"(?:^[ \t]*+\[?\[?|[{,])[ \t]*+"
# `a.b.c.` and so on, beyond the limit. tomllib takes quadratic time over a key's parts.
_DEEP_KEY = rf"(?m){_BEFORE_KEY}(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}"
_TOO_DEEP = f"it nests deeper than {MAX_DEPTH} levels"


def parse_toml(data: bytes) -> dict[str, Any]:
    """Parses TOML. Raises ValueError with the cause if it is invalid, too large or too deep."""
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(TOO_LARGE)
    text = data.decode("utf-8-sig")
    if re.search(_DEEP_KEY, text):
        raise ValueError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
