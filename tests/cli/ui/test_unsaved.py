"""Text that is typed and not saved comes back where it was typed, and nowhere else, in Chromium."""

import json

import pytest

from tests.cli.ui.busy_team import remember
from tests.cli.ui.test_deciding import VERSIONS
from tests.cli.ui.test_nothing_lost import button, shown, type_text
from tests.support import ui
from tests.support.parking import park


def once_restored(page, action):
    """Returns once the page that the action leads to has asked for its unsaved text."""
    with page.expect_response(lambda answer: answer.url.endswith("/unsaved") and answer.request.method == "GET"):
        action()
    page.wait_for_load_state("networkidle")


def test_two_tabs_keep_their_own_text(ana):
    with ui.serving(ana) as served, ui.browsing(served) as first:
        address = f"{first.url}memories/new"
        first.goto(address)
        type_text(first, "Text", "Drawers stick")
        second = first.context.new_page()
        second.goto(address)
        second.get_by_text("Another tab left unsaved text").wait_for()
        assert second.get_by_label("Text", exact=True).input_value() == ""
        type_text(second, "Text", "Rolls run out")
        button(second, "Save").click()
        second.get_by_text("Remembered").wait_for()
        first.reload()
        first.get_by_text("what you typed earlier: Text").wait_for()
        first.close()
        second.goto(address)
        button(second, "Bring it here").click()
        assert second.get_by_label("Text", exact=True).input_value() == "Drawers stick"


def test_cancel_discards_a_change_of_scope(ana):
    name = remember(ana, "I dislike Mondays", "--global")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        address = f"{page.url}memories/{name}/edit"
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        with page.expect_response(lambda answer: answer.request.method == "POST"):
            page.get_by_label("Seen by").select_option("team")
        with page.expect_navigation():
            page.get_by_role("link", name="Cancel").click()
        once_restored(page, lambda: page.goto(address))
        assert page.get_by_label("Seen by").input_value() == "personal"
        page.get_by_label("Seen by").select_option("team")
        button(page, "Save").click()
        page.get_by_text("It is now seen by the whole team").wait_for()


def test_a_refused_text_does_not_come_back_after_a_save(ana):
    name = remember(ana, "Backups run at one")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}/edit")
        type_text(page, "Text", "Backups run at two")
        page.get_by_label("Cited code").fill("nowhere.py")
        button(page, "Save").press("Enter")
        page.get_by_role("alert").wait_for()
        page.get_by_label("Cited code").fill("")
        type_text(page, "Text", "Backups run at three")
        button(page, "Save").press("Enter")
        page.get_by_text("Saved “Backups").wait_for()
        once_restored(page, page.go_back)
        assert page.get_by_label("Text", exact=True).input_value() == "Backups run at three"
        assert not page.get_by_role("alert").count() and served.get("unsaved") == "[]"


@pytest.mark.parametrize("was_refused", [False, True])
def test_only_what_was_changed_comes_back_onto_what_is_there_now(ana, was_refused):
    name = remember(ana, "Jobs wait 5 minutes")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        address = f"{page.url}memories/{name}/edit"
        page.goto(address)
        if was_refused:
            page.get_by_label("Cited code").fill("nowhere.py")
            once_restored(page, button(page, "Save").click)
            page.get_by_label("Cited code").fill("")
        type_text(page, "Tags, with commas between", "queue")
        ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
        ana.ox("memory", "pin", name)
        page.goto(address)
        page.get_by_text("what you typed earlier: Tags.").wait_for()
        assert page.get_by_label("Text", exact=True).input_value() == "Jobs wait 7 minutes"
        page.get_by_label("Text", exact=True).fill("Jobs wait 5 minutes")
        page.get_by_label("Pinned").uncheck()
        button(page, "Save").press("Enter")
        page.get_by_text("Saved “Jobs wait 5").wait_for()
    saved = shown(ana, name)
    assert [saved[each] for each in ("text", "tags", "pinned", "forks")] == [
        "Jobs wait 5 minutes",
        ["queue"],
        False,
        [],
    ]


def test_restored_settings_save_only_what_was_changed(ana):
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}settings?scope=project")
        with page.expect_response(lambda answer: answer.request.method == "POST"):
            page.get_by_label("Days of murmurs").fill("3")
        ana.ox("config", "set", "sessions.record", "shared")
        page.reload()
        page.get_by_text("what you typed earlier").wait_for()
        button(page, "Save").click()
        page.get_by_text("Saved “Days of murmurs” for").wait_for()


def test_a_restored_reason_is_saved(ana):
    name = remember(ana, "Jobs wait")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}")
        page.get_by_text("No longer true?").click()
        type_text(page, "Reason", "They no longer do")
        page.reload()
        page.get_by_text("what you typed earlier").wait_for()
        button(page, "Mark stale").click()
        page.get_by_text("Stale: They no longer do").wait_for()


def test_a_copied_tab_has_its_own_text(ana):
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/new")
        type_text(page, "Text", "Drawers stick")
        with page.expect_popup() as popup:
            page.evaluate("window.open(location.href)")
        copy = popup.value
        copy.get_by_text("Another tab left").wait_for()
        type_text(copy, "Text", "Rolls run out")
        assert not button(copy, "Bring it here").count()
        assert len(json.loads(served.get("unsaved"))) == 2


def test_a_rows_button_leaves_the_ticks(ana):
    for text in ("One", "Two"):
        remember(ana, text)
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}attention?tab=unused")
        page.get_by_label("Select One").check()
        button(page, "Retire Two").click()
        page.get_by_text("Retired “Two”").wait_for()
        page.get_by_text("1 selected").wait_for()


def test_ticks_outlive_a_refusal(ana):
    names = [remember(ana, text) for text in ("One", "Two")]
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories")
        page.get_by_label("Select all").check()
        page.get_by_label("Action for").select_option("tag")
        button(page, "Apply").press("Enter")
        page.get_by_role("alert").wait_for()
        page.get_by_text("2 selected").wait_for()
        page.get_by_label("Tag or reason").fill("menu")
        button(page, "Apply").press("Enter")
        page.get_by_text("Tagged 2 memories").wait_for()
    assert [shown(ana, name)["tags"] for name in names] == [["menu"], ["menu"]]


def test_the_browsers_back_loses_no_text_of_a_conflict(ana, ben):
    park(ana, ben, {"rules.md": VERSIONS})
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.get_by_role("link", name="rules.md").click()
        page.get_by_label("My own text").first.check()
        type_text(page, "Your text for clash 1", "my own")
        button(page, "Edit the whole file").click()
        type_text(page, "The whole file, as it should be", "All new")
        page.go_back()
        page.get_by_text("what you typed earlier").wait_for()
        assert page.get_by_label("Your text for clash 1").input_value() == "my own"
        page.get_by_role("link", name="the whole file").click()
        page.get_by_text("what you typed earlier: The whole file").wait_for()
        assert page.get_by_label("The whole file").input_value() == "All new"


def test_a_stopped_server_is_told_at_once_and_no_form_leaves_the_page(ana):
    name = remember(ana, "Jobs wait")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}")
        served.stop()
        page.get_by_text("No longer true?").click()
        page.get_by_label("Reason").fill("They no longer do")
        page.get_by_text("has stopped").wait_for()
        button(page, "Pin").click()
        page.get_by_text("has stopped").nth(1).wait_for()
