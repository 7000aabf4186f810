"""A plan and each item of its feedback as documents."""

from collections.abc import Iterator, Mapping

from core import json_values
from core.search.document import SUPERSEDED, Document
from ledger.listing import newest_first
from ledger.plans import review, times
from ledger.plans.plan import DROPPED, TEXT, parse


def documents(unit: str, files: Mapping[str, bytes]) -> Iterator[Document]:
    plan = parse(unit.split("/")[-2], {path.removeprefix(unit): data for path, data in files.items()})
    state = SUPERSEDED if plan.status in DROPPED else ""
    details = json_values.filled(slug=plan.slug, status=plan.status, superseded_by=plan.detail("superseded_by"))
    topic = plan.topic
    yield Document(
        id=plan.name,
        kind="plan",
        path=plan.path(TEXT),
        title=topic,
        text=plan.text,
        author=", ".join(plan.authors),
        time=times.stamp(plan.updated),
        state=state,
        note=plan.standing,
        details=details,
        keys=[
            *(("name", name.lower()) for name in (plan.name, plan.slug, plan.id) if name),
            ("slug", plan.slug),
            ("status", plan.status),
            ("order", newest_first(times.exact(plan.updated), plan.name)),
        ],
    )
    for item in review.fold(plan).items:
        mark = item.mark
        answer = json_values.trimmed(item.resolution, "note")
        if not (mark["note"] or answer or item.is_open):
            continue  # a bare tick says nothing to find
        yield Document(
            id=f"{plan.name}#{mark['anchor']}#{mark['reviewer']}",
            kind="feedback",
            path=item.path,
            text="\n".join(filter(None, (mark["label"], mark["note"], mark["quote"], answer, f"On: {topic}"))),
            author=mark["reviewer"],
            time=times.stamp(item.raised),
            state=state,
            note=f"{mark['status']}, {item.state}" + (f"; its plan is {plan.standing}" if state else ""),
            details=details,
        )
