"""`ox conversation search`. It reads the files themselves, since the index leaves transcripts out."""

from collections.abc import Iterator, Sequence

from core import json_values
from core.errors import BadInput
from core.json_values import Record
from core.search import tokens as terms
from core.workspace.workspace import Workspace
from teamctx.discussions.discussion import Discussion
from teamctx.discussions.read import Answer, between, said

MOST_RESULTS, _MOST_MATCHES = 50, 5


def _passages(one: Discussion, superseded: bool) -> Iterator[Record]:
    yield {"in": "title", "text": one.title}
    for atom in one.distillation.shown(superseded):
        speaker, closed = atom["source"].get("speaker", ""), atom["valid_to"]
        yield {"in": "atom", "id": atom["id"], "speaker": speaker, "text": atom["text"], "valid_to": closed}
    for each in one.distillation.topics.values():
        yield {"in": "topic", "id": each["id"], "text": f"{each['title']}: {each['summary']}".strip(": ")}
    yield from (
        {"in": "topic", "text": each}
        for each in json_values.strings(one.row.get("topics"))
        if not one.distillation.topics
    )
    yield from ({"in": "summary", "text": line} for line in one.summary.split("\n"))
    yield from ({"in": "transcript", **cue.fields()} for cue in said(one, needed=False))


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
    wanted = list(dict.fromkeys(terms.split(query, query=True)))
    if not 0 < len(wanted) <= terms.MOST_TERMS:
        raise BadInput(f"A search takes 1 to {terms.MOST_TERMS} words.", "Example: ox conversation search paper rolls")
    results = []
    for one in between(here, since, until):
        present = "\n".join(one.participants).casefold()
        if not all(name.casefold() in present for name in participants):
            continue
        passages = (
            each for each in _passages(one, superseded) if speaker.casefold() in each.get("speaker", "").casefold()
        )
        if hits := [(held, each) for each in passages if (held := _held(wanted, each["text"]))]:
            hits.sort(key=lambda hit: -len(hit[0]))
            rank = (len(set().union(*(held for held, _ in hits))), len(hits[0][0]), len(hits))
            results.append((rank, one, [each for _, each in hits[:_MOST_MATCHES]]))
    whole = [each for each in results if each[0][0] == len(wanted)]
    ranked = sorted(whole or results, key=lambda each: each[0], reverse=True)
    shown = [one.entry() | {"matches": matches} for _, one, matches in ranked[: min(limit, MOST_RESULTS)]]
    warnings = ["No discussion holds all the words. These hold some."] if results and not whole else []
    return Answer({"results": shown, "total": len(ranked)}, warnings, "" if results else "Nothing matches.")


def _held(wanted: Sequence[str], passage: str) -> set[str]:
    spaced = " " + " ".join(terms.split(passage))
    return {word for word in wanted if f" {word}" in spaced}
