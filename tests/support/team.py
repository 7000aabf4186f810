"""A team on real repositories, so that a test reads as a story: `ana.put(...); ben.sync(); assert ...`.

`Member.ox` runs a command line inside the test's process, which is ten times quicker than starting Python.
`Member.spawn` and `Member.run` start real processes, for races, kills, stdin and start-up.
"""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from cli import main
from core.workspace import workspace

ROOT = Path(__file__).resolve().parents[2]
OX = [sys.executable, str(ROOT / "ox.py")]


def git(folder, *arguments, check=True, **options):
    identity = ["-c", "user.name=Someone", "-c", "user.email=someone@example.com"]
    done = subprocess.run(
        ["git", *identity, "-C", str(folder), *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.strip()


def bare(path, branch="main"):
    git(path.parent, "init", "--quiet", "--bare", "--template=", f"--initial-branch={branch}", path)
    return path


def need(program, reason):
    """The path of an outside program. Its absence fails in CI, and skips the test elsewhere."""
    found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed: {reason}")
    return found


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Member:
    """One person's machine: a HOME of its own and a clone of the project's code."""

    def __init__(self, root, name, origin="git@example.com:acme/lantern.git"):
        self.name = name
        self.home = root / name
        self.project = self.home / "lantern"
        self.project.mkdir(parents=True)
        git(self.project, "init", "--quiet", "--template=", "--initial-branch=main")
        with (self.project / ".git/config").open("a") as config:
            config.write(f"[user]\nname = {name.title()}\nemail = {name}@example.com\n")
            config.write(f'[remote "origin"]\nurl = {origin}\n' if origin else "")
        self.env = {"HOME": str(self.home)}
        self.path = cache(self._path)

    @contextmanager
    def machine(self, env=None, cwd=None):
        """Makes this process look like one of the member's."""
        with mock.patch.dict(os.environ, {**self.env, **(env or {})}), chdir(cwd or self.project):
            yield

    def ox(self, *arguments, status=0, stdin=b"", env=None, cwd=None):
        """Runs ox and checks its exit status, unless `status` is None."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        given = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin), "utf-8")
        with (
            self.machine(env, cwd),
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch.object(sys, "stdin", given),
        ):
            code = main.run([str(argument) for argument in arguments])
        return _checked(Ran(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()), status)

    def spawn(self, *arguments, env=None, cwd=None, command=OX, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*command, *map(str, arguments)],
            cwd=cwd or self.project,
            env={**os.environ, **self.env, **(env or {})},
            **{**streams, **options},
        )

    def run(self, *arguments, status=0, stdin=b"", **options):
        process = self.spawn(*arguments, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, timeout=120)
        return _checked(Ran(process.returncode, out.decode(), err.decode()), status)

    def put(self, text):
        return self.ox("memory", "put", text, "--json").json["ids"][0]

    def sync(self, *flags, status=0, kind="team", **options):
        """Syncs, and returns the report on one repository."""
        return _of_kind(self.ox("sync", "--json", *flags, status=status, **options), kind)

    def status(self, kind="team"):
        return _of_kind(self.ox("status", "--json"), kind)

    def conflicts(self):
        return self.ox("conflicts", "list", "--json").json["conflicts"]

    def _path(self, kind="team"):
        with self.machine():
            return workspace.current().checkout(kind).path

    def write(self, path, content, kind="team"):
        """A hand edit in a checkout."""
        file = self.path(kind) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path, kind="team"):
        return (self.path(kind) / path).read_bytes().decode()

    def git(self, *arguments, kind="team", **options):
        return git(self.path(kind), *arguments, **options)

    def facts(self):
        """The text of every observation in the team checkout, sorted."""
        files = self._path().glob("memory/.observations/*/*.jsonl")
        return sorted(json.loads(line)["headline"] for f in files for line in f.read_bytes().splitlines()[1:])


def _checked(ran, status):
    assert "Traceback" not in ran.err and "Unexpected" not in ran.err, ran.err
    assert status is None or ran.status == status, f"exit {ran.status}\n{ran.out}\n{ran.err}"
    return ran


def _of_kind(ran, kind):
    return next(repo for repo in ran.json["repos"] if repo["kind"] == kind)


class Team:
    """Two bare remotes, and the members who bind to them."""

    def __init__(self, root):
        self.root = root
        self.remote = bare(root / "team.git")
        self.ledger = bare(root / "ledger.git")

    def member(self, name, bound=True, **options):
        member = Member(self.root, name, **options)
        if bound:
            member.ox("init", "--team", self.remote, "--ledger", self.ledger)
        return member

    def collide(self, first, second, path, base, remote, local, kind="team"):
        """Both edit one file, and `first` pushes. The collision is there for `second`'s next sync."""
        for member, content, syncing in (
            (first, base, (first, second)),
            (first, remote, (first,)),
            (second, local, ()),
        ):
            if content is None:
                (member.path(kind) / path).unlink(missing_ok=True)
            else:
                member.write(path, content, kind)
            for each in syncing:
                each.sync()
