"""Fetch and push. The `git` program does them, so that the user's SSH set-up and credential helpers work."""

import os
import shlex
import shutil
import subprocess

from core.errors import BadInput, OxError
from core.repo import git, history, refusals, urls, worktree
from core.repo.checkout import BASE_REF, Checkout
from core.repo.git import Network

HEARTBEATS = "refs/ox-team/"  # on the remote
HEARTBEAT_COPIES = "refs/ox/heartbeats/"
LEDGER_BRANCHES = "ledger/"
_USUAL_BRANCHES = ("main", "master", "trunk")
_CODE = {
    ".ox.toml", "pyproject.toml", "setup.py", "requirements.txt", "package.json", "Cargo.toml", "go.mod",
    "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "mix.exs",
    "Package.swift", "Dockerfile", "src",
}  # fmt: skip
_CONTENT = {"data", "docs", "sessions", "discussions", "memory", "agents", "coworkers"}  # may quote code
_SOURCE_ENDINGS = (".py", ".js", ".ts", ".go", ".rs", ".c", ".cpp", ".java", ".rb", ".php", ".sln")
_RECORD_FOLDERS = (
    "memory/.observations",
    "memory/notes",
    "data/murmurs",
    "data/plans",
    ".sageox/sync.manifest",
)
# The reasons that git's porcelain output gives when another push came first or holds the branch's lock.
_RACE = (b"(stale info)", b"(fetch first)", b"failed to update ref", b" lock", b"incorrect old value")
_PUSH_FLAGS = ("--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")


class RemoteFailed(OxError):
    """The remote could not be reached, or would not have us."""


class PushRejected(RemoteFailed):
    def __init__(self, message: str, hint: str, race: bool) -> None:
        super().__init__(message, hint)
        self.race = race


def is_redirected(checkout: Checkout) -> bool:
    """Whether `origin` names another repository than the one that the checkout belongs to."""
    return checkout.remote is not None and urls.repository(checkout.url()) != urls.repository(checkout.remote.url)


