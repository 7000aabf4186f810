import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest
from ruamel.yaml import YAML

from cli import output
from core import front_matter
from core.workspace import workspace
from flows.imports import source
from teamctx.memories import editor as editing
from teamctx.memories import lookup
from teamctx.memories.model import Fields
from tests.cli.commands.test_memory import exchange, listed, remember, show
from tests.support.team import ROOT, git

FIXTURES = ROOT / "fixtures/imports"
SECRET = "ghp_" + "q7Rw2Lx9Tb4Nc8Vz1Km6Hd3Jf5Gs0Pa2Ye7U"


def take(member, path, *flags, **options):
    return member.ox("memory", "import", path, "--json", *flags, **options).json


def held(member):
    with member.machine():
        return {each.memory.now.heading: each.memory for each in lookup.every(workspace.current())}


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(content)
    return path


def contents(path):
    return {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}


def reasons(report, key="skipped"):
    return {each["source"]: each["reason"] for each in report[key]}


def shared_history(member):
    return member.git("log", "--all", "--patch")


@pytest.fixture
def wadachi(tmp_path):
    """Its rows are only in the write-ahead log, as while wadachi runs."""
    store = shutil.copytree(FIXTURES / "wadachi", tmp_path / "brain")
    (tmp_path / "outside.md").write_text("Not in the store.")
    with closing(sqlite3.connect(store / "brain.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL;" + (FIXTURES / "wadachi.sql").read_text())
        yield store


def ulid(number):
    return f"01KJ{number:022}"


def memorise(path, *versions):
    for number, older, text, more in versions:
        values = {"id": ulid(number), "scope": "repo", "repoKey": "example.com/acme/orchard", "type": "howto"}
        values |= {"subject": text, "supersedes": ulid(older) if older else "null", "until": "null"}
        values |= {"created": f"2026-02-{number:02}T09:00:00.000Z", **more}
        rows = "".join(f"{key}: {value}\n" for key, value in values.items())
        home = "global" if values["scope"] == "global" else f"repos/{values['repoKey']}"
        folder(path, {f"{home}/{ulid(number)}.md": f"---\n{rows}---\n{text}.\n"})
    return path


def test_wadachi_brings_history_status_links_and_decisions(ana, wadachi):
    before, commits = contents(wadachi), int(ana.git("rev-list", "--count", "--all"))
    report, found = take(ana, wadachi), held(ana)
    timer, index, decision = found['Timer: "dawn" mode'], found["Index"], found["Water by soil probe"]
    assert report["imported"] == 4 and set(reasons(report)) == {"projects/orchard/lost.md", "../outside.md"}
    assert [(each.fields.text, each.at[:10]) for each in timer.versions] == [
        ("Water for 20 minutes.", "2026-02-12"),
        ("Water for 40 minutes.\n\n---\n\nMeasured in July.", "2026-02-13"),
    ]
    assert (timer.now.state, timer.now.successor, timer.now.expires) == ("stale", index.id, "2031-05-01")
    assert index.now.text == (
        f"Probes replace [[{timer.id}]], as [[{decision.id}]] says. "
        f"See memory [[{timer.id}|#2]], [[{timer.id}|the timer]] and [[#3]]."
    )
    assert (decision.now.rationale, decision.now.alternatives) == ("Timers flood the low rows.", "A rain gauge.")
    assert (found["Metric"].now.scope, found["Metric"].now.tags) == ("personal", ("units", "later"))
    assert "[[#3]]" in str(report["not_carried"]) and "confidence" in str(report["not_carried"])
    assert "HUSH" not in shared_history(ana) and contents(wadachi) == before
    assert int(ana.git("rev-list", "--count", "--all")) == commits + 1


def test_wadachi_without_its_database(ana):
    assert take(ana, FIXTURES / "wadachi")["imported"] == 3
    assert {each.now.tags for each in held(ana).values()} == {("units",), ("water", "timer"), ("soil", "probes")}


def test_an_archive_is_read_without_unpacking_or_following_links(ana, wadachi, tmp_path, monkeypatch):
    (wadachi / "global/link.md").symlink_to(tmp_path / "outside.md")
    with tarfile.open(archive := tmp_path / "export.tar.gz", "w:gz") as tar:
        tar.add(wadachi, "brain")
        tar.add(tmp_path / "outside.md", "brain/global/../../../escaped.md")
    report = take(ana, archive)
    assert report["imported"] == 4 and "link" in reasons(report)["global/link.md"]
    assert take(ana, wadachi)["imported"] == 0 and "Not in the store" not in str(held(ana))
    (tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:-200])
    assert "not a whole" in ana.ox("memory", "import", tmp_path / "cut.tar.gz", status=2).err
    monkeypatch.setattr(source, "LARGEST", 20_000)
    assert "unpacks to more" in ana.ox("memory", "import", archive, status=2).err


