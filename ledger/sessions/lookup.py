"""The sessions that a project can see: its ledger's, and those that stay on this machine."""

from dataclasses import dataclass

from core import ids
from core.repo.checkout import Checkout
from core.repo.snapshot import Snapshot
from core.workspace.workspace import Workspace
from ledger.digest import Entry
from ledger.sessions import raw, reading
from ledger.sessions.reading import Session


@dataclass(frozen=True)
class Found:
    checkout: Checkout
    session: Session

    def entries(self) -> list[Entry] | None:
        """None when the transcript is missing, or is a pointer to SageOx's storage."""
        data = reading.content(Snapshot.of(self.checkout).read, self.session.name, "raw.jsonl")
        return None if data is None else list(raw.parse(data))

    def fields(self) -> dict[str, object]:
        """As `--json` gives it, under the names that `meta.json` uses."""
        session = self.session
        return {
            "session_id": session.id,
            "session_name": session.name,
            "title": session.title,
            "summary": session.summary,
            "username": session.author,
            "agent_type": session.agent,
            "model": session.model,
            "created_at": session.started or None,
            "stopped_at": session.stopped or None,
            "status": session.status,
            "entry_count": session.entries,
            "files_touched": list(session.files),
            "shared": self.checkout.kind == "ledger",
            "path": str(self.checkout.path / session.folder),
        }


def listed(here: Workspace, since: str = "") -> list[Found]:
    """Newest first: those that began or ended at `since` or later."""
    checkouts = (here.checkout("ledger"), *here.private())
    by_name = {each.name: Found(place, each) for place in checkouts for each in reading.every(Snapshot.of(place))}
    recent = (each for each in by_name.values() if max(each.session.started, each.session.stopped) >= since)
    return sorted(recent, key=lambda each: (each.session.started, each.session.name), reverse=True)


def find(here: Workspace, typed: str) -> Found:
    """By its id or its folder's name, or by the start or the end of either."""
    spellings = [(name, each) for each in listed(here) for name in {each.session.id, each.session.name}]
    return ids.pick(spellings, typed, lambda pair: pair[0], "session", "ox session list --all")[1]
