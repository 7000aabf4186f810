"""Situations in which tools that sync through git have lost records or stopped."""

import os
import shutil

import pytest

from tests.support.team import bare, git


def hook(remote, name, script):
    (remote / "hooks").mkdir(exist_ok=True)
    (remote / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
    (remote / "hooks" / name).chmod(0o755)


def test_a_force_push_is_followed_and_what_it_dropped_is_kept(team, ana):
    for fact in ("first", "dropped"):
        ana.put(fact)
        ana.sync()
    git(team.remote, "update-ref", "refs/heads/main", "main^")
    ana.put("never pushed")
    assert "rewritten" in ana.sync()["warnings"][0]
    assert ana.facts() == ["first", "never pushed"]
    assert "dropped" not in git(team.remote, "log", "-p", "main")
    assert "dropped" in ana.git("log", "-p", "--glob=refs/ox/rescue/*")
    assert "rewritten" in ana.ox("status", "--check", status=3).out


def test_two_roots_on_an_empty_remote_become_one(team, ana, ben):
    ana.put("a")
    ben.put("b")
    for member in (ana, ben, ana):
        member.sync()
    assert ana.facts() == ["a", "b"]
    assert len(git(team.remote, "rev-list", "--max-parents=0", "main").split()) == 1


@pytest.mark.parametrize(("head", "existing"), [("master", None), ("trunk", "trunk"), ("master", "main")])
def test_everyone_follows_the_remotes_default_branch(team, head, existing):
    team.remote = bare(team.root / "other.git", head)
    ana = team.member("ana")
    if existing:
        first = git(team.remote, "commit-tree", "-m", "first", git(team.remote, "mktree", input=""))
        git(team.remote, "update-ref", f"refs/heads/{existing}", first)
    robot = team.member("robot", bound=False)
    robot.ox("memory", "put", "--sync", "r", env={"OX_TEAM_URL": str(team.remote)})
    ana.put("a")
    ana.sync()
    assert ana.facts() == ["a", "r"]
    assert git(team.remote, "branch", "--format=%(refname:short)") == ana.status()["branch"] == (existing or head)


def test_many_push_at_once(team):
    members = [team.member(f"m{number}") for number in range(6)]
    for member in members:
        member.put(member.name)
    assert [sync.wait() for sync in [member.spawn("sync") for member in members]] == [0] * 6
    members[0].sync()
    assert members[0].facts() == [member.name for member in members]


def test_a_refused_push_still_pulls_shows_the_reason_and_is_not_retried(team, ana, ben):
    ben.put("theirs")
    ben.sync()
    hook(team.remote, "pre-receive", "echo x >> tries; echo 'the branch is protected' >&2; exit 1")
    ana.put("mine")
    report = ana.sync(status=1)
    assert (report["outcome"], report["pulled"], report["conflicts"]) == ("failed", 1, [])
    assert "the branch is protected" in report["error"]
    assert (team.remote / "tries").read_text() == "x\n"
    assert "the branch is protected" in ana.status()["problems"][0]
    (team.remote / "hooks/pre-receive").unlink()
    ana.sync()
    assert ana.status()["problems"] == []


def test_a_remote_that_is_down_stops_neither_writes_nor_the_other_repository(team, ana):
    away = team.remote.rename(team.root / "away")
    ana.write("data/x.txt", "x\n", kind="ledger")
    ana.put("kept")
    assert [repo["outcome"] for repo in ana.ox("sync", "--json", status=1).json["repos"]] == ["failed", "synced"]
    errors = [ana.sync("--unattended", status=1)["error"] for _ in range(3)]
    assert ["Backing off" in error for error in errors] == [False, False, True]
    away.rename(team.remote)
    assert ana.sync()["pushed"] == 1
    assert ana.sync("--unattended")["outcome"] == "unchanged"


def test_the_users_git_settings_do_not_reach_the_checkout(team, ben):
    ana = team.member("ana", bound=False)
    git(ana.project, "config", "--remove-section", "user")
    hook(ana.home, "pre-push", "exit 1")
    hook(ana.home, "reference-transaction", "case $PWD in */ox/*) exit 1;; esac")
    (ana.home / "ignore").write_text("*.jsonl\n*.md\n")
    (ana.home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {ana.home}/hooks\nautocrlf = true\nexcludesFile = {ana.home}/ignore\n"
        "[commit]\ngpgSign = true\n[push]\ndefault = nothing\ngpgSign = true\n[pull]\nff = only\n"
        "[user]\nuseConfigOnly = true\n[status]\nshowUntrackedFiles = no\n[diff]\nrenames = true\n"
        "[fetch]\nprune = true\n[color]\nui = always\n[log]\nshowSignature = true\n[init]\ndefaultBranch = x\n"
    )
    ana.ox("init", "--team", team.remote)
    ben.put("b")
    ben.sync()
    ana.put("a")
    ana.write("TEAM.md", "one\r\ntwo\n")
    ana.sync()
    ben.sync()
    assert (ben.facts(), ben.read("TEAM.md")) == (["a", "b"], "one\r\ntwo\n")


def test_variables_from_a_git_hook_and_a_foreign_language_change_nothing(ana, ben):
    code = ana.project / ".git"
    before = {path: path.read_bytes() for path in code.rglob("*") if path.is_file()}
    ben.put("b")
    ben.sync()
    env = {"GIT_DIR": code, "GIT_INDEX_FILE": code / "index", "GIT_WORK_TREE": ana.project, "LANGUAGE": "de"}
    env = {name: str(value) for name, value in {**env, "GIT_OBJECT_DIRECTORY": code / "objects"}.items()}
    ana.run("memory", "put", "--sync", "a", env=env)
    assert ana.facts() == ["a", "b"]
    assert {path: path.read_bytes() for path in code.rglob("*") if path.is_file()} == before


def test_an_uncommitted_edit_is_never_stashed_into_markers(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "l\n")
    ben.sync(status=3)
    assert "<<<<<<<" not in ben.git("log", "-p", "--all")
    assert ben.git("stash", "list") == ben.git("status", "--porcelain") == ""


def test_a_new_file_in_a_folder_that_the_other_side_moved_stays_put(ana, ben):
    for name in "abc":
        ana.write(f"docs/old/{name}.md", f"{name}\n" * 20)
    ana.sync()
    ben.sync()
    shutil.move(ana.path() / "docs/old", ana.path() / "docs/new")
    ana.sync()
    ben.write("docs/old/d.md", "d\n")
    assert ben.sync()["conflicts"] == []
    assert ben.git("ls-files").split() == ["docs/new/a.md", "docs/new/b.md", "docs/new/c.md", "docs/old/d.md"]


def test_nothing_changed_writes_nothing(ana):
    ana.put("one")
    ana.sync()
    record = next(ana.path().glob("memory/.observations/*/*"))
    before = ana.git("rev-parse", "HEAD"), record.stat().st_mtime_ns
    assert ana.sync()["outcome"] == "unchanged"
    assert (ana.git("rev-parse", "HEAD"), record.stat().st_mtime_ns) == before


def test_a_refused_file_is_set_aside_so_that_the_rest_can_go(team, ana):
    hook(team.remote, "pre-receive", "read _ new _; ! git rev-list --objects $new | grep big.bin")
    for size in (10, 20):
        ana.write("data/big.bin", "x" * size)
        ana.put(f"fact {size}")
        ana.sync(status=1)
    ana.ox("doctor", "--set-aside", "data/other.bin", status=2)
    ana.ox("doctor", "--set-aside", "data/big.bin")
    assert len(git(team.remote, "ls-tree", "-r", "main").splitlines()) == len(ana.facts()) == 2
    assert [path.read_text() for path in ana.path().glob(".git/ox/set-aside/*/data/big.bin")] == ["x" * 20]
    assert ana.sync()["outcome"] == "unchanged"


def test_a_half_written_rebase_folder_stops_nothing(ana):
    (ana.path() / ".git/rebase-merge").mkdir()
    (ana.path() / ".git/rebase-merge/head-name").touch()
    ana.put("one")
    assert ana.sync()["pushed"] == 1
    assert ana.status()["problems"] == []


def test_two_first_syncs_clone_one_team_at_once(team, ana, solo):
    ana.put("one")
    ana.sync()
    solo.env["OX_TEAM_URL"] = str(team.remote)
    assert [sync.wait() for sync in [solo.spawn("sync") for _ in range(2)]] == [0, 0]
    assert solo.facts() == ["one"]
    assert [path for path in solo.path().parent.iterdir() if path.is_dir()] == [solo.path()]


def test_status_doctor_and_sync_run_together(ana, ben):
    ben.put("b")
    ben.sync()
    ana.put("a")
    running = [ana.spawn(*command.split()) for command in ("sync", "doctor --fix", "status --check", "doctor", "sync")]
    assert [(each.communicate()[0], each.returncode)[1] for each in running] == [0] * 5
    assert ana.facts() == ["a", "b"]
    assert not list(ana.path().parent.glob("*.salvaged-*"))


def test_a_required_lfs_filter_that_is_missing_is_never_run(ana, ben):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5\n"
    for member in (ana, ben):
        (member.home / ".gitconfig").write_text('[filter "lfs"]\nprocess = no-such-program\nrequired = true\n')
    ana.write(".gitattributes", "*.bin filter=lfs\n")
    ana.write("data/a.bin", pointer)
    ana.sync()
    ben.sync()
    ben.ox("doctor")
    assert ben.read("data/a.bin") == pointer


def test_links_submodules_and_dot_git_in_a_pulled_tree_lead_nowhere(team, ana):
    def tree(*rows):
        return git(team.remote, "mktree", "--missing", input="".join(f"{row}\n" for row in rows))

    outside = team.root / "outside"
    outside.mkdir()
    target = git(team.remote, "hash-object", "-w", "--stdin", input=str(outside))
    inner = tree(f"100644 blob {target}\tplanted")
    folders = (f"040000 tree {inner}\t{name}" for name in ("..", ".git", ".GIT"))
    top = tree(f"120000 blob {target}\tlink", f"160000 commit {'1' * 40}\tmodule", *folders)
    git(team.remote, "update-ref", "refs/heads/main", git(team.remote, "commit-tree", "-m", "odd", top))
    ana.sync()
    (ana.path() / "memory").symlink_to(outside)
    ana.put("one")
    ana.sync()
    assert (ana.facts(), (ana.path() / "link").is_symlink()) == (["one"], False)
    assert not list(outside.iterdir()) and not list(ana.home.rglob("planted"))
    assert "is damaged" not in ana.ox("doctor", status=3).out


@pytest.mark.parametrize(("remote", "local"), [("docs/a", "docs/a/b.md"), ("docs/Notes.md", "docs/notes.md")])
def test_names_that_cannot_stand_together_go_to_a_person(ana, ben, remote, local):
    ana.write(remote, b"\xff\0remote")
    ana.sync()
    ben.write(local, b"\xfe\0local")
    assert [each["path"] for each in ben.sync(status=3)["conflicts"]] == [local]
    assert (ben.path() / remote).read_bytes() == b"\xff\0remote"
    assert [path.read_bytes() for path in ben.path().glob(".ox/conflicts/*/local")] == [b"\xfe\0local"]


def test_loose_objects_are_packed_in_time(ana):
    for number in range(3000):
        ana.write(f"data/{number}", str(number))
    ana.git("add", "data")
    ana.sync()
    assert int(ana.git("count-objects").split()[0]) < 100


def test_a_remote_that_ox_cannot_use_is_named(team, ana, solo):
    for fact in ("one", "two"):
        ana.put(fact)
        ana.sync()
    git(team.root, "clone", "--bare", "--depth=1", f"file://{team.remote}", "cut.git")
    git(team.root, "init", "--bare", "--object-format=sha256", "long.git")
    assert "shallow" in solo.ox("init", "--team", team.root / "cut.git", status=2).err
    solo.put("one")
    assert "SHA-256" in solo.sync(status=1, env={"OX_TEAM_URL": str(team.root / "long.git")})["error"]


@pytest.mark.parametrize("date", ["2001-01-01T00:00:00Z", "2090-01-01T00:00:00Z"])
def test_no_clock_decides_what_wins_or_what_is_pulled(team, ana, ben, date):
    team.collide(ana, ben, "data/state.txt", "base\n", "remote\n", "local\n")
    ben.git("commit", "-am", "skewed", env={**os.environ, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    ben.sync()
    assert ana.sync()["warnings"] == []
    assert ana.read("data/state.txt") == "local\n"
