"""`ox suggestions`."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from cli import diffs, editor, output, writing
from cli.commands import suggestions_run
from cli.commands.memory.options import Category, File, Tags, Title, read_text, split_commas
from cli.options import Everything, Json
from core import clock, ids, wording
from core import text as texts
from core.errors import BadInput, OxError
from core.workspace import workspace
from core.workspace.workspace import Workspace
from flows.suggestions import review
from flows.suggestions.review import Waiting
from flows.suggestions.suggestion import Suggestion

app = typer.Typer(
    no_args_is_help=True,
    help="Review the memories that ox suggests, and those that wait for approval.\n\nExample: `ox suggestions review`",
)
app.command("run")(suggestions_run.run)

Names = Annotated[list[str] | None, typer.Argument(metavar="ID...", help="Ids, or 4 or more characters of either end.")]
All = Annotated[bool, typer.Option("--all", help="Every one that waits in this project.")]
_NONE = "No suggestion waits."
_ANSWERS = ("approve", "edit", "reject", "skip", "quit")


@app.command("list")
def list_(everything: Everything = False, as_json: Json = False) -> None:
    """List the suggestions that wait, each with where it came from and what it would change.

    Example: `ox suggestions list --json`
    """
    waiting = review.everywhere() if everything else review.waiting(workspace.current())
    if as_json:
        return output.document({"suggestions": [each.data() for each in waiting]})
    for each in waiting:
        _show(each, everything)
    return output.message(
        "To decide: `ox suggestions review` in a terminal, or `approve ID` and `reject ID`." if waiting else _NONE
    )


@app.command("review")
def review_(everything: Everything = False) -> None:
    """Go through the suggestions one by one. Without a terminal, it lists them and asks nothing.

    Example: `ox suggestions review`
    """
    if not output.has_terminal():
        output.message("There is no terminal to ask at, so this only lists them.")
        return list_(everything)
    waiting = review.everywhere() if everything else review.waiting(workspace.current())
    for number, each in enumerate(waiting, 1):
        output.result(f"{number} of {len(waiting)}", "dim")
        if not _ask_about(each, everything):
            break
    return output.message("The next sync shares what you approved." if waiting else _NONE)


@app.command()
def approve(names: Names = None, every: All = False, as_json: Json = False) -> None:
    """Save suggestions as memories. One that is out of date exits 3, and `--all` skips it.

    Example: `ox suggestions approve 3f9a1c2e`
    """
    here, approved, skipped = _workspace_of_a_person(), [], []
    for name in _chosen(here, names, every):
        try:
            approved.append({"id": name, "memory": _approve(here, name)})
        except (review.OutOfDate, BadInput) as error:
            if not every and len(names or ()) == 1:
                raise
            skipped.append({"id": name, "reason": error.message})
            output.message(f"Skipped: {error.message}", "yellow")
    line = f"Approved {wording.count(len(approved), 'suggestion')}"
    line += f": memory {ids.short(approved[0]['memory'])}" if len(approved) == 1 else "."
    status = writing.finish(here, "team", {"approved": approved, "skipped": skipped}, line, as_json)
    raise typer.Exit(status or (3 if skipped and not every else 0))


@app.command()
def reject(names: Names = None, every: All = False, as_json: Json = False) -> None:
    """Turn suggestions down. They do not come back.

    Example: `ox suggestions reject --all`
    """
    here = _workspace_of_a_person()
    chosen = _chosen(here, names, every)
    for name in chosen:
        review.reject(here, name)
    if as_json:
        return output.document({"rejected": chosen})
    return output.result(f"Rejected {wording.count(len(chosen), 'suggestion')}.")


@app.command()
def edit(
    name: Annotated[str, typer.Argument(metavar="ID", help="Its id, or 4 or more characters of either end.")],
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The new text; `-` is stdin.")] = None,
    file: File = None,
    title: Title = None,
    category: Category = None,
    tags: Tags = None,
    as_json: Json = False,
) -> None:
    """Reword a suggestion, which goes on waiting. With no flag, its text opens in $EDITOR.

    Example: `ox suggestions edit 3f9a1c2e --text "Releases are cut on Tuesdays"`
    """
    here = _workspace_of_a_person()
    one = review.find(here, name)
    if text is not None or file is not None:
        text = read_text(text, file)
    asked: dict[str, Any] = {"text": text, "title": title, "category": category, "tags": tags and split_commas(tags)}
    edits = {field: value for field, value in asked.items() if value is not None}
    one = review.edit(here, one.id, edits) if edits else _in_editor(here, one)
    if as_json:
        return output.document({"id": one.id, "title": one.fields.heading, "text": one.fields.text})
    return output.result(f"Edited. To save it: ox suggestions approve {ids.short(one.id)}")


def _workspace_of_a_person() -> Workspace:
    """An editor's terminal may carry an agent's variables, so with a terminal it may be a person."""
    if not output.has_terminal():
        way_out = "Ask your user to run `ox suggestions review` in a terminal, or to open `ox ui`."
        writing.refuse_agent("decides on a suggestion", way_out)
    return workspace.current()


def _chosen(here: Workspace, names: list[str] | None, every: bool) -> list[str]:
    if bool(names) == every:
        raise BadInput("Give either ids or --all.", "`ox suggestions list` shows the ids.")
    found = (review.find(here, name) for name in names) if names else (it.suggestion for it in review.waiting(here))
    return list(dict.fromkeys(each.id for each in found))


def _approve(here: Workspace, name: str) -> str:
    return review.approve(here, name, reviewed=not writing.shell_agent())  # an agent's approval is no review


def _in_editor(here: Workspace, one: Suggestion) -> Suggestion:
    with editor.edited(f"{one.fields.text}\n".encode(), "suggestion.md") as saved:
        return review.edit(here, one.id, {"text": texts.decode(saved, "The edited text")})


def _show(waiting: Waiting, with_project: bool) -> None:
    data = waiting.data()
    output.result(" ".join(f"{ids.short(data['id'])} {data['action']}: {data['title']}".split()), "bold")
    about = [data["model"] or "no model", clock.ago(data["created_at"])]
    if with_project:
        about.insert(0, data["project"])
    output.result(f"From {data['source']}, {data['origin']} ({', '.join(about)})", "dim")
    if data["reason"]:
        output.result(f"Why: {data['reason']}")
    if waiting.out_of_date:
        output.result("Out of date: its memory has changed since, so it cannot be approved.", "yellow")
    for change in data["changes"]:
        if change["before"] is None:
            output.result("\n".join(f"+ {line}" for line in change["after"].strip().split("\n")), "green")
        else:
            output.result(" ".join(f"Memory {ids.short(change['memory'])}: {change['title']}".split()), "cyan")
            diffs.change(change["before"].encode(), change["after"].encode())
    output.result()


def _ask_about(waiting: Waiting, with_project: bool) -> bool:
    """False when the person wants to stop."""
    here = waiting.here
    verdicts: dict[str, Callable[[Workspace, str], object]] = {"approve": _approve, "reject": review.reject}
    _show(waiting, with_project)
    while True:
        question = ("" if waiting.out_of_date else "[a]pprove, [e]dit, ") + "[r]eject, [s]kip or [q]uit?"
        answer = output.choose(question, _ANSWERS)
        if answer in ("skip", "quit"):
            return answer == "skip"
        try:
            if answer in verdicts:
                verdicts[answer](here, waiting.suggestion.id)
                return True
            if answer == "edit":
                waiting = Waiting(here, _in_editor(here, waiting.suggestion), waiting.out_of_date)
                _show(waiting, with_project)
        except OxError as error:
            output.message(str(error), "red")
