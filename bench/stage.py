"""Temporary remotes and machines for the benchmarks, filled through `git fast-import`."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from bench import measure
from bench.measure import Cost

Files = Mapping[str, bytes]


class Machine:
    """A HOME of its own, and a project in it."""

    def __init__(self, root: Path, name: str) -> None:
        self.home = root / name
        self.project = self.home / "lantern"
        self.project.mkdir(parents=True)
        self.variables = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        (self.home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n[gc]\nauto = 0\n")
        self.git(self.project, "init", "--quiet")
        self.git(self.project, "remote", "add", "origin", "git@example.com:acme/lantern.git")

    def git(self, folder: Path, *arguments: str | Path, stdin: bytes = b"") -> str:
        command = ["git", "-C", str(folder), *map(str, arguments)]
        done = subprocess.run(command, env=self.variables, input=stdin, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode().strip()

    def run(self, *command: str | Path, folder: Path | None = None, stdin: bytes = b"") -> Cost:
        return measure.process(command, folder or self.project, self.variables, stdin)

    def ox(self, *arguments: str | Path, stdin: bytes = b"") -> Cost:
        return self.run(*measure.OX, *arguments, stdin=stdin)

    def checkout(self, kind: str) -> Path:
        repos = json.loads(self.ox("status", "--json").output)["repos"]
        return Path(next(repo["path"] for repo in repos if repo["kind"] == kind))

    def remote(self, name: str) -> Path:
        path = self.home.parent / f"{name}.git"
        self.git(self.home, "init", "--quiet", "--bare", "--initial-branch=main", path)
        return path

    def commit(self, repository: Path, commits: Iterable[Files]) -> None:
        """Adds commits to `main`, and brings the work tree along if there is one."""
        parent = self.git(repository, "for-each-ref", "--format=%(objectname)", "refs/heads/main")
        stream, series = [], list(commits)
        # A commit dated before its parent would make git walk the whole history.
        now, apart = int(time.time()), 0 if parent else 600
        for number, files in enumerate(series):
            when = now - apart * (len(series) - number)
            stream.append(b"commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\n" % when)
            stream.append(b"data 7\nrecord\n" + (f"from {parent}\n".encode() if parent and not number else b""))
            stream += [b"M 100644 inline %b\ndata %d\n%b\n" % (p.encode(), len(d), d) for p, d in files.items()]
        self.git(repository, "fast-import", "--quiet", stdin=b"".join(stream))
        if (repository / ".git").is_dir():
            self.git(repository, "reset", "--quiet", "--hard")


@contextmanager
def temporary() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ox-bench-") as folder:
        yield Path(folder)


def uuid(number: int) -> str:
    return f"019cb8a1-{number >> 28:04x}-7000-8000-{number:012x}"


def observation(number: int, text: str, day: date, project: str = "example.com/acme/lantern") -> Files:
    at = f"{day}T09:15:00Z"
    header = {"_meta": {"schema_version": "2", "source_type": "observation", "recorded_at": at}}
    fact = {"headline": text, "source_type": "observation", "timestamp": at, "who": "dev", "project": project}
    return {f"memory/.observations/{day}/{uuid(number)}.jsonl": f"{json.dumps(header)}\n{json.dumps(fact)}\n".encode()}


def a_year_of(texts: Sequence[str]) -> list[Files]:
    """One observation file for each text, spread over the year that ended yesterday."""
    first = date.today() - timedelta(366)
    return [observation(n, text, first + timedelta(n * 365 // len(texts))) for n, text in enumerate(texts)]


def at_once(commits: Iterable[Files]) -> list[Files]:
    return [{path: data for files in commits for path, data in files.items()}]
