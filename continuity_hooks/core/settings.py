"""A key of `.continuity.toml`: its name, its default, and the check that a value must pass."""

import re
from collections.abc import Callable

from continuity_hooks.base import patterns
from continuity_hooks.base.light_typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

if TYPE_CHECKING:
    from typing import overload

T = TypeVar("T")


class InvalidValue(Exception):
    """Its text says what the value must be, such as "true or false"."""


class Setting(Generic[T]):
    """`check` turns what the file says into the value, or raises `InvalidValue`."""

    def __init__(self, key: str, default: Any, check: Callable[[Any], T]) -> None:
        self.key = key  # With its table, such as "claims.stale_hours".
        self.default: T = default
        self.check = check

    if TYPE_CHECKING:

        @overload
        def __get__(self, config: None, owner: type) -> Self: ...
        @overload
        def __get__(self, config: object, owner: type) -> T: ...

    def __get__(self, config: Any, owner: type) -> Any:
        """Declared on `Config` itself, a setting reads as `config.leads`."""
        if config is None:
            return self
        return config[self]


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise InvalidValue("true or false")
    return value


def one_of(*words: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if value not in words:
            raise InvalidValue(" or ".join(f'"{word}"' for word in words))
        return str(value)

    return check


def whole_number(least: int, most: int) -> Callable[[Any], int]:
    def check(value: Any) -> int:
        if type(value) is not int or not least <= value <= most:
            raise InvalidValue(f"a whole number, {least} to {most}")
        return value

    return check


def amount(most: int, wanted: str) -> Callable[[Any], float]:
    def check(value: Any) -> float:
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise InvalidValue(wanted)
        return float(value)

    return check


def list_of(check_one: Callable[[Any], str], wanted: str) -> Callable[[Any], tuple[str, ...]]:
    def check(value: Any) -> tuple[str, ...]:
        if not isinstance(value, list):
            raise InvalidValue(f"a list of {wanted}")
        try:
            return tuple(map(check_one, value))
        except InvalidValue:
            raise InvalidValue(f"a list of {wanted}") from None

    return check


def is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def name(value: Any) -> str:
    if not is_name(value):
        raise InvalidValue("a name")
    return str(value)


def branch_name(value: Any) -> str:
    if not is_name(value) or re.search(r"^-|[ ~^:?*\[]", value):
        raise InvalidValue("a branch name")
    return str(value).removeprefix("refs/heads/")


def pattern(value: Any) -> str:
    normal = patterns.normalise(value) if is_name(value) else None
    if normal is None:
        raise InvalidValue("a path inside the repository")
    return normal


def location(value: Any) -> str:
    """One file or folder, as opposed to a pattern."""
    path = pattern(value)
    if "*" in path or ".git" in path.lower().split("/"):
        raise InvalidValue("a path inside the repository")
    return path.rstrip("/")


pattern_list = list_of(
    pattern,
    f"paths inside the repository with at most {patterns.MAX_ALTERNATIVES} choices in braces",
)
