"""The timer, against stand-ins for the schedulers' programs, so that no test changes the real ones."""

import os
import plistlib
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from core import launch
from flows.timer import control, cron, job, loop, model
from tests.support.team import need

AWKWARD = ["plain", "with space", "50%h", "$HOME ${x} `id`", 'it\'s "so"', "back\\\\slash\\%", "é;#=&"]
THEIRS = b"# caf\xe9\r\nMAILTO=me\n\n@daily backup 50\\%  \n#* * * * * paused # ox timer\n"

STAND_INS = {
    "crontab": """
        [ -e "$0.broken" ] && { echo "crontab: permission denied" >&2; exit 1; }
        [ "$1" = - ] && exec cat >"$0.table"
        cat "$0.table" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; }
    """,
    "systemctl": 'echo "$*" >>"$0.calls"; [ -e "$0.up" ] && [ ! -e "$0.refuses-$2" ]',
    "launchctl": 'echo "$*" >>"$0.calls"; [ -e "$0.up" ]',
}


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    for name, body in STAND_INS.items():
        program(folder / name, body)
    monkeypatch.setenv("PATH", f"{folder}:{Path(shutil.which('git')).parent}:/usr/bin:/bin")
    monkeypatch.setattr(cron, "running", lambda: not (folder / "cron.down").exists())
    return folder


@pytest.fixture
def stand_in_ox(tmp_path, monkeypatch):
    """Puts a script in ox's place. By default it writes its arguments and surroundings to `said`."""

    def replace(folder="ox", body=None):
        said = tmp_path / "said"
        body = body or f'printf "%s\\n" "$*" "$OX_HOME" "$SSH_AUTH_SOCK" >{said}'
        file = program(tmp_path / folder / "ox", body)
        monkeypatch.setattr(launch, "command", lambda: [str(file)])
        return said

    return replace


def run_as_cron(line):
    command = line.split(" ", 5)[5]
    assert len(command.encode()) < 1000
    assert not re.search(r"(?<!\\)%|\\\\", command), "cron would cut or change this"
    subprocess.run(["env", "-i", "/bin/sh", "-c", command.replace("\\%", "%")], check=True, cwd="/")


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("long_path", [False, True])
def test_the_cron_line_runs_in_a_bare_environment(tools, stand_in_ox, tmp_path, monkeypatch, name, long_path):
    said = stand_in_ox(name)
    monkeypatch.setenv("OX_HOME", str(tmp_path / name))
    if long_path:
        monkeypatch.setenv("PATH", os.environ["PATH"] + "".join(f":/opt/tool-{n}/bin" for n in range(80)))
    control.install(5, "cron")
    run_as_cron((tools / "crontab.table").read_text())
    assert said.read_text().splitlines() == ["sync --all --unattended", str(tmp_path / name), ""]


def test_the_cron_line_syncs(tools, ana, ben):
    ana.put("Deploys need the VPN.")
    ana.ox("timer", "install")
    run_as_cron((tools / "crontab.table").read_text())
    ben.sync()
    assert ben.facts() == ["Deploys need the VPN."]


def test_the_agent_of_a_later_login_is_found(tools, stand_in_ox, monkeypatch):
    said = stand_in_ox()
    with tempfile.TemporaryDirectory() as short:  # a socket's path has about 100 bytes
        earlier, stale, socket = (Path(short, f"ssh-{name}/agent.1") for name in "abc")
        monkeypatch.setenv("SSH_AUTH_SOCK", str(earlier))
        control.install(5, "cron")
        program(stale, "")
        socket.parent.mkdir()
        agent = subprocess.Popen([need("ssh-agent", "it holds the key"), "-Da", socket], stdout=subprocess.PIPE)
        try:
            wait_for(socket.exists)
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
            subprocess.run(["ssh-add", "-q", "key"], env={**os.environ, "SSH_AUTH_SOCK": socket}, check=True)
            run_as_cron((tools / "crontab.table").read_text())
        finally:
            agent.terminate()
            agent.communicate()
    assert said.read_text().splitlines()[2] == str(socket)


