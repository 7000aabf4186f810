"""Sound files with random damage: a result or a clean refusal, never a crash."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from core import text
from core.errors import BadInput
from merge import choices, conflicts, lines, llm_checks
from merge.versions import Merged, Refused, Versions
from teamctx import manifest, observations, policy, put_input

PIECES = st.binary(max_size=3) | st.sampled_from(
    [
        b"\n",
        b"\r\n",
        b"\r",
        b"\0",
        b"\xef\xbb\xbf",
        b"=======\n",
        b"<<<<<<< remote\n",
        b"[" * 2000,
        b"9" * 5000,
        b"\\ud800",
    ]
)


@st.composite
def damaged(draw, data):
    """With a few stretches cut, doubled or replaced."""
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.integers(0, 24))
        data = data[:start] + draw(PIECES | st.just(data[start:end] * 2)) + data[end:]
    return data


PUTS = [path.read_bytes() for path in sorted((Path(__file__).parents[2] / "fixtures/put").iterdir())]


@given(st.sampled_from(PUTS).flatmap(damaged))
def test_put_input_is_stored_whole_or_refused(data):
    try:
        facts = put_input.parse(text.decode(data, "The input"))
    except BadInput as refusal:
        assert refusal.message
    else:
        path, stored, _ = observations.new_file(facts, who="Ana", project="p")
        found, problems = observations.parse(path, stored)
        assert ([each.text for each in found], problems) == ([each.text for each in facts], [])


@given(damaged(b"version 1\nresolve auto data/\nresolve none data/a/\nresolve auto docs/\nsync_interval_minutes 5\n"))
def test_a_manifest_never_opens_a_protected_path(data):
    rules = policy.policy(type("Remote", (), {"read": lambda _self, _path: data})())
    assert not any(rules.theirs(path) for path in ("MEMORY.md", "docs/a.md", "memory/x", ".ox/conflicts/x"))
    assert manifest.parse(data).interval_minutes >= 1


SAMPLES = {
    "a.md": b"# Rules\n\n- one\n  - two\n- three\n",
    "a.json": b'{\n  "a": [\n    1,\n    2\n  ],\n  "b": {}\n}\n',
    "a.yaml": b"a:\n  - n: 1\n  - n: 2\nb: x\n",
    "a.toml": b"a = 1\n[t]\nb = [\n  2,\n]\n",
}
COLLISIONS = st.sampled_from(list(SAMPLES)).flatmap(
    lambda path: st.builds(Versions, st.just(path), st.just(SAMPLES[path]), *[damaged(SAMPLES[path])] * 2)
)


@given(*[damaged(SAMPLES["a.md"]).map(lines.split)] * 3, st.booleans())
def test_hunks_account_for_every_line(base, remote, local, like_git):
    assert lines.applied(base, lines.edits(base, remote)) == remote
    parts = list(lines.compare(base, remote, local, like_git=like_git))
    for side, version in (("remote", remote), ("local", local)):
        kept = {line for part in parts for line in (part.side(side) if isinstance(part, lines.Clash) else part)}
        assert set(version) - set(base) <= kept


@given(COLLISIONS, st.data())
def test_any_answer_of_a_model_is_judged(versions, data):
    marked = lines.marked(versions, with_base=False) or b""
    both = b"".join(line for line in lines.split(marked) if not line.startswith((b"<<<<", b"====", b">>>>")))
    answer = data.draw(damaged(both) | damaged(marked) | st.binary())
    verdict = llm_checks.judge(versions, answer)
    assert verdict.reason if isinstance(verdict, Refused) else verdict.content.split() or not both.split()


@given(COLLISIONS, st.data())
def test_any_choice_is_carried_or_refused(versions, data):
    now = data.draw(damaged(versions.remote))
    for choice in (choices.take(versions, "local"), choices.take_both(versions)):
        if isinstance(choice, Merged):
            assert isinstance(choices.carry(versions.path, versions.remote, now, choice.content), Merged | Refused)


RESOLUTION = {"by": "Ana", "at": "", "how": "both", "chosen": "1" * 40, "onto": None, "result": None, "replaces": []}
VALUES = st.sampled_from([None, True, 0, 1.5, "", "x", [], [[]], {}, {"a": None}])


@given(st.sampled_from(list(RESOLUTION)), VALUES)
def test_a_resolution_with_any_value_in_any_field_is_usable_or_skipped(name, value):
    found = conflicts.parse_resolution("resolution-1.json", json.dumps(RESOLUTION | {name: value}).encode())
    assert found is None or all(isinstance(each, str | None) for each in (found.chosen, found.onto, found.result))
