"""`ox memory check` and `confirm`: for memories whose cited code has changed."""

from typing import Annotated

import typer

from cli import output, writing
from cli.commands.memory import editing, options
from cli.commands.memory.options import Name
from cli.options import Json
from core import ids, wording
from core.errors import OxError
from flows.corrections import replacing
from teamctx import named
from teamctx.memories import attention, code_changes, lookup, render
from teamctx.memories.editor import Editor
from teamctx.memories.lookup import Stored

_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "dim"}
_QUESTION = "Still [t]rue, [e]dit, [r]etire, [s]kip or [q]uit?"
_ANSWERS = ("true", "edit", "retire", "skip", "quit")


def check(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="By default, each that needs a check.")] = "",
    as_json: Json = False,
) -> None:
    """See what changed in the code that a memory cites, and say whether it is still true.

    Without a terminal, it shows the changes and asks nothing.

    Example: `ox memory check`
    """
    writer = options.new_editor()
    waiting = [options.open_memory(name)[1]] if name else _needing_a_check(writer)
    waiting = [each for each in waiting if writer.code.doubts(each.memory.now.citations)]
    if as_json:
        return output.document({"memories": [render.whole(writer.here, each.memory) for each in waiting]})
    if not waiting:
        return output.message("Its cited code has not changed." if name else "No memory needs a check.")
    decided = 0
    for stored in waiting:
        _show(writer, stored)
        answer = _decide(writer, stored) if output.has_terminal() else "skip"
        if answer == "quit":
            break
        decided += answer != "skip"
    if not decided:
        return output.message("Next: `ox memory confirm ID` if it is still true, or else `edit ID` or `retire ID`.")
    line = f"Checked {wording.count(decided, 'memory', 'memories')}"
    raise typer.Exit(writing.finish(writer.here, "team", {}, line, as_json))


def confirm(name: Name, as_json: Json = False) -> None:
    """Say that a memory is still true, which clears its "needs check". Or that an unmerged branch's fact holds anyway.

    Example: `ox memory confirm 3f9a1c2e`
    """
    writer = options.new_editor()
    before = replacing.find(writer.here, name)
    after, changed = replacing.confirm(writer, before)
    if before.stored and after.stored:
        _name_dropped(before.stored, after.stored)
    options.finish_record(writer, before, after, changed, "Confirmed", as_json)


def _name_dropped(before: Stored, after: Stored) -> None:
    kept = {each.path for each in after.memory.now.citations}
    for path in sorted({each.path for each in before.memory.now.citations} - kept):
        output.message(f"It no longer cites {path}, which is gone. `ox memory edit ID --cite PATH` cites other code.")


def _needing_a_check(writer: Editor) -> list[Stored]:
    names = [memory.id for concern, memory, _ in attention.waiting(writer.here) if concern == "check"]
    return [stored for name in names if (stored := lookup.by_id(writer.here, name))]


def _show(writer: Editor, stored: Stored) -> None:
    memory = stored.memory
    output.result(output.one_line(f"{ids.short(memory.id)} {memory.now.heading}"), "bold")
    if memory.said("text") != memory.now.heading:
        output.result(memory.said("text"))
    for change in code_changes.of(writer.code, memory.now.citations):
        output.result(output.one_line(change.doubt), "yellow")
        for row in change.diff or ["(git does not have the text that was cited)"]:
            output.result(f"  {row}", _STYLES.get(row[:1], ""))
    output.result()


def _decide(writer: Editor, stored: Stored) -> str:
    while True:
        answer = output.choose(_QUESTION, _ANSWERS)
        try:
            if answer in ("true", "edit"):
                checked = editing.edit_text(writer, stored) if answer == "edit" else stored
                confirmed, _ = replacing.confirm(writer, named.of_memory(checked))
                _name_dropped(stored, confirmed.stored or checked)
            elif answer == "retire":
                writer.retire(stored, "its code has changed")
        except OxError as error:
            output.message(str(error), "red")
        else:
            return answer
