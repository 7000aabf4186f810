"""Errors meant for a person: what happened, the way out, and the exit status that goes with it."""


class OxError(Exception):
    """The job failed, and a retry may help."""

    exit_status = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class BadInput(OxError):
    """The input or the usage is wrong, so the same call would fail again."""

    exit_status = 2


class NeedsPerson(OxError):
    """ox will not decide this by itself."""

    exit_status = 3


class Ambiguous(BadInput):
    """A part of an id fits several records."""
