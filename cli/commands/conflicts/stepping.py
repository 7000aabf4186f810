"""`ox conflicts resolve -i`: asks about one clash at a time, as `git add -p` does about hunks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cli import editor, output
from cli.commands.conflicts import display
from core import ids, wording
from core.errors import BadInput, NeedsPerson, OxError
from flows.lead import decisions
from flows.lead.decisions import LeftOpen, Round
from flows.sync.conflicts import Found
from merge import choices, resolve
from merge.deciding import answers, drafts
from merge.deciding.answers import Pick
from merge.deciding.case import Case, Clash

_WORDS = {"remote": "r", "local": "l", "both": "b", "today": "t", "edit": "e", "skip": "s", "back": "k", "quit": "q"}
_CHOICES = {"r": "remote", "l": "local", "b": "both", "t": "today"}


@dataclass
class _Answers:
    """For one conflict. They hold only while its clashes are as they were shown."""

    fingerprint: str
    count: int
    picks: dict[int, tuple[str, Pick]] = field(default_factory=dict)  # by the clash's number: the choice and its texts


def run(found: Sequence[Found]) -> Round:
    """Returns the conflicts in which every clash was answered. Quitting keeps those."""
    waiting = [each for each in found if each.folder.conflict.is_open and each.folder.conflict.is_readable]
    given: dict[int, _Answers] = {}
    asked: list[tuple[int, int]] = []  # the conflict and the clash of each step so far
    position, number = 0, 0
    while position < len(waiting):
        round_ = _round(waiting, given, until=position)
        case = round_.case(waiting[position])
        if position not in given or given[position].fingerprint != case.fingerprint:
            given[position] = _Answers(case.fingerprint, len(case.clashes))
            number = 0
        own = given[position]
        own.picks.pop(number, None)
        output.result(
            f"\n{case.today.path} ({ids.short(case.conflict.id)}), conflict {position + 1} of {len(waiting)}", "bold"
        )
        if round_.decided:
            output.result("Today's text includes your answers so far.")
        display.clash(case, number, "" if round_.decided else display.last_editor(waiting[position], case))
        if number == own.count - 1:
            display.other_changes(case)
        try:
            key = _ask(case, number, own, can_go_back=bool(asked))
        except KeyboardInterrupt:
            output.message("\nNothing was saved. To keep the answers so far, quit with q.")
            raise
        if key == "q":
            break
        if key == "k":
            position, number = asked.pop()
            continue
        asked.append((position, number))
        position, number = (position, number + 1) if number + 1 < own.count else (position + 1, 0)
    round_ = _round(waiting, given)
    open_ones = len(waiting) - len(round_.decided)
    if open_ones:
        output.message(f"{wording.count(open_ones, 'conflict stays', 'conflicts stay')} open.")
    return round_


def _round(waiting: Sequence[Found], given: dict[int, _Answers], until: int | None = None) -> Round:
    """The answered conflicts, on the files as they are now. With `until`, those before it that share its file."""
    paths = {each.folder.conflict.path for each in (waiting if until is None else waiting[until : until + 1])}
    round_ = Round(waiting if until is None else waiting[until : until + 1], commit_edits=False)
    for position, found in enumerate(waiting[:until]):
        own = given.get(position)
        is_near = until is None or found.checkout == waiting[until].checkout
        if not (own and len(own.picks) == own.count and is_near and found.folder.conflict.path in paths):
            continue
        try:
            case = round_.case(found)
            if case.fingerprint != own.fingerprint:
                raise NeedsPerson("A clash has changed since you saw it.")
            round_.add(found, _decision(case, own.picks))
        except OxError as error:
            round_.left_open.append(LeftOpen(found, error))
    return round_


def _decision(case: Case, picks: dict[int, tuple[str, Pick]]) -> resolve.Decision:
    in_order = [picks[number] for number in sorted(picks)]
    return resolve.by_picks(
        case, [pick for _, pick in in_order], decisions.how(case, [choice for choice, _ in in_order])
    )


def _ask(case: Case, number: int, given: _Answers, can_go_back: bool) -> str:
    """Asks until the answer is of use, and notes it. Returns the key."""
    clash = case.clashes[number]
    keys = _keys(case, clash, can_go_back)
    while True:
        typed = output.ask("  ".join(f"[{key}] {label}" for key, label in keys.items()) + " ?")
        key = "q" if typed is None else _WORDS.get(typed.lower(), typed.lower())
        if key not in keys:
            output.message("Type one of the letters in brackets. Quitting saves the conflicts that are fully answered.")
            continue
        if key in "skq":
            return key
        try:
            picks = given.picks | {number: _pick(case, clash, key)}
            if len(picks) == given.count:
                _decision(case, picks)
        except OxError as error:
            output.message(error.message, "red")
            continue
        given.picks = picks
        return key


def _keys(case: Case, clash: Clash, can_go_back: bool) -> dict[str, str]:
    conflict = case.conflict
    keys = {"r": conflict.side_name("remote"), "l": conflict.side_name("local")}
    keys |= {str(number): f"as {each.by} decided" for number, (each, _) in enumerate(clash.decided, 1)}
    if clash.is_edited:
        keys["t"] = "today's"
    if case.has_text:
        keys |= {"b": "both", "e": "edit"}
    return keys | {"s": "skip"} | ({"k": "back"} if can_go_back else {}) | {"q": "quit"}


def _pick(case: Case, clash: Clash, key: str) -> tuple[str, Pick]:
    if key != "e":
        choice = _CHOICES.get(key) or clash.decided[int(key) - 1][0].id
        return choice, answers.pick(case, clash, choice)
    start = drafts.marked(case) if case.is_whole else drafts.markers(case, clash)
    with editor.edited(start, case.today.path) as saved:
        if saved == start:
            raise BadInput("The text was not changed, so nothing was decided.")
        typed = choices.like(saved, start, "The edited text")
        resolve.require_fit_text(case, typed)
        return "edited", answers.typed(case, typed)
