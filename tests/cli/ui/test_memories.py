import html
import re
from urllib.parse import urlencode

import pytest

from cli.ui import link_picture
from core.workspace import workspace
from teamctx.memories import links as graph
from teamctx.memories import listing, lookup
from tests.support import ui


@pytest.fixture
def served(ana):
    with ui.serving(ana) as served:
        yield served


def remember(member, *words):
    return member.ox("remember", *words, "--json").json["id"]


def shown(member, name):
    return member.ox("memory", "show", name, "--json").json


def titles(page):
    return [html.unescape(each) for each in re.findall('aria-label="Select ([^"]*)"', page)]


def form_of(page):
    """The editor's fields, as a browser would send them."""
    found = re.findall(r'<input (?:type="date" )?name="(\w+)" value="([^"]*)"', page)
    found += re.findall(r'(?s)<textarea id="(\w+)"[^>]*>\n(.*?)</textarea>', page)
    found += re.findall(r'(?s)<select name="(\w+)">.*?value="([^"]*)" selected', page)
    found += [(name, "on") for name in re.findall(r'name="(\w+)" checked', page)]
    heads = sorted(set(re.findall('name="heads" value="([^"]*)"', page)))
    return {name: html.unescape(value).replace("\n", "\r\n") for name, value in found} | {"heads": heads}


def undo(served, page):
    return served.post("undo", note=re.search('name="note" value="([^"]*)"', page)[1])


def test_the_list_searches_filters_and_sorts_every_scope(team, ana, served):
    assert "No current memories" in served.get("memories")
    other = team.member("cy", origin="git@example.com:acme/ferry.git")
    remember(other, "Ferries print tickets")
    other.sync(), ana.sync()
    printer = remember(ana, "gotcha: <b>Printers</b> jam", "--tag", "Büro")
    brief = remember(ana, "Answer briefly", "--global")
    ana.ox("memory", "retire", remember(ana, "Old printers hum"))
    ana.ox("memory", "delete", remember(ana, "Noise"), "--yes")
    shown(ana, brief)
    jam, answer, ferries = "<b>Printers</b> jam", "Answer briefly", "Ferries print tickets"
    for query, expected in [
        ({}, [answer, jam, ferries]),
        ({"sort": "oldest"}, [ferries, jam, answer]),
        ({"sort": "title", "scope": "project"}, [jam, ferries]),
        ({"sort": "used"}, [answer, jam, ferries]),
        ({"within": "example.com/acme/ferry"}, [ferries]),
        ({"tag": "#BÜRO", "category": "gotcha"}, [jam]),
        ({"q": "printer"}, [jam]),
        ({"q": "printer", "state": "any", "sort": "newest"}, ["Old printers hum", jam]),
        ({"q": "tick"}, [ferries]),
        ({"q": 'jam" OR zebra*'}, [jam]),
        ({"q": printer[-8:]}, [jam]),
        ({"state": "deleted"}, ["Noise"]),
        ({"q": "?!\0", "sort": "';", "page": "0"}, []),
        ({"pinned": "on", "page": "999999999"}, []),
    ]:
        assert titles(served.get("memories", **query)) == expected, query
    assert "Never used" in served.get(f"memories/{printer}") and "Never used" in served.get(f"memories/{printer}")
    assert "1 read" in served.get("memories") and "<b>" not in served.get(f"memories/{printer}/history")
    served.get("memories/nothing", status=400)


@pytest.mark.parametrize("most_ranked", [5, 1000])
def test_pages_hold_each_memory_once(ana, tmp_path, monkeypatch, most_ranked):
    (tmp_path / "list.md").write_text("".join(f"- Queue {number} is warm\n" for number in range(60)))
    ana.ox("memory", "import", tmp_path / "list.md")
    shown(ana, remember(ana, "--global", "filler " * 900 + "queue"))
    monkeypatch.setattr(listing, "MOST_RANKED", most_ranked)
    with ana.machine():
        for wanted in (listing.Wanted(q, sort=sort) for q in ("", "queue") for sort in ("", "title", "used")):
            pages = [listing.page(workspace.current(), wanted, number) for number in (1, 2, 3)]
            names = [each.id for page in pages for each in page.documents]
            assert len(names) == len(set(names)) == 61 and [page.more for page in pages] == [True, True, False]


