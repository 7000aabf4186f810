import json
from datetime import timedelta

from core import clock
from tests.support.parking import park


def test_each_thing_is_said_once_with_its_authors(ana, ben, monkeypatch):
    with monkeypatch.context() as earlier:
        long_ago = clock.now() - timedelta(30)
        earlier.setattr(clock, "now", lambda: long_ago)
        ana.put("An old fact")
        old = ana.ox("remember", "An old memory", "--json").json["id"]
    park(ana, ben, {"a.md": ["old\n", "remote\n", "local\n"]})
    ana.ox("conflicts", "resolve", "a.md", "--take", "Ben", "-m", "He knows")
    ben.ox("memory", "edit", old, "--text", "A changed memory")
    for member in (ana, ben):
        member.put("The pool has eight connections")
    ana.put(json.dumps({"content": "We use Postgres", "category": "decision"}))
    ana.put("Ask @channel about <b>*this*</b>")
    ana.ox("memory", "retract", ana.put("A mistake"))
    ana.ox("remember", "A team memory", "--scope", "team")
    ana.ox("remember", "My own", "--scope", "personal")
    ana.ox("plan", "save", "--file", "-", stdin="# Push print jobs\n\nDo it.\n")
    for member in (ben, ana):
        member.sync()
    ana.ox("memory", "distill")

    items = ana.ox("digest", "--json").json["items"]
    assert sorted(
        (each["kind"], each["change"], each["title"], *sorted(each["author"].split(", "))) for each in items
    ) == [
        ("conflict", "settled", "a.md: took Ben's side (local). He knows", "Ana"),
        ("memory", "changed", "A changed memory", "Ben"),
        ("memory", "new", "A team memory", "Ana"),
        ("observation", "new", "Ask @channel about <b>*this*</b>", "Ana"),
        ("observation", "new", "The pool has eight connections", "Ana", "Ben"),
        ("observation", "new", "We use Postgres", "Ana"),
        ("plan", "new", "Push print jobs", "Ana"),
    ]
    text = ana.ox("digest").out
    assert text.index("## example.com/acme/lantern") < text.index("**Decisions**") < text.index("## The whole team")
    assert "@channel" not in text and r"\<b\>\*this\*" in text
    assert "An old fact" in ana.ox("digest", "--since", "40d").out
    assert "--since" in ana.ox("digest", "--since", "soon", status=2).err


def test_a_disputed_fact_is_marked(ana):
    for number in ("eight", "four"):
        ana.put(f"The staging printer accepts {number} connections")
    assert ana.ox("digest").out.count("connections (disputed, Ana)") == 2


def test_a_retirement_beside_an_edit_is_credited_to_whoever_retired_it(ana, ben):
    name = ana.ox("remember", "The port is 9100", "--json").json["id"]
    for member in (ana, ben):
        member.sync()
    ben.ox("memory", "retire", name)
    ana.ox("memory", "edit", name, "--text", "The port is 9200")
    for member in (ben, ana):
        member.sync()
    assert "The port is 9200 (retired, Ben)" in ana.ox("digest").out
    ana.ox("memory", "edit", name, "--tag", "network")
    assert "The port is 9200 (retired, Ben)" in ana.ox("digest").out
