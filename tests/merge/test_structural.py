# A case reads best on one line.
# ruff: noqa: E501
import json
import subprocess
import sys
from pathlib import Path

import pytest

from merge import choices, ladder, syntax
from merge.policy import Policy
from merge.tiers import structural, theirs
from merge.versions import Merged, Refused, Versions


def versions(path, *texts):
    return Versions(path, *(text and text.encode() for text in texts))


def pod(name, port=1, image="a"):
    return f"kind: Pod\nmetadata:\n  name: {name}\nport: {port}\nimage: {image}\n"


# base, remote, local, result
MERGED = {
    "json": [
        ('{"a":1,"b":2}', '{"a":3,"b":2,"r":0}', '{"a":1,"b":4,"l":0}', '{"a":3,"b":4,"r":0,"l":0}'),
        ("{}", '{"r": 1}', '{"l": 1}', '{"r": 1, "l": 1}'),
        (None, '{\n\t"a": 1,\n\t"r": 1\n}', '{\n\t"a": 1,\n\t"l": 1\n}', '{\n\t"a": 1,\n\t"r": 1,\n\t"l": 1\n}'),
        ('{"a": 1, "b": 2}', '{"b": 2}', '{"a": 1, "b": 2, "c": 3}', '{"b": 2, "c": 3}'),
        ('{"a": 1, "b": 2}', '{"b": 2}', '{"a": 1}', "{}"),
        ('{"a":1,"b":2}', '{\n  "a": 1,\n  "b": 2\n}', '{"a":3,"b":2}', '{\n  "a": 3,\n  "b": 2\n}'),
        ('{\n  "a": 1\n}', '{\n    "a": 1\n}', '{\n  "a": 1,\n  "l": 2\n}', '{\n    "a": 1,\n    "l": 2\n}'),
        ('[1.50, NaN, 1e999, "\\u00e9"]', '[0, 1.50, NaN, 1e999, "\\u00e9"]', '[1.50, NaN, 1e999, "\\u00e9", 2]', '[0, 1.50, NaN, 1e999, "\\u00e9", 2]'),
        ('{"a": 1, "b": 1}', '{"a": 1.0, "b": 1}', '{"a": 1, "b": true}', '{"a": 1.0, "b": true}'),
        ('[{"id": 1, "a": 1}, {"id": 2}]', '[{"id": 2}, {"id": 1, "a": 2}]', '[{"id": 1, "a": 1, "b": 1}, {"id": 2}]', '[{"id": 2}, {"id": 1, "a": 2, "b": 1}]'),
        ('[{"a": 1, "b": 1}]', '[{"a": 2, "b": 1}]', '[{"a": 1, "b": 2}]', '[{"a": 2, "b": 2}]'),
        ('["a", "x"]', '["a", "l", "x"]', '["a", "y"]', '["a", "l", "y"]'),
        ("[0, 0, 0]", "[5, 0, 0]", "[0, 0, 7]", "[5, 0, 7]"),
        ('[{"a": 1}]', '[{"r": 1}]', '[{"l": 1}]', '[{"r": 1}, {"l": 1}]'),
        ('["a"]', '["a", "s", "r"]', '["a", "s", "l"]', '["a", "s", "r", "l"]'),
        ('\ufeff{\r\n "a": 1\r\n}', '\ufeff{\r\n "a": 2\r\n}', '{\n "a": 1,\n "b": 1\n}', '{\n "a": 2,\n "b": 1\n}'),
        ('\ufeff{\r\n "a": 1\r\n}', '\ufeff{\r\n "a": 2\r\n}', '\ufeff{\r\n "a": 1,\r\n "b": 1\r\n}', '\ufeff{\r\n "a": 2,\r\n "b": 1\r\n}'),
    ],
    "yaml": [
        ("a: 1\n", "a: 1 # why\n# R\nr: 'x'\n", 'a: 2\n# L\nl: "y"\n', "a: 2 # why\n# R\nr: 'x'\n# L\nl: \"y\"\n"),
        ("# top\na: 1\n", "# top\nr: 1\na: 1\n", "# top\nl: 1\na: 1\n", "# top\nr: 1\nl: 1\na: 1\n"),
        ("a: 1\n# end\n", "a: 1\n# end\n# R\n", "a: 1\n# end\n# L\n", "a: 1\n# end\n# R\n# L\n"),
        ("a:\n  b: 1\n", "a:\n    b: 1\n", "a:\n  b: 1\n  c: |\n    x\n", "a:\n    b: 1\n    c: |\n      x\n"),
        ("a: |\n  x\n\nb:\n", "a: |\n  y # z\n\nb:\n", "a: |\n  x\n\nb: 1\n", "a: |\n  y # z\n\nb: 1\n"),
        ("a: |+\n  x\n\n", "a: |+\n  x\n\nr: 1\n", "a: |+\n  x\n\nl: 1\n", "a: |+\n  x\n\nr: 1\nl: 1\n"),
        ("a: [x] # c\n", "a: [x, r] # c\n", "a: [x, l] # c\n", "a: [x, r, l] # c\n"),
        ("a: [x]\n", "a:\n  - x\n  - r\n", "a: [x, l]\n", "a:\n  - x\n  - r\n  - l\n"),
        ("a: [x]\n", "a: [x, r]\n", "a:\n  - x\n  - l\n", "a:\n  - x\n  - r\n  - l\n"),
        ("a: []\n", "a:\n- r\n", "a:\n- l\n", "a:\n- r\n- l\n"),
        ("a:\n", "a:\n  r: 1\n", "a:\n  l: 1\n", "a:\n  r: 1\n  l: 1\n"),
        ("- id: 1\n  a: 1\n", "- r: 1\n  id: 1\n  a: 1\n", "- id: 1\n  a: 2\n", "- r: 1\n  id: 1\n  a: 2\n"),
        ("a: &x\n  k: 1\nb:\n  <<: *x\n", "a: &x\n  k: 2\nb:\n  <<: *x\n", "a: &x\n  k: 1\n  l: !Ref y\nb:\n  <<: *x\nc: *x\n", "a: &x\n  k: 2\n  l: !Ref y\nb:\n  <<: *x\nc: *x\n"),
        ("a: 1\n---\nb: 1\n", "a: 1\n---\nb: 2\n", "a: 1\n---\nb: 1\nc: 1\n", "a: 1\n---\nb: 2\nc: 1\n"),
        (pod("x"), f"{pod('n')}---\n{pod('x', 2)}", pod("x", 1, "b"), f"{pod('n')}---\n{pod('x', 2, 'b')}"),
        (pod("x"), f"{pod('x')}---\n{pod('r')}", f"{pod('l')}---\n{pod('x')}", f"{pod('l')}---\n{pod('x')}---\n{pod('r')}"),
        ("a: 1", "---\na: 2", "a: 1\nb: 1", "---\na: 2\nb: 1"),
        ("a:\n- x\n- y\n", "a:\n- x\n", "a:\n- y\n", "a: []\n"),
        (None, "r: 1\n", "l: 1\n", "r: 1\nl: 1\n"),
    ],
    "toml": [
        ("a = 0x1\n", "a = 0x1\n\n[t]\nr = 1\n", "a = 0x1\nl.x = 'y' # L\n", "a = 0x1\nl.x = 'y' # L\n\n[t]\nr = 1\n"),
        ("a = { x = 1 }\n", "a = { x = 2 }\n", "a = { x = 1, y = 1 }\n", "a = { x = 2, y = 1 }\n"),
        ("a = [\n  1, # one\n]\n", "a = [\n  1, # one\n  2, # R\n]\n", "a = [\n  1, # one\n  3,\n]\n", "a = [\n  1, # one\n  2, # R\n  3,\n]\n"),
        ("[[t]]\nid = 1\n[t.s]\na = 1\n", "[[t]]\nid = 1\n[t.s]\na = 2\n\n[[t]]\nid = 2\n", "[[t]]\nid = 1\n[t.s]\na = 1\nb = 1\n\n[[t]]\nid = 3\n", "[[t]]\nid = 1\n[t.s]\na = 2\nb = 1\n\n[[t]]\nid = 2\n\n[[t]]\nid = 3\n"),
        ('d = 1979-05-27 07:32:00\ns = """\n# x\n"""\n', 'd = 1980-05-27 07:32:00\ns = """\n# x\n"""\n', 'd = 1979-05-27 07:32:00\ns = """\n# y\n"""\n', 'd = 1980-05-27 07:32:00\ns = """\n# y\n"""\n'),
        (None, "[t]\nr = nan\n", "[t]\nl = 1\n", "[t]\nr = nan\nl = 1\n"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(("kind", "case"), [(kind, case) for kind, cases in MERGED.items() for case in cases])
def test_merged_to_the_byte(kind, case):
    assert structural.merge(versions(f"x.{kind}", *case[:3])) == Merged(case[3].encode())


@pytest.mark.parametrize(
    ("path", "base", "remote", "local", "why"),
    [
        ("x.json", '{"a": {"b": 0}}', '{"a": {"b": 1}}', '{"a": {"b": 1.0}}', "both sides changed a.b"),
        ("x.json", "{}", '{"a": 1}', '{"a": true}', "both sides changed a"),
        ("x.yaml", "a: 0", "a: 1", "a: '1'", "both sides changed a"),
        ("x.yaml", "a: 0", "a: no", "a: 'no'", "both sides changed a"),
        ("x.json", "[0]", "[0.10000000000000000001]", "[0.10000000000000000002]", "both sides changed [0]"),
        ("x.json", '{"a": 1}', "{}", '{"a": 2}', "the local side edited a"),
        ("x.json", '["v1"]', '["v2"]', '["v3"]', "both sides changed [0]"),
        ("x.toml", "d = []", 'd = ["x>=1"]', 'd = ["x>=2"]', "both sides changed d[0]"),
        ("x.json", '["ls", "a"]', '["ls", "-r", "a"]', '["ls", "a", "b"]', "both sides changed"),
        ("x.yaml", "args: [a]", "args: [a, r]", "args: [a, l]", "both sides changed args"),
        ("x.json", "[0, 0, 1]", "[0, 1]", "[0, 0, 0, 1]", "both sides changed"),
        ("x.yaml", "[a, b, c]", "[b, a, c]", "[a, c, b]", "reordered"),
        ("x.json", "[1, 2, 3]", "[2, 1, 3]", "[1, 3, 2]", "both sides changed [1]"),
        ("x.json", None, '{"size": [1, 2]}', '{"size": [3, 4]}', "both sides changed size"),
        ("x.yaml", "a: 1\n", "a: 1 # R\n", "a: 1 # L\n", "would lose '# L'"),
        ("x.yaml", "a: 1\nb: 1\n", "a: 1 # R\nb: 1\n", "b: 1\n", "would lose '# R'"),
        ("x.yaml", "a: &x 1\nb: 1\n", "b: 1\n", "a: &x 1\nb: *x\n", "no anchor"),
        ("x.yaml", None, f"- a\n- run: {'x ' * 20}r\n", f"- a\n- run: {'x ' * 20}l\n", "both sides changed [1]"),
        ("x.json", "[1, 2, 3]", "[1, 3, 0]", "[1, 2, 4]", "both sides changed [2]"),
        ("x.json", "[800, 600]", "[600, 400]", "[800, 700]", "both sides changed [1]"),
        ("x.yaml", "a: !If [c, x, y]", "a: !If [c, y, x]", "a: !If [c, x, z]", "both sides changed a"),
        ("x.yaml", "- run: a\n", "- uses: b\n", "- run: a\n  if: c\n", "the local side edited [0]"),
        (
            "x.yaml",
            None,
            f"- a\n- run: {'x ' * 20}\n  then: [r]\n",
            f"- a\n- run: {'x ' * 20}\n  then: [l]\n",
            "both sides changed [1]",
        ),
        ("x.json", "[]", '[{"Name": "x", "V": 1}]', '[{"Name": "x", "V": 2}]', "both sides changed [0].V"),
        ("x.json", "[]", '["@a/x@1"]', '["@a/x@^2"]', "both sides changed [0]"),
        ("x.json", "{}", "{", "[]", "the remote version cannot be read"),
        ("x.yaml", "a: 1\n", "a: 1\rr: 1\r", "a: 2\n", "CR alone"),
        ("x.json", "{}", None, "[]", "deleted the file"),
    ],
)
def test_refused(path, base, remote, local, why):
    assert why in structural.merge(versions(path, base, remote, local)).reason


def test_utf_16_stays_utf_16():
    texts = [text.encode("utf-16") for text in ('{"a": 1}', '{"a": 2}', '{"a": 1, "é": 1}', '{"a": 2, "é": 1}')]
    assert structural.merge(Versions("x.JSON", *texts[:3])) == Merged(texts[3])


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
PAST_A_LIMIT = {
    "deep.json": ("[" * 101 + "]" * 101, "nested"),
    "deeper.json": ("[" * 100_000, "nested"),
    "deep.yaml": ("[" * 100_000, "nested"),
    "deep.toml": ("a = " + "[" * 100_000, "nested"),
    "dotted.toml": ("a." * 100_000 + "a = 1", "nested"),
    "bomb.yaml": (BOMB, "aliases expand"),
    "large.yaml": ("- a\n" * 200_000, "larger"),
}


@pytest.mark.parametrize("path", PAST_A_LIMIT)
def test_a_file_past_a_limit_goes_on_down_the_ladder(path):
    text, why = PAST_A_LIMIT[path]
    assert why in syntax.problem(path, text.encode())
    decision = ladder.climb(versions(path, None, text + "\n", " " + text), Policy(theirs=lambda _path: True))
    assert decision.tier == "theirs"
    assert why in decision.refusals["structural"]


def test_a_clean_line_merge_that_doubles_a_key_is_merged_by_key():
    middle = "a: 1\nb: 1\nc: 1\n"
    decision = ladder.climb(versions("x.yml", middle, f"k:\n  r: 1\n{middle}", f"{middle}k:\n  l: 1\n"), Policy())
    assert "occurs twice" in decision.refusals["clean"]
    assert decision.merged.content.decode() == f"k:\n  r: 1\n  l: 1\n{middle}"


@pytest.mark.parametrize(
    ("path", "texts", "tier"),
    [
        ("x.toml", ("[a]\nx=1\n\n[b]\n", "[a]\nx=1\n[r]\nq=1\n\n[b]\n", "[a]\nx=1\n\nl=1\n[b]\n", "[a]\nx=1\n\nl=1\n[r]\nq=1\n[b]\n"), "structural"),
        ("x.yaml", ("- id: a\n- id: b\n", "- id: n\n  v: 1\n- id: a\n- id: b\n", "- id: a\n- id: b\n- id: n\n  v: 2\n", None), None),
        ("x.toml", ("[a]\nx=1\ny=1\n", "[b]\nx=1\ny=1\n", "[a]\nx=1\ny=2\n", "[b]\nx=1\ny=2\n"), "clean"),
        ("x.yaml", ("s: |\n  a\n  b\n  c\n", "s: |\n  A\n  b\n  c\n", "s: |\n  a\n  b\n  C\n", "s: |\n  A\n  b\n  C\n"), "clean"),
    ],
    ids=["under the other's table", "one id twice", "a renamed table", "lines of one string"],
)  # fmt: skip
def test_a_line_merge_stands_only_if_the_data_agrees(path, texts, tier):
    decision = ladder.climb(versions(path, *texts[:3]), Policy())
    assert (decision.merged and (decision.tier, decision.merged.content.decode())) == (tier and (tier, texts[3]))


def test_accept_theirs_keeps_both_sides_fields_when_the_base_is_broken():
    verdict = theirs.merge(versions("meta.json", '{"a": 1,}', '{"a": 1, "r": 1}', '{"a": 2, "l": 1}'))
    assert verdict == Merged(b'{"a": 2, "r": 1, "l": 1}', lost="remote")


@pytest.mark.parametrize(
    ("remote", "local", "result", "lost"),
    [
        ('{"a": 2, "r": 1}', '{"a": 3, "l": 1}', '{"a": 3, "r": 1, "l": 1}', "remote"),
        ('{"a": 2}', '{"l": 1}', '{"a": 2, "l": 1}', "local"),
        ('{"r": 1}', '{"a": 3}', '{"r": 1, "a": 3}', "remote"),
        ('{"a": 2}', '{"a": 1, "l": 1}', '{"a": 2, "l": 1}', None),
        ("{", '{"a": 3}', '{"a": 3}', "remote"),
    ],
)
def test_accept_theirs_decides_only_the_clash(remote, local, result, lost):
    verdict = theirs.merge(versions("meta.json", '{"a": 1}', remote, local))
    assert (json.loads(verdict.content), verdict.lost) == (json.loads(result), lost)


def test_a_persons_choice_decides_only_the_clash():
    clash = versions("x.json", '{"a": 1, "d": 1}', '{"a": 2, "r": 1}', '{"a": 3, "d": 2, "l": 1}')
    assert json.loads(choices.take(clash, "remote").content) == {"a": 2, "r": 1, "l": 1}
    assert json.loads(choices.take(clash, "local").content) == {"a": 3, "d": 2, "r": 1, "l": 1}
    assert isinstance(choices.take_both(clash), Refused)
    assert choices.take_both(versions("x.json", '["v1"]', '["v2"]', '["v3"]')) == Merged(b'["v2", "v3"]')
    assert choices.carry("x.json", b'{"a": 2}', b'{"a": 2, "n": 1}', b'{"a": 3}') == Merged(b'{"a": 3, "n": 1}')


def test_merging_json_loads_no_other_parser():
    code = """
import sys
from merge.tiers import theirs
from merge.versions import Versions
assert b"r" in theirs.merge(Versions("meta.json", b'{"a":1}', b'{"a":2,"r":1}', b'{"a":3}')).content
assert not {"ruamel.yaml", "tomlkit"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True)


def test_a_sync_keeps_both_sides_fields(team, ana, ben):
    team.collide(ana, ben, "sessions/s/meta.json", '{"a":1}', '{"a":2,"r":1}', '{"a":3,"l":1}', "ledger")
    team.collide(ana, ben, "docs/x.yaml", "a: 1\n", "a: 1\nr: 1\n", "a: 1\nl: 1\n")
    assert ben.sync()["resolved"][0]["tier"] == "structural"
    assert ben.read("docs/x.yaml") == "a: 1\nr: 1\nl: 1\n"
    assert ben.read("sessions/s/meta.json", "ledger") == '{"a":3,"r":1,"l":1}'
