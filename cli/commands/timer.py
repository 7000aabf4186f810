"""`ox timer` and `ox daemon`: keep this machine in step without anyone typing `ox sync`."""

from dataclasses import asdict
from typing import Annotated

import typer

from cli import output
from cli.options import Json
from core import log
from core.wording import count
from flows.timer import control, interval, job, loop, model

app = typer.Typer(no_args_is_help=True, help="Sync in the background.\n\nExample: `ox timer install`")

Every = Annotated[
    int | None,
    typer.Option(
        "--every",
        metavar="MINUTES",
        min=1,
        max=job.LONGEST_MINUTES,
        help="The time between syncs. By default 5, or what the team's manifest asks for.",
    ),
]


def _about_model(value: str) -> str:
    return f"The timer sends ledger conflicts that no other tier settles to {value} ({model.VARIABLE})."


def _show(state: control.Status, as_json: bool) -> None:
    recent = log.tail("sync", 5)
    if as_json:
        output.document({**asdict(state), "log": str(log.path("sync")), "recent": recent})
        return
    if state.installed:
        pace = f" every {count(state.minutes, 'minute')}" if state.minutes else ""
        output.result(f"The timer is installed: {state.scheduler} syncs every project{pace}.")
        if state.model:
            output.result(_about_model(state.model))
    else:
        output.result("No timer is installed. `ox timer install` sets one up.")
    for problem in state.problems:
        output.result(f"problem: {problem}", "yellow")
    if state.installed or recent:
        output.result(f"Log: {log.path('sync')}")
    for line in recent:
        output.result(f"  {line}", "dim")


def _preview(plan: control.Plan, as_json: bool) -> None:
    if as_json:
        output.document({"scheduler": plan.scheduler, "minutes": plan.job.minutes, "entries": plan.entries})
        return
    for place, text in plan.entries.items():
        if len(plan.entries) > 1:
            output.result(f"# {place}", "bold")
        output.raw(text.encode())


@app.command()
def install(
    every: Every = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"{', '.join(control.SCHEDULERS)}. By default the best that runs."),
    ] = None,
    only_print: Annotated[
        bool, typer.Option("--print", "--dry-run", help="Show the timer, and change nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run `ox sync --all --unattended` at intervals. Replaces an earlier timer.

    Its syncs ask a model only if OX_DAEMON_LLM_MERGE_BIN names one now.

    Example: `ox timer install --every 10`
    """
    minutes = interval.choose(every)
    plan = (control.plan if only_print else control.install)(minutes, scheduler)
    if plan.job.minutes != minutes:
        output.message(f"{plan.scheduler} cannot keep {minutes} minutes evenly; using {plan.job.minutes}.")
    for name in job.withheld():
        output.message(
            f"warning: {name} holds a credential, so the timer runs without it. "
            "If syncs need it, move it to git's or ssh's own settings.",
            "yellow",
        )
    if warning := model.warning():
        output.message(f"warning: {warning}", "yellow")
    if (value := plan.job.environment.get(model.VARIABLE)) and (only_print or as_json):
        output.message(_about_model(value))
    if only_print:
        _preview(plan, as_json)
    else:
        _show(control.status(), as_json)


@app.command()
def status(as_json: Json = False) -> None:
    """Say whether the timer is installed and able to run, and show the end of its log.

    Example: `ox timer status --json`
    """
    _show(control.status(), as_json)


@app.command()
def remove(as_json: Json = False) -> None:
    """Take the timer away. Your other scheduled jobs stay as they are.

    Example: `ox timer remove`
    """
    removed = control.remove()
    if as_json:
        output.document({"removed": removed})
    elif removed:
        output.result(f"Removed the timer from {' and '.join(removed)}. From now on, run `ox sync` yourself.")
    else:
        output.result("No timer was installed.")


def daemon(
    every: Every = None,
    once: Annotated[bool, typer.Option("--once", help="Sync once, and exit with its status.")] = False,
) -> None:
    """Sync at intervals in the foreground, where there is no scheduler, as in a container.

    Example: `ox daemon --every 2`
    """
    if not once:
        output.message(f"Syncing every {count(interval.choose(every), 'minute')}. Ctrl-C or SIGTERM stops it.")
    raise typer.Exit(loop.run(lambda: interval.choose(every), once))
