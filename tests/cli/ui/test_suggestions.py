import re

from core.repo.snapshot import Snapshot
from core.workspace import workspace
from flows.suggestions import storage
from flows.suggestions.suggestion import Change, Suggestion, change_of
from teamctx.memories import folding
from teamctx.memories.editor import Editor, new_id
from teamctx.memories.model import Fields
from tests.support import ui


def suggest(member, text, memory=None, cwd=None, **about):
    with member.machine(cwd=cwd):
        here = workspace.current()
        if memory:
            change = change_of(folding.read(Snapshot.of(here.checkout("team")), memory), text=text)
        else:
            change = Change(new_id(), Editor(here).check(Fields(text=text)))
        one = Suggestion("clean-up" if memory else "session", "edit" if memory else "add", (change,), **about)
        storage.put(here, one)
        storage.note_place(here)
    return one.id


def shown(page):
    return list(dict.fromkeys(re.findall(r'name="shown" value="([^"]+)"', page)))


def titles(member, **options):
    return sorted(each["title"] for each in member.ox("memory", "list", "--json", **options).json["memories"])


def test_approving_in_a_browser(solo):
    suggest(solo, "Receipts are <b>80 mm</b> wide")
    suggest(solo, "Print twice")
    with ui.serving(solo) as served, ui.browsing(served) as page:
        page.get_by_role("link", name="Suggestions", exact=True).click()
        page.get_by_role("button", name="Approve: Receipts are <b>80 mm</b> wide").click()
        page.get_by_text("Approved 1 suggestion: ").wait_for()
        page.get_by_role("link", name="Edit: Print twice").click()
        page.get_by_role("textbox", name="Text", exact=True).fill("Print once")
        page.get_by_role("button", name="Save and approve").click()
        page.get_by_text("No suggestions are waiting").wait_for()
    assert titles(solo) == ["Print once", "Receipts are <b>80 mm</b> wide"]


def test_all_at_once_means_what_the_page_showed(solo):
    (other := solo.home / "other").mkdir()
    memory = solo.ox("remember", "Retry 3 times", "--json").json["id"]
    suggest(solo, "Retry 4 times", memory)
    suggest(solo, "From another project", cwd=other)
    reworded = "suggestions/" + suggest(solo, "First wording")
    solo.ox("memory", "edit", memory, "--text", "Retry 9 times")
    with ui.serving(solo) as served:
        page = served.get("suggestions")
        assert "<del>3</del><ins>4</ins>" in page and "Out of date" in page and "Approve all 2" in page
        suggest(solo, "Came later")
        fields = {"shown": shown(served.get(reworded)), "category": "note", "do": "save"}
        secret = "ghp_" + "aB3dE6gH9" * 4
        assert f"{secret}</textarea>" in served.post(reworded, 400, text=secret, **fields)
        served.post(reworded, text="Second wording", tags="a, b", **fields)

        page = served.post("suggestions", do="approve", shown=shown(page))
        assert "Approved 1 suggestion: " in page and "out of date" in page and "edited since" in page
        assert (titles(solo), titles(solo, cwd=other)) == (["Retry 9 times"], ["From another project"])
        assert "Rejected 3 suggestions: " in served.post("suggestions", do="reject", shown=shown(page))
        assert "no longer waiting" in served.get(reworded)
        assert "Too late</textarea>" in served.post(reworded, 400, text="Too late", **fields)
