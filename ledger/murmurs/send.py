"""Checks and publishes a murmur."""

from collections.abc import Sequence
from contextlib import suppress

from core import clock, ids, json_values, locks, secrets, strings
from core.errors import BadInput, OxError
from core.repo import store
from core.repo.pending import Write
from core.workspace import background, locate
from core.workspace.workspace import Workspace
from ledger.checks import one_of
from ledger.murmurs.murmur import IMPORTANCES, SCOPES, Murmur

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
    given = _parse_input(text.strip().lstrip("\ufeff"))
    paths = strings.split_commas(*(files or given["files"]))
    murmur = Murmur(
        id=ids.new(),
        time=clock.stamp(),
        text=given["content"].strip(),
        topic=(topic or given["topic"]).strip() or Murmur.topic,
        importance=one_of(IMPORTANCES, importance or given["importance"] or Murmur.importance, "importance"),
        scope=checked_scope(scope or Murmur.scope),
        author=here.author.name,
        agent=agent.strip(),
        files=tuple(dict.fromkeys(locate.in_project(path, here.root) for path in paths)),
    )
    if not murmur.text:
        raise BadInput("The murmur is empty.", 'Say what you are doing, as in `ox murmur "Reworking the worker"`.')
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


def _parse_input(text: str) -> json_values.Record:
    """The `content`, `topic`, `importance` and `files` in plain text or a JSON object."""
    blank: json_values.Record = {"content": "", "topic": "", "importance": "", "files": []}
    looks_like_json = text.startswith("{") and text[1:].lstrip().startswith(('"', "'", "}"))
    if not looks_like_json:
        return blank | {"content": text}
    fields = json_values.load(text.encode(errors="backslashreplace"))
    if fields is None:
        raise BadInput("The murmur starts as JSON does, but is not valid JSON.", _AS_JSON)
    given = blank | {key.lower(): value for key, value in fields.items() if value is not None}
    if not isinstance(given["files"], list):
        given["files"] = [given["files"]]
    for key in blank:
        values = given[key] if key == "files" else [given[key]]
        if not all(isinstance(value, str) for value in values):
            raise BadInput(f"The murmur's `{key}` is not text.", _AS_JSON)
    return given


def checked_scope(typed: str) -> str:
    """What `ox remember` calls `project`, the murmurs' format calls `ledger`."""
    return "ledger" if typed.strip().lower() == "project" else one_of(SCOPES, typed, "scope")


def publish(here: Workspace, murmur: Murmur, *, sync: bool = True) -> None:
    """Stores it, and with `sync` asks for a detached sync."""
    checkout = here.open(murmur.scope)
    if murmur.agent:
        with locks.held(checkout.own / "murmur.lock", 10):
            if not background.due("murmur", f"{here.key} {murmur.agent}", SECONDS_APART):
                hint = "Nothing was stored. Send it again in a moment."
                raise OxError(f"An agent may send one murmur every {SECONDS_APART} seconds.", hint)
    subject = "".join(filter(str.isprintable, " ".join(murmur.text.split())))[:50]
    store.save(checkout, [Write(murmur.path, json_values.dump(murmur.fields()))], f"murmur: {subject}", here.author)
    if sync:
        with suppress(OxError, OSError):  # it is stored, and the next sync sends it
            background.sync_soon(str(here.root))
