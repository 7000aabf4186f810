"""`ox conflicts list` and `show`."""

import posixpath
from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from cli import diffs, output
from cli.commands.conflicts import display
from cli.commands.conflicts.options import Id
from cli.options import Everything, Json
from core import clock, ids, wording
from core.workspace import workspace
from flows.lead import conflict_state, decisions
from flows.sync import conflicts as flow
from flows.sync.conflicts import Found
from merge.deciding.case import Case, Clash

_Resolved = Annotated[bool, typer.Option("--resolved", help="Those that were decided: by whom, when, how and why.")]
_OF_A_RESOLUTION = ("id", "by", "at", "how", "why", "chosen", "onto", "result", "replaces")
_WIDEST_PATH = 48


def _row(found: Found) -> dict[str, object]:
    conflict = found.folder.conflict
    row: dict[str, object] = {
        "id": conflict.id,
        "kind": found.checkout.kind,
        "path": conflict.path,
        "reason": conflict.why,
        "since": conflict.since,
        "parked": conflict.parked,
        "remote": asdict(conflict.remote),
        "local": asdict(conflict.local),
        "clashes": decisions.count_clashes(found),
    }
    if not conflict.is_open:
        last = conflict.resolutions[-1]
        row |= {"by": last.by, "at": last.at, "how": last.how, "why": last.why}
    return row


def list_(everything: Everything = False, as_json: Json = False, resolved: _Resolved = False) -> None:
    """List the conflicts that wait for a person, by folder.

    Example: `ox conflicts list`
    """
    found = [
        each for each in flow.every(workspace.repositories(everything)) if each.folder.conflict.is_open != resolved
    ]
    if resolved:
        found = decisions.newest_decided_first(found)
    if as_json:
        output.document({"conflicts": [_row(each) for each in found]})
    elif not found:
        output.message("No conflict has been resolved by a person." if resolved else "No conflicts.")
    elif resolved:
        _list_resolved(found)
    else:
        _list_open(found, everything)


def _list_open(found: list[Found], everything: bool) -> None:
    def folder(each: Found) -> tuple[str, str]:
        checkout = each.checkout
        repository = f"{checkout.kind} {checkout.remote or checkout.path}" if everything else checkout.kind
        return repository, posixpath.dirname(each.folder.conflict.path)

    paths = min(max(len(each.folder.conflict.path) for each in found), _WIDEST_PATH)
    names = max(len(display.between(each.folder.conflict)) for each in found)
    in_order = sorted(found, key=lambda each: (folder(each), each.folder.conflict.path))
    for (repository, name), group in groupby(in_order, folder):
        output.result(f"{repository}: {name}/" if name else f"{repository}:", "bold")
        for each in group:
            conflict = each.folder.conflict
            remarks = [clock.ago(conflict.since), wording.count(decisions.count_clashes(each), "clash", "clashes")]
            if conflict.resolutions or not conflict.is_readable:
                remarks.append(conflict.why)
            if not conflict.parked:
                remarks.append("stops the sync")
            columns = (ids.short(conflict.id), conflict.path.ljust(paths), display.between(conflict).ljust(names))
            output.result(output.one_line("  " + "  ".join((*columns, ", ".join(remarks)))))
    first = ids.short(in_order[0].folder.conflict.id)
    output.message(f"Next: `ox conflicts show {first}`, or `ox conflicts resolve -i` to go through them.")


def _list_resolved(found: list[Found]) -> None:
    paths = min(max(len(each.folder.conflict.path) for each in found), _WIDEST_PATH)
    for each in found:
        conflict = each.folder.conflict
        last = conflict.resolutions[-1]
        deciders = " and ".join(dict.fromkeys(resolution.by for resolution in conflict.resolutions))
        why = f": {last.why}" if last.why else ""
        decided = f"{deciders}, {clock.ago(last.at)}, {conflict.described(last.how)}{why}"
        output.result(output.one_line(f"{ids.short(conflict.id)}  {conflict.path.ljust(paths)}  {decided}"))
    output.message("To take one back: `ox conflicts reopen ID`.")


def show(identifier: Id, as_json: Json = False) -> None:
    """Show each clash with both sides and today's text, and why each tier refused.

    Example: `ox conflicts show 5c1e09ab`
    """
    found = decisions.select([identifier], is_open=True)
    cases = [decisions.look(each) if each.folder.conflict.is_readable else None for each in found]
    if as_json:
        documents = [_document(*pair) for pair in zip(found, cases, strict=True)]
        output.document(documents[0] if len(documents) == 1 else {"conflicts": documents})
    for number, (each, case) in enumerate(zip(found, cases, strict=True)):
        if not as_json:
            _show(each, case, "\n" if number else "")
        if case:
            conflict_state.note_shown(case)


def _document(found: Found, case: Case | None) -> dict[str, object]:
    conflict = found.folder.conflict
    versions = found.folder.versions()
    return {
        **{name: getattr(conflict, name) for name in ("refusals", "plain_files")},
        "resolutions": [{name: getattr(each, name) for name in _OF_A_RESOLUTION} for each in conflict.resolutions],
        **_row(found),
        "open": conflict.is_open,
        "versions": {name: display.decoded(getattr(versions, name)) for name in ("base", "remote", "local")},
        "today": {"path": case.today.path, "text": display.decoded(case.today.data)} if case else None,
        "clashes": [_clash_document(each) for each in case.clashes] if case else [],
    }


def _clash_document(clash: Clash) -> dict[str, object]:
    texts = {name: display.decoded(getattr(clash, name)) for name in ("base", "remote", "local", "today")}
    decided = [{"by": each.by, "at": each.at, "text": display.decoded(text)} for each, text in clash.decided]
    return {"line": clash.line or None, **texts, "edited_since": clash.is_edited, "decided": decided}


def _show(found: Found, case: Case | None, gap: str) -> None:
    conflict = found.folder.conflict
    name = ids.short(conflict.id)
    how = "parked" if conflict.parked else "stopped the sync on this machine"
    output.result(f"{gap}{name}  {conflict.path} ({found.checkout.kind}), {how} {clock.ago(conflict.since)}", "bold")
    if case is None:
        output.result(f"  This conflict cannot be resolved: {conflict.reason}.")
        diffs.clashes(found.folder.versions())
        return
    for each in sorted((*conflict.undos, *conflict.resolutions), key=lambda each: each.id):
        what = "reopened it" if each.is_undo else f"resolved it ({conflict.described(each.how)})"
        output.result(f"  {each.by} {what} {clock.ago(each.at)}" + (f": {each.why}" if each.why else ""))
    display.all_clashes(found, case)
    output.result("\nWhy each tier refused:", "bold")
    for tier, reason in conflict.refusals.items():
        output.result(f"  {tier:<11} {reason}")
    if conflict.is_open:
        output.message(f"\nNext: ox conflicts resolve {name} --take NAME|remote|local|both, or -i, or --edit")
    else:
        output.message(f"\nTo take the decision back: ox conflicts reopen {name}")
