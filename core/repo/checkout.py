"""A checkout: an ordinary git repository that ox writes to, and that a person may run git in too."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from core import durable
from core.errors import OxError
from core.repo import git, identity, urls

if TYPE_CHECKING:
    import pygit2

BASE_REF = "refs/ox/base"  # the last upstream commit that the branch is known to hold
DELETIONS_NOTE = "deleted.json"  # in `own`, while records that a sync found deleted wait for a person
FORMER_AUTHORS = "former-authors.json"  # in `own`: this person's earlier addresses, until their commits are pushed
RESCUE_REFS = "refs/ox/rescue/"  # what a rewrite of the remote dropped
DAMAGED = ".damaged-"  # in the name of a checkout that was replaced, and is not salvaged yet
_FOLLOWED = re.compile(
    r"(?s)fetch = \+refs/heads/(?P<remote>[^:]+):.*?"
    r'\[branch "(?P<local>[^"]+)"\]\s+remote = origin\s+merge = refs/heads/(?P=remote)\s'
)
_UNSUPPORTED = {
    "a SHA-256 repository": rb"(?im)^\s*objectformat\s*=\s*sha256",
    "a reftable repository": rb"(?im)^\s*refstorage\s*=\s*reftable",
    "a partial clone": rb"(?im)^\s*(promisor\s*=\s*true|partialclone\s*=)",
}


@dataclass(frozen=True)
class Checkout:
    kind: str  # team, ledger or personal
    path: Path
    remote: urls.Remote | None = None

    @property
    def git_dir(self) -> Path:
        return self.path / ".git"

    @property
    def own(self) -> Path:
        """ox's own folder, for what waits, the journal, the locks and rescued files."""
        return self.git_dir / "ox"

    @property
    def exists(self) -> bool:
        return self.git_dir.is_dir()

    @property
    def base_note(self) -> Path:
        """A copy of the base ref that outlives `.git`. It lets a salvage tell unpushed files from purged ones."""
        return self.path.with_name(f".{self.path.name}.base")

    def note_base(self) -> None:
        loose = self.git_dir / BASE_REF
        with suppress(OSError, OxError):
            base = loose.read_bytes().strip() if loose.exists() else (self.resolve(BASE_REF) or "").encode()
            if len(base) == 40 and not (self.base_note.exists() and self.base_note.read_bytes() == base):
                durable.write(self.base_note, base)

    def siblings(self, mark: str) -> list[Path]:
        """The folders that once stood in this checkout's place."""
        return sorted(path for path in self.path.parent.glob(f"{self.path.name}{mark}*") if path.is_dir())

    def refuse_unsupported(self) -> None:
        """Names a format that would otherwise end in an obscure error, or in a false fork point."""
        config = (self.git_dir / "config").read_bytes() if (self.git_dir / "config").is_file() else b""
        found = [name for name, sign in _UNSUPPORTED.items() if re.search(sign, config)]
        found += ["a shallow clone"] if (self.git_dir / "shallow").exists() else []
        if found:
            raise OxError(f"{self.path} is {found[0]}, which ox cannot work in.", "Run `ox doctor --fix`.")

    def _branch(self, which: str) -> str:
        named = durable.read_state(self.own / "branches.json").get(which) or self._configured().get(which)
        return str(named or (self.remote and self.remote.branch) or "main")

    def _configured(self) -> dict[str, str]:
        """The names as `follow` gave them to git, for when ox's own folder is lost."""
        with suppress(OSError):
            if found := _FOLLOWED.search(os.fsdecode((self.git_dir / "config").read_bytes())):
                return found.groupdict()
        return {}

    @property
    def branch(self) -> str:
        """The branch on the remote."""
        return self._branch("remote")

    @property
    def ref(self) -> str:
        """The branch in the checkout. It keeps its name should the remote's default turn out to differ."""
        return f"refs/heads/{self._branch('local')}"

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/origin/{self.branch}"

    @cached_property
    def repository(self) -> "pygit2.Repository":
        import pygit2

        pygit2.settings.cache_max_size(32 * 2**20)
        try:
            return pygit2.Repository(self.git_dir, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except pygit2.GitError as error:
            raise OxError(f"{self.path} cannot be opened: {error}", "Run `ox doctor`.") from None

    def _surely_lacks(self, prefix: str) -> bool:
        """Whether git's files show that no ref starts so. A sync asks dozens of times, and git takes 3 ms to start."""
        loose = self.git_dir / prefix
        packed = self.git_dir / "packed-refs"
        if not (self.git_dir / "refs/heads").is_dir() or loose.is_file() or any(loose.glob("*")):
            return False
        return not (packed.exists() and os.fsencode(prefix) in packed.read_bytes())

    def resolve(self, ref: str) -> str | None:
        if ref.startswith("refs/") and "^" not in ref:
            with suppress(OSError):
                loose = (self.git_dir / ref).read_bytes()
                if re.fullmatch(rb"[0-9a-f]{40}\n", loose) and int(loose, 16):
                    return loose.decode().strip()
            if self._surely_lacks(ref):
                return None
        done = git.attempt(self.path, "rev-parse", "--verify", "--quiet", ref)
        # A ref that is there but unreadable must not pass for a branch with no commits.
        if done.returncode > 1 or (done.returncode and (self.git_dir / ref).is_file()):
            raise git.GitFailed(f"{ref} cannot be read in {self.path}.", "Run `ox doctor --fix`.")
        return done.stdout.decode().strip() or None

    def head(self) -> str | None:
        return self.resolve(self.ref)

    def refs(self, prefix: str) -> dict[str, str]:
        if self._surely_lacks(prefix):
            return {}
        listed = git.text(self.path, "for-each-ref", "--format=%(refname) %(objectname)", prefix)
        return dict(line.split(" ") for line in listed.splitlines())

    def set_refs(self, refs: dict[str, str | None]) -> None:
        lines = (f"update {ref} {target}\n" if target else f"delete {ref}\n" for ref, target in refs.items())
        git.run(self.path, "update-ref", "-m", "ox", "--stdin", stdin=os.fsencode("".join(lines)))

    def author(self) -> identity.Author:
        return identity.read(self.path).author

    def url(self) -> str:
        """The spelling that git uses."""
        config = self.git_dir / "config"
        return _origin(self.path, config.read_bytes() if config.is_file() else b"")

    def follow(self, branch: str) -> None:
        """Names the remote's branch, for ox and for a person's own `git pull`."""
        local = self._branch("local")
        for name, value in (
            ("remote.origin.fetch", f"+refs/heads/{branch}:refs/remotes/origin/{branch}"),
            (f"branch.{local}.remote", "origin"),
            (f"branch.{local}.merge", f"refs/heads/{branch}"),
        ):
            self._configure(name, value)
        durable.write_json(self.own / "branches.json", {"local": local, "remote": branch})

    def start_on(self, branch: str) -> None:
        """Chooses the branch of a checkout that has no commit yet."""
        git.run(self.path, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        durable.write_json(self.own / "branches.json", {"local": branch, "remote": branch})
        if self.remote:
            self.follow(branch)

    def adopt(self, settings: identity.GitSettings) -> None:
        """Takes the URL's spelling, and the identity and SSH command of the code repository."""
        earlier = git.attempt(self.path, "config", "--local", "user.email").stdout.decode(errors="replace").strip()
        if earlier and earlier != settings.author.email:
            former = durable.read_state(self.own / FORMER_AUTHORS) | {earlier: True}
            durable.write_json(self.own / FORMER_AUTHORS, former)
        for name, value in (
            ("user.name", settings.author.name),
            ("user.email", settings.author.email),
            ("core.sshCommand", settings.ssh_command),
            ("remote.origin.url", self.remote and self.remote.url),
        ):
            if value:
                self._configure(name, value)

    def _configure(self, name: str, value: str) -> None:
        from core import locks

        # Git fails at once when another process is writing the file, and does not wait.
        with locks.held(self.own / "settings.lock", 30):
            git.run(self.path, "config", "--replace-all", "--", name, value)


@lru_cache(maxsize=16)
def _origin(path: Path, _config: bytes) -> str:
    """Git is asked again only when the file of settings has changed."""
    return os.fsdecode(git.attempt(path, "config", "remote.origin.url").stdout).strip()
