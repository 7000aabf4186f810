"""`ox suggestions run`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from cli import output
from cli.options import Json
from core import ids, settings, wording
from core.errors import BadInput
from core.workspace import workspace

if TYPE_CHECKING:
    from flows.suggestions.running import Report

_MOST_LINES = 20


def run(
    sessions: Annotated[bool, typer.Option("--sessions", help="From your quiet sessions; the default.")] = False,
    docs: Annotated[bool, typer.Option("--docs", help="From the README, docs and build files.")] = False,
    clean_up: Annotated[bool, typer.Option("--clean-up", help="Merge, mend, reword and retire memories.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="With --clean-up: only what needs no model.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print what would leave this machine. It sends and changes nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Look for suggestions now. Exits 1 when a model's call failed or its reply was refused.

    Example: `ox suggestions run --docs --dry-run`
    """
    from flows.suggestions import running

    here = workspace.current()
    wanted = {"session": sessions, "docs": docs, "clean-up": clean_up}
    sources = [name for name, asked in wanted.items() if asked] or ["session"]
    on = settings.flag("suggestions.enabled", here.key)
    needs_model = sources != ["clean-up"]
    if no_model and needs_model:
        raise BadInput("Only a clean-up works with no model.", "Run `ox suggestions run --clean-up --no-model`.")
    if needs_model and not (on or dry_run):
        raise BadInput("Suggestions are off, so nothing was sent.", f"{running.TURN_ON} --dry-run shows what is sent.")
    ask = (on or dry_run) and not no_model
    with output.showing_progress():
        report = running.run(here, running.Options(sources, ask, dry_run, progress=output.progress))
    if as_json:
        output.document(_document(report, dry_run))
    else:
        _show(report, dry_run)
    for what, why in report.skipped[:_MOST_LINES]:
        output.message(f"Skipped {what}. {why}")
    for what, why in report.failed:
        output.message(f"error: {what}. {why}", "red")
    if not (on or no_model):
        output.message(f"Suggestions from a model are off, so none was asked. {running.TURN_ON}")
    if "session" in sources and settings.text("sessions.record", here.key) == "off":
        output.message("Sessions are not recorded. To start: `ox config set sessions.record local --project`.")
    raise typer.Exit(1 if report.failed else 0)


def _requests(report: "Report") -> list[dict[str, Any]]:
    from core.models import runner

    return [
        {"source": it.source, "origin": it.origin, "program": model.program, "model": model.model}
        | {"prompt": runner.prompt(it.instructions, it.data)}
        for it, model in report.sent
    ]


def _document(report: "Report", dry_run: bool) -> dict[str, object]:
    suggested = [
        {"id": None if dry_run else it.id, "source": it.source, "action": it.action, "text": it.fields.text}
        | {"saved": it.state == "approved"}
        for it in report.suggested
    ]
    return {
        "suggestions": suggested,
        "calls": 0 if dry_run else len(report.sent),
        "skipped": [{"source": what, "reason": why} for what, why in report.skipped],
        "failed": [{"source": what, "reason": why} for what, why in report.failed],
    } | ({"dry_run": True, "requests": _requests(report)} if dry_run else {})


def _show(report: "Report", dry_run: bool) -> None:
    count = wording.count(len(report.suggested), "new suggestion")
    if dry_run:
        for each in _requests(report):
            output.message(f"To {each['program']}, about {each['origin']}:", "cyan")
            output.raw(each["prompt"].encode())
        return output.message(f"It would make {wording.count(len(report.sent), 'model call')}, and {count} with none.")
    for one in report.suggested[:_MOST_LINES]:
        saved = " (saved without review)" if one.state == "approved" else ""
        output.result(f"{ids.short(one.id)} {one.action}: {one.fields.heading}{saved}")
    waits = any(each.state != "approved" for each in report.suggested)
    return output.result(f"{count}. To decide, run `ox suggestions review`." if waits else f"{count}.")
