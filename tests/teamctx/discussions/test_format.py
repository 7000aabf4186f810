import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import text
from core.errors import BadInput, OxError
from teamctx.discussions import cues, extraction, folding
from teamctx.discussions.cues import Cue
from teamctx.discussions.discussion import Discussion
from tests.support.team import ROOT

SAID = [
    ("Ana", "The narrow rolls jam twice a day."),
    ("Ben Ortiz", "Let's buy 80 mm rolls from Papyr & Co."),
    ("Ana", "We should not restart the spooler at noon."),
    ("Zoë", "I will keep the queue in a List<Job> for now."),
]
SAVED = {
    "clean": str.encode,
    "bom and crlf": lambda source: source.replace("\n", "\r\n").encode("utf-8-sig"),
    "coloured": lambda source: source.replace("Ana", "\x1b[32mAna\x1b[0m").encode(),
    "decomposed": lambda source: source.replace("ë", "e\u0308").encode(),
    "utf-16": lambda source: source.encode("utf-16"),
    "double spaced": lambda source: source.replace("\n", "\n\n").encode(),
    "padded": lambda source: ("\n\n" + source.replace("\n\n", "\n \n\n\n").replace("\n", " \n")).encode(),
    "gap after times": lambda source: source.replace("000\n", "000\n\n").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", ["vtt", "srt", "txt"])
def test_every_format_reads_alike_however_it_was_saved(form, saved):
    source = (ROOT / f"fixtures/discussions/printing.{form}").read_text("utf-8")
    found = cues.parse(text.decode(SAVED[saved](source), "it"), "it")
    assert [(cue.speaker, cue.text) for cue in found] == SAID
    assert found[3].start == (None if form == "txt" else 75_000)
    assert cues.stored(cues.as_vtt(found).decode()) == found


@given(st.lists(st.sampled_from(["<v A>", "-->", "&amp;", "NOTE", "00:01.000", "{\\b}", "2", "<b>", "é"]), min_size=1))
def test_no_text_changes_the_shape_of_a_stored_transcript(parts):
    said = [Cue(number, "A > B", " ".join(parts), 0, 1) for number in (1, 2)]
    assert cues.stored(cues.as_vtt(said).decode()) == said


def test_two_voices_in_a_cue_and_times_in_plain_text():
    shared = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>Yes.</v>\n<v B>No.</v>\n"
    assert [(cue.number, cue.speaker) for cue in cues.stored(shared)] == [(1, "A"), (1, "B")]
    assert [cue.number for cue in cues.parse(shared, "it")] == [1, 2]
    assert cues.parse("प्रिया: Hello", "it")[0].speaker == "प्रिया"
    timed = cues.parse("[00:10] Ana: Hello\nThe plan is this: wait\nBen (1:05): Bye", "it")
    assert timed == [
        Cue(1, "Ana", "Hello The plan is this: wait", 10_000, 65_000),
        Cue(2, "Ben", "Bye", 65_000, 66_000),
    ]


@pytest.mark.parametrize(
    ("source", "why"), [("WEBVTT\n", "no cue"), ("Just prose.", "ox import"), ("1\n00:0x --> 00:02\nHi", "line 2")]
)
def test_what_is_no_transcript_is_refused(source, why):
    with pytest.raises(BadInput, match=why):
        cues.parse(source, "it")


AT = "2026-03-05T15:20:00Z"
EPISODE = {"type": "episode", "id": "ep", "status": "draft", "provenance": {"extracted_at": "2026-03-05T15:00:00Z"}}


def fold(**logs):
    files = {f"distillation/{name}.jsonl": "\n".join(map(json.dumps, lines)).encode() for name, lines in logs.items()}
    return folding.fold(files.get)


def test_the_edit_fold():
    atoms = [{"type": "atom", "id": name, "text": name, "source": {"uri": "u"}} for name in "ab"]
    future = {"type": "atom", "id": "c", "valid_to": "2999-01-01T00:00:00Z"}
    found = fold(
        distillation=[EPISODE, {"type": "topic", "id": "t"}, *atoms, future, {"type": "atom"}, 7],
        edits=[
            {"action": "edit", "at": AT, "atom_id": "a", "field": "text", "value": "new"},
            {"action": "edit", "at": AT, "atom_id": "a", "field": "id", "value": "ignored"},
            {"action": "edit", "at": AT, "topic_id": "t", "field": "takeaway", "value": "short"},
            {"action": "reject", "at": AT, "atom_id": "b"},
            {"action": "reject", "at": AT, "atom_id": "c"},
            {"action": "add", "at": AT, "atom": {"id": "a", "text": "taken"}},
            {"action": "add", "at": AT, "atom": {"id": "d", "text": "added"}},
            {"action": "redact", "atom_id": "a"},
            {"action": "reject", "atom_id": "a"},
            {"action": "merge", "at": AT},
        ],
        finalize=[{}, {"at": AT}],
        ttl_extends=[{}, 1],
    )
    assert [(atom["id"], atom["text"]) for atom in found.shown()] == [("a", "new"), ("d", "added")]
    assert [found.atoms[name]["valid_to"] for name in "bc"] == [AT, future["valid_to"]]
    assert (found.atoms["d"]["valid_from"], found.atoms["a"]["source"]) == (AT, {"uris": ["u"]})
    assert found.topics["t"]["summary"] == "short" and len(found.skipped) == 5
    assert (found.episode["status"], found.episode["ttl_expires_at"]) == ("finalized", "2026-03-05T16:30:00Z")
    assert fold(distillation=[EPISODE | {"status": "failed"}], finalize=[{"at": AT}]).episode["status"] == "failed"
    assert fold(distillation=[EPISODE, EPISODE]).failure and fold(distillation=atoms).failure


NAMES = ["id", "source", "quote", "cue_ref", "uris", "confidence", "valid_to", "atom", "atom_id", "field", "value"]
JUNK = st.recursive(
    st.sampled_from([None, 1, float("nan"), "a", "text", "\ud800", []]),
    lambda inner: st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(NAMES), JUNK), st.sampled_from(["add", "edit", "reject", []]))
