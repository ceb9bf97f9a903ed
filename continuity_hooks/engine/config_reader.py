"""Validates `.continuity.toml` and says where it is wrong."""

import difflib
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import cfgv

from continuity_hooks.base import patterns
from continuity_hooks.core.config import BrokenConfig, Config, Layout
from continuity_hooks.engine.rules import all_rules
from continuity_hooks.formats.toml import parse_toml

Check = Callable[[Any], None]


def _require(holds: Callable[[Any], bool], wanted: str) -> Check:
    def check(value: Any) -> None:
        if not holds(value):
            raise cfgv.ValidationError(f"must be {wanted}, not {value!r}")

    return check


def _one_of(*words: str) -> Check:
    return _require(lambda value: value in words, " or ".join(f'"{word}"' for word in words))


def _list_of(holds: Callable[[Any], bool], wanted: str) -> Check:
    return _require(
        lambda value: isinstance(value, list) and all(map(holds, value)), f"a list of {wanted}"
    )


def _whole_number(least: int, most: int) -> Check:
    return _require(
        lambda value: type(value) is int and least <= value <= most,
        f"a whole number, {least} to {most}",
    )


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def _is_pattern(value: Any) -> bool:
    return _is_name(value) and patterns.normalise(value) is not None


def _is_location(value: Any) -> bool:
    path = _is_pattern(value) and patterns.normalise(value)
    return bool(path) and "*" not in str(path) and ".git" not in str(path).lower().split("/")


_PATTERNS = _list_of(_is_pattern, "paths inside the repository")
_SWITCH = _require(lambda value: isinstance(value, bool), "true or false")
_COMMANDS = _require(
    lambda value: (
        isinstance(value, dict)
        and all(_is_name(k) and isinstance(v, str) and v.strip() for k, v in value.items())
    ),
    "a table that gives each domain a command",
)
_SECONDS = _require(lambda value: type(value) in (int, float) and 0 <= value <= 86400, "0 to 86400")
_BRANCH = _require(
    lambda value: _is_name(value) and not re.search(r"^-|[ ~^:?*\[]", value), "a branch name"
)
_TABLES: dict[str, dict[str, Check]] = {
    "paths": dict.fromkeys(Layout._fields, _require(_is_location, "a path inside the repository")),
    "agents": {"leads": _list_of(_is_name, "names"), "unidentified": _one_of("strict", "guest")},
    "claims": {
        "stale_hours": _require(
            lambda value: type(value) in (int, float) and 0 <= value <= 10**6, "a number of hours"
        ),
        "tests": _PATTERNS,
    },
    "frozen": {"extend": _PATTERNS, "allow": _PATTERNS, "always": _PATTERNS},
    "state": {"refresh": _one_of("always", "integration", "never")},
    "verify": {
        "commit_seconds": _SECONDS,
        "require_green": _SWITCH,
        "include": _PATTERNS,
    },
    "quality": {"commands": _COMMANDS, "on_commit": _SWITCH, "floor": _whole_number(0, 100)},
    "checkpoints": {"keep": _whole_number(1, 1000)},
    "modes": {"in_use": _SWITCH, "docs": _PATTERNS, "tooling": _PATTERNS},
    "team": {
        "roster": _list_of(
            lambda value: _is_name(value) and bool(re.fullmatch(r"\w[\w.-]*", value)),
            "one-word names",
        ),
        "definitions": _list_of(_is_location, "folders inside the repository"),
        "delegate_phase": _SWITCH,
    },
    "rules": dict.fromkeys(all_rules(), _one_of("error", "warning", "off")),
}
_TOP: dict[str, Check] = {
    "version": _require(
        lambda value: type(value) is int and value == 1, "1 (a later one needs an upgrade)"
    ),
    "integration_branch": _BRANCH,
    **dict.fromkeys(_TABLES, _require(lambda value: isinstance(value, dict), "a table")),
}


class _Fault(NamedTuple):
    table: str
    key: str
    problem: str


