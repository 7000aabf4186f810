"""Every conflict can be closed, and reopened, whatever its file is or has become."""

import pytest

from tests.support.parking import change, page, park
from tests.support.team import git

FILE = "docs/guide.md"
VERSIONS = [page("old", "end"), page("remote", "end"), page("local", "end")]


def tree(member):
    listed = member.git("ls-tree", "-r", "HEAD", "docs").splitlines()
    return {row.partition("\t")[2]: row.partition("\t")[0] for row in listed}


def close(member, *arguments):
    """Also checks that reopening gives the files back."""
    before = tree(member)
    member.ox("conflicts", "show", FILE)
    member.ox("conflicts", "resolve", FILE, *arguments, "--yes")
    member.ox("conflicts", "reopen", FILE)
    assert tree(member) == before
    member.ox("conflicts", "show", FILE)
    member.ox("conflicts", "resolve", FILE, *arguments, "--yes")
    member.sync()
    assert member.conflicts() == [] and member.git("status", "--porcelain") == ""


def test_a_file_that_was_moved_is_decided_where_it_is(ana, ben):
    park(ana, ben, {FILE: VERSIONS})
    (ana.path() / FILE).rename(ana.path() / "docs/manual.md")
    ana.sync()
    close(ana, "--take", "local")
    assert [*tree(ana)] == ["docs/manual.md"] and ana.read("docs/manual.md") == VERSIONS[2]
    ana.ox("conflicts", "reopen", "docs/manual.md")
    ana.write("docs/mine.md", "Not committed yet\n")
    assert "taken" in ana.ox("conflicts", "resolve", FILE, "--take", "local", "--to", "docs/mine.md", status=2).err


@pytest.mark.parametrize(("take", "files"), [("remote", []), ("local", [FILE])])
def test_a_file_that_was_deleted(ana, ben, take, files):
    park(ana, ben, {FILE: VERSIONS})
    (ana.path() / FILE).unlink()
    ana.sync()
    close(ana, "--take", take)
    assert [*tree(ana)] == files


def test_a_file_that_has_become_a_folder(ana, ben):
    park(ana, ben, {FILE: VERSIONS})
    (ana.path() / FILE).unlink()
    ana.write(f"{FILE}/part.md", "A part\n")
    ana.sync()
    assert "--to" in ana.ox("conflicts", "resolve", FILE, "--take", "local", status=2).err
    close(ana, "--take", "local", "--to", "docs/kept.md")
    assert (ana.read(f"{FILE}/part.md"), ana.read("docs/kept.md")) == ("A part\n", VERSIONS[2])


def executable(content):
    return lambda file: (file.parent.mkdir(exist_ok=True), file.write_text(content), file.chmod(0o755))


def committed(mode, content):
    """For what a hand edit cannot be."""

    def commit(file):
        root = file.parents[1]
        blob = content if mode == "160000" else git(root, "hash-object", "-w", "--stdin", input=content)
        git(root, "update-index", "--add", "--cacheinfo", f"{mode},{blob},{FILE}")
        git(root, "commit", "-m", "By hand")
        git(root, "reset", "--hard")

    return commit


KINDS = {
    "binary": [b"\0old", b"\0remote", b"\0local"],
    "executable": [VERSIONS[0], VERSIONS[1], executable(VERSIONS[2])],
    "link": [committed("120000", target) for target in ("old", "remote", "local")],
    "submodule": [committed("160000", digit * 40) for digit in "123"],
    "deleted by the local side": [*VERSIONS[:2], None],
    "deleted by the remote side": [VERSIONS[0], None, VERSIONS[2]],
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_local_side_comes_as_it_was_written(ana, ben, kind):
    base, remote, local = KINDS[kind]
    ana.put("makes the checkout")
    ana.sync()
    change(ana, FILE, base)
    ana.sync()
    ben.sync()
    change(ana, FILE, remote)
    change(ben, FILE, local)
    ben.git("commit", "--all", "--allow-empty", "-m", "The local side")
    written = tree(ben)
    ana.sync()
    ben.sync(status=3)
    ana.sync()
    close(ana, "--take", "local")
    assert tree(ana) == written
