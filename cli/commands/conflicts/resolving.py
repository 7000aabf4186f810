"""`ox conflicts resolve`."""

from typing import Annotated

import typer

from cli import diffs, inputs, output
from cli.commands.conflicts import display, stepping, writing
from cli.commands.conflicts.options import Ids, Why, confirm_many
from cli.options import Json, Yes
from core import ids, text, wording
from core.errors import BadInput
from core.repo import hand_edits
from core.workspace import locate, workspace
from flows.lead import conflict_state, decisions
from flows.lead.decisions import Decided, Round, Unseen
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge import choices, resolve

_Take = Annotated[
    str | None,
    typer.Option(
        metavar="SIDE",
        help="Who wins the clashes: a NAME, remote, local or both.",
        autocompletion=lambda: decisions.SIDES,
    ),
]
_File = Annotated[str | None, typer.Option(metavar="PATH", help="The resolved version; `-` reads text from stdin.")]
_Current = Annotated[bool, typer.Option("--from-current", help="With --file: it starts from the file as it is now.")]
_Edit = Annotated[bool, typer.Option("--edit", help="Resolve it in your editor.")]
_Tool = Annotated[bool, typer.Option("--tool", help="Resolve it in your git merge tool.")]
_Step = Annotated[bool, typer.Option("--interactive", "-i", help="Go through the clashes; with no ID, all of them.")]
_To = Annotated[str | None, typer.Option(metavar="PATH", help="With --take local: keep that version under this path.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the result, and change nothing.")]


def resolve_(
    identifier: Ids = None,
    take: _Take = None,
    file: _File = None,
    from_current: _Current = False,
    edit: _Edit = False,
    to: _To = None,
    as_json: Json = False,
    tool: _Tool = False,
    interactive: _Step = False,
    why: Why = "",
    dry_run: _DryRun = False,
    yes: Yes = False,
) -> None:
    """Decide conflicts, in one commit. Only the clashes are decided, and all other edits are kept.

    Example: `ox conflicts resolve 'docs/*' --take Ana -m "She ran the release"`
    """
    if sum((take is not None, file is not None, edit, tool, interactive)) != 1:
        raise BadInput(
            "Say how to resolve it.", "Give one of --take NAME|remote|local|both, -i, --edit, --tool and --file."
        )
    if to is not None and take is None:
        raise BadInput("--to goes with --take local.", "Leave it out, or take that side.")
    if from_current and file is None:
        raise BadInput("--from-current goes with --file.", "Leave it out, or give a file.")
    if interactive and (as_json or not output.has_terminal()):
        raise BadInput("-i needs a terminal, and has no --json.", "In a script, use --take or --file.")
    resolve.require_sayable(why)
    names = [identifier] if isinstance(identifier, str) else identifier or []
    found = _select(names, interactive)
    is_glob = take is not None and to is None and any(map(decisions.is_pattern, names))
    is_single = len(found) == 1 and not (interactive or is_glob)
    if not (is_single or interactive) and (take is None or to is not None):
        raise BadInput(f"That names {len(found)} conflicts.", "Only --take and -i decide several. Give one id.")
    if is_single:
        flow.require_open(found[0])

    round_ = Round(found, commit_edits=not dry_run)
    if interactive:
        round_ = stepping.run(found)
    elif take is not None and is_single:
        _take_one(round_, found[0], take, to, yes, as_json)
    elif take is not None:
        round_.take_each(found, take)
        if round_.decided and len(found) > 1 and not (yes or dry_run):
            _name_those_left_open(round_)
            confirm_many(f"Resolve {wording.count(len(round_.decided), 'conflict')}?", list(map(_line, round_.decided)))
    elif file is not None:
        _by_file(round_, found[0], file, from_current)
    else:
        (writing.in_tool if tool else writing.in_editor)(round_, found[0])

    if not dry_run:
        round_.save(why)
    if as_json:
        output.document(_document(round_, dry_run, is_single and len(names) == 1))
    else:
        _report(round_, dry_run)
    if round_.left_open:
        raise typer.Exit(3)


