"""A host that refuses a push, and moving to one that does not."""

import shutil

import pytest

from core.repo import refusals
from tests.support.team import bare, git

GH013 = "error: GH013: Repository rule violations found for refs/heads/main. - "
SAID = {
    "--move": [
        GH013 + "Changes must be made through a pull request.",
        "error: GH006: Protected branch update failed for refs/heads/main.",
        "GitLab: You are not allowed to push code to protected branches on this project.",
        "TF402455: Pushes to this branch are not permitted",
    ],
    "commit.prefix": [
        GH013 + "Commit message must match a given regex pattern",
        "Commit message does not follow the pattern",
    ],
    "user.email": [
        "Author's email 'a@b' does not follow the pattern",
        "GH007: Your push would publish a private email address.",
    ],
    "commit.sign": [
        "GH006: Protected branch update failed. Commits must have verified signatures.",
        "GitLab: Commit must be signed with a GPG key",
    ],
    "size limit": ["GH001: Large files detected.", "fatal: pack exceeds maximum allowed size"],
    "Revoke": [
        GH013 + "GITHUB PUSH PROTECTION Push cannot contain secrets",
        "PUSH BLOCKED: Secrets detected in code changes",
    ],
    "write access": [
        "Permission to acme/memory.git denied to ana.",
        "You are not allowed to push code to this project.",
    ],
}


@pytest.mark.parametrize(("expected", "said"), [(way, said) for way, all_said in SAID.items() for said in all_said])
def test_each_refusal_gets_its_own_way_out(expected, said):
    way_out = refusals.way_out(f"remote: {said}".encode(), "team", "URL")
    assert [each for each in SAID if each in way_out] == [expected]


def rule(remote, test, said):
    """Refuses a push for which the shell test holds. `$new` is its tip."""
    hook = remote / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f'#!/bin/sh\nwhile read old new ref; do if {test}; then echo "{said}"; exit 1; fi; done\n')
    hook.chmod(0o755)


def test_a_prefix_satisfies_a_message_rule_for_what_waits_too(team, ana, ben):
    for remote in (team.remote, team.ledger):
        rule(remote, "git log --format=%s $new --not --all | grep -qv '^chore: '", "Commit message must match")
    for member in (ana, ben):
        member.put(f"A fact by {member.name}")
        member.ox("murmur", "At work")
        refusal = member.ox("sync", status=1).err
        assert "Commit message must match" in refusal and "commit.prefix" in refusal
    ana.ox("config", "set", "--team", "commit.prefix", "chore:")
    for member in (ana, ben, ana):
        member.sync()
    assert ana.facts() == ["A fact by ana", "A fact by ben"]
    ana.ox("memory", "distill")
    assert "chore: chore:" not in git(team.remote, "log", "--format=%s", "main")


def test_a_new_address_reaches_the_commits_that_wait(team, ana):
    rule(team.remote, "git log --format='%ae%n%ce' $new --not --all | grep -qv @acme", "Author's email is not allowed")
    ana.put("A fact")
    assert "user.email" in ana.ox("sync", status=1).err
    git(ana.project, "config", "user.email", "ana@acme.example")
    ana.ox("init")
    assert ana.sync()["pushed"] == 1


def test_the_timer_backs_off_from_a_refusal(team, ana):
    rule(team.remote, "true", "You are not allowed to push code to this project.")
    ana.put("A fact")
    errors = [ana.sync("--unattended", status=1)["error"] for _ in range(4)]
    assert ["Backing off" in error for error in errors] == [False, False, False, True]


@pytest.mark.parametrize("was_ever_open", [True, False])
@pytest.mark.parametrize("to_another_host", [True, False])
def test_a_store_moves_and_a_teammate_follows(team, ana, ben, was_ever_open, to_another_host):
    written = ["Ana's, not pushed", "Ben's, not pushed"]
    if was_ever_open:
        written += ["Ana's, pushed", "Ben's, pushed to the old place"]
        ana.put(written[2])
        ana.sync()
    else:
        rule(team.remote, '[ "$ref" = refs/heads/main ]', "Protected branch update failed")
    ana.put(written[0])
    history = git(team.remote, "rev-parse", "--verify", "--quiet", "main", check=False)
    new, branch = (bare(team.root / "new.git"), "main") if to_another_host else (team.remote, "ox/team")
    old_file = (ana.project / ".ox.toml").read_text()
    ana.ox("init", "--team", f"{new}#{branch}", "--move")
    assert history in git(new, "rev-list", branch) and git(new, "grep", "-l", written[0], branch)

    if was_ever_open:
        ben.put(written[3])
        ben.sync()
    ben.put(written[1])
    shutil.copy(ana.project / ".ox.toml", ben.project)
    assert "ox init --yes" in ben.ox("status", "--check", status=3).out
    assert "ox init --yes" in ben.ox("sync", status=None).err
    ben.ox("init", "--yes")
    for member in (ben, ana):
        member.sync()
        member.ox("status", "--check")
    assert ana.facts() == ben.facts() == sorted(written)
    (ana.project / ".ox.toml").write_text(old_file)
    ana.ox("status", "--check")


def test_a_store_does_not_move_onto_another_history(team, ana, ben):
    other = bare(team.root / "other.git")
    ben.ox("init", "--team", other)
    for member in (ana, ben):
        member.put(f"A fact by {member.name}")
        member.sync()
    assert "history of its own" in ana.ox("init", "--team", other, "--move", status=2).err
    assert ana.status()["remote"] == str(team.remote)


def follow(member, mover):
    shutil.copy(mover.project / ".ox.toml", member.project)
    member.ox("init", "--yes")
    member.sync()


def test_a_move_keeps_deletions_and_brings_back_nothing_that_the_new_place_removed(team, ana, ben):
    cy = team.member("cy")
    for name in ("old", "a", "leak"):
        ana.write(f"docs/{name}.md", f"About {name}\n")
        ana.sync()
    ben.sync()
    (ana.path() / "docs/old.md").unlink()
    new = bare(team.root / "new.git")
    before_the_leak = ana.git("rev-parse", "HEAD~")
    ana.ox("init", "--team", new, "--move")
    assert git(new, "ls-tree", "--name-only", "main:docs").split() == ["a.md", "leak.md"]
    git(new, "update-ref", "refs/heads/main", before_the_leak)

    ben.git("mv", "docs/a.md", "docs/b.md")
    ben.write("docs/oops.md", "By mistake\n")
    ben.sync()
    follow(ben, ana)
    (ben.home / ben.status()["path"] / "docs/oops.md").unlink()
    ben.sync()
    follow(cy, ana)
    assert git(new, "ls-tree", "--name-only", "main:docs").split() == ["b.md", "old.md"]


def test_another_project_of_the_team_is_told_to_follow(team, ana):
    two = ana.home / "two"
    two.mkdir()
    ana.ox("init", "--team", team.remote, cwd=two)
    ana.put("Kilns cool overnight")
    ana.sync()
    new = bare(team.root / "new.git")
    assert f"{two} still uses the old place" in ana.ox("init", "--team", new, "--move").err
    ana.ox("memory", "put", "Written in the second project", cwd=two)
    assert f"ox init --team {new} --move" in ana.ox("sync", cwd=two, status=None).err
    ana.ox("init", "--team", new, "--move", cwd=two)
    ana.ox("status", "--check", cwd=two)
    assert git(new, "grep", "-l", "second project", "main")
