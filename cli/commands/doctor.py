"""`ox doctor`."""

from typing import Annotated

import typer

from cli import output, syncing
from cli.agents import wiring
from cli.options import Everything, Json
from flows.doctor import checks
from flows.doctor.findings import Needs


def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended, saving first.")] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring back deleted records, and what a rewrite dropped.")
    ] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Let go of those, for every clone.")] = False,
    set_aside: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Take a file that the remote refuses out of the unpushed commits."),
    ] = None,
    everything: Everything = False,
    as_json: Json = False,
) -> None:
    """Name each problem and its remedy. Exits 3 when a person must decide, and 1 when a retry may help.

    Example: `ox doctor --fix`
    """
    with output.showing_progress():
        options = checks.Options(fix, restore, discard, set_aside)
        found = checks.run(everything, options, syncing.mode(), [("agent", wiring.check)])
    problems = [each for each in found if each.needs or each.fixed]
    advice = [each for each in found if not (each.needs or each.fixed)]
    if as_json:
        output.document(
            {
                "problems": [{"kind": each.kind, "message": each.message, "fixed": each.fixed} for each in problems],
                "advice": [{"kind": each.kind, "message": each.message} for each in advice],
            }
        )
    else:
        for each in problems:
            label, colour = ("fixed", "green") if each.fixed else ("problem", "red")
            output.result(f"{label}: {each.message}", colour)
        if not problems:
            output.result("No problems found.")
        for each in advice:
            output.result(f"advice: {each.message}", "dim")
    raise typer.Exit(max((each.needs for each in problems if not each.fixed), default=Needs.NOTHING).value)
