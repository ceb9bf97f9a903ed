"""Reads `.continuity.toml`, and says of a broken one all that is wrong with it."""

import difflib
import re
from collections.abc import Iterable

from continuity_hooks.base.light_typing import Any, NamedTuple
from continuity_hooks.core.config import LEVELS
from continuity_hooks.core.model import ERROR, OFF, WARNING
from continuity_hooks.core.settings import InvalidValue, Setting, one_of
from continuity_hooks.engine.protocols import all_rules
from continuity_hooks.formats.toml import parse_toml

_TOP = ""  # The keys above the first table.
Tables = dict[str, dict[str, Setting[Any]]]


class Reading(NamedTuple):
    """A config's values, or its problem and the line of that."""

    values: tuple[tuple[str, Any], ...] = ()
    problem: str = ""
    line: int | None = None


class _Fault(NamedTuple):
    table: str
    key: str
    problem: str


def read_config(data: bytes, settings: Iterable[Setting[Any]]) -> Reading:
    """Returns the values that differ from their defaults, or all that is wrong with a config."""
    try:
        document = parse_toml(data)
    except UnicodeDecodeError as error:
        return Reading(problem="it is not UTF-8 text", line=data.count(b"\n", 0, error.start) + 1)
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else None
        return Reading(problem=f"it is not valid TOML: {error}", line=line)

    tables = _tables(settings)
    values: dict[str, Any] = {}
    faults = _read_table(_TOP, document, tables, values)
    for table in tables:
        if table != _TOP and isinstance(document.get(table), dict):
            faults += _read_table(table, document[table], tables, values)
    if faults:
        problem = "; ".join(fault.problem for fault in faults)
        return Reading(problem=problem, line=_line_of(faults[0], data.decode("utf-8-sig")))
    return Reading(tuple(values.items()))


def _tables(settings: Iterable[Setting[Any]]) -> Tables:
    level = one_of(ERROR, WARNING, OFF)
    levels = [Setting(f"{LEVELS}.{rule}", "", level) for rule in all_rules()]
    tables: Tables = {_TOP: {}}
    for setting in (Setting("version", 1, _version), *settings, *levels):
        table, _, key = setting.key.rpartition(".")
        tables.setdefault(table, {})[key] = setting
        if table != _TOP:
            tables[_TOP][table] = Setting(table, None, _table)
    return tables


def _version(value: Any) -> int:
    if type(value) is not int or value != 1:
        raise InvalidValue("1 (a later one needs an upgrade)")
    return value


def _table(value: Any) -> None:
    if not isinstance(value, dict):
        raise InvalidValue("a table")


def _read_table(
    table: str, written: dict[str, Any], tables: Tables, values: dict[str, Any]
) -> list[_Fault]:
    """Adds the good values to `values`, and returns the faults."""
    faults = []
    for key, given in written.items():
        setting = tables[table].get(key)
        if setting is None:
            faults.append(_Fault(table, key, _unknown(table, key, tables)))
            continue
        try:
            value = setting.check(given)
        except InvalidValue as wanted:
            faults.append(_Fault(table, key, f"`{setting.key}` must be {wanted}, not {given!r}"))
            continue
        if value != setting.default:
            values[setting.key] = value
    return faults


def _unknown(table: str, key: str, tables: Tables) -> str:
    name = f"{table}.{key}".lstrip(".")
    subject = f"unknown rule `{key}`" if table == LEVELS else f"unknown key `{name}`"
    homes = [home for home, known in tables.items() if key in known and home != _TOP]
    if homes:
        return f"{subject} (it belongs under [{homes[0]}])"
    if key in tables[_TOP]:
        return f"{subject} (it belongs above the first table)"
    [nearest] = difflib.get_close_matches(key.lower(), tables[table], n=1, cutoff=0)
    return f"{subject} (did you mean `{nearest}`?)"


def _line_of(fault: _Fault, text: str) -> int | None:
    table = _TOP
    for number, line in enumerate(text.split("\n"), 1):
        before_value = line.partition("#")[0].partition("=")[0]
        words = re.findall(r"[\w-]+", before_value)
        if line.lstrip().startswith("[") and words:
            table = words[0]
        is_in_its_table = fault.table in (_TOP, table, *words)
        if fault.key in words and is_in_its_table:
            return number
    return None
