import os
import pty

import pytest

from cli import app
from cli.fast import dispatch, put
from teamctx import observations
from tests.support.team import ROOT, git

SAMPLES = ROOT / "fixtures/put"
TEXTS = [
    "Release 4.2 waits for the font licence",
    "The staging printer accepts eight connections",
    "Zoë's café importer expects UTC",
]


def test_a_put_is_one_committed_file_with_no_set_up(solo):
    report = solo.ox("memory", "put", "--file", SAMPLES / "batch.jsonl", "--json").json
    [path] = solo.git("ls-files", observations.FOLDER).splitlines()
    found, _ = observations.parse(path, solo.read(path).encode())
    assert report == {"recorded": 3, "ids": [each.id for each in found], "related": []}
    assert [each.who for each in found] == ["Solo", "Solo", "Ben"]
    assert all(each.project and each.time for each in found)
    assert solo.git("log", "-1", "--format=%an: %s") == f"Solo: observation: {TEXTS[1]}"
    assert solo.git("status", "--porcelain") == ""


def test_it_says_how_many(solo):
    assert solo.ox("memory", "put", "one").out == "Recorded 1 observation\n"
    assert solo.ox("memory", "put", "--file", SAMPLES / "array.json").out == "Recorded 3 observations\n"


@pytest.mark.parametrize(
    ("arguments", "encoding"),
    [
        ((), "utf-8-sig"),
        (("-",), "utf-16"),
        (("--file", "-"), "utf-16-be"),
        (("--file", "/dev/stdin"), "utf-8"),
    ],
)
def test_a_pipe_from_windows(solo, arguments, encoding):
    saved = (SAMPLES / "batch.jsonl").read_text("utf-8").replace("\n", "\r\n\r\n").encode(encoding)
    solo.run("memory", "put", *arguments, stdin=saved)
    assert solo.facts() == TEXTS


def test_a_file_of_plain_text_is_one_observation(solo):
    solo.ox("memory", "put", "--file", SAMPLES / "note.txt")
    assert solo.facts() == [(SAMPLES / "note.txt").read_text("utf-8").strip()]


def test_an_argument_under_an_ascii_locale(solo):
    solo.run("memory", "put", TEXTS[2], env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert solo.facts() == [TEXTS[2]]


def test_a_refused_batch_leaves_no_trace(solo):
    token = "ghp" + "_" + "q7Rk2Vb9LmZ4" * 3
    ran = solo.ox("memory", "put", "--json", stdin=f'{{"content":"a"}}\n{{"content":"{token}"}}', status=2)
    assert "line 2" in ran.json["error"] and "GitHub token" in ran.err and token not in ran.out + ran.err
    assert list(solo.home.iterdir()) == [solo.project]


def test_a_terminal_with_no_input_is_a_usage_error(solo):
    ours, theirs = pty.openpty()
    process = solo.spawn("memory", "put", stdin=theirs)
    try:
        assert b"nothing to record" in process.communicate(timeout=30)[1]
    finally:
        os.close(ours)
        os.close(theirs)
    assert process.returncode == 2


def test_sync_pushes_before_it_returns(team, ana):
    assert ana.ox("memory", "put", "shared", "--sync", "--json").json["pushed"] is True
    assert "observation: shared" in git(team.remote, "log", "--all", "--format=%s")


def test_a_throwaway_machine_needs_only_its_environment(team, solo):
    solo.ox("memory", "put", "from CI", env={"OX_SYNC": "always", "OX_TEAM_URL": str(team.remote)})
    assert "observation: from CI" in git(team.remote, "log", "--all", "--format=%s")


def test_a_failed_push_exits_1_and_keeps_the_record(team, ana):
    team.remote.rename(team.root / "gone.git")
    ran = ana.ox("memory", "put", "kept", "--sync", "--json", status=1)
    assert (ran.json["recorded"], ran.json["pushed"]) == (1, False)
    assert "not pushed" in ran.err and ana.facts() == ["kept"]


def test_sync_with_no_remote_fails(solo):
    assert "not pushed" in solo.ox("memory", "put", "kept", "--sync", status=1).err


@pytest.mark.parametrize(
    "rest",
    [
        [],
        [""],
        ["text", "--branch-only"],
        ["--json", "text", "--sync"],
        ["--file", "-"],
        ["--file", "a", "--file", "b"],
    ],
)
def test_the_fast_path_and_typer_agree(monkeypatch, rest):
    calls = []

    def note(text=None, file=None, sync=False, as_json=False, replaces=(), branch_only=False):
        calls.append((text, file, sync, as_json, replaces, branch_only))
        return 1

    monkeypatch.setattr(put, "run", note)
    assert dispatch.run(["memory", "put", *rest]) == app.run(["memory", "put", *rest]) == 1
    assert calls[0] == calls[1]


def test_the_fast_path_does_not_load_typer(solo):
    imports = solo.run("memory", "put", "quick", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "teamctx.observations" in imports and "typer" not in imports


def test_words_without_quotes_are_one_fact(ana):
    ana.ox("memory", "put", "The", "kiln", "is", "blue")
    assert ana.facts() == ["The kiln is blue"]
