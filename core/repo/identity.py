"""Who is writing. The code repository decides, for people with a work and a private identity."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from core.repo import git


@dataclass(frozen=True)
class Author:
    name: str
    email: str


@dataclass(frozen=True)
class GitSettings:
    """What ox takes from a repository's git settings, and the user's global ones behind them."""

    author: Author
    ssh_command: str | None
    origin: str | None
    rewritten_origin: str | None = None  # what `url.<base>.insteadOf` makes of it, if that is another URL


def read(folder: Path) -> GitSettings:
    wanted = r"^(user\.(name|email)|core\.sshcommand|remote\.origin\.url|url\..*\.insteadof)$"
    listed = git.attempt(None, "-C", str(folder), "config", "--null", "--get-regexp", wanted).stdout
    pairs = [entry.partition("\n")[::2] for entry in listed.decode(errors="replace").split("\0")]
    values = dict(pairs)
    name, email = (_plain(values.get(key, "")) for key in ("user.name", "user.email"))
    origin = next((value for key, value in pairs if key == "remote.origin.url"), None)  # git fetches from the first
    return GitSettings(
        author=Author(name or _login(), email or f"{_login()}@localhost"),
        ssh_command=values.get("core.sshcommand"),
        origin=origin,
        rewritten_origin=_rewritten(origin, pairs) if origin else None,
    )


def _rewritten(url: str, settings: list[tuple[str, str]]) -> str | None:
    """As in git, the longest alias wins."""
    aliases = [(alias, key) for key, alias in settings if key.startswith("url.") and alias and url.startswith(alias)]
    if not aliases:
        return None
    alias, key = max(aliases, key=lambda each: len(each[0]))
    return key.removeprefix("url.").removesuffix(".insteadof") + url.removeprefix(alias)


def _plain(value: str) -> str:
    return re.sub(r"[<>\x00-\x1f]", "", value).strip()


def _login() -> str:
    import getpass

    try:
        return _plain(getpass.getuser()) or "someone"
    except (KeyError, OSError):
        return f"user{os.getuid()}"
