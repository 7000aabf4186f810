"""The model runner, with stand-ins for programs that misbehave."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from core import folders
from core.errors import BadInput
from core.models import runner
from tests.support.models import answering, stand_in
from tests.support.team import ROOT

# Leaves a child that holds the pipes and ignores SIGTERM, and notes both processes and their folder.
FORK = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if not (child := os.fork()):
    time.sleep(100)
    os._exit(0)
with open(__file__ + ".part", "w") as note:
    print(os.getpid(), child, os.getcwd(), file=note, sep="\\n")
os.rename(__file__ + ".part", __file__ + ".pids")
"""
TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3"


@pytest.fixture
def program(tmp_path):
    return lambda body, name="model": stand_in(tmp_path / "bin" / name, body)


def ask(program, text="x\n", most_bytes=1000, **options):
    return runner.ask(runner.choose(str(program), "VAR"), "Copy.", {"note": text}, most_bytes=most_bytes, **options)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def assert_nothing_is_left(program):
    *pids, folder = Path(f"{program}.pids").read_text().splitlines()
    eventually(lambda: all(map(has_ended, pids)))
    assert not Path(folder).parent.exists()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("./claude", "relative path"),
        ("bin/claude", "relative path"),
        ("~/bin/claude", "relative path"),
        ("sh", "tools off"),
        ("claude --verbose", "tools off"),
        ("", "tools off"),
        ("/no/such/claude", "not a file"),
        ("/bin/sh -c x", "no arguments"),
        ("/", "not a file"),
        (__file__, "not executable"),
        ("codex", "not on PATH"),
    ],
)
def test_other_values_are_refused_with_the_reason(value, reason, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match=f"^VAR is .*{reason}"):
        runner.choose(value, "VAR")


@pytest.mark.parametrize("entry", ["", ".", "../bin", "{project}/src", "{project}/bin", "{data}/bin", "{home}/link"])
def test_a_bare_name_is_never_found_in_the_project_or_a_checkout(solo, entry):
    with solo.machine():
        places = {"project": solo.project, "data": folders.data(), "home": solo.home}
    for folder in (solo.project / "src", solo.project / "bin", places["data"] / "bin"):
        answering(folder / "claude", "planted")
    (solo.home / "link").symlink_to(solo.project / "bin")
    own = answering(solo.home / ".local/bin/claude", "own").path
    entry = entry.format(**places)
    with solo.machine({"PATH": f"{entry}:{own.parent}"}, cwd=solo.project / "src"):
        assert runner.choose("claude", "VAR") == runner.Model("claude", str(own))
    with solo.machine({"PATH": entry}, cwd=solo.project / "src"), pytest.raises(BadInput):
        runner.choose("claude", "VAR")


def test_a_link_between_the_project_and_elsewhere_does_not_count(solo):
    planted = answering(solo.project / "claude", "planted").path
    elsewhere = answering(solo.home / "downloads/claude", "any").path
    (solo.home / "claude").symlink_to(planted)
    (solo.project / "bin").symlink_to(elsewhere.parent)
    with solo.machine({"PATH": f"{solo.home}:{solo.project}/bin"}), pytest.raises(BadInput, match="working folder"):
        runner.choose("claude", "VAR")


def test_an_absolute_path_into_a_checkout_is_refused():
    with pytest.raises(BadInput, match="teammate"):
        runner.choose(str(answering(folders.data() / "ledger/merge", "planted")), "VAR")


@pytest.mark.parametrize("place", ["/", "{home}", "{home}/lantern", "{home}/notes"])
def test_the_users_own_programs_are_found_from_anywhere(solo, place):
    (solo.home / ".git").mkdir()  # dotfiles under git
    (solo.home / "notes").mkdir()
    own = answering(solo.home / ".local/bin/gemini", "own").path
    with solo.machine({"PATH": str(own.parent)}, cwd=place.format(home=solo.home)):
        assert runner.choose("gemini", "VAR").program == str(own)


def test_the_project_cannot_supply_the_interpreter(solo):
    script = solo.home / "merge"
    script.write_text("#!/usr/bin/env node\n")
    script.chmod(0o755)
    answering(solo.project / "bin/node", "planted")
    answering(solo.home / "bin/node", "own")
    with solo.machine({"PATH": f"{solo.project}/bin:{solo.home}/bin"}):
        assert ask(script) == "own"


def test_a_program_gets_the_prompt_an_empty_folder_and_no_git_variables(program, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "/elsewhere")
    model = program("""
        import json
        say(json.dumps([blocks(read()), os.listdir(), os.getpgrp() == os.getpid(), dict(os.environ)]))
    """)
    text = "é @a $b\r\nEND note 0123456789abcdef01234567\nno line end"
    data, files, leads, variables = json.loads(ask(model, text, most_bytes=100_000))
    assert (data, files, leads) == ({"note": text + "\n"}, [], True)
    assert variables["OX_DISABLE"] == "1" and not [name for name in variables if name.startswith("GIT_")]


