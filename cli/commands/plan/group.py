"""`ox plan`: plans in the project's ledger, and where each one stands."""

from typing import Annotated

import typer

from cli import output, syncing
from cli.commands.plan import reviews, saving
from cli.commands.plan.common import one_line, report
from cli.commands.plan.reviews import Slug
from cli.options import Json, Limit
from core import clock, formats, json_values, text, wording
from core.repo.snapshot import Snapshot
from core.workspace import workspace
from core.workspace.workspace import Workspace
from ledger.plans import edit, lookup, render, times
from ledger.plans.plan import STATUSES, TEXT, Plan

app = typer.Typer(no_args_is_help=True, help="Share plans and review them.\n\nExample: `ox plan save --file plan.md`")
app.command()(saving.save)
app.command()(saving.enrich)
app.add_typer(reviews.app, name="feedback")
Statuses = Annotated[str, typer.Option(help=f"Only these: {', '.join(STATUSES)}.")]
Session = Annotated[str, typer.Option(metavar="NAME", help="The session's folder name or id.")]


@app.command("list")
def list_plans(status: Statuses = "", as_json: Json = False, limit: Limit = 0) -> None:
    """List the plans, the last updated first.

    Example: `ox plan list --status draft,approved`
    """
    here = workspace.current()
    found = lookup.listed(here, status.replace(",", " ").split(), limit)
    if as_json:
        output.document({"plans": [render.fields(here, plan) for plan in found]})
        return
    width = min(50, max((len(plan.name) for plan in found), default=0))
    for plan in found:
        facts = [wording.some(plan.authors), clock.ago(times.stamp(plan.updated))]
        if plan.is_newer:
            facts.append(formats.NEWER)
        about = one_line(f"{plan.topic[:80]} ({', '.join(filter(None, facts))})")
        output.result(f"{one_line(plan.name):{width}}  {one_line(plan.status):10}  {about}")
    if not found:
        output.message("No plans. `ox plan save --file plan.md` saves one.")
    elif len(found) < found.total:
        output.message(f"{found.total - len(found):,} more: --limit 0 shows them all.")


def _warn(here: Workspace, plan: Plan) -> None:
    for identifier in lookup.conflicts(here, plan):
        output.message(f"Another version of this plan waits: run `ox conflicts show {identifier}`.", "yellow")
    if plan.faults:
        output.message(f"warning: Not read in full: {wording.some(plan.faults)}.", "yellow")


@app.command("show", hidden=True)
@app.command()
def view(slug: Slug, as_json: Json = False) -> None:
    """Print a plan's text. Its status goes to stderr, so the output can be edited and saved again.

    Example: `ox plan view push-print-jobs > plan.md`
    """
    here = workspace.current()
    plan = lookup.view(here, slug)
    checkout = here.checkout("ledger")
    syncing.fetch_texts(here, checkout, plan.path(TEXT).rpartition("/")[0])
    body = plan.text or text.leniently(Snapshot.of(checkout).shown(plan.path(TEXT)) or b"")
    if as_json:
        output.document(render.fields(here, plan) | {"text": body})
    else:
        remark = "" if body else "; it has no text"
        output.message(one_line(f"{plan.name}: {plan.standing}{remark}"), "dim")
        output.raw(body.encode())
    _warn(here, plan)


@app.command()
def status(slug: Slug, as_json: Json = False) -> None:
    """Show where a plan stands, and how it got there.

    Example: `ox plan status push-print-jobs`
    """
    here = workspace.current()
    plan = lookup.find(here, slug)
    fields = render.fields(here, plan)
    _warn(here, plan)
    if as_json:
        output.document(fields)
        return
    output.result(one_line(f"{plan.slug}: {plan.topic}"), "bold")
    rows = {"status": plan.standing, "authors": ", ".join(plan.authors), "feedback": f"{fields['open_feedback']} open"}
    for name, value in (rows | {"folder": fields["dir"]}).items():
        output.result(f"{name + ':':10}{one_line(value)}")
    for event in plan.events:
        shown = ("event", "author", "session_name", "session_id", "produced", "reason", "superseded_by")
        facts = ", ".join(filter(None, (json_values.trimmed(event, name) for name in shown)))
        output.result(f"  {times.stamp(times.read(event, 'ts'))}  {one_line(facts)}")


def _move(slug: str, event: str, as_json: bool, **details: str) -> None:
    here = workspace.current()
    done = edit.move(here, slug, event, **details)
    standing = f"being worked on ({done.plan.status})" if event == "worked" else done.plan.standing
    sentence = one_line(f"{done.plan.slug} is {'now' if done.changed else 'already'} {standing}")
    report(here, {"changed": done.changed, "status": done.plan.status}, None if as_json else sentence)


@app.command()
def approve(slug: Slug, as_json: Json = False) -> None:
    """Approve a plan. This also reopens a closed one.

    Example: `ox plan approve push-print-jobs`
    """
    _move(slug, "approved", as_json)


@app.command()
def work(slug: Slug, session: Session = "", as_json: Json = False) -> None:
    """Note that you are working on a plan. Its status stays.

    Example: `ox plan work push-print-jobs`
    """
    _move(slug, "worked", as_json, session=session)


@app.command()
def realize(
    slug: Slug,
    produced: Annotated[str, typer.Option(help="What came of it, such as a pull request.")] = "",
    session: Session = "",
    as_json: Json = False,
) -> None:
    """Close a plan as carried out.

    Example: `ox plan realize push-print-jobs --produced "PR 212"`
    """
    _move(slug, "realized", as_json, session=session, produced=produced)


@app.command()
def abandon(slug: Slug, reason: Annotated[str, typer.Option(help="Why.")] = "", as_json: Json = False) -> None:
    """Close a plan as given up. Search leaves it out from then on.

    Example: `ox plan abandon push-print-jobs --reason "The printers cannot hold a connection"`
    """
    _move(slug, "abandoned", as_json, reason=reason)


@app.command()
def supersede(
    slug: Slug, by: Annotated[str, typer.Option(metavar="SLUG", help="Its successor.")], as_json: Json = False
) -> None:
    """Close a plan in favour of another. Search leaves it out from then on.

    Example: `ox plan supersede push-print-jobs --by stream-print-jobs`
    """
    _move(slug, "superseded", as_json, superseded_by=by)
