"""Makes or updates the checkout's .venv for scripts/ox and scripts/test, with the standard library alone.

This is Python rather than shell for the sake of flock, which a killed process cannot leave locked.
"""

import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin/python"
# Each is there for the length of one step, so that the next run knows where a killed one stopped.
UNMADE = VENV / "unmade"
UNFINISHED = VENV / "unfinished"


def run(command: list[str | Path], lock: int, hint: str) -> None:
    # The child shares the lock, since it may outlive this process.
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, pass_fds=[lock])
    if done.returncode:
        sys.exit(f"{done.stdout.decode(errors='replace')}\nerror: Could not set up {VENV}.\nhint: {hint}")


def can_run(code: str) -> bool:
    return PYTHON.exists() and subprocess.run([PYTHON, "-I", "-c", code], capture_output=True).returncode == 0


def make(lock: int) -> None:
    sound = not UNMADE.exists() and can_run("import sys; sys.exit(sys.version_info < (3, 11))")
    if sound and can_run("import pip"):
        return
    if not all(importlib.util.find_spec(module) for module in ("venv", "ensurepip")):
        sys.exit(
            f"error: {sys.executable} cannot make virtual environments.\n"
            "hint: On Debian or Ubuntu, run `sudo apt install python3-venv`, then try again."
        )
    if not sound:
        shutil.rmtree(VENV, ignore_errors=True)
        VENV.mkdir(exist_ok=True)
        UNMADE.touch()
    # By its real name, so that a system upgrade breaks the link instead of swapping the version behind it.
    python = os.path.realpath(sys.executable)
    run([python, "-I", "-m", "venv", VENV], lock, "Delete that folder and try again.")
    UNMADE.unlink(missing_ok=True)


def prepare(kind: str, lock: int) -> None:
    project = (ROOT / "pyproject.toml").read_bytes()
    mark = VENV / f"installed-{kind}.toml"
    if PYTHON.exists() and mark.exists() and mark.read_bytes() == project:
        return
    if sys.stderr.isatty():
        sys.stderr.write(f"Setting up {VENV}; later runs skip this.\n")
    make(lock)
    # pip takes a package that it was killed in the middle of for an installed one.
    again = ["--force-reinstall"] if UNFINISHED.exists() else []
    UNFINISHED.touch()
    target = f"{ROOT}[dev]" if kind == "dev" else ROOT
    run(
        [PYTHON, "-I", "-m", "pip", "install", "--quiet", "--no-input", *again, "--editable", target],
        lock,
        "Check that pip can reach its package index, then try again.",
    )
    UNFINISHED.unlink()
    for done in {"ox", kind}:
        (VENV / f"installed-{done}.toml").write_bytes(project)


def main() -> None:
    try:
        lock = os.open(__file__, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        prepare(sys.argv[1] if sys.argv[1:] else "ox", lock)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"error: {error}\nhint: Check that you can write to {ROOT}, or install ox with pipx.")


if __name__ == "__main__":
    main()
