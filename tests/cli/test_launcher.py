import subprocess

from tests.support.team import OX, ROOT


def test_pythonpath_cannot_shadow_the_packages(solo):
    for name in ("cli", "core", "merge", "filelock"):
        (solo.project / name).mkdir()
        (solo.project / name / "__init__.py").write_text("raise SystemExit('shadowed')")
    assert "Recorded 1" in solo.run("memory", "put", "one", env={"PYTHONPATH": str(solo.project)}).out


def test_the_fast_path_and_typer_agree_on_sync(ana):
    # A trailing `--` means nothing to typer, and is not a plain form.
    flags = ("sync", "--all", "--no-park", "--unattended", "--json")
    assert ana.ox(*flags) == ana.ox(*flags, "--")


def test_the_example_plays_through(tmp_path):
    launcher = tmp_path / "ox"
    launcher.write_text(f'#!/bin/sh\nexec "{OX[0]}" "{OX[1]}" "$@"\n')
    launcher.chmod(0o755)
    done = subprocess.run(["env", f"OX={launcher}", ROOT / "examples/two-teammates.sh"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
