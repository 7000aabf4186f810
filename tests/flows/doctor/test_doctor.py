"""`ox doctor`: what it names, what `--fix` mends, and what a sync mends alone."""

import os
import re
import shutil

import pytest

from core import ids
from flows.doctor import checks
from flows.doctor.findings import Finding
from flows.sync.runner import Mode
from tests.support.team import OX, Team, git, need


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


def add_version(member, front_matter, text="Use the green cluster"):
    """Saves a memory, and replaces its version with one written by hand."""
    memory = member.ox("remember", "Use the blue cluster", "--json").json["id"]
    (first,) = member.path().glob(f"memory/notes/{memory}/*.md")
    content = f'---\nscope: team\nreplaces: ["{first.stem}"]\n{front_matter}\n---\n{text}\n'
    member.write(f"memory/notes/{memory}/{ids.new()}.md", content)
    member.sync()
    return memory


@pytest.mark.parametrize("front_matter", ["schema_version: 2", 'schema_version: "3.1"\ntags: [{name: ops}]'])
def test_a_newer_record_asks_for_an_upgrade_and_nothing_else(ana, front_matter):
    memory = add_version(ana, front_matter)
    (problem,) = ana.ox("doctor", "--fix", "--json", status=3).json["problems"]
    assert (problem["kind"], problem["fixed"]) == ("newer-format", False)
    advice = problem["message"].partition(memory)[2]
    assert "upgrade ox" in advice and not re.search("(?i)git rm|remove|delete|mend|malformed", advice)


@pytest.mark.parametrize("deleting", [False, True])
@pytest.mark.parametrize(
    ("front_matter", "text", "mend"),
    [
        ("state: molten", "Hot", ["restore"]),
        ("shown: never ever", "Hot", ["edit", "--shown", "title"]),
        ("tags: [{name: ops}]", "Hot", ["edit", "--text", "Cold"]),
        ("state: active", "##", ["edit", "--text", "Cold"]),
    ],
)
def test_each_remedy_for_an_odd_memory_works(ana, front_matter, text, mend, deleting):
    memory = add_version(ana, front_matter, text)
    (problem,) = ana.ox("doctor", "--json", status=3).json["problems"]
    command, *flags = ["delete", "--yes"] if deleting else mend
    assert problem["kind"] == "malformed" and f"`ox memory {command} {memory}`" in problem["message"]
    ana.ox("memory", command, memory, *flags)
    assert kinds(ana, status=0) == []


@pytest.mark.parametrize(
    ("kind", "path", "fields"),
    [
        ("team", "memory/.observations/2026-03-04/a.jsonl", '{"headline": "x", "project": ["x"]}'),
        ("team", "discussions/2026-03-04-a/metadata.json", '{"title": "x", "participants": [1]}'),
        ("ledger", "data/plans/2026-03-04-a/meta.json", '{"topic": "x", "authors": [{}]}'),
        ("ledger", "data/murmurs/a.json", '{"content": "x", "timestamp": "2026-03-04", "metadata": {"files": 1}}'),
    ],
)
def test_a_field_of_the_wrong_type_is_named(ana, kind, path, fields):
    ana.write(path, fields, kind)
    ana.sync()
    assert path in ana.ox("doctor", status=3).out


def test_a_failure_that_changes_its_wording_is_still_one_problem(solo, tmp_path):
    messages = iter(["It is damaged in one way. Fix it.", "It is damaged in another way. Fix it."])

    def check():
        yield Finding("test", next(messages), mend=lambda: "Mended it.", subject=tmp_path)

    with solo.machine():
        found = checks.run(False, checks.Options(fix=True), Mode(), [("test", check)])
    results = [(each.message, each.fixed) for each in found if each.kind == "test"]
    assert results == [("It is damaged in another way. Fix it.", False)]


def replace_with_file(folder):
    shutil.rmtree(folder)
    folder.write_text("not a folder")


def replace_with_dead_link(folder):
    shutil.rmtree(folder)
    folder.symlink_to(folder.with_name("no") / "such")


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & ~0o222)


@pytest.mark.parametrize("damage", [replace_with_file, replace_with_dead_link, make_read_only])
def test_a_cache_that_cannot_be_written_is_advice_and_stops_nothing(team, ana, ben, damage):
    command = OX
    if os.getuid() == 0 and damage is make_read_only:
        setpriv = need("setpriv", "root ignores file modes without it")
        command = [setpriv, "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", *OX]
    ana.put("The kiln needs an hour")
    ana.sync()
    damage(ana.home / ".cache/ox")
    ana.put("The glaze needs a day")
    for arguments in (["init"], ["sync"], ["sync", "--unattended"], ["status", "--check"], ["doctor", "--discard"]):
        ana.run(*arguments, command=command)
    report = ana.run("doctor", "--json", command=command).json
    assert (report["problems"], [each["kind"] for each in report["advice"]]) == ([], ["cache", "timer"])
    assert str(ana.home / ".cache/ox") in report["advice"][0]["message"]
    ben.sync()
    assert ben.facts() == ["The glaze needs a day", "The kiln needs an hour"]


def test_set_aside_tries_a_path_from_the_projects_root(ana):
    ana.write("data/big.bin", "big")
    ana.git("add", ".")
    ana.git("commit", "-m", "big")
    (ana.project / "src").mkdir()
    ana.ox("doctor", "--set-aside", os.path.relpath(ana.path() / "data", ana.project), cwd=ana.project / "src")
    assert ana.git("ls-files", "data") == ""


def test_unpushed_work_that_no_project_uses_is_named(team, ana):
    ana.put("forgotten")
    ana.ox("leave")
    assert kinds(ana) == ["unused"]
    ana.ox("init", "--team", team.remote)
    ana.sync()
    assert kinds(ana, status=0) == []
