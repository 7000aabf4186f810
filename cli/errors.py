"""Turns any exception into an error for a person, for the commands, the MCP tools and the web page alike."""

import errno

from core.errors import OxError


def explained(error: Exception) -> OxError:
    if isinstance(error, OxError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        hint = "What ox acknowledged before is safe. Check the disk's space and permissions, then try again."
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            hint += " In an agent's sandbox, use ox's MCP tools instead: observation_put, memory_write or murmur."
        return OxError(f"{place}{error.strerror or error}.", hint)
    from core import bug_report

    return OxError(f"Unexpected {type(error).__name__}: {error}", f"Run `ox doctor`. {bug_report.write(error)}")
