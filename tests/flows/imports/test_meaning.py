import json
import sys

import pytest

from tests.flows.imports.test_imports import folder, held, memorise, reasons, shared_history, take
from tests.releases.support import checked_out
from tests.support.team import git

RULES = """# Orchard

## Never do this

- Prune in frost
- Spray at noon

## Pump

Restart the pump only
while the valve is open.

| Row | Litres |
|---|---|
| A | 40 |
"""
LONG = "# Trees\n\n" + "".join(f"## {name}\n\n{f'{name} need sun. ' * 100}\n\n" for name in ("Pears", "Plums"))
LED_LISTS = [
    "Never do any of these.\nPush to main.\nSkip the tests.",
    "- Never do any of these.\n- Push to main.\n- Skip the tests.",
    "- Never do these things\n- push to main",
    "NEVER\nPush to main\nSkip the tests",
]
SIGNED = "---\nauthor: Zed\ndate: 2022-02-02\n---\n- Pick pears\n- Oil the shears\n"
RECORD = "# {}\n\nDate: 2019-03-04\nDeciders: Ida\n\n## Status\n\n{}\n\n## Decision\n\nWe do so.\n"


def file(tmp_path, name, content):
    return folder(tmp_path / "source", {name: content}) / name


def texts(member):
    return {title: each.now.text for title, each in held(member).items() if title}


def undo(member, report, **options):
    return member.ox("memory", "import", "--undo", report["import"][-8:], "--json", **options)


def mulch(path, name, *records):
    rows = ({"classification": "tactical", "recorded_at": "2026-02-10T00:00:00Z", **each} for each in records)
    return folder(path, {name: "".join(json.dumps(row) + "\n" for row in rows)})


@pytest.mark.parametrize("title", ["Orchard", "All that we have learnt about the orchard " * 8])
def test_an_agent_is_shown_a_rule_with_its_heading(ana, tmp_path, title):
    assert take(ana, file(tmp_path, "ours.md", RULES.replace("Orchard", title)))["imported"] == 2
    primed = ana.ox("agent", "prime").out
    assert "Never do this: - Prune in frost - Spray at noon" in primed
    assert "Pump: Restart the pump only while the valve is open. | Row" in primed


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("- Pick pears\n  hard\n- Oil the\nshears\n", ["Oil the\nshears", "Pick pears\nhard"]),
        ("Pick pears hard\nOil the shears.\n", ["Oil the shears.", "Pick pears hard"]),
        ("Never:\n- Prune\n- Spray\n", ["Never:\n- Prune\n- Spray"]),
        ("- Never:\n- Prune\n", ["- Never:\n- Prune"]),
        ("Never\n-----\nPrune\nSpray\n", ["Never\n-----\nPrune\nSpray"]),
        *((each, [each]) for each in LED_LISTS),
        ("- Keep it below 80%\n- Oil these\n", ["Keep it below 80%", "Oil these"]),
        ("- Do the following:\n  - Prune\n- Spray\n", ["Do the following:\n- Prune", "Spray"]),
        ("It must not be\nrun dry.\n", ["It must not be\nrun dry."]),
    ],
)
def test_only_a_plain_list_gives_a_memory_for_each_item(solo, tmp_path, content, expected):
    take(solo, file(tmp_path, "a.txt", content))
    assert sorted(texts(solo).values()) == expected


def test_a_list_item_does_not_stand_for_its_opposite(solo, tmp_path):
    take(solo, file(tmp_path, "a.md", "- Prune in frost\n"))
    assert take(solo, file(tmp_path, "b.md", "# Never\n- Prune in frost\n"))["imported"] == 1


def test_a_short_note_stays_whole_and_links_reach_a_long_one(solo, tmp_path):
    short = "# Plan\n\n## One\n\n[[trees]]\n\n## Two\n\n[[trees#Plums|plums]]"
    vault = folder(tmp_path / "vault", {"trees.md": LONG, "plan.md": f"---\nauthor: Ida\n---\n{short}"})
    assert take(solo, vault)["imported"] == 3 and take(solo, vault / "trees.md")["imported"] == 0
    found = held(solo)
    assert found["Plan"].now.links == [found["Trees > Pears"].id, found["Trees > Plums"].id]
    assert found["Plan"].versions[0].author == "Ida"


