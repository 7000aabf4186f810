"""Makes the unpushed commits fit to go out: no secret in a message, the team's prefix, today's address, a signature.

This happens just before the push, so a rule that the host has added since is met by the commits that wait too.
"""

from dataclasses import dataclass, field, replace

from core import durable
from core.repo import history
from core.repo.checkout import FORMER_AUTHORS, Checkout


@dataclass(frozen=True)
class Demands:
    prefix: str = ""
    sign: bool = False
    scan: bool = False  # a person has made some of the commits, so nothing has checked those messages


@dataclass(frozen=True)
class Ready:
    tip: str
    redacted: dict[str, str] = field(default_factory=dict)  # by commit: the kind of secret that its message held


def prepare(checkout: Checkout, tip: str, upstream: str | None, demands: Demands) -> Ready:
    former = durable.read_state(checkout.own / FORMER_AUTHORS)
    if tip == upstream or (demands == Demands() and not former):
        return Ready(tip)
    commits = history.commits(checkout, tip, [upstream])
    author = checkout.author() if former else None
    redacted = {}
    wanted = []
    for commit in commits:
        message = commit.message
        if demands.scan:
            from core import secrets

            secret = secrets.find(message)
            if secret:
                redacted[commit.id] = secret.kind
                message = secrets.redact(message)
        by = author if author and commit.author.email in former else commit.author
        wanted.append(replace(commit, message=with_prefix(message, demands.prefix), author=by))
    if wanted == commits and not demands.sign:
        return Ready(tip)
    return Ready(history.rebuilt(checkout, wanted, upstream, sign=demands.sign) or tip, redacted)


def with_prefix(message: str, prefix: str) -> str:
    prefix = prefix.strip()
    return message if message.startswith(prefix) else f"{prefix} {message}"
