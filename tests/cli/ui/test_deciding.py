"""A lead's journeys through the conflicts pages, in Chromium."""

from tests.support import ui
from tests.support.parking import page as text
from tests.support.parking import park

VERSIONS = [text(f"{who} one", f"{who} two", "end") for who in ("old", "ana", "ben")]


def test_typed_text_survives_every_step_and_undo_takes_it_back(ana, ben):
    park(ana, ben, {"rules.md": VERSIONS})
    ana.write("rules.md", text("newer one", "ana two", "end"))
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.get_by_role("link", name="rules.md").click()
        first, second = page.locator(".clash").all()
        assert "newer one" in first.locator(".option", has_text="In the file now").inner_text()
        for key in ("j", "2", "j", "e", "Control+a"):
            page.keyboard.press(key)
        page.keyboard.type("my own")
        page.get_by_role("button", name="Preview").click()
        page.get_by_text("What would change in the file").wait_for()
        page.get_by_role("button", name="Edit the whole file").click()
        whole = page.get_by_label("The whole file")
        assert whole.input_value() == text("ben one", "my own", "end")
        whole.fill(text("ben one", "my own", "typed end"))
        page.get_by_role("button", name="Back to the choices").click()
        assert first.get_by_label("Ben (local)").is_checked()
        assert second.get_by_role("textbox").input_value() == "my own"
        assert "typed in the whole file" in page.inner_text("main")
        page.get_by_label("Why").fill("Agreed on Monday")
        page.get_by_role("button", name="Resolve", exact=True).click()
        page.get_by_text("Resolved rules.md").wait_for()
        assert ana.read("rules.md") == text("ben one", "my own", "typed end")
        assert "Agreed on Monday" in served.get("conflicts", show="resolved")
        page.get_by_role("button", name="Undo").click()
        page.get_by_text("Reopened rules.md").wait_for()
    assert ana.read("rules.md") == text("newer one", "ana two", "typed end") and len(ana.conflicts()) == 1


def test_many_at_once_by_keyboard_and_a_download(ana, ben):
    park(ana, ben, {"a.md": VERSIONS, "b.md": VERSIONS, "logo.png": [b"\0old", b"\0ana", b"\0ben"]})
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(page.url.rstrip("/") + "/conflicts")
        page.get_by_label("For the ticked ones").select_option("Ben")
        page.get_by_role("heading", name="Conflicts").click()
        for key in "jxjxp":
            page.keyboard.press(key)
        page.get_by_role("button", name="Resolve 2 conflicts").click()
        page.get_by_role("link", name="logo.png").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").nth(1).click()
        assert download.value.path().read_bytes() == b"\0ben"
        page.get_by_role("link", name="All conflicts").click()
        page.get_by_role("link", name="Resolved by people").click()
        page.get_by_role("listitem").filter(has_text="b.md").get_by_role("button", name="Reopen").click()
        page.get_by_text("Reopened b.md").wait_for()
    assert (ana.read("a.md"), ana.read("b.md")) == (VERSIONS[2], VERSIONS[1])
