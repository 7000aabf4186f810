"""`review.required`."""

import pytest

from core.errors import NeedsPerson
from core.workspace import workspace
from flows.suggestions import review, undoable
from tests.support import ui
from tests.support.told import AGENT, anywhere, inbox, share

OLD, NEW, WORDS = "The kiln fires on Mondays", "The kiln fires on Sundays", "when the kiln fires"


@pytest.fixture(autouse=True)
def required(ana, ben):
    ana.ox("config", "set", "--team", "review.required", "true")
    ana.ox("config", "set", "review.required", "false")  # the team's wins


def waiting(member):
    return member.ox("suggestions", "list", "--json").json["suggestions"]


def reaches(member):
    told = anywhere(member, WORDS)
    return [text for text in (OLD, NEW) if text in told]


def add(ana):
    ana.ox("remember", NEW, env=AGENT)


def edit(ana):
    name = ana.ox("remember", OLD, "--json").json["id"]
    ana.ox("memory", "edit", name, "--text", NEW, env=AGENT)
    ana.ox("memory", "pin", name)  # which must not publish the new text


def retire(ana):
    ana.ox("memory", "retire", ana.ox("remember", OLD, "--json").json["id"], env=AGENT)


def replace(ana):
    ana.ox("remember", NEW, "--replaces", ana.put(OLD), env=AGENT)


def replace_a_memory(ana):
    ana.ox("remember", NEW, "--replaces", ana.ox("remember", OLD, "--json").json["id"], env=AGENT)


VERDICTS = pytest.mark.parametrize("verdict", ["approve", "reject"])
CHANGES = pytest.mark.parametrize(
    ("write", "before", "after"),
    [
        (add, [], [NEW]),
        (edit, [OLD], [NEW]),
        (retire, [OLD], []),
        (replace, [OLD], [NEW]),
        (replace_a_memory, [OLD], [NEW]),
    ],
)


@VERDICTS
@CHANGES
def test_an_agents_change_reaches_only_its_author_until_a_person_decides(ana, ben, write, before, after, verdict):
    write(ana)
    share(ana, ben)
    assert (reaches(ana), reaches(ben)) == (after, before)
    [draft] = waiting(ben)
    assert inbox(ben) == inbox(ana) == [("suggestion", draft["id"])]
    ben.ox("suggestions", verdict, draft["id"], env=AGENT, status=3)
    for member in (ana, ben):  # both at once, which must not conflict
        member.ox("suggestions", verdict, draft["id"])
    share(ben, ana)
    assert reaches(ana) == reaches(ben) == (after if verdict == "approve" else before)
    assert waiting(ana) == []


@VERDICTS
@CHANGES
def test_a_decision_that_is_undone_can_be_made_the_other_way(ana, ben, write, before, after, verdict):
    write(ana)
    share(ana, ben)
    with ben.machine():
        [one] = review.waiting(workspace.current())
        assert "waiting again" in getattr(undoable, verdict)(one)()
    share(ben, ana)
    assert (reaches(ana), reaches(ben)) == (after, before)
    [again] = waiting(ben)
    assert (again["action"], again["origin"]) == (one.suggestion.action, one.suggestion.origin)
    ben.ox("suggestions", "reject" if verdict == "approve" else "approve", again["id"])
    share(ben, ana)
    assert reaches(ana) == reaches(ben) == (before if verdict == "approve" else after)


def test_an_approval_is_not_undone_over_a_later_edit(ana):
    name = ana.ox("remember", OLD, "--json", env=AGENT).json["id"]
    with ana.machine():
        undo = undoable.approve(review.waiting(workspace.current())[0])
        ana.ox("memory", "edit", name, "--text", NEW)
        with pytest.raises(NeedsPerson, match="has changed since"):
            undo()
    assert reaches(ana) == [NEW]


def test_an_approval_covers_only_what_was_shown(ana, ben):
    name = ana.ox("remember", OLD, "--json", env=AGENT).json["id"]
    share(ana, ben)
    ana.ox("memory", "edit", name, "--text", NEW, env=AGENT)
    ben.ox("suggestions", "approve", "--all")
    share(ana, ben)
    assert reaches(ben) == [OLD] and [each["text"] for each in waiting(ben)] == [NEW]


def test_people_and_personal_memories_do_not_wait_and_an_agent_cannot_switch_it_off(ana):
    ana.ox("remember", OLD)
    ana.ox("remember", NEW, "--global", env=AGENT)
    assert waiting(ana) == []
    ana.ox("config", "set", "--team", "review.required", "false", env=AGENT, status=3)
    (ana.project / "notes.txt").write_text("- The kiln is blue\n")
    ana.ox("memory", "import", "notes.txt", env=AGENT, status=3)


