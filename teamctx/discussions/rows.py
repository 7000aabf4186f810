"""A discussion's title, summary and topics as one document, and each of its atoms as another."""

from collections.abc import Iterator, Mapping

from core import json_values
from core.search.document import SUPERSEDED, Document
from teamctx.discussions import folding
from teamctx.discussions.discussion import Discussion


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    discussion = Discussion(unit.split("/")[-2], lambda name: files.get(unit + name))
    folded, title, details = discussion.distillation, discussion.title, {"recording_id": discussion.id}
    topics = (f"{topic['title']}: {topic['summary']}".strip(": ") for topic in folded.topics.values())
    yield Document(
        id=discussion.id,
        kind="discussion",
        path=max(files, key=lambda path: ("/summary." in path, path.endswith("/metadata.json"))),
        title=title,
        text="\n".join(filter(None, (discussion.summary, *topics))) or title,
        author=", ".join(discussion.participants),
        time=discussion.time,
        details=details,
    )
    for atom in (each for each in folded.atoms.values() if each["text"]):
        closed, by_hand = atom["valid_to"] is not None, "added_by" in atom or "edited_by" in atom
        yield Document(
            id=atom["id"],
            kind="atom",
            path=unit + (folding.EDITS if by_hand else folding.BASE),
            text=atom["text"],
            author=atom["source"].get("speaker") or atom.get("added_by", ""),
            time=json_values.time(atom.get("valid_from")) or discussion.time,
            state=SUPERSEDED if closed else "",
            note=f"{'closed ' if closed else ''}{atom['kind'].replace('_', ' ') or 'said'} in {title}",
            details=details | json_values.filled({"successor": atom.get("superseded_by")}),
        )