def test_private_notes_stay_personal_and_a_preview_says_so(ana, tmp_path):
    notes = {
        "a.md": "<!-- mine -->\n---\nprivate: on\n---\n" + LONG.replace("sun", "HUSH"),
        "b.md": "---\nprivate: perhaps\n---\nHUSH",
        "CLAUDE.local.md": "- HUSH",
        "c.md": "---\nprivate: false\n---\nOurs",
    }
    vault = folder(tmp_path / "vault", notes)
    assert ana.ox("memory", "import", vault, "--dry-run").out.count("seen by only you") == 4
    report = take(ana, vault, "--scope", "team")
    assert (report["imported"], report["personal"], list(reasons(report, "not_carried"))) == (5, 4, ["b.md"])
    assert "HUSH" not in shared_history(ana)


def test_rules_keep_their_paths(solo):
    rule = "---\ndescription: Pump code\nglobs: *.py\nalwaysApply: false\n---\n# Pump\n\n- Use litres.\n"
    folder(solo.project, {".cursor/rules/pump.mdc": rule, "web/AGENTS.md": "- Use rem.\n"})
    for path in (".cursor/rules", "web/AGENTS.md"):
        assert [take(solo, solo.project / path)["imported"] for _ in range(2)] == [1, 0]
    found = {(each.now.paths, each.now.shown) for each in held(solo).values()}
    assert found == {(("*.py",), "files"), (("web",), "files")}


def test_a_superseded_decision_is_stale_and_names_its_successor(solo, tmp_path):
    statuses = {"1-hose": "Superseded by [Drip](3-drip.md)", "2-can": "Superseded by ADR-3", "3-drip": "Accepted"}
    records = {f"{name}.md": RECORD.format(name, status) for name, status in statuses.items()}
    report = take(solo, folder(tmp_path / "adr", records | {"template.md": RECORD}))
    found = held(solo)
    drip = found.pop("3-drip")
    assert {(each.now.state, each.now.successor) for each in found.values()} == {("stale", drip.id)}
    assert (drip.now.state, drip.now.category, drip.edited[:10]) == ("active", "decision", "2019-03-04")
    assert drip.versions[0].author == "Ida" and list(reasons(report)) == ["template.md"]


def test_a_mulch_store_and_its_later_replacements(solo, tmp_path):
    old = {"id": "mx-1", "type": "convention", "content": "Use gallons", "files": ["pump.py"], "owner": "ida"}
    failure = {"id": "mx-2", "type": "failure", "description": "It ran dry", "resolution": "Prime it"}
    unnamed = [{"id": "mx-3", "type": "pattern", "name": "", "description": text} for text in ("One", "Two")]
    store = mulch(tmp_path / ".mulch", "expertise/pump.jsonl", old, old, failure, *unnamed)
    assert [take(solo, store)["imported"] for _ in range(2)] == [4, 0]
    new = {"id": "mx-4", "type": "decision", "title": "Use litres", "rationale": "Metric", "supersedes": ["mx-1"]}
    mulch(store, "expertise/pump.jsonl", old, new, *unnamed)
    report = take(solo, mulch(store, "archive/pump.jsonl", failure))
    found = held(solo)
    gallons, dry = found["Use gallons"], found["It ran dry"].now
    assert (report["imported"], report["updated"]) == (1, 2)
    assert (gallons.now.state, gallons.now.successor) == ("stale", found["Use litres"].id)
    assert (gallons.now.paths, gallons.edited[:10], gallons.versions[0].author) == (("pump.py",), "2026-02-10", "ida")
    assert (dry.category, dry.state, dry.text) == ("gotcha", "retired", "It ran dry\n\nResolution: Prime it")


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", '{"a": 1}\n{"a": 2}\n'), ("a.json", '[{"a": 1}]'), ("a.csv", "a,b\n1,2\n")]
)
def test_a_valid_file_of_an_unknown_kind_is_called_that(solo, tmp_path, name, content):
    assert "unknown kind" in solo.ox("memory", "import", file(tmp_path, name, content), status=2).err


