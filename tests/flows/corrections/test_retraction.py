"""Taking back a session."""

import pytest

from tests.support.told import AGENT, anywhere, found, share


def remember(member, text, *flags, **options):
    return member.ox("remember", text, "--json", *flags, **options).json["id"]


def text_and_state(member, name):
    shown = member.ox("memory", "show", name, "--json").json
    return shown["text"], shown["state"]


def test_all_that_a_session_did_is_withdrawn_and_comes_back(ana, ben):
    fact = ana.put("The kiln fires on Mondays")
    edited, replaced = remember(ana, "Glazes dry for a day"), remember(ana, "Clay is ordered monthly")
    wrong = ana.ox("memory", "put", "The kiln fires on Sundays", "--replaces", fact, "--json", env=AGENT).json["ids"][0]
    written = remember(ana, "Clay is never ordered", "--replaces", replaced, env=AGENT)
    adopted = remember(ana, "Wheels need oil", env=AGENT)
    ana.ox("memory", "edit", edited, "--text", "Glazes need no drying", env=AGENT)
    ana.ox("memory", "edit", adopted, "--text", "Wheels need grease")
    ana.ox("memory", "pin", edited)
    share(ana, ben)
    names = (fact, wrong, edited, replaced, written, adopted)
    as_left = [text_and_state(ben, name) for name in names]
    for name in (wrong, written):
        assert "session 5e1f02c4-aaaa" in ben.ox("memory", "show", name).out

    for _ in range(2):
        ran = ben.ox("memory", "retract", "--session", "5e1f")
        assert "Sundays" in ran.out and "never ordered" in ran.out and "Wheels need grease" in ran.err
        assert [text_and_state(ben, name) for name in names] == [
            ("The kiln fires on Mondays", "active"),
            ("The kiln fires on Sundays", "retracted"),
            ("Glazes dry for a day", "active"),
            ("Clay is ordered monthly", "active"),
            ("Clay is never ordered", "retired"),
            ("Wheels need grease", "active"),
        ]
        assert ben.ox("memory", "show", edited, "--json").json["pinned"]
        share(ben, ana)
        ana.ox("memory", "restore", "--session", "5e1f02c4")
        share(ana, ben)
        assert [text_and_state(ben, name) for name in names] == as_left


@pytest.mark.parametrize(("typed", "why"), [("5e1f", "more than one session"), ("5e1", "nothing"), ("ffff", "nothing")])
def test_a_prefix_must_name_one_session(solo, typed, why):
    solo.ox("memory", "put", "The kiln fires on Sundays", env=AGENT)
    remember(solo, "The kiln is cold", env={"OX_SESSION_ID": "5e1f9999"})
    assert why in solo.ox("memory", "retract", "--session", typed, status=2).err
    assert len(found(solo, "kiln")) == 2


def test_a_retracted_session_leaves_nothing_to_review(ana, ben):
    ana.ox("config", "set", "--team", "review.required", "true")
    remember(ana, "The kiln is cold", env=AGENT)
    share(ana, ben)
    ben.ox("memory", "retract", "--session", "5e1f")
    share(ben, ana)
    assert ben.ox("suggestions", "list", "--json").json["suggestions"] == []
    assert "is cold" not in anywhere(ana, "the cold kiln")


@pytest.mark.parametrize("command", [("memory", "put"), ("remember",)])
def test_a_retraction_revives_only_what_nothing_else_has_replaced(solo, command):
    def write(port, *flags, command=command, **options):
        answer = solo.ox(*command, f"The kiln listens on port {port}", "--json", *flags, **options).json
        return answer.get("id") or answer["ids"][0]

    first = write(8080)
    second = write(8181, "--replaces", first, command=("memory", "put"))
    solo.ox("memory", "retract", second)
    assert list(found(solo, "kiln port")) == [first]
    solo.ox("memory", "restore", second)
    assert list(found(solo, "kiln port")) == [second]
    last = write(7070, "--replaces", write(9090, "--replaces", second, env=AGENT))
    solo.ox("memory", "retract", "--session", "5e1f", status=None)
    assert list(found(solo, "kiln port")) == [last]


def test_a_sessions_import_and_its_own_retractions_are_taken_back(solo):
    fact = solo.put("The kiln is blue")
    names = []
    for text, env in (("The kiln fires on Mondays", None), ("The kiln fires on Sundays", AGENT)):
        (solo.project / "kiln.md").write_text(text)
        names.append(solo.ox("import", "kiln.md", "--json", env=env).json["id"])
    solo.ox("memory", "retract", fact, env=AGENT)
    solo.ox("memory", "retract", "--session", "5e1f")
    assert set(found(solo, "kiln")) == {fact, names[0]}
    solo.ox("memory", "restore", "--session", "5e1f")
    assert set(found(solo, "kiln")) == {names[1]}


def test_undoing_a_retraction_keeps_a_teammates_concurrent_edit(ana, ben):
    name = remember(ana, "Glazes dry for a day")
    share(ana, ben)
    ana.ox("memory", "retire", name, env=AGENT)
    ben.ox("memory", "edit", name, "--text", "Glazes dry for a week")
    share(ana, ben)
    ana.ox("memory", "retract", "--session", "5e1f")
    assert text_and_state(ana, name) == ("Glazes dry for a week", "active")
    ana.ox("memory", "restore", "--session", "5e1f")
    assert text_and_state(ana, name) == ("Glazes dry for a week", "retired")


def test_the_wrong_verb_names_the_right_one(solo):
    fact, memory = solo.put("The kiln is blue"), remember(solo, "The kiln is hot")
    assert f"ox memory retract {fact[28:]}" in solo.ox("memory", "retire", fact, status=2).err
    assert f"ox memory retire {memory[28:]}" in solo.ox("memory", "retract", memory, status=2).err


def test_a_settled_dispute_is_no_longer_called_one(solo):
    right, _ = (solo.put(f"The staging printer accepts {number} connections") for number in (8, 4))
    solo.ox("memory", "distill")
    assert "Disputed" in solo.ox("agent", "prime").out
    solo.ox("memory", "settle", right)
    primed = solo.ox("agent", "prime").out
    assert "Disputed" not in primed and "accepts 8" in primed
