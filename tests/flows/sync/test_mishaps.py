"""What a person's own git, or a lost file under `.git`, must not cost."""

import json
import shutil
import time

import pytest

from core.repo import hand_edits
from core.repo.checkout import Checkout
from tests.flows.doctor.test_doctor import TeamWithoutLedger, fix, kinds
from tests.support.team import bare, git


@pytest.fixture
def team(tmp_path):
    return TeamWithoutLedger(tmp_path)


def test_a_file_made_in_the_same_second_as_a_scan_is_found(solo):
    solo.put("first")
    solo.sync()
    checkout = Checkout("team", solo.path())
    time.sleep(1.02 - time.time() % 1)
    solo.write("notes.md~", "draft\n")
    hand_edits.find(checkout, lambda _path: False)
    solo.write("notes.md", "draft\n")
    time.sleep(1)
    solo.put("rewrites the index")
    solo.sync()
    assert solo.git("ls-files", "notes*") == "notes.md"


def test_records_that_a_reset_dropped_are_rescued_once(ana):
    ana.put("pushed")
    ana.sync()
    ana.put("unpushed")
    ana.git("reset", "--hard", "origin/main")
    assert len(ana.sync()["warnings"]) == 1
    [kept] = ana.path().glob(".git/ox/rescued/**/*.jsonl")
    assert "unpushed" in kept.read_text()
    kept.unlink()
    assert (ana.sync()["warnings"], ana.facts()) == ([], ["pushed"])


@pytest.mark.parametrize("how", ["lost", "deleted", "renamed"])
def test_a_vanished_branch_reverts_no_teammate(ana, ben, how):
    for name in ("data/x.txt", "old.md"):
        ana.write(name, "1\n")
    ana.sync()
    ben.sync()
    ana.write("data/x.txt", "2\n")
    (ana.path() / "old.md").unlink()
    ana.sync()
    ben.put("unpushed")
    if how == "lost":
        (ben.path() / ".git/refs/heads/main").unlink()
    elif how == "deleted":
        ben.git("update-ref", "-d", "refs/heads/main")
    else:
        ben.git("branch", "-m", "mine")
        fix(ben)
    ben.sync()
    assert (ben.read("data/x.txt"), ben.git("ls-files", "old.md"), ben.facts()) == ("2\n", "", ["unpushed"])


@pytest.mark.parametrize("journal", ["", json.dumps({"old": None, "new": "1" * 40, "refs": {}, "done": []})])
def test_a_journal_that_cannot_be_finished_is_mended_and_reverts_no_teammate(ana, ben, journal):
    for version in "123":
        ana.write("data/x.txt", version)
        ana.sync()
        if version == "1":
            ben.sync()
    ben.write("data/x.txt", "2")  # as far as the interrupted sync had got
    ben.write(".git/ox/journal.json", journal)
    ben.put("waits")
    assert "ox doctor --fix" in ben.sync(status=1)["error"]
    fix(ben)
    ben.sync()
    assert (ben.read("data/x.txt"), ben.facts()) == ("3", ["waits"])


def test_losing_oxs_own_folder_keeps_the_branch(team):
    git(team.remote, "symbolic-ref", "HEAD", "refs/heads/trunk")
    ana = team.member("ana")
    ana.put("pushed")
    ana.sync()
    ana.put("unpushed")
    shutil.rmtree(ana.path() / ".git/ox")
    assert ana.sync()["pushed"] == 1
    assert git(team.remote, "branch", "--format=%(refname:short)") == "trunk"


def test_nothing_is_sent_to_another_origin(team, ana):
    ana.put("pushed")
    ana.sync()
    other = bare(team.root / "other.git")
    ana.git("remote", "set-url", "origin", other)
    ana.put("unpushed")
    assert "ox init --team" in ana.sync(status=1)["error"]
    assert kinds(ana) == ["config", "sync"]
    fix(ana)
    assert (git(other, "for-each-ref"), ana.facts(), ana.status()["ahead"]) == ("", ["pushed", "unpushed"], 0)


def test_a_marker_that_only_a_merge_commit_holds_is_not_pushed(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "base\n", "remote\n", "local\n")
    ben.git("commit", "-am", "mine")
    ben.git("pull", "--no-rebase", check=False)
    ben.git("commit", "-am", "merge")
    ben.sync()
    assert git(team.remote, "show", "main:MEMORY.md") == "remote"
    [kept] = ben.path().glob(".git/ox/rescued/*/MEMORY.md")
    assert "local" in kept.read_text()
