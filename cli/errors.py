"""Turns any exception into an error for a person, for the commands, the MCP tools and the web page alike."""

from core.errors import OxError


def explained(error: Exception) -> OxError:
    if isinstance(error, OxError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return OxError(
            f"{place}{error.strerror or error}.",
            "What ox acknowledged before is safe. Check the disk's space and permissions, then try again.",
        )
    from core import bug_report

    return OxError(f"Unexpected {type(error).__name__}: {error}", f"Run `ox doctor`. {bug_report.write(error)}")
