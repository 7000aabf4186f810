import hashlib
import json
from pathlib import Path

import pytest

from core.repo.snapshot import Snapshot
from core.workspace import workspace
from ledger.plans import lookup
from tests.ledger.plans.test_folding import FILES, NAME

SLUG = "push-print-jobs"
PLAN = "# Push print jobs\n\nThe server pushes to each kiosk.\n\nEdit src/printing/queue.py.\n\nRetry forever.\n"
FIRST, LAST = PLAN.replace("The server", "The broker"), PLAN.replace("forever", "five times")
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
ROUND = {"items": [{"anchor": "h1", "label": "Retry forever", "status": "request-change", "note": "Use backoff"}]}


def plan(member, *arguments, **options):
    return member.ox("plan", *arguments, "--json", **options).json


def save(member, text=PLAN, *flags, **options):
    return plan(member, "save", *flags, stdin=text, **options)


def text_of(member, slug=SLUG):
    return member.ox("plan", "view", slug).out


def stored(member, file):
    return (Path(plan(member, "status", SLUG)["dir"]) / file).read_text()


def sync(*members):
    for member in members:
        member.sync(status=None)


def install(member, files):
    for name, data in files.items():
        member.write(f"data/plans/{NAME}/{name}", data, "ledger")
    sync(member)


@pytest.fixture
def shared(ana, ben):
    save(ana)
    sync(ana, ben)


def test_a_plan_from_draft_to_realized(solo):
    assert plan(solo, "list") == {"plans": []}
    saves = [save(solo, text) for text in (PLAN, PLAN, LAST, PLAN)]
    assert [each["event"] for each in saves] == ["created", "unchanged", "revised", "revised"]
    assert text_of(solo, saves[0]["plan_id"]) == PLAN
    for verb, status in (
        (["approve"], "approved"),
        (["work", "--session", "s1"], "approved"),
        (["realize"], "realized"),
    ):
        twice = [plan(solo, *verb, SLUG) for _ in range(2)]
        assert [(each["changed"], each["status"]) for each in twice] == [(True, status), (False, status)]
    assert plan(solo, "status", SLUG)["sessions"][0]["kinds"] == ["worked"]
    assert [save(solo, text)["slug"] for text in (FIRST, LAST)] == [f"{SLUG}-2"] * 2
    assert [(each["status"], each["revisions"]) for each in plan(solo, "list")["plans"]] == [
        ("draft", 2),
        ("realized", 3),
    ]
    assert "realized" in solo.ox("plan", "list").out and "worked, Solo, s1" in solo.ox("plan", "status", SLUG).out


def test_another_topic_with_the_same_slug_replaces_nothing(solo):
    topics = ["Add retries to the printer", "Add retries to the scanner", "Add retries to the scanner (v2)"]
    assert [save(solo, f"# {each}\n")["slug"].removeprefix("add-retries-to-the") for each in topics] == ["", "-2", "-2"]


def test_a_sign_makes_another_topic(solo):
    topics = ["Port to C++", "Port to C#", "Set offset to -5", "Set offset to 5"]
    assert [save(solo, f"# {each}\n")["event"] for each in topics] == ["created"] * 4


def test_a_topic_is_the_same_however_its_accents_are_spelled(solo):
    assert [save(solo, f"# {each}\n")["slug"] for each in ("Caf\xe9 jobs", "Cafe\u0301\xa0jobs")] == ["cafe-jobs"] * 2


def test_a_page_is_kept_and_its_words_become_the_text(solo):
    page = "<title>Push print jobs</title><style>p{}</style><p>A &amp; <b>B</b></p><ul><li>one<li>two</ul>"
    (solo.project / "p.html").write_text(page)
    plan(solo, "save", "--file", "p.html", "--kind", "mockup")
    assert text_of(solo) == "# Push print jobs\n\nA & B\n\n- one\n- two\n"
    assert stored(solo, "plan.html") == page and json.loads(stored(solo, "meta.json"))["primary"] == "html"
    save(solo)
    assert "primary" not in json.loads(stored(solo, "meta.json"))


