"""`ox memory import` and `ox memory export`."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import output, writing
from cli.options import Json
from core import ids, wording

_MOST_LINES = 20


def import_(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store, a folder, an export or a list.")],
    project: Annotated[str, typer.Option(metavar="NAME", help="Which of the source's projects to take.")] = "",
    scope: Annotated[str, typer.Option(help="Where a project's memories go: project, team or personal.")] = "project",
    form: Annotated[
        str, typer.Option("--format", help="If it guesses wrong: wadachi, memorise, claude, markdown, list or json.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Preview the import, and change nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Bring in memories from wadachi, Memorise, Claude Code, Markdown, a list or ox's export.

    Private and global memories become personal. The source is not changed, and importing it again adds nothing.

    ```
    ox memory import ~/.wadachi --dry-run
    ox memory import ~/.claude/projects --project lantern
    ```
    """
    from core.workspace import locate, workspace
    from flows.imports import formats, importer, source

    here = workspace.current()
    opened = source.of_path(locate.file(path))
    form = form.lower() or formats.recognise(opened)
    reading = formats.read(opened, form)
    if len(reading.projects) > 1 and not project and output.has_terminal():
        project = _ask_for_project(reading.projects)
    planned = importer.plan(here, reading, project, scope.lower())
    if not dry_run:
        importer.apply(here, planned, writing.shell_agent())
    report: dict[str, Any] = importer.report(planned) | {"format": form, "dry_run": dry_run}
    if not as_json:
        _show_report(report)
    counts = {"personal": report["personal"], "updated": report["updated"], "skipped": len(planned.skipped)}
    details = [f"{count:,} {label}" for label, count in counts.items() if count]
    line = f"{'Would import' if dry_run else 'Imported'} {wording.count(report['imported'], 'memory', 'memories')}"
    line += f" ({', '.join(details)})." if details else "."
    if dry_run:
        return output.document(report) if as_json else output.result(line)
    shared = any(each.memory.now.scope != "personal" for each in planned.arrivals)
    raise typer.Exit(writing.finish(here, "team" if shared else "personal", report, line, as_json))


def _ask_for_project(projects: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(projects, 1)}
    for number, name in numbered.items():
        output.message(f"{number:>3}  {name}")
    output.message("Which of these goes into this project? Type its number or name.")
    answer = sys.stdin.readline().strip()
    return numbered.get(answer, answer)


def _show_report(report: dict[str, Any]) -> None:
    """Prints the first memories and remarks, or all of them in a dry run. Remarks with one reason share a line."""
    most = None if report["dry_run"] else _MOST_LINES
    for each in report["memories"][:most]:
        output.result(f"{ids.short(each['id'])}  {each['scope']:8}  {each['state']:7}  {each['title']}")
    for key in ("skipped", "not_carried"):
        sources = defaultdict(list)
        for each in report[key]:
            sources[each["reason"]].append(each["source"])
        # What is already here comes last, so that it does not crowd out what needs a look.
        for reason in sorted(sources, key=lambda each: "already here" in each)[:most]:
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
