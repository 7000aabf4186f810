"""Where ox keeps things: the XDG folders, or all of them under `OX_HOME`."""

import os

TYPE_CHECKING = False  # the hooks cannot wait for `typing` or `pathlib` to load
if TYPE_CHECKING:
    from pathlib import Path

_XDG = {"data": ".local/share", "config": ".config", "cache": ".cache", "state": ".local/state"}


def named(name: str) -> str:
    if home := os.environ.get("OX_HOME"):
        return os.path.join(os.path.abspath(os.path.expanduser(home)), name)
    base = os.environ.get(f"XDG_{name.upper()}_HOME", "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(f"~/{_XDG[name]}"), "ox")


def _folder(name: str) -> "Path":
    from pathlib import Path

    return Path(named(name))


def data() -> "Path":
    """The checkouts."""
    return _folder("data")


def config() -> "Path":
    """The user's settings and bindings."""
    return _folder("config")


def cache() -> "Path":
    """What can be deleted at any time and comes back the same."""
    return _folder("cache")


def state() -> "Path":
    """What belongs to this machine and is never committed, such as logs."""
    return _folder("state")
