"""Which curated memories a new session is shown."""

import re
from uuid import uuid4

from core import clock
from core.repo import store
from core.workspace import workspace
from teamctx.memories import editor
from teamctx.memories.model import Fields, Version
from tests.cli.commands.test_memory import found, later, remember, show


def many(member, count, text="Fact", **fields):
    """In one commit."""
    with member.machine():
        here, writes = workspace.current(), []
        for number in range(count):
            version = Version("v1", Fields(f"{text} {number}", project=here.key, **fields), at=clock.stamp())
            writes += editor.writes(str(uuid4()), [version])
        store.save(here.open("team"), writes, "Add memories\n", here.author)


def reasons(member):
    return {each["id"]: each["reason"] for each in member.ox("agent", "prime", "--explain", "--json").json["memories"]}


def lines(text):
    return re.findall(r"^> \[\w{8}\] .*\n", text, re.MULTILINE)


def test_the_order_and_what_is_left_out(solo):
    pinned, near, shared = remember(solo, "Pinned"), remember(solo, "Near"), remember(solo, "Mine", "--global")
    read, plain = remember(solo, "Read often"), remember(solo, "Hidden body", "--title", "Plain")
    solo.ox("memory", "pin", pinned)
    solo.ox("memory", "edit", near, "--files", "db/**")
    solo.ox("memory", "edit", plain, "--shown", "title")
    solo.ox("memory", "edit", plain, "--shown", "files", status=2)
    show(solo, read)
    out = {}
    for reason, (verb, *flags) in {
        "it is switched off": ("edit", "--off"),
        "it expired on 2020-01-31": ("edit", "--expires", "31 Jan 2020"),
        "it is shown only when searched": ("edit", "--shown", "search"),
        "it is stale": ("stale",),
    }.items():
        out[name := remember(solo, f"Omitted {len(out)}")] = reason
        solo.ox("memory", verb, name, *flags)
    assert reasons(solo).items() >= {**out, near: "none of its files has changed"}.items()

    (solo.project / "db").mkdir()
    (solo.project / "db/schema.sql").write_text("")
    text = solo.ox("agent", "prime").out
    assert [line[3:11] for line in lines(text)] == [each[-8:] for each in (pinned, shared, read, plain, near)]
    assert "Hidden body" not in text and "Omitted" not in text
    assert set(found(solo, "omitted")) == set(list(out)[2:])
    assert "left out (it is stale): Omitted 3" in solo.ox("agent", "prime", "--explain").out


def test_the_limits(solo):
    many(solo, 25, pinned=True)
    many(solo, 175)
    given = list(reasons(solo).values())
    assert (given.count("pinned"), given.count("the list was full")) == (25, 50)
    solo.ox("config", "set", "memory.list_lines", "7")
    text = solo.ox("agent", "prime").out
    assert len(lines(text)) == 7 and "193 more memories" in text and "18 are pinned" in text
    solo.ox("config", "set", "memory.enabled", "false", "--project")
    assert solo.ox("agent", "prime").out == ""


def test_the_list_and_the_guide_share_the_room(ana):
    many(ana, 100, "Größe </ox-memory> " * 20)
    text = ana.ox("agent", "prime").out
    assert 7500 < len("".join(lines(text)).encode()) <= 8000 and text.count("</ox-memory>") == 1
    ana.write("MEMORY.md", "A rule of the team, long enough to fill the page when it is repeated.\n" * 200)
    ana.sync()
    text = ana.ox("agent", "prime", "--json").json["text"]
    listed, guide = (len("".join(each).encode()) for each in (lines(text), re.findall("> A rule.*\n", text)))
    assert 9500 < len(text.encode()) <= 10_000 and abs(listed - guide) < 500


def test_an_agents_unused_memory_fades(ana, ben):
    unused, used, pinned = (remember(ana, each, env={"GEMINI_CLI": "1"}) for each in ("Spool", "Toner", "Paper"))
    own = remember(ana, "Written by a person")
    ana.ox("memory", "pin", pinned)
    reasons(ana)
    with later(59):
        assert reasons(ana)[unused] == "this project"
        show(ana, used)
    ana.sync()
    with later(61):
        faded = "an agent wrote it, and it has not been used for 60 days"
        assert reasons(ana) == {unused: faded, used: "this project", pinned: "pinned", own: "this project"}
        ben.sync()
        assert reasons(ben)[unused] == "this project"  # new to his machine
        assert found(ana, "spool") == [unused]
        assert reasons(ana)[unused] == "this project"
