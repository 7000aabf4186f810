import json
import subprocess

import pytest

from tests.support.team import git, need

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12\n"
TEN = "".join(f"{number}\n" for number in range(10))


def test_records_travel_both_ways_and_keep_their_author(ana, ben):
    ana.put("from ana")
    ben.put("from ben")
    before = ben.git("log", "-1", "--format=%an %ae %ad %B")
    assert ana.sync()["pushed"] == 1
    report = ben.sync()
    assert (report["outcome"], report["pulled"], report["pushed"]) == ("synced", 1, 1)
    ana.sync()
    assert ana.facts() == ben.facts() == ["from ana", "from ben"]
    assert ana.git("log", "-1", "--format=%an %ae %ad %B") == before
    assert ana.git("status", "--porcelain") == ben.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("kind", "path", "base", "remote", "local", "tier", "result"),
    [
        ("team", "MEMORY.md", TEN, "r\n" + TEN, TEN + "l\n", "clean", "r\n" + TEN + "l\n"),
        ("team", "AGENTS.md", "a\n", "a\nr\n", "a\nl\n", "union", "a\nr\nl\n"),
        ("team", "x.jsonl", "1\n", "1\n2\n", "1\n3\n", "union", "1\n2\n3\n"),
        ("team", "data/x.txt", "a\n", "r\n", "l\n", "theirs", "l\n"),
        ("team", "data/x.bin", "\0a", "\0r", "\0l", "theirs", "\0l"),
        ("ledger", "sessions/s/summary.md", "a\n", "r\n", "l\n", "theirs", "l\n"),
        ("ledger", "data/x.txt", "a\n", "r\n", None, "theirs", "r\n"),
        ("ledger", "data/x.txt", "a\n", None, "l\n", "theirs", "l\n"),
        ("ledger", "sessions/s/raw.jsonl", None, POINTER, "{}\n", "pointer", POINTER),
        ("ledger", "sessions/s/raw.jsonl", None, "{}\n", POINTER, "pointer", POINTER),
        ("ledger", "sessions/s/raw.txt", None, POINTER[:80], "text\n", "theirs", "text\n"),
    ],
)
def test_tiers(team, ana, ben, kind, path, base, remote, local, tier, result):
    team.collide(ana, ben, path, base, remote, local, kind)
    assert [(each["path"], each["tier"]) for each in ben.sync(kind=kind)["resolved"]] == [(path, tier)]
    ana.sync()
    assert ana.read(path, kind) == ben.read(path, kind) == result
    (logged,) = ana.ox("conflicts", "log", "--json").json["resolutions"]
    assert (logged["path"], logged["tier"]) == (path, tier)
    assert logged["lost_content"] == {"remote": remote, "local": local, None: None}[logged["lost"]]
    assert bool(logged["lost"]) == (tier in ("theirs", "pointer"))


@pytest.mark.parametrize(
    ("kind", "path", "base", "remote", "local"),
    [
        ("team", "MEMORY.md", "a\n", "r\n", "l\n"),
        ("team", "AGENTS.md", "use 2\n", "use 3\n", "use 4\n"),
        ("team", "sessions/x.md", "a\n", "r\n", "l\n"),
        ("team", "docs/x.png", "\0a", "\0r", "\0l"),
        ("team", "docs/x.md", "a\n", "r\n", None),
        ("ledger", "data/plans/p/plan.md", "a\n", "r\n", "l\n"),
    ],
)
def test_the_rest_is_parked_and_blocks_nothing(team, ana, ben, kind, path, base, remote, local):
    team.collide(ana, ben, path, base, remote, local, kind)
    ben.put("still goes out")
    report = ben.sync(status=3, kind=kind)
    assert (report["outcome"], [each["path"] for each in report["conflicts"]]) == ("parked", [path])
    ana.sync()
    assert ana.read(path, kind) == ben.read(path, kind) == remote
    assert ana.facts() == ["still goes out"]
    assert ana.ox("conflicts", "show", path, "--json").json["versions"] == {
        "base": base,
        "remote": remote,
        "local": local,
    }
    assert ben.sync(kind=kind)["outcome"] == "unchanged"


def test_a_union_that_would_break_json_does_not_land(team, ana, ben):
    ana.write(".gitattributes", "*.json merge=union\n")
    team.collide(ana, ben, "x.json", '{\n"a": 1\n}\n', '{\n"a": 2\n}\n', '{\n"a": 3\n}\n')
    ben.sync(status=3)
    assert json.loads(ben.read("x.json")) == {"a": 2}
    assert "does not parse" in ben.ox("conflicts", "show", "x.json", "--json").json["refusals"]["union"]


def test_rules_are_read_from_the_remote_side(team, ana, ben):
    team.collide(ana, ben, "notes/x.txt", "a\n", "r\n", "l\n")
    ben.write(".sageox/sync.manifest", "version 1\nresolve auto notes/\n")
    assert ben.sync(status=3)["outcome"] == "parked"
    team.collide(ben, ana, "notes/y.txt", "a\n", "r\n", "l\n")
    assert ana.sync()["resolved"][0]["tier"] == "theirs"


def test_several_commits_on_one_file_make_one_conflict(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "l1\n")
    for number in (2, 3, 4):
        ben.git("commit", "-qam", f"edit {number}")
        ben.write("MEMORY.md", f"l{number}\n")
    assert len(ben.sync(status=3)["conflicts"]) == 1
    assert ben.ox("conflicts", "show", "MEMORY.md", "--json").json["versions"]["local"] == "l4\n"


