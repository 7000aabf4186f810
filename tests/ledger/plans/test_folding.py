import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.plans import drafts, plan, review
from ledger.plans import rows as source
from tests.support.team import ROOT

NAME = "2026-03-04-push-print-jobs"
FOLDER = ROOT / "fixtures/plans" / NAME
FILES = {str(file.relative_to(FOLDER)): file.read_bytes() for file in FOLDER.rglob("*") if file.is_file()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_log_folds_in_file_order_and_outranks_meta(encoding):
    found = plan.parse(NAME, {k: v.decode().replace("\n", "\r\n\r\n").encode(encoding) for k, v in FILES.items()})
    assert (found.status, found.detail("reason"), found.updated.day, found.faults) == ("approved", "", 6, [])
    assert [(each["session_id"], each["kinds"]) for each in found.sessions] == [("ses_1", ["created", "worked"])]
    states = {item.mark["anchor"]: item.state for item in review.fold(found).items}
    assert states == {"h1": "addressed", "h2": "open", "h3": "approved"}


@pytest.mark.parametrize("junk", [b"{cut", b"\0\0\0", b"\xff", b"[" * 100_000, b'{"event": 3}'], ids=range(5))
def test_one_bad_line_hides_no_other(junk):
    found = plan.parse(NAME, FILES | {"events.jsonl": FILES["events.jsonl"].replace(b"\n", b"\n" + junk + b"\n", 1)})
    assert found.status == "approved"
    assert found.faults == [f"data/plans/{NAME}/events.jsonl: line 2 is not an event"]


def test_a_repeated_id_counts_once():
    def round_(day, note):
        fields = {"id": "abcdefgh", "created_at": f"2026-03-0{day}", "request_sha256": note}
        return json.dumps(fields | {"items": [{"anchor": "a", "note": note}]}).encode()

    files = {f"feedback/round-{n}.json": round_(*each) for n, each in enumerate([(3, "y"), (1, "x"), (2, "x")])}
    folded = review.fold(plan.parse(NAME, files))
    assert [(item.mark["note"], item.raised.day) for item in folded.items] == [("x", 1)]
    assert folded.conflicts == [f"data/plans/{NAME}/feedback/round-0.json"]


KEYS = st.sampled_from(
    [
        "event",
        "ts",
        "status",
        "authors",
        "items",
        "anchor",
        "state",
        "at",
        "id",
        "topic",
        "slug",
        "created_at",
        "superseded_by",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "created", "0001-01-01T00:00+05", "9999-12-31", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=6),
    max_leaves=10,
)


@given(st.dictionaries(st.sampled_from(sorted(FILES)), VALUES.map(lambda v: json.dumps(v).encode()) | st.binary()))
def test_search_reads_any_folder(damage):
    unit = f"data/plans/{NAME}/"
    first, *rest = source.documents(unit, {unit + name: data for name, data in (FILES | damage).items()})
    assert first.id == NAME
    assert all(isinstance(value, str) for each in (first, *rest) for value in (each.text, each.author, each.note))


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("# Push print jobs to kiosks\n", "push-print-jobs-to"),
        ("---\n# a comment\n---\n```\n# code\n```\n## C# port ##\n", "c-port"),
        ("Intro\n\nRésumé upload\n====\n", "resume-upload"),
        ("\x1b[32m# Green\x1b[0m\n", "green"),
        ("no heading here\n", "no-heading-here"),
        ("# 印刷\n", "plan-aa39370c"),
    ],
)
def test_default_slugs(text, slug):
    assert drafts.slug_of(drafts.checked(text).topic) == slug