def test_memorise_chains_with_a_secret_a_loop_and_a_gap(ana, tmp_path):
    cited = {"citations": "\n  - path: pump.py\n    lines: 3-4\n    commit: 1234e56", "pinned": "true"}
    store = memorise(
        tmp_path / "store",
        (1, 0, "HUSH mine", {"scope": "global", "repoKey": "null"}),
        (2, 1, "Second", {}),
        (3, 2, f"Use {SECRET}", {}),
        (4, 3, "no", {**cited, "source": "\n  by: auto\n  provider: codex\n  branch: null"}),
        (5, 6, "Loop one", {}),
        (6, 5, "Loop two", {"status": "retired"}),
        (8, 7, "After a gap", {}),
        (9, 0, "Sound", {}),
        (10, 9, "Broken", {"pinned": "perhaps"}),
    )
    report, found = take(ana, store), held(ana)
    assert set(found) == {"no", "Loop two", "After a gap"} and len(report["skipped"]) == 3
    assert [each.fields.title for each in found["no"].versions] == ["Second", "no"] and len(found["no"].heads) == 1
    now = found["no"].now
    assert (now.pinned, now.unreviewed, found["no"].heads[0].agent) == (True, True, "codex")
    assert (str(now.citations[0]), now.citations[0].commit) == ("pump.py:3-4", "1234e56")
    assert found["Loop two"].now.state == "retired" and "missing" in str(report["not_carried"])
    assert not any(each in shared_history(ana) + json.dumps(report) for each in (SECRET, "HUSH"))


def test_later_versions_follow_until_someone_changes_the_memory_in_ox(ana, tmp_path):
    take(ana, store := memorise(tmp_path / "store", (1, 0, "One", {})))
    assert take(ana, memorise(store, (2, 1, "Two", {})))["updated"] == 1
    ana.ox("memory", "retire", held(ana)["Two"].id)
    assert "differs" in str(take(ana, memorise(store, (3, 2, "Three", {})))["skipped"])
    assert held(ana)["Two"].now.state == "retired"


def test_memorise_exports_and_lists(ana, tmp_path):
    assert take(ana, FIXTURES / "memorise.json")["imported"] == 2
    assert take(ana, FIXTURES / "list.md")["imported"] == 2  # its first line is the export's first fact
    found = held(ana)
    assert (found["no"].now.enabled, found["no"].now.shown, found["no"].now.expires) == (False, "search", "2026-03-31")
    assert found["Pump: prime it"].now.paths == ("pump/**",)
    assert found["Pears ripen off the tree."].now.text.endswith("\n- Pick them hard.")
    assert found["The gate code changes each season."].edited == "2026-02-20T00:00:00Z"
    files = {
        "a.md": "# Memorise export: global\n\nHUSH one\n",
        "b.json": '{"memorise": 1, "repoKey": null, "facts": [{"body": "HUSH two"}]}',
        "c.json": json.dumps([{"body": SECRET}, 7, {"body": "Bare."}]),
    }
    exports = folder(tmp_path / "exports", files)
    assert take(ana, exports)["imported"] == 0
    assert [(it["imported"], it["personal"]) for it in (take(ana, exports / each) for each in files)] == [
        (1, 1), (1, 1), (1, 0)
    ]  # fmt: skip


@pytest.mark.parametrize("inside", ["", "-srv-orchard/memory/MEMORY.md", "-srv-orchard/memory/background.md"])
def test_what_claude_knows_of_a_person_stays_private(ana, inside):
    assert take(ana, FIXTURES / "claude" / inside)["imported"] == (1 if inside else 4)
    assert "HUSH" not in shared_history(ana)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_claude_reads_alike_however_it_was_saved(ana, tmp_path, encoding):
    copy = shutil.copytree(FIXTURES / "claude/-srv-orchard/memory", tmp_path / "moved")
    for file in copy.iterdir():
        file.write_text(
            file.read_text().replace("2026-02-17T06:30:00.000Z", "17 Feb 2026 6:30"), encoding, None, "\r\n"
        )
    report, found = take(ana, copy), held(ana)
    frost, private = found["Frost alarm"], found["HUSH background"]
    assert set(reasons(report)) == {"MEMORY.md:5", "MEMORY.md:7"} and private.now.scope == "personal"
    assert frost.now.text.startswith("When the alarm goes off\n") and frost.edited == "2026-02-17T06:30:00Z"
    assert found["Valve order"].now.text.endswith(f"[[{frost.id}|frost]] and [[{private.id}]], but not `[[frost]]`.")
    assert take(ana, FIXTURES / "claude")["imported"] == 0


@pytest.mark.parametrize(
    "head", ["Type: 'User' # me\n---", "metadata: {type: user}\n---", "a: b\n\nodd line\ntype: user\n---", "type: user"]
)
def test_no_fault_in_front_matter_makes_a_note_public(head):
    assert front_matter.parse(f"---\n{head}\n\nText").private


def test_the_user_chooses_among_projects(ana, tmp_path, monkeypatch):
    root = folder(tmp_path / "projects", {"-srv-hive/memory/a.md": "Bees.", "-srv-pond/memory/a.md": "Carp."})
    assert "-srv-hive, -srv-pond" in ana.ox("memory", "import", root, status=2).err
    ana.ox("memory", "import", root, "--project", "barn", status=2)
    assert list(reasons(take(ana, root, "--project", "hive"))) == ["-srv-pond"]
    monkeypatch.setattr(output, "has_terminal", lambda: True)
    assert take(ana, root, stdin="2\n")["imported"] == 1  # the same file name, and another memory


