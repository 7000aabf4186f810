"""Works out what taking a decision back makes of the file. Every edit made since stays."""

from dataclasses import dataclass

from core.repo import history
from merge import checks
from merge.conflicts import Resolution
from merge.deciding.case import Case
from merge.deciding.clashes import Document, Text


@dataclass(frozen=True)
class Undone:
    result: bytes | None
    mode: str
    stayed: list[int]  # the first lines of the other changes that were edited since, and so stay in
    is_complete: bool  # False where a clash was edited since, and keeps that text


def of(case: Case) -> Undone:
    """`case` is a conflict that is closed."""
    today = case.today
    resolution = _applied(case)
    before = case.folder.before(resolution)
    mode = resolution.mode_before or today.mode
    if case.is_whole or before is None or b"\0" in before:
        is_untouched = _id(today.data) == resolution.result and not (today.obstacle and before is not None)
        if is_untouched:
            return Undone(before, mode, [], True)
        if case.is_whole:
            return Undone(today.data, today.mode, [], today.data == before)
        before = case.versions.remote
    was = case.locate(before).texts
    now = case.found.texts
    brought = case.brought
    texts: dict[int, Text] = {}
    stayed = []
    is_complete = True
    for number, slot in enumerate(case.frame.slots):
        if slot.is_clash:
            is_decided = any(now[number] == decided[number] for decided in case.decided)
            texts[number] = was[number] if is_decided else now[number]
            is_complete &= texts[number] == was[number]
        elif slot.at.start in brought and now[number] == slot.local:
            texts[number] = slot.was if was[number] == slot.local else was[number]
        elif slot.at.start in brought:
            stayed.append(slot.at.start)
    result = case.rewritten(texts)
    if checks.failure(case.versions, result) and not checks.failure(case.versions, today.data):
        return Undone(today.data, today.mode, sorted(brought), False)
    if Document.of(result or b"").lines == Document.of(before or b"").lines:
        result = before  # with its own line ends
    return Undone(result, mode, stayed, is_complete)


def _applied(case: Case) -> Resolution:
    """Of resolutions that agree, one that the file came from."""
    standing = case.conflict.resolutions
    return next((each for each in standing if each.result == _id(case.today.data)), standing[0])


def _id(data: bytes | None) -> str | None:
    return None if data is None else history.blob_id(data)
