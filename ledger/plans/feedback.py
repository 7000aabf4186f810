"""The writes that add a review round or resolve one of its items. Each is a new file, so none can clash."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from core import clock, dates, ids, json_values, secrets, wording
from core.errors import BadInput
from core.json_values import Record, filled, trimmed
from core.repo.pending import Write
from ledger.checks import one_of
from ledger.plans import drafts, times
from ledger.plans.plan import Plan
from ledger.plans.review import ITEM_FIELDS, MARKS, STATES, Review, fold

MOST_ITEMS = 1000
LONGEST_FIELD = 20_000
_SHAPE = 'Nothing was stored. Write it as {"items": [{"anchor": "h1", "status": "comment", "note": "Why five?"}]}.'


@dataclass(frozen=True)
class Round:
    items: list[Record]
    slug: str = ""
    id: str = ""
    reviewer: str = ""
    created: datetime | None = None


def checked_text(value: object, what: str) -> str:
    if not isinstance(value, str | None):
        raise BadInput(f"{what} is not a string.", "Nothing was stored. Put it in quotes.")
    value = (value or "").strip()
    if len(value) > LONGEST_FIELD:
        raise BadInput(f"{what} is longer than {LONGEST_FIELD:,} characters.", "Nothing was stored. Shorten it.")
    secrets.refuse(value, what)
    return value


def parse_json(text: str, what: str) -> object:
    try:
        fenced = re.fullmatch(r"(?s)```\w*\n(.*)```", text.strip())  # as an agent may hand it over
        return json.loads(fenced[1] if fenced else text)
    except (ValueError, RecursionError) as error:
        why = error if isinstance(error, json.JSONDecodeError) else "it is nested too deeply, or a number is too long"
        raise BadInput(f"{what} is not JSON: {why}.", "Nothing was stored. Mend it and try again.") from None


def checked(given: object) -> Round:
    """Checks a round, which may also be given as just its list of items."""
    record = _with_lower_case_keys({"items": given} if isinstance(given, list) else given)
    items = record.get("items")
    if not isinstance(items, list) or not 1 <= len(items) <= MOST_ITEMS:
        raise BadInput(f"A round of feedback needs a list of 1 to {MOST_ITEMS:,} `items`.", _SHAPE)
    slug, identifier, reviewer, created = (
        checked_text(record.get(name), f"The round's `{name}`") for name in ("slug", "id", "reviewer", "created_at")
    )
    if identifier and not re.fullmatch(r"[A-Za-z0-9_-]{8,64}", identifier):
        raise BadInput("The round's `id` is not 8 to 64 letters, digits, dashes or underscores.", "Leave it out.")
    moment = min(dates.parse(created, "The round's `created_at`"), clock.now()) if created else None
    return Round([_item(each, number) for number, each in enumerate(items, 1)], slug, identifier, reviewer, moment)


def _with_lower_case_keys(record: object) -> Record:
    return {name.strip().lower(): value for name, value in record.items()} if isinstance(record, dict) else {}


def _item(given: object, number: int) -> Record:
    record = _with_lower_case_keys(given)
    item = {name: checked_text(record.get(name), f"The `{name}` of item {number}") for name in ITEM_FIELDS}
    place = item["anchor"] or item["label"] or item["quote"]
    if not place:
        raise BadInput(f"Item {number} has no `anchor`, `label` or `quote` to say what it is about.", _SHAPE)
    item["anchor"] = item["anchor"] or f"h{_digest(json_values.dump(drafts.one_line(place)))[:7]}"
    item["status"] = re.sub("[ _]", "-", item["status"].lower()) or "comment"
    if item["status"] not in MARKS:
        raise BadInput(f"Item {number} has the status {item['status'][:40]!r}.", f"Choose from {', '.join(MARKS)}.")
    return {name: value for name, value in item.items() if value or name == "label"}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _next_moment(review: Review) -> datetime:
    """Now, or just after the latest feedback if a teammate's clock is fast: an answer must sort after its question."""
    seen = [times.read(each, "created_at") for _, each in review.rounds]
    seen += [times.read(each, "at") for _, each in review.resolutions]
    return max([clock.now(), *(each + timedelta(microseconds=1) for each in seen if each.year < datetime.max.year)])


def _new_file(plan: Plan, prefix: str, request: Record, time_field: str, moment: datetime, given_id: str = "") -> Write:
    identifier = given_id or ids.new()
    stamps = {time_field: times.exact(moment), "request_sha256": _digest(json_values.dump(request))}
    data = json_values.dump({"id": identifier} | request | stamps)
    name = f"{moment:%Y%m%d-%H%M%S.%f}000-{identifier}.{_digest(data)[:16]}.json"
    return Write(plan.path(f"feedback/{prefix}{name}"), data)


def round_writes(plan: Plan, given: Round, author: str) -> list[Write]:
    """No writes for a round that is there already."""
    review = fold(plan)
    reviewer = given.reviewer or author
    for _, earlier in review.rounds:
        if given.id and trimmed(earlier, "id") == given.id:
            if earlier["items"] == given.items:
                return []
            raise BadInput(f"Another round already has the id {given.id}.", "Give this one a new id, or none.")
    unresolved = {tuple(item.mark.values()) for item in review.items if item.resolution is None}
    marks = ({"reviewer": reviewer} | item for item in given.items)
    if not given.id and all(tuple(trimmed(mark, name) for name in ITEM_FIELDS) in unresolved for mark in marks):
        return []
    request = {"slug": plan.slug, "reviewer": reviewer, "items": given.items}
    return [_new_file(plan, "round-", request, "created_at", given.created or _next_moment(review), given.id)]


def resolution_writes(plan: Plan, anchor: str, state: str, commit: str, note: str, author: str) -> list[Write]:
    """No writes when the anchor already has this very resolution."""
    review = fold(plan)
    state = one_of(STATES, state, "state")
    anchor = anchor.strip()
    items = [item for item in review.items if item.mark["anchor"] == anchor]
    if not items:
        waiting = wording.some(list(dict.fromkeys(item.mark["anchor"] for item in review.items if item.is_open)), 10)
        raise BadInput(f"{plan.slug} has no feedback at {anchor!r}.", f"Open anchors: {waiting or 'none'}.")
    answer = {"state": state, "commit": checked_text(commit, "The commit"), "note": checked_text(note, "The note")}
    if all(trimmed(item.resolution, name) == value for item in items for name, value in answer.items()):
        return []
    request = filled(anchor=anchor, **answer, reviewer=author)
    return [_new_file(plan, "resolutions/", request, "at", _next_moment(review))]
