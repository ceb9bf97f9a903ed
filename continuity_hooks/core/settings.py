"""A key of `.continuity.toml`: its name, its default, and the check that a value must pass."""

import re
from collections.abc import Callable

from continuity_hooks.base import patterns
from continuity_hooks.base.light_typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

if TYPE_CHECKING:
    from typing import overload

T = TypeVar("T")


class InvalidValue(Exception):
    """The error for a bad value. Its text says what is wanted, such as "true or false"."""


class Setting(Generic[T]):
    """One config key. Its `check` turns the file's value into ours, or raises `InvalidValue`."""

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
        """Returns the value when read from a `Config`, as in `config.leads`.

        Read from the class, it returns the setting itself.
        """
        if config is None:
            return self
        return config[self]


def switch(value: Any) -> bool:
    """Returns the value if it is true or false. Raises `InvalidValue` otherwise."""
    if not isinstance(value, bool):
        raise InvalidValue("true or false")
    return value


def one_of(*words: str) -> Callable[[Any], str]:
    """Returns a check that accepts only the given words."""

    def check(value: Any) -> str:
        if value not in words:
            raise InvalidValue(" or ".join(f'"{word}"' for word in words))
        return str(value)

    return check


def whole_number(least: int, most: int) -> Callable[[Any], int]:
    """Returns a check that accepts a whole number from `least` to `most`."""

    def check(value: Any) -> int:
        if type(value) is not int or not least <= value <= most:
            raise InvalidValue(f"a whole number, {least} to {most}")
        return value

    return check


def amount(most: int, wanted: str) -> Callable[[Any], float]:
    """Returns a check that accepts a number from 0 to `most`. `wanted` is its error text."""

    def check(value: Any) -> float:
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise InvalidValue(wanted)
        return float(value)

    return check


def list_of(check_one: Callable[[Any], str], wanted: str) -> Callable[[Any], tuple[str, ...]]:
    """Returns a check that accepts a list whose members all pass `check_one`."""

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
    """Returns the value if it is printable and not blank. Raises `InvalidValue` otherwise."""
    if not is_name(value):
        raise InvalidValue("a name")
    return str(value)


def branch_name(value: Any) -> str:
    """Returns a branch's name without `refs/heads/`, or raises `InvalidValue`."""
    if not is_name(value) or re.search(r"^-|[ ~^:?*\[]", value):
        raise InvalidValue("a branch name")
    return str(value).removeprefix("refs/heads/")


def pattern(value: Any) -> str:
    """Returns a path pattern in its normal form, or raises `InvalidValue`."""
    normal = patterns.normalise(value) if is_name(value) else None
    if normal is None:
        raise InvalidValue("a path inside the repository")
    return normal


def location(value: Any) -> str:
    """Returns the path of one file or folder. Raises `InvalidValue` for a wildcard or `.git`."""
    path = pattern(value)
    if "*" in path or ".git" in path.lower().split("/"):
        raise InvalidValue("a path inside the repository")
    return path.rstrip("/")


pattern_list = list_of(
    pattern,
    f"paths inside the repository with at most {patterns.MAX_ALTERNATIVES} choices in braces",
)
