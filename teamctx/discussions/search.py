"""`ox conversation search`. It reads the files themselves, since the index leaves transcripts out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core import json_values
from core.errors import BadInput
from core.json_values import Record
from core.search import tokens
from core.workspace.workspace import Workspace
from teamctx.discussions import read
from teamctx.discussions.discussion import Discussion
from teamctx.discussions.read import Answer

MOST_RESULTS = 50
_MOST_MATCHES = 5


class _Result(NamedTuple):
    rank: tuple[int, int, int]  # words found in all, words in the best passage, passages
    discussion: Discussion
    matches: list[Record]


def _passages(discussion: Discussion, superseded: bool) -> Iterator[Record]:
    folded = discussion.distillation
    yield {"in": "title", "text": discussion.title}
    for atom in folded.shown(superseded):
        speaker = atom["source"].get("speaker", "")
        yield {"in": "atom", "id": atom["id"], "speaker": speaker, "text": atom["text"], "valid_to": atom["valid_to"]}
    for topic in folded.topics.values():
        yield {"in": "topic", "id": topic["id"], "text": f"{topic['title']}: {topic['summary']}".strip(": ")}
    if not folded.topics:
        yield from ({"in": "topic", "text": title} for title in json_values.strings(discussion.row, "topics"))
    yield from ({"in": "summary", "text": line} for line in discussion.summary.split("\n"))
    yield from ({"in": "transcript", **cue.fields()} for cue in read.cues_of(discussion, needed=False))


def search(
    here: Workspace,
    query: str,
    *,
    participants: Sequence[str] = (),
    speaker: str = "",
    since: str = "",
    until: str = "",
    limit: int = 10,
    superseded: bool = False,
) -> Answer:
    """Discussions that hold a word starting with each word of the query; failing that, with some of them."""
    wanted = list(dict.fromkeys(tokens.split(query, query=True)))
    if not 0 < len(wanted) <= tokens.MOST_TERMS:
        raise BadInput(f"A search takes 1 to {tokens.MOST_TERMS} words.", "Example: ox conversation search paper rolls")
    results = []
    for discussion in read.between(here, since, until):
        present = "\n".join(discussion.participants).casefold()
        if not all(name.casefold() in present for name in participants):
            continue
        passages = _passages(discussion, superseded)
        passages = (each for each in passages if speaker.casefold() in each.get("speaker", "").casefold())
        results.append(_match(discussion, passages, wanted))
    results = [each for each in results if each.matches]
    complete = [each for each in results if each.rank[0] == len(wanted)]
    ranked = sorted(complete or results, key=lambda each: each.rank, reverse=True)
    shown = [each.discussion.entry() | {"matches": each.matches} for each in ranked[: min(limit, MOST_RESULTS)]]
    warnings = ["No discussion holds all the words. These hold some."] if results and not complete else []
    return Answer({"results": shown, "total": len(ranked)}, warnings, "" if results else "Nothing matches.")


def _match(discussion: Discussion, passages: Iterator[Record], wanted: Sequence[str]) -> _Result:
    hits = []
    words_found: set[str] = set()
    for passage in passages:
        spaced = " " + " ".join(tokens.split(passage["text"]))
        words = {word for word in wanted if f" {word}" in spaced}
        if words:
            hits.append((len(words), passage))
            words_found |= words
    hits.sort(key=lambda hit: hit[0], reverse=True)
    rank = (len(words_found), max((count for count, _ in hits), default=0), len(hits))
    return _Result(rank, discussion, [passage for _, passage in hits[:_MOST_MATCHES]])
