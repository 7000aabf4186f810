"""`ox timer` and `ox daemon`: keep this machine up to date without anyone typing `ox sync`."""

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


def _model_notice(value: str) -> str:
    return f"The timer sends ledger conflicts that no other tier settles to {value} ({model.VARIABLE})."


def _show(state: control.Status, as_json: bool) -> None:
    recent = log.tail("sync", 5)
    if as_json:
        output.document({**asdict(state), "log": str(log.path("sync")), "recent": recent})
        return
    if state.installed:
        how_often = f" every {count(state.minutes, 'minute')}" if state.minutes else ""
        output.result(f"The timer is installed: {state.scheduler} syncs every project{how_often}.")
        if state.model:
            output.result(_model_notice(state.model))
    else:
        output.result("No timer is installed. `ox timer install` sets one up.")
    for problem in state.problems:
        output.result(f"problem: {problem}", "yellow")
    if state.installed or recent:
        output.result(f"Log: {log.path('sync')}")
    for line in recent:
        output.result(f"  {line}", "dim")


def _preview(timer: control.Timer, as_json: bool) -> None:
    if as_json:
        output.document({"scheduler": timer.scheduler, "minutes": timer.job.minutes, "entries": timer.entries})
        return
    for place, text in timer.entries.items():
        if len(timer.entries) > 1:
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
    timer = control.plan(minutes, scheduler) if only_print else control.install(minutes, scheduler)
    if timer.job.minutes != minutes:
        output.message(f"{timer.scheduler} cannot keep {minutes} minutes evenly; using {timer.job.minutes}.")
    for name in job.withheld():
        output.message(
            f"warning: {name} holds a credential, so the timer runs without it. "
            "If syncs need it, move it to git's or ssh's own settings.",
            "yellow",
        )
    warning = model.warning()
    if warning:
        output.message(f"warning: {warning}", "yellow")
    if model.VARIABLE in timer.job.environment and (only_print or as_json):
        output.message(_model_notice(timer.job.environment[model.VARIABLE]))
    if only_print:
        _preview(timer, as_json)
    else:
        _show(control.status(), as_json)


@app.command()
def status(as_json: Json = False) -> None:
    """Say whether the timer is installed and able to run, and show the end of its log.

    Example: `ox timer status --json`
    """
    _show(control.status(), as_json)


@app.command("uninstall", hidden=True)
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
