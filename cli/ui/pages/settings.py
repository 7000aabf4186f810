"""Settings, for all projects or for this one. Those that name a program are only shown."""

from dataclasses import dataclass
from itertools import groupby

from starlette.responses import Response

from cli.ui.request import Note, Routes, Visit, refusal
from core import settings, settings_edit
from core.errors import BadInput, OxError
from core.settings import Setting
from core.workspace import team_settings


@dataclass(frozen=True)
class Row:
    setting: Setting
    value: str
    source: str  # as a reading has it; empty when the file's value is wrong
    fault: str = ""


def _project(visit: Visit) -> str | None:
    return visit.here.key if visit.get("scope") == "project" else None


def _plain(value: settings.Value) -> str:
    return value if isinstance(value, str) else settings.spelled(value)


def _row(visit: Visit, setting: Setting, project: str | None) -> Row:
    try:
        value, source = team_settings.with_team(visit.here, setting.name, settings.read(setting.name, project))
    except BadInput as error:
        return Row(setting, _plain(setting.default), "", error.message)
    return Row(setting, _plain(value), source)


def listing(visit: Visit, note: Note | None = None) -> Response:
    strangers = settings.strangers()
    rows = [_row(visit, each, _project(visit)) for each in settings.SETTINGS.values()]
    in_force = (_row(visit, each, visit.here.key) for each in settings.SETTINGS.values())
    return visit.page(
        "settings/list.html",
        note,
        scope="project" if _project(visit) else "",
        groups=[list(group) for _, group in groupby(rows, lambda row: row.setting.name.partition(".")[0])],
        own={each.setting.name: each.value for each in in_force if each.source == "project"},
        refused=note and visit.get("name"),
        plain=_plain,
        path=settings.path(),
        strangers=strangers,
    )


def change(visit: Visit) -> Response:
    name, project = visit.get("name"), _project(visit)
    try:
        if settings.known(name).program:
            raise BadInput(f"{name} names a program to run, so this page cannot change it.", "Use `ox config set`.")
        if visit.get("reset"):
            settings_edit.unset(name, project)
            done = f"Unset {name}"
        else:
            done = f"Set {name} to {settings.spelled(settings_edit.assign(name, visit.get('value'), project))}"
    except OxError as error:
        return listing(visit, refusal(error))
    address = visit.url("settings", scope=project and "project")
    return visit.then(address, Note(f"{done} for {project or 'all projects'}."))


ROUTES: Routes = (("GET", "settings", listing), ("POST", "settings", change))
