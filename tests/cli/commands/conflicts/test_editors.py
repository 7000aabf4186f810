"""`--edit` and `--tool`."""

import pytest

from tests.support.parking import page, park
from tests.support.team import git

FILE = "MEMORY.md"
NO_EDITOR = {"VISUAL": "", "EDITOR": "", "GIT_EDITOR": ""}


@pytest.fixture(autouse=True)
def parked(ana, ben):
    park(ana, ben, {FILE: [page("old", "end"), page("remote", "end"), page("local", "Ben's end")]})
    ana.write(FILE, page("remote", "end") + "later\n")


def own_setting(member, name, value):
    git(member.home, "config", "--file", member.home / ".gitconfig", name, value)


def resolve(member, how, status=0, **env):
    settings = {"GIT_CONFIG_GLOBAL": str(member.home / ".gitconfig")}
    return member.run("conflicts", "resolve", FILE, how, status=status, env=NO_EDITOR | settings | env)


def test_gits_editor_is_used_and_a_draft_is_returned_to(ana):
    assert "nothing was decided" in resolve(ana, "--edit", 2, EDITOR="true").err
    assert "draft is kept" in resolve(ana, "--edit", 2, EDITOR="perl -pi -e 's/^local$/drafted/'").err
    assert "nothing was decided" in resolve(ana, "--edit", 2, EDITOR="true").err
    own_setting(ana, "core.editor", "perl -ni -e 'print unless /^[<>|=]{7}|^(old|remote)$/'")
    ana.git("config", "core.editor", "false")
    resolve(ana, "--edit")
    assert ana.read(FILE) == page("drafted", "Ben's end") + "later\n"


def test_the_merge_tool_is_the_persons_own_and_never_a_checkouts(ana):
    for repository in (ana.path(), ana.project):
        git(repository, "config", "merge.tool", "mine")
        git(repository, "config", "mergetool.mine.cmd", f"touch {ana.home}/ran")
    assert "no git merge tool" in resolve(ana, "--tool", 2).err
    own_setting(ana, "merge.tool", "mine")
    own_setting(ana, "mergetool.mine.trustExitCode", "true")
    own_setting(ana, "mergetool.mine.cmd", "true")
    assert "nothing was decided" in resolve(ana, "--tool", 2).err
    own_setting(ana, "mergetool.mine.cmd", 'cp "$LOCAL" "$MERGED"')
    resolve(ana, "--tool")
    assert ana.read(FILE) == page("local", "Ben's end") + "later\n" and not (ana.home / "ran").exists()


def test_a_draft_catches_up_with_a_later_change_of_its_clash(ana):
    settle = "perl -ni -e 'print unless /^[<>|=]{7}|^(old|remote|newer)$/'"
    resolve(ana, "--edit", 2, EDITOR="perl -pi -e 's/^local$/drafted/'")
    ana.write(FILE, page("newer", "end") + "later\n")
    resolve(ana, "--edit", 3, EDITOR=settle)
    assert "newer" in resolve(ana, "--edit", 2, EDITOR="cat").out
    resolve(ana, "--edit", EDITOR=settle)
    assert ana.read(FILE) == page("drafted", "Ben's end") + "later\n"