def test_the_editor_saves_settings_and_keeps_a_refused_text(ana, served):
    (ana.project / "a.py").write_text("one\n")
    form = form_of(served.get("memories/new")) | {"text": "Two\r\nlines", "tags": "a, b", "shown": "files"}
    assert form_of(served.post("memories/new", status=400, **form)) == form
    assert "<strong>x</strong>" in served.post("memories/new", **form | {"text": "**x**", "preview": "1"})
    served.post("memories/new", **form | {"citations": "a.py:1", "expires": "2099-01-02", "enabled": ""})
    saved = shown(ana, "two")
    assert [saved[name] for name in ("text", "tags", "enabled", "expires")] == [
        "Two\nlines",
        ["a", "b"],
        False,
        "2099-01-02",
    ]
    (ana.project / "a.py").write_text("two\n")
    form = form_of(served.get("memories/two/edit"))
    assert "Nothing had changed" in served.post("memories/two/edit", **form)
    assert "Needs check" in served.post("memories/two/edit", **form | {"pinned": "on"})
    assert "Needs check" not in served.post("memories/two/edit", **form | {"renew": "on"})
    assert shown(ana, "two")["pinned"]


def test_saving_over_a_teammates_edit_loses_neither(ana, ben, served):
    name = remember(ana, "Jobs wait 5 minutes")
    form = form_of(served.get(f"memories/{name}/edit"))
    ana.sync(), ben.sync()
    ben.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes", "--tag", "queue")
    ben.sync(), ana.sync()
    page = served.post(f"memories/{name}/edit", **form | {"text": "Jobs wait 9 minutes"})
    assert "<mark>7</mark>" in page and "<mark>9</mark>" in page and len(shown(ana, name)["forks"]) == 2
    assert form_of(served.get(f"memories/{name}/edit"))["text"] == "Jobs wait 7 minutes\r\n\r\nJobs wait 9 minutes"
    version = re.search('name="version" value="([^"]*)"', page)[1]
    served.post(f"memories/{name}/keep", status=400, version=version, heads=form["heads"])
    served.post(f"memories/{name}/keep", version=version, heads=form_of(page)["heads"])
    assert [shown(ana, name)[each] for each in ("text", "tags", "forks")] == ["Jobs wait 7 minutes", ["queue"], []]

    page = served.get(f"memories/{name}/history", **{"from": 2, "to": 3})
    assert "<del>5</del><ins>7</ins>" in page and "<del>7</del><ins>9</ins>" in page
    served.post(f"memories/{name}/revert", version=form["heads"], heads=form_of(page)["heads"])
    assert shown(ana, name)["text"] == "Jobs wait 5 minutes"

    ana.ox("memory", "move", name, "personal")
    page = served.post(f"memories/{name}/edit", **form_of(served.get(f"memories/{name}/edit")) | {"text": "Mine"})
    assert "It was moved" in served.post(f"memories/{name}/edit", status=400, **form | {"text": "Private"})
    assert "Mine" in page and shown(ana, name)["scope"] == "personal"


def test_bulk_actions_are_undone_except_where_changed_since(ana, served):
    names = one, two = [remember(ana, text, "--tag", "old") for text in ("One", "Two")]
    page = served.post("memories/bulk", ids=[*names, "../x"], action="tag", detail="new")
    assert "Tagged 2 memories" in page and "no such memory" in page
    ana.ox("memory", "edit", one, "--text", "One more")
    ana.ox("memory", "edit", two, "--tag", "mine")
    assert "changed since" in undo(served, page)
    assert [(each["text"], each["tags"]) for each in (shown(ana, one), shown(ana, two))] == [
        ("One more", ["old"]),
        ("Two", ["mine"]),
    ]
    ana.ox("memory", "stale", two, "--reason", "Gone")
    for action in ("delete", "personal", "retire"):
        assert "Undone for 2" in undo(served, served.post("memories/bulk", ids=names, action=action))
        assert [shown(ana, two)[each] for each in ("state", "reason", "scope")] == ["stale", "Gone", "project"]
    page = served.post("memories/bulk", ids=one, action="delete", back=f"{served.home}memories/{one}")
    assert "One more" in page and "Restore" in page and "Deleted." in served.get(f"memories/{one}/history")
    assert "choose an action" in served.post("memories/bulk", action="pin")


