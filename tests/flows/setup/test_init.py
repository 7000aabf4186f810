import os
import shutil

import pytest

from core.repo import urls
from tests.support.team import bare, git


def left_behind(member):
    return [*member.home.glob(".local/**/.git"), *member.home.glob(".config/**/*.json"), *member.project.glob(".ox*")]


def give_file(source, target):
    shutil.copy(source.project / ".ox.toml", target.project)


@pytest.mark.parametrize(
    "spelling",
    [
        "git@github.com:Acme/Lantern.git",
        "https://me:pw@GitHub.com/acme/lantern/",
        "ssh://git@github.com:22/acme/lantern",
    ],
)
def test_spellings_of_one_repository_agree(spelling):
    assert urls.normalised(spelling) == "github.com/acme/lantern"


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://token@example.com/a.git#b", "https://example.com/a.git#b"),
        ("https://me:p@ss@example.com/a.git", "https://example.com/a.git"),
        ("ssh://git@example.com/a.git", "ssh://git@example.com/a.git"),
        ("git@example.com:a.git", "git@example.com:a.git"),
    ],
)
def test_credentials_are_not_for_committing(url, public):
    assert urls.parse(url).public == public


def test_twice_is_harmless(team, ana):
    ana.put("one")
    before = (ana.project / ".ox.toml").read_bytes(), ana.status()
    ana.ox("init")
    assert ana.ox("init", "--team", team.remote, "--json").json["repos"][0] == before[1]
    assert (ana.project / ".ox.toml").read_bytes() == before[0]


@pytest.mark.parametrize("start", [".", "src"])
def test_a_path_is_tried_from_the_current_folder_then_from_the_root(team, solo, start):
    (solo.project / "src").mkdir()
    typed = os.path.relpath(team.remote, solo.project / start)
    solo.ox("init", "--team", typed, "--ledger", f"{typed}#ledger", cwd=solo.project / "src")
    assert (solo.status()["remote"], solo.status("ledger")["remote"]) == (str(team.remote), f"{team.remote}#ledger")


def test_a_fork_adopts_the_key_and_needs_no_url(team, ana):
    fork = team.member("fork", bound=False, origin="https://example.com/fork/lantern")
    give_file(ana, fork)
    assert "example.com/acme/lantern" in fork.ox("init").out
    assert fork.status("ledger")["remote"] == str(team.ledger)


def test_a_worktree_and_a_renamed_remote_stay_bound(team, ana):
    git(ana.project, "commit", "--allow-empty", "-qm", "first")
    git(ana.project, "worktree", "add", "-q", ana.home / "other")
    assert ana.ox("status", "--json", cwd=ana.home / "other").json["repos"][0]["remote"] == str(team.remote)
    git(ana.project, "remote", "rename", "origin", "upstream")
    assert ana.status()["remote"] == str(team.remote)
    assert ana.ox("status", "--json", cwd=ana.path()).json["repos"][0]["remote"] == str(team.remote)


def test_another_project_in_the_same_folder_is_not_bound(ana):
    (ana.project / ".ox.toml").unlink()
    git(ana.project, "remote", "set-url", "origin", "git@example.com:other/thing.git")
    assert ana.status()["remote"] is None


@pytest.mark.parametrize("wrong", ["--team", "--ledger"])
def test_a_wrong_url_leaves_nothing(team, solo, wrong):
    given = {"--team": team.remote, "--ledger": team.ledger, wrong: team.root / "nowhere.git"}
    assert "nowhere.git" in solo.ox("init", *(word for pair in given.items() for word in pair), status=1).err
    assert left_behind(solo) == []


def test_a_code_repository_is_refused_but_may_lend_a_branch(team, solo):
    code = bare(team.root / "code.git")
    (solo.project / "pyproject.toml").write_text("")
    git(solo.project, "add", ".")
    git(solo.project, "commit", "-qm", "code")
    git(solo.project, "push", "-q", code, "main")
    assert "code repository" in solo.ox("init", "--team", code, status=2).err
    assert left_behind(solo) == []
    solo.ox("init", "--team", f"{code}#ox/team")
    solo.ox("memory", "put", "--sync", "one")
    assert git(code, "ls-tree", "--name-only", "ox/team") == "memory"


def test_team_alone_says_how_to_share_the_ledger(team, solo):
    assert f"{team.remote}#ledger/lantern" in solo.ox("init", "--team", team.remote).out
    assert solo.sync(kind="ledger")["outcome"] == "local"
    assert "one branch" in solo.ox("init", "--ledger", team.remote, status=2).err