def test_a_dry_run_changes_nothing(solo, wadachi):
    before = contents(solo.home)
    assert take(solo, wadachi, "--dry-run")["imported"] == 4
    assert contents(solo.home) == before


def test_teammates_import_at_once_and_nothing_doubles_or_revives(team, ana, ben, wadachi, tmp_path):
    moved = shutil.copytree(wadachi, tmp_path / "elsewhere")
    take(ana, wadachi), take(ben, moved)
    assert all(each.sync()["conflicts"] == [] for each in (ana, ben, ana))
    assert len(git(team.remote, "ls-tree", "-r", "--name-only", "main", "memory/notes").split()) == 4
    found = held(ana)
    ana.ox("memory", "edit", found["Index"].id, "--text", "Reworded.")
    ana.ox("memory", "delete", found["Water by soil probe"].id, "--yes")
    ana.sync(), ben.sync()
    before = held(ben)
    assert take(ben, moved)["imported"] == 0 and held(ben) == before


def test_json_is_a_lossless_round_trip(ana, solo, wadachi, tmp_path):
    take(ana, wadachi)
    (ana.project / "pump.py").write_text("rate = 4\n")
    with ana.machine():
        editor = editing.Editor(workspace.current(), agent="codex")
        first = editor.create(Fields("Forked", citations=editor.cite(["pump.py:1"]), pinned=True, extra={"new": [1]}))
        editor.change(first, text="Left"), editor.change(first, text="Right")
        editor.delete(editor.create(Fields("Noise")))
        editor.change(editor.create(Fields("HUSH draft", scope="personal")), scope="team", text="Published")
    file = tmp_path / "out.json"
    assert "personal" in ana.ox("memory", "export", file).err
    assert "--force" in ana.ox("memory", "export", file, status=2).err
    assert take(solo, file)["skipped"] == [] and take(solo, file)["imported"] == 0
    solo.ox("memory", "export", tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == file.read_text() and "HUSH" not in shared_history(solo)
    ana.ox("memory", "export", file, "--force", "--scope", "project", "--scope", "team")
    assert "HUSH" not in file.read_text()


def test_markdown_has_safe_names_and_working_links_and_imports_again(ana, solo, tmp_path):
    with ana.machine():
        editor = editing.Editor(workspace.current())
        titles = ("CON", "../a/b", "Same", "same", "?!", "樹" * 150)
        made = [editor.create(Fields(f"Text {n}", title)).memory.id for n, title in enumerate(titles)]
        editor.create(Fields(" ".join(f"[[{each[-8:]}]]" for each in made), "Hub"))
    ana.ox("memory", "export", "--format", "markdown", vault := tmp_path / "vault")
    notes = {each.stem: YAML(typ="safe").load(each.read_text().split("---\n")[1]) for each in vault.iterdir()}
    assert len(notes) == 7 and "con" not in notes
    linked = Fields((vault / "hub.md").read_text()).links
    assert [notes[each]["ox_id"] for each in linked] == made
    assert (take(ana, vault)["imported"], take(solo, vault)["imported"]) == (0, 7)
    with solo.machine():
        assert [each.id for each in lookup.links(workspace.current(), held(solo)["Hub"]).values()] == made


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.json", '{"ox_memories": 2, "memories": []}', "newer ox"),
        ("a.md", "", "no memories"),
        ("store/brain.db", "damaged" * 99, "cannot be read"),
    ],
    ids=range(5),
)
def test_a_bad_source_is_refused_with_its_cause(solo, tmp_path, name, content, said):
    path = folder(tmp_path / "bad", {name: content}) / name.partition("/")[0]
    assert said in solo.ox("memory", "import", path, status=2).err


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_another_project_of_the_team_gets_its_own_copies(team, ana, tmp_path, form):
    other = team.member("cyd", origin="git@example.com:acme/other.git")
    new = remember(ana, "Push jobs")
    old = remember(ana, f"Poll for jobs, until [[{new}]]", "--title", "Polling")
    ana.ox("memory", "stale", old, "--successor", new)
    exchange(ana, other)
    ana.ox("memory", "export", "--format", form, tmp_path / "out")
    assert [take(other, tmp_path / "out")["imported"] for _ in range(2)] == [2, 0]
    (copy,), stale = listed(other), show(other, "polling")
    assert (stale["successor"], stale["links"][0]["id"]) == (copy, copy) and copy != new
    exchange(ana, other)
    assert listed(ana) == [new]


def test_an_export_to_share_does_not_sit_on_personal_notes(solo, tmp_path):
    remember(solo, "Away in May", "--global")
    export = ("memory", "export", "--format", "markdown", "--force", tmp_path / "vault")
    solo.ox(*export)
    solo.ox(*export)
    solo.ox(*export, "--scope", "project", status=2)
