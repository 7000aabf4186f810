"""`ox plan feedback`: reviews of a plan."""

from typing import Annotated

import typer

from cli import output
from cli.commands.plan.common import one_line, read, report
from cli.options import Json
from core import formats, wording
from core.json_values import trimmed
from core.workspace import workspace
from ledger.plans import edit, feedback, lookup, render, review

app = typer.Typer(no_args_is_help=True, help="Review a plan.\n\nExample: `ox plan feedback show push-print-jobs`")
Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The plan's slug, folder name or id.", show_default=False)]


@app.command()
def show(slug: Slug, as_json: Json = False) -> None:
    """Show what reviewers said, open items first.

    Example: `ox plan feedback show push-print-jobs`
    """
    plan = lookup.find(workspace.current(), slug)
    if plan.is_newer:
        output.message(f"warning: Some feedback on this plan may be missing: {formats.NEWER}.", "yellow")
    if as_json:
        output.document(render.feedback_fields(plan))
        return
    folded = review.fold(plan)
    for item in sorted(folded.items, key=lambda item: not item.is_open):
        mark = item.mark
        heading = f"{mark['anchor']} [{item.state}] {mark['status']} by {mark['reviewer'] or 'someone'}"
        output.result(one_line(f"{heading}: {mark['label']}").removesuffix(":"), "bold" if item.is_open else "")
        answer = {"answer": trimmed(item.resolution, "note"), "commit": trimmed(item.resolution, "commit")}
        for name, value in {"quote": mark["quote"], "note": mark["note"], **answer}.items():
            if value:
                output.result(f"  {name}: {one_line(value)}")
    output.message(f"{wording.count(len(folded.items), 'item')}, {folded.open:,} open.")
    for path, why in (folded.failures | dict.fromkeys(folded.conflicts, "an earlier record has its id")).items():
        output.message(f"warning: Not counted in full: {path}: {why}.", "yellow")


@app.command()
def apply(
    slug: Slug = "",
    file: Annotated[str, typer.Option("--from", "--file", metavar="PATH", help="The round, as JSON; else stdin.")] = "",
    as_json: Json = False,
) -> None:
    """Add a round of feedback. An item's status is approve, request-change, flag or comment.

    ```
    echo '{"items": [{"label": "Retry forever", "status": "request-change", "note": "Cap it"}]}' |
      ox plan feedback apply push-print-jobs
    ```
    """
    given = feedback.checked(feedback.parse_json(read(file, "--from"), "The feedback"))
    here = workspace.current()
    done = edit.apply(here, slug, given)
    verb = "Added" if done.changed else "Already had"
    sentence = f"{verb} {wording.count(len(given.items), 'item')} of feedback on {done.plan.slug}."
    fields = {"changed": done.changed, "slug": done.plan.slug, "anchors": [item["anchor"] for item in given.items]}
    report(here, fields | {"open_feedback": review.fold(done.plan).open}, None if as_json else sentence)


@app.command()
def resolve(
    slug: Slug,
    anchor: Annotated[str, typer.Argument(metavar="ANCHOR", help="As `show` prints it.")],
    state: Annotated[str, typer.Option(help=f"{', '.join(review.STATES)}.")] = "addressed",
    commit: Annotated[str, typer.Option(help="The commit that deals with it.")] = "",
    note: Annotated[str, typer.Option(help="Your answer.")] = "",
    as_json: Json = False,
) -> None:
    """Close the feedback at one anchor.

    Example: `ox plan feedback resolve push-print-jobs h1c9e2a7 --note "Capped at five"`
    """
    here = workspace.current()
    done = edit.resolve(here, slug, anchor, state, commit, note)
    state = state.strip().lower()
    left = review.fold(done.plan).open
    fields = {"changed": done.changed, "slug": done.plan.slug, "anchor": anchor, "state": state, "open_feedback": left}
    sentence = f"{anchor} is {'now' if done.changed else 'already'} {state}; {left:,} still open."
    report(here, fields, None if as_json else sentence)