@pytest.mark.parametrize("name", AWKWARD)
def test_the_units_pass_systemds_own_check(stand_in_ox, tools, tmp_path, monkeypatch, name):
    stand_in_ox(name)
    (tools / "systemctl.up").touch()
    monkeypatch.setenv("OX_HOME", str(tmp_path / name))
    monkeypatch.setenv("SSH_AUTH_SOCK", str(tmp_path / name / "ssh-a/agent.1"))
    units = list(control.install(7).entries)
    verify = [need("systemd-analyze", "it checks the units"), "--user", "verify", *units]
    environment = {**os.environ, "XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(verify, capture_output=True, text=True, env=environment)
    assert done.returncode == 0 and "ox-sync" not in done.stderr, done.stderr


def test_other_crontab_entries_stay_byte_for_byte(tools, solo):
    table = tools / "crontab.table"
    table.write_bytes(THEIRS)
    solo.ox("timer", "install")
    solo.ox("timer", "install", "--every", "10")
    assert re.fullmatch(re.escape(THEIRS) + rb"\*/10 \* \* \* \* [^\n]*\n", table.read_bytes())
    assert solo.ox("timer", "remove", "--json").json == {"removed": ["cron"]}
    assert table.read_bytes() == THEIRS
    assert solo.ox("timer", "remove").out == "No timer was installed.\n"


def test_a_crontab_that_cannot_be_read_is_not_replaced(tools, solo):
    (tools / "crontab.table").write_bytes(THEIRS)
    program(tools / "crontab", '[ "$1" = - ] && exec cat >"$0.table"; echo "I/O error" >&2; exit 1')
    assert "I/O error" in solo.ox("timer", "install", status=1).err
    assert (tools / "crontab.table").read_bytes() == THEIRS


@pytest.mark.parametrize(
    ("asked", "kept", "schedule"),
    [(1, 1, "* * * * *"), (7, 6, "*/6 * * * *"), (59, 30, "*/30 * * * *"), (150, 120, "0 */2 * * *")],
)
def test_cron_gets_the_nearest_even_interval(solo, asked, kept, schedule):
    ran = solo.ox("timer", "install", "--print", "--every", asked)
    assert ran.out.startswith(f"{schedule} /usr/bin/env ")
    assert (f"using {kept}" in ran.err) == (asked != kept)


@pytest.mark.parametrize("scheduler", control.SCHEDULERS)
def test_print_changes_nothing(tools, solo, scheduler):
    assert "sync --all --unattended" in solo.ox("timer", "install", "--print", "--scheduler", scheduler).out
    state = solo.ox("timer", "status", "--json").json
    assert (state["installed"], state["problems"]) == (False, [])


def test_another_scheduler_replaces_the_first(tools, stand_in_ox):
    stand_in_ox()
    assert control.install(5).scheduler == "cron"
    for name, up in (("systemd", "systemctl.up"), ("launchd", "launchctl.up")):
        (tools / up).touch()
        control.install(7)
        assert control.status() == control.Status(True, name, 7)
    (agent,) = control.SCHEDULERS["launchd"].read().values()
    assert plistlib.loads(agent.encode())["StartInterval"] == 420
    assert "--user disable --now ox-sync.timer" in (tools / "systemctl.calls").read_text()
    assert control.remove() == ["launchd"]
    assert control.status() == control.Status(False)


def test_a_failed_switch_leaves_the_old_timer(tools, solo):
    solo.ox("timer", "install")
    (tools / "systemctl.up").touch()
    (tools / "systemctl.refuses-enable").touch()
    solo.ox("timer", "install", status=1)
    state = solo.ox("timer", "status", "--json").json
    assert (state["scheduler"], state["minutes"], state["problems"]) == ("cron", 5, [])


def test_with_no_scheduler_running_the_daemon_is_suggested(tools, solo):
    (tools / "cron.down").touch()
    assert "ox daemon" in solo.ox("timer", "install", status=1).err
    assert "cron is not running" in solo.ox("timer", "install", "--scheduler", "cron").out


@pytest.mark.parametrize("flags", [("--every", "0"), ("--every", "9999"), ("--scheduler", "at")])
def test_bad_flags(solo, flags):
    solo.ox("timer", "install", *flags, status=2)


def test_a_newline_cannot_start_another_crontab_line(solo):
    solo.ox("timer", "install", env={"GIT_SSH_COMMAND": "ssh\n-v"}, status=2)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ("rm ox/ox", "which is gone"),
        ("echo exit 1 >>ox/ox", "does not start"),
        ("rm agent", "SSH agent"),
        ("rm bin/crontab.table", "has gone from cron"),
        ("echo '@hourly x # ox timer' >bin/crontab.table", "was edited"),
        ("touch bin/crontab.broken", "permission denied"),
    ],
)
def test_status_notices(stand_in_ox, tmp_path, monkeypatch, damage, said):
    stand_in_ox()
    monkeypatch.setenv("SSH_AUTH_SOCK", str(program(tmp_path / "agent", "")))
    control.install(5)
    subprocess.run(damage, shell=True, cwd=tmp_path, check=True)
    (problem,) = control.status().problems
    assert said in problem


def test_secrets_are_not_recorded(solo):
    secrets = {
        "GITHUB_TOKEN": "hunter2",
        "OX_TEAM_URL": "https://ana:hunter2@git.invalid/team.git",
        "https_proxy": "http://ana:hunter2@proxy.invalid:3128",
        "http_proxy": "ana:hunter2@proxy.invalid:3128",
        "GIT_SSH_COMMAND": "sshpass -p hunter2 ssh",
    }
    ran = solo.ox("timer", "install", "--print", "--every", "5", env=secrets)
    assert "hunter2" not in ran.out + ran.err
    assert "https_proxy holds a credential" in ran.err


