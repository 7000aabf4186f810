"""A conflict's clashes as the page shows them, with the choices that each offers."""

from dataclasses import dataclass

from markupsafe import Markup

from cli.ui import hunks, worddiff
from merge.deciding.case import Case, Clash
from merge.deciding.clashes import Text


@dataclass(frozen=True)
class Option:
    choice: str
    heading: str
    time: str
    text: Markup
    is_in_place: bool


@dataclass(frozen=True)
class Card:
    line: int
    above: str
    below: str
    base: Markup
    options: list[Option]
    start: str  # for a person's own text


def _decoded(text: Text) -> str:
    return (text or b"").decode(errors="replace")


def of(case: Case) -> list[Card]:
    """Empty where the file is decided whole, or has too many clashes to choose one by one."""
    sizes = (len(data or b"") for data in (case.versions.local, case.today.data))
    if case.is_whole or len(case.clashes) > hunks.MOST or max(sizes) > hunks.LARGEST:
        return []
    return [_card(case, clash) for clash in case.clashes]


def _card(case: Case, clash: Clash) -> Card:
    conflict = case.conflict
    was = _decoded(clash.base)
    base, remote, local = worddiff.three(was, _decoded(clash.remote), _decoded(clash.local))

    def marked(text: Text) -> Markup:
        return worddiff.sides(was, _decoded(text), ("del", "ins"))[1]

    options = []
    for side, writer, text, shown in (
        ("remote", conflict.remote, clash.remote, remote),
        ("local", conflict.local, clash.local, local),
    ):
        heading = f"{writer.name} ({side})" if writer.name else side.capitalize()
        is_in_place = text == clash.today and not clash.is_edited
        options.append(Option(side, heading, writer.time, shown, is_in_place))
    for each, text in clash.decided:
        heading = f"{each.by} decided"
        options.append(Option(each.id, heading, each.at, marked(text), text == clash.today))
    if not any(each.is_in_place for each in options):
        options.append(Option("today", "Today", "", marked(clash.today), True))
    above, below = _decoded(clash.above)[-500:], _decoded(clash.below)[:500]
    return Card(clash.line, above, below, base, options, _decoded(clash.today or clash.local))
