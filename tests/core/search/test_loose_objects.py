import shutil

from core.search import index, loose_objects
from core.search.document import Units
from core.search.searcher import Searcher
from core.workspace.scope import Repo, View
from recall.record_types import SOURCES

PLAN = "data/plans/2026-03-04-push"


def test_loose_objects_give_the_index_that_git_gives(solo):
    solo.put("first")
    root = solo.path()
    repo = Repo("team", str(root), solo.git("symbolic-ref", "HEAD"))

    def rows(most):
        with solo.machine(), Searcher(View("", "", [repo], {}), SOURCES, most=most) as library:
            found = library.rows("SELECT unit, id, text, author, state FROM passages ORDER BY 1, 2", [])
            index_size = library.indexes[0].size()
        return [row for _, row in found], index_size

    def link():
        (root / "MEMORY.md").unlink()
        (root / "MEMORY.md").symlink_to("TEAM.md")

    steps = [
        lambda: [solo.write(path, "# Push café\n") for path in ("MEMORY.md", f"{PLAN}/plan.md", "memory/daily/é.md")],
        lambda: solo.write(f"{PLAN}/meta.json", '{"status": "abandoned"}'),
        lambda: solo.write(f"{PLAN}/feedback/round-1.json", '{"items": [{"anchor": "a", "note": "Cap it"}]}'),
        link,
        lambda: [shutil.rmtree(root / "memory/daily"), solo.write("memory/daily", "now a file")],
        lambda: shutil.rmtree(root / "data"),
    ]
    seen = [rows(50)]
    for step in steps:
        old = repo.head()
        step()
        solo.git("add", "--all")
        solo.git("commit", "-m", "step")
        assert loose_objects.changed_units(repo.path, Units(SOURCES), old, repo.head())
        seen.append(rows(50))
        with solo.machine():
            index.delete(repo)
        assert seen[-2] != seen[-1] == rows(None)

    solo.put("second")
    solo.git("gc", "--quiet")
    assert loose_objects.changed_units(repo.path, Units(SOURCES), None, repo.head()) is None
    assert sorted(row[2] for row in rows(50)[0]) == ["first", "second"]
