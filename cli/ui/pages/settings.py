"""Settings, for all projects or for this one. Those that name a program are only shown."""

from dataclasses import dataclass

from starlette.responses import Response

from cli.ui.request import Note, Routes, Visit, refusal
from cli.ui.setting_labels import GROUPS, LABELS
from core import settings, settings_edit, wording
from core.errors import BadInput, NeedsPerson, OxError
from core.settings import Setting
from core.workspace import team_settings


@dataclass(frozen=True)
class Row:
    setting: Setting
    value: str
    source: str  # as a reading has it; empty when the file's value is wrong
    fault: str = ""
    own: str | None = None  # what is set in this very scope, even where the team's value wins


def _project(visit: Visit) -> str | None:
    return visit.here.key if visit.get("scope") == "project" else None


def _row(visit: Visit, setting: Setting, project: str | None) -> Row:
    try:
        own = settings.read(setting.name, project)
    except BadInput as error:
        return Row(setting, settings.plain(setting.default), "", error.message)
    value, source = team_settings.with_team(visit.here, setting.name, own)
    is_set_here = own.source == ("project" if project else "user")
    return Row(setting, settings.plain(value), source, own=settings.plain(own.value) if is_set_here else None)


def listing(visit: Visit, note: Note | None = None) -> Response:
    strangers = settings.strangers()
    rows = {name: _row(visit, each, _project(visit)) for name, each in settings.SETTINGS.items()}
    groups = {heading: [rows[name] for name in names] for heading, names in GROUPS.items()}
    in_force = (_row(visit, each, visit.here.key) for each in settings.SETTINGS.values())
    return visit.page(
        "settings/list.html",
        note,
        scope="project" if _project(visit) else "",
        groups=groups | {"Other": [row for name, row in rows.items() if name not in LABELS]},
        labels=LABELS,
        own={each.setting.name: each.value for each in in_force if each.source == "project"},
        typed=_typed(visit) if note else {},
        plain=settings.plain,
        path=settings.path(),
        strangers=strangers,
    )


def _typed(visit: Visit) -> dict[str, str | None]:
    """The settings that the person changed, with None for one to reset. The first release's form sends just one."""
    if visit.get("name"):
        return {visit.get("name"): None if visit.get("reset") else visit.get("value")}
    typed: dict[str, str | None] = {}
    for name in settings.SETTINGS:
        value = visit.get(f"value:{name}", "false")  # a box that is not ticked sends nothing
        if value != visit.get(f"was:{name}", value):
            typed[name] = value
    return typed | dict.fromkeys(visit.all("unset"))


def _check(visit: Visit, name: str, value: str | None) -> Row:
    """Returns the setting as it stands."""
    setting = settings.known(name)
    if setting.program:
        raise BadInput(f"{name} names a program to run, so this page cannot change it.", "Use `ox config set`.")
    if value is not None:
        settings_edit.parsed(setting, value)
    return _row(visit, setting, _project(visit))


def _require_as_shown(visit: Visit, typed: dict[str, str | None], rows: dict[str, Row]) -> None:
    changed = [
        f"“{LABELS.get(name, name)}” has been set to {row.value}"
        for name, row in rows.items()
        if row.value not in (visit.get(f"was:{name}", row.value), typed[name])
    ]
    if changed:
        raise NeedsPerson(f"{', and '.join(changed)} since the page was shown.", "Save again to overrule that.")


def _store(values: dict[str, str | None], project: str | None) -> None:
    for name, value in values.items():
        if value is None:
            settings_edit.unset(name, project)
        else:
            settings_edit.assign(name, value, project)


def change(visit: Visit) -> Response:
    """Saves nothing unless all that was changed is valid."""
    project = _project(visit)
    typed = _typed(visit)
    address = visit.url("settings", scope=project and "project")
    if not typed:
        return visit.then(address, Note("Nothing had changed."))
    try:
        rows = {name: _check(visit, name, value) for name, value in typed.items()}
        _require_as_shown(visit, typed, rows)
        _store(typed, project)
    except OxError as error:
        return listing(visit, refusal(error))
    after = {name: _row(visit, row.setting, project) for name, row in rows.items()}

    def undo() -> str:
        untouched = [name for name, row in after.items() if _row(visit, row.setting, project) == row]
        _store({name: rows[name].own for name in untouched}, project)
        return f"Undone for {wording.count(len(untouched), 'setting')}."

    labels = wording.some([f"“{LABELS.get(name, name)}”" for name in typed])
    said = f"Saved {labels} for {project or 'all projects'}."
    overruled = [f"“{LABELS.get(name, name)}”" for name, row in after.items() if row.own and row.source == "team"]
    if overruled:
        said += f" For {wording.some(overruled)}, the team's value still holds, since it wins over yours."
    return visit.then(address, Note(said, "warn" if overruled else "good", undo))


ROUTES: Routes = (("GET", "settings", listing), ("POST", "settings", change))
