"""The names from `typing` that this package uses, without what they cost at start-up.

Importing `typing`, and compiling a constructor for each of its named tuples, would be a sixth of
the time that an agent waits before each write. A type checker sees the real names. A running
program gets the stand-ins.
"""

from collections.abc import Iterable
from operator import itemgetter
from types import GenericAlias

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any as Any
    from typing import Generic as Generic
    from typing import NamedTuple as NamedTuple
    from typing import NoReturn as NoReturn
    from typing import Protocol as Protocol
    from typing import Self as Self
    from typing import TextIO as TextIO
    from typing import TypeVar as TypeVar


class _WithFields(type):
    """A metaclass that makes each annotation a field, and each value that field's default."""

    def __new__(mcs, name: str, bases: tuple[type, ...], body: "dict[str, Any]") -> "Any":
        record: Any = super().__new__(mcs, name, bases, {**body, "__slots__": ()})
        fields = tuple(record.__annotations__)
        record._fields = fields
        record._field_defaults = {field: body[field] for field in fields if field in body}
        for position, field in enumerate(fields):
            setattr(record, field, property(itemgetter(position)))
        return record


class _NamedTuple(tuple[object, ...], metaclass=_WithFields):
    if TYPE_CHECKING:
        _fields: tuple[str, ...]
        _field_defaults: dict[str, object]

    def __new__(cls, /, *values: object, **named: object) -> "Self":
        if not named and len(values) == len(cls._fields):
            return tuple.__new__(cls, values)
        others = cls._fields[len(values) :]
        if not others or not named.keys() <= set(others):
            raise TypeError(f"{cls.__name__} takes each of {cls._fields} once, and no more")
        known = cls._field_defaults | named
        try:
            return tuple.__new__(cls, (*values, *map(known.__getitem__, others)))
        except KeyError as missing:
            raise TypeError(f"{cls.__name__} needs {missing}") from None

    @classmethod
    def _make(cls, values: Iterable[object]) -> "Self":
        return cls(*values)

    def _replace(self, /, **changes: object) -> "Self":
        values = list(self)
        for field, value in changes.items():
            values[self._fields.index(field)] = value
        return tuple.__new__(type(self), values)

    def _asdict(self) -> dict[str, object]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[object, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        fields = [f"{field}={value!r}" for field, value in self._asdict().items()]
        return f"{type(self).__name__}({', '.join(fields)})"


if not TYPE_CHECKING:
    Any = NoReturn = Protocol = Self = TextIO = object
    NamedTuple = _NamedTuple

    class Generic:
        __class_getitem__ = classmethod(GenericAlias)

    def TypeVar(name: str, *choices: type, bound: object = None) -> type:
        return object
