"""Syncs over real SSH and HTTP, and what an unattended sync does when the server will not play."""

import json
import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import servers
from tests.support.team import OX, git

PASSWORD = "tr0ub4dor-and-3"
FACT = "Deploys need the VPN."
# Makes stdin the controlling terminal, which is where git and ssh ask their questions.
ON_TERMINAL = """
import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def ssh(tmp_path):
    return servers.Ssh(tmp_path / "sshd")


@pytest.fixture
def http(team):
    with servers.Http(team.root, PASSWORD).serving() as server:
        yield server


def over_ssh(team, ssh, name="ana"):
    member = team.member(name, bound=False)
    git(member.project, "config", "core.sshCommand", ssh.command)
    member.ox("init", "--team", ssh.url(team.remote))
    return member


def over_http(team, http, name="ana"):
    member = team.member(name, bound=False)
    member.ox("init", "--team", http.url(team.remote))
    return member


def exchange(ana, ben):
    ana.put("from ana")
    ben.put("from ben")
    for member in (ana, ben, ana):
        assert member.sync()["outcome"] == "synced"
    assert ana.facts() == ben.facts() == ["from ana", "from ben"]


@contextmanager
def failing_unattended(member):
    """Runs an unattended sync that has every means to ask, and checks that it fails without using one."""
    asked, askpass = member.home / "asked", member.home / "askpass"
    askpass.write_text(f"#!/bin/sh\necho \"$1\" >'{asked}'\n")
    askpass.chmod(0o755)
    screen, terminal = pty.openpty()
    sync = member.spawn(
        *("sync", "--all", "--unattended", "--json"),
        command=[sys.executable, "-c", ON_TERMINAL, *OX],
        env={"SSH_ASKPASS": str(askpass), "DISPLAY": "none"},
        stdin=terminal,
        start_new_session=True,
    )
    report = {}
    try:
        yield report
        out, err = sync.communicate(timeout=25)
        assert not select.select([screen], [], [], 0)[0], os.read(screen, 1000)
    finally:
        sync.kill()
        os.close(screen)
        os.close(terminal)
    assert not asked.exists(), asked.read_text()
    assert sync.returncode == 1, (out, err)
    assert PASSWORD.encode() not in out + err
    report |= next(repo for repo in json.loads(out)["repos"] if repo["kind"] == "team")
    assert report["outcome"] == "failed"


def failure_of(member):
    with failing_unattended(member) as report:
        member.put(FACT)
    assert member.facts() == [FACT]
    return report["error"]


def test_two_members_over_ssh_with_the_code_repositorys_ssh_command(team, ssh):
    with ssh.serving():
        ana, ben = over_ssh(team, ssh), over_ssh(team, ssh, "ben")
        exchange(ana, ben)
    assert ana.git("config", "core.sshCommand") == ssh.command


def test_two_members_over_http(team, http):
    exchange(over_http(team, http), over_http(team, http, "ben"))


def test_an_unknown_host_key_is_neither_asked_about_nor_trusted(team, ssh):
    with ssh.serving():
        ana = over_ssh(team, ssh)
        ssh.known_hosts.write_text("")
        assert "host key" in failure_of(ana).lower()
    assert ssh.known_hosts.read_text() == ""


def test_ssh_does_not_ask_for_a_password(team, ssh):
    with ssh.serving():
        ana = over_ssh(team, ssh)
        (ssh.folder / "authorized_keys").write_text("")
        assert "denied" in failure_of(ana).lower()


def test_ssh_does_not_ask_for_a_passphrase(team, ssh):
    with ssh.serving():
        ana = over_ssh(team, ssh)
        subprocess.run(["ssh-keygen", "-p", "-N", PASSWORD, "-f", ssh.key], check=True, capture_output=True)
        assert "denied" in failure_of(ana).lower()


def test_http_does_not_ask_for_a_password(team, http):
    ana = team.member("ana", bound=False)
    stored = ana.home / ".git-credentials"
    stored.write_text(http.url(team.remote) + "\n")
    (ana.home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    ana.ox("init", "--team", http.url(team.remote, credentials=False))
    stored.unlink()
    assert failure_of(ana)


def test_a_silent_ssh_server_times_out(team, ssh):
    with ssh.serving():
        ana = over_ssh(team, ssh)
    ana.ox("config", "set", "sync.timeout_seconds", "1")
    with servers.silence(ssh.port):
        assert failure_of(ana)


def test_puts_go_on_while_an_http_server_hangs(team, http):
    ana = over_http(team, http)
    ana.ox("config", "set", "sync.timeout_seconds", "2")
    http.hanging = True
    with failing_unattended(ana):
        assert http.hung.wait(30)
        ana.put(FACT)
        assert ana.facts() == [FACT]
    http.hanging = False
    ana.ox("config", "unset", "sync.timeout_seconds")
    assert ana.sync()["outcome"] == "synced"
    assert git(team.remote, "grep", FACT, "main")


def test_credentials_in_the_url_are_never_shown_logged_or_committed(team, http):
    ana = team.member("ana", bound=False)
    said = [ana.ox("init", "--team", http.url(team.root / "missing.git"), status=None)]
    said += [ana.ox("init", "--team", http.url(team.remote))]
    said += [ana.ox("memory", "put", FACT, "--sync"), ana.ox("sync", "--json")]
    http.password = "changed"
    said += [ana.ox("sync", "--unattended", status=1), ana.ox("sync", status=1)]
    said += [ana.ox("status"), ana.ox("status", "--json")]
    files = [ana.project / ".ox.toml", ana.home / ".local/state/ox/sync.log"]
    texts = [ran.out + ran.err for ran in said] + [file.read_text() for file in files]
    texts += [git(team.remote, "log", "--all", "--patch"), str(ana.path())]
    assert [text for text in texts if PASSWORD in text] == []
