"""A discussion's title, summary and topics as one document, and each of its atoms as another."""

from collections.abc import Iterator, Mapping

from core import formats, json_values
from core.search.document import SUPERSEDED, Document, id_keys
from teamctx.discussions import folding
from teamctx.discussions.discussion import Discussion


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    discussion = Discussion(unit.split("/")[-2], lambda name: files.get(unit + name))
    folded = discussion.distillation
    details = {"recording_id": discussion.id}
    topics = (f"{topic['title']}: {topic['summary']}".strip(": ") for topic in folded.topics.values())
    yield Document(
        id=discussion.id,
        kind="discussion",
        path=max(files, key=lambda path: ("/summary." in path, path.endswith("/metadata.json"))),
        title=discussion.title,
        text="\n".join(filter(None, (discussion.summary, *topics))) or discussion.title,
        author=", ".join(discussion.participants),
        time=discussion.time,
        note=formats.NEWER if folded.failure.endswith(formats.NEWER) else "",
        details=details | {"folder": discussion.folder, "digest": discussion.digest},
        keys=id_keys(discussion.id, discussion.uuid),
    )
    for atom in (each for each in folded.atoms.values() if each["text"]):
        closed = atom["valid_to"] is not None
        by_hand = "added_by" in atom or "edited_by" in atom
        note = f"{atom['kind'].replace('_', ' ') or 'said'} in {discussion.title}"
        yield Document(
            id=atom["id"],
            kind="atom",
            path=unit + (folding.EDITS if by_hand else folding.BASE),
            text=atom["text"],
            author=atom["source"].get("speaker") or atom.get("added_by", ""),
            time=json_values.time(atom, "valid_from") or discussion.time,
            state=SUPERSEDED if closed else "",
            note=f"closed {note}" if closed else note,
            details=details | json_values.filled(successor=atom.get("superseded_by"), category=atom["kind"]),
        )