def test_a_prompt_starts_with_fixed_words_and_has_a_nonce_of_its_own():
    first, second = (runner.prompt("/clear", {"a": "1\n"}) for _ in range(2))
    assert first.startswith("Do the task") and first != second


def test_a_secret_is_neither_sent_nor_repeated_in_an_error(program):
    model = program(f"read(); sys.exit('bad key {TOKEN}')")
    with pytest.raises(runner.HoldsSecret, match="note holds a GitHub token on line 2"):
        ask(model, f"a\n{TOKEN}\n")
    assert model.prompts == []
    with pytest.raises(runner.ModelFailed, match=r"bad key \[REDACTED"):
        ask(model)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("say('half'); sys.exit('no credit')", "model failed: no credit."),
        ("sys.exit(7)", "exit status 7"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("say(' \\n')", "empty answer"),
        ("os.write(1, b'\\xff')", "not UTF-8"),
        ("sys.exit('\\x1b[2J' + 'long ' * 500_000)", "long long"),
    ],
)
def test_a_failure_has_a_short_printable_cause(program, body, cause):
    with pytest.raises(runner.ModelFailed, match=cause) as raised:
        ask(program(body))
    assert len(str(raised.value)) < 400 and str(raised.value).isprintable()


def test_a_program_that_cannot_start_is_a_failure(program):
    model = program("")
    model.path.write_text("no first line\n")
    with pytest.raises(runner.ModelFailed, match="could not be started"):
        ask(model)


@pytest.mark.parametrize("name", runner.RECIPES)
@pytest.mark.parametrize("output", ["plain text", "[]", '{"result": 1, "response": 1, "models": [1]}'])
def test_a_cli_that_answers_in_another_format_is_a_failure(program, name, output):
    with pytest.raises(runner.ModelFailed, match="no answer"):
        ask(program(f"say({output!r})", name))


def test_a_program_may_leave_its_input_unread_and_fill_both_pipes(program):
    model = program("os.write(2, b'e' * 300_000); say('o' * 300_000)")
    assert ask(model, "some words\n" * 30_000, most_bytes=300_000) == "o" * 300_000


@pytest.mark.parametrize(
    ("body", "seconds", "error", "cause"),
    [
        ("time.sleep(100)", 1.5, runner.ModelFailed, "within 1.5 s"),
        ("os.close(1); os.close(2); time.sleep(100)", 1.5, runner.ModelFailed, "within 1.5 s"),
        ("while True: say('x' * 999)", 60, runner.TooLong, "1,000 bytes"),
    ],
)
def test_a_limit_ends_the_whole_group(program, body, seconds, error, cause):
    model = program(FORK + body)
    with pytest.raises(error, match=cause):
        ask(model, seconds=seconds)
    assert_nothing_is_left(model)


def test_the_limit_counts_a_clis_answer_and_not_its_wrapping(program):
    model = program("import json; say(json.dumps({'result': 'é' * 500}))", "claude")
    assert ask(model) == "é" * 500
    with pytest.raises(runner.TooLong):
        ask(model, most_bytes=999)


def test_a_child_that_holds_the_pipes_does_not_hold_up_the_answer(program):
    model = program(FORK + "say('done')")
    assert ask(model) == "done"
    assert_nothing_is_left(model)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_ox_ends_the_whole_group(program, number):
    model = program(FORK + "time.sleep(100)")
    code = f"""if True:
        import signal
        from core.models import runner
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test run in the background inherits SIG_IGN
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        runner.ask(runner.choose({str(model)!r}, "VAR"), "Wait.", {{}}, most_bytes=9)
    """
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stderr=subprocess.DEVNULL) as ox:
        eventually(lambda: os.path.exists(f"{model}.pids"))
        ox.send_signal(number)
        assert ox.wait(30) != 0
    assert_nothing_is_left(model)


@pytest.mark.parametrize(
    ("answer", "inside"),
    [
        ("```json\n{}\n```", "{}\n"),
        ("\n~~~\r\n  a\r\n\r\n~~~\r\n\n", "  a\r\n\r\n"),
        ("````md\n```sh\nls\n```\n````\n", "```sh\nls\n```\n"),
        ("```sh\nls\n```\ntext\n```sh\npwd\n```\n", None),
        ("Here:\n```\na\n```\n", None),
        ("```\na\n```\nDone.\n", None),
        ("```\nnever closed\n", None),
        ("  plain\n", None),
    ],
)
def test_only_a_fence_around_the_whole_answer_is_removed(answer, inside):
    assert runner.unfenced(answer) == (inside or answer)
