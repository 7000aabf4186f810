"""A plan's feedback, folded from its rounds and resolutions. No answer depends on the order of arrival."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase

from core import formats, json_values
from core.json_values import Record, trimmed
from ledger.plans import times
from ledger.plans.plan import Plan

MARKS = ("approve", "request-change", "flag", "comment")
STATES = ("addressed", "wontfix", "verified")
ITEM_FIELDS = ("anchor", "label", "status", "section", "note", "quote", "reviewer")
Filed = tuple[str, Record]  # with its path in the ledger


@dataclass(frozen=True)
class Item:
    """One reviewer's last mark on one place in the plan."""

    mark: dict[str, str]  # every one of ITEM_FIELDS
    path: str
    raised: datetime
    resolution: Record | None  # None too when the mark came after it

    @property
    def is_open(self) -> bool:
        return self.resolution is None and self.mark["status"] != "approve"

    @property
    def state(self) -> str:
        return trimmed(self.resolution, "state") or ("open" if self.is_open else "approved")


@dataclass(frozen=True)
class Review:
    items: list[Item] = field(default_factory=list)
    rounds: list[Filed] = field(default_factory=list)
    resolutions: list[Filed] = field(default_factory=list)
    corrupt_rounds: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # path: why
    conflicts: list[str] = field(default_factory=list)  # files left out because another request has their id

    @property
    def open(self) -> int:
        return sum(item.is_open for item in self.items)


def fold(plan: Plan) -> Review:
    review = Review()
    review.rounds.extend(_without_retries(review, list(_rounds(review, plan)), "created_at"))
    review.resolutions.extend(_without_retries(review, list(_resolutions(review, plan)), "at"))
    latest = {_anchor(record): record for _, record in review.resolutions}
    items = {}
    for path, record in review.rounds:
        raised = times.read(record, "created_at")
        for each in filter(_anchor, record["items"]):
            mark = {name: trimmed(each, name) for name in ITEM_FIELDS}
            mark["reviewer"] = mark["reviewer"] or trimmed(record, "reviewer")
            resolution = latest.get(mark["anchor"])
            settled = resolution if resolution and times.read(resolution, "at") >= raised else None
            items[mark["anchor"], mark["reviewer"]] = Item(mark, path, raised, settled)
    review.items.extend(items.values())
    return review


def _anchor(record: object) -> str:
    return trimmed(record, "anchor")


def _load(plan: Plan, pattern: str) -> list[tuple[str, object]]:
    return [(plan.path(name), json_values.loads(plan.files[name])) for name in plan.files if fnmatchcase(name, pattern)]


def _rounds(review: Review, plan: Plan) -> Iterator[Filed]:
    for path, record in _load(plan, "feedback/round-*.json"):
        if isinstance(record, dict) and isinstance(record.get("items"), list):
            for item in record["items"]:
                why = formats.fault(item, dict.fromkeys(ITEM_FIELDS, str)) if _anchor(item) else "an item has no anchor"
                if why:
                    review.failures[path] = why
            yield path, record
        else:
            review.corrupt_rounds.append(path)
            review.failures[path] = "it is not a review round"


def _resolutions(review: Review, plan: Plan) -> Iterator[Filed]:
    # The older form is one array, in feedback/resolutions.json.
    for path, loaded in _load(plan, "feedback/resolutions*.json"):
        for record in loaded if isinstance(loaded, list) else [loaded]:
            if isinstance(record, dict) and _anchor(record) and trimmed(record, "state"):
                yield path, record
            else:
                review.failures[path] = "it holds something that is not a resolution"


def _without_retries(review: Review, filed: list[Filed], time_field: str) -> Iterator[Filed]:
    """Oldest first. A retried request counts once, when it was first made."""
    requests: dict[str, str] = {}
    for path, record in sorted(filed, key=lambda each: (times.read(each[1], time_field), each[0])):
        identifier = trimmed(record, "id")
        request = trimmed(record, "request_sha256")
        if not identifier or identifier not in requests:
            requests[identifier] = request
            yield path, record
        elif requests[identifier] != request:
            review.conflicts.append(path)