def _select(names: list[str], interactive: bool) -> list[Found]:
    if names:
        return decisions.select(names, is_open=True)
    if not interactive:
        raise BadInput("Say which conflicts to resolve.", "Give ids from `ox conflicts list`, paths, or '*' for all.")
    return sorted(flow.still_open(workspace.repositories(False)), key=lambda each: each.folder.conflict.path)


def _take_one(round_: Round, found: Found, take: str, to: str | None, yes: bool, as_json: bool) -> None:
    """A later edit is replaced only once the person has been shown it, and has agreed."""
    try:
        round_.take(found, take, to, seen=conflict_state.last_shown(found.folder.conflict) if yes else None)
    except Unseen as unseen:
        if as_json:
            raise
        display.all_clashes(found, unseen.case)
        conflict_state.note_shown(unseen.case)
        if not output.confirm(f"That was edited after the parking. Take {take} all the same?"):
            unseen.hint = "Nothing was changed. If you still mean it, repeat this with --yes; or use -i or --edit."
            raise
        round_.take(found, take, to, seen=unseen.case.fingerprint)


def _by_file(round_: Round, found: Found, file: str, from_current: bool) -> None:
    given = _read(file)
    case = round_.case(found)
    seen = case.today.data if from_current else case.versions.remote
    content = choices.like(given, seen, "The input" if file == "-" else file)
    round_.add(found, resolve.by_file(case, content, seen, "to add" if from_current else "as given"))


def _read(file: str) -> bytes:
    if file != "-":
        return text.read_bytes(locate.file(file), hand_edits.LARGEST_FILE)
    empty = BadInput("The input is empty.", "Pipe the resolved text in, or name a file with --file.")
    given = inputs.read_text(None, file, limit=hand_edits.LARGEST_FILE, missing=empty)
    if not given:  # a pipe whose first command failed must not empty the team's file
        raise empty
    return given.encode()


def _document(round_: Round, dry_run: bool, is_single: bool) -> dict[str, object]:
    rows: list[dict[str, object]] = []
    for each in round_.decided:
        conflict, result = each.found.folder.conflict, each.decision.outcome.result
        row: dict[str, object] = {"id": conflict.id, "path": conflict.path, "resolved": not dry_run}
        if each.decision.remarks:
            row["remarks"] = each.decision.remarks
        if dry_run:
            row |= {"dry_run": True, "result": None if result is None else result.decode(errors="replace")}
        rows.append(row)
    for left in round_.left_open:
        conflict = left.found.folder.conflict
        rows.append({"id": conflict.id, "path": conflict.path, "resolved": False, "reason": left.error.message})
    return rows[0] if is_single else {"conflicts": rows}


def _line(decided: Decided) -> str:
    conflict = decided.found.folder.conflict
    how = conflict.described(decided.decision.how)
    return output.one_line(f"{ids.short(conflict.id)}  {decided.decision.case.today.path}: {how}")


def _name_those_left_open(round_: Round) -> None:
    for each in round_.left_open:
        conflict = each.found.folder.conflict
        output.message(f"Left open: {ids.short(conflict.id)}  {conflict.path}: {each.error.message}", "yellow")


def _report(round_: Round, dry_run: bool) -> None:
    decided = round_.decided
    for each in decided:
        decision = each.decision
        if dry_run:
            output.result(_line(each), "bold")
            diffs.change(decision.case.today.data, decision.outcome.result)
            if decision.case.today.data == decision.outcome.result:
                output.result("  The file stays as it is.")
        for remark in decision.remarks:
            output.message(remark, "yellow")
    _name_those_left_open(round_)
    if dry_run or not decided:
        output.message("Nothing was changed.")
        return
    conflict = decided[0].found.folder.conflict
    verb = "sends" if conflict.parked else "applies"
    if len(decided) == 1:
        decision = decided[0].decision
        effect = ", which deletes it" if decision.outcome.result is None and decision.case.today.data else ""
        how = f"{conflict.described(decision.how)}{effect}"
        output.result(f"Resolved {decision.case.today.path}: {how}. The next `ox sync` {verb} it.")
        output.message(f"To take it back: ox conflicts reopen {ids.short(conflict.id)}")
    else:
        output.result(f"Resolved {len(decided)} conflicts. The next `ox sync` {verb} them.")
        output.message("To take one back: ox conflicts reopen ID")
