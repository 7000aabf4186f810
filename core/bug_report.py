"""Logs an error that ox did not expect, with what a bug report needs."""

import platform
import sqlite3
import traceback
from importlib import metadata

from core import log, secrets

LOG = "errors"
_PACKAGES = ("ox-memory", "pygit2", "typer", "mcp")


def write(error: BaseException) -> str:
    """Logs the traceback and the versions, and returns a sentence that names the log."""
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = [f"{name} {installed.get(name, 'unknown')}" for name in _PACKAGES]
    versions += [f"Python {platform.python_version()}", f"SQLite {sqlite3.sqlite_version}", platform.platform()]
    # The message may quote what a person typed, and this log is meant to be passed on.
    trace = secrets.redact("".join(traceback.format_exception(error)))
    log.append(LOG, [", ".join(versions), trace])
    return f"The traceback is in {log.path(LOG)}; please add it to a bug report."
