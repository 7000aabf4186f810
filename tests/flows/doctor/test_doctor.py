"""`ox doctor`: what it names, what `--fix` mends, and what a sync mends alone."""

import os
import shutil

import pytest

from tests.support.team import Team, git


class TeamWithoutLedger(Team):
    """Halves the cost of every command, where a second repository would show nothing new."""

    def member(self, name, bound=True):
        member = super().member(name, bound=False)
        if bound:
            member.ox("init", "--team", self.remote)
        return member


@pytest.fixture
def team(tmp_path):
    return TeamWithoutLedger(tmp_path)


def kinds(member, *flags, status=3):
    return [each["kind"] for each in member.ox("doctor", "--json", *flags, status=status).json["problems"]]


def fix(member):
    """Mends everything, and then finds nothing to do."""
    problems = member.ox("doctor", "--fix", "--json").json["problems"]
    assert problems and all(each["fixed"] for each in problems)
    refs = member.git("for-each-ref")
    assert kinds(member, "--fix", status=0) == []
    assert member.git("for-each-ref") == refs
    assert member.git("symbolic-ref", "HEAD") == "refs/heads/main"
    member.git("fsck", "--strict")


def empty(member, revision):
    name = member.git("rev-parse", revision)
    file = member.path() / ".git/objects" / name[:2] / name[2:]
    file.unlink()
    file.touch()


def test_a_healthy_machine_gets_advice_only(ana):
    settings = ana.home / ".config/ox/config.toml"
    settings.write_text("[sync]\nprak = false\n")
    report = ana.ox("doctor", "--json").json
    assert (report["problems"], [each["kind"] for each in report["advice"]]) == ([], ["settings", "timer"])
    assert "sync.park" in report["advice"][0]["message"]
    settings.write_text("[sync]\npark = 7\n")
    assert "settings" in kinds(ana)


def test_an_unbound_project_is_healthy_and_nothing_is_made(solo):
    assert "No problems" in solo.ox("doctor", "--fix").out
    assert not (solo.home / ".local/share/ox").exists()


DAMAGE = {
    "no .git": lambda ana: shutil.rmtree(ana.path() / ".git"),
    "no objects": lambda ana: shutil.rmtree(ana.path() / ".git/objects"),
    "garbled HEAD": lambda ana: (ana.path() / ".git/HEAD").write_bytes(b"\xff\0"),
    "garbled config": lambda ana: (ana.path() / ".git/config").write_text("[[["),
    "empty branch": lambda ana: (ana.path() / ".git/refs/heads/main").write_text(""),
    "empty commit": lambda ana: empty(ana, "HEAD"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_corrupt_checkout_is_cloned_again_with_all_that_was_not_pushed(ana, ben, damage):
    ana.write("TEAM.md", "one\n\n\n\ntwo\n")
    ana.write("old.md", "old\n")
    ana.put("pushed")
    ana.sync()
    ben.sync()
    ben.write("TEAM.md", "ONE\n\n\n\ntwo\n")
    (ben.path() / "old.md").unlink()
    ben.sync()
    ana.put("unpushed")
    ana.write("TEAM.md", "one\n\n\n\nTWO\n")
    DAMAGE[damage](ana)
    ana.ox("status", "--check", status=3)
    assert kinds(ana) == ["checkout"]
    fix(ana)
    ana.sync()
    ben.sync()
    assert (ben.facts(), ben.read("TEAM.md")) == (["pushed", "unpushed"], "ONE\n\n\n\nTWO\n")
    assert not (ben.path() / "old.md").exists()


def test_writes_to_a_corrupt_checkout_and_commits_with_no_files_are_salvaged(ana):
    ana.put("committed")
    shutil.rmtree(ana.path() / "memory")
    (ana.path() / ".git/HEAD").unlink()
    ana.put("pending")
    fix(ana)
    assert ana.facts() == ["committed", "pending"]


def test_a_folder_that_a_write_set_aside_is_reported_until_it_is_salvaged(solo):
    solo.put("before")
    for name in ("notes.md", "notes.md~"):
        solo.write(name, "draft\n")
    shutil.rmtree(solo.path() / ".git")
    solo.put("after")
    assert "damaged" in solo.sync()["warnings"][0]
    fix(solo)
    solo.sync()
    assert solo.git("ls-files", "notes*") == "notes.md"
    assert solo.facts() == ["after", "before"]


def test_a_deleted_checkout_comes_back_once_the_remote_does(team, ana):
    ana.put("pushed")
    ana.sync()
    shutil.rmtree(ana.path())
    assert "deleted" in ana.status()["problems"][0]
    away = team.remote.rename(team.root / "away")
    assert kinds(ana, "--fix", status=1) == ["checkout"]
    away.rename(team.remote)
    fix(ana)
    assert ana.facts() == ["pushed"]


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("shallow", "shallow", ""),
        ("partial", "config", '[remote "origin"]\npromisor = true\n'),
        ("reftable", "config", "[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = reftable\n"),
        ("SHA-256", "config", "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectFormat = sha256\n"),
    ],
)
def test_a_format_that_ox_cannot_use_is_named_and_replaced(ana, name, file, text):
    ana.put("kept")
    with (ana.path() / ".git" / file).open("a") as opened:
        opened.write(text)
    assert name in ana.sync(status=1)["error"]
    assert name in ana.ox("doctor", status=3).out
    fix(ana)
    assert ana.facts() == ["kept"]


