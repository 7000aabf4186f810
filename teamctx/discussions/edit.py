"""Importing and correcting discussions. The actor is the project's git identity."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from core import clock, ids, json_values, secrets, wording
from core.errors import BadInput, OxError
from core.json_values import Record
from core.models import cached
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace.workspace import Workspace
from teamctx import fields
from teamctx.discussions import cues, extraction, folding, lookup, read, writing
from teamctx.discussions.discussion import Discussion
from teamctx.discussions.lookup import Failure
from teamctx.discussions.read import Answer
from teamctx.discussions.source import SOURCE
from teamctx.documents.edit import local_file, read_text

LARGEST_TRANSCRIPT = 5_000_000
LONGEST_TEXT = 2000
CALLS_PER_RUN = 30
_TOPIC_FIELDS = {"title", "summary"}
_CHOICES = {"kind": folding.KINDS, "signal": folding.SIGNALS}

Progress = Callable[[str], None]


def _save(here: Workspace, writes: Sequence[Write], subject: str) -> None:
    checkout = here.open("team")
    store.save(checkout, writes, f"{subject[:72]}\n", here.author)
    refresh.catch_up(checkout, [SOURCE])


def import_transcript(
    here: Workspace,
    file: str,
    *,
    title: str = "",
    date: str = "",
    redact: bool = False,
    extracting: bool = True,
    progress: Progress | None = None,
) -> Answer:
    """The transcript is saved before a model is asked, so no model can lose it."""
    path = local_file(file)
    meeting = _read_meeting(path, redact)
    said = meeting.cues
    title = fields.checked_line(title or path.stem[: fields.LONGEST_TITLE], "The title")
    discussion, writes = writing.new(said, title, fields.time_of(date), here.author.name)
    checkout = here.checkout("team")
    snapshot = Snapshot.of(checkout)
    copies = [each.folder for each in lookup.summaries(here, snapshot.commit) if each.digest == discussion.digest]
    if copies:
        earlier = lookup.load(snapshot, copies)[0]
        guidance = "This transcript was imported before, so nothing was written."
        return Answer({"status": "already_imported", **earlier.entry(), "cues": len(said)}, guidance=guidance)
    _save(here, [*writes, writing.indexed(snapshot, discussion)], f"discussion: {title}")
    warnings: list[str] = []
    if meeting.direct_messages:
        warnings.append(f"Left out as private: {wording.count(meeting.direct_messages, 'direct message')}.")
    if meeting.guessed_everyone:
        warnings.append(f"Took {meeting.guessed_everyone!r}, the most common recipient, to mean everyone.")
    try:
        asker = cached.configured("distill.model", here.key, CALLS_PER_RUN) if extracting else None
        if asker:
            warnings += _extract(here, discussion.id, asker, False, progress).warnings
            discussion = read.find(here, discussion.id)
            if discussion.distillation.episode:
                _save(here, [writing.indexed(Snapshot.of(checkout), discussion)], f"discussion: index {title}")
    except OxError as error:
        warnings.append(f"It is imported, but nothing was extracted. {error} {_retry_hint(discussion)}")
    return Answer({"status": "imported", **discussion.entry(), "cues": len(said)}, warnings)


def _read_meeting(file: Path, redact: bool) -> cues.Meeting:
    _, source = read_text(file, LARGEST_TRANSCRIPT, "Export the transcript as WebVTT, SRT or plain text.")
    meeting = cues.parse_meeting(fields.without_secrets(source, str(file), redact), str(file))
    # Markup and line breaks can hide a secret from that first check.
    if not secrets.find("\n".join(cue.text for cue in meeting.cues)):
        return meeting
    checked = [
        replace(cue, text=fields.without_secrets(cue.text, f"Cue {cue.number} of {file}", redact))
        for cue in meeting.cues
    ]
    return replace(meeting, cues=checked)


def _retry_hint(discussion: Discussion) -> str:
    return f"`ox conversation extract {discussion.id}` takes up what is left."


def extract(here: Workspace, name: str, force: bool = False, progress: Progress | None = None) -> Answer:
    asker = cached.configured("distill.model", here.key, CALLS_PER_RUN)
    if not asker:
        raise BadInput("No model is set on this machine.", "Choose one: `ox config set distill.model claude`.")
    answer = _extract(here, name, asker, force, progress)
    if answer.data["batches_left"]:
        raise Failure("extraction_failed", " ".join(answer.warnings), "What passed the checks is kept.")
    return answer


def _extract(here: Workspace, name: str, asker: cached.Asker, force: bool, progress: Progress | None) -> Answer:
    """Each batch is saved as it passes, and one that fails does not undo the others."""
    discussion = read.find(here, name)
    atoms_before = len(read.distillation_of(discussion, needed=False).atoms)
    batches = list(extraction.batches(read.cues_of(discussion)))
    done = {json_values.string(line, "batch") for _, line in json_values.lines(discussion.read(extraction.LOG))}
    failures, dropped = [], []
    run = ids.new()  # keeps a bad answer from being remembered as the answer to the next try
    for number, batch in enumerate(batches, 1):
        request = extraction.request(batch)
        digest = hashlib.sha256(request.encode()).hexdigest()[:16]
        if digest in done and not force:
            continue
        if progress:
            progress(f"Extracting part {number} of {len(batches)}")
        try:
            answer = asker.ask(extraction.INSTRUCTIONS, {"run": run, "transcript": request}, extraction.LONGEST_ANSWER)
            checked = extraction.checked(answer, batch, discussion)
        except OxError as error:
            failures.append(error.message)
            continue
        dropped += checked.dropped
        span = f"{batch[0].number}-{batch[-1].number}"
        mark = {"batch": digest, "cues": span, "model": asker.model.name} | _signature(here)
        writes = [*writing.distilled(discussion, checked.lines), writing.appended(discussion, extraction.LOG, [mark])]
        _save(here, writes, f"discussion: extract cues {span} of {discussion.title}")
        discussion = read.find(here, discussion.folder)
    warnings = [f"Dropped each atom that {why} ({count:,})." for why, count in Counter(dropped).items()]
    if failures:
        parts = wording.count(len(batches), "part")
        warnings.append(f"Not extracted: {len(failures)} of {parts}. {failures[0]} {_retry_hint(discussion)}")
    added = len(discussion.distillation.atoms) - atoms_before
    counts = {"atoms": added, "dropped": len(dropped), "batches_left": len(failures)}
    return Answer({"recording_id": discussion.id, **counts}, warnings)


def _signature(here: Workspace) -> Record:
    return {"actor": here.author.name, "at": clock.stamp()}


def _checked(name: str, value: str) -> str:
    if name not in _CHOICES:
        return fields.checked_line(value, f"The {name}", fields.LONGEST_TITLE if name == "title" else LONGEST_TEXT)
    chosen = value.strip().lower().replace("-", "_").replace(" ", "_")
    if chosen not in _CHOICES[name]:
        raise BadInput(f"{value[:40]!r} is not a {name}.", f"Choose from {', '.join(_CHOICES[name])}.")
    return chosen


def _save_edits(here: Workspace, discussion: Discussion, edits: list[Record], first: Sequence[Write] = ()) -> None:
    writes = [*first, writing.appended(discussion, folding.EDITS, edits)]
    _save(here, writes, f"discussion: {edits[0]['action']} in {discussion.title}")


def add(
    here: Workspace,
    name: str,
    text: str,
    *,
    topic: str = "",
    kind: str = "decision",
    signal: str = "medium",
    cue: int = 0,
) -> Answer:
    """`topic` is a topic's id, or a title, which may be new. `cue` is where it was said."""
    values = {"kind": _checked("kind", kind), "signal": _checked("signal", signal), "text": _checked("text", text)}
    discussion = read.find(here, name)
    topics = read.distillation_of(discussion, needed=False).topics
    if topic.startswith("tp_") or (len(topic) >= 8 and any(each.endswith(topic) for each in topics)):
        parent = read.pick(topics, topic, "topic")
    else:
        parent = writing.topic(discussion, _checked("title", topic or writing.DEFAULT_TOPIC))
    atom = {"id": f"at_{ids.new()}", "topic_id": parent["id"], **values, "source": {"uris": []}, "confidence": 1.0}
    if cue:
        quoted = next((each for each in read.cues_of(discussion) if each.number == cue), None)
        if not quoted:
            raise Failure("invalid_selector", f"The transcript has no cue {cue}.", "See `ox conversation transcript`.")
        atom |= writing.source(discussion, quoted, quoted.text[:LONGEST_TEXT])
    addition = writing.edit("add", here.author.name, atom=atom)
    _save_edits(here, discussion, [addition], first=writing.distilled(discussion, [parent]))
    return Answer({"recording_id": discussion.id, "id": atom["id"], "topic_id": parent["id"], "changed": True})


