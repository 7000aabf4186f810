"""Records an agent's session. It runs in a detached process, after each of the agent's turns and at the end."""

from collections.abc import Sequence
from pathlib import Path

from core import folders, json_values, locks, secrets, settings
from core.repo import gc, pending, store
from core.repo.checkout import Checkout
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace import background, house_rules, project, workspace
from core.workspace.workspace import Workspace
from ledger.digest import Entry
from ledger.sessions import cleaning, reading, writing
from ledger.sessions.reading import Session
from recall import record_types
from teamctx import observations

_WAIT_SECONDS = 300


class _WithPending:
    """A checkout's files, with its pending writes. Without them, a busy lock would give one session two ids."""

    def __init__(self, checkout: Checkout) -> None:
        batches = filter(None, (pending.read(checkout, name) for name in pending.names(checkout)))
        self.waiting = {write.path: write.data for batch in batches for write in batch.writes}
        self.checkout = checkout
        self.snapshot = Snapshot.of(checkout)

    def read(self, path: str) -> bytes | None:
        return self.waiting[path] if path in self.waiting else self.snapshot.read(path)

    def names(self, folder: str) -> list[str]:
        inside = (path.removeprefix(f"{folder}/") for path in self.waiting if path.startswith(f"{folder}/"))
        return [*self.snapshot.names(folder), *(path.partition("/")[0] for path in inside)]


def save(
    folder: Path,
    agent: str,
    session: str,
    entries: Sequence[Entry],
    *,
    model: str = "",
    ended: bool = False,
    rewound: Sequence[Entry] = (),
    is_whole: bool = False,
) -> None:
    """`entries` are the transcript so far, without the `rewound` ones. `session` is the agent's own id for it.

    Unless the transcript `is_whole`, what was stored from before its start is kept.
    """
    here = workspace.current(folder)
    mode = settings.text("sessions.record", here.key)
    if mode == "off":
        return
    with house_rules.of_projects([here]):
        cleaned = cleaning.clean(entries, folder.absolute(), here.root)
    user = here.author.name.partition("@")[0]  # the format wants no address
    rewound_times = [json_values.time(entry.time) for entry in rewound]
    recording = writing.Recording(
        agent, secrets.redact(session), cleaned, secrets.redact(model), ended, user, rewound_times, is_whole
    )
    lock = folders.state() / "capture" / f"{project.short_name(here.binding.home)}.lock"
    with locks.held(lock, _WAIT_SECONDS):
        checkout, saved = _store(here, recording, shared=mode == "shared")
        announce = ended and checkout.kind == "ledger"
        if saved and saved.entries and announce:
            _record_observation(here, saved)
    if saved:
        if announce:
            background.sync_soon(str(folder))
        refresh.catch_up(checkout, record_types.SOURCES)
        if not checkout.remote:  # no sync will pack it
            gc.run(checkout)


def _store(here: Workspace, recording: writing.Recording, shared: bool) -> tuple[Checkout, Session | None]:
    ledger = _WithPending(here.checkout("ledger"))
    private, *older = map(_WithPending, here.private())
    for source in (private, *older, ledger):
        name = writing.find(source.read, source.names(reading.FOLDER), recording)
        if name:
            break
    else:
        source = ledger if shared else private
        name = writing.new_name(recording)
    # What began on this machine stays here. What began shared goes on here, under its id, once sharing is off.
    target = private if source is ledger and not shared else source
    files = writing.files(source.read, name, recording)
    saved = reading.parse(lambda path: files.get(path) or target.read(path), name)
    writes = [Write(path, data, replaces=target.read(path)) for path, data in files.items()]
    writes = [write for write in writes if write.data != write.replaces]
    if writes:
        if target is ledger:
            here.open("ledger")
        elif target is private:
            here.open_private()
        store.save(target.checkout, writes, f"session: {name}", here.author)
    return target.checkout, saved


def _record_observation(here: Workspace, session: Session) -> None:
    """Tells the team of a session. The file is named by the session's UUID, so that a retry makes no second one."""
    team = _WithPending(here.open("team"))
    name = f"{session.id.removeprefix('ses_')}.jsonl"
    if any(team.read(f"{observations.FOLDER}/{day}/{name}") for day in team.names(observations.FOLDER)):
        return
    fact = observations.Fact(
        text=f"Session: {session.title}",
        summary=session.summary,
        source_type="session",
        source_ref=session.id,
        source_title=session.title,
    )
    path, data, _ = observations.new_file([fact], who=here.author.name, project=here.key)
    write = Write(f"{path.rpartition('/')[0]}/{name}", data)
    store.save(team.checkout, [write], observations.subject(fact.text), here.author)