@pytest.mark.parametrize("command", ["ssh -i ~/.ssh/work -p 2222", "ssh -o PasswordAuthentication=no"])
def test_an_ordinary_ssh_command_is_recorded(monkeypatch, command):
    monkeypatch.setenv("GIT_SSH_COMMAND", command)
    assert job.current(5).environment["GIT_SSH_COMMAND"] == command


def test_the_timer_records_and_mentions_its_model_but_no_key(solo, tools):
    claude = program(tools / "claude", "")
    path = f"{solo.project}/node_modules/.bin:{os.environ['PATH']}"
    env = {model.VARIABLE: "claude", "ANTHROPIC_API_KEY": "made-up", "CLAUDE_CONFIG_DIR": "/conf", "PATH": path}
    ran = solo.ox("timer", "install", "--scheduler", "cron", env=env)
    assert f"to claude ({model.VARIABLE})" in ran.out
    assert "ANTHROPIC_API_KEY will not reach it" in ran.err
    with solo.machine():
        written = "".join(cron.read().values())
    assert f"{model.VARIABLE}=claude" in written and "CLAUDE_CONFIG_DIR=/conf" in written
    assert "made-up" not in written and "node_modules" not in written

    claude.unlink()
    state = solo.ox("timer", "status", "--json").json
    assert state["model"] == "claude" and "claude, is gone" in state["problems"][0]


def test_the_timer_refuses_a_relative_model_and_ignores_the_terminals(solo, tools):
    ran = solo.ox("timer", "install", "--scheduler", "cron", env={model.VARIABLE: "./merge"}, status=2)
    assert model.VARIABLE in ran.err and "relative" in ran.err
    assert not (tools / "crontab.table").exists()

    ran = solo.ox("timer", "install", "--print", env={"OX_LLM_MERGE_BIN": "claude"})
    assert "LLM_MERGE_BIN" not in ran.out and "ignores OX_LLM_MERGE_BIN" in ran.err


@pytest.mark.parametrize(
    ("name", "key", "file", "saved"),
    [
        ("gemini", "GEMINI_API_KEY", ".gemini/.env", "GEMINI_API_KEY=made-up\n"),
        ("codex", "OPENAI_API_KEY", ".codex/auth.json", "{}"),
    ],
)
def test_a_key_that_the_cli_keeps_itself_draws_no_warning(solo, tools, name, key, file, saved):
    program(tools / name, "")
    assert key in solo.ox("timer", "install", "--print", env={model.VARIABLE: name, key: "made-up"}).err
    (solo.home / file).parent.mkdir()
    (solo.home / file).write_text(saved)
    assert "warning" not in solo.ox("timer", "install", "--print", env={model.VARIABLE: name}).err


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_loop_outlives_failures_and_ends_a_stuck_sync(stand_in_ox, monkeypatch):
    stand_in_ox(body="echo >>runs; [ $(wc -l <runs) -lt 3 ] && exit 1; trap '' INT; kill $PPID; sleep 60")
    monkeypatch.setattr(loop, "_ENDING", [(0.1, number) for _, number in loop._ENDING])
    started = time.monotonic()
    assert loop.run(lambda: 0) == 0
    assert Path("runs").read_text() == "\n" * 3
    assert time.monotonic() - started < 30


def test_once_passes_on_the_syncs_status(stand_in_ox, solo):
    stand_in_ox(body="exit 3")
    solo.ox("daemon", "--once", status=3)


def test_the_daemon_syncs_and_ends_cleanly_on_sigterm(ana, ben):
    ana.put("Deploys need the VPN.")
    daemon = ana.spawn("daemon")
    try:
        wait_for(lambda: ana.status()["ahead"] == 0)
    finally:
        daemon.send_signal(signal.SIGTERM)
        _, said = daemon.communicate(timeout=30)
    assert daemon.returncode == 0 and b"Traceback" not in said
    ben.sync()
    assert ben.facts() == ["Deploys need the VPN."]


def test_launchd_gets_the_job_once_the_old_one_has_gone(tools, stand_in_ox, monkeypatch):
    stand_in_ox()
    lingers = 'echo "$*" >>"$0.calls"; [ "$1" != bootstrap ] || [ "$(grep -c ^bootstrap "$0.calls")" -gt 3 ]'
    program(tools / "launchctl", lingers)
    monkeypatch.setenv("SSH_AUTH_SOCK", "/private/var/run/com.apple.launchd.abc/Listeners")
    (agent,) = control.install(5, "launchd").entries.values()
    verbs = [line.split()[0] for line in (tools / "launchctl.calls").read_text().splitlines()]
    assert verbs[-5:] == ["enable", *["bootstrap"] * 4]
    assert "SSH_AUTH_SOCK" not in agent, "launchd gives the job today's socket"


def test_status_names_a_recorded_launchd_socket_that_has_gone(stand_in_ox, tmp_path, monkeypatch):
    stand_in_ox()
    monkeypatch.setenv("SSH_AUTH_SOCK", str(tmp_path / "com.apple.launchd.abc/Listeners"))
    control.install(5, "cron")
    assert any("SSH agent" in problem for problem in control.status().problems)
