"""The released versions: their code from git's history, and their fixtures."""

import io
import json
import os
import subprocess
import tarfile

import pytest

from tests.support.team import ROOT

COMMITS = {"1": "105b19a"}
FIXTURES = ROOT / "fixtures/releases"
# A checkout's folder is named after its URL, so a fixture uses fixed URLs, which git routes to local folders.
HOST = "https://git.example.com/acme/"
URLS = {kind: f"{HOST}{kind}.git" for kind in ("team", "ledger")}
ROOT_MARK = "<root>"


def route_urls(home, root):
    (home / ".gitconfig").write_text(f'[url "{root}/"]\n\tinsteadOf = {HOST}\n')


def checked_out(number, folder):
    """Unpacks a release's code into `folder`."""
    done = subprocess.run(["git", "-C", ROOT, "archive", COMMITS[number]], capture_output=True)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this clone lacks the commit {COMMITS[number]}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def unpack_machine(number, root):
    """Unpacks Ana's machine and the remotes under `root`. Returns what the release answered there, and when."""
    with tarfile.open(FIXTURES / number / "machine.tar.xz") as archive:
        archive.extractall(root, filter="data")
    recorded = json.loads((FIXTURES / number / "answers.json").read_text().replace(ROOT_MARK, str(root)))
    bindings = root / "ana/.config/ox/bindings.json"
    bindings.write_text(bindings.read_text().replace(recorded["root"], str(root)))
    route_urls(root / "ana", root)
    return recorded
