"""Copies, submodules and aliases."""

import shutil

import pytest

from tests.support.team import bare, git


def repository(member, name, origin=None):
    folder = member.home / name
    folder.mkdir()
    git(folder, "init")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def places(member, folder):
    return [each["remote"] for each in member.ox("status", "--json", cwd=folder).json["repos"]]


@pytest.mark.parametrize("joined_first", [False, True])
@pytest.mark.parametrize("kind", ["team", "ledger"])
def test_a_copy_that_is_bound_elsewhere_is_a_new_project(team, ana, kind, joined_first):
    copy = repository(ana, "copy", "git@example.com:acme/copy.git")
    shutil.copy(ana.project / ".ox.toml", copy)
    before = places(ana, ana.project)
    if joined_first:
        ana.ox("init", cwd=copy)
    other = str(bare(team.root / "other.git"))
    ana.ox("init", f"--{kind}", other, cwd=copy)
    assert places(ana, ana.project) == before
    assert places(ana, copy) == ([other, None] if kind == "team" else [before[0], other])
    written = (copy / ".ox.toml").read_text()
    assert "example.com/acme/copy" in written and str(team.ledger) not in written


def test_a_second_clone_does_not_rebind_the_first_unawares(team, ana):
    clone = repository(ana, "clone", "git@example.com:acme/lantern.git")
    assert "same origin" in ana.ox("init", "--team", bare(team.root / "other.git"), cwd=clone, status=2).err


def test_a_submodule_uses_the_project_around_it_until_it_is_bound(team, ana):
    part = repository(ana, "part")
    git(part, "commit", "--allow-empty", "-m", "Code")
    git(ana.project, "-c", "protocol.file.allow=always", "submodule", "add", part, "libs/part")
    inside = ana.project / "libs/part"
    ana.ox("remember", "Kilns cool overnight")
    assert "Kilns cool" in ana.ox("agent", "prime", cwd=inside).out
    ana.ox("init", "--team", bare(team.root / "other.git"), cwd=inside)
    assert "Kilns cool" not in ana.ox("agent", "prime", cwd=inside).out


def test_an_alias_is_the_same_origin_and_its_old_key_holds(ana):
    clone, older = repository(ana, "clone", "work:lantern.git"), repository(ana, "older", "work:older.git")
    ana.ox("remember", "Written under the alias", cwd=older)
    for each in (clone, older):
        git(each, "config", "url.git@example.com:acme/.insteadOf", "work:")
    assert places(ana, clone) == places(ana, ana.project)
    assert "Written under the alias" in ana.ox("agent", "prime", cwd=older).out


def test_a_teammates_copy_follows_its_new_key_and_leaves_the_original(team, ana, ben):
    before = places(ben, ben.project)
    copies = [repository(each, "copy", "git@example.com:acme/copy.git") for each in (ana, ben)]
    for copy in copies:
        shutil.copy(ana.project / ".ox.toml", copy)
    ben.ox("init", cwd=copies[1])
    other = str(bare(team.root / "other.git"))
    ana.ox("init", "--team", other, cwd=copies[0])
    shutil.copy(copies[0] / ".ox.toml", copies[1])
    ben.ox("init", "--yes", cwd=copies[1])
    assert (places(ben, ben.project), places(ben, copies[1])) == (before, [other, None])


def test_a_copy_that_joined_under_the_same_origin_is_still_a_copy(team, ana):
    before = places(ana, ana.project)
    copy = shutil.copytree(ana.project, ana.home / "copy")
    other = bare(team.root / "other.git")
    ana.ox("init", cwd=copy)
    assert "same origin" in ana.ox("init", "--team", other, cwd=copy, status=2).err
    git(copy, "remote", "set-url", "origin", "git@example.com:acme/copy.git")
    assert "is a copy" in ana.ox("init", "--team", other, "--move", cwd=copy, status=2).err
    ana.ox("init", "--team", other, cwd=copy)
    assert places(ana, ana.project) == before


def test_records_from_before_an_origin_are_pointed_to(team):
    cy = team.member("cy", bound=False, origin=None)
    cy.put("Toner is in the blue cupboard")
    git(cy.project, "remote", "add", "origin", "git@example.com:acme/new.git")
    assert "ox init" in cy.ox("query", "toner").err and "ox init" in cy.ox("doctor", status=3).out
    cy.ox("init")
    assert "cupboard" in cy.ox("query", "toner").out