@pytest.mark.parametrize("damage", ["garbled index", "no index", "pushed commit", "new tree", "new blob"])
def test_a_sync_mends_what_needs_no_decision(ana, ben, damage):
    ana.put("pushed")
    ana.sync()
    ana.put("unpushed")
    index = ana.path() / ".git/index"
    {
        "garbled index": lambda: index.write_bytes(b"junk" * 20),
        "no index": index.unlink,
        "pushed commit": lambda: empty(ana, "HEAD^"),
        "new tree": lambda: empty(ana, "HEAD^{tree}"),
        "new blob": lambda: empty(ana, "HEAD:" + ana.git("diff", "--name-only", "HEAD^")),
    }[damage]()
    ana.put("afterwards")
    ana.sync()
    ben.sync()
    assert ben.facts() == ["afterwards", "pushed", "unpushed"]
    assert kinds(ana, status=0) == []


def test_a_halted_pull_is_left_alone_until_it_is_rescued(team, ana, ben):
    for command in ("--rebase", "--no-rebase"):
        ana.put(f"theirs {command}")
        team.collide(ana, ben, "MEMORY.md", f"{command}\n", "r\n", "l\n")
        ben.put(f"before {command}")
        ben.git("commit", "-am", "mine")
        ben.git("pull", command, check=False)
        ben.put(f"during {command}")
        ben.write(f"notes{command}.md", "new\n")
        assert "under way" in ben.sync(status=1)["error"]
        assert "<<<<<<<" in ben.read("MEMORY.md")
        ben.ox("doctor", "--fix")
        (conflict,) = ben.sync(status=3)["conflicts"]
        assert kinds(ben) == ["conflict"]
        ben.ox("conflicts", "resolve", conflict["id"], "--take", "local")
        ben.sync()
        ana.sync()
        assert (ana.read("MEMORY.md"), ana.read(f"notes{command}.md")) == ("l\n", "new\n")
    assert len(ana.facts()) == 6
    assert "<<<<<<<" not in git(team.remote, "log", "-p", "main")


def test_a_half_made_resolution_is_kept_for_its_author(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "l\n")
    ben.git("commit", "-am", "mine")
    ben.git("pull", "--rebase", check=False)
    ben.write("MEMORY.md", "r and l\n")
    assert kinds(ben, "--fix") == ["unfinished", "rescued"]
    (copy,) = ben.path().glob(".git/ox/rescued/*/MEMORY.md")
    assert (copy.read_text(), ben.read("MEMORY.md")) == ("r and l\n", "l\n")
    copy.unlink()
    assert kinds(ben, status=0) == []


def test_commits_and_edits_on_a_detached_head_reach_the_branch(ana):
    for text in ("a\n\n\n\nb\n", "A\n\n\n\nb\n"):
        ana.write("TEAM.md", text)
        ana.sync()
    ana.git("checkout", "HEAD^")
    ana.write("mine.md", "committed\n")
    ana.git("add", ".")
    ana.git("commit", "-m", "detached work")
    ana.write("TEAM.md", "a\n\n\n\nB\n")
    ana.put("waits")
    fix(ana)
    ana.sync()
    assert (ana.read("TEAM.md"), ana.read("mine.md"), ana.facts()) == ("A\n\n\n\nB\n", "committed\n", ["waits"])
    assert "Someone detached work" in ana.git("log", "--format=%an %s")


def test_unmerged_index_entries_block_nothing_else_and_go_to_the_tiers(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "l\n")
    ben.git("pull", "--rebase", "--autostash", check=False)
    ben.put("goes")
    assert ben.sync()["held_back"][0]["path"] == "MEMORY.md"
    assert "goes" in git(team.remote, "log", "-p", "main")
    fix(ben)
    ben.ox("conflicts", "resolve", ben.sync(status=3)["conflicts"][0]["id"], "--take", "local")
    assert ben.read("MEMORY.md") == "l\n"


def test_changed_settings_stale_locks_and_drafts(team, ana):
    ana.git("config", "core.autocrlf", "true")
    ana.git("remote", "set-url", "origin", team.ledger)
    (ana.path() / ".git/info/attributes").unlink()
    lock, abandoned, in_use = ana.path() / ".git/index.lock", *(ana.path().with_name(f".draft-{n}") for n in "ab")
    lock.touch()
    abandoned.mkdir()
    in_use.mkdir()
    for path in (lock, abandoned):
        os.utime(path, (0, 0))
    assert kinds(ana) == ["lock", "config"]
    fix(ana)
    assert (ana.git("config", "core.autocrlf"), ana.git("remote", "get-url", "origin")) == ("false", str(team.remote))
    assert [path.exists() for path in (lock, abandoned, in_use)] == [False, False, True]


def test_an_outage_asks_for_a_retry_and_its_warning_clears(team, ana):
    away = team.remote.rename(team.root / "away")
    ana.sync(status=1)
    assert kinds(ana, status=1) == ["remote", "sync"]
    away.rename(team.remote)
    fix(ana)


def test_malformed_records_are_named_and_crash_nothing(ana, ben):
    ana.write("memory/.observations/2026-01-01/x.jsonl", b'{"headline": "fine", "new": 1}\n\xff{\n')
    ana.write(".ox/conflicts/y/conflict.json", "[]")
    ana.write(".sageox/sync.manifest", "version 1\nnonsense\n")
    ana.sync()
    ben.sync()
    assert ben.conflicts() == []
    said = ben.ox("doctor", status=3).out
    assert all(each in said for each in ("x.jsonl: line 2", "conflicts/y", "sync.manifest, line 2"))
    ben.git("rm", "-r", "memory", ".ox")
    ben.git("commit", "-m", "remove")
    assert kinds(ben, status=0) == []


def test_unpushed_work_that_no_project_uses_is_named(team, ana):
    ana.put("forgotten")
    ana.ox("leave")
    assert kinds(ana) == ["unused"]
    ana.ox("init", "--team", team.remote)
    ana.sync()
    assert kinds(ana, status=0) == []