def read_config(data: bytes) -> Config | BrokenConfig:
    try:
        document = parse_toml(data)
    except UnicodeDecodeError as error:
        return BrokenConfig(data.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text")
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        return BrokenConfig(int(place[1]) if place else None, f"it is not valid TOML: {error}")
    faults = _faults("", document, _TOP)
    for table, checks in _TABLES.items():
        if isinstance(document.get(table), dict):
            faults += _faults(table, document[table], checks)
    if faults:
        return BrokenConfig(
            _line_of(faults[0], data.decode("utf-8-sig")),
            "; ".join(fault.problem for fault in faults),
        )
    return _build(document)


def _faults(table: str, values: dict[str, Any], checks: dict[str, Check]) -> list[_Fault]:
    faults = []
    for key, value in values.items():
        name = f"{table}.{key}".lstrip(".")
        if key not in checks:
            kind = f"rule `{key}`" if table == "rules" else f"key `{name}`"
            faults.append(_Fault(table, key, f"unknown {kind}{_suggestion(key, checks)}"))
            continue
        try:
            cfgv.validate({key: value}, cfgv.Map(table, None, cfgv.Required(key, checks[key])))
        except cfgv.ValidationError as error:
            while isinstance(error.error_msg, cfgv.ValidationError):
                error = error.error_msg
            faults.append(_Fault(table, key, f"`{name}` {error.error_msg}"))
    return faults


def _suggestion(key: str, known: Collection[str]) -> str:
    homes = [table for table, checks in _TABLES.items() if key in checks]
    if homes or key in _TOP:
        return f" (it belongs {f'under [{homes[0]}]' if homes else 'above the first table'})"
    nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
    return f" (did you mean `{nearest[0]}`?)"


def _line_of(fault: _Fault, text: str) -> int | None:
    table = ""
    for number, line in enumerate(text.split("\n"), 1):
        words = re.findall(r"[\w-]+", line.partition("#")[0].partition("=")[0])
        if line.lstrip().startswith("[") and words:
            table = words[0]
        if fault.key in words and (not fault.table or fault.table in (table, *words)):
            return number
    return None


def _build(document: dict[str, Any]) -> Config:
    paths, agents, claims, frozen, state, verify, quality, checkpoints, modes, team, rules = (
        document.get(table, {}) for table in _TABLES
    )
    default = Config()

    def pattern_list(
        table: dict[str, Any], key: str, usual: tuple[str, ...] = ()
    ) -> tuple[str, ...]:
        return tuple(str(patterns.normalise(pattern)) for pattern in table.get(key, usual))

    return Config(
        integration_branch=document.get("integration_branch", "").removeprefix("refs/heads/"),
        layout=Layout(
            **{key: str(patterns.normalise(path)).rstrip("/") for key, path in paths.items()}
        ),
        leads=tuple(agents.get("leads", default.leads)),
        unidentified=agents.get("unidentified", default.unidentified),
        frozen_extend=pattern_list(frozen, "extend"),
        frozen_allow=pattern_list(frozen, "allow"),
        frozen_always=pattern_list(frozen, "always"),
        refresh=state.get("refresh", default.refresh),
        commit_seconds=verify.get("commit_seconds", default.commit_seconds),
        require_green=verify.get("require_green", default.require_green),
        verify_include=pattern_list(verify, "include"),
        stale_hours=claims.get("stale_hours", default.stale_hours),
        test_patterns=pattern_list(claims, "tests", default.test_patterns),
        levels=tuple(rules.items()),
        quality_commands=tuple(quality.get("commands", {}).items()),
        measure_on_commit=quality.get("on_commit", default.measure_on_commit),
        quality_floor=quality.get("floor", default.quality_floor),
        checkpoints_kept=checkpoints.get("keep", default.checkpoints_kept),
        uses_modes=modes.get("in_use", default.uses_modes),
        doc_patterns=pattern_list(modes, "docs", default.doc_patterns),
        tooling_patterns=pattern_list(modes, "tooling", default.tooling_patterns),
        roster=tuple(name.lower() for name in team.get("roster", default.roster)),
        definitions=tuple(
            folder.rstrip("/") for folder in pattern_list(team, "definitions", default.definitions)
        ),
        delegate_phase=team.get("delegate_phase", default.delegate_phase),
    )
