"""Publishes and lists murmurs."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from core import clock, dates, json_values, locks, secrets
from core.errors import BadInput, OxError
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.workspace import background
from core.workspace.workspace import Workspace
from ledger.murmurs import murmur as model
from ledger.murmurs.murmur import Murmur
from ledger.sessions.cleaning import relative

MOST_BYTES = {"text": 500, "topic": 100, "agent id": 200, "list of files": 4000}
SECONDS_APART = 5
_AS_JSON = 'Give plain text, or an object such as {"content": "...", "topic": "...", "files": "a.py,b.py"}.'


def compose(
    here: Workspace,
    text: str,
    *,
    topic: str = "",
    importance: str = "",
    scope: str = "",
    files: Sequence[str] = (),
    agent: str = "",
) -> Murmur:
    """A checked murmur, not yet stored. `text` may be a JSON object, whose fields the other arguments override."""
    from uuid6 import uuid7

    given = _fields(text.strip().lstrip("\ufeff"))
    named = (each.strip() for value in files or given["files"] for each in value.split(","))
    murmur = Murmur(
        id=str(uuid7()),
        time=clock.stamp(),
        text=given["content"].strip(),
        topic=(topic or given["topic"]).strip() or Murmur.topic,
        importance=_one_of(model.IMPORTANCES, importance or given["importance"] or Murmur.importance, "importance"),
        scope=_one_of(model.SCOPES, scope or Murmur.scope, "scope"),
        author=here.author.name,
        agent=agent.strip(),
        files=tuple(dict.fromkeys(_in_project(here, each) for each in named if each)),
    )
    if not murmur.text:
        raise BadInput(
            "The murmur is empty.", 'Say what you are doing, as in `ox murmur "Reworking the print worker"`.'
        )
    parts = (murmur.text, murmur.topic, murmur.agent, ",".join(murmur.files))
    for (name, most), part in zip(MOST_BYTES.items(), parts, strict=True):
        try:
            size = len(part.encode())
        except UnicodeError:
            raise BadInput(f"The murmur's {name} is not valid UTF-8.", "Nothing was stored.") from None
        if size > most:
            hint = "Shorten it. `ox memory put` takes longer notes."
            raise BadInput(f"The murmur's {name} is {size:,} bytes, and the limit is {most:,}.", hint)
        secrets.refuse(part, f"The murmur's {name}")
    return murmur


def _fields(text: str) -> json_values.Record:
    blank: json_values.Record = {"content": "", "topic": "", "importance": "", "files": []}
    if not (text.startswith("{") and text[1:].lstrip().startswith(('"', "'", "}"))):
        return blank | {"content": text}
    if (fields := json_values.load(text.encode(errors="backslashreplace"))) is None:
        raise BadInput("The murmur starts as JSON does, but is not valid JSON.", _AS_JSON)
    given = blank | {key.lower(): value for key, value in fields.items() if value is not None}
    given["files"] = given["files"] if isinstance(given["files"], list) else [given["files"]]
    for key in blank:
        if not all(isinstance(each, str) for each in (given[key] if key == "files" else [given[key]])):
            raise BadInput(f"The murmur's `{key}` is not text.", _AS_JSON)
    return given


def _one_of(choices: Sequence[str], typed: str, what: str) -> str:
    if (choice := typed.strip().lower()) not in choices:
        raise BadInput(f"There is no {what} {typed[:40]!r}.", f"Choose from {', '.join(choices)}.")
    return choice


def _in_project(here: Workspace, path: str) -> str:
    """Teammates know a file by its path from the project's root. A relative one may start there or here."""
    if "\0" in path:
        raise BadInput("A file's name holds a NUL character.", "Nothing was stored.")
    from_here = os.path.isabs(path) or path.startswith(("./", "../")) or not os.path.lexists(here.root / path)
    if from_here and (os.path.isabs(path) or os.path.lexists(path)):
        return relative(path, Path.cwd(), here.root) or path
    return path


def publish(here: Workspace, murmur: Murmur, *, sync: bool = True) -> None:
    """Stores it, and with `sync` asks for a detached sync."""
    checkout = here.open(murmur.scope)
    if murmur.agent:
        with locks.held(checkout.own / "murmur.lock", 10):
            if not background.due("murmur", f"{here.key} {murmur.agent}", SECONDS_APART):
                raise OxError(
                    f"An agent may send one murmur every {SECONDS_APART} seconds.",
                    "Nothing was stored. Send it again in a moment.",
                )
    subject = "".join(filter(str.isprintable, " ".join(murmur.text.split())))[:50]
    store.save(checkout, [Write(murmur.path, json_values.dump(murmur.fields()))], f"murmur: {subject}", here.author)
    if sync:
        with suppress(OxError, OSError):  # it is stored, and the next sync sends it
            background.sync_soon(str(here.root))


def listed(
    here: Workspace, *, since: str = "12h", until: str = "", topic: str = "", scope: str = "", agent: str = ""
) -> list[Murmur]:
    """Newest first. Times are spelled as people type them."""
    start, end = since and dates.bound(since, "--since"), until and dates.bound(until, "--until", end=True)
    found = (
        replace(each, scope=kind)
        for kind in ([_one_of(model.SCOPES, scope, "scope")] if scope else model.SCOPES)
        for each in model.between(Snapshot.of(here.checkout(kind)), start, end)
        if topic.strip().casefold() in ("", each.topic.casefold()) and agent in ("", each.agent)
    )
    return sorted(found, key=lambda each: (each.time, each.id), reverse=True)
