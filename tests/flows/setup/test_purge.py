"""`ox leave --purge`."""

import pytest

from tests.support.parking import park
from tests.support.team import bare, git


def files_of(member):
    return sorted(
        str(path.relative_to(member.home))
        for top in (".local", ".cache")
        for path in (member.home / top).rglob("*")
        if path.is_file() and not path.name.endswith(".lock")
    )


def test_it_pushes_and_then_removes_all_but_the_personal_memories(team, ana):
    ana.ox("config", "set", "--team", "team.heartbeat", "health")
    ana.sync()
    ana.ox("agent", "install", "claude")
    ana.put("Not pushed yet")
    ana.ox("remember", "I like tea", "--scope", "personal")
    ana.ox("query", "tea")
    asked = ana.ox("leave", "--purge", status=2).err
    assert "Push    1 file" in asked and str(ana.path()) in asked and "--yes" in asked and ana.path().exists()

    assert "ox agent uninstall claude" in ana.ox("leave", "--purge", "--yes").out
    assert git(team.remote, "grep", "-l", "Not pushed yet", "main")
    assert git(team.remote, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert [path for path in files_of(ana) if "/personal/" not in path] == []
    assert "I like tea" in ana.ox("query", "tea").out
    assert "nothing of it" in ana.ox("leave", "--purge").out


def test_what_another_project_uses_stays(team, ana):
    other = ana.home / "harbour"
    other.mkdir()
    git(other, "init")
    ana.ox("init", "--team", team.remote, "--ledger", bare(team.root / "other.git"), cwd=other)
    ana.put("A shared fact")
    checkouts = ana.path(), ana.path("ledger")
    ana.ox("leave")
    ana.ox("leave", "--purge", "--yes")
    assert [each.exists() for each in checkouts] == [True, False]
    assert "A shared fact" in ana.ox("query", "shared fact", cwd=other).out


def unreachable(team, ana, ben):
    ana.put("Only here")
    team.remote.rename(team.root / "away")


def aborted(team, ana, ben):
    ana.ox("config", "set", "sync.park", "false")
    park(ben, ana, {"a.md": ["old\n", "remote\n", "local\n"]})


def held_back(team, ana, ben):
    ana.write("a.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")


def stashed(team, ana, ben):
    ana.put("A first commit")
    ana.write("a.md", "A draft\n")
    ana.git("stash", "--include-untracked")


def lost_remote(team, ana, ben):
    ana.put("Pushed, to a remote that is gone")
    ana.sync()
    team.remote.rename(team.root / "away")


def ignored(team, ana, ben):
    ana.write(".gitignore", "drafts/\n")
    ana.write("drafts/a.md", "A draft\n")


def set_aside(team, ana, ben):
    ana.put("A first commit")
    ana.sync()
    ana.write("big.md", "Refused by the host\n")
    ana.git("add", "big.md")
    ana.git("commit", "-m", "Add it")
    ana.ox("doctor", "--set-aside", "big.md", status=None)


@pytest.mark.parametrize("trouble", [lost_remote, ignored, set_aside, unreachable, aborted, held_back, stashed])
def test_it_refuses_while_something_exists_only_here(team, ana, ben, trouble):
    trouble(team, ana, ben)
    assert "Nothing was removed" in ana.ox("leave", "--purge", "--yes", status=3).err
    assert ana.path().exists() and ana.status()["remote"]


def test_a_ledger_with_no_remote_is_not_removed(team):
    cyd = team.member("cyd", bound=False)
    cyd.ox("init", "--team", team.remote)
    cyd.ox("murmur", "Working on the spooler")
    assert "ox init --ledger" in cyd.ox("leave", "--purge", "--yes", status=3).err