def edit(here: Workspace, name: str, target: str, **values: str | None) -> Answer:
    """Changes an atom's `text`, `kind` and `signal`, or a topic's `title` and `summary`. None leaves one as it is."""
    given = {key: _checked(key, value) for key, value in values.items() if value is not None}
    is_topic = given.keys() <= _TOPIC_FIELDS
    is_mixed = not is_topic and given.keys() & _TOPIC_FIELDS
    if not given or is_mixed or target.startswith("at_" if is_topic else "tp_"):
        raise BadInput("Say what to change.", "An atom takes TEXT, --kind and --signal; a topic --title and --summary.")
    discussion = read.find(here, name)
    folded = read.distillation_of(discussion)
    noun = "topic" if is_topic else "atom"
    record = read.pick(folded.topics if is_topic else folded.atoms, target, noun)
    edits = [
        writing.edit("edit", here.author.name, **{f"{noun}_id": record["id"]}, field=key, value=value)
        for key, value in given.items()
        if value != record[key]
    ]
    if edits:
        _save_edits(here, discussion, edits)
    warnings = ["This atom is closed, and stays hidden."] if record.get("valid_to") is not None else []
    return Answer({"recording_id": discussion.id, "id": record["id"], "changed": bool(edits)}, warnings)


def reject(here: Workspace, name: str, atom_id: str) -> Answer:
    discussion = read.find(here, name)
    atom = read.pick(read.distillation_of(discussion).atoms, atom_id, "atom")
    is_current = atom["valid_to"] is None
    if is_current:
        _save_edits(here, discussion, [writing.edit("reject", here.author.name, atom_id=atom["id"])])
    return Answer({"recording_id": discussion.id, "id": atom["id"], "changed": is_current})


def finalize(here: Workspace, name: str) -> Answer:
    discussion = read.find(here, name)
    status = read.distillation_of(discussion).episode["status"]
    is_draft = status == "draft"
    if is_draft:
        write = writing.appended(discussion, folding.FINALIZE, [_signature(here)])
        _save(here, [write], f"discussion: finalize {discussion.title}")
    return Answer({"recording_id": discussion.id, "status": "finalized" if is_draft else status, "changed": is_draft})