def test_bad_input_is_refused_and_stores_nothing(solo):
    save(solo)
    before = solo.git("rev-parse", "HEAD", kind="ledger")
    for arguments, stdin, why in [
        (["save"], " \n", "empty"),
        (["save"], f"# T\n{SECRET}", "line 2"),
        (["save"], "x" * 2**21, "larger"),
        (["save", "--slug", "../x"], PLAN, "cannot be a slug"),
        (["save", "--kind", "poem"], PLAN, "no kind"),
        (["view", "push-print-job"], "", f"mean {SLUG}"),
        (["abandon", SLUG, "--reason", SECRET], "", "holds"),
        (["supersede", SLUG, "--by", SLUG], "", "itself"),
        (["supersede", SLUG, "--by", "nothing"], "", "no plan"),
        (["feedback", "apply", SLUG], "{", "not JSON"),
        (["feedback", "apply"], json.dumps(ROUND), "names no plan"),
        (["feedback", "apply", SLUG], json.dumps(ROUND | {"slug": "other"}), "is for"),
        (["feedback", "apply", SLUG], json.dumps([{"anchor": "a", "note": SECRET}]), "holds"),
        (["feedback", "apply", SLUG], '[{"anchor": "a", "status": "meh"}]', "status"),
        (["feedback", "resolve", SLUG, "h9"], "", "no feedback"),
    ]:
        assert why in solo.ox("plan", *arguments, stdin=stdin, status=2).err
    assert solo.git("rev-parse", "HEAD", kind="ledger") == before


def test_an_older_plan_keeps_its_status_and_unknown_fields(solo):
    save(solo, "# Other\n")
    meta = json.loads(FILES["meta.json"]) | {"status": "implemented"}
    install(solo, {"plan.md": PLAN, "meta.json": json.dumps(meta)})
    assert plan(solo, "work", SLUG)["status"] == "realized"
    plan(solo, "approve", NAME)
    assert json.loads(stored(solo, "meta.json")) == meta | {"status": "approved"}


def test_damage_is_named_and_left_alone(ana):
    install(ana, FILES | {"meta.json": "{cut", "feedback/round-1.json": "[]"})
    assert plan(ana, "abandon", SLUG)["status"] == "abandoned" and stored(ana, "meta.json") == "{cut"
    shown = plan(ana, "feedback", "show", SLUG)
    assert (len(shown["items"]), len(shown["corrupt_rounds"]), shown["complete"]) == (3, 1, False)
    with ana.machine():
        assert len(list(lookup.malformed(Snapshot.of(workspace.current().checkout("ledger"))))) == 2


@pytest.mark.parametrize("arrives_first", [False, True])
@pytest.mark.parametrize("clash", [False, True])
def test_two_revisions_lose_nothing(ana, ben, shared, arrives_first, clash):
    mine = text_of(ben).replace(*(("The server", "The relay") if clash else ("forever", "five times")))
    save(ana, FIRST)
    sync(ana, *[ben] * arrives_first)
    save(ben, mine)
    sync(ben, ana)
    assert (
        stored(ana, "plan.md") == stored(ben, "plan.md") == (FIRST if clash else FIRST.replace("forever", "five times"))
    )
    assert plan(ana, "status", SLUG)["authors"] == ["Ana", "Ben"]
    if clash:
        (conflict,) = ana.conflicts()
        assert conflict["id"] in ana.ox("plan", "view", SLUG).err
        ana.ox("conflicts", "resolve", conflict["id"], "--take", "local")
        assert text_of(ana) == mine
    else:
        save(ben, mine + "\nShip it.\n")  # his file still lacks her change
        assert "The broker" in text_of(ben)
        save(ben, mine, "--overwrite")
        assert text_of(ben) == mine


def test_one_slug_started_twice_on_one_day(ana, ben):
    save(ana, FIRST)
    save(ben, LAST)
    sync(ana, ben, ana)
    events = [json.loads(line) for line in stored(ana, "events.jsonl").splitlines()]
    assert [each["author"] for each in events] == ["Ana", "Ben"] and events[0]["plan_id"] == events[1]["plan_id"]
    assert text_of(ben) == FIRST
    assert "five times" in ana.ox("conflicts", "show", ana.conflicts()[0]["id"]).out


