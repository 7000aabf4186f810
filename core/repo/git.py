"""The one place that runs the `git` program.

ox is often started from a git hook, where GIT_DIR and its kin point at the user's code repository. So every
GIT_ variable is dropped, except those that carry transport and credentials.
"""

import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core import programs
from core.errors import OxError
from core.repo import urls

_PASSED_ON = (
    "GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL", "GIT_EXEC_PATH",
    "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_TERMINAL_PROMPT",
)  # fmt: skip
# From git 2.54 a hook can be named in the settings too, and runs whatever `core.hooksPath` says.
_HOOK_EVENTS = (
    "pre-push", "reference-transaction", "post-index-change", "pre-auto-gc", "post-checkout", "post-rewrite",
)  # fmt: skip
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    *(f"hook.{event}.enabled=false" for event in _HOOK_EVENTS),
    "core.fsyncMethod=fsync",  # on a Mac, git's default leaves the data in the drive's cache
)
_ALWAYS = ("--literal-pathspecs", "--no-replace-objects", *(word for each in _SETTINGS for word in ("-c", each)))
_PROGRESS = re.compile(r"(remote: )?([A-Z][\w ]+: +\d+(%|, done|\s*$)|Total \d|Delta compression)")
_LONGEST_TRANSFER = 3600


class GitFailed(OxError):
    """git exited with an error."""


class TimedOut(OxError):
    """git went silent on the network and was stopped."""


@dataclass(frozen=True)
class Network:
    """How a run may use the network."""

    silence: float = 30  # seconds; a large transfer may take as long as it likes while it makes progress
    prompts: bool = False
    unattended: bool = False
    progress: Callable[[str], None] = lambda _text: None


def _command(folder: Path | None, arguments: tuple[str, ...]) -> list[str]:
    program = programs.find("git")
    if program is None:
        raise OxError("git is not installed, or not on PATH.", "Install git 2.36 or later.")
    # Naming the git folder keeps a damaged checkout from being mistaken for a repository above it.
    place = ["-C", str(folder), "--git-dir=.git", "--work-tree=."] if folder else []
    return [program, *place, *_ALWAYS, *arguments]


def _environment() -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_PASSED_ON)}
    return {**kept, "LC_ALL": "C", "LANGUAGE": "C"}


def attempt(
    folder: Path | None, *arguments: str, stdin: bytes = b"", variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a local git command in a checkout, for callers that read the exit status themselves."""
    environment = _environment() | (variables or {})
    return subprocess.run(_command(folder, arguments), input=stdin, capture_output=True, env=environment)


def run(folder: Path | None, *arguments: str, stdin: bytes = b"", variables: dict[str, str] | None = None) -> bytes:
    done = attempt(folder, *arguments, stdin=stdin, variables=variables)
    if done.returncode != 0:
        verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise GitFailed(f"git {verb} failed: {complaint(done.stderr)}", "Run `ox doctor`.")
    return done.stdout


def text(folder: Path | None, *arguments: str, stdin: bytes = b"", variables: dict[str, str] | None = None) -> str:
    return os.fsdecode(run(folder, *arguments, stdin=stdin, variables=variables)).strip()


def in_project(root: str | Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Reads a project's code repository, and never fetches, even in a partial clone. None where git fails."""
    if not os.path.exists(os.path.join(root, ".git")):
        return None
    done = attempt(None, "--no-optional-locks", "-c", "protocol.allow=never", "-C", str(root), *arguments, stdin=stdin)
    return None if done.returncode else done.stdout


def own_setting(name: str) -> str:
    """From the user's and the system's settings, and never from the repository that ox was started in."""
    done = attempt(None, "-C", os.sep, "config", "--get", name, variables={"GIT_DIR": os.devnull})
    return os.fsdecode(done.stdout).strip()


def at_the_terminal(folder: Path, *arguments: str) -> int:
    """Runs a command that talks to the person, and returns its exit status. All that it prints goes to stderr."""
    locale = ("LC_ALL", "LANGUAGE")  # the program that it starts speaks the person's language
    environment = {name: value for name, value in _environment().items() if name not in locale}
    environment |= {name: os.environ[name] for name in locale if name in os.environ}
    return subprocess.run(_command(folder, arguments), env=environment, stdout=2).returncode


def without_index(folder: Path) -> dict[str, str]:
    """Variables for a command that would load a large index for nothing: they name one that is not there."""
    return {"GIT_INDEX_FILE": str(folder / ".git/ox/no-index")}


def complaint(stderr: bytes) -> str:
    """What git said, on one line, without progress, advice or credentials."""
    lines = (line.strip() for line in stderr.decode(errors="replace").splitlines())
    noise = ("hint:", "Please make sure you have", "and the repository exists", "error: failed to push")
    kept = [
        line for line in lines if line and re.search(r"\w", line.removeprefix("remote:")) and not line.startswith(noise)
    ]
    said = (re.sub("^(fatal|error): ", "", line) for line in kept if not _PROGRESS.match(line))
    return urls.masked("; ".join(line.rstrip(".") for line in dict.fromkeys(said)))[:1000] + "."


def transfer(
    folder: Path | None, network: Network, *arguments: str, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Runs a git command that talks to a remote, and stops it when it falls silent. `stdin` is a few lines at most."""
    environment = _environment()
    if not network.prompts:
        environment |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
    if network.unattended:
        environment |= {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
    # ssh prompts on the controlling terminal, and a new session has none.
    with subprocess.Popen(
        _command(folder, arguments),
        stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        start_new_session=not network.prompts,
    ) as process:
        try:
            if process.stdin:
                with suppress(BrokenPipeError), process.stdin:
                    process.stdin.write(stdin)
            out, err = _read_until_done(process, network)
        except BaseException:
            _stop(process, group=not network.prompts)
            raise
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def _read_until_done(process: subprocess.Popen[bytes], network: Network) -> tuple[bytes, bytes]:
    assert process.stdout and process.stderr
    out, err = bytearray(), bytearray()
    started = last_output = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, out)
        selector.register(process.stderr, selectors.EVENT_READ, err)
        while selector.get_map():
            ended = process.poll() is not None
            ready = selector.select(0 if ended else 0.1)
            if ended and not ready:
                break  # a shared ssh connection outlives git, and holds the pipe open
            for key, _ in ready:
                if chunk := os.read(key.fd, 65536):
                    key.data.extend(chunk)
                    last_output = time.monotonic()
                else:
                    selector.unregister(key.fileobj)
                last = b"".join(chunk.strip().splitlines()[-1:]).decode(errors="replace")
                if key.data is err and _PROGRESS.match(last):
                    network.progress(last)
            if time.monotonic() > min(last_output + network.silence, started + _LONGEST_TRANSFER):
                raise TimedOut(f"timed out after {network.silence:.0f} s with no answer.")
    return bytes(out), bytes(err)


def _stop(process: subprocess.Popen[bytes], group: bool) -> None:
    # SIGTERM first, on which git removes its lock files.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            (os.killpg if group else os.kill)(process.pid, number)
            process.wait(2)
            if not group:
                return
