"""What other programs and people do to a repository must not cost anyone's work unsaid."""

import pytest

from core.repo import pending
from core.repo.checkout import Checkout
from core.repo.identity import Author
from tests.cli.commands.test_memory import remember
from tests.support.team import git

TEN = "".join(f"- line {number}\n" for number in range(10))


def said(ran):
    return ran.out + ran.err


def share(first, second, path, text):
    first.write(path, text)
    first.sync()
    second.sync()


@pytest.mark.parametrize("mover_is_first", [True, False])
def test_an_edit_follows_a_move(ana, ben, mover_is_first):
    share(ana, ben, "docs/a.md", "Deploy on Monday.\n")
    (ana.path() / "docs/a.md").unlink()
    ana.write("docs/ops/a.md", "Deploy on Monday.\n")
    ben.write("docs/a.md", "Deploy on Friday.\n")
    first, second = (ana, ben) if mover_is_first else (ben, ana)
    first.sync()
    assert [(each["path"], each["tier"]) for each in second.sync()["resolved"]] == [("docs/ops/a.md", "move")]
    first.sync()
    for member in (ana, ben):
        assert member.read("docs/ops/a.md") == "Deploy on Friday.\n" and not (member.path() / "docs/a.md").exists()


@pytest.mark.parametrize("then", ["nothing", "edited before", "edited after", "a commit"])
@pytest.mark.parametrize("move", [("reset", "--soft"), ("reset", "--mixed"), ("update-ref", "HEAD")], ids=" ".join)
def test_a_branch_that_moved_without_its_files_reverts_nothing(ana, ben, move, then):
    share(ana, ben, "MEMORY.md", TEN)
    ben.write("MEMORY.md", TEN + "- ben\n")
    ben.write("docs/new.md", "page\n")
    ben.sync()
    if then == "edited before":
        ana.write("MEMORY.md", "- ana\n" + TEN)
    ana.git("fetch", "-q", "origin", "main")
    ana.git(*move, "FETCH_HEAD")
    assert ("edited by hand" in ana.ox("status").out) == (then == "edited before")
    if then == "edited after":
        ana.write("MEMORY.md", "- ana\n" + TEN)
        ana.write("docs/mine.md", "mine\n")
    if then == "a commit":
        ana.write("docs/mine.md", "mine\n")
        ana.git("add", "docs/mine.md")
        ana.git("commit", "-qm", "Mine", "docs/mine.md")
    ana.put("after")
    ana.sync()
    ben.sync()
    assert ben.read("MEMORY.md") == ana.read("MEMORY.md") == "- ana\n" * ("edited" in then) + TEN + "- ben\n"
    assert (ben.read("docs/new.md"), ben.facts()) == ("page\n", ["after"])


def test_a_revert_after_a_real_pull_is_a_hand_edit(ana, ben):
    share(ana, ben, "docs/a.md", "old\n")
    ben.write("docs/a.md", "new\n")
    ben.sync()
    ana.git("pull", "-q", "--ff-only")
    ana.status()  # a person takes longer than the clock's tick
    ana.git("checkout", "HEAD~1", "--", "docs/a.md")
    ana.sync()
    ben.sync()
    assert ben.read("docs/a.md") == "old\n"


def test_an_edit_after_a_hard_reset_is_a_hand_edit(ana, ben):
    share(ana, ben, "docs/a.md", "old\n")
    ben.write("docs/a.md", "new\nmore\n")
    ben.sync()
    ana.git("fetch", "-q")
    ana.git("reset", "-q", "--hard", "FETCH_HEAD")
    ana.status()
    ana.write("docs/a.md", "new\nless\n")
    assert ana.sync()["resolved"] == [] and ana.read("docs/a.md") == "new\nless\n"


def test_a_write_replaces_no_file(ana, ben):
    share(ben, ana, "memory/notes", "Ours")
    assert "memory/notes is in the way" in ana.ox("remember", "A rule", status=2).err
    ana.sync()
    assert ana.read("memory/notes") == "Ours"


def test_an_acknowledged_write_waits_for_a_folder_in_its_way(ana):
    ana.write("docs/a/b.md", "Ours")
    ana.sync()
    batch = pending.Batch([pending.Write("docs/a", b"late")], "late\n", Author("Ana", "ana@example.com"), "")
    pending.add(Checkout("team", ana.path()), batch)
    ana.put("goes on")
    assert "docs/a is in its way" in said(ana.ox("sync"))
    ana.git("mv", "docs/a", "docs/c")
    ana.sync()
    ana.sync()
    assert (ana.read("docs/a"), ana.read("docs/c/b.md"), ana.facts()) == ("late", "Ours", ["goes on"])


@pytest.fixture
def wipe(ana, tmp_path):
    def removed(path):
        clone = tmp_path / "plain"
        git(tmp_path, "clone", "-q", ana.git("remote", "get-url", "origin").strip(), clone)
        git(clone, "rm", "-rq", path)
        git(clone, "-c", "user.name=Cem", "-c", "user.email=cem@example.com", "commit", "-qm", "Tidy")
        git(clone, "push", "-q")

    return removed


@pytest.mark.parametrize("decision", ["--restore", "--discard"])
def test_deleted_records_are_reported_until_someone_decides(ana, ben, wipe, decision):
    ben.put("seen by both")
    ben.sync()
    ana.put("never pulled by ben")
    remember(ana, "A rule")
    ana.sync()
    wipe("memory")
    for member in (ana, ben):
        assert "Cem deleted 3 records" in said(member.ox("sync"))
    assert "Cem deleted 3 records" in ben.ox("status").out
    assert "Cem deleted 3 records" in ben.ox("doctor", status=3).out
    assert "records were deleted" in ben.ox("agent", "prime").out
    assert "3 records" in ben.ox("doctor", decision).out
    ana.sync()
    assert ana.facts() == (["never pulled by ben", "seen by both"] if decision == "--restore" else [])
    assert "Cem" not in ana.ox("status").out and "were deleted" not in ana.ox("agent", "prime").out
    assert ana.git("ls-files", ".ox/purged") == ""


def test_removing_a_malformed_record_is_not_reported(ana, ben, wipe):
    share(ana, ben, "memory/.observations/2026-03-04/a.jsonl", "{broken\n")
    ben.ox("doctor", status=3)
    wipe("memory/.observations/2026-03-04/a.jsonl")
    ben.sync()
    ben.ox("doctor")