def test_a_local_merge_commit_replays(ana, ben):
    ben.put("first")
    ben.sync()
    ben.git("checkout", "-qb", "side")
    ben.write("side.md", "side\n")
    ben.git("add", ".")
    ben.git("commit", "-qm", "side")
    ben.git("checkout", "-q", "main")
    ben.put("second")
    ben.git("merge", "-q", "--no-commit", "side")
    ben.write("only-in-the-merge.md", "x\n")
    ben.git("add", ".")
    ben.git("commit", "-qm", "merge")
    ana.put("third")
    ana.sync()
    ben.sync()
    ana.sync()
    assert ana.facts() == ["first", "second", "third"]
    assert (ana.read("side.md"), ana.read("only-in-the-merge.md")) == ("side\n", "x\n")


@pytest.mark.parametrize("name", ['a "b" \\c.md', "new\nline.md", "ünï cödé.md", ":(glob)*.md", "-rf"])
def test_any_file_name_replays(team, ana, ben, name):
    team.collide(ana, ben, name, TEN, "r\n" + TEN, TEN + "l\n")
    ben.sync()
    ana.sync()
    assert ana.read(name) == "r\n" + TEN + "l\n"


def test_hand_edits_are_committed_held_back_or_undone(team, ana):
    ana.put("kept")
    ana.write("TEAM.md", "us\n")
    ana.sync()
    next(ana.path().glob("memory/.observations/*/*")).unlink()
    ana.write("good.md", "Title\n=======\n")
    ana.write(".good.md.swp", "litter")
    ana.write("marked.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n")
    ana.write("leak.md", "ghp_" + "aB3dE6gH9" * 4)
    assert {each["path"] for each in ana.sync()["held_back"]} == {".good.md.swp", "marked.md", "leak.md"}
    assert git(team.remote, "ls-tree", "--name-only", "main").split() == ["TEAM.md", "good.md", "memory"]
    assert ana.facts() == ["kept"]
    assert len(ana.status()["problems"]) == 3
    for name in ("marked.md", "leak.md"):
        (ana.path() / name).unlink()
    ana.ox("status", "--check")


def test_a_held_back_edit_is_rescued_when_upstream_changes_the_file(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "<<<<<<< mine\n")
    ben.sync()
    assert ben.read("MEMORY.md") == "r\n"
    (copy,) = ben.path().glob(".git/ox/rescued/*/MEMORY.md")
    assert copy.read_text() == "<<<<<<< mine\n"
    assert str(copy) in ben.status()["problems"][0]
    copy.unlink()
    assert ben.status()["problems"] == []


def test_forty_puts_during_syncs_are_all_kept(ana, ben):
    ben.put("from ben")
    ben.sync()
    puts = [ana.spawn("memory", "put", f"fact {number:02}") for number in range(40)]
    while any(put.poll() is None for put in puts):
        ben.put("from ben")
        ben.sync()
        ana.run("sync")
    assert [put.wait() for put in puts] == [0] * 40
    ana.sync()
    ben.sync()
    assert [fact for fact in ben.facts() if fact != "from ben"] == [f"fact {number:02}" for number in range(40)]
    assert ana.facts() == ben.facts()


def test_commits_are_signed_when_ox_is_told_to(team, ana, ben):
    subprocess.run([need("ssh-keygen", "it makes the key"), "-qN", "", "-f", ana.home / "key", "-t", "ed25519"])
    (ana.home / ".gitconfig").write_text(f"[gpg]\nformat = ssh\n[user]\nsigningKey = {ana.home}/key\n")
    ana.ox("config", "set", "commit.sign", "true")
    ben.put("unsigned")
    ben.sync()
    ana.put("signed")
    ana.sync()
    assert "gpgsig" in git(team.remote, "cat-file", "commit", "main")
    assert git(team.remote, "log", "--format=%an", "main").split() == ["Ana", "Ben"]
    assert ana.sync()["outcome"] == "unchanged"


@pytest.mark.parametrize("text", ["password=" + "hunter2hunter2\n", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"])
def test_a_hand_commit_cannot_publish_what_a_hand_edit_could_not(team, ana, text):
    ana.write("bad.md", text)
    ana.write("good.md", "fine\n")
    ana.git("add", "-A")
    ana.git("commit", "-m", "by hand")
    ana.put("later")
    assert [each["path"] for each in ana.sync()["held_back"]] == ["bad.md"]
    pushed = git(team.remote, "log", "--name-only", "--format=")
    assert "good.md" in pushed and ".observations" in pushed and "bad.md" not in pushed
    assert next(ana.path().glob(".git/ox/rescued/*/bad.md")).read_text() == text


@pytest.mark.parametrize("kept", [slice(0, 1), slice(0, 3, 2)])
def test_a_record_that_lost_lines_is_put_back(ana, kept):
    ana.ox("memory", "put", '[{"content": "a"}, {"content": "b"}]')
    record = next(ana.path().glob("memory/.observations/*/*"))
    record.write_bytes(b"".join(record.read_bytes().splitlines(keepends=True)[kept]))
    ana.sync()
    assert ana.facts() == ["a", "b"]


def test_a_manifest_rule_that_does_nothing_is_reported(ana):
    ana.write(".sageox/sync.manifest", "version 1\nresolve none data/ # contracts\nresolve auto memory/\n")
    ana.sync()
    comment, protected = ana.status()["problems"]
    assert "line 2 has a comment" in comment and "protected path" in protected
