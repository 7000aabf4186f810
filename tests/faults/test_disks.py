"""A full disk and a read-only folder. Modes would not do, since root ignores them, so these are real mounts."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.faults import scenes
from tests.support import crash

NEW_USERS, NEW_MOUNTS = 0x10000000, 0x20000
READ_ONLY, REMOUNT, BIND = 1, 32, 4096
SCENES = [scenes.put, scenes.sync, *([scenes.resolve, scenes.init] if crash.LONG else [])]
ENOUGH = 40 if crash.LONG else 2  # successes in a row; a write is acknowledged well before its last step


def libc(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def mount(source, target, kind=None, flags=0, options=None):
    libc("mount", os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), options)


def on_a_small_disk(folder):
    """Moves `folder` to a tmpfs that only this process and its children see. Only for a forked process."""
    if sys.platform != "linux":
        pytest.skip("private mounts need Linux")
    copy = shutil.copytree(folder, folder.parent.with_name("before-mount"), symlinks=True)
    maps = {"setgroups": "deny", "uid_map": f"0 {os.getuid()} 1", "gid_map": f"0 {os.getgid()} 1"}
    try:
        libc("unshare", NEW_USERS | NEW_MOUNTS)
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)
        mount("tmpfs", folder, b"tmpfs", options=b"size=4m")
    except OSError as error:
        pytest.skip(f"this system allows no private mount ({error})")
    shutil.copytree(copy, folder, symlinks=True, dirs_exist_ok=True)


def attempt(scene):
    """Whether the command was acknowledged. If not, it must have said so."""
    ran = scene.member.ox(*scene.command, status=None)
    assert ran.status in (0, 3) or (ran.status == 1 and "error: " in ran.err and "hint: " in ran.err), ran
    return ran.status != 1


@pytest.mark.parametrize("build", SCENES)
def test_a_disk_that_fills_up_at_any_point(team, build):
    scene = build(team)
    home = scene.member.home

    def sweep():
        on_a_small_disk(home)
        saved, answers, blocks = crash.Saved(team.root), [], 0
        while answers[-ENOUGH:] != [True] * ENOUGH:
            assert blocks < 500, "it fails even with room to spare"
            saved.restore()
            disk = os.statvfs(home)
            (home / "ballast").write_bytes(b"x" * (disk.f_bavail - blocks) * disk.f_frsize)
            answers.append(attempt(scene))
            (home / "ballast").unlink()
            crash.age_lock_files(home)
            try:
                scene.recover(team, len(answers) % 2, acknowledged=answers[-1])
            except AssertionError as failure:
                failure.add_note(f"with {blocks} free blocks")
                raise
            blocks += 1 if crash.LONG else min(1 + 2 * blocks, 16)
        return answers

    assert crash.forked(sweep)[0] is False


@pytest.mark.parametrize("build", [scenes.put, scenes.sync])
def test_a_read_only_folder(team, build):
    scene = build(team)
    checkout = scene.member.path()

    def sweep():
        on_a_small_disk(scene.member.home)
        saved, answers = crash.Saved(team.root), {}
        for turn, name in enumerate((".", ".git/objects", ".git/refs", "memory")):
            saved.restore()
            mount(checkout / name, checkout / name, flags=BIND)
            mount("", checkout / name, flags=REMOUNT | BIND | READ_ONLY)
            answers[name] = attempt(scene)
            libc("umount", os.fsencode(checkout / name))
            scene.recover(team, turn % 2, acknowledged=answers[name])
        return answers

    # A put needs only the pending folder.
    assert list(crash.forked(sweep).values()) == [False] + [build is scenes.put] * 3


@pytest.mark.parametrize(("size", "kept"), [(100, False), (20_000, True)])
def test_a_quota_on_the_size_of_files(team, size, kept):
    """Needs no mount, so it runs everywhere."""
    scene = scenes.put(team)

    def limited():
        crash.limit_file_size(size)
        return attempt(scene)

    assert crash.forked(limited) == kept
    scene.recover(team, put_first=False, acknowledged=kept)
