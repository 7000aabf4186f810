"""What a person's answers make of a conflicted file.

A decision is a text for each clash. Applying it changes those places, brings in the local side's other changes once,
and keeps every other line of today's file. Nothing here reads or writes a repository.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from core.errors import BadInput
from merge import choices, lines
from merge.deciding import located
from merge.deciding.case import Case, Clash
from merge.deciding.clashes import Text
from merge.versions import Merged, Refused, Versions

# What a whole file has of the local side's other changes: "were in it" is for a draft that ox made.
OtherChanges = Literal["as given", "to add", "were in it"]


class Pick(NamedTuple):
    decided: Text  # what two people's decisions are compared by
    written: Text  # differs where a later edit stays
    is_typed: bool = False


@dataclass(frozen=True)
class Outcome:
    texts: list[Text]  # for each slot, as decided
    result: bytes | None
    mode: str
    brought: list[int]  # the first lines of the other changes that it brings in
    after: bytes | None  # the result without the person's ordinary edits, which an undo leaves alone
    written: list[Text] | None = None  # for each slot, where a later edit makes that differ from `texts`


def pick(case: Case, clash: Clash, choice: str) -> Pick:
    """`choice` is "remote", "local", "both", "today", or the id of a resolution that stands."""
    options = {"remote": clash.remote, "local": clash.local} | {each.id: text for each, text in clash.decided}
    if choice in options:
        return Pick(options[choice], options[choice])
    if choice == "today":
        # A later edit is an ordinary edit of the text that was in place, so this agrees with taking that side.
        is_edit_of_remote = clash.is_edited and not clash.decided and case.edits_are_of_remote
        return Pick(clash.remote if is_edit_of_remote else clash.today, clash.today)
    if choice != "both":
        raise BadInput(f"{choice!r} is no choice for this clash.", "Choose a side, or write your own text.")
    decided = _with_local(case, clash, clash.remote)
    return Pick(decided, _with_local(case, clash, clash.today) if clash.is_edited else decided)


def typed(case: Case, text: bytes) -> Pick:
    """A person's own text for a clash."""
    if not case.is_whole:
        text = b"".join(line.rstrip(b"\r\n") + b"\n" for line in lines.split(text))
    return Pick(text, text, is_typed=True)


def _with_local(case: Case, clash: Clash, first: Text) -> Text:
    if not case.conflict.plain_files:
        why = case.conflict.reason
    elif first is not None and clash.local is not None and b"\0" in first + clash.local:
        why = "the file is binary, or UTF-16"
    else:
        base = None if case.versions.base is None else clash.base
        return located.both(case.versions.path, base, first, clash.local)
    raise BadInput(
        f"Taking both does not work for {case.today.path}: {why}.",
        "Nothing was changed. `--take local --to PATH` keeps the local version under another name.",
    )


def pick_all(case: Case, choice: str) -> list[Pick]:
    """The same choice for every clash. Taking the side that is in place keeps the edits made to it since."""
    is_edited = any(clash.is_edited for clash in case.clashes)
    if choice == "both" and choices.has_values(case.versions.path) and not (case.is_whole or is_edited):
        by_value = choices.take_both(case.versions)
        if isinstance(by_value, Merged):
            texts = case.locate(by_value.content).texts
            return [Pick(texts[clash.index], texts[clash.index]) for clash in case.clashes]
    keeps_edits = choice == "remote" and case.edits_are_of_remote
    return [
        Pick(clash.remote, clash.today) if keeps_edits and clash.is_edited else pick(case, clash, choice)
        for clash in case.clashes
    ]


def need_a_look(case: Case, picks: Sequence[Pick]) -> bool:
    """Whether the picks would change what was written after the parking, or drop one of the other changes."""
    edited = ((clash, each) for clash, each in zip(case.clashes, picks, strict=True) if clash.is_edited)
    return not all(_keeps(each.written, clash.today) and clash.is_parked for clash, each in edited)


def _keeps(written: Text, today: Text) -> bool:
    return written == today or bool(today and written and written.startswith(today))


def by_picks(case: Case, picks: Sequence[Pick]) -> Outcome:
    pairs = list(zip(case.clashes, picks, strict=True))
    written = {clash.index: each.written for clash, each in pairs}
    result = case.filled(written)
    keeps_an_edit = any(clash.is_edited and each.written == clash.today for clash, each in pairs)
    if keeps_an_edit or case.is_by_value:
        result = _with_other_values(case, result)
    why = case.failure(result)
    if why:
        raise case.unworkable(why)
    outcome = _outcome(case, {clash.index: each.decided for clash, each in pairs}, result, case.waiting | written)
    in_slots = [written.get(number, text) for number, text in enumerate(outcome.texts)]
    return outcome if in_slots == outcome.texts else replace(outcome, written=in_slots)