def test_status_changes_at_once_fold_alike(ana, ben, shared):
    plan(ben, "abandon", SLUG, "--reason", "Too slow")
    assert plan(ana, "approve", SLUG, env={"OX_SYNC": "always"})["share"]["shared"]
    sync(ben, ana)
    one, other = (plan(each, "status", SLUG) | {"dir": ""} for each in (ana, ben))
    assert one == other and (one["status"], one["reason"]) == ("abandoned", "Too slow")
    assert len(stored(ana, "events.jsonl").splitlines()) == 3 and not ana.conflicts()


def test_feedback_is_given_resolved_and_raised_again(ana, ben, shared):
    def apply(given=ROUND, **options):
        return plan(ben, "feedback", "apply", SLUG, stdin=json.dumps(given), **options)

    assert apply()["changed"]
    assert not plan(ben, "feedback", "apply", SLUG, stdin=f"```json\n{json.dumps(ROUND)}\n```\n")["changed"]
    sync(ben, ana)
    assert "Use backoff" in ana.ox("plan", "feedback", "show", SLUG).out
    twice = [plan(ana, "feedback", "resolve", SLUG, "h1", "--note", "Done") for _ in range(2)]
    assert [(each["changed"], each["open_feedback"]) for each in twice] == [(True, 0), (False, 0)]
    sync(ana, ben)
    assert plan(ben, "feedback", "show", SLUG)["items"][0]["resolution"]["note"] == "Done"
    again = ROUND | {"id": "round-two"}
    assert [(each["changed"], each["open_feedback"]) for each in (apply(again), apply(again))] == [
        (True, 1),
        (False, 1),
    ]
    assert "already has the id" in apply({"id": "round-two", "items": [{"label": "Else"}]}, status=2)["error"]
    files = list(ben.path("ledger").glob("data/plans/*/feedback/**/*.json"))
    assert [file.name.split(".")[-2] for file in files] == [
        hashlib.sha256(f.read_bytes()).hexdigest()[:16] for f in files
    ]
    assert len(files) == 3


def test_a_fast_clock_does_not_keep_feedback_open(ana):
    install(ana, {"plan.md": PLAN, "feedback/round-1.json": json.dumps(ROUND | {"created_at": "2999-01-01T00:00:00Z"})})
    assert plan(ana, "feedback", "resolve", SLUG, "h1")["open_feedback"] == 0


def test_search_and_prior_art(solo):
    def found(*arguments):
        hits = solo.ox("query", *arguments, "--json").json["local_results"]
        return sorted((hit["doc_type"], hit["superseded_by"]) for hit in hits)

    solo.put("Lunch is at noon")
    assert save(solo)["prior_art"] == []
    plan(solo, "feedback", "apply", SLUG, stdin=json.dumps(ROUND))
    assert found("forever") == [("feedback", None), ("plan", None)]
    successor = "# Stream print jobs\n\nRewrite `src/printing/queue.py`.\n"
    signals = plan(solo, "enrich", stdin=successor)["signals"]
    assert (signals["collisions"], signals["files"]) == (1, ["src/printing/queue.py"])
    assert "Push print jobs" in [each["title"] for each in save(solo, successor)["prior_art"]]
    plan(solo, "supersede", SLUG, "--by", "stream-print-jobs")
    assert found("forever") == []
    assert found("forever", "--include-superseded") == [(kind, "stream-print-jobs") for kind in ("feedback", "plan")]
    told = solo.ox("plan", "enrich", "--persist", "--text", stdin=successor).out
    assert "superseded by stream-print-jobs" in told and "Lunch" not in told and "Also at work" not in told
    assert list(solo.path("ledger").glob("data/plans/*-stream-print-jobs/annotations.json"))


def test_agents_on_one_machine_take_turns(solo):
    save(solo)
    racers = [solo.spawn("plan", "approve", SLUG, "--json") for _ in range(3)]
    assert sorted(json.loads(each.communicate()[0])["changed"] for each in racers) == [False, False, True]
