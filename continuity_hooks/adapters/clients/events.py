"""Only `status.open_claims` imports this, for an annotation. It goes with that import."""

from typing import Protocol


class Event(Protocol):
    is_continuing: bool

    def text(self, key: str) -> str: ...
