from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from core.workspace import workspace
from teamctx.memories import editor, files, folding
from teamctx.memories.model import Citation, Fields, Version

ROOT = Version("0", Fields(text="base", title="T"))


def edit(name, *parents, **changes):
    return Version(name, replace(parents[0].fields, **changes), tuple(parent.id for parent in parents))


def test_edits_of_different_fields_read_as_one():
    memory = folding.fold("m", [ROOT, edit("1", ROOT, text="new"), edit("2", ROOT, pinned=True)])
    assert (memory.now.text, memory.now.pinned, memory.forks) == ("new", True, {})


def test_edits_of_one_field_both_stay_until_an_edit_replaces_both():
    one, two = edit("1", ROOT, text="a"), edit("2", ROOT, text="b")
    assert folding.fold("m", [ROOT, one, two]).forked_texts == ["a", "b"]
    assert folding.fold("m", [ROOT, one, two, edit("3", one, two)]).forked_texts == []


def test_a_merging_edit_does_not_claim_the_fields_that_it_only_carried():
    one, two = edit("1", ROOT, title="U"), edit("2", ROOT, text="b")
    memory = folding.fold("m", [ROOT, one, two, edit("3", one, two, text="b"), edit("4", one, title="V")])
    assert (memory.now.title, memory.now.text, memory.forks) == ("V", "b", {})


def test_an_edit_beats_a_concurrent_deletion():
    memory = folding.fold("m", [ROOT, edit("1", ROOT, text="kept"), edit("2", ROOT, text="", state="deleted")])
    assert (memory.now.state, memory.now.text, memory.heads[-1].id) == ("active", "kept", "1")


@given(st.lists(st.tuples(st.sampled_from("ab"), st.lists(st.sampled_from("0123x"))), min_size=1), st.randoms())
def test_any_versions_fold_alike_in_any_order(rows, chance):
    versions = [Version(str(n), Fields(text=text), tuple(older)) for n, (text, older) in enumerate(rows)]
    assert folding.fold("m", versions) == folding.fold("m", chance.sample(versions, len(versions)))


@given(st.text(st.characters(exclude_categories=["Cs"])), st.sampled_from(["x", "---\na: b\n---\n  y"]))
def test_a_version_reads_back_and_is_yaml(title, text):
    fields = Fields(text=text, title=title, citations=(Citation("a.py", "1-2"),), extra={"new key": [1]})
    data = files.encode(version := Version("v", fields, ("u",), "2026-03-04T09:00:00Z", "Ana"))
    assert files.decode("v", data) == version
    assert YAML(typ="safe").load(data.decode().split("\n---\n")[0]).get("title", "") == title


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_written_by_hand(encoding):
    saved = "---\r\ntitle: no\r\ntags:\r\n  - a\r\nexpires: 2027-01-02\r\npinned: yes\r\n---\r\nText\r\n".encode(
        encoding
    )
    assert files.decode("v", saved).fields == Fields("Text", "no", tags=("a",), expires="2027-01-02", pinned=True)


@given(st.text("-:[]{}\"'\n a1&*!", max_size=30))
def test_any_front_matter_reads_or_is_named(front):
    memory, faults = folding.parse("m", {"v.md": f"---\ntags: {front}\n---\nx".encode()})
    assert bool(memory) != bool(faults)


def test_only_a_persons_text_clears_the_unreviewed_mark(solo):
    with solo.machine():
        person, agent = (editor.Editor(workspace.current(), name) for name in ("", "claude"))
        stored = agent.change(agent.create(Fields("Use UTC", unreviewed=True)), text="Use UTC always")
        assert (stored := person.change(stored, pinned=True)).memory.now.unreviewed
        assert not person.change(stored, text="Use UTC in logs").memory.now.unreviewed