def test_the_page_rewords_and_approves_a_draft(ana, ben):
    add(ana)
    share(ana, ben)
    [draft] = waiting(ben)
    with ui.serving(ben) as page:
        assert NEW in page.get("suggestions")
        address = f"suggestions/{draft['id']}"
        token = page.get(address).partition('name="shown" value="')[2].partition('"')[0]
        assert "Approved" in page.post(address, shown=token, text=OLD, category="note", do="approve")
    assert reaches(ben) == [OLD]


@VERDICTS
def test_a_decision_is_not_undone_beside_a_newer_draft(ana, verdict):
    name = ana.ox("remember", OLD, "--json").json["id"]
    ana.ox("memory", "edit", name, "--text", "The kiln fires on Fridays", env=AGENT)
    with ana.machine():
        undo = getattr(undoable, verdict)(review.waiting(workspace.current())[0])
        ana.ox("memory", "edit", name, "--text", NEW, env=AGENT)
        with pytest.raises(NeedsPerson, match="newer draft"):
            undo()
    assert [each["text"] for each in waiting(ana)] == [NEW]


WITHDRAWALS = [
    ("memory", "retire"),
    ("memory", "delete", "--yes"),
    ("memory", "stale", "--reason", "It moved"),
    ("memory", "edit", "--expires", "2020-01-01"),
    ("remember", "The kiln is sold", "--replaces"),
]


@pytest.mark.parametrize("command", WITHDRAWALS, ids=" ".join)
@pytest.mark.parametrize("field", ["text", "title"])
def test_an_approval_withdraws_no_correction_that_arrived_since(ana, ben, command, field):
    name = ana.ox("remember", OLD, "--json").json["id"]
    ana.ox(*command, name, env=AGENT)
    share(ana, ben)
    [draft] = waiting(ben)
    assert not draft["out_of_date"]
    ben.ox("memory", "edit", name, f"--{field}", NEW)
    assert [(each["action"], each["out_of_date"]) for each in waiting(ben)] == [(draft["action"], True)]
    assert "has changed since" in ben.ox("suggestions", "approve", draft["id"], status=3).err
    ben.ox("suggestions", "reject", draft["id"])
    share(ben, ana)
    assert NEW in reaches(ana) and NEW in reaches(ben)
    assert "waiting for review" not in anywhere(ana, WORDS)


@VERDICTS
def test_a_draft_that_clashes_with_a_later_edit_can_still_be_decided(ana, ben, verdict):
    name = ana.ox("remember", "The kiln fires on Fridays", "--json").json["id"]
    ana.ox("memory", "edit", name, "--text", OLD, env=AGENT)
    share(ana, ben)
    ben.ox("memory", "edit", name, "--text", NEW)
    [draft] = waiting(ben)
    assert OLD in draft["text"] and NEW in draft["text"]
    ben.ox("suggestions", verdict, draft["id"])
    share(ben, ana)
    assert reaches(ana) == reaches(ben) == ([OLD, NEW] if verdict == "approve" else [NEW])


@pytest.mark.parametrize(
    ("agents", "teammates", "after"),
    [(("retire",), ("pin",), []), (("pin",), ("edit", "--text", NEW), [NEW])],
)
def test_a_draft_that_loses_nothing_is_approved_beside_a_later_change(ana, ben, agents, teammates, after):
    name = ana.ox("remember", OLD, "--json").json["id"]
    ana.ox("memory", *agents, name, env=AGENT)
    share(ana, ben)
    ben.ox("memory", *teammates, name)
    ben.ox("suggestions", "approve", waiting(ben)[0]["id"])
    assert reaches(ben) == after


@pytest.mark.parametrize("command", [("retire",), ("delete", "--yes"), ("edit", "--text", OLD)], ids=" ".join)
def test_a_rejection_that_is_undone_brings_an_overtaken_draft_back_as_it_was(ana, ben, command):
    name = ana.ox("remember", "The kiln fires on Fridays", "--json").json["id"]
    ana.ox("memory", *command, name, env=AGENT)
    share(ana, ben)
    ben.ox("memory", "edit", name, "--text", NEW)
    [draft] = waiting(ben)
    with ben.machine():
        undoable.reject(review.waiting(workspace.current())[0])()
    [again] = waiting(ben)
    assert (again["action"], again["out_of_date"]) == (draft["action"], draft["out_of_date"])
    assert sorted(again["text"].split("\n")) == sorted(draft["text"].split("\n"))
