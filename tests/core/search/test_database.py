"""Whatever state the caches are in, writes succeed and reads answer."""

import json
import shutil

import pytest

from recall import hook


def replace_with_file(folder):
    """Root ignores a folder's mode, but cannot make a folder below a file either."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.write_text("in the way")


def no_cache_folder(home):
    replace_with_file(home / ".cache/ox")


def no_spare_folder_either(home):
    no_cache_folder(home)
    replace_with_file(home / ".local/state/ox/spare-cache")


def rubbish_in_every_file(home):
    for path in (home / ".cache/ox").rglob("*"):
        if path.is_file():
            path.write_bytes(b"rubbish" * 999)


def a_folder_for_every_file(home):
    for path in [each for each in (home / ".cache/ox").rglob("*") if each.is_file()]:
        path.unlink()
        path.mkdir()


@pytest.mark.parametrize(
    "damage", [no_cache_folder, no_spare_folder_either, rubbish_in_every_file, a_folder_for_every_file]
)
def test_a_broken_cache_stops_nothing(ana, damage, monkeypatch):
    monkeypatch.setattr(hook, "SECONDS", 30)
    old = ana.ox("remember", "The kiln needs an hour", "--json").json["id"]
    ana.put("The glaze cracks below freezing")
    ana.ox("plan", "save", "--file", "-", stdin="# Reline the kiln\n\nWith brick.\n")
    ana.ox("memory", "distill")
    ana.sync()
    assert ana.ox("query", "kiln").out
    damage(ana.home)

    ana.ox("remember", "The wheel squeaks when it is cold")
    ana.ox("memory", "edit", old, "--text", "The kiln needs two hours")
    ana.put("The clay comes on Mondays")
    ana.ox("murmur", "Sweeping the yard")
    assert ana.sync()["outcome"] == "synced"
    ana.ox("memory", "distill")

    for command, expected in {
        "agent prime": "two hours",
        "query clay": "Mondays",
        "memory list": "wheel squeaks",
        f"memory show {old}": "two hours",
        "plan list": "Reline the kiln",
        "murmur list": "Sweeping",
    }.items():
        assert expected in ana.ox(*command.split()).out, command
    prompt = json.dumps({"prompt": "When does the clay come in?", "session_id": "one", "cwd": str(ana.project)})
    assert "Mondays" in ana.ox("agent", "hook", "UserPromptSubmit", stdin=prompt).out
