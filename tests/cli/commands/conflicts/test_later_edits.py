"""The file moves on, two people decide, and a decision is taken back."""

import pytest

from tests.support.parking import page, park

FILE = "MEMORY.md"
VERSIONS = [page("Mondays", "middle", "end"), page("Tuesdays", "middle", "end"), page("Fridays", "middle", "Ben's end")]


@pytest.fixture
def parked(ana, ben):
    return park(ana, ben, {FILE: VERSIONS})[FILE]


def resolve(member, *arguments, status=0):
    return member.ox("conflicts", "resolve", FILE, *arguments, status=status)


def resolve_with(member, content):
    member.ox("conflicts", "resolve", FILE, "--file", "-", "--from-current", stdin=content)


def test_an_edited_clash_is_shown_before_it_is_replaced(ana, parked):
    ana.write(FILE, page("Thursdays", "middle", "end"))
    assert "Thursdays" in resolve(ana, "--take", "local", "--yes", status=3).out
    ana.write(FILE, page("Sundays", "middle", "end"))
    assert "Sundays" in resolve(ana, "--take", "local", "--yes", status=3).out
    resolve(ana, "--take", "local", "--yes")
    assert ana.read(FILE) == page("Fridays", "middle", "Ben's end")
    ana.ox("conflicts", "reopen", parked)
    assert ana.read(FILE) == page("Sundays", "middle", "end")


def test_two_who_agree_on_the_clash_do_not_reopen_it(ana, ben, parked):
    resolve_with(ana, page("Fridays", "Ana's middle", "end"))
    resolve(ben, "--take", "Ben")
    for member in (ana, ben, ana):
        assert member.sync()["outcome"] != "parked"
    assert ana.conflicts() == [] and ana.read(FILE) == page("Fridays", "Ana's middle", "Ben's end")


def test_two_who_differ_reopen_it_and_each_text_is_shown_by_name(ana, ben, parked):
    resolve_with(ana, page("Sundays", "Ana's middle", "end"))
    resolve(ben, "--take", "both")
    ana.sync()
    assert ben.sync(status=3)["outcome"] == "parked"
    assert [each["id"] for each in ben.conflicts()] == [parked]
    (clash,) = ben.ox("conflicts", "show", FILE, "--json").json["clashes"]
    assert {each["by"]: each["text"] for each in clash["decided"]} == {"Ana": "Sundays\n", "Ben": "Tuesdays\nFridays\n"}
    assert "Ana decided" in ben.ox("conflicts", "show", FILE).out
    resolve(ben, "--take", "Ben")
    assert ben.read(FILE) == page("Tuesdays\nFridays", "Ana's middle", "Ben's end")


@pytest.mark.parametrize("is_pushed", [False, True])
def test_reopening_keeps_later_edits_and_the_other_changes_come_in_once(ana, ben, parked, is_pushed):
    resolve(ana, "--take", "local")
    ana.write(FILE, page("Fridays", "later", "Ben's end"))
    lead = ben if is_pushed else ana
    for member in (ana, ben) if is_pushed else ():
        member.sync()
    lead.ox("conflicts", "reopen", parked, "-m", "Too quick")
    assert lead.read(FILE) == page("Tuesdays", "later", "end")
    assert "open already" in lead.ox("conflicts", "reopen", parked, status=2).err
    assert "Too quick" in lead.ox("conflicts", "show", parked).out
    resolve(lead, "--take", "both")
    for member in (lead, ana, ben):
        member.sync()
    assert ana.read(FILE) == ben.read(FILE) == page("Tuesdays\nFridays", "later", "Ben's end")


def test_reopening_leaves_what_else_was_typed(ana, parked):
    resolve_with(ana, page("Sundays", "typed", "end"))
    ana.ox("conflicts", "reopen", FILE)
    assert ana.read(FILE) == page("Tuesdays", "typed", "end")


@pytest.mark.parametrize("is_applied", [False, True])
def test_reopening_after_no_park(ana, ben, is_applied):
    park(ana, ben, {FILE: VERSIONS}, "--no-park")
    resolve(ben, "--take", "remote")
    if is_applied:
        ben.sync("--no-park")
    ben.ox("conflicts", "reopen", FILE)
    ben.sync("--no-park", status=0 if is_applied else 3)
    resolve(ben, "--take", "local")
    ben.sync("--no-park")
    ana.sync()
    assert ana.read(FILE) == page("Fridays", "middle", "Ben's end") and ana.conflicts() == ben.conflicts() == []


