"""The settings of `.continuity.toml`. Each protocol declares its own beside these."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from continuity_hooks.base.light_typing import Any, TypeVar
from continuity_hooks.base.patterns import PathSet, covers
from continuity_hooks.core import settings
from continuity_hooks.core.declaration import INBOX, Declaration
from continuity_hooks.core.settings import Setting

T = TypeVar("T")
CONFIG_PATH = ".continuity.toml"
ROOT_PATH = ".continuity-root"  # At the top of a repository, it names the project's subfolder.
LEVELS = "rules"  # The table that gives rules another level.
DIRECT, PULL_REQUEST = "direct", "pull-request"
_LEADS = ("lead", "orchestrator", "team-lead", "project-owner")
_TESTS = (
    *("**/test/", "**/tests/", "**/__tests__/"),
    *("**/*.test.*", "**/*.spec.*", "**/test_*.py", "**/*_test.*", "**/*_spec.rb"),
)


def _command(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise settings.InvalidValue("a shell command")
    return value.strip()


RELEASE_BRANCHES = ("release/*", "releases/*")


class Values:
    """The values of some settings. Only those that differ from their default are kept."""

    def __init__(self, protocols: Sequence[Declaration], values: Mapping[str, Any]) -> None:
        self.protocols = protocols
        self.values = dict(sorted(values.items()))
        self._hash = hash(tuple(self.values.items()))

    def __getitem__(self, setting: Setting[T]) -> T:
        value: T = self.values.get(setting.key, setting.default)
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.values == other.values

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.values})"


class Layout(Values):
    """The settings that say where the protocols keep their files, as in `layout[STATE_FILE]`."""

    @cached_property
    def switched_on(self) -> list[Declaration]:
        """Returns the protocols that are not switched off."""
        return [
            protocol for protocol in self.protocols if not protocol.switch or self[protocol.switch]
        ]

    @cached_property
    def bookkeeping_patterns(self) -> list[str]:
        return [pattern for protocol in self.protocols for pattern in protocol.bookkeeping(self)]

    @cached_property
    def bookkeeping(self) -> PathSet:
        """Returns the set of the protocols' own files."""
        return PathSet(self.bookkeeping_patterns)

    @cached_property
    def task_files(self) -> PathSet:
        """Returns the set of the files that hold tasks, the records about them, or entries."""
        listing = [protocol for protocol in self.protocols if protocol.item_source]
        return PathSet([INBOX, *(path for one in listing for path in one.bookkeeping(self))])


class Config(Values):
    """A project's settings. Read a protocol's own setting as in `config[ROSTER]`."""

    integration_branch = Setting("integration_branch", "", settings.branch_name)
    flow = Setting("flow", DIRECT, settings.one_of(DIRECT, PULL_REQUEST))
    leads = Setting("agents.leads", _LEADS, settings.list_of(settings.name, "names"))
    unidentified = Setting("agents.unidentified", "strict", settings.one_of("strict", "guest"))
    stale_hours = Setting("claims.stale_hours", 4.0, settings.amount(10**6, "a number of hours"))
    test_patterns = Setting("claims.tests", _TESTS, settings.pattern_list)
    self_service = Setting("claims.self_service", False, settings.switch)
    setup = Setting("claims.setup", "", _command)
    shared = Setting("claims.shared", (), settings.pattern_list)
    ignore_branches = Setting(
        "claims.ignore_branches",
        RELEASE_BRANCHES,
        settings.list_of(settings.pattern, "branch names"),
    )
    frozen_extend = Setting("frozen.extend", (), settings.pattern_list)
    frozen_allow = Setting("frozen.allow", (), settings.pattern_list)
    frozen_always = Setting("frozen.always", (), settings.pattern_list)
    refresh = Setting("state.refresh", "always", settings.one_of("always", "integration", "never"))
    commit_seconds = Setting("verify.commit_seconds", 30.0, settings.amount(86400, "0 to 86400"))
    require_green = Setting("verify.require_green", False, settings.switch)
    record_tests = Setting("verify.record_tests", True, settings.switch)
    verify_ignore = Setting("verify.ignore", (), settings.pattern_list)
    verify_include = Setting("verify.include", (), settings.pattern_list)
    checkpoints_kept = Setting("checkpoints.keep", 20, settings.whole_number(1, 1000))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.protocols, self._values_of(self._places()))

    @cached_property
    def levels(self) -> dict[str, str]:
        """Returns the level that the config gives each rule that it names."""
        prefix = f"{LEVELS}."
        return {
            key.removeprefix(prefix): level
            for key, level in self.values.items()
            if key.startswith(prefix)
        }

    @property
    def stale_seconds(self) -> float:
        return self.stale_hours * 3600

    @property
    def has_pull_requests(self) -> bool:
        return self.flow == PULL_REQUEST

    @property
    def uses_claims_branch(self) -> bool:
        """Tells whether any claims are kept on the claims branch.

        All are in the pull-request flow. Those on task lists are in both flows.
        """
        if self.has_pull_requests:
            return True
        return any(protocol.needs_claims_branch for protocol in self.layout.switched_on)

    def ignores_branch(self, name: str) -> bool:
        return bool(name) and any(covers(pattern, name) for pattern in self.ignore_branches)

    def all_settings(self) -> list[Setting[Any]]:
        found = [member for member in vars(Config).values() if isinstance(member, Setting)]
        for protocol in self.protocols:
            found += [*protocol.places, *protocol.settings]
        return found

    def is_lead(self, name: str) -> bool:
        return any(name.casefold() == lead.casefold() for lead in self.leads)

    def with_value(self, setting: Setting[T], value: T) -> "Config":
        values = {**self.values, setting.key: value}
        if value == setting.default:
            del values[setting.key]
        return Config(self.protocols, values)

    def without_policy(self) -> "Config":
        """Returns the config with only its paths and its integration branch kept.

        Every setting that says who may do what is back at its default.
        """
        kept = [Config.integration_branch, *self._places()]
        return Config(self.protocols, self._values_of(kept))

    def _places(self) -> list[Setting[Any]]:
        return [place for protocol in self.protocols for place in protocol.places]

    def _values_of(self, wanted: Iterable[Setting[Any]]) -> dict[str, Any]:
        keys = [setting.key for setting in wanted]
        return {key: self.values[key] for key in keys if key in self.values}
