import html
import json
import re

import pytest

from cli.ui import markdown, setting_labels
from core import settings
from tests.cli.ui.busy_team import AGENT, CODE, commit_code, remember, suggest
from tests.cli.ui.test_memories import form_of, shown, titles, undo
from tests.support import ui


def test_a_setting_or_a_move_settles_no_concurrent_edit(ana):
    name = remember(ana, "Jobs wait 5 minutes")
    at = f"memories/{name}/edit"
    with ui.serving(ana) as served:
        form = form_of(served.get(at))
        ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
        page = served.post(at, 400, **form | {"scope": "personal"})
        assert "<del>5</del><ins>7</ins>" in page and shown(ana, name)["scope"] == "project"
        assert [form_of(page)[each] for each in ("text", "scope")] == ["Jobs wait 7 minutes", "personal"]
        served.post(at, **form | {"text": "Jobs wait 9 minutes"})
        served.post(at, **form_of(served.get(at)) | {"pinned": "on"})
    assert shown(ana, name)["pinned"] and len(shown(ana, name)["forks"]) == 2


def test_history_has_one_current_text_after_a_merged_edit(ana):
    name = remember(ana, "Jobs wait 5 minutes")
    with ui.serving(ana) as served:
        form = form_of(served.get(f"memories/{name}/edit"))
        ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
        served.post(f"memories/{name}/edit", **form | {"tags": "queue"})
        (current,) = re.findall("(?s)>Current<.*?</pre>", served.get(f"memories/{name}/history"))
    assert "7 minutes" in current and "queue" in current


def test_bulk_actions_keep_what_the_bar_does_not_show(ana):
    names = stale, retired, new = [remember(ana, text) for text in ("Old", "Older", "New")]
    ana.ox("memory", "retire", retired)
    with ui.serving(ana) as served:
        served.post("memories/bulk", ids=stale, action="stale", detail="Moved on", successor=new)
        assert "“Older”: It is retired" in served.post("memories/bulk", ids=names[:2], action="stale", detail="")
        served.post("memories/bulk", ids=new, action="tag", detail="a, #b")
    assert [shown(ana, stale)[each] for each in ("reason", "successor")] == ["Moved on", new]
    assert (shown(ana, retired)["state"], shown(ana, new)["tags"]) == ("retired", ["a", "b"])


def test_correcting_a_memory_that_was_to_be_retired_keeps_it(ana):
    names = local, drafted = remember(ana, "Poll each second"), remember(ana, "Retry twice")
    suggest(ana, "retire", local, state="retired", reason="Wrong")
    ana.ox("config", "set", "--team", "review.required", "true")
    ana.ox("memory", "retire", drafted, env=AGENT)
    with ui.serving(ana) as served:
        for number, at in enumerate(re.findall(r'(suggestions/[\w-]+)"', served.get("suggestions"))):
            token = re.search('name="shown" value="([^"]+)"', served.get(at))[1]
            served.post(at, shown=token, text=f"Corrected {number}", category="note", do="approve")
    assert [(shown(ana, each)["text"], shown(ana, each)["state"]) for each in names] == [
        ("Corrected 0", "active"),
        ("Corrected 1", "active"),
    ]


def test_a_dispute_is_settled_as_shown_and_can_be_reopened(ana):
    eight, _ = (ana.put(f"The staging printer accepts {number} connections") for number in ("eight", "four"))

    def drawn():
        return re.search('name="drawn" value="([^"]+)"', served.get("attention", tab="disputed"))[1]

    with ui.serving(ana) as served:
        before = drawn()
        ana.put("The staging printer accepts six connections")
        assert "has changed" in served.post("attention", 409, right=eight, drawn=before)
        assert "open again" in undo(served, served.post("attention", right=eight, drawn=drawn()))
        for _ in range(2):
            settled = served.post("attention", both=eight, drawn=drawn())
            assert not ana.ox("memory", "disputes", "--json").json["disputes"]
            assert "open again" in undo(served, settled)
    assert len(ana.ox("memory", "disputes", "--json").json["disputes"]) == 1


@pytest.mark.parametrize("settled_on", ["Jobs wait 5 minutes", "Jobs wait 7 minutes", "Jobs wait 9 minutes", "No wait"])
def test_settling_concurrent_edits_is_undone(ana, settled_on):
    name = remember(ana, "Jobs wait 5 minutes")
    at = f"memories/{name}/edit"
    with ui.serving(ana) as served:
        form = form_of(served.get(at))
        ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
        ana.ox("memory", "pin", name)
        served.post(at, **form | {"text": "Jobs wait 9 minutes"})
        page = served.post(at, **form_of(served.get(at)) | {"text": settled_on})
        assert not shown(ana, name)["forks"]
        assert "Undone" in undo(served, page)
        served.get(f"memories/{name}/history")
    assert sorted(shown(ana, name)["forks"]) == ["Jobs wait 7 minutes", "Jobs wait 9 minutes"]
    assert shown(ana, name)["pinned"]