def _with_other_values(case: Case, result: bytes | None) -> bytes | None:
    """A line that stays as it is today may hold other values too, which the local side alone changed."""
    path = case.versions.path
    if case.is_whole or case.conflict.resolutions or not choices.has_values(path):
        return result
    wanted = case.frame.render(case.frame.side("remote"))
    verdict = choices.by_value(Versions(path, case.versions.remote, result, wanted), "remote")
    return verdict.content if isinstance(verdict, Merged) else result


def by_file(case: Case, content: bytes, seen: bytes | None, others: OtherChanges) -> Outcome:
    """A whole file, written from the version `seen`. What it changes besides the clashes is an ordinary edit."""
    if case.decided and seen == case.versions.remote != case.today.data:
        # Today's file descends from whichever decision reached it, and that brought the other changes in.
        seen = _nearest_version(case)
        others = "to add"
    written = case.locate(content)
    edited = _completed(case, written, seen) if others == "to add" and not case.is_whole else content
    verdict = choices.carry(case.versions.path, seen, case.today.data, edited)
    if isinstance(verdict, Refused):
        raise case.misfit(verdict)
    result = verdict.content
    in_result = case.locate(result or b"", [written.texts]).texts
    if others == "were in it":  # so rewording one of them, or deleting it, is an ordinary edit
        in_result = [case.waiting.get(number, text) for number, text in enumerate(in_result)]
    outcome = _outcome(case, dict(enumerate(written.texts)), result, dict(enumerate(in_result)))
    if case.is_whole or result is None:
        return outcome
    without_ordinary_edits = case.by_line.with_texts(in_result)
    return outcome if case.failure(without_ordinary_edits) else replace(outcome, after=without_ordinary_edits)


def _completed(case: Case, written: located.Located, seen: bytes | None) -> bytes | None:
    """A person's file with the other changes that it lacks, unless those would break it."""
    slots = case.frame.slots
    in_already = {} if seen == case.today.data else {number: slots[number].local for number in case.settled}
    wanted = in_already | case.waiting
    missing = {number: text for number, text in wanted.items() if written.texts[number] == slots[number].was}
    completed = written.changed(missing)
    return written.data if case.failure(completed) else completed


def _nearest_version(case: Case) -> bytes | None:
    if not case.is_whole:
        return case.frame.render(case.by_line.nearest)
    versions = [case.versions.remote, *(texts[0] for texts in case.decided)]
    return min(versions, key=lambda each: choices.distance(each, case.today.data))


def _outcome(case: Case, decided: dict[int, Text], result: bytes | None, in_result: dict[int, Text]) -> Outcome:
    """`decided` and `in_result` hold texts by slot."""
    today = case.today
    if today.obstacle and result not in (None, today.data):
        raise BadInput(
            f"The local version cannot go to {today.path}: {today.obstacle}.",
            "Add `--to PATH` to `--take local` to keep it under another name, or use `--take remote`.",
        )
    texts = [slot.local if n in case.others else decided[n] for n, slot in enumerate(case.frame.slots)]
    brought = sorted(case.brought | _brought(case, in_result))
    return Outcome(texts, result, _mode(case, texts, result), brought, after=result)


def _brought(case: Case, in_result: dict[int, Text]) -> set[int]:
    """The first lines of the other changes that the result has, and today's file has not."""
    slots = case.frame.slots
    absent = (number for number in case.others - case.settled if case.found.texts[number] != slots[number].local)
    return {
        slots[number].at.start for number in absent if case.is_by_value or in_result.get(number) == slots[number].local
    }


def _mode(case: Case, texts: list[Text], result: bytes | None) -> str:
    """A mode that only the local side changed is one of its other changes. A link's goes with its side."""
    conflict, versions, today = case.conflict, case.versions, case.today
    base, remote, local = (conflict.mode(side) for side in ("base", "remote", "local"))
    is_local = texts == case.frame.side("local")
    if not (conflict.plain_files and today.is_file):
        if result == today.data and not (is_local and result == versions.local):
            return today.mode
        return local if is_local or versions.remote is None else remote
    if versions.local is None or not conflict.modes:
        return today.mode
    if versions.base is None:
        return local if is_local and local != remote else today.mode
    return local if local != base and not conflict.resolutions else today.mode