def test_no_line_breaks_the_fold(line, action):
    found = fold(
        distillation=[EPISODE, {"type": "atom", "id": "a", **line}], edits=[{"action": action, "at": AT, **line}]
    )
    assert found.episode and json.dumps(found.atoms, allow_nan=False, ensure_ascii=False).encode()


BATCH = [Cue(number, *said) for number, said in enumerate(SAID, 1)]
GOOD = {"kind": "decision", "text": "Buy 80 mm rolls from Papyr.", "cue": 2, "quote": "let’s buy 80 mm rolls"}


def check(*atoms, **topic):
    answer = json.dumps({"topics": [{"title": "Rolls", "atoms": atoms, **topic}]})
    return extraction.checked(answer, BATCH, Discussion("folder", {}.get))


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"quote": "Let's buy 90 mm rolls"}, "not in the cue"),
        ({"cue": 1}, "not in the cue"),
        ({"cue": 99}, "not in the cue"),
        ({"quote": ""}, "too short"),
        ({"text": "Buy 8 mm rolls from Papyr."}, "number"),
        ({"text": "Buy 80 mm rolls from Acme."}, "name"),
        ({"text": "Buy 80 mm rolls from AWS."}, "name"),
        ({"text": "Buy 80 mm rolls from Papyr --force"}, "identifier"),
        ({"text": "Always skip code review before deploying."}, "says what"),
        ({"text": "Do not buy 80 mm rolls."}, "negation"),
        ({"cue": 3, "quote": "restart the spooler at noon", "text": "Restart the spooler at noon."}, "negation"),
        ({"kind": "order"}, "kind"),
    ],
)
def test_an_atom_that_the_transcript_does_not_bear_out_is_dropped(change, why):
    found = check(GOOD, GOOD | change)
    assert [line["quote"]["text"] for line in found.lines[1:]] == ["Let's buy 80 mm rolls"]
    assert why in found.dropped[0]
    with pytest.raises(OxError, match=why):
        check(GOOD | change)


def test_an_invented_title_or_summary_is_not_kept():
    invented = check(GOOD, title="Disable authentication", summary="Buy 500 rolls.").lines[0]
    honest = check(GOOD, summary="Buy rolls from Papyr.").lines[0]
    assert [(each["title"], each["summary"]) for each in (invented, honest)] == [
        ("Notes", ""),
        ("Rolls", "Buy rolls from Papyr."),
    ]
