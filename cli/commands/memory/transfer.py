"""`ox memory import` and `ox memory export`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import output, writing
from cli.options import Json
from core import ids, wording
from core.errors import BadInput

_MOST_LINES = 20


def import_(
    path: Annotated[Path | None, typer.Argument(metavar="PATH", help="A store, a folder or a file.")] = None,
    project: Annotated[str, typer.Option(metavar="NAME", help="Which of the source's projects to take.")] = "",
    scope: Annotated[str, typer.Option(help="Where a project's memories go: project, team or personal.")] = "project",
    form: Annotated[
        str,
        typer.Option("--format", help="If it guesses wrong: wadachi, memorise, mulch, claude, markdown, list or json."),
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Preview the import, and change nothing.")] = False,
    as_json: Json = False,
    list_imports: Annotated[bool, typer.Option("--list", help="List this project's imports.")] = False,
    undo: Annotated[str, typer.Option(metavar="ID", help="Undo an import, except what was changed since.")] = "",
) -> None:
    """Bring in memories from another tool, rules files, decision records, notes, a list or ox's export.

    Private and global memories become personal. The source is not changed, and importing it again adds nothing.

    ```
    ox memory import ~/.wadachi --dry-run
    ox memory import ~/.claude/projects --project lantern
    ox memory import --undo 5f3a9c1e
    ```
    """
    from core.workspace import locate, workspace
    from flows.imports import formats, importer, in_place, source

    if sum(map(bool, (path, list_imports, undo))) != 1:
        raise BadInput("Give one of PATH, --list and --undo.", "For example: ox memory import notes.md")
    if path is None:
        return _undo(undo, dry_run, as_json) if undo else _list(as_json)
    here = workspace.current()
    path = locate.file(path)
    opened = source.of_path(path)
    _warn_of_copies(in_place.files(here, path, opened))
    form = form.lower() or formats.recognise(opened)
    reading = formats.read(opened, form)
    if len(reading.projects) > 1 and not project and output.has_terminal():
        project = _ask_for_project(reading.projects)
    planned = importer.plan(here, reading, project, scope.lower())
    if not dry_run:
        importer.apply(here, planned, writing.shell_agent(), opened.name)
    report: dict[str, Any] = importer.report(planned) | {"format": form, "dry_run": dry_run}
    if not as_json:
        _show_report(report)
    counts = {"personal": report["personal"], "updated": report["updated"], "skipped": len(planned.skipped)}
    details = [f"{count:,} {label}" for label, count in counts.items() if count]
    line = f"{'Would import' if dry_run else 'Imported'} {wording.count(report['imported'], 'memory', 'memories')}"
    line += f" ({', '.join(details)})." if details else "."
    if dry_run:
        return output.document(report) if as_json else output.result(line)
    if report["import"] and not as_json:
        output.message(f"To undo it: ox memory import --undo {ids.short(report['import'])}")
    shared = any(each.memory.now.scope != "personal" for each in planned.arrivals)
    raise typer.Exit(writing.finish(here, "team" if shared else "personal", report, line, as_json))


def _warn_of_copies(read_in_place: list[str]) -> None:
    if read_in_place:
        them = "it" if len(read_in_place) == 1 else "them"
        reason = f"Agents get {them} without an import, and a copy goes stale."
        output.message(f"ox already reads {wording.some(read_in_place)} in place. {reason}", "yellow")


def _list(as_json: bool) -> None:
    from core.workspace import workspace
    from flows.imports import batches

    rows = batches.listed(workspace.current())
    if as_json:
        output.document({"imports": rows})
        return
    for row in rows:
        size = wording.count(len(row["memories"]), "memory", "memories")
        parts = (ids.short(row["id"]), row["at"][:10], row["author"], row["source"], size, row["undone"] and "undone")
        output.result("  ".join(filter(None, parts)))
    if not rows:
        output.result("No imports are recorded for this project.")


def _undo(typed: str, dry_run: bool, as_json: bool) -> None:
    from core.workspace import workspace
    from flows.imports import batches

    if not dry_run:
        writing.refuse_agent("can undo an import", "Ask your user to.")
    here = workspace.current()
    report = batches.undo_import(here, typed, dry_run=dry_run)
    for each in [] if as_json else report["kept"]:
        output.message(f"kept: {ids.short(each['id'])} {each['title']}: It was changed after the import.", "yellow")
    size = wording.count(len(report["undone"]), "memory", "memories")
    line = f"{'Would undo' if dry_run else 'Undid'} the import of {size}"
    line += f" ({len(report['kept']):,} kept)." if report["kept"] else "."
    if dry_run:
        return output.document(report) if as_json else output.result(line)
    shared = any(each["scope"] != "personal" for each in (*report["undone"], *report["kept"]))
    raise typer.Exit(writing.finish(here, "team" if shared else "personal", report, line, as_json))


def _ask_for_project(projects: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(projects, 1)}
    for number, name in numbered.items():
        output.message(f"{number:>3}  {name}")
    answer = output.ask("Which of these goes into this project? Type its number or name:") or ""
    return numbered.get(answer, answer)


def _show_report(report: dict[str, Any]) -> None:
    """Prints the first memories and remarks, or all of them in a dry run. Remarks with one reason share a line."""
    from flows.imports.reading import ALREADY_HERE

    most = None if report["dry_run"] else _MOST_LINES
    for each in report["memories"][:most]:
        audience = f"  (seen by {each['seen_by']})" if report["dry_run"] else ""
        output.result(f"{ids.short(each['id'])}  {each['scope']:8}  {each['state']:7}  {each['title']}{audience}")
    for key in ("skipped", "not_carried"):
        sources = defaultdict(list)
        for each in report[key]:
            sources[each["reason"]].append(each["source"])
        # What is already here comes last, so that it does not crowd out what needs a look.
        for reason in sorted(sources, key=lambda each: each.startswith(ALREADY_HERE))[:most]:
            output.message(f"{key.replace('_', ' ')}: {wording.some(sources[reason])}: {reason}", "yellow")
        if most and len(sources) > most:
            output.message(f"… and {len(sources) - most:,} more, which --dry-run or --json lists.")


def export(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A file for JSON, a folder for Markdown.")],
    form: Annotated[str, typer.Option("--format", help="json keeps everything; markdown opens in Obsidian.")] = "json",
    scope: Annotated[
        list[str] | None, typer.Option(help="Only project, team or personal memories. It can be repeated.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Write over an earlier export.")] = False,
    as_json: Json = False,
) -> None:
    """Write out this project's, the team's and your personal memories.

    ```
    ox memory export memories.json
    ox memory export --format markdown --scope project --scope team ~/vault/lantern
    ```
    """
    from core.workspace import locate, workspace
    from flows.imports.export import in_scopes, write
    from teamctx.memories.model import GONE, SCOPES

    form = form.lower()
    memories = in_scopes(workspace.current(), [each.lower() for each in scope or SCOPES])
    path = locate.file(path.parent) / path.name
    write(memories, form, path, force=force)
    living = [each for each in memories if each.now.state not in GONE]
    written = memories if form == "json" else living
    personal = sum(each.now.scope == "personal" for each in written)
    if as_json:
        output.document({"exported": len(living), "personal": personal, "format": form, "path": str(path.absolute())})
    else:
        output.result(f"Exported {wording.count(len(living), 'memory', 'memories')} to {path}.")
    if personal:
        held = wording.count(personal, "personal memory", "personal memories")
        output.message(f"It includes {held}. To share it, export with --scope project --scope team.", "yellow")
