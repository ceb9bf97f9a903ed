"""Sets keys of a TOML file, and keeps every other byte."""

from collections.abc import Mapping

import tomlkit

from continuity_hooks.formats.text import split_bom


def with_values(data: bytes, values: Mapping[str, str | bool | list[str]]) -> bytes:
    """Returns valid TOML with the values set. Each key is `name` or `table.name`."""
    mark, text = split_bom(data.decode())
    # tomlkit keeps the line ends that it finds, but ends its own lines with LF.
    newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
    document = tomlkit.parse(text.replace(newline, "\n"))
    for key, value in values.items():
        table, _, name = key.rpartition(".")
        holder = document.setdefault(table, tomlkit.table()) if table else document
        if holder.get(name) != value:
            holder[name] = value
    return (mark + document.as_string().replace("\n", newline)).encode()
