"""Conditions of a Mac, a network disk and a newer git, imitated."""

import fcntl
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil

from core import durable
from core.repo import blockers, git
from tests.support.team import OX
from tests.support.team import git as run_git


def as_on_a_mac(member, path, twin):
    """Both names are one file, as on a disk that ignores letter case."""
    root = member.path()
    (root / twin).unlink()
    (root / twin).hardlink_to(root / path)
    (root / ".GIT").symlink_to(".git")


def test_files_in_folders_that_differ_only_in_case_keep_their_texts(team, ana, ben):
    ana.write("docs/notes.md", "small\n")
    ana.write("Docs/notes.md", "capital\n")
    for member in (ana, ben):
        member.sync()
    as_on_a_mac(ben, "docs/notes.md", "Docs/notes.md")
    assert "letter case" in ben.ox("sync").err
    assert run_git(team.remote, "show", "main:Docs/notes.md") == "capital"


def test_deleting_one_of_two_such_files_does_not_delete_the_other(team, ana, ben, monkeypatch):
    ana.write("docs/notes.md", "same\n")
    ana.write("Docs/notes.md", "same\n")
    for member in (ana, ben):
        member.sync()
    as_on_a_mac(ben, "docs/notes.md", "Docs/notes.md")
    (ana.path() / "Docs/notes.md").unlink()
    ana.sync()
    unlink, twin = os.unlink, ben.path() / "docs/notes.md"
    monkeypatch.setattr(os, "unlink", lambda path, **how: (unlink(path, **how), "/Docs/" in str(path) and unlink(twin)))
    ben.sync()
    ben.sync()
    assert run_git(team.remote, "show", "main:docs/notes.md") == "same"


def test_a_live_git_is_told_from_a_dead_one_without_proc(ana, monkeypatch):
    ana.put("A first commit")
    exists = os.path.exists
    monkeypatch.setattr(os.path, "exists", lambda path: not str(path).startswith("/proc/self") and exists(path))
    checkout = SimpleNamespace(path=ana.path())
    with subprocess.Popen(["git", "cat-file", "--batch"], cwd=ana.path(), stdin=subprocess.PIPE):
        assert blockers.git_is_running(checkout) is True
    assert blockers.git_is_running(checkout) is False


def test_a_write_is_forced_past_the_drives_cache_where_that_is_needed(solo, tmp_path, monkeypatch):
    forced = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: forced.append(command))
    durable.write(tmp_path / "file", b"data")
    assert forced == [51, 51], "the file, and its folder"
    monkeypatch.undo()
    assert git.text(None, "config", "core.fsyncMethod") == "fsync"


def test_hooks_in_the_users_settings_do_not_run(team, ana):
    """Git runs these from 2.54 on, and CI has such a git."""
    settings = ana.home / ".gitconfig"
    for event in ("pre-push", "reference-transaction", "post-index-change"):
        run_git(ana.home, "config", "--file", settings, "--add", "hook.mine.event", event)
    # The remote is on this machine, and its hooks are not ox's to switch off.
    command = f'case "$PWD" in {ana.home}/*) touch {ana.home}/ran; exit 1;; esac; :'
    run_git(ana.home, "config", "--file", settings, "hook.mine.command", command)
    ana.env["GIT_CONFIG_GLOBAL"] = str(settings)
    ana.put("A fact")
    assert ana.sync()["pushed"] and not (ana.home / "ran").exists()


def test_a_cache_on_a_network_disk_has_no_write_ahead_log(ana, ben, monkeypatch):
    disks = [SimpleNamespace(mountpoint="/", fstype="ext4"), SimpleNamespace(mountpoint=str(ana.home), fstype="nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    for member, mode in ((ana, "delete"), (ben, "wal")):
        shutil.rmtree(member.home / ".cache", ignore_errors=True)
        member.put("The pool has eight connections")
        member.ox("index", "--disputes")
        caches = list((member.home / ".cache").rglob("*.sqlite"))
        assert len(caches) >= 2
        assert {sqlite3.connect(each).execute("PRAGMA journal_mode").fetchone()[0] for each in caches} == {mode}


def test_a_timers_run_that_hangs_is_ended(team, ana):
    ana.put("A fact")
    hook = team.remote / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nwhile echo still here; do sleep 1; done\n")
    hook.chmod(0o755)
    shortened = "from flows.timer import watchdog; watchdog.LONGEST_RUN = 2; import ox; ox.main()"
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {os.path.dirname(OX[1])!r}); {shortened}"]
    started = time.monotonic()
    ana.run("sync", "--all", "--unattended", command=command, status=1)
    assert time.monotonic() - started < 60 and "was stopped" in (ana.home / ".local/state/ox/sync.log").read_text()
    hook.unlink()
    assert ana.sync()["pushed"]
