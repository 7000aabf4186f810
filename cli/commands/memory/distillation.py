"""`ox memory distill`, `why`, `disputes` and `settle`."""

from enum import StrEnum
from typing import Annotated

import typer

from cli import diffs, output, syncing, writing
from cli.options import Json
from core import wording
from core.repo.snapshot import Snapshot
from core.search import marks, quoting
from core.workspace import workspace
from flows.corrections import disputes as disputing
from flows.sync import distill as distill_flow
from recall import trace
from teamctx.distill.plan import Distillation
from teamctx.distill.selection import Fact

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the record.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
_MOST_LINES = 20


class Switch(StrEnum):
    on = "on"
    off = "off"


def distill(
    dry_run: DryRun = False,
    timer: Annotated[
        Switch | None, typer.Option(case_sensitive=False, help="Set whether the whole team's timers distil daily.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Turn new observations into daily summaries, roll-ups and the block in MEMORY.md.

    Example: `ox memory distill --dry-run`
    """
    here = workspace.current()
    if timer:
        if not dry_run:
            distill_flow.set_timer(here, timer == Switch.on)
        line = f"Daily distillation {'would be' if dry_run else 'is'} {timer} for the team."
        raise typer.Exit(writing.finish(here, "team", {"timer": timer == Switch.on}, line, as_json))
    before = None
    with output.showing_progress():
        if dry_run:
            result, before = distill_flow.preview(here)
        else:
            result = distill_flow.run(here, syncing.mode())
    if as_json:
        output.document(_report(result, dry_run))
    elif result.files:
        if before:
            _show_changes(before, result)
        what = f"{wording.count(result.observations, 'observation')} into {wording.count(len(result.files), 'file')}"
        output.result(f"{'Would distil' if dry_run else 'Distilled'} {what}")
    else:
        output.result("Nothing new to distil")
    for warning in result.warnings[:_MOST_LINES]:
        output.message(f"warning: {warning}", "yellow")
    if result.disputes:
        output.message(f"{wording.count(result.disputes, 'dispute')} to settle: run `ox memory disputes`")


def _report(result: Distillation, dry_run: bool) -> dict[str, object]:
    report: dict[str, object] = {
        "observations": result.observations,
        "written": sorted(result.files),
        "disputes": result.disputes,
        "warnings": result.warnings,
    }
    if dry_run:
        report["dry_run"] = True
        report["files"] = {path: data.decode(errors="replace") for path, data in result.files.items()}
    return report


def _show_changes(before: Snapshot, result: Distillation) -> None:
    for path, data in sorted(result.files.items()):
        output.result(path, "bold")
        old, new = (marks.stripped(each.decode(errors="replace")) for each in (before.read(path) or b"", data))
        diffs.change(old.encode(), new.encode())


def _fields(fact: Fact) -> dict[str, object]:
    session = fact.session or (fact.source if fact.source.startswith("ses_") else None)
    return {
        "id": fact.id,
        "text": fact.text,
        "author": fact.who,
        "time": fact.time,
        "project": fact.project,
        "session": session,
        "source_ref": fact.source or None,
        "path": fact.path,
    }


def show_fact(fact: Fact, note: str = "") -> None:
    session = f"session {fact.session}" if fact.session else ""
    about = (fact.id, fact.who, fact.time[:10], session, fact.source, note)
    output.result(f"  {' '.join(fact.text.split())[:300]}")
    output.result(f"    {', '.join(' '.join(each.split()) for each in about if each)}", "dim")


def why(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Part of a line of a summary or of MEMORY.md.")],
    as_json: Json = False,
) -> None:
    """Trace a distilled line to its observations, their authors and sessions.

    Example: `ox memory why "eight connections"`
    """
    traces = trace.why(workspace.current(), " ".join(text))
    if as_json:
        lines = [
            {
                "path": each.path,
                "line": each.line,
                "observations": [_fields(fact) | {"retracted": fact.id in each.retracted} for fact in each.facts],
            }
            for each in traces
        ]
        output.document({"lines": lines})
        return
    shown: set[str] = set()
    for each in traces:
        output.result(f"{each.path}: {each.line}", "bold")
        new = [fact for fact in each.facts if fact.id not in shown]
        for fact in new:
            show_fact(fact, "retracted" if fact.id in each.retracted else "")
        if len(new) < len(each.facts):
            output.result(f"  {wording.count(len(each.facts) - len(new), 'observation')} shown above", "dim")
        shown.update(fact.id for fact in new)
    if not traces:
        output.message("No distilled line says that. `ox query` searches the observations themselves.")


def disputes(as_json: Json = False) -> None:
    """List the observations that seem to contradict each other.

    Example: `ox memory disputes`
    """
    found = disputing.still_open(workspace.current())
    if as_json:
        sides = [[_fields(side.first) | {"ids": side.ids} for side in each] for each in found]
        output.document({"disputes": [{"sides": each} for each in sides]})
        return
    for each in found:
        output.result(f"Disputed in {each[0].first.project or 'the team'}:", "bold")
        for side in each:
            show_fact(side.first, f"said {len(side.facts)} times" if len(side.facts) > 1 else "")
    if found:
        output.message("Next: `ox memory settle ID` with the one that is right, or add --both if they all are.")
    else:
        output.message("No disputes.")


def settle(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The observation that is right.")],
    both: Annotated[bool, typer.Option("--both", help="They do not contradict each other: keep all.")] = False,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Settle a dispute: keep one side and retract the others.

    Example: `ox memory settle 9bad04.2`
    """
    here = workspace.current()
    wrong = disputing.settle(here, identifier, both=both, reason=reason)
    line = "Settled; all sides stand" if both else f"Settled; retracted {wording.count(len(wrong), 'observation')}"
    if wrong:
        line += f": {quoting.quoted(wrong[0].text, 200)}"
        line += f"\nTo undo {'it' if len(wrong) == 1 else 'one'}: ox memory restore {wrong[0].id}"
    report: dict[str, object] = {"retracted": len(wrong), "ids": [each.id for each in wrong]}
    raise typer.Exit(writing.finish(here, "team", report, line, as_json))
