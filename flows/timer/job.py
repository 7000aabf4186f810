"""What a timer runs: the sync's command line, and the login's variables that a scheduler does not set."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from core import launch
from core.errors import BadInput
from flows.timer import model

SYNC = ("sync", "--all", "--unattended")
LONGEST_MINUTES = 24 * 60

# These end up in a file as plain text, so none may be a variable that exists to hold a secret.
RECORDED = (
    "HOME",
    "PATH",
    "OX_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
    "SSH_AUTH_SOCK",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_CONFIG_GLOBAL",
    "GIT_SSL_CAINFO",
    "SSL_CERT_FILE",
    "GNUPGHOME",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
)
_CREDENTIAL = re.compile(r"://[^/\s]*@|^[^/\s]+:[^/\s]+@|sshpass\b.*\s-p|(?i:pass(word|wd|phrase)?|token|secret)=")
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")

# Agents that make a new socket at each login: the end of such a path, and a glob for its successors.
_PER_LOGIN = (
    (r"/ssh-[^/]+/agent\.\d+$", "/ssh-*/agent.*"),
    (r"/agent/s\.[^/]+$", "/agent/s.*"),
    (r"/com\.apple\.launchd\.[^/]+/Listeners$", "/com.apple.launchd.*/Listeners"),
)


@dataclass(frozen=True)
class Job:
    minutes: int
    launcher: tuple[str, ...]
    environment: dict[str, str]

    def arguments(self) -> list[str]:
        """The program and arguments for a scheduler to start, with `environment` set."""
        find_agent = _find_agent_script(self.environment.get("SSH_AUTH_SOCK", ""))
        return ["/bin/sh", "-c", f"{find_agent}exec {shlex.join([*self.launcher, *SYNC])}"]


def current(minutes: int) -> Job:
    """The job for this installation and this login."""
    environment = recordable() | model.recordable()
    for value in (*launch.command(), *environment.values()):
        if _UNWRITABLE.search(value):
            raise BadInput(
                f"A scheduler cannot be given {value!r}: it holds a control character or is not UTF-8.",
                "Change that path or variable, or run `ox daemon` instead.",
            )
    return Job(minutes, tuple(launch.command()), environment)


def recordable() -> dict[str, str]:
    """Returns the variables to store with the timer, without relative paths."""
    found = {name: os.environ[name] for name in RECORDED if os.environ.get(name) and name not in withheld()}
    if "OX_HOME" in found:
        found["OX_HOME"] = os.path.abspath(os.path.expanduser(found["OX_HOME"]))
    folders = found.get("PATH", os.defpath).split(os.pathsep)
    found["PATH"] = os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders))) or os.defpath
    return found


def withheld() -> list[str]:
    """The variables that are not recorded, because their values hold a credential."""
    return [name for name in RECORDED if _CREDENTIAL.search(os.environ.get(name, ""))]


def is_launchds(socket: str) -> bool:
    """launchd gives each of its jobs this agent's socket, whose path changes with each login and some updates."""
    return "/com.apple.launchd." in socket


def agent_is_gone(socket: str) -> bool:
    """Whether the recorded SSH agent has ended, and is of a kind whose successor cannot be found."""
    if not socket or Path(socket).exists():
        return False
    if is_launchds(socket):
        return not any(Path(socket).parents[1].glob("com.apple.launchd.*/Listeners"))
    return not _find_agent_script(socket)


def _find_agent_script(socket: str) -> str:
    """Returns shell code that switches to another of the user's SSH agents if the recorded one has gone."""
    for ending, glob in _PER_LOGIN:
        found = re.search(ending, socket)
        if found:
            candidates = shlex.quote(socket[: found.start()]) + glob
            return (
                f'for s in "$SSH_AUTH_SOCK" {candidates}; do [ -O "$s" ] && '
                "SSH_AUTH_SOCK=$s ssh-add -l >/dev/null 2>&1 && SSH_AUTH_SOCK=$s && break; done; "
            )
    return ""
