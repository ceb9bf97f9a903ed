"""The failures that we expect. Anything else that reaches the command line is a bug."""


class Failure(Exception):
    """A message for the user, with the one thing to do next."""

    status = 2

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class CannotCheck(Failure):
    """A failure that leaves no verdict: bad usage, a broken config, missing history."""


class Unreachable(CannotCheck):
    """A failure to reach a remote."""


class PushRefused(CannotCheck):
    """A remote's refusal of a push that no rival was ahead of."""


class Refused(Failure):
    """A failure in which the request was understood, and turned down."""

    status = 1


class ChangedMeanwhile(Refused):
    """A refusal to write a file that someone saved after the writer had read it."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed meanwhile, so it was not written", "try again")


def describe(error: BaseException) -> str:
    """Returns an error's message for the user. That of an OSError names its file."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return error.strerror
