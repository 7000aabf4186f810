"""Folds a discussion's logs into its topics and atoms. File order decides, so every clone agrees."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from core import clock, formats, json_values
from core.json_values import Record, filled, trimmed

BASE = "distillation/distillation.jsonl"
EDITS = "distillation/edits.jsonl"
FINALIZE = "distillation/finalize.jsonl"
EXTENDS = "distillation/ttl_extends.jsonl"
VERSION = 2  # of the episode's format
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
        """The current atoms, and with `superseded` the closed ones too."""
        return [atom for atom in self.atoms.values() if superseded or atom["valid_to"] is None]

    @property
    def faults(self) -> list[str]:
        return [self.failure] if self.failure else self.skipped

    def count(self, kind: str) -> int:
        return sum(atom["kind"] == kind for atom in self.shown())


def fold(read: Read) -> Distillation:
    found = Distillation()
    base = read(BASE)
    if base is None:
        return found
    episodes: list[Record] = []
    for number, line in json_values.lines(base):
        if line and line.get("type") == "episode" and formats.is_newer(line.get("schema_version"), VERSION):
            return Distillation(failure=f"{BASE}: {formats.NEWER}")
        why = _add_line(found, episodes, line)
        if why:
            found.skipped.append(f"{BASE}: line {number} {why}")
    # The episode that ox opens in order to add an atom gives way to one that arrives from SageOx's service.
    episodes = [each for each in episodes if each.get("generator") != "ox"] or episodes[:1]
    if len(episodes) != 1:
        return Distillation(failure=f"{BASE}: it must hold one episode with an id and a status, not {len(episodes)}")
    for number, line in json_values.lines(read(EDITS)):
        why = _apply_edit(found, line)
        if why:
            found.skipped.append(f"{EDITS}: line {number} {why}")
    found.episode = _episode(episodes[0], read, found.skipped)
    return found


def _add_line(found: Distillation, episodes: list[Record], line: Record | None) -> str | None:
    """Adds an episode, a topic or an atom, or returns why the line is none of them."""
    if line is None:
        return "is not a JSON object"
    identifier = trimmed(line, "id")
    if not identifier:
        return "has no id"
    match line.get("type"):
        case "episode" if trimmed(line, "status"):
            episodes.append(line)
        case "topic":
            topic = _strings(line, "id", "title", "summary") | {"cue_uris": json_values.strings(line, "cue_uris")}
            found.topics.setdefault(identifier, topic)
        case "atom":
            found.atoms.setdefault(identifier, _atom(line))
        case _:
            return "is not a topic, an atom or an episode with a status"
    return None


def _strings(line: Record, *names: str) -> Record:
    return {name: trimmed(line, name) for name in names}


def _atom(line: Record) -> Record:
    atom = _strings(line, "id", "topic_id", "kind", "signal", "text")
    source = json_values.table(line, "source")
    uris = json_values.strings(source, "uris") or json_values.strings([source.get("uri")])
    atom["source"] = {"uris": uris} | filled(_strings(source, "speaker"))
    quote = json_values.table(line, "quote")
    if quote:
        atom["quote"] = {"cue_ref": json_values.number(quote, "cue_ref"), "text": trimmed(quote, "text")}
    confidence = line.get("confidence")
    is_number = type(confidence) is int or (isinstance(confidence, float) and math.isfinite(confidence))
    atom["confidence"] = confidence if is_number else 0
    atom |= filled(_strings(line, "valid_from", "superseded_by"))
    atom["valid_to"] = None if line.get("valid_to") is None else trimmed(line, "valid_to")
    return atom


def _apply_edit(found: Distillation, edit: Record | None) -> str | None:
    """Applies one line of the edit log, or returns why it cannot be applied."""
    if edit is None:
        return "is not a JSON object"
    action = edit.get("action")
    if action == "redact":
        return None
    if action not in ("edit", "reject", "add"):
        return "has an unknown action"
    time = json_values.time(edit, "at")
    if not time:
        return "has no time"
    actor = trimmed(edit, "actor")
    atom_id = trimmed(edit, "atom_id")
    target = found.atoms.get(atom_id) if atom_id else found.topics.get(trimmed(edit, "topic_id"))
    if action == "add":
        atom = _atom(json_values.table(edit, "atom"))
        if not atom["id"]:
            return "adds an atom with no id"
        found.atoms.setdefault(atom["id"], {"valid_from": time} | atom | filled(added_by=actor))
    elif target and action == "edit":
        name = (_ATOM_FIELDS if atom_id else _TOPIC_FIELDS).get(trimmed(edit, "field"))
        if name and isinstance(edit.get("value"), str):
            target |= {name: trimmed(edit, "value")} | filled(edited_by=actor)
    elif target and atom_id and target["valid_to"] is None:
        target |= filled(valid_to=time, rejected_by=actor)
    return None


def _episode(line: Record, read: Read, skipped: list[str]) -> Record:
    episode = filled(_strings(line, "id", "status", "recording_uri", "skipped_reason"))
    for number, mark in json_values.lines(read(FINALIZE)):
        time = json_values.time(mark, "at")
        if not time:
            skipped.append(f"{FINALIZE}: line {number} has no time")
        elif episode["status"] == "draft":
            episode |= filled(status="finalized", finalized_at=time, finalized_by=trimmed(mark, "actor"))
    extracted = clock.parse(json_values.at(line, "provenance", "extracted_at"))
    if extracted and extracted.year < 9999:
        extensions = sum(each is not None for _, each in json_values.lines(read(EXTENDS)))
        expiry = extracted + timedelta(minutes=min(60 + 30 * extensions, 240))
        episode |= {"extracted_at": clock.stamp(extracted), "ttl_expires_at": clock.stamp(expiry)}
    return episode
