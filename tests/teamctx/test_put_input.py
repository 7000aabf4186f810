import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import BadInput
from teamctx import observations, put_input
from teamctx.observations import Fact
from tests.support.team import ROOT

BATCH = (ROOT / "fixtures/put/batch.jsonl").read_text("utf-8")
ARRAY = (ROOT / "fixtures/put/array.json").read_text("utf-8")
GOOD = '{"content": "fine"}\n'
TOKEN = "ghp" + "_" + "q7Rk2Vb9LmZ4" * 3


def one(**fields):
    return json.dumps({"content": "fine", **fields})


@pytest.mark.parametrize(
    "text",
    [
        "two\n\nparagraphs",
        "[WIP] cache is cold",
        "[ ] write the docs",
        "[1] is the footnote",
        "[docs](https://example.com) moved",
        "[[wiki link]] moved",
        "{braces} in templates must be doubled",
        "{{ name }} is escaped",
        "{} is truthy in JavaScript",
        '{"retries": 3} is the default',
        '"Quoted" words',
        "42",
        '```json\n{"retries": 3}\n```',
        "é" * 10_240,
    ],
    ids=lambda text: text[:20],
)
def test_plain_text(text):
    assert put_input.parse(f"\n {text}\n") == [Fact(text=text)]


@pytest.mark.parametrize(
    "text",
    [
        ARRAY,
        f"```json\n{ARRAY}```\n",
        BATCH.replace("\n", "\n\n \ufeff"),
        "\n".join(json.dumps(item, indent=2) for item in json.loads(ARRAY)),
        BATCH.replace('"content"', '" Content"').replace("open_question", "Open Question"),
    ],
    ids=["array", "fenced", "blank lines", "pretty", "letter case"],
)
def test_every_shape_of_a_batch(text):
    assert put_input.parse(text) == put_input.parse(BATCH)
    assert [fact.category for fact in put_input.parse(text)] == ["learning", "decision", "open_question"]


def test_a_stored_file_can_be_put_again_and_other_fields_are_named():
    fact = Fact(text="a", time="2026-03-04T09:15:00Z", who="Ben", summary="s", rationale="r", source_url="u")
    warnings = []
    data = observations.new_file([fact], who="Ana", project="p")[1]
    assert put_input.parse(data.decode(), warnings.append) == [fact]
    assert len(warnings) == 1 and '"project"' in warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("[]", "no observations"),
        ("{}", '"content" is missing'),
        ("{", "broken JSON"),
        ('{"content": "cut', "line 1.*broken JSON"),
        ("{'content': 'python'}", "broken JSON"),
        ('{content: "javascript"}', "broken JSON"),
        ("{“content”: “word processor”}", "broken JSON"),
        ('{"content": "a"} and more', "broken JSON"),
        (GOOD + '{"content": "a"\n' + GOOD, "line 2, .*broken JSON"),
        (GOOD + "\nnot json\n", "line 3, .*broken JSON"),
        ("Findings\n" + GOOD, "line 1: this is not JSON, but line 2 is"),
        (f"[{GOOD}", "broken JSON"),
        (f"[{GOOD},]", "line 2.*a comma with nothing after it"),
        (f'[\n{GOOD},\n{{"content": " "}}]', r'line 4 \(observation 2\): "content" is empty'),
        ("[1, 2]", "not a JSON object"),
        ('["text"]', "not a JSON object"),
        ('{"content": ' + "[" * 100_000, "nested too deeply"),
        ('{"content": ' + "9" * 5000 + "}", "number is too long"),
        ('{"content": "a", "Content": "b"}', "given twice"),
        (one(content=7), "must be a string"),
        (one(content="a\0"), "NUL"),
        (one(who="\ud800"), "not valid Unicode"),
        ("caf\udce9", "not valid Unicode"),
        (one(catagory="ship"), 'Did you mean "category"'),
        (one(category="gossip"), "Use one of decision"),
        (one(timestamp="03/04/2026"), "2026-04-03 or 2026-03-04"),
        (one(timestamp="2026-02-30"), "not a time"),
        (one(timestamp="2026-03-04 09:15 CST"), "not a time"),
        ("é" * 10_240 + "a", "20,481 bytes"),
        (GOOD + one(rationale="a" * 20_477), "line 2.*20,481 bytes"),
        (f"fine\nuse {TOKEN}", "GitHub token on line 2"),
        (GOOD + one(source_url=TOKEN), 'line 2.*"source_url" holds a GitHub token'),
        (one(extra={"list": [TOKEN]}), "GitHub token"),
        (one(category=TOKEN), "no category"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_refusals(text, message):
    with pytest.raises(BadInput, match=message) as refusal:
        put_input.parse(text)
    assert TOKEN[:12] not in str(refusal.value)


@pytest.mark.parametrize(
    "spelt",
    [
        "2026-03-24T10:15:00.123456789+01:00",
        "2026-03-24 09:15",
        "2026-03-24 09:15:00 UTC",
        "2026/3/24 9:15",
        "24/03/2026 09:15",
        "3/24/2026 9:15 AM",
        "24.03.2026 09:15",
        "24-Mar-2026 09:15",
        "March 24th, 2026 at 9:15 am",
        "Tue, 24 Mar 2026 04:15:00 -0500",
        "Tue Mar 24 09:15:00 UTC 2026",
        "Tue Mar 24 10:15:00 2026 +0100",
        1774343700,
        1774343700000,
    ],
)
def test_spellings_of_one_time(spelt):
    assert put_input.parse(one(timestamp=spelt))[0].time == "2026-03-24T09:15:00Z"


def test_the_size_of_a_batch_is_limited(monkeypatch):
    monkeypatch.setattr(put_input, "MAX_OBSERVATIONS", 2)
    assert len(put_input.parse(GOOD * 2)) == 2
    with pytest.raises(BadInput, match="more than 2"):
        put_input.parse(GOOD * 3)


def stored_or_refused(text):
    with suppress(BadInput):
        facts = put_input.parse(text)
        path, data, _ = observations.new_file(facts, who="Ana", project="p")
        assert [each.text for each in observations.parse(path, data)[0]] == [fact.text for fact in facts]


@given(st.text(st.characters()) | st.text('{}[]",: \n\\content1'))
def test_arbitrary_input(text):
    stored_or_refused(text)


@given(st.sampled_from([BATCH, ARRAY]), st.integers(0, 400), st.integers(0, 20), st.text(max_size=4))
def test_mutated_input(sample, at, cut, inserted):
    stored_or_refused(sample[:at] + inserted + sample[at + cut :])


@given(
    st.sampled_from(["content", "timestamp", "category", "source_ref", "extra"]),
    st.recursive(st.none() | st.floats() | st.integers() | st.text() | st.text("0129/.-: pm"), st.lists),
)
def test_any_value_in_any_field(name, value):
    stored_or_refused(one(**{name: value}))