def test_two_conflicts_on_one_path(team, ana, ben):
    cyd = team.member("cyd")
    ana.write(FILE, VERSIONS[0])
    for member in (ana, ben, cyd):
        member.sync()
    for member in (ana, ben, cyd):
        member.write(FILE, page(f"{member.name}'s day", "middle", "end"))
        member.sync(status=None)
    bens, cyds = (each["id"] for each in cyd.conflicts())
    assert "ben's day" in cyd.ox("conflicts", "show", FILE).out
    cyd.ox("conflicts", "resolve", bens, "--take", "Ben")
    assert cyd.ox("conflicts", "show", cyds, "--json").json["clashes"][0]["today"] == "ben's day\n"
    cyd.ox("conflicts", "resolve", cyds, "--take", "both")
    assert cyd.read(FILE) == page("ben's day\ncyd's day", "middle", "end") and cyd.conflicts() == []


def test_the_log_shows_both_people_and_brings_back_only_what_lost(team, ana, ben):
    form = '{{\n  "a": {},\n  "b": {},\n  "c": {}\n}}\n'.format
    team.collide(ana, ben, "data/state.json", form(0, 0, 0), form(1, 1, 0), form(2, 0, 2))
    ben.sync()
    (entry,) = ben.ox("conflicts", "log", "--json").json["resolutions"]
    assert (entry["remote_author"], entry["local_author"], entry["lost_content"]) == ("Ana", "Ben", form(1, 1, 0))
    assert entry["what_lost"] == [{"line": 2, "old": '  "a": 2,\n', "new": '  "a": 1,\n'}]
    assert "".join(each["old"] for each in entry["gave"]["local"]) == '  "a": 0,\n  "c": 0\n'
    assert "Ana and Ben" in ben.ox("conflicts", "log").out
    ben.ox("conflicts", "log", entry["id"], "--restore")
    assert ben.read("data/state.json") == form(1, 1, 2)


LISTS = [
    "- Mondays\n\n## Owners\n\n- Ana\n",
    "- Tuesdays\n\n## Owners\n\n- Ana\n",
    "- Fridays\n\n## Owners\n\n- Ana\n- Cy\n",
]


@pytest.mark.parametrize("in_editor", [False, True])
def test_a_reworded_other_change_stays_and_does_not_come_again(ana, ben, in_editor):
    park(ana, ben, {FILE: LISTS})
    reworded = LISTS[2].replace("Cy", "Cy and Dev")
    if in_editor:
        (ana.home / "typed").write_text(reworded)
        ana.ox("conflicts", "resolve", FILE, "--edit", env={"VISUAL": f"cp {ana.home}/typed"})
    else:
        resolve(ana, "--take", "Ben")
        ana.write(FILE, reworded)
    ana.ox("conflicts", "reopen", FILE)
    assert ana.read(FILE) == reworded.replace("Fridays", "Tuesdays")
    resolve(ana, "--take", "Ben")
    assert ana.read(FILE) == reworded


def test_a_change_that_one_decision_never_held_comes_with_the_other(ana, ben):
    park(ana, ben, {FILE: LISTS})
    ran = ana.ox("conflicts", "resolve", FILE, "--file", "-", stdin=LISTS[1].replace("Tuesdays", "Fridays"))
    assert "--from-current" in ran.err
    resolve(ben, "--take", "Ben")
    ana.sync()
    ben.sync()
    assert ben.read(FILE) == LISTS[2]


def test_what_changed_after_it_was_shown_is_shown_first(ana, parked):
    ana.ox("conflicts", "show", FILE)
    ana.write(FILE, page("Sundays", "middle", "end"))
    assert "Sundays" in resolve(ana, "--take", "Ana", status=3).out
    assert '"Sundays"' in resolve(ana, "--take", "Ana").err


def test_an_edited_decision_is_not_taken_for_the_other_side(ana, parked):
    resolve(ana, "--take", "Ben")
    ana.write(FILE, page("Fridays at nine", "middle", "Ben's end"))
    ana.ox("conflicts", "reopen", FILE)
    resolve(ana, "--take", "Ana", status=3)
    resolve(ana, "--take", "Ana", "--yes")
    assert ana.read(FILE) == page("Tuesdays", "middle", "Ben's end")


@pytest.mark.parametrize(("take", "port", "debug"), [("Ana", 81, "false"), ("Ben", 82, "true")])
def test_a_key_that_was_added_twice_is_one_more_clash(ana, ben, take, port, debug):
    rest = "name: x\nlog: info\n"
    park(ana, ben, {"a.yaml": [f"port: 80\n{rest}", f"port: 81\n{rest}", f"port: 82\n{rest}debug: true\n"]})
    ana.write("a.yaml", f"port: 81\ndebug: false\n{rest}")
    _, clash = ana.ox("conflicts", "show", "a.yaml", "--json").json["clashes"]
    assert (clash["today"], clash["local"]) == ("debug: false\n", "debug: true\n")
    ana.ox("conflicts", "resolve", "a.yaml", "--take", take, "--yes")
    assert ana.read("a.yaml") == f"port: {port}\ndebug: {debug}\n{rest}"
