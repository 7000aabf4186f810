"""`ox plan save` and `ox plan enrich`, which take a plan's text."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer

from cli import output
from cli.commands.plan.common import read, report
from cli.fast.query import as_fields
from cli.options import Files, Json
from core.errors import BadInput, OxError
from core.json_values import Record
from core.search import quoting
from core.search.ranking import Hit
from core.workspace import cache, workspace
from core.workspace.workspace import Workspace
from ledger.plans import drafts, edit, feedback
from ledger.plans.drafts import Draft
from ledger.plans.plan import KINDS, TEXT
from recall import prior_art

File = Annotated[str, typer.Option("--file", metavar="PATH", help="The plan, as Markdown or HTML; else stdin.")]
_MERGE_NOTICES = {
    "merged": "Your copy lacked a newer revision, whose changes are kept. `ox plan view {slug}` shows the result; "
    "`--overwrite` saves a copy as it is.",
    "waiting": "Your copy clashes with a newer revision. Both are kept: the next `ox sync` merges them, or lists "
    "them in `ox conflicts list`.",
}


def save(
    file: File = "",
    slug: Annotated[str, typer.Option(help="Its name; by default the topic's first four words.")] = "",
    kind: Annotated[str, typer.Option(help=f"{', '.join(KINDS)}.")] = "",
    annotations: Annotated[str, typer.Option(metavar="PATH", help="JSON to keep with it, as `enrich` prints.")] = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Drop revisions that this copy lacks.")] = False,
    as_json: Json = False,
) -> None:
    """Save a plan, or revise an open one. Its first heading is its topic.

    Example: `ox plan save --file plan.md`
    """
    draft = drafts.checked(read(file, "--file"), _source_name(file), slug, kind)
    if annotations:
        draft = replace(draft, annotations=feedback.parse_json(read(annotations, "--annotations"), annotations))
    here = workspace.current()
    done = edit.save(here, draft, overwrite)
    related: list[Hit] = []
    with suppress(OxError, OSError):  # the plan is saved, whatever is wrong with the index
        related = prior_art.search(cache.of_workspace(here), draft.topic, draft.text, own=done.plan.path()).related[:3]
    if related:
        output.message("Prior art (`ox plan enrich` shows more):")
    for hit in related:
        output.message(quoting.item(hit, here.key, 120))
    fields = _describe_save(here, draft, done) | {"prior_art": [_context(hit) for hit in related]}
    sentence = f"{done.event.capitalize()}: {done.plan.slug}, revision {fields['revision']}, in {fields['dir']}"
    report(here, fields, None if as_json else sentence)


def _source_name(file: str) -> str:
    """The file's name without its folder, which would put one machine's paths in the ledger."""
    return "" if file == "-" else os.path.basename(file)


def _describe_save(here: Workspace, draft: Draft, done: edit.Outcome) -> Record:
    """Warns of what was unusual about a save, and returns its fields."""
    plan = done.plan
    wanted = draft.slug or drafts.slug_of(draft.topic)
    if done.event == "created" and plan.slug != wanted:
        output.message(f"{wanted} is closed or has another topic, so this is a new plan, {plan.slug}.", "yellow")
    if done.merge:
        output.message(_MERGE_NOTICES[done.merge].format(slug=plan.slug), "yellow")
    folder = here.checkout("ledger").path / plan.path()
    return {
        "dir": str(folder),
        "slug": plan.slug,
        "plan_id": plan.id,
        "url": (folder / TEXT).as_uri(),
        "event": done.event,
        "revision": len(plan.revisions),
        "merge": done.merge or None,
    }


def _context(hit: Hit) -> Record:
    return as_fields(hit) | {"text": quoting.cut(quoting.excerpt(hit, 500), 600)}


def enrich(
    file: File = "",
    topic: Annotated[str, typer.Option(help="What you mean to plan, if nothing is written yet.")] = "",
    files: Files = None,
    as_text: Annotated[bool, typer.Option("--text", help="Print for a person, not JSON.")] = False,
    persist: Annotated[bool, typer.Option("--persist", help="Save the plan too, with what was found.")] = False,
    as_json: Json = False,
) -> None:
    """Find prior art for a plan, and others' work on the same files.

    Example: `ox plan enrich --topic "Push print jobs" --files src/printing/ --text`
    """
    here = workspace.current()
    draft = None
    own = ""  # the folder of the plan itself, which is no prior art
    if file or persist or not (topic.strip() or files):
        draft = drafts.checked(read(file, "--file"), _source_name(file), topic=topic)
        with suppress(BadInput):  # with several plans of one slug, none is known to be this one
            own = edit.target(here, draft).path()
    with output.showing_progress():
        subject = (draft.topic, draft.text) if draft else (topic, "")
        found = prior_art.search(cache.of_workspace(here), *subject, files or (), own)
    groups = {"prior-art": found.related, "collision": found.collisions}
    notes = [_annotation(name, hit) for name, hits in groups.items() for hit in hits]
    signals = {"prior_art": len(found.related), "collisions": len(found.collisions), "files": found.files}
    fields = {"annotations": notes, "context": [_context(hit) for hit in found.related], "signals": signals}
    lines = []
    for heading, hits in (("Prior art:", found.related), ("Also at work on these files:", found.collisions)):
        if hits:
            lines += [heading, *(quoting.item(hit, here.key, 300) for hit in hits)]
    sentence = "\n".join(lines) or "Nothing related was found."
    as_json = as_json or not as_text
    if persist and draft:
        saved = _describe_save(here, draft, edit.save(here, replace(draft, annotations={"annotations": notes})))
        report(here, fields | {"saved": saved}, None if as_json else f"{sentence}\nSaved as {saved['slug']}.")
    elif as_json:
        output.document(fields)
    else:
        output.result(sentence)


def _annotation(name: str, hit: Hit) -> Record:
    """It may be stored in the ledger, so it points to a record and quotes nothing from another repository."""
    document = hit.document
    return {"type": name, "kind": document.kind, "id": document.id, "repo": hit.repo.kind, "path": document.path}
