"""Asks what a session that has gone quiet is worth remembering for."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from core import clock, durable, ids, json_values, secrets, wording
from core.repo import git
from flows.suggestions.request import Request, Survey, fitting
from ledger.digest import Entry
from ledger.sessions import lookup
from ledger.sessions.cleaning import shortened
from ledger.sessions.lookup import Found

QUIET = timedelta(minutes=20)
NEW_MESSAGES = 3
RECENT = timedelta(14)
_ROOM, _TITLES_ROOM, _LONGEST_ENTRY = 30_000, 4000, 3000  # characters
_TASK = (
    "You keep a software team's memory. From this part of a coding session, pick what a teammate would still need "
    "next month: decisions and their reasons, conventions, traps, fixes. Progress on the task is not worth keeping. "
    "Edit a listed memory only if the session shows that it is wrong. Cite only files that the session touched."
)


def requests(survey: Survey) -> Iterator[Request]:
    for found in _under_my_name(survey):
        entries = found.entries() if _last_active(found) >= clock.now() - RECENT else None
        if not entries:
            continue
        session = found.session
        mark = survey.progress.read.get(found.session.id, "")
        origin = f"{session.agent} session {ids.short(session.id)}: {session.title}"
        new = _after(entries, mark)
        if not new or not _is_mine(survey, found):
            continue
        asked = sum(each.type == "user" for each in new)
        if asked < NEW_MESSAGES:
            survey.skipped.append((origin, f"It has {wording.count(asked, 'new user message')}, not {NEW_MESSAGES}."))
        elif _last_active(found) > clock.now() - QUIET:
            survey.skipped.append((origin, f"It has not been quiet for {QUIET.seconds // 60} minutes."))
        else:
            transcript = _digest(new)
            memories, titles = fitting(survey.related(transcript), lambda it: f"{it.id} {it.now.heading}", _TITLES_ROOM)
            material, read = {"session": transcript, "memories": titles}, {session.id: _mark(entries)}
            yield Request("session", origin, _TASK, ("add", "edit"), material, memories, read, agent=agent_of(found))


def agent_of(found: Found) -> str:
    """As the runner spells it. A ledger has `claude-code`."""
    return found.session.agent.removesuffix("-code").removesuffix("-cli")


def mine(survey: Survey) -> Iterator[Found]:
    """Newest first. A teammate's session is for their own machine, and their own provider."""
    return (each for each in _under_my_name(survey) if _is_mine(survey, each))


def _is_mine(survey: Survey, found: Found) -> bool:
    """A session holds only a name, which teammates may share. The commit that added it has an address."""
    if found.checkout.kind != "ledger":
        return True
    log = ("log", "-1", "--no-renames", "--diff-filter=A", "--format=%ae", "--", found.session.folder)
    address = git.attempt(found.checkout.path, *log).stdout.decode(errors="replace")
    return address.strip().casefold() == survey.here.author.email.casefold()


def _under_my_name(survey: Survey) -> list[Found]:
    user = survey.here.author.name.partition("@")[0]
    return [it for it in lookup.listed(survey.here) if it.checkout.kind != "ledger" or it.session.author == user]


def _last_active(found: Found) -> datetime:
    """When its last message was written, or else saved: some agents' transcripts hold no times."""
    folder = found.checkout.path / found.session.folder
    seen = json_values.table(durable.read_state(folder / "meta.json"), "digest")
    if moment := clock.parse(seen.get("until") if seen else found.session.stopped or found.session.started):
        return moment
    transcript = folder / "raw.jsonl"
    return datetime.fromtimestamp(transcript.stat().st_mtime if transcript.exists() else 0, UTC)


def _mark(entries: Sequence[Entry]) -> str:
    """The last time, and how many entries have it. A plain count would slip, as a long session loses its middle."""
    last = max(each.time for each in entries)
    return f"{last} {sum(each.time == last for each in entries)}"


def _after(entries: Sequence[Entry], mark: str) -> list[Entry]:
    time, _, count = mark.partition(" ")
    alike = [each for each in entries if each.time == time][int(count) if count.isdecimal() else 0 :]
    return [*alike, *(each for each in entries if each.time > time)]


def _digest(entries: Sequence[Entry]) -> str:
    """The entries as text for a model. If they do not all fit, those in the middle are left out."""

    def as_line(entry: Entry) -> str:
        ending = f" (exit {entry.exit_code})" if entry.exit_code else ""
        return f"[{entry.type}] {shortened(secrets.redact(entry.text), _LONGEST_ENTRY)}{ending}"

    first, start = fitting(entries, as_line, _ROOM // 3)
    last, _ = fitting(reversed(entries[len(first) :]), as_line, _ROOM - len(start))
    gap = ["[…]"] if len(first) + len(last) < len(entries) else []
    return "\n".join([start, *gap, *map(as_line, reversed(last))])