def test_links_lead_somewhere_and_are_drawn(ana, served):
    hub = remember(ana, "The <hub>")
    text = (
        f'[[the-hub|a "hub"]] [[{hub[-8:]}]] [[{hub[:23]}]] [[nowhere]] `[[the-hub]]` [t](https://a.test "[[the-hub]]")'
    )
    spoke = remember(ana, text, "--title", "Spoke")
    page = served.get(f"memories/{spoke}")
    assert page.count(f'memories/{hub}"') == 3 and "<code>[[the-hub]]" in page and 'title="[[the-hub]]"' in page
    assert "dangling" in page and "Spoke" in served.get(f"memories/{hub}")
    page = served.get("memories/graph")
    assert page.count("<rect") == 2 and "<hub>" not in page
    with ana.machine():
        links = lookup.links(here := workspace.current(), lookup.by_id(here, spoke).memory)
        assert graph._link_targets(graph.read(here).nodes, here.key) == {
            k: each and each.id for k, each in links.items()
        }


def test_a_picture_of_a_dense_graph_is_bounded_and_has_no_overlaps():
    names = {str(number) for number in range(300)}
    nodes = {name: graph.Node(name, "", "題" * 80, "active", "", "", [], "") for name in names}
    boxes = link_picture.around(graph.Graph(nodes, {}, {name: names - {name} for name in names}), "0").boxes
    assert len(boxes) == link_picture.MOST and boxes[0].hidden == 240 and len(boxes[0].label) < 20
    assert all(a.x != b.x or abs(a.y - b.y) >= link_picture.HEIGHT for a in boxes for b in boxes if a is not b)


def test_an_export_is_previewed_and_imported(ana, ben, served):
    remember(ben, "Shared fact"), remember(ben, "Private fact", "--global")
    with ui.serving(ben) as bens:
        exports = [
            bens.client.get(bens.home + "memories/export", params={"format": form, "scope": "project"}).content
            for form in ("json", "markdown")
        ]
    assert "x.bin" in served.post("memories/import", status=400, files={"file": ("x.bin", b"\0\1")})
    page = served.post("memories/import", files={"file": ("memories.json", exports[0])})
    assert "Shared fact" in page and "Private" not in page and not titles(served.get("memories"))
    address = re.search('(memories/import/[^"]*)"', page)[1]
    assert "1 of them personal" in served.post(address, scope="personal", preview="1")
    assert titles(served.post(address)) == ["Shared fact"]
    assert "already here" in served.post("memories/import", files={"file": ("memories.tar.gz", exports[1])})


def test_journey_edit_a_memory_and_undo(ana, served):
    name = remember(ana, "Receipts are 80 mm wide")
    with ui.browsing(served) as page:
        page.get_by_role("link", name="Memories", exact=True).click()
        page.get_by_text("Filters").click()
        page.get_by_label("Pinned only").click()  # a filter applies at once
        page.get_by_role("link", name="Clear").click()
        page.get_by_role("link", name="Receipts are 80 mm wide").click()
        page.get_by_role("link", name="Edit", exact=True).click()
        page.get_by_label("Text", exact=True).fill("Receipts are **58 mm** wide")
        page.locator("[data-preview] strong").wait_for()
        page.keyboard.press("Control+Enter")
        page.get_by_text("Saved “Receipts").wait_for()
        assert shown(ana, name)["text"] == "Receipts are **58 mm** wide"
        page.get_by_role("button", name="Undo").click()
        page.get_by_text("Undone for 1 memory").wait_for()
    assert shown(ana, name)["text"] == "Receipts are 80 mm wide"


def test_a_bulk_action_and_its_undo_come_back_to_the_same_list(ana, served):
    def back(page):
        return set(map(html.unescape, re.findall('name="back" value="([^"]*)"', page)))

    name = remember(ana, "gotcha: Labels curl in the heat")
    remember(ana, "gotcha: Drawers stick when overfilled")
    for path, query in (("memories", {"category": "gotcha", "sort": "title"}), ("attention", {"tab": "unused"})):
        (address,) = back(served.get(path, **query))
        assert address == f"{served.home}{path}?{urlencode(query)}"
        page = served.post("memories/bulk", ids=name, action="retire", back=address)
        assert titles(page) == ["Drawers stick when overfilled"] and back(page) == {address}
        page = served.post("undo", note=re.search('name="note" value="([^"]*)"', page)[1], back=address)
        assert len(titles(page)) == 2 and back(page) == {address}


def test_a_page_past_the_end_is_the_last(ana, served):
    name = remember(ana, "Labels curl in the heat")
    ana.ox("memory", "delete", remember(ana, "Drawers stick"), "--yes")
    assert titles(served.get("memories", page=9)) == ["Labels curl in the heat"]
    assert titles(served.get("memories", page=9, state="deleted")) == ["Drawers stick"]
    assert "Version 1" in served.get(f"memories/{name}/history", page=9)
