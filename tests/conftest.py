import functools
import gc
import os
import shutil
import sys

import pytest
import typer.main
from hypothesis import HealthCheck, settings

from tests.support import saved_members
from tests.support.team import Team

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile("long" if os.environ.get("OX_TEST_LONG") else "quick")

KEPT = ("PATH", "CI", "TMPDIR", "OX_TEST_", "PYTEST_")
RAM_DISK = "/dev/shm"
SLOW_FILES = ("test_real.py", "test_real_cron.py", "test_crashes.py", "test_disks.py", "test_fleet*.py")


def pytest_configure():
    # Many containers turn this off, and every run would then compile ox and its tests again.
    sys.dont_write_bytecode = False
    if "TMPDIR" not in os.environ and _ram_disk_is_usable():
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", RAM_DISK)
    # Typer builds every command of a group on each run, which takes longer than most commands do.
    typer.main.get_command_from_info = functools.cache(typer.main.get_command_from_info)


def _ram_disk_is_usable():
    """ox and git flush every write, which is free in memory. Docker's RAM disk is too small, and runs no program."""
    if not os.access(RAM_DISK, os.W_OK):
        return False
    runs_programs = not os.statvfs(RAM_DISK).f_flag & os.ST_NOEXEC
    return runs_programs and shutil.disk_usage(RAM_DISK).free > 2**30


def pytest_itemcollected(item):
    """Marks the slow lane, which `scripts/test` leaves out and `scripts/test --all` runs."""
    names = item.function.__code__.co_names
    opens_browser = "browsing" in names
    runs_real_agent = "agents" in names and "serving" in names
    if opens_browser or runs_real_agent or any(map(item.path.match, SLOW_FILES)):
        item.add_marker("slow")


def pytest_collection_finish():
    # What is loaded by now stays to the end, so the garbage collector need not walk it again and again.
    gc.freeze()


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """No test sees the real HOME, git settings, editor or keys."""
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("OX_BACKGROUND", "0")
    monkeypatch.setenv("EDITOR", "false")
    monkeypatch.chdir(home)


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def ana(team):
    return saved_members.member(team, "ana")


@pytest.fixture
def ben(team):
    return saved_members.member(team, "ben")


@pytest.fixture
def solo(team):
    """Someone with a code repository, who has not run `ox init`."""
    return team.member("solo", bound=False)
