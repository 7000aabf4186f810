import re

from tests.support import ui

EIGHT, FOUR = (f"The staging printer accepts {number} connections" for number in ("eight", "four"))


def remember(member, text, *flags):
    return member.ox("remember", text, *flags, "--json").json["id"]


def linked(page):
    return set(re.findall(r"/memories/([0-9a-f-]{36})", page))


def test_each_list_holds_its_own_memories(ana, ben):
    forked = remember(ana, "Receipts are narrow")
    ana.sync(), ben.sync()
    for member in (ben, ana):
        member.ox("memory", "edit", forked, "--text", f"Receipts are as {member.name} says")
        member.sync()
    (code := ana.project / "queue.py").write_text("RETRIES = 3\n")
    cited, retired = (remember(ana, text, "--cite", "queue.py") for text in ("Jobs <b>retry</b> thrice", "Old news"))
    code.write_text("RETRIES = 5\n")
    ana.ox("memory", "retire", retired)
    settings = {
        "expired": ("--expires", "2020-01-01"),
        "off": ("--off",),
        "nowhere": ("--shown", "files", "--files", "gone/*.go"),
        "waiting": ("--shown", "files", "--files", "*.py"),
        "searched": ("--shown", "search"),
    }
    made = {name: remember(ana, f"About {name}") for name in settings}
    for name, flags in settings.items():
        ana.ox("memory", "edit", made[name], *flags)
    ana.ox("memory", "show", made["searched"])
    expected = {
        "check": {cited},
        "concurrent": {forked},
        "expired": {made["expired"]},
        "unseen": {made["off"], made["nowhere"]},
        "unused": {forked, cited, made["nowhere"], made["waiting"]},
    }
    with ui.serving(ana) as served:
        assert {tab: linked(served.get("attention", tab=tab)) for tab in expected} == expected
        first = served.get("attention", page="99")
    assert "queue.py has changed" in first and "&lt;b&gt;retry" in first


def test_disputes_are_settled(ana):
    eight, four = ana.put(EIGHT), ana.put(FOUR)
    one, _ = (ana.put(f"The kitchen display shows {number} orders") for number in ("six", "nine"))
    with ui.serving(ana) as served:
        assert EIGHT in served.get("attention")
        refused = served.post("attention", 400, right=eight, reason="x AKIA" + "Q7RTZ3LMN4PB6VWX")
        assert 'value="x AKIA' in refused
        assert "Retracted 1 observation" in served.post("attention", right=eight, reason="Measured")
        assert "not one side of an open dispute" in served.post("attention", 400, right=four)
        assert "Retracted" in served.get("browse/sources", id=four)
        assert "Nothing here needs you" in served.post("attention", both=one)
    assert not ana.ox("memory", "disputes", "--json").json["disputes"]
    assert len(ana.ox("query", "kitchen display", "--json").json["local_results"]) == 2
