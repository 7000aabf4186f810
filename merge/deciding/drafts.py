"""Today's file with the open clashes marked, for an editor or a merge tool. It is never written to a checkout."""

from collections.abc import Mapping
from typing import NamedTuple

from merge import lines
from merge.deciding.case import Case, Clash
from merge.deciding.clashes import Text
from merge.versions import Versions


class Option(NamedTuple):
    label: str
    text: Text


def options(case: Case, clash: Clash) -> list[Option]:
    """The texts that a clash's markers hold: what is in place first, and its rival last."""
    conflict = case.conflict
    today = clash.today
    if clash.decided:
        found = [Option(f"{each.by} decided", text) for each, text in clash.decided]
        found.sort(key=lambda option: option.text != today)
        return found if found[0].text == today else [Option("today", today), *found]
    local = Option(f"local: {conflict.local.name}", clash.local)
    if clash.is_edited:
        return [Option("remote: as it is today", clash.today), local]
    return [Option(f"remote: {conflict.remote.name}", clash.remote), local]


def marked(case: Case, answers: Mapping[int, Text] | None = None) -> bytes:
    """`answers` holds, by slot, the texts of the clashes that are decided already."""
    texts = dict(answers or {})
    if case.is_by_value:
        case = _by_line(case)
        texts = {each.index: texts[each.index] for each in case.clashes if each.index in texts and not each.is_edited}
    if case.is_whole:
        return texts.get(0) or case.today.data or case.clashes[0].local or case.clashes[0].remote or b""
    for clash in case.clashes:
        texts.setdefault(clash.index, markers(case, clash))
    return case.filled(texts) or b""


def markers(case: Case, clash: Clash) -> bytes:
    first, *middle, last = options(case, clash)
    if all(each.text == first.text for each in (*middle, last)):
        return first.text or b""
    between = [_line("|", each.label) + (each.text or b"") for each in (Option("base", clash.base), *middle)]
    parts = [_line("<", first.label), first.text, *between, b"=======\n", last.text, _line(">", last.label)]
    return b"".join(filter(None, parts))


def _line(sign: str, label: str) -> bytes:
    return f"{sign * 7} {' '.join(label.split()).rstrip(':')}\n".encode(errors="replace")


def caught_up(case: Case, started_from: bytes | None, draft: bytes) -> bytes:
    """A draft with what has changed in the file since it was begun. Where the two collide, both are between markers."""
    return lines.marked(Versions(case.today.path, started_from, case.today.data, draft)) or draft


def three_files(case: Case) -> Versions:
    """Three versions of today's file that differ only in the clashes."""
    case = _by_line(case)
    if case.is_whole:
        (clash,) = case.clashes
        first, *_, last = options(case, clash)
        return Versions(case.today.path, clash.base, first.text, last.text)
    base = {clash.index: clash.base for clash in case.clashes}
    remote = {clash.index: options(case, clash)[0].text for clash in case.clashes}
    local = {clash.index: options(case, clash)[-1].text for clash in case.clashes}
    return Versions(case.today.path, *(case.filled(texts) for texts in (base, remote, local)))


def _by_line(case: Case) -> Case:
    """Markers enclose lines, so a line on which only another value has changed is shown as it is today."""
    return Case(case.folder, case.today, by_value=False)