def _transfer(checkout: Checkout, network: Network, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    if is_redirected(checkout):
        raise OxError(
            f"In {checkout.path}, origin no longer names {checkout.remote}, so nothing was sent or fetched.",
            f"If the repository has moved, run `ox init --{checkout.kind} URL`. Otherwise run `ox doctor --fix`.",
        )
    try:
        return git.transfer(checkout.path, network, *arguments)
    except git.TimedOut as error:
        raise _unreachable(checkout, error.message) from None


def _unreachable(checkout: Checkout, reason: str) -> RemoteFailed:
    return RemoteFailed(
        f"Could not reach {checkout.remote}: {reason}",
        "Nothing is lost. Check the URL, the network and your credentials, then try again.",
    )


def _listing(checkout: Checkout, network: Network) -> tuple[str | None, dict[str, str]]:
    """The remote's default branch if it has commits, and every branch's tip."""
    done = _transfer(checkout, network, "ls-remote", "--symref", "origin", "HEAD", "refs/heads/*")
    if done.returncode:
        raise _unreachable(checkout, git.complaint(done.stderr))
    rows = [line.split("\t") for line in os.fsdecode(done.stdout).splitlines()]
    default = next((target for target, name in rows if name == "HEAD" and target.startswith("ref: ")), "")
    tips = {
        name.removeprefix("refs/heads/"): target
        for target, name in rows
        if name.startswith("refs/heads/") and not target.startswith("ref: ")
    }
    if any(len(tip) != 40 for tip in tips.values()):
        raise _sha256(checkout)
    return default.removeprefix("ref: refs/heads/") or None, tips


def _sha256(checkout: Checkout) -> BadInput:
    return BadInput(
        f"{checkout.remote} is a SHA-256 repository, which ox cannot read.",
        "Make the remote with `git init --bare --object-format=sha1`.",
    )


def branches(checkout: Checkout, network: Network) -> dict[str, str]:
    return _listing(checkout, network)[1]


def choose_branch(checkout: Checkout, network: Network) -> str:
    """The branch that every teammate would choose, whether or not anyone has pushed yet."""
    assert checkout.remote
    default, tips = _listing(checkout, network)
    if checkout.remote.branch:
        return checkout.remote.branch
    # A host makes the first branch that it sees the default, and that may have been a project's ledger.
    candidates = sorted(name for name in tips if urls.is_branch(name) and not name.startswith(LEDGER_BRANCHES))
    for name in (default, *_USUAL_BRANCHES, *candidates):
        if name in candidates:
            return name
    return "main" if default else _unborn_default(checkout, network)


def _unborn_default(checkout: Checkout, network: Network) -> str:
    """Only a clone is told what an empty remote wants its first branch to be called."""
    assert checkout.remote
    probe = checkout.own / f"probe-{os.urandom(4).hex()}"
    ssh = git.attempt(checkout.path, "config", "core.sshCommand").stdout.decode().strip()
    settings = ["-c", "init.defaultBranch=main", "-c", "init.defaultRefFormat=files"]
    settings += ["-c", f"core.sshCommand={ssh}"] if ssh else []
    flags = ("--bare", "--quiet", "--single-branch", "--no-local", "--template=")
    try:
        git.transfer(None, network, *settings, "clone", *flags, "--", checkout.remote.url, str(probe))
        if b"sha256" in (probe / "config").read_bytes().partition(b"[remote")[0]:
            raise _sha256(checkout)
        name = (probe / "HEAD").read_text().strip().removeprefix("ref: refs/heads/")
    except (OSError, git.TimedOut):
        name = "main"
    finally:
        shutil.rmtree(probe, ignore_errors=True)
    return name if urls.is_branch(name) and not name.startswith(LEDGER_BRANCHES) else "main"


def fetch(checkout: Checkout, network: Network, *, into: str | None = None) -> str | None:
    """The tip of the remote's branch, or None when it has no such branch."""
    ref = into or checkout.tracking_ref
    flags = ("--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--refmap=")
    spec = f"+refs/heads/{checkout.branch}:{ref}"
    # Heartbeats come in the same call. Pruning reaches only them, as git gives up first if the branch is missing.
    has_heartbeats = checkout.kind == "team" and into is None
    wanted = ("--prune", "origin", spec, f"+{HEARTBEATS}*:{HEARTBEAT_COPIES}*")
    branch_alone = ("--no-prune", "origin", spec)
    done = _transfer(checkout, network, "fetch", *flags, *(wanted if has_heartbeats else branch_alone))
    if done.returncode:
        if checkout.branch not in branches(checkout, network):
            return None
        # The branch is there, perhaps since a moment ago. Or a heartbeat is broken, which must stop nothing.
        done = _transfer(checkout, network, "fetch", *flags, *branch_alone)
    if done.returncode:
        raise RemoteFailed(
            f"Could not fetch from {checkout.remote}: {git.complaint(done.stderr)}",
            "Nothing is lost. Run `ox doctor`.",
        )
    tip = checkout.resolve(ref)
    if tip is None:
        raise BadInput(f"{checkout.remote} is a shallow clone.", "Point ox at the full repository.")
    return tip


def refuse_code(checkout: Checkout, tip: str) -> None:
    """Keeps records out of a branch that holds a program: the likeliest wrong URL is the project's own."""
    names = set(os.fsdecode(git.run(checkout.path, "ls-tree", "-z", "--name-only", tip)).split("\0"))
    if git.run(checkout.path, "ls-tree", tip, "--", *_RECORD_FOLDERS):
        return
    signs = sorted(name for name in names if name in _CODE or name.endswith(_SOURCE_ENDINGS))
    folders = [f"{name}/" for name in sorted(names - _CONTENT) if worktree.is_safe(name)][:200]
    below = os.fsdecode(git.run(checkout.path, "ls-tree", "-z", "--name-only", tip, "--", *folders)) if folders else ""
    signs += [path for path in below.split("\0") if path.rpartition("/")[2] in _CODE]
    if signs:
        assert checkout.remote
        raise BadInput(
            f"The branch {checkout.branch} of {checkout.remote} looks like a code repository (it has {signs[0]}).",
            "Give ox a repository of its own, or a branch of its own: "
            f"{urls.Remote(checkout.remote.url, 'ox/' + checkout.kind)}",
        )


def push(checkout: Checkout, network: Network, commit: str, tip: str | None, *, held: bool = True) -> None:
    """Sends a descendant of `tip`, and only if the remote still stands there.

    The lease is a compare-and-swap, never a force. A plain push would also succeed on a branch that was just
    wound back, and would publish again what a lead had purged a moment before.
    `held` says that the checkout's branch holds the commit.
    """
    assert history.fork_point(checkout, commit, [tip]) == tip, "a push must not drop the remote's commits"
    target = f"refs/heads/{checkout.branch}"
    lease = f"--force-with-lease={target}:{tip or ''}"
    done = _transfer(checkout, network, "push", *_PUSH_FLAGS, lease, "origin", f"{commit}:{target}")
    if done.returncode:
        raise _rejection(checkout, done)
    checkout.set_refs({checkout.tracking_ref: commit, **({BASE_REF: commit} if held else {})})


def _rejection(checkout: Checkout, done: subprocess.CompletedProcess[bytes]) -> OxError:
    if b"hash algorithm" in done.stderr:  # an older git cannot see this while the remote is empty
        return _sha256(checkout)
    assert checkout.remote
    verdict = _verdict(done)
    said = done.stderr + b"\n" + verdict
    # Another project's ledger needs another name, and git has no branch beside a folder of branches of the same name.
    is_named_by_us = "/" in checkout.branch or checkout.branch.startswith("ox")
    branch = f"ox-{checkout.branch.replace('/', '-')}" if is_named_by_us else f"ox/{checkout.kind}"
    elsewhere = shlex.quote(str(urls.Remote(checkout.remote.url, branch)))
    return PushRejected(
        f"{checkout.remote} refused the push: {git.complaint(said)}",
        f"Your records are safe on this machine. {refusals.way_out(said, checkout.kind, elsewhere)}",
        race=any(sign in verdict for sign in _RACE),
    )


def copy_history(source: Checkout, commit: str, target: Checkout, network: Network) -> None:
    """Starts the target's branch on its remote with one of the source's commits."""
    ref = f"refs/heads/{target.branch}"
    arguments = ("push", *_PUSH_FLAGS, f"--force-with-lease={ref}:", "--", target.url(), f"{commit}:{ref}")
    done = git.transfer(source.path, network, *arguments)
    if done.returncode:
        raise _rejection(target, done)


def _verdict(done: subprocess.CompletedProcess[bytes]) -> bytes:
    """Why the remote rejected a ref. Empty where it was not reached."""
    return b"".join(line.split(b"\t")[-1] for line in done.stdout.splitlines() if line.startswith(b"!"))


def push_heartbeat(checkout: Checkout, network: Network, machine: str, commit: str | None) -> None:
    """Replaces this machine's own ref, or with no commit deletes it."""
    done = _transfer(checkout, network, "push", *_PUSH_FLAGS, "origin", f"+{commit or ''}:{HEARTBEATS}{machine}")
    if done.returncode:
        reason = git.complaint(done.stderr + b"\n" + _verdict(done))
        if _verdict(done):
            raise PushRejected(f"{checkout.remote} refused {HEARTBEATS}*: {reason}", "", race=False)
        raise _unreachable(checkout, reason)
    checkout.set_refs({HEARTBEAT_COPIES + machine: commit})
