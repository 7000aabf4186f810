"""The shortcuts in tests/support give what the real commands give."""

import shutil

from tests.support import saved_members
from tests.support.team import Team


def test_a_copied_teammate_equals_one_made_by_ox_init(tmp_path):
    def make(folder, join):
        root = tmp_path / folder
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        files = saved_members.read_tree(join(Team(root), "ana").home)
        return {name: None if name.startswith(".cache/") else entry for name, entry in files.items()}

    make("first", saved_members.member)
    assert make("second", saved_members.member) == make("second", Team.member)


def test_a_teammate_who_joins_after_a_push_is_not_copied(tmp_path):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
        team = Team(tmp_path / folder)
        ana = saved_members.member(team, "ana")
        ana.put(folder)
        ana.sync()
        assert saved_members.member(team, "ben").facts() == [folder]


def test_a_members_paths_are_the_ones_that_ox_status_names(ana, solo):
    for member in (ana, solo):
        for kind in ("team", "ledger"):
            assert str(member.path(kind)) == member.status(kind)["path"]
