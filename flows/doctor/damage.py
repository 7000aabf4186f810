"""A checkout that is deleted, corrupt, in a format that ox cannot use, or no longer set up as ox made it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from core import durable, wording
from core.errors import OxError
from core.repo import blockers, create, git, store, swap, transport
from core.repo.checkout import Checkout
from flows.doctor.findings import Finding, Needs, Site
from flows.sync import repair

# An oddity in the team's history, such as a bad date, is no damage: a new clone would have it too.
_HARMLESS = re.compile(rb"(?m)^(notice:|warning|error in \w+ [0-9a-f]{40}: \w+:).*\n")


def check(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    if not checkout.exists:
        if checkout.remote or checkout.path.exists():
            message = f"There is no checkout at {checkout.path}. `ox doctor --fix` makes it again."
            yield Finding("checkout", message, mend=partial(_recreate, site), subject=checkout.path)
    elif _fault(checkout):
        with store.exclusive(checkout):  # a commit made during the scan looks like damage
            fault = _fault(checkout)
        if fault:
            remedy = "`ox doctor --fix` mends it or clones it again, and keeps what was not pushed."
            yield Finding("checkout", f"{fault} {remedy}", mend=partial(_repair, site), subject=checkout.path)


def _fault(checkout: Checkout) -> str | None:
    try:
        checkout.refuse_unsupported()
        swap.read_journal(checkout)
    except OxError as error:
        return error.message
    done = git.attempt(checkout.path, "fsck", "--no-dangling", "--no-progress")
    errors = _HARMLESS.sub(b"", done.stderr + done.stdout)
    if done.returncode and errors:
        first_lines = b"".join(errors.splitlines(keepends=True)[:2])
        return f"{checkout.path} is damaged: {git.complaint(first_lines)}"
    return None


def _repair(site: Site) -> str:
    with suppress(OxError, OSError):
        repair.mend(site.checkout, site.users[0].git, site.network)
    return _recreate(site) if _fault(site.checkout) else "Rebuilt the damaged files in place."


def _recreate(site: Site) -> str:
    """The old folder stays beside the new one, where the salvage check finds it."""
    checkout = site.checkout
    draft = create.draft(checkout, site.users[0].git)
    try:
        if checkout.remote:
            known = (checkout.own / "branches.json").exists()
            draft.start_on(checkout.branch if known else transport.choose_branch(draft, site.network))
            transport.fetch(draft, site.network)
        if checkout.exists:
            with store.exclusive(checkout):
                create.publish(draft, checkout, replacing=True)
        else:
            create.publish(draft, checkout)
    finally:
        create.discard(draft)
    site.sync(must_push=False)
    return "Cloned it again." if checkout.remote else "Made it again."


def git_settings(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    listed = os.fsdecode(git.run(checkout.path, "config", "--local", "--list", "-z"))
    rows = (row.partition("\n") for row in listed.split("\0"))
    current = {name: value for name, _, value in rows}
    wrong = {name: value for name, value in create.PINNED.items() if current.get(name.lower()) != value}
    if checkout.remote and transport.is_redirected(checkout):
        wrong["remote.origin.url"] = checkout.remote.url
    attributes = checkout.git_dir / "info/attributes"
    attributes_changed = not (attributes.is_file() and attributes.read_bytes().endswith(create.ATTRIBUTES.encode()))

    def reset() -> str:
        saved = checkout.own / f"config-{os.urandom(4).hex()}"
        durable.write(saved, (checkout.git_dir / "config").read_bytes())
        for name, value in wrong.items():
            git.run(checkout.path, "config", "--replace-all", "--", name, value)
        if attributes_changed:
            theirs = attributes.read_bytes() + b"\n" if attributes.is_file() else b""
            durable.write(attributes, theirs + create.ATTRIBUTES.encode())
        return f"Set them back. The earlier settings are in {saved}."

    names = [*wrong, "info/attributes"] if attributes_changed else list(wrong)
    if names:
        message = f"Git settings that ox relies on were changed in {checkout.git_dir}: {wording.some(names)}."
        yield Finding("config", f"{message} `ox doctor --fix` sets them back.", mend=reset, subject=checkout.path)


def stale_locks(site: Site) -> Iterator[Finding]:
    checkout = site.checkout

    def remove() -> str:
        with store.exclusive(checkout):
            blockers.remove_stale(checkout, blockers.lock_files(checkout))
        return "Removed it."

    for path in blockers.stale(checkout, blockers.lock_files(checkout)):
        message = f"A git process that died left the lock {path}. `ox sync` or `ox doctor --fix` removes it."
        yield Finding("lock", message, Needs.RETRY, remove, subject=path)
