"""Fetches the content behind Git LFS pointers, through git-lfs. It is kept where git-lfs would keep it."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core import durable, programs
from core.errors import OxError
from core.repo import git, lfs
from core.repo.checkout import Checkout
from core.repo.git import Network
from core.repo.snapshot import Snapshot

_LEAST_SILENCE = 120  # seconds, since git-lfs reports no progress here
_FAILURES = "lfs-failures.json"
_NOT_INSTALLED = "git-lfs is not installed"


def missing(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, bytes]:
    """Those of the files that are pointers to content which this machine lacks."""
    contents = ((path, snapshot.read(path)) for path in paths)
    return {path: data for path, data in contents if data and lfs.is_missing(str(snapshot.checkout.path), data)}


def fetch(checkout: Checkout, pointers: dict[str, bytes], network: Network) -> dict[str, str]:
    """Returns why each file that did not come is missing."""
    why = obstacle(checkout)
    if why or not pointers:
        return dict.fromkeys(pointers, why)
    failures = {}
    # In a scratch repository, no `.lfsconfig` from a teammate can name another server, and git-lfs installs no hooks.
    with tempfile.TemporaryDirectory(prefix="ox-lfs-") as scratch:
        git.run(None, "init", "--quiet", "--template=", scratch)
        ssh = git.attempt(checkout.path, "config", "core.sshCommand").stdout.decode().strip()
        settings = {
            "remote.origin.url": checkout.url(),
            "lfs.storage": str(checkout.git_dir / "lfs"),
            "core.sshCommand": ssh,
        }
        settings |= {"lfs.fetchinclude": "*", "lfs.skipdownloaderrors": "false"}
        for name, value in settings.items():
            if value:
                git.run(Path(scratch), "config", "--", name, value)
        patient = replace(network, silence=max(network.silence, _LEAST_SILENCE))
        for path, pointer in pointers.items():
            network.progress(f"fetching {path}")
            why = _fetch_one(checkout, Path(scratch), pointer, patient)
            if why:
                failures[path] = why
    with suppress(OSError):
        earlier = {path: why for path, why in last_failures(checkout).items() if path not in pointers}
        durable.write_json(checkout.own / _FAILURES, earlier | failures)
    return failures


def _fetch_one(checkout: Checkout, scratch: Path, pointer: bytes, network: Network) -> str:
    if lfs.size(pointer) > lfs.LARGEST:
        return f"it is larger than {lfs.LARGEST // 2**20} MB"
    try:
        # Not with --git-dir, which git-lfs would apply to a remote on this disk as well.
        done = git.transfer(None, network, "-C", str(scratch), "lfs", "smudge", "--", "file", stdin=pointer)
    except OxError as error:
        return error.message.rstrip(".")
    if not lfs.is_missing(str(checkout.path), pointer):
        return ""
    said = b"\n".join(line for line in done.stderr.splitlines() if b"rror" in line and b"Errors logged" not in line)
    return f"git-lfs could not fetch it from {checkout.remote}: {git.complaint(said)[:400].rstrip('.')}"


def obstacle(checkout: Checkout) -> str:
    """Why nothing can be fetched. Empty where it can be tried."""
    if not checkout.remote:
        return "this repository has no remote"
    return "" if programs.find("git-lfs") else _NOT_INSTALLED


def last_failures(checkout: Checkout) -> dict[str, str]:
    return {path: str(why) for path, why in durable.read_state(checkout.own / _FAILURES).items()}
