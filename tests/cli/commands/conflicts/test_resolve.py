import json
import re

import pytest

from core import formats
from core.repo.snapshot import Snapshot
from core.workspace import workspace
from merge import conflicts
from tests.support.team import git

MIDDLE = "".join(f"{number}\n" for number in range(6))


def page(top, clash, bottom, later=""):
    return f"{top}\n{MIDDLE}{clash}\n{later}{MIDDLE}{bottom}\n"


@pytest.fixture
def collided(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", page("t", "old", "b"), page("T", "remote", "b"), page("t", "local", "B"))


@pytest.fixture
def parked(collided, ana, ben):
    ben.sync(status=3)
    ana.sync()
    return ana.conflicts()[0]["id"]


def test_show_names_the_authors_the_clash_and_the_reasons(ana, parked):
    shown = ana.ox("conflicts", "show", parked[-8:]).out
    assert re.search(r"both:\s+\| old\s+Ana \(remote\), 20.*\s+\| remote\s+Ben \(local\), 20.*\s+\| local\n", shown)
    assert "Today: as in Ana's version." in shown and "not a union path" in shown
    assert shown.index("Ben's other changes") < shown.index("+ B")
    assert "MEMORY.md, parked just now" in ana.ox("status", "--check", status=3).out


@pytest.mark.parametrize(("take", "clash"), [("local", "local"), ("remote", "remote"), ("both", "remote\nlocal")])
def test_a_side_wins_the_clash_only_and_later_edits_survive(ana, ben, parked, take, clash):
    ana.write("MEMORY.md", page("T", "remote", "b", later="later\n"))
    ana.ox("conflicts", "resolve", parked, "--take", take)
    ana.sync()
    ben.sync()
    assert ben.read("MEMORY.md") == page("T", clash, "B", later="later\n")
    assert ben.conflicts() == []
    ben.ox("status", "--check")
    assert "Ana resolved" in ben.ox("conflicts", "resolve", parked, "--take", "local", status=2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_resolving_with_a_file(ana, parked, encoding):
    (ana.home / "f").write_bytes(page("T", "agreed", "B").replace("\n", "\r\n").encode(encoding))
    ana.ox("conflicts", "resolve", parked, "--file", ana.home / "f")
    assert ana.read("MEMORY.md") == page("T", "agreed", "B")


def test_resolving_from_a_pipe_that_is_not_empty(ana, parked):
    resolve = ("conflicts", "resolve", parked, "--file", "-")
    assert "empty" in ana.ox(*resolve, status=2).err
    ana.ox(*resolve, stdin=page("T", "agreed", "B"))
    assert ana.read("MEMORY.md") == page("T", "agreed", "B")
    assert ana.ox("conflicts", "list").out == ""


@pytest.mark.parametrize(
    ("content", "why"), [("a\n=======\nb\n>>>>>>> local\n", "conflict marker"), ("ghp_" + "aB3dE6gH9" * 4, "secret")]
)
def test_a_resolution_passes_the_checks(ana, parked, content, why):
    (ana.home / "f").write_text(content)
    assert why in ana.ox("conflicts", "resolve", parked, "--file", ana.home / "f", status=2).err
    assert len(ana.conflicts()) == 1


def test_resolving_in_the_editor_starts_from_todays_file(ana, parked):
    ana.write("MEMORY.md", page("T", "again", "b"))
    assert "--edit" in ana.ox("conflicts", "resolve", parked, "--take", "local", status=3).err
    assert "marker" in ana.ox("conflicts", "resolve", parked, "--edit", env={"EDITOR": "true"}, status=2).err
    ana.ox("conflicts", "resolve", parked, "--edit", env={"EDITOR": "sed -i -E '/^([<|=>]{7}|old)/d'"})
    assert ana.read("MEMORY.md") == page("T", "again\nlocal", "B")


def test_no_park_changes_nothing_until_a_verdict_is_stored(team, collided, ana, ben):
    ben.put("waits too")
    tip = git(team.remote, "rev-parse", "main")
    first = ben.sync("--no-park", status=3)
    assert (first["outcome"], first["pushed"]) == ("aborted", 0)
    assert ben.sync("--no-park", status=3)["conflicts"] == first["conflicts"]
    assert (ben.read("MEMORY.md"), git(team.remote, "rev-parse", "main")) == (page("t", "local", "B"), tip)
    assert (ben.status()["conflicts"], ben.status()["behind"]) == (1, 1)

    ben.ox("conflicts", "resolve", first["conflicts"][0]["id"], "--take", "remote")
    ana.write("MEMORY.md", page("T", "remote", "b", later="later\n"))
    ana.sync()
    assert ben.sync("--no-park")["resolved"][0]["tier"] == "person"
    ana.sync()
    assert (ana.read("MEMORY.md"), ana.facts()) == (page("T", "remote", "B", later="later\n"), ["waits too"])
    assert ana.ox("conflicts", "log", "--json").json["resolutions"][0]["lost_content"] == page("t", "local", "B")
    ben.ox("status", "--check")


def test_the_setting_turns_parking_off(collided, ben):
    ben.ox("config", "set", "sync.park", "false")
    assert ben.sync(status=3)["outcome"] == "aborted"


def test_log_prints_the_version_that_lost(team, ana, ben):
    team.collide(ana, ben, "data/x.txt", "a\n", "remote \x1b[2J\n", "local\n")
    ben.sync()
    assert "- remote \\x1b[2J" in ben.ox("conflicts", "log").out
    identifier = ben.ox("conflicts", "log", "--json").json["resolutions"][0]["id"]
    assert ben.ox("conflicts", "log", identifier).out == "remote \x1b[2J\n"


@pytest.mark.parametrize("arguments", [("show", "nope"), ("resolve", "nope"), ("resolve", "nope", "--take", "local")])
def test_mistakes_name_the_way_out(solo, arguments):
    assert "hint:" in solo.ox("conflicts", *arguments, status=2).err


@pytest.mark.parametrize(("content", "why"), [(b"", "empty"), (b"caf\xe9\n", "UTF-8")])
def test_a_file_that_is_plainly_no_resolution_is_refused(team, ana, ben, content, why):
    team.collide(ana, ben, "MEMORY.md", "a\n", "r\n", "l\n")
    ben.sync(status=3)
    (ben.home / "f").write_bytes(content)
    assert why in ben.ox("conflicts", "resolve", "MEMORY.md", "--file", ben.home / "f", status=2).err


def test_a_file_written_from_todays_version(team, ana, ben):
    team.collide(ana, ben, "MEMORY.md", "retry 3\n", "retry 4\n", "retry 5\n")
    ben.sync(status=3)
    ben.write("MEMORY.md", "retry 4 times\n")
    (ben.home / "f").write_text("retry 5 times\n")
    ben.ox("conflicts", "resolve", "MEMORY.md", "--file", ben.home / "f", status=3)
    ben.ox("conflicts", "resolve", "MEMORY.md", "--file", ben.home / "f", "--from-current")
    assert ben.read("MEMORY.md") == "retry 5 times\n"


def test_files_are_found_from_the_current_folder_and_then_from_the_root(ana, parked):
    sub = ana.project / "sub"
    sub.mkdir()
    for path, text in {"base": "a\n", "remote": "hidden\n", "sub/remote": "near\n", "local": "a\n"}.items():
        (ana.project / path).write_text(text)
    assert ana.ox("merge-file", "base", "remote", "local", "--path", "x.txt", cwd=sub).out == "near\n"

    (ana.project / "agreed.md").write_text(page("T", "agreed", "B"))
    assert "nowhere.md does not exist" in ana.ox("conflicts", "resolve", parked, "--file", "nowhere.md", status=2).err
    ana.ox("conflicts", "resolve", parked, "--file", "agreed.md", cwd=sub)
    assert ana.read("MEMORY.md") == page("T", "agreed", "B")


def commit_by_hand(member, path, fields):
    member.write(path, json.dumps(fields))
    member.git("add", path)
    member.git("commit", "-m", "By hand")


def malformed(member):
    with member.machine():
        return list(conflicts.malformed(Snapshot.of(workspace.current().checkout("team"))))


RESOLUTION = {"by": "Cy", "at": "", "how": "local", "chosen": None, "onto": None, "result": None, "replaces": []}


@pytest.mark.parametrize("same_fields", [True, False])
@pytest.mark.parametrize("file", ["conflict.json", "resolution-1.json"])
def test_a_newer_record_says_upgrade_and_cannot_be_resolved(ana, parked, file, same_fields):
    path = f"{conflicts.FOLDER}/{parked}/{file}"
    fields = json.loads(ana.read(path)) if file == "conflict.json" else RESOLUTION
    commit_by_hand(ana, path, (fields if same_fields else {}) | {"schema_version": 2})
    assert [each["reason"] for each in ana.conflicts()] == [formats.NEWER]
    assert "upgrade ox" in ana.ox("conflicts", "show", parked).out
    assert "upgrade ox" in ana.ox("conflicts", "resolve", parked, "--take", "local", status=2).err
    assert ana.read("MEMORY.md") == page("T", "remote", "b")
    assert malformed(ana) == [f"{path}: {formats.NEWER}"]


@pytest.mark.parametrize("odd", [{"refusals": []}, {"remote": 7}])
def test_a_malformed_record_is_left_out_of_the_list_but_shown_and_named(ana, parked, odd):
    folder = f"{conflicts.FOLDER}/{parked}"
    commit_by_hand(ana, f"{folder}/conflict.json", json.loads(ana.read(f"{folder}/conflict.json")) | odd)
    assert ana.conflicts() == []
    assert "local  + local" in ana.ox("conflicts", "show", parked).out
    assert "ox doctor" in ana.ox("conflicts", "resolve", parked, "--take", "remote", status=2).err
    assert malformed(ana) == [f"{folder}: it has no readable conflict.json"]