def test_the_code_repositorys_identity_is_used(team, solo):
    (solo.home / ".gitconfig").write_text("[user]\nname = Private\nemail = private@example.com\n")
    solo.ox("init", "--team", team.remote)
    solo.write("TEAM.md", "us\n")
    solo.sync()
    assert git(team.remote, "log", "--format=%an %ae %cn", "main") == "Solo solo@example.com Solo"


def test_records_are_carried_over_from_each_identity(team, ana):
    cy = team.member("cy", bound=False, origin=None)
    cy.put("before the origin")
    git(cy.project, "remote", "add", "origin", "git@example.com:cy/lantern.git")
    give_file(ana, cy)
    assert "not shared: run `ox init`" in cy.ox("memory", "put", "after the origin").err
    assert "--yes" in cy.ox("init", status=3).err
    assert cy.status()["remote"] is None
    assert f"Carried 2 records over to {team.remote}" in cy.ox("init", "--yes").out
    assert "Carried" not in cy.ox("init").out
    cy.sync()
    ana.sync()
    assert ana.facts() == ["after the origin", "before the origin"]
    assert all("example.com/acme/lantern" in f.read_text() for f in ana.path().glob("memory/.observations/*/*"))


def test_a_carried_file_that_the_team_has_too_goes_through_the_tiers(team, ana, solo):
    ana.write("AGENTS.md", "# Rules\n- theirs\n")
    ana.sync()
    solo.put("one")
    solo.write("AGENTS.md", "# Rules\n- mine\n")
    solo.ox("init", "--team", team.remote)
    solo.sync()
    assert (solo.path.__wrapped__() / "AGENTS.md").read_text() == "# Rules\n- theirs\n- mine\n"


@pytest.mark.parametrize("url", ["ext::sh -c touch% x", "--upload-pack=touch x", "helper://host/a"])
def test_the_file_cannot_name_a_program(solo, url):
    (solo.project / ".ox.toml").write_text(f'team = "{url}"\n')
    solo.ox("init", "--yes", status=2)


def test_leave_warns_of_what_is_not_pushed_and_loses_nothing(team, ana):
    ana.put("unpushed")
    assert f"1 change not pushed to {team.remote}" in ana.ox("leave").err
    assert ana.status()["remote"] is None
    assert ana.ox("sync", "--all", "--json").json == {"repos": []}
    ana.put("meanwhile")
    ana.ox("init", "--yes")
    assert ana.facts() == ["meanwhile", "unpushed"]


def test_the_environment_binds_a_throwaway_machine(team, ana, solo):
    ana.put("there already")
    ana.sync()
    solo.ox("memory", "put", "from CI", env={"OX_TEAM_URL": str(team.remote), "OX_SYNC": "always"})
    ana.sync()
    assert ana.facts() == ["from CI", "there already"]
    solo.ox("memory", "put", "--sync", "x", env={"OX_TEAM_URL": str(team.root / "nowhere")}, status=1)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("git@h.test:a/m.git", "https://h.test/a/m", True),
        ("git@h.test:a/m.git", "ssh://git@h.test:22/a/m", True),
        ("ana@h.test:/srv/m.git", "ssh://ben@h.test/srv/m.git", True),
        ("ana@h.test:m.git", "ben@h.test:m.git", False),
        ("ssh://ana@h.test/~/m.git", "ssh://ben@h.test/~/m.git", False),
        ("ssh://h.test:2222/m", "ssh://h.test:2223/m", False),
    ],
)
def test_urls_share_a_checkout_only_when_they_must_be_one_repository(one, other, same):
    assert (urls.parse(one).identity == urls.parse(other).identity) == same


def test_unpushed_records_follow_a_remote_that_moved(team, ana):
    ana.put("one")
    ana.sync()
    moved = team.remote.rename(team.root / "moved.git")
    ana.put("two")
    assert "Carried 1 record" in ana.ox("init", "--team", moved).out
    assert ana.sync()["pushed"] == 1 and ana.facts() == ["one", "two"]


def test_code_one_folder_down_is_refused_too(team, solo):
    (solo.project / "web").mkdir()
    (solo.project / "web/package.json").write_text("{}")
    git(solo.project, "add", ".")
    git(solo.project, "commit", "-m", "code")
    git(solo.project, "push", team.remote, "main")
    assert "web/package.json" in solo.ox("init", "--team", team.remote, status=2).err


def test_a_project_file_with_only_unknown_names_is_an_error(solo):
    (solo.project / ".ox.toml").write_text('[ox]\nteam = "x"\n')
    assert "only ox" in solo.ox("init", status=2).err


def test_init_suggests_installing_an_agent_only_where_none_is(solo):
    assert "ox agent install" in solo.ox("init").out
    solo.ox("agent", "install", "claude", status=None)
    assert "ox agent install" not in solo.ox("init").out
