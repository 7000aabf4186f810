"""Resolving a conflict in the person's own editor or git merge tool."""

from cli import editor, output
from core.errors import BadInput, NeedsPerson, OxError
from core.repo import mergetool
from flows.lead import conflict_state
from flows.lead.conflict_state import Draft
from flows.lead.decisions import Round
from flows.sync.conflicts import Found
from merge import choices, resolve
from merge.deciding import drafts
from merge.deciding.case import Case


def in_editor(round_: Round, found: Found) -> None:
    """The draft is edited where it is kept, so that it outlives a refusal, a crash and a closed terminal."""
    case = _editable(round_, found)
    conflict = case.conflict
    command = editor.command()
    fresh = Draft(drafts.marked(case), case.today.data)
    draft = conflict_state.draft(conflict)
    path = conflict_state.draft_path(conflict)
    if draft:
        output.message(f"Returning to your draft. To start again, delete {path}.")
    else:
        conflict_state.keep_draft(conflict, fresh)
    start = draft or fresh
    written_at = path.stat().st_mtime_ns
    try:
        editor.run(command, path)
        saved = conflict_state.draft(conflict)
        if saved is None or saved.text == fresh.text or (saved == start and path.stat().st_mtime_ns == written_at):
            raise BadInput(
                "The text was not changed, so nothing was decided.", "Keep what is right, and delete any markers."
            )
        _add(round_, found, saved, "The edited file")
    except NeedsPerson as error:
        stale = conflict_state.draft(conflict) or start
        now = round_.case(found)
        conflict_state.keep_draft(
            conflict, Draft(drafts.caught_up(now, stale.started_from, stale.text), now.today.data)
        )
        error.hint = "Nothing was changed. Your draft now has that change too, and --edit returns to it."
        raise
    except OxError as error:
        if conflict_state.draft(conflict) in (None, fresh):
            conflict_state.drop_draft(conflict)
        else:
            error.hint = f"{error.hint} Your draft is kept at {path}, and --edit returns to it."
        raise


def in_tool(round_: Round, found: Found) -> None:
    case = _editable(round_, found)
    three = drafts.three_files(case)
    if three.remote is None or three.local is None:
        raise BadInput("One side has no such file, so there is nothing to merge.", "Use --take or --edit.")
    marked = drafts.marked(case)
    saved = Draft(mergetool.run(three.path, three.base, three.remote, three.local, marked), case.today.data)
    if saved.text == marked and not case.is_whole:
        raise BadInput("The text was not changed, so nothing was decided.", "Save the merged file in the tool.")
    try:
        _add(round_, found, saved, "The merged file")
    except OxError as error:
        conflict_state.keep_draft(case.conflict, saved)
        error.hint = f"{error.hint} Your draft is kept, and --edit returns to it."
        raise


def _editable(round_: Round, found: Found) -> Case:
    case = round_.case(found)
    resolve.require_editable(case)
    return case


def _add(round_: Round, found: Found, draft: Draft, source: str) -> None:
    round_.refresh()  # a sync may have come while the person was writing
    content = choices.like(draft.text, draft.started_from, source)
    round_.add(found, resolve.by_file(round_.case(found), content, draft.started_from, "were in it"))
