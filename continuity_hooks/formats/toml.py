"""TOML within our limits."""

import re
import tomllib
from typing import Any

from continuity_hooks.base.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_LARGE

_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')"""
# tomllib takes quadratic time over a key's parts.
_DEEP_KEY = rf"(?m)(?:^[ \t]*+\[?\[?|[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}"
_TOO_DEEP = f"it nests deeper than {MAX_DEPTH} levels"


def parse_toml(data: bytes) -> dict[str, Any]:
    """Raises ValueError with the cause."""
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(TOO_LARGE)
    text = data.decode("utf-8-sig")
    if re.search(_DEEP_KEY, text):
        raise ValueError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
