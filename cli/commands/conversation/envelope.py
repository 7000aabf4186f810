"""SageOx's envelope, in which every `ox conversation` command answers, and fails."""

import json
import os
import time
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cli import output, writing
from cli.errors import explained
from core.errors import BadInput
from core.json_values import Record, filled
from core.workspace import workspace
from core.workspace.workspace import Workspace
from flows.sync import state
from teamctx.discussions.lookup import Failure
from teamctx.discussions.read import Answer

Id = Annotated[str, typer.Argument(metavar="ID", help="cnv_…, rec_…, its last 8 digits, or a citation.")]
Format = Annotated[str, typer.Option("--format", metavar="json|text", help="How to print the answer.")]
Text = Annotated[bool, typer.Option("--text", help="Short for --format text.")]
_RETRYABLE = ("extraction_failed", "not_indexed")


class Group(TyperGroup):
    """`list` is the default, and a mistake in the flags is answered in the envelope too."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        flags = [each for each in args[:end] if each != "--json"]  # it is the default here
        args = flags + args[end:]
        ctx.meta["as_text"] = "--text" in flags or "--format text" in " ".join(flags).replace("=", " ")
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            command = next((each for each in args if each in self.commands), "list")
            if command in args:
                args.remove(command)
            args.insert(0, command)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if not hasattr(error, "format_message"):  # click's errors, whose home depends on typer's version
                raise
            problem = BadInput(error.format_message(), "See `ox conversation --help`.")
            raise _report_error(problem, ctx.meta["as_text"], time.monotonic()) from None


def _envelope(started: float, body: Record, **more: object) -> Record:
    return {
        "success": "data" in body,
        **body,
        **filled(more),
        "token_estimate": len(json.dumps(body, ensure_ascii=False)) // 4,
        "elapsed_ms": round((time.monotonic() - started) * 1000),
    }


def _report_error(cause: Exception, as_text: bool, started: float) -> typer.Exit:
    error = explained(cause)
    code = "usage_error" if isinstance(error, BadInput) else "read_error"
    if isinstance(error, Failure):
        code = error.code
    output.message(f"error: {error.message}", "red")
    if error.hint:
        output.message(f"hint: {error.hint}")
    if not as_text:
        details = {"code": code, "message": error.message, "retryable": code in _RETRYABLE}
        output.document(_envelope(started, {"error": details}, guidance=error.hint))
    return typer.Exit(error.exit_status)


def respond(
    job: Callable[[Workspace], Answer],
    lines: Callable[[Record], Iterable[str]],
    form: str,
    as_text: bool,
    *,
    writes: bool = False,
) -> None:
    """Runs the job, and prints its answer: the envelope, or the `lines` of its data."""
    started = time.monotonic()
    as_text = as_text or form.lower() == "text"
    try:
        if form.lower() not in ("json", "text"):
            raise BadInput(f"{form[:40]!r} is not a format.", "Choose json or text.")
        with output.showing_progress():
            here = workspace.current()
            answer = job(here)
    except Exception as error:
        if os.environ.get("OX_DEBUG"):
            raise
        raise _report_error(error, as_text, started) from None
    synced = state.read(here.checkout("team")).last_sync
    more = {"guidance": answer.guidance, "warnings": list(answer.warnings), "last_sync": synced}
    report = _envelope(started, {"data": answer.data}, **more)
    shown = "\n".join(lines(answer.data))
    for warning in answer.warnings:
        output.message(f"warning: {warning}", "yellow")
    if as_text and answer.guidance:
        output.message(answer.guidance)
    if writes:
        raise typer.Exit(writing.finish(here, "team", report, shown, not as_text))
    if not as_text:
        output.document(report)
    elif shown:
        output.result(shown)
