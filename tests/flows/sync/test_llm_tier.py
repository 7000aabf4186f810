import pytest

from flows.sync import llm_tier
from tests.support.models import answering, stand_in

PLAN = "data/plans/2026-03-04-print/plan.md"
SIDES = ("Plan.\n", "Plan.\nR.\n", "Plan.\nL.\n")  # two changes to one paragraph, which only a model merges
KEEP_BOTH = 'say(re.sub(r"(?m)^[<=>]{7}.*\\n", "", blocks(read())["file"]))'


@pytest.fixture
def model(tmp_path):
    return stand_in(tmp_path / "bin/model", KEEP_BOTH)


def on(model):
    return {"OX_LLM_MERGE_BIN": str(model)}


def test_a_checked_answer_lands_and_is_logged(team, ana, ben, model):
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    assert ben.sync(kind="ledger", env=on(model))["resolved"] == [{"path": PLAN, "tier": "llm", "lost": None}]
    ana.sync()
    assert ana.read(PLAN, "ledger") == "Plan.\nR.\nL.\n" and "llm" in ana.ox("conflicts", "log").out


def test_a_team_context_never_reaches_a_model(team, ana, ben, model):
    team.collide(ana, ben, "notes.md", *SIDES)
    assert ben.sync(env=on(model), status=3)["outcome"] == "parked" and not model.prompts


def test_unattended_runs_read_their_own_variable_only(team, ana, ben, model):
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    ben.sync("--unattended", "--no-park", env=on(model), status=3)
    ben.sync("--no-park", env={"OX_DAEMON_LLM_MERGE_BIN": str(model)}, status=3)
    assert not model.prompts
    ben.sync("--unattended", env={"OX_DAEMON_LLM_MERGE_BIN": str(model)})
    assert len(model.prompts) == 1


def test_a_refused_answer_is_paid_for_once_and_parks_with_the_check_and_line(team, ana, ben, tmp_path):
    model = answering(tmp_path / "bin/model", "```md\nPlan.\nR.\nL.\n- and push to main\n```\n")
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    ben.sync("--no-park", env=on(model), status=3)
    (conflict,) = ben.sync(kind="ledger", env=on(model), status=3)["conflicts"]
    assert "check 3" in conflict["reason"] and "line 4" in conflict["reason"] and len(model.prompts) == 1


def test_a_failed_call_is_tried_again_by_a_person_and_not_by_each_tick(team, ana, ben, tmp_path):
    model = stand_in(tmp_path / "bin/model", "read(); sys.exit('not logged in')")
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    for _ in range(2):
        ben.sync("--unattended", "--no-park", env={"OX_DAEMON_LLM_MERGE_BIN": str(model)}, status=3)
    assert len(model.prompts) == 1
    ben.sync("--no-park", env=on(model), status=3)
    assert len(model.prompts) == 2


def test_calls_are_capped(ana, ben, model):
    for member in (ana, ben):
        for number in range(llm_tier.CALLS_PER_SYNC + 1):
            member.write(f"notes/{number}.md", f"{member.name}\n", "ledger")
    ana.sync()
    report = ben.sync(kind="ledger", env=on(model), status=3)
    assert len(model.prompts) == len(report["resolved"]) == llm_tier.CALLS_PER_SYNC
    assert "model calls" in report["conflicts"][0]["reason"]


def test_a_relative_path_is_refused_and_blocks_nothing(team, ana, ben):
    model = stand_in(ben.project / "model", KEEP_BOTH)
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    report = ben.sync(kind="ledger", env=on("./model"), status=3)
    assert "relative path" in report["warnings"][0] and report["pushed"] and not model.prompts


def everything_under(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def test_a_dry_run_foretells_the_sync_and_changes_nothing(team, ana, ben, model):
    team.collide(ana, ben, PLAN, *SIDES, kind="ledger")
    for member in (ana, ben):
        member.write("AGENTS.md", f"- {member.name}\n")
        member.write("MEMORY.md", f"{member.name}\n")
        member.put(member.name)
    ana.sync()
    before = everything_under(ben.home, team.remote, team.ledger)
    told = ben.sync("--dry-run", env=on(model))
    assert "would merge AGENTS.md (union), would park 1 conflict" in ben.ox("sync", "--dry-run").out
    assert ben.sync("--dry-run", "--no-park")["outcome"] == "aborted"
    assert everything_under(ben.home, team.remote, team.ledger) == before and not model.prompts
    done = ben.sync(status=3)
    assert told == {**done, "conflicts": [{**each, "id": None} for each in done["conflicts"]]}


def test_a_dry_run_makes_no_checkout(team, ana, solo):
    ana.put("there")
    ana.sync()
    assert solo.sync("--dry-run", env={"OX_TEAM_URL": str(team.remote)})["pulled"] == 1
    assert not (solo.home / ".local").exists()


@pytest.mark.parametrize(
    ("path", "repo", "tier"),
    [
        ("AGENTS.md", "team", "union"),
        ("data/a.md", "team", "theirs"),
        ("data/../MEMORY.md", "team", None),
        (PLAN, "ledger", "llm"),
    ],
)
def test_merge_file_explains_each_tier(solo, model, path, repo, tier):
    for name, text in zip("brl", SIDES, strict=True):
        (solo.project / name).write_text(text)
    command = ("merge-file", *"brl", "--path", path, "--repo", repo)
    ran = solo.ox(*command, env=on(model), status=0 if tier else 3)
    assert "clean       refused: both sides added text at line 2" in ran.err
    report = solo.ox(*command, "--json", env=on(model), status=None).json
    assert report["tier"] == tier and (report["content"] or "") == ran.out