def test_teammates_import_at_once_and_undo_keeps_edits(ana, ben, tmp_path):
    report = take(ana, file(tmp_path, "CLAUDE.md", RULES))
    take(ben, file(tmp_path, "copy.md", RULES))
    assert ana.git("rev-parse", "HEAD^{tree}") == ben.git("rev-parse", "HEAD^{tree}")
    ben.ox("memory", "edit", held(ben)["Orchard > Pump"].id, "--text", "Reworded.")
    assert all(each.sync()["conflicts"] == [] for each in (ana, ben, ana))
    (row,) = ben.ox("memory", "import", "--list", "--json").json["imports"]
    assert (row["id"], row["author"], row["source"], len(row["memories"])) == (report["import"], "Ana", "CLAUDE.md", 2)
    for _ in range(2):
        undo(ana, report)
        assert texts(ana) == {"Orchard > Pump": "Reworded."} and "undone already" in undo(ana, report, status=2).err
        report = take(ana, tmp_path / "source/CLAUDE.md")
        assert report["imported"] == 1 and len(texts(ana)) == 2
    ana.ox("memory", "pin", report["memories"][0]["id"])
    assert [each["title"] for each in undo(ana, report).json["kept"]] == ["Orchard > Never do this"]


def test_undoing_an_update_brings_back_the_earlier_text(solo, tmp_path):
    store = memorise(tmp_path / "store", (1, 0, "One", {}))
    take(solo, store)
    undo(solo, take(solo, memorise(store, (2, 1, "Two", {}))))
    assert list(texts(solo)) == ["One"]
    assert take(solo, store)["updated"] == 1 and list(texts(solo)) == ["Two"]


@pytest.mark.slow
def test_what_the_first_release_imported_is_not_added_again(ana, ben, tmp_path):
    command = [sys.executable, str(checked_out("1", tmp_path / "code") / "ox.py")]
    notes = {"trees.md": LONG, "1-hose.md": RECORD.format("Hose", "Rejected"), "a.md": "---\nprivate: on\n---\nMine"}
    wrapped = file(tmp_path, "list.md", "- Oil the\nshears\n")
    sources = [folder(tmp_path / "vault", notes), file(tmp_path, "CLAUDE.md", RULES), wrapped]
    for source in sources:
        ben.run("memory", "import", source, command=command)
    ben.run("sync", command=command)
    ana.sync()
    reports = [take(ana, source) for source in (*sources, tmp_path / "source")]
    assert [each["imported"] for each in reports] == [0, 0, 0, 0]
    assert "an earlier import shared it" in reasons(reports[0])["a.md"]
    take(ana, file(tmp_path, "new.md", "# Bees\n- Leave them be\n"))
    ana.sync()
    ben.run("sync", command=command)
    ben.run("memory", "edit", "bees", "--text", "Feed them", command=command)
    ben.run("sync", command=command)
    ana.sync()
    assert (held(ana)["Bees"].now.text, held(ana)["Bees"].now.extra) == ("Feed them", {})


def test_priming_shows_a_subsection_with_its_prohibition(ana, tmp_path):
    rules = "## Fourth\n\nThe things in this part are forbidden.\n\n### Network\n\n- Expose dashboards publicly\n"
    take(ana, file(tmp_path, "ours.md", rules))
    assert "are forbidden. - Expose dashboards publicly" in ana.ox("agent", "prime").out


@pytest.mark.parametrize("mark", [{"tags": ["private"]}, {"tags": "#Private"}, {"visibility": "private"}])
def test_a_private_mulch_record_stays_personal(ana, tmp_path, mark):
    store = mulch(tmp_path / ".mulch", "expertise/pay.jsonl", {"type": "convention", "content": "HUSH", **mark})
    assert take(ana, store)["personal"] == 1 and "HUSH" not in shared_history(ana)


def test_each_item_of_a_list_gets_its_author_and_date(solo, tmp_path):
    path = file(tmp_path, "a.md", SIGNED)
    assert [take(solo, each)["imported"] for each in (path, path, path.parent)] == [2, 0, 0]
    assert {(each.versions[0].author, each.edited[:10]) for each in held(solo).values()} == {("Zed", "2022-02-02")}