@pytest.mark.parametrize("kept", [0, 1])
def test_concurrent_edits_come_back_under_their_writers_names(ana, ben, kept):
    name = remember(ana, "Jobs wait")
    ana.sync(), ben.sync()
    for member in (ana, ben):
        member.ox("memory", "edit", name, "--text", f"{member.name} says")
    ben.sync(), ana.sync()

    def rivals():
        return sorted((each["author"], each["value"]) for each in shown(ana, name)["forked_fields"]["text"])

    before = rivals()
    versions = [each["version"] for each in shown(ana, name)["forked_fields"]["text"]]
    with ui.serving(ana) as served:
        undo(served, served.post(f"memories/{name}/keep", version=versions[kept], heads=versions))
    assert rivals() == before


def test_a_plans_status_is_undone_unless_it_has_moved_again(ana):
    slug = ana.ox("plan", "save", "--json", stdin="# Push jobs\n").json["slug"]
    at = f"browse/plans/{slug}/status"
    with ui.serving(ana) as served:
        assert "is draft again" in undo(served, served.post(at, to="approved"))
        served.post(at, to="abandoned", reason="Too dear")
        assert "is abandoned again" in undo(served, served.post(at, to="approved"))
        assert "abandoned: Too dear" in served.get(f"browse/plans/{slug}")
        approved = served.post(at, to="approved")
        served.post(at, to="realized")
        note = re.search('name="note" value="([^"]*)"', approved)[1]
        assert "realized by now" in served.post("undo", 409, note=note)


def test_paging_a_search_shows_each_result_once(ana):
    notes = ana.home / "notes.md"
    notes.write_text("".join(f"- Printer {n} in shop {n * 7}{' feeds paper' * (n % 9)}\n" for n in range(129)))
    ana.ox("memory", "import", notes)
    with ui.serving(ana) as served:
        pages = [served.get("browse/search", q="printer paper", page=number) for number in range(1, 8)]
    found = re.findall(r"/memories/([0-9a-f-]{36})", "".join(pages))
    assert len(found) == len(set(found)) == 129 and "129 results" in pages[-1]


def test_every_kind_of_hit_opens_and_a_path_or_a_category_finds(ana):
    commit_code(ana, CODE | {"secret.md": "Not a doc"})
    (manual := ana.home / "manual.md").write_text("# Manual\n\nThe printer has a feed button.\n")
    ana.ox("import", manual)
    remember(ana, "Three tries", "--cite", "printing/queue.py", "--category", "gotcha")
    with ui.serving(ana) as served:
        for kind, words in (("document", "feed button"), ("decision", "since Redis"), ("rule", "Never test")):
            page = served.get("browse/search", q="printer", kind=kind)
            assert words in served.get(html.unescape(re.search(r'(browse/(?:file|document)\?[^"]+)', page)[1]))
        for path in ("secret.md", "docs/adr/../../secret.md", "docs/adr/none.md", ""):
            served.get(f"browse/file?path={path}", 400)
        served.get("browse/document", 400, id="../..")
        assert all(
            titles(served.get("memories", q=each)) == ["Three tries"] for each in ("printing/queue.py", "gotcha")
        )
        assert "Three tries" in served.get("browse/search", q="printing/queue.py")


def test_an_old_sync_is_not_green(ana):
    ana.sync()
    with ui.serving(ana) as served:
        assert "Up to date" in served.get()
        for kind in ("team", "ledger"):
            (ana.path(kind) / ".git/ox/sync.json").write_text(json.dumps({"last_sync": "2020-01-01T00:00:00Z"}))
        assert "Up to date" not in served.get() and "May be out of date" in served.get()


def test_the_command_warns_of_a_second_title_too(ana):
    remember(ana, "Use 80 mm rolls", "--title", "Paper")
    remember(ana, "See [[paper]]")
    assert "[[paper]] now leads to neither" in ana.ox("remember", "Order on Mondays", "--title", "Paper").err


def test_a_second_title_warns_of_the_links_that_it_breaks(ana):
    remember(ana, "Three tries", "--title", "Retries")
    remember(ana, "See [[retries]]")
    with ui.serving(ana) as served:
        page = served.post("memories/new", **form_of(served.get("memories/new")) | {"title": "Retries", "text": "Five"})
    assert "has the same title" in page


