"""Commands with real work to do, and what must hold once ox has recovered from a fault in them."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import pygit2

from tests.support.team import Member, git


def join(team, member):
    """With no ledger, which would only repeat the team context's steps."""
    member.ox("init", "--team", team.remote)
    member.path()
    return member


def pair(team):
    return (join(team, team.member(name, bound=False)) for name in ("ana", "ben"))


def published(remote):
    """Every file at the remote's tip."""
    repository = pygit2.Repository(remote)

    def walk(tree, folder):
        for entry in tree:
            if isinstance(entry, pygit2.Tree):
                yield from walk(entry, f"{folder}{entry.name}/")
            else:
                yield folder + entry.name, entry.data.decode()

    return dict(walk(repository.revparse_single("main").tree, ""))


def facts(files):
    records = (text for path, text in files.items() if path.startswith("memory/.observations/"))
    return sorted(json.loads(line)["headline"] for text in records for line in text.splitlines()[1:])


def named(files, ending):
    return [text for path, text in files.items() if path.endswith(ending)]


def at_rest(team, member):
    """Checks that the member's checkout is sound and is what the remote holds. Returns those files."""
    checkout, files = member.path(), published(team.remote)
    git(checkout, "fsck", "--strict", "--no-dangling")
    assert git(checkout, "status", "--porcelain") == ""
    assert pygit2.Repository(checkout).head.target == pygit2.Repository(team.remote).head.target
    left = [
        path
        for pattern in ("pending/*.json", "journal.json", "rescued/*")
        for path in checkout.glob(f".git/ox/{pattern}")
    ]
    assert left == []
    return files


@dataclass(frozen=True)
class Scene:
    member: Member
    command: tuple
    check: Callable  # given the files at rest, and whether the command was acknowledged
    repeat: Callable = lambda: None  # what a person does again when the command has not answered

    def recover(self, team, put_first, acknowledged=False):
        """The next ordinary command is a put or a sync. Either must cope."""
        if put_first:
            self.member.put("afterwards")
        if not acknowledged:
            self.repeat()
        assert self.member.sync(status=None)["error"] is None
        files = at_rest(team, self.member)
        found = facts(files)
        assert found.count("afterwards") == put_first
        assert git(team.remote, "log", "--diff-filter=D", "--format=", "--name-only", "main") in ("", "docs/old.md")
        self.check(files, [fact for fact in found if fact != "afterwards"], acknowledged)


def put(team):
    ana = join(team, team.member("ana", bound=False))
    ana.put("before")

    def check(_files, found, acknowledged):
        assert found == ["before", "one", "two"] or (found == ["before"] and not acknowledged)

    return Scene(ana, ("memory", "put", '[{"content": "one"}, {"content": "two"}]'), check)


def sync(team):
    """Files come in, change and go; a record and hand edits go out; one file merges and one is parked."""
    ana, ben = pair(team)
    for path in ("AGENTS.md", "MEMORY.md", "docs/old.md", "docs/kept.md"):
        ana.write(path, "base\n")
    ana.sync()
    ben.sync()
    (ana.path() / "docs/old.md").unlink()
    ana.write("docs/kept.md", "ana\n")
    for member in (ana, ben):
        member.put(f"from {member.name}")
        member.write("AGENTS.md", f"base\n{member.name}\n")
        member.write("MEMORY.md", f"{member.name}\n")
    ana.sync()

    def check(files, found, _acknowledged):
        assert found == ["from ana", "from ben"]
        assert (files["AGENTS.md"], files["MEMORY.md"]) == ("base\nana\nben\n", "ana\n")
        assert files["docs/kept.md"] == "ana\n" and "docs/old.md" not in files
        assert named(files, "/local") == ["ben\n"]

    return Scene(ben, ("sync",), check)


def resolve(team):
    ana, ben = pair(team)
    team.collide(ana, ben, "MEMORY.md", "base\n", "ana\n", "ben\n")
    ben.put("from ben")
    command = ("conflicts", "resolve", ben.sync(status=3)["conflicts"][0]["id"], "--take", "both")
    ben.write("MEMORY.md", "ana\nlater\n")
    ana.put("from ana")
    ana.sync()

    def repeat():
        if ben.conflicts():
            ben.ox(*command)

    def check(files, found, _acknowledged):
        assert found == ["from ana", "from ben"]
        assert files["MEMORY.md"] == "ana\nben\nlater\n"
        assert named(files, ".version") == ["ana\nben\n"]
        assert len(named(files, "/conflict.json")) == 1 and ben.conflicts() == []

    return Scene(ben, command, check, repeat)


def init(team):
    """Someone who has worked alone joins a team that has files of the same names."""
    ana, ben = join(team, team.member("ana", bound=False)), team.member("ben", bound=False)
    for member in (ana, ben):
        member.put(f"from {member.name}")
        member.write("AGENTS.md", f"# Rules\n{member.name}\n")
        member.write("MEMORY.md", f"{member.name}\n")
    ana.sync()
    ben.path.cache_clear()
    command = ("init", "--team", team.remote)

    def check(files, found, _acknowledged):
        assert found == ["from ana", "from ben"]
        assert (files["AGENTS.md"], files["MEMORY.md"]) == ("# Rules\nana\nben\n", "ana\n")
        assert named(files, "/local") == ["ben\n"]

    return Scene(ben, command, check, lambda: ben.ox(*command))
