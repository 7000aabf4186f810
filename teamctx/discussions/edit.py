"""Importing and correcting discussions, and importing documents. The actor is the project's git identity."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from uuid6 import uuid7

from core import clock, dates, json_values, secrets, wording
from core.errors import BadInput, OxError
from core.json_values import Record
from core.models import cached
from core.repo import store
from core.repo.pending import Write
from core.repo.snapshot import Snapshot
from core.search import refresh
from core.workspace.workspace import Workspace
from teamctx import documents, fields
from teamctx.discussions import cues, extraction, folding, lookup, read, writing
from teamctx.discussions.discussion import Discussion
from teamctx.discussions.lookup import Failure
from teamctx.discussions.read import Answer

LARGEST_TRANSCRIPT, LONGEST_TEXT, CALLS_PER_RUN = 5_000_000, 2000, 30
_CHOICES = {"kind": folding.KINDS, "signal": folding.SIGNALS}

Progress = Callable[[str], None]


def _save(here: Workspace, writes: Sequence[Write], subject: str) -> None:
    store.save(checkout := here.open("team"), writes, f"{subject[:72]}\n", here.author)
    refresh.now(checkout)


def _snapshot(here: Workspace) -> Snapshot:
    return Snapshot.of(here.checkout("team"))


def _time(date: str) -> str:
    return clock.stamp(dates.parse(date, f"--date {date[:80]!r}") if date else None)


def import_document(
    here: Workspace,
    file: str,
    *,
    title: str = "",
    date: str = "",
    extracted: Path | None = None,
    force: bool = False,
    redact: bool = False,
) -> Record:
    """Its metadata, with a `status`."""
    source = documents.read(documents.local_file(file), extracted, redact)
    metadata, writes = documents.new(source, title, _time(date), here.author.name)
    if not force and (earlier := documents.known(_snapshot(here), source)):
        return {"status": "already_imported", **earlier}
    _save(here, writes, f"import: {metadata['title']}")
    return {"status": "imported", **metadata}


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
    path = documents.local_file(file)
    _, source = documents.read_text(path, LARGEST_TRANSCRIPT, "Export the transcript as WebVTT, SRT or plain text.")
    said = cues.parse(fields.without_secrets(source, file, redact), file)
    # Markup and line breaks can hide a secret from that first look.
    if secrets.find("\n".join(cue.text for cue in said)):
        said = [
            replace(cue, text=fields.without_secrets(cue.text, f"Cue {cue.number} of {file}", redact)) for cue in said
        ]
    title = fields.typed(title or path.stem[: fields.LONGEST_TITLE], "The title")
    one, writes = writing.new(said, title, _time(date), here.author.name)
    snapshot, warnings = _snapshot(here), list[str]()
    if earlier := next((each for each in lookup.distinct(lookup.every(snapshot)) if each.digest == one.digest), None):
        guidance = "This transcript was imported before, so nothing was written."
        return Answer({"status": "already_imported", **earlier.entry(), "cues": len(said)}, guidance=guidance)
    _save(here, [*writes, writing.indexed(snapshot, one)], f"discussion: {title}")
    try:
        if extracting and (asker := cached.configured("distill.model", here.key, CALLS_PER_RUN)):
            warnings += _extract(here, one.id, asker, False, progress).warnings
            one = read.find(here, one.id)
            if one.distillation.episode:
                _save(here, [writing.indexed(_snapshot(here), one)], f"discussion: index {title}")
    except OxError as error:
        warnings.append(f"It is imported, but nothing was extracted. {error} {_again(one)}")
    return Answer({"status": "imported", **one.entry(), "cues": len(said)}, warnings)


def _again(one: Discussion) -> str:
    return f"`ox conversation extract {one.id}` takes up what is left."


def extract(here: Workspace, name: str, force: bool = False, progress: Progress | None = None) -> Answer:
    if not (asker := cached.configured("distill.model", here.key, CALLS_PER_RUN)):
        raise BadInput("No model is set on this machine.", "Choose one: `ox config set distill.model claude`.")
    answer = _extract(here, name, asker, force, progress)
    if answer.data["batches_left"]:
        raise Failure("extraction_failed", " ".join(answer.warnings), "What passed the checks is kept.")
    return answer


def _extract(here: Workspace, name: str, asker: cached.Asker, force: bool, progress: Progress | None) -> Answer:
    """Each batch is saved as it passes, and one that fails does not undo the others."""
    one = read.find(here, name)
    before, batches = len(read.folded(one, needed=False).atoms), list(extraction.batches(read.said(one)))
    done = [] if force else [line.get("batch") for _, line in json_values.lines(one.read(extraction.LOG)) if line]
    failures, dropped, run = [], [], str(uuid7())
    for number, batch in enumerate(batches, 1):
        request = extraction.request(batch)
        if (digest := hashlib.sha256(request.encode()).hexdigest()[:16]) in done:
            continue
        if progress:
            progress(f"Extracting part {number} of {len(batches)}")
        try:
            # The run's id keeps a bad answer from being remembered as the answer to the next try.
            answer = asker.ask(extraction.INSTRUCTIONS, {"run": run, "transcript": request}, extraction.LONGEST_ANSWER)
            checked = extraction.checked(answer, batch, one)
        except OxError as error:
            failures.append(error.message)
            continue
        dropped += checked.dropped
        span = f"{batch[0].number}-{batch[-1].number}"
        mark = {
            "batch": digest,
            "cues": span,
            "model": asker.model.name,
            "actor": here.author.name,
            "at": clock.stamp(),
        }
        writes = [*writing.distilled(one, checked.lines), writing.appended(one, extraction.LOG, [mark])]
        _save(here, writes, f"discussion: extract cues {span} of {one.title}")
        one = read.find(here, one.folder)
    warnings = [f"Dropped each atom that {why} ({dropped.count(why):,})." for why in dict.fromkeys(dropped)]
    if failures:
        warnings.append(
            f"Not extracted: {len(failures)} of {wording.count(len(batches), 'part')}. {failures[0]} {_again(one)}"
        )
    counts = {"atoms": len(one.distillation.atoms) - before, "dropped": len(dropped), "batches_left": len(failures)}
    return Answer({"recording_id": one.id, **counts}, warnings)


def _valid(name: str, value: str) -> str:
    if name not in _CHOICES:
        return fields.typed(value, f"The {name}", fields.LONGEST_TITLE if name == "title" else LONGEST_TEXT)
    if (chosen := value.strip().lower().replace("-", "_").replace(" ", "_")) not in _CHOICES[name]:
        raise BadInput(f"{value[:40]!r} is not a {name}.", f"Choose from {', '.join(_CHOICES[name])}.")
    return chosen


def _log(here: Workspace, one: Discussion, edits: list[Record], first: Sequence[Write] = ()) -> None:
    writes = [*first, writing.appended(one, folding.EDITS, edits)]
    _save(here, writes, f"discussion: {edits[0]['action']} in {one.title}")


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
    stated = {key: _valid(key, value) for key, value in {"kind": kind, "signal": signal, "text": text}.items()}
    topics = read.folded(one := read.find(here, name), needed=False).topics
    if topic.startswith("tp_") or (len(topic) >= 8 and any(each.endswith(topic) for each in topics)):
        under = read.one_of(topics, topic, "topic")
    else:
        under = writing.topic(one, _valid("title", topic or writing.DEFAULT_TOPIC))
    atom = {"id": f"at_{uuid7()}", "topic_id": under["id"], **stated, "source": {"uris": []}, "confidence": 1.0}
    if cue:
        if not (spoken := next((each for each in read.said(one) if each.number == cue), None)):
            raise Failure("invalid_selector", f"The transcript has no cue {cue}.", "See `ox conversation transcript`.")
        atom |= writing.source(one, spoken, spoken.text[:LONGEST_TEXT])
    _log(here, one, [writing.edit("add", here.author.name, atom=atom)], writing.distilled(one, [under]))
    return Answer({"recording_id": one.id, "id": atom["id"], "topic_id": under["id"], "changed": True})


def edit(here: Workspace, name: str, target: str, **values: str | None) -> Answer:
    """An atom's `text`, `kind` and `signal`, or a topic's `title` and `summary`. None leaves one as it is."""
    given = {key: _valid(key, value) for key, value in values.items() if value is not None}
    noun = "topic" if given.keys() <= {"title", "summary"} else "atom"
    if (
        not given
        or target.startswith("at_" if noun == "topic" else "tp_")
        or (noun == "atom" and given.keys() & {"title", "summary"})
    ):
        raise BadInput("Say what to change.", "An atom takes TEXT, --kind and --signal; a topic --title and --summary.")
    found = read.folded(one := read.find(here, name))
    record = read.one_of(found.topics if noun == "topic" else found.atoms, target, noun)
    changes = [
        {f"{noun}_id": record["id"], "field": key, "value": new} for key, new in given.items() if new != record[key]
    ]
    if changes:
        _log(here, one, [writing.edit("edit", here.author.name, **change) for change in changes])
    warnings = ["This atom is closed, and stays hidden."] if record.get("valid_to") is not None else []
    return Answer({"recording_id": one.id, "id": record["id"], "changed": bool(changes)}, warnings)


def reject(here: Workspace, name: str, atom_id: str) -> Answer:
    atom = read.one_of(read.folded(one := read.find(here, name)).atoms, atom_id, "atom")
    if changed := atom["valid_to"] is None:
        _log(here, one, [writing.edit("reject", here.author.name, atom_id=atom["id"])])
    return Answer({"recording_id": one.id, "id": atom["id"], "changed": changed})


def finalize(here: Workspace, name: str) -> Answer:
    status = read.folded(one := read.find(here, name)).episode["status"]
    if changed := status == "draft":
        mark = {"actor": here.author.name, "at": clock.stamp()}
        _save(here, [writing.appended(one, folding.FINALIZE, [mark])], f"discussion: finalize {one.title}")
    return Answer({"recording_id": one.id, "status": "finalized" if changed else status, "changed": changed})