def decisions(tmp_path, status, record=RECORD):
    records = {"0001-hose.md": record.format("Hose", status), "0003-drip.md": RECORD.format("Drip", "Accepted")}
    return folder(tmp_path / "adr", records)


@pytest.mark.parametrize(
    "record",
    [
        RECORD,
        "# {}\n\n* Status: {}\n\nWe do so.\n",
        "---\ntitle: {}\nstatus: {}\n---\nWe do so.\n",
        "# {}\n\n| Owner | Status | Team |\n|---|---|---|\n| Ida | {} | Ops |\n\nWe do so.\n",
    ],
)
def test_a_new_status_updates_the_decision(solo, tmp_path, record):
    take(solo, decisions(tmp_path, "Accepted", record))
    later = "Superseded by ADR-0003"
    reports = [take(solo, decisions(tmp_path, status, record)) for status in (later, later, "Accepted")]
    assert [(each["imported"], each["updated"]) for each in reports] == [(0, 1), (0, 0), (0, 0)]
    found = held(solo)
    assert (found["Hose"].now.state, found["Hose"].now.successor) == ("stale", found["Drip"].id)
    undo(solo, reports[0])
    assert held(solo)["Hose"].now.state == "active"


def test_a_new_status_leaves_a_changed_decision_alone(solo, tmp_path):
    take(solo, decisions(tmp_path, "Accepted"))
    solo.ox("memory", "edit", "hose", "--text", "Reworded.")
    report = take(solo, decisions(tmp_path, "Superseded by ADR-0003"))
    assert (report["imported"], report["updated"], texts(solo)["Hose"]) == (0, 0, "Reworded.")
    assert "ox's stays" in reasons(report)["0001-hose.md"]


@pytest.mark.parametrize("ben_had_it", [True, False])
def test_teammates_who_import_a_new_status_get_one_memory(ana, ben, tmp_path, ben_had_it):
    for member in (ana, ben) if ben_had_it else (ana,):
        take(member, decisions(tmp_path, "Accepted"))
    for member in (ana, ben):
        take(member, decisions(tmp_path, "Superseded by ADR-0003"))
    assert all(each.sync()["conflicts"] == [] for each in (ana, ben, ana))
    hose = held(ana)["Hose"]
    assert (hose.now.state, hose.forks) == ("stale", {})
    assert len(ana.git("ls-tree", "HEAD", "memory/notes/").splitlines()) == 2


@pytest.mark.slow
def test_a_list_and_a_decision_from_the_first_release_stay_one_memory_each(solo, tmp_path):
    command = [sys.executable, str(checked_out("1", tmp_path / "code") / "ox.py")]
    signed = file(tmp_path, "a.md", SIGNED)
    for source in (signed, decisions(tmp_path, "Accepted")):
        solo.run("memory", "import", source, command=command)
    reports = [take(solo, source) for source in (signed, decisions(tmp_path, "Superseded by ADR-0003"))]
    assert [(each["imported"], each["updated"]) for each in reports] == [(0, 0), (0, 1)]
    assert held(solo)["Hose"].now.state == "stale"


def test_importing_what_is_read_in_place_says_so(solo):
    record = RECORD.format("Hose", "Accepted")
    folder(solo.project, {"CLAUDE.md": RULES, "docs/adr/1-hose.md": record, "notes.md": "Bees."})
    git(solo.project, "add", ".")
    git(solo.project, "-c", "user.name=Ida", "-c", "user.email=ida@example.com", "commit", "-m", "Add docs")
    folder(solo.project, {"AGENTS.md": "Not tracked."})

    def warning(name, *flags):
        return solo.ox("memory", "import", solo.project / name, *flags).err

    assert "reads CLAUDE.md in place. Agents get it without an import, and a copy goes stale" in warning("CLAUDE.md")
    assert "reads docs/adr/1-hose.md in place" in warning("docs", "--dry-run", "--json")
    assert "reads CLAUDE.md, docs/adr/1-hose.md in place" in warning(".", "--dry-run")
    assert "in place" not in warning("notes.md") + warning("AGENTS.md")
    solo.ox("config", "set", "docs.paths", "notes.md, !CLAUDE.md", "--project")
    assert "in place" in warning("notes.md") and "in place" not in warning("CLAUDE.md")
