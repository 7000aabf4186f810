"""Facts that are true only of a branch."""

import shutil

import pytest

from core.workspace import branch_work
from tests.support import ui
from tests.support.team import bare, git
from tests.support.told import AGENT, anywhere, at_a_prompt, found, inbox, share

OLD, FACT = "The kiln queue lives in Redis", "The kiln queue lives in Postgres"
WORDS = "where the kiln queue lives"
MERGES = {
    "merge": [("merge", "--no-ff", "-m", "Take it", "queue")],
    "rebase": [("rebase", "main", "queue"), ("switch", "main"), ("merge", "--ff-only", "queue")],
    "squash": [("merge", "--squash", "queue"), ("commit", "-m", "Take it")],
}


def commit(member, path, text):
    (member.project / path).write_text(text)
    git(member.project, "add", path)
    git(member.project, "commit", "-m", f"Change {path}")


@pytest.fixture(autouse=True)
def code(team, ana, ben):
    """Both have a clone of the code, and Ana is on the branch `queue`."""
    remote = bare(team.root / "code.git")
    for member in (ana, ben):
        git(member.project, "remote", "set-url", "origin", remote)
        git(member.project, "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    commit(ana, "queue.py", "backend = redis\n")
    git(ana.project, "push", "-u", "origin", "main")
    git(ben.project, "pull", "origin", "main")
    git(ana.project, "switch", "-c", "queue")


def merge(member, how):
    git(member.project, "switch", "main")
    commit(member, "other.py", "meanwhile = True\n")
    for command in MERGES[how]:
        git(member.project, *command)
    git(member.project, "branch", "-D", "queue")
    commit(member, "queue.py", "rewritten = since\n")


def put(member, *flags):
    return member.ox("memory", "put", FACT, "--branch-only", "--json", *flags).json["ids"][0]


@pytest.mark.parametrize("how", MERGES)
@pytest.mark.parametrize("when", ["committed", "edited", "not begun"])
def test_a_fact_reaches_everyone_once_its_work_is_merged(ana, ben, how, when):
    if when == "committed":
        commit(ana, "queue.py", "backend = postgres\n")
    elif when == "edited":
        (ana.project / "queue.py").write_text("backend = postgres\n")
    fact = put(ana)
    share(ana, ben)
    assert fact in found(ana, WORDS) and FACT not in anywhere(ben, WORDS)
    if when != "committed":
        commit(ana, "queue.py", "backend = postgres\n")
    git(ana.project, "switch", "main")
    assert FACT not in anywhere(ana, WORDS) and inbox(ana) == []

    merge(ana, how)
    assert FACT in at_a_prompt(ana, WORDS) and inbox(ana) == []
    share(ana, ben)
    assert not found(ben, WORDS), "the merge is not pushed yet"
    git(ana.project, "push", "origin", "main")
    if when == "not begun":  # only her clone knows what the work became
        share(ana, ben)
    else:
        git(ben.project, "fetch")
    assert FACT in at_a_prompt(ben, WORDS)
    ben.ox("memory", "distill")
    assert FACT in ben.read("MEMORY.md")


@pytest.mark.parametrize("command", [("memory", "put"), ("remember",)])
def test_what_a_branchs_fact_replaces_stays_for_everyone_else(ana, ben, command):
    answer = ana.ox(*command, OLD, "--json").json
    commit(ana, "queue.py", "backend = postgres\n")
    ana.ox(*command, FACT, "--branch-only", "--replaces", answer.get("id") or answer["ids"][0])
    ana.ox("memory", "distill")
    git(ana.project, "push", "origin", "queue")
    git(ben.project, "fetch")
    ben.sync()

    def reaches(member):
        told = anywhere(member, WORDS)
        return [text for text in (OLD, FACT) if text in told]

    assert (reaches(ana), reaches(ben)) == ([FACT], [OLD])
    assert FACT not in ben.ox("digest").out
    assert "--branch-only" not in ben.ox("agent", "prime").out
    git(ben.project, "switch", "queue")
    assert reaches(ben) == [FACT] and "--branch-only" in ben.ox("agent", "prime").out
    git(ben.project, "switch", "main")
    merge(ana, "squash")
    git(ana.project, "push", "origin", "main")
    share(ana, ben)
    assert reaches(ben) == [FACT]


def test_neither_catching_up_with_main_nor_a_part_of_the_work_is_a_merge(ana):
    early = put(ana)
    git(ana.project, "switch", "main")
    commit(ana, "other.py", "meanwhile = True\n")
    git(ana.project, "branch", "-f", "queue", "main")
    assert not found(ana, WORDS)
    ana.ox("memory", "retract", early)

    git(ana.project, "switch", "queue")
    commit(ana, "first.py", "prepared = True\n")
    (ana.project / "queue.py").write_text("backend = postgres\n")
    put(ana)
    git(ana.project, "stash")
    git(ana.project, "switch", "main")
    git(ana.project, "merge", "queue")
    assert not found(ana, WORDS)


@pytest.mark.parametrize("verb", ["retract", "confirm"])
def test_a_fact_of_an_abandoned_branch_waits_for_a_person(ana, ben, verb, monkeypatch):
    commit(ana, "queue.py", "backend = postgres\n")
    fact = put(ana)
    share(ana, ben)
    git(ana.project, "switch", "main")
    git(ana.project, "branch", "-D", "queue")
    assert (inbox(ana), inbox(ben)) == ([("abandoned", fact)], [])
    monkeypatch.setattr(branch_work, "IDLE_DAYS", -1)
    assert inbox(ben) == [("abandoned", fact)]
    ben.ox("memory", "confirm", fact, env=AGENT, status=3)
    ben.ox("memory", verb, fact)
    share(ben, ana)
    assert inbox(ana) == [] and bool(found(ana, WORDS)) == (verb == "confirm")


def test_the_default_branch_is_origins_head_and_has_no_facts_of_its_own(ana):
    git(ana.project, "push", "origin", "queue")
    git(ana.project, "remote", "set-head", "origin", "queue")
    assert "is the default branch" in ana.ox("memory", "put", FACT, "--branch-only", status=2).err
    assert ana.facts() == []


@pytest.mark.parametrize("case", ["stacked", "picked", "mode"])
def test_a_merge_of_other_work_releases_nothing(ana, case):
    if case == "mode":
        (ana.project / "queue.py").chmod(0o755)
        git(ana.project, "commit", "-am", "Make it a program")
    else:
        commit(ana, "first.py", "prepared = True\n")
    earlier = git(ana.project, "rev-parse", "HEAD")
    if case == "stacked":
        git(ana.project, "switch", "-c", "second")
    put(ana)
    if case == "picked":
        commit(ana, "queue.py", "backend = postgres\n")
    git(ana.project, "switch", "main")
    commit(ana, "queue.py", "backend = redis\nretries = 2\n")
    if case != "mode":
        git(ana.project, "cherry-pick", earlier)
    assert not found(ana, WORDS)


def test_a_scratch_file_is_no_part_of_the_work(ana):
    commit(ana, "queue.py", "backend = postgres\n")
    (ana.project / "notes.txt").write_text("my scratch notes\n")
    fact = put(ana)
    git(ana.project, "switch", "main")
    assert "still open" in ana.ox("memory", "confirm", fact, status=2).err
    merge(ana, "squash")
    assert fact in found(ana, WORDS)


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_worktree_that_is_gone_loses_no_fact(ana, is_merged):
    git(ana.project, "switch", "main")
    tree = ana.home / "tree"
    git(ana.project, "worktree", "add", "-b", "short", tree)
    shutil.copy(ana.project / ".ox.toml", tree)
    fact = ana.ox("memory", "put", FACT, "--branch-only", "--json", cwd=tree).json["ids"][0]
    (tree / "queue.py").write_text("backend = postgres\n")
    git(tree, "commit", "-am", "Use Postgres")
    if is_merged:
        git(ana.project, "merge", "short")
    git(ana.project, "worktree", "remove", "--force", tree)
    git(ana.project, "branch", "-D", "short")
    assert (list(found(ana, WORDS)), inbox(ana)) == (([fact], []) if is_merged else ([], [("abandoned", fact)]))


def test_the_page_does_not_confirm_another_branchs_memory_and_restores_what_one_replaced(ana):
    old = ana.ox("remember", OLD, "--json").json["id"]
    commit(ana, "postgres.py", "port = 5432\n")
    flags = ("--branch-only", "--cite", "postgres.py", "--replaces", old, "--json")
    new = ana.ox("remember", FACT, *flags).json
    with ui.serving(ana) as served:
        assert "Restored" in served.post("memories/bulk", ids=old, action="restore")
        assert not ana.ox("memory", "show", old, "--json").json["superseded_by"]
        git(ana.project, "switch", "main")
        assert "Still true" not in served.get(f"memories/{new['id']}")
        assert "still open" in served.post(f"memories/{new['id']}/confirm", 400, heads=new["version"])


def test_a_teammate_who_squashes_and_syncs_may_then_delete_the_branch(ana, ben):
    put(ana)
    commit(ana, "queue.py", "backend = postgres\n")
    git(ana.project, "push", "origin", "queue")
    share(ana, ben)
    git(ben.project, "fetch")
    git(ben.project, "merge", "--squash", "origin/queue")
    git(ben.project, "commit", "-m", "Take it")
    git(ben.project, "push", "origin", "main")
    ben.sync()
    git(ben.project, "push", "origin", "--delete", "queue")
    commit(ben, "other.py", "later = True\n")
    assert FACT in at_a_prompt(ben, WORDS)
