import subprocess
import sys

import filelock
import pytest

from core import locks
from tests.support.team import ROOT


def test_a_lock_has_one_holder_until_it_is_closed(tmp_path):
    path = tmp_path / "new" / "a.lock"
    with locks.held(path, 0):
        assert locks.claim(path) is None
        with pytest.raises(locks.Busy):
            locks.held(path, 0.02)
    with locks.claim(str(path)) as file:
        file.write(b"kept")
    with locks.held(path, 0):
        assert path.read_bytes() == b"kept"


def test_it_excludes_the_first_release_which_uses_filelock(tmp_path):
    path = tmp_path / "a.lock"
    with filelock.FileLock(path):
        assert locks.claim(path) is None
    with locks.held(path, 0), pytest.raises(filelock.Timeout):
        filelock.FileLock(path).acquire(timeout=0)


def test_it_loads_nothing_slow():
    code = "import sys, core.locks; assert not {'filelock', 'pathlib', 'typing', 'contextlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, check=True)
