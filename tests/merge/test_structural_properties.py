import io
import json
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from merge import checks, choices, ladder, syntax
from merge.policy import Policy
from merge.tiers import structural, theirs
from merge.versions import Merged, Refused, Versions
from tests.merge.test_structural import MERGED


def as_yaml(data, flow=False, indent=2):
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, 4000
    yaml.indent(mapping=indent, sequence=indent, offset=indent - 2)
    yaml.dump(data, stream)
    return stream.getvalue()


# How to read each format, and the ways in which a side may have written it.
FORMATS = {
    "json": (json.loads, [json.dumps, lambda d: json.dumps(d, indent=2), lambda d: json.dumps(d, indent="\t")]),
    "yaml": (YAML(typ="safe", pure=True).load, [as_yaml, lambda d: as_yaml(d, indent=4), lambda d: as_yaml(d, None)]),
    "toml": (tomllib.loads, [tomlkit.dumps]),
}
KEYS = st.sampled_from(["a", "b", "c", "id", "x y", "é.#", "1"])
SCALARS = st.integers(-2, 2) | st.booleans() | st.sampled_from([1.0, 2.5]) | st.text("a1 #'\"\n,]", max_size=4)
VALUES = st.recursive(SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v, max_size=3), max_leaves=6)


@st.composite
def disjoint_edits(draw, depth=2):
    """The base, the remote, the local and the expected mapping. Each key is changed by at most one side."""
    four = [{"kept": 0} for _ in range(4)]
    for key in draw(st.lists(KEYS, unique=True, max_size=4)):
        if depth and draw(st.integers(0, 2)) == 0:
            values = draw(disjoint_edits(depth - 1))
        else:
            old, new = draw(st.none() | VALUES), draw(st.none() | VALUES)
            values = draw(st.sampled_from([(old, new, old, new), (old, old, new, new), (old, new, new, new)]))
        for mapping, value in zip(four, values, strict=True):
            if value is not None:
                mapping[key] = value
    return four


@pytest.mark.parametrize("kind", FORMATS)
@given(four=disjoint_edits(), data=st.data())
def test_edits_to_different_keys_merge_to_the_expected_data(kind, four, data):
    load, writers = FORMATS[kind]
    texts = [data.draw(st.sampled_from(writers))(each).encode() for each in four[:3]]
    verdict = structural.merge(Versions(f"x.{kind}", *texts))
    assert isinstance(verdict, Merged), texts
    assert json.dumps(load(verdict.content.decode()), sort_keys=True) == json.dumps(four[3], sort_keys=True)


@pytest.mark.parametrize("kind", FORMATS)
@given(three=st.tuples(*[st.dictionaries(KEYS, VALUES, min_size=1, max_size=3)] * 3))
def test_any_tiers_output_is_sound(kind, three):
    load, (write, *_) = FORMATS[kind]
    versions = Versions(f"x.{kind}", *(write(each).encode() for each in three))
    content = ladder.climb(versions, Policy(union=lambda _path: True, theirs=lambda _path: True)).merged.content
    assert checks.failure(versions, content) is None
    load(content.decode())
    assert set(three[2]) - set(three[0]) <= set(load(theirs.merge(versions).content.decode()))


PIECES = st.sampled_from([*"[]{},:#&*!|>?-=.'\"\\\n\r\t ", "", "---\n", "...\n", "# c\n", "&x ", "*x", "\x85", "\0"])


@st.composite
def damaged(draw):
    kind = draw(st.sampled_from(list(MERGED)))
    texts = [text or "" for text in draw(st.sampled_from(MERGED[kind]))[:3]]
    for side, at, length, piece in draw(
        st.lists(st.tuples(st.integers(0, 2), st.integers(0, 60), st.integers(0, 2), PIECES), max_size=3)
    ):
        at %= len(texts[side]) + 1
        texts[side] = texts[side][:at] + piece + texts[side][at + length :]
    return Versions(f"x.{kind}", *(text.encode() for text in texts))


ARBITRARY = st.builds(
    Versions,
    st.sampled_from(["x.json", "x.yaml", "x.toml"]),
    *[st.none() | st.binary(max_size=8) | st.lists(PIECES).map("".join).map(str.encode)] * 3,
)


@pytest.mark.parametrize("inputs", [damaged(), ARBITRARY], ids=["damaged", "arbitrary"])
@given(data=st.data())
def test_any_input_gives_a_sound_result_or_a_refusal(inputs, data):
    versions = data.draw(inputs)
    for verdict in (structural.merge(versions), structural.merge(versions, "local", keep_edits=True)):
        assert isinstance(verdict, Refused) or checks.failure(versions, verdict.content) is None
    assert isinstance(choices.take_both(versions), Merged | Refused)
    assert isinstance(syntax.problem(versions.path, versions.local or b""), str | None)
