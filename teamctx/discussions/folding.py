"""Folds a discussion's logs into its topics and atoms. File order decides, so every clone agrees."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from core import clock, json_values
from core.json_values import Record

BASE, EDITS, FINALIZE, EXTENDS = (
    f"distillation/{name}.jsonl" for name in ("distillation", "edits", "finalize", "ttl_extends")
)
KINDS = ("decision", "learning", "action_item")
SIGNALS = ("high", "medium", "low")
_ATOM_FIELDS = {"text": "text", "kind": "kind", "signal": "signal"}
_TOPIC_FIELDS = {"title": "title", "summary": "summary", "takeaway": "summary"}

Read = Callable[[str], bytes | None]  # a file of the discussion's folder


@dataclass
class Distillation:
    episode: Record = field(default_factory=dict)  # empty when there is none, or it has failed
    topics: dict[str, Record] = field(default_factory=dict)
    atoms: dict[str, Record] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # as `file: why`
    failure: str = ""

    def shown(self, superseded: bool = False) -> list[Record]:
        return [atom for atom in self.atoms.values() if superseded or atom["valid_to"] is None]

    def count(self, kind: str) -> int:
        return sum(atom["kind"] == kind for atom in self.shown())


def fold(read: Read) -> Distillation:
    found = Distillation()
    if (base := read(BASE)) is None:
        return found
    episodes: list[Record] = []
    for number, line in json_values.lines(base):
        if why := _take(found, episodes, line):
            found.skipped.append(f"{BASE}: line {number} {why}")
    # The episode that ox opens in order to add an atom gives way to one that arrives from SageOx's service.
    episodes = [each for each in episodes if each.get("generator") != "ox"] or episodes[:1]
    if len(episodes) != 1:
        return Distillation(failure=f"{BASE}: it must hold one episode with an id and a status, not {len(episodes)}")
    for number, line in json_values.lines(read(EDITS)):
        if why := _apply(found, line):
            found.skipped.append(f"{EDITS}: line {number} {why}")
    found.episode = _episode(episodes[0], read, found.skipped)
    return found


def _take(found: Distillation, episodes: list[Record], line: Record | None) -> str | None:
    if line is None:
        return "is not a JSON object"
    if not (name := json_values.trimmed(line.get("id"))):
        return "has no id"
    match line.get("type"):
        case "episode" if json_values.trimmed(line.get("status")):
            episodes.append(line)
        case "topic":
            topic = _strings(line, "id", "title", "summary") | {"cue_uris": json_values.strings(line.get("cue_uris"))}
            found.topics.setdefault(name, topic)
        case "atom":
            found.atoms.setdefault(name, _atom(line))
        case _:
            return "is not a topic, an atom or an episode with a status"
    return None


def _strings(line: Record, *names: str) -> Record:
    return {name: json_values.trimmed(line.get(name)) for name in names}


def _atom(line: Record) -> Record:
    source, quote, confidence = (line.get(name) for name in ("source", "quote", "confidence"))
    source, quote = json_values.table(source), json_values.table(quote)
    uris = json_values.strings(source.get("uris")) or json_values.strings([source.get("uri")])
    cue = quote["cue_ref"] if type(quote.get("cue_ref")) is int else None
    sure = type(confidence) is int or (isinstance(confidence, float) and math.isfinite(confidence))
    return {
        **_strings(line, "id", "topic_id", "kind", "signal", "text"),
        "source": {"uris": uris, **json_values.filled(_strings(source, "speaker"))},
        **({"quote": {"cue_ref": cue, **_strings(quote, "text")}} if quote else {}),
        "confidence": confidence if sure else 0,
        **json_values.filled(_strings(line, "valid_from", "superseded_by")),
        "valid_to": None if line.get("valid_to") is None else json_values.trimmed(line["valid_to"]),
    }


def _apply(found: Distillation, edit: Record | None) -> str | None:
    if edit is None:
        return "is not a JSON object"
    action, at = edit.get("action"), json_values.time(edit.get("at"))
    if action == "redact":
        return None
    if action not in ("edit", "reject", "add"):
        return "has an unknown action"
    if not at:
        return "has no time"
    atom_id, topic_id, name, actor = _strings(edit, "atom_id", "topic_id", "field", "actor").values()
    target = found.atoms.get(atom_id) if atom_id else found.topics.get(topic_id)
    if action == "add":
        atom = _atom(json_values.table(edit.get("atom")))
        if not atom["id"]:
            return "adds an atom with no id"
        found.atoms.setdefault(atom["id"], {"valid_from": at} | atom | json_values.filled({"added_by": actor}))
    elif target and action == "edit":
        if (key := (_ATOM_FIELDS if atom_id else _TOPIC_FIELDS).get(name)) and isinstance(edit.get("value"), str):
            target |= {key: json_values.trimmed(edit["value"]), **json_values.filled({"edited_by": actor})}
    elif target and atom_id and target["valid_to"] is None:
        target |= {"valid_to": at, **json_values.filled({"rejected_by": actor})}
    return None


def _episode(line: Record, read: Read, skipped: list[str]) -> Record:
    episode = json_values.filled(_strings(line, "id", "status", "recording_uri", "skipped_reason"))
    for number, mark in json_values.lines(read(FINALIZE)):
        if not (mark and (at := json_values.time(mark.get("at")))):
            skipped.append(f"{FINALIZE}: line {number} has no time")
        elif episode["status"] == "draft":
            who = json_values.trimmed(mark.get("actor"))
            episode |= json_values.filled({"status": "finalized", "finalized_at": at, "finalized_by": who})
    extracted = clock.parse(json_values.table(line.get("provenance")).get("extracted_at"))
    if extracted and extracted.year < 9999:
        extensions = sum(each is not None for _, each in json_values.lines(read(EXTENDS)))
        expiry = extracted + timedelta(minutes=min(60 + 30 * extensions, 240))
        episode |= {"extracted_at": clock.stamp(extracted), "ttl_expires_at": clock.stamp(expiry)}
    return episode