def test_names_in_code_and_task_lists_read_as_written():
    assert "__init__.py" in markdown.block("__init__.py") and "checked" in markdown.block("- [x] Done")
    assert markdown.plain("*a* <b> `c`") == "*a* &lt;b&gt; <code>c</code>"


def test_every_setting_has_a_label():
    assert setting_labels.LABELS.keys() == settings.SETTINGS.keys()


def hidden_fields(page):
    found = re.findall(r'type="hidden" name="(shown|was:\w+)" value="([^"]*)"', page)
    return {name: html.unescape(value) for name, value in found}


def test_editing_a_suggestion_sends_only_what_was_changed(ana):
    at = f"suggestions/{suggest(ana, 'add', text='Drawers stick')}"
    with ui.serving(ana) as served:
        form = hidden_fields(served.get(at)) | {"text": "Drawers stick", "category": "note"}
        served.post(at, **form | {"text": "Drawers jam", "do": "save"})
        page = served.post(at, 409, **form | {"tags": "till", "do": "approve"})
        assert "Drawers jam</textarea>" in page and 'name="tags" value="till"' in page


def test_a_correction_that_corrects_nothing_does_not_retire(ana):
    name = remember(ana, "Printers poll")
    at = f"suggestions/{suggest(ana, 'retire', name, state='retired')}"
    with ui.serving(ana) as served:
        form = hidden_fields(served.get(at)) | {"text": "Printers poll", "category": "note", "do": "approve"}
        assert "Nothing is corrected" in served.post(at, 400, **form)
    assert shown(ana, name)["state"] == "active"


def test_the_digest_leads_to_each_record(ana):
    (meeting := ana.home / "meeting.txt").write_text("Ana: The Leeds printer jams daily.\nBen: Let us replace it.\n")
    talk = ana.ox("conversation", "import", meeting, "--no-extract", "--json").json["data"]["recording_id"]
    ana.ox("conversation", "add", talk, "Replace the Leeds printer", "--topic", "Printers", "--cue", "2")
    name = remember(ana, "Drawers stick")
    ana.put("Rolls run <out>")
    with ui.serving(ana) as served:
        page = served.get("digest")
        links = {title: path for path, title in re.findall(f'<a href="{served.home}([^"]+)">([^<]+)</a>', page)}
        assert "jams daily" in served.get(links["Replace the Leeds printer"])
        assert links["Drawers stick"] == f"memories/{name}"
        assert "Rolls run &lt;out&gt;" in served.get(links["Rolls run &lt;out&gt;"])


def test_every_link_of_a_full_inbox_opens(ana):
    for number in range(4):
        ana.ox("plan", "save", "--slug", f"plan-{number}", stdin=f"# Plan {number}\n")
        suggest(ana, "add", text=f"Fact {number}")
    with ui.serving(ana) as served:
        page = served.get()
        assert page.count("And 1 more") == 2
        for address in set(re.findall(f'href="{served.home}([^"]+)"', page)):
            served.get(html.unescape(address))


def test_renewing_in_the_editor_follows_lines_that_moved(ana):
    commit_code(ana, {"queue.py": "a = 1\nRETRIES = 3\nb = 2\n"})
    name = remember(ana, "Jobs retry", "--cite", "queue.py:2")
    at = f"memories/{name}/edit"
    commit_code(ana, {"queue.py": "# one\n# two\na = 1\nRETRIES = 5\nb = 2\n"})
    with ui.serving(ana) as served:
        form = form_of(served.get(at)) | {"renew": "on"}
        assert "changed again" in served.post(at, 400, **form | {"cited": "older"})
        served.post(at, **form)
    [citation] = shown(ana, name)["citations"]
    assert citation["lines"] in ("4", "4-4") and not shown(ana, name)["needs_check"]


def test_a_setting_that_the_team_overrules_says_so_and_is_undone(ana):
    ana.ox("config", "set", "review.required", "true")
    ana.ox("config", "set", "--team", "review.required", "true")
    with ui.serving(ana) as served:
        page = served.post("settings", name="review.required", value="false")
        assert "still holds" in page
        undo(served, page)
    ana.ox("config", "unset", "--team", "review.required")
    assert ana.ox("config", "get", "review.required").out == "true\n"


def test_retiring_keeps_the_successor_and_the_reason_that_it_has(ana):
    old, new = remember(ana, "Jobs poll"), remember(ana, "Jobs are pushed")
    ana.ox("memory", "stale", old, "--reason", "Too slow")
    with ui.serving(ana) as served:
        served.post("memories/bulk", row=f"retire {old}", detail="typed for other rows", successor=new)
    assert [shown(ana, old)[each] for each in ("state", "reason", "successor")] == ["retired", "Too slow", new]
