"""Where ox keeps things: the XDG folders, or all of them under `OX_HOME`."""

import os
from pathlib import Path


def _folder(name: str, variable: str, default: str) -> Path:
    if home := os.environ.get("OX_HOME"):
        return Path(os.path.abspath(os.path.expanduser(home)), name)
    base = os.environ.get(variable, "")
    return (Path(base) if os.path.isabs(base) else Path.home() / default) / "ox"


def data() -> Path:
    """The checkouts."""
    return _folder("data", "XDG_DATA_HOME", ".local/share")


def config() -> Path:
    """The user's settings and bindings."""
    return _folder("config", "XDG_CONFIG_HOME", ".config")


def cache() -> Path:
    """What can be deleted at any time and comes back the same."""
    return _folder("cache", "XDG_CACHE_HOME", ".cache")


def state() -> Path:
    """What belongs to this machine and is never committed, such as logs."""
    return _folder("state", "XDG_STATE_HOME", ".local/state")
