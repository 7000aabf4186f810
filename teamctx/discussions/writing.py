"""The writes that make and change a discussion, shaped so that any two of them merge without a person.

An import has a folder of its own, and only its importer ever writes its row in INDEX.json: two people's counts
could not be merged. Everything else is a line appended to a log. What two machines may both create, the episode,
a topic or an extracted atom, takes its id from its content, so that the copies fold into one.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence

from core import clock, ids, json_values
from core.json_values import Record
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from teamctx import fields
from teamctx.discussions import cues, folding, lookup
from teamctx.discussions.cues import Cue
from teamctx.discussions.discussion import METADATA, TRANSCRIPT, Discussion

DEFAULT_TOPIC = "Notes"


def derived_id(prefix: str, discussion: Discussion, *content: object) -> str:
    """Laid out as a UUIDv7 of the discussion's time, with a hash in place of the random bits."""
    moment = clock.parse(discussion.time)
    start = int(max(moment.timestamp(), 0) * 1000) if moment else 0
    rest = hashlib.sha256(json.dumps([prefix, discussion.uuid, *content]).encode()).hexdigest()
    return f"{prefix}_{ids.from_bytes(bytes.fromhex(f'{start:012x}7{rest[:3]}8{rest[3:18]}'))}"


def citation(discussion: Discussion, cue: int) -> str:
    return f"sageox://cnv_{discussion.uuid}/{derived_id('clyr', discussion)}@1#cue={cue}"


def new(said: Sequence[Cue], title: str, time: str, actor: str) -> tuple[Discussion, list[Write]]:
    identifier = f"rec_{ids.new()}"
    transcript = cues.as_vtt(said)
    metadata = {
        "recording_id": identifier,
        "title": title,
        "created_at": time,
        "user_id": actor,
        "context_type": "team",
        "participants": list(dict.fromkeys(cue.speaker for cue in said if cue.speaker)),
        "imported_at": clock.stamp(),
        "transcript_oid": f"sha256:{hashlib.sha256(transcript).hexdigest()}",
    }
    files = {METADATA: json_values.dump(metadata), TRANSCRIPT: transcript}
    minute = time[:16].replace("T", "-").replace(":", "-")
    discussion = Discussion(f"{minute}-{fields.folder_name(title, identifier)}", files.get)
    return discussion, [Write(discussion.path(name), data) for name, data in files.items()]


def indexed(snapshot: Snapshot, discussion: Discussion) -> Write:
    """INDEX.json with this discussion's row, and every other row as it was."""
    rows = lookup.index(snapshot)
    row = discussion.entry()
    if not row["has_distillation"]:
        del row["has_distillation"]  # someone may add one later, and they will not update this row
    folders = [json_values.string(each, "folder") for each in rows]
    if discussion.folder in folders:
        rows[folders.index(discussion.folder)] = row
    else:
        rows.append(row)
    return Write(lookup.INDEX, json_values.dump(rows), replaces=snapshot.read(lookup.INDEX))


def appended(discussion: Discussion, log: str, lines: Iterable[Record]) -> Write:
    return Write(discussion.path(log), b"".join(map(json_values.line, lines)), append=True)


def distilled(discussion: Discussion, lines: Sequence[Record]) -> list[Write]:
    """Adds the topics and atoms that are new, after an episode that is the same bytes on every machine."""
    folded = discussion.distillation
    episode = {
        "type": "episode",
        "schema_version": folding.VERSION,
        "id": derived_id("ep", discussion),
        "status": "draft",
        "recording_uri": f"sageox://cnv_{discussion.uuid}",
        "generator": "ox",
    }
    writes = [] if folded.episode else [Write(discussion.path(folding.BASE), json_values.line(episode))]
    fresh = {line["id"]: line for line in lines if line["id"] not in folded.topics and line["id"] not in folded.atoms}
    if fresh:
        writes.append(appended(discussion, folding.BASE, fresh.values()))
    return writes


def topic(discussion: Discussion, title: str, summary: str = "") -> Record:
    """The topic of that title, which may be new."""
    known = (each for each in discussion.distillation.topics.values() if each["title"].casefold() == title.casefold())
    fresh = {"type": "topic", "id": derived_id("tp", discussion, title.casefold()), "title": title, "summary": summary}
    return next(known, fresh)


def source(discussion: Discussion, cue: Cue, quote: str) -> Record:
    """The fields that tie an atom to what was said."""
    return {
        "source": json_values.filled({"uris": [citation(discussion, cue.number)], "speaker": cue.speaker}),
        "quote": {"cue_ref": cue.number, "text": quote},
    }


def edit(action: str, actor: str, **details: object) -> Record:
    return {"edit_id": ids.new(), "action": action, "at": clock.stamp(), "actor": actor, **details}
