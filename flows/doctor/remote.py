"""Whether the remote answers to these credentials, and still has the history that this checkout saw."""

from collections.abc import Iterator
from functools import partial

from core import locks
from core.repo import transport
from core.repo.checkout import BASE_REF
from flows.doctor.findings import Finding, Site
from flows.sync import moved
from merge import rewrites


def check(site: Site) -> Iterator[Finding]:
    checkout = site.checkout
    if not checkout.remote or transport.is_redirected(checkout):  # `damage.git_settings` reports that
        return
    tip = transport.branches(checkout, site.network).get(checkout.branch)
    base = checkout.resolve(BASE_REF)
    if base is None or tip == base:
        return
    with locks.held(checkout.own / "sync.lock", 180):
        gone = rewrites.gone(checkout, transport.fetch(checkout, site.network))
    if gone:
        message = f"The history of {checkout.remote} was rewritten. `ox sync` follows it, and keeps what it dropped."
        yield Finding("rewritten", message, mend=partial(site.sync, must_push=False), subject=checkout.path)


def has_moved(site: Site) -> Iterator[Finding]:
    messages = (moved.message(here, site.place.kind) for here in site.users)
    yield from (Finding("moved", message) for message in messages if message)
