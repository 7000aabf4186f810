"""The settings that a team shares, in its team context. Only those marked `team` in the table count.

Any teammate can commit this file, so what is wrong in it is reported and skipped, and never stops a command.
"""

from typing import NamedTuple

from core import settings, text
from core.errors import BadInput, OxError
from core.repo import history
from core.repo.checkout import BASE_REF, Checkout
from core.settings import Reading, Value
from core.workspace.workspace import Workspace

PATH = ".ox/settings.toml"
LARGEST = 64 * 1024  # bytes


class Shared(NamedTuple):
    values: dict[str, Value]
    faults: list[str]


def read(here: Workspace, name: str) -> Reading:
    """The value in force here. The user's own wins over the team's, unless the setting says `team_wins`."""
    return with_team(here, name, settings.read(name, here.key))


def with_team(here: Workspace, name: str, own: Reading) -> Reading:
    setting = settings.known(name)
    if not setting.team or (own.source != "default" and not setting.team_wins):
        return own
    values = of(here.checkout("team")).values
    return Reading(values[name], "team") if name in values else own


def of(checkout: Checkout) -> Shared:
    """From the tip that was last fetched, even if that sync aborted, unless a change made here is still to go out."""
    if not checkout.exists:
        return Shared({}, [])
    try:
        head = checkout.head()
        fetched = checkout.resolve(checkout.tracking_ref)
        base = fetched if fetched in (None, head) else checkout.resolve(BASE_REF)
        if base == fetched:  # nothing fetched is missing here
            return parse(_at(checkout, head) if (checkout.path / PATH).exists() else None)
        own = _at(checkout, head)
        return parse(own if own != _at(checkout, base) else _at(checkout, fetched))
    except OxError:
        return Shared({}, [])  # `ox status` reports a damaged checkout


def _at(checkout: Checkout, commit: str | None) -> bytes | None:
    return history.contents(checkout, commit, [PATH]).get(PATH)


def parse(data: bytes | None) -> Shared:
    if not data:
        return Shared({}, [])
    if len(data) > LARGEST:
        return Shared({}, [f"it is larger than {LARGEST // 1024} KB, so none of it counts"])
    try:
        tables = settings.parse(text.decode(data, PATH), PATH)
        names = list(settings.names(tables))
    except (BadInput, RecursionError) as error:
        reason = error.message.rstrip(".") if isinstance(error, BadInput) else "it is nested too deeply"
        return Shared({}, [f"none of it counts: {reason}"])
    shared = Shared({}, [])
    for name in names:
        setting = settings.SETTINGS.get(name)
        value = settings.walk(tables, settings.keys(name, None))[1]
        if not (setting and setting.team):
            shared.faults.append(f"{name[:80]} is not a team setting in this version of ox, so it is ignored")
        elif not setting.accepts(value):
            shared.faults.append(f"{name} must be {setting.expected()}, so it is ignored")
        else:
            shared.values[name] = value
    return shared


def change(here: Workspace, name: str, typed: str | None) -> Value | None:
    """Commits a value as it was typed, or with None removes it. Returns what that came to."""
    from core import secrets, settings_edit
    from core.repo import hand_edits, store
    from core.repo.pending import Write

    setting = settings.SETTINGS.get(name) if typed is None else settings.known(name)
    if typed is not None and not (setting and setting.team):
        why = (
            "names a program, which no repository may choose" if setting and setting.program else "is each person's own"
        )
        allowed = ", ".join(each.name for each in settings.SETTINGS.values() if each.team)
        raise BadInput(f"{name} {why}.", f"Leave out --team. The team settings are: {allowed}.")
    value = settings_edit.parsed(setting, typed) if setting and typed is not None else None
    secrets.refuse(str(value), "The value")
    if not here.bound:
        raise BadInput("This project is not bound to a team.", "Run `ox init` first, or leave out --team.")
    checkout = here.open("team")
    with store.writing(checkout):
        hand_edits.commit(checkout, hand_edits.examine(checkout, [PATH]))
    before = _at(checkout, checkout.head())
    file = str(checkout.path / PATH)
    edited = settings_edit.with_value(text.decode(before or b"", file), settings.keys(name, None), value, file)
    if edited is not None:
        done = f"unset {name}" if value is None else f"{name} = {settings.spelled(value)}"
        store.save(checkout, [Write(PATH, edited.encode(), replaces=before)], f"settings: {done}\n", here.author)
    elif value is None:
        settings.known(name)
    return value
