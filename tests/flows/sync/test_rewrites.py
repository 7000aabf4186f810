"""A remote whose history was rewritten: by accident, or to purge a secret as docs/recovery.md says."""

import os
import shutil

import pytest

from tests.flows.doctor.test_doctor import TeamWithoutLedger, kinds
from tests.flows.sync.test_git_traps import hook
from tests.support.team import git

SECRET = "the vault opens to swordfish"
LEAKED = f"top\n\n\n\n{SECRET}\nend\n"


@pytest.fixture
def team(tmp_path):
    return TeamWithoutLedger(tmp_path)


@pytest.fixture
def leak(ana, ben):
    ana.put("before")
    ana.write("MEMORY.md", LEAKED.replace(f"{SECRET}\n", ""))
    ana.sync()
    ana.write("MEMORY.md", LEAKED)
    ana.put(SECRET)
    ana.put("after")
    ana.sync()
    ben.sync()


def purge(team, to="main"):
    clone = team.root / "purge"
    git(team.root, "clone", team.remote, clone)
    scrub = "grep -rl swordfish memory | xargs rm -f; test ! -f MEMORY.md || sed -i.x /swordfish/d MEMORY.md; rm -f *.x"
    env = {**os.environ, "FILTER_BRANCH_SQUELCH_WARNING": "1"}
    git(clone, "filter-branch", "--tree-filter", scrub, "--msg-filter", "sed s/swordfish/x/", env=env)
    git(clone, "push", "--force", "origin", f"main:refs/heads/{to}")


def published(team):
    return git(team.remote, "log", "-p", "main")


def stored(member):
    return member.git("cat-file", "--batch-all-objects", "--batch", errors="replace")


def test_the_documented_purge(team, ana, ben, leak):
    ben.put("unpushed")
    purge(team)
    assert kinds(ana) == ["rewritten"]
    ana.ox("doctor", "--discard")
    assert "swordfish" not in stored(ana)
    assert ben.sync()["warnings"] == []
    assert ben.facts() == ["after", "before", "unpushed"]
    assert kinds(ben, "--restore", status=0) == kinds(ben, "--discard", status=0) == []
    assert "swordfish" not in stored(ben)
    ben.write("copy.md", LEAKED)
    ben.sync()
    assert "swordfish" not in published(team)


@pytest.mark.parametrize(("old", "merges", "discarded"), [("top", True, True), ("end", False, False)])
def test_an_unpushed_edit_to_the_purged_file(team, ana, ben, leak, discarded, old, merges):
    ben.write("MEMORY.md", LEAKED.replace(old, "mine"))
    purge(team)
    if discarded:
        ana.ox("doctor", "--discard")
    ben.sync()
    ben.sync()
    assert "swordfish" not in published(team)
    kept = [path.read_text() for path in ben.path().glob(".git/ox/rescued/*/MEMORY.md")]
    assert ("mine" in published(team), kept) == (merges, [] if merges else [LEAKED.replace(old, "mine")])


def test_a_purge_between_a_clones_fetch_and_its_push(team, ben, leak):
    purge(team, to="clean")
    # The remote's side of the push starts after the fetch, and finds the branch rewritten.
    once = "git update-ref refs/heads/main clean && git update-ref -d refs/heads/clean"
    hook(team.remote, "receive", f'(cd "$1" && {once}) 2>/dev/null\nexec git receive-pack "$1"')
    ben.git("config", "remote.origin.receivepack", team.remote / "hooks/receive")
    ben.put("unpushed")
    assert ben.sync()["rejected_pushes"] == 1
    assert ("swordfish" in published(team), "unpushed" in published(team)) == (False, True)


@pytest.mark.parametrize(("lost", "sent"), [(".git", False), (".git/objects", False), (".git/HEAD", True)])
def test_a_salvage_does_not_undo_a_purge(team, ben, leak, lost, sent):
    ben.put("unpushed")
    ben.write("MEMORY.md", LEAKED + "mine\n")
    (os.unlink if sent else shutil.rmtree)(ben.path() / lost)
    purge(team)
    assert "rescued" in kinds(ben, "--fix")
    ben.sync()
    assert ("swordfish" in published(team), "unpushed" in published(team)) == (False, sent)
    kept = "".join(path.read_text() for path in ben.path().glob(".git/ox/rescued/**/*") if path.is_file())
    assert "mine" in kept and (sent or "unpushed" in kept)


@pytest.mark.parametrize("accident", [("refs/heads/main", "main~3"), ("-d", "refs/heads/main")])
def test_what_an_accident_dropped_is_restored_for_everyone(team, ana, ben, leak, accident):
    git(team.remote, "update-ref", *accident)
    for member in (ana, ben):
        assert "rewritten" in member.sync()["warnings"][0]
    assert kinds(ben, "--fix") == ["rewritten"]
    ben.ox("doctor", "--restore", "--discard", status=2)
    ben.ox("doctor", "--restore")
    assert ana.sync()["warnings"] == []
    assert (ana.facts(), ana.read("MEMORY.md")) == (["after", "before", SECRET], LEAKED)
    assert set(git(team.remote, "log", "--format=%an", "main").split()) == {"Ana"}


@pytest.mark.parametrize("verb", ["merge", "rebase"])
def test_a_persons_own_git_does_not_undo_a_purge(team, ben, leak, verb):
    ben.write("MEMORY.md", LEAKED.replace("top", "mine"))
    ben.git("commit", "-am", "mine")
    ben.put("unpushed")
    purge(team)
    ben.git("fetch")
    ben.git(verb, "-Xours" if verb == "merge" else "-q", "origin/main")
    ben.sync()
    assert ("swordfish" in published(team), "unpushed" in published(team)) == (False, True)
    kept = "".join(path.read_text() for path in ben.path().glob(".git/ox/rescued/*/MEMORY.md"))
    assert "mine" in kept + ben.read("MEMORY.md")


def test_restore_does_not_publish_a_later_version_of_a_discarded_file(team, ana, ben, leak):
    ben.write("MEMORY.md", LEAKED + "more\n")
    ben.sync()
    purge(team)
    ana.ox("doctor", "--discard", status=None)
    ben.ox("doctor", "--restore", status=3)
    assert "swordfish" not in published(team)
    assert next(ben.path().glob(".git/ox/rescued/*/MEMORY.md")).read_text() == LEAKED + "more\n"
