"""Makes a checkout out of sight and moves it into place in one step, so that none is ever half-made."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core import durable, locks
from core.repo import git, identity
from core.repo.checkout import BASE_REF, DAMAGED, Checkout

# The user's global git settings suit their code. Here they would prompt, run hooks or rewrite bytes.
PINNED = {
    "core.autocrlf": "false",
    "core.safecrlf": "false",
    "core.symlinks": "false",
    "core.hooksPath": os.devnull,
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.ignoreStat": "false",
    "core.untrackedCache": "true",
    "core.logAllRefUpdates": "true",
    "core.fsync": "committed,index,reference",
    "index.version": "4",
    "index.skipHash": "false",
    "commit.gpgSign": "false",
    "push.default": "upstream",
    "push.gpgSign": "false",
    "pull.rebase": "true",
    "rebase.autoStash": "false",
    "maintenance.auto": "false",
}
# Outranks any .gitattributes, so that pulled content can neither start a filter nor change bytes.
ATTRIBUTES = "* -filter -text -ident !eol !working-tree-encoding\n"


def draft(checkout: Checkout, settings: identity.GitSettings) -> Checkout:
    """An empty checkout beside its final place, where nothing else looks. It needs no network."""
    checkout.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    made = Checkout(checkout.kind, checkout.path.with_name(f".draft-{os.urandom(6).hex()}"), checkout.remote)
    plain = ("-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", "--object-format=sha1")
    git.run(None, *plain, str(made.path))
    config = made.git_dir / "config"
    pins = "".join("[{}]\n\t{} = {}\n".format(*name.split("."), value) for name, value in PINNED.items())
    durable.write(config, config.read_bytes() + pins.encode())
    durable.write(made.git_dir / "info/attributes", ATTRIBUTES.encode())
    made.start_on(made.branch)
    made.adopt(settings)
    for name in ("config", "HEAD", "."):
        durable.flush(made.git_dir / name)
    return made


@contextmanager
def scratch(checkout: Checkout, settings: identity.GitSettings) -> Iterator[Checkout]:
    """A throwaway copy for a dry run: the same refs and waiting writes, borrowed objects, and no files."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="ox-") as folder:
        copy = Checkout(checkout.kind, Path(folder, "copy"), checkout.remote)
        if not checkout.exists:
            yield ensure(copy, settings)
            return
        unwanted = shutil.ignore_patterns("objects", "index", "*.lock", "*.tmp", "incoming", "rescued", "journal.json")
        with locks.held(checkout.own / "write.lock", 60):
            shutil.copytree(checkout.git_dir, copy.git_dir, symlinks=True, ignore=unwanted)
        durable.write(copy.git_dir / "objects/info/alternates", os.fsencode(checkout.git_dir / "objects") + b"\n")
        (copy.git_dir / "objects/pack").mkdir()
        yield copy


def publish(made: Checkout, checkout: Checkout, *, replacing: bool = False) -> None:
    with locks.held(checkout.path.with_name(".making.lock"), 30):
        if checkout.exists and not replacing:
            discard(made)  # another process was first
            return
        if checkout.path.exists():
            _set_aside(checkout)
        made.path.rename(checkout.path)
        durable.flush(checkout.path.parent)
    if (checkout.git_dir / BASE_REF).exists():
        checkout.note_base()


def _set_aside(checkout: Checkout) -> None:
    """Moves a damaged checkout out of the way, whole, for its records to be salvaged."""
    aside = Checkout(checkout.kind, Path(f"{checkout.path}{DAMAGED}{os.urandom(4).hex()}"))
    if checkout.base_note.exists():
        durable.write(aside.base_note, checkout.base_note.read_bytes())
    checkout.path.rename(aside.path)


def discard(made: Checkout) -> None:
    shutil.rmtree(made.path, ignore_errors=True)


def ensure(checkout: Checkout, settings: identity.GitSettings) -> Checkout:
    if not checkout.exists:
        publish(draft(checkout, settings), checkout)
    return checkout
