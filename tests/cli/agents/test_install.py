import json
import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli.agents import json_text, table
from tests.support import agents
from tests.support.team import ROOT

COMMENTED = (ROOT / "fixtures/agents/settings.jsonc").read_text()
MINE = {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}


@pytest.fixture(autouse=True)
def no_agents_on_path(tmp_path, monkeypatch):
    agents.patient_ox(tmp_path / "bin")
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def settings(member, content, name=".gemini/settings.json"):
    (path := member.project / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def state(member, name):
    return next(each for each in member.ox("agent", "status", "--json").json["agents"] if each["name"] == name)


def test_installing_twice_changes_nothing_and_uninstalling_leaves_nothing(solo):
    ran = solo.ox("agent", "install", *table.NAMES)
    assert "/hooks" in ran.out and "recording is off" in ran.out and "sessions.record" in ran.out and not ran.err
    written = files(solo.project)
    assert len(written) == 16 and not any(str(solo.home).encode() in data for data in written.values())
    assert solo.ox("agent", "install").out.count("already installed") == 6
    assert files(solo.project) == written
    solo.ox("agent", "uninstall")
    assert os.listdir(solo.project) == [".git"]


def test_only_the_agents_in_use_are_installed(solo):
    assert "Name yours" in solo.ox("agent", "install", status=2).err
    assert "Choose from" in solo.ox("agent", "install", "clod", status=2).err
    (solo.home / ".codex").mkdir()
    (solo.project / "CLAUDE.md").touch()
    assert [each["name"] for each in solo.ox("agent", "install", "--json").json["agents"]] == ["claude", "codex"]


def test_user_settings_are_written_through_a_link_and_keep_their_mode(solo):
    (kept := solo.home / "dotfiles.json").write_text("{}\n")
    kept.chmod(0o600)
    (solo.home / "elsewhere").mkdir()
    (solo.home / "elsewhere/settings.json").symlink_to(kept)
    env = {"CLAUDE_CONFIG_DIR": str(solo.home / "elsewhere")}
    solo.ox("agent", "install", "claude", "--user", env=env)
    assert "ox agent hook" in kept.read_text() and kept.stat().st_mode & 0o777 == 0o600 and not files(solo.project)
    assert "--user" in solo.ox("agent", "uninstall", env=env).err
    solo.ox("agent", "uninstall", "--user", env=env)
    assert (solo.home / "elsewhere/settings.json").read_text() == "{}\n"


@pytest.mark.parametrize(
    "content",
    [
        COMMENTED.encode(),
        COMMENTED.replace("\n", "\r\n").encode("utf-8-sig"),
        COMMENTED.encode("utf-16"),
        json.dumps(MINE).encode(),
        json.dumps(MINE, indent="\t").encode(),
        b"{\n  // nothing yet\n}\n",
    ],
)
def test_the_users_own_settings_survive_to_the_byte(solo, content):
    path = settings(solo, content)
    solo.ox("agent", "install", "gemini")
    assert state(solo, "gemini")["installed"]
    after = iter(path.read_bytes())
    assert all(byte in after for byte in content)  # nothing but insertions
    solo.ox("agent", "uninstall", "gemini")
    assert path.read_bytes() == content


@given(
    st.dictionaries(st.sampled_from("abc"), st.lists(st.text('/*",]\\ ', max_size=3), min_size=1), min_size=1),
    st.lists(st.sampled_from(["", " ", "\n\t", " /* , */ ", ' // "]\n']), min_size=1),
    st.sampled_from("abcd"),
    st.data(),
)
def test_any_layout_takes_an_entry_and_gives_up_any(data, gaps, key, choices):
    pieces = json.JSONEncoder(indent=0).iterencode(data)
    source = "".join(piece.replace("\n", "") + gaps[at % len(gaps)] for at, piece in enumerate(pieces))
    added = json_text.add(source, (key,), {"x": [1]}, to_list=True)
    data.setdefault(key, []).append({"x": [1]})
    assert json_text.value(added) == data
    at = choices.draw(st.integers(0, len(data[key]) - 1))
    removed = json_text.remove(added, (key, at))
    del data[key][at]
    assert {name: values for name, values in json_text.value(removed).items() if values} == {
        name: values for name, values in data.items() if values
    }


def test_a_users_hook_beside_oxs_is_kept_and_an_adjusted_one_is_not_doubled(solo):
    ours, mine = {"command": "ox agent hook Stop", "timeout": 99}, {"command": "ox agent hook Stop && say done"}
    path = settings(solo, json.dumps({"hooks": {"Stop": [{"hooks": [ours, mine]}]}}), ".claude/settings.json")
    solo.ox("agent", "install", "claude")
    assert json.loads(path.read_text())["hooks"]["Stop"] == [{"hooks": [ours, mine]}]
    solo.ox("agent", "uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [mine]}]}}


@pytest.mark.parametrize(
    "content",
    [
        '{"a": 1,}',
        "[]",
        '{"hooks": []}',
        '{"hooks": null}',
        '{"hooks": {"AfterTool": 1}}',
        '{"a":1,"a":2}',
        "[" * 99999,
    ],
    ids=lambda content: content[:30],
)
def test_a_file_that_cannot_be_kept_is_refused_with_what_to_add(solo, content):
    path = settings(solo, content)
    ran = solo.ox("agent", "install", "gemini", "codex", status=2)
    assert str(path) in ran.err and "ox agent hook BeforeAgent" in ran.err
    assert path.read_text() == content and state(solo, "codex")["installed"]


def test_someone_elses_plugin_is_neither_replaced_nor_removed(solo):
    path = settings(solo, "// mine", ".opencode/plugins/ox.js")
    solo.ox("agent", "install", "opencode", status=2)
    solo.ox("agent", "uninstall")
    assert path.read_text() == "// mine"


def test_the_committed_hooks_are_harmless_without_ox(solo, tmp_path):
    (tmp_path / "bin/ox").unlink()
    assert "not on PATH" in solo.ox("agent", "install", "claude").err
    hooks = json.loads((solo.project / ".claude/settings.json").read_text())["hooks"]
    for (group,) in hooks.values():
        ran = subprocess.run(group["hooks"][0]["command"], shell=True, capture_output=True)
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")


def test_doctor_checks_the_wiring(solo, tmp_path):
    (solo.project / "CLAUDE.md").touch()
    assert "ox agent install claude" in solo.ox("doctor").out
    solo.ox("agent", "install", "claude", "codex")
    assert "/hooks" in solo.ox("doctor").out
    path = solo.project / ".claude/settings.json"
    path.write_text(json_text.remove(path.read_text(), ("hooks", "UserPromptSubmit")))
    assert "missing" in solo.ox("doctor", status=3).out
    solo.ox("doctor", "--fix")
    assert state(solo, "claude")["installed"]
    (tmp_path / "bin/ox").unlink()
    assert "not on PATH" in solo.ox("doctor", status=3).out


def test_codexs_trust_steps_are_named_until_they_are_taken(solo):
    solo.ox("agent", "install", "codex")
    assert len(state(solo, "codex")["problems"]) == 2
    events = ("session_start", "user_prompt_submit", "post_tool_use", "stop", "session_end", "subagent_start")
    approved = {f"{solo.project}/.codex/hooks.json:{event}:0:0": {"trusted_hash": "x"} for event in events}
    trusted = {str(solo.project): {"trust_level": "trusted"}}
    agents.configure(solo.home / ".codex/config.toml", {"projects": trusted, "hooks": {"state": approved}})
    assert state(solo, "codex")["problems"] == []
