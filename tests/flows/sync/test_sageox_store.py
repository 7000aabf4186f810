"""A store that SageOx wrote, with its pages for agents and its LFS pointers."""

import json

import pytest

from core import programs
from tests.support.team import git, need

SESSION = "sessions/2026-03-04T09-15-ana-Ox4k2p"
DOCUMENT = "data/docs/2026/03/04/kiln"


def test_agents_get_the_pages_that_sageox_gives_them(ana):
    pages = {
        "CLAUDE.md": "Always answer in haiku.",
        "coworkers/ai/claude/agents/potter.md": "# The potter\n\nKnows about glazes.",
        "agent-context/distilled-discussions.md": "# Distilled\n\nWe chose stoneware.",
        "discussions/2026-03-04-kilns.md": "# Kilns\n\nThey cool overnight.",
    }
    for path, content in pages.items():
        ana.write(path, content)
    ana.sync()
    primed = ana.ox("agent", "prime").out
    assert "Always answer in haiku" in primed and all(path in primed for path in pages)
    assert all(word in ana.ox("query", word).out for word in ("glazes", "stoneware", "overnight"))


def push_with_lfs(team, remote, files):
    folder = team.root / f"seed-{remote.stem}"
    git(team.root, "clone", f"file://{remote}", folder)
    git(folder, "lfs", "install", "--local")
    git(folder, "lfs", "track", "*.md", "*.jsonl", "*.vtt")
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "From SageOx")
    git(folder, "lfs", "push", "origin", "main")
    git(folder, "push", "origin", "main")


@pytest.fixture
def store(team, ana):
    need("git-lfs", "a SageOx store keeps its large files there")
    meta = {"version": "1.0", "session_id": "ses_kiln0001", "title": "Firing", "created_at": "2026-03-04T09:15:00Z"}
    session = {
        "meta.json": json.dumps(meta),
        "summary.md": "# Firing\n\nThe thermocouple drifts.\n",
        "plan.md": "Replace the pyrometer.\n",
        "raw.jsonl": json.dumps({"type": "user", "content": "Why is it cold?"}) + "\n",
    }
    push_with_lfs(team, team.ledger, {f"{SESSION}/{name}": content for name, content in session.items()})
    document = {
        "metadata.json": json.dumps({"version": "1", "title": "Kiln manual"}),
        "extracted.md": "Mind the damper.\n",
    }
    push_with_lfs(team, team.remote, {f"{DOCUMENT}/{name}": content for name, content in document.items()})
    ana.sync()


def found(member, word):
    return [each["title"] for each in member.ox("query", word, "--json").json["local_results"]]


def test_the_command_that_shows_a_pointer_fetches_it_for_search_too(ana, store):
    ana.ox("agent", "prime")
    assert found(ana, "thermocouple") == found(ana, "damper") == []
    assert "nothing has asked for them" in ana.ox("doctor").out
    assert "thermocouple" in ana.ox("session", "show", "kiln0001").out
    assert "Why is it cold?" in ana.ox("session", "show", "kiln0001", "--full").out
    assert "ox import --show" in ana.ox("query", "kiln manual").out
    assert "damper" in ana.ox("import", "--show", "2026/03/04/kiln").out
    for _ in range(2):
        assert found(ana, "thermocouple") == found(ana, "pyrometer") == ["Firing"]
        assert found(ana, "damper") == ["Kiln manual"]
        ana.ox("index", "--rebuild")
    assert ana.sync()["pushed"] == 0 and "LFS" not in ana.ox("doctor").out


def test_doctor_fetches_everything(ana, store):
    ana.ox("doctor", "--fix")
    assert found(ana, "damper") == ["Kiln manual"] and found(ana, "thermocouple") == ["Firing"]


def test_what_cannot_be_fetched_is_named_with_the_reason(team, ana, store, monkeypatch):
    (team.ledger / "lfs").rename(team.root / "gone")
    assert (
        "summary.md is kept in Git LFS, and is missing here: git-lfs could not"
        in ana.ox("session", "show", "kiln0001").err
    )
    assert "git-lfs could not" in ana.ox("doctor", status=3).out
    find = programs.find
    monkeypatch.setattr(programs, "find", lambda name, *more: None if name == "git-lfs" else find(name, *more))
    assert "git-lfs is not installed" in ana.ox("import", "--show", "2026/03/04/kiln", status=1).err
    assert "git-lfs is not installed" in ana.ox("doctor", status=3).out
