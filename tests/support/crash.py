"""Kills a real ox process at step 1, 2, 3… of what it writes. The shipped code knows nothing of this.

The victim is forked from the test's process, so its imports are done. An audit hook numbers its steps: each
open for writing, rename, unlink, mkdir and fsync, and each program that it starts. A rehearsal finds the steps
that changed the disk, since a kill after any other would leave what the kill before it left. With OX_TEST_LONG
none of those is left out; without it, see `_kind`.
"""

import errno
import os
import pickle
import re
import resource
import shutil
import signal
import sys
import time
import traceback
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing import Pipe

import pytest

LONG = bool(os.environ.get("OX_TEST_LONG"))
_EVENTS = {"subprocess.Popen", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.truncate", "os.chmod"}
_OUT_OF_SIGHT = re.compile(r"/\.draft-|\.tmp$|/\.git/ox/(incoming|\w+\.lock)$")  # what no later command reads


def forked(job):
    """What `job` returns in a process of its own, or None when SIGKILL ended it."""
    ours, theirs = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            try:
                outcome = (job(), None, None)
            except pytest.skip.Exception as skipped:
                outcome = (None, skipped.msg, None)
            except BaseException:
                outcome = (None, None, traceback.format_exc())
            theirs.send_bytes(pickle.dumps(outcome))
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        try:
            result, skipped, failure = ours.recv()
        except EOFError:
            assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
            return None
    os.waitpid(child, 0)
    if skipped:
        pytest.skip(skipped)
    assert not failure, failure
    return result


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def limit_file_size(size):
    """Past `size`, a write fails in Python, and kills git with a signal on which it cleans nothing up."""
    for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, size)):
        resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


class Saved:
    """A folder as it is now. It comes back at the same path, which bindings and remotes name."""

    def __init__(self, root):
        self.root, self.copy = root, root.with_name(f"{root.name}.saved")
        shutil.copytree(root, self.copy, symlinks=True)

    def restore(self):
        shutil.rmtree(self.root, onerror=_unless_mounted)
        shutil.copytree(self.copy, self.root, symlinks=True, dirs_exist_ok=True)


def _unless_mounted(_function, _path, error):
    if error[1].errno not in (errno.EBUSY, errno.ENOTEMPTY):
        raise error[1]


@dataclass(frozen=True)
class Step:
    number: int
    what: str
    inside: bool = False  # git dies at its first write, and ox with it; otherwise ox dies once the step is over

    @property
    def is_telling(self):
        pattern = r" (config|update-ref) " if self.inside else r"^os\.rename .*/pending/"
        return bool(re.search(pattern, self.what))

    def __str__(self):
        return f"killed {'inside' if self.inside else 'after'} step {self.number}: {self.what}"


def _run_in_steps(member, arguments, before):
    """Calls `before(number, what)` ahead of each step, and once more at the end. Only for a forked process."""
    count, fsync = 0, os.fsync

    def step(what):
        nonlocal count
        count += 1
        before(count, what)

    def audit(event, details):
        if event == "subprocess.Popen":
            step(" ".join(["run", *map(str, details[1])]))
        elif event in _EVENTS or (event == "open" and isinstance(details[0], str) and _for_writing(details[2])):
            step(f"{event} {details[0]}")

    os.fsync = lambda descriptor: (step("fsync"), fsync(descriptor))[1]
    sys.dont_write_bytecode = True
    sys.addaudithook(audit)
    member.ox(*arguments, status=None)
    step("exit")


def _for_writing(flags):
    return flags & (os.O_WRONLY | os.O_RDWR)


def _state(root):
    found = set()
    for entry in os.scandir(root):
        if entry.is_dir(follow_symlinks=False):
            found |= {(entry.path,), *_state(entry.path)}
        else:
            status = entry.stat(follow_symlinks=False)
            found.add((entry.path, status.st_ino, status.st_size, status.st_mtime_ns))
    return found


def _writing_steps(root, member, arguments):
    seen = []
    _run_in_steps(member, arguments, lambda _number, what: seen.append((what, _state(root))))
    pairs = enumerate(pairwise(seen), 1)
    steps, kinds = [], set()
    for number, ((what, before), (_, after)) in pairs:
        changed = {each[0] for each in before ^ after}
        for inside in (False, True) if what.startswith("run ") else (False,):
            kind = _kind(what, changed, inside)
            if changed and (LONG or kind is None or kind not in kinds):
                steps.append(Step(number, what, inside))
                kinds.add(kind)
    return steps


def _kind(what, changed, inside):
    """Steps of one kind leave the same sort of mess, so a quick run kills at the first only. None is unique."""
    if all(_OUT_OF_SIGHT.search(path) for path in changed):
        return "out of sight", what.split()[0], inside
    # The checkout, and git's verb.
    return tuple(re.findall(r" -C \S+| [a-z][a-z-]+(?= |$)", what)[:2]) if inside else None


def _kill(member, arguments, step):
    def before(number, what):
        if number == step.number and step.inside:
            limit_file_size(0)
        if number > step.number or what == "exit":
            die()

    assert forked(lambda: _run_in_steps(member, arguments, before)) is None


def age_lock_files(root):
    """Spares a test the second that ox grants a fresh lock file."""
    for path in root.rglob("*.lock"):
        os.utime(path, (time.time() - 60,) * 2)


def at_every_step(root, member, arguments, recover, share=(0, 1), stride=1):
    """For each step: restores `root`, kills the command there, and calls `recover(turn)`.

    `turn` counts the kills, for a test to vary what comes next. `share` is (which, out of how many).
    A quick run takes one step in `stride`, and every step that makes a write last or leaves a lock file.
    """
    saved = Saved(root)
    steps = forked(lambda: _writing_steps(root, member, arguments))
    assert len(steps) > 5 and any(each.inside for each in steps), "the hook no longer sees what ox writes"
    steps = [each for at, each in enumerate(steps) if LONG or at % stride == 0 or each.is_telling]
    for turn, step in enumerate(steps[share[0] :: share[1]]):
        for variation in (turn, turn + 1) if LONG else (turn,):
            saved.restore()
            _kill(member, arguments, step)
            age_lock_files(root)
            try:
                recover(variation)
            except AssertionError as failure:
                failure.add_note(str(step))
                raise
