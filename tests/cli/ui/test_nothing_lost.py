"""The page neither loses work nor acts on what it did not show, in Chromium."""

import sqlite3
from contextlib import closing

from core.search import index
from core.workspace import cache, workspace
from tests.cli.ui.busy_team import commit_code, give_feedback, remember, suggest
from tests.support import servers, ui
from tests.support.models import stand_in

# A real double click may be quick enough for the browser to drop the first request.
FIRST_CLICK = """async (button) => {
  const body = new URLSearchParams(new FormData(button.form, button));
  await fetch(button.form.action, { method: "POST", body });
}"""


def shown(member, name):
    return member.ox("memory", "show", name, "--json").json


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_text(page, label, text):
    """Returns once the server has kept it."""
    with page.expect_response(lambda answer: answer.url.endswith("/unsaved") and answer.request.method == "POST"):
        page.get_by_role("textbox", name=label, exact=True).fill(text)


def test_back_after_a_save_does_not_overwrite_a_later_edit(ana):
    name = remember(ana, "Jobs wait 5 minutes")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}/edit")
        type_text(page, "Text", "Jobs wait 6 minutes")
        button(page, "Save").click()
        page.get_by_text("Saved “Jobs wait 6 minutes”").wait_for()
        ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
        page.go_back()
        button(page, "Save").click()
        page.get_by_text("Nothing had changed").wait_for()
    assert shown(ana, name)["text"] == "Jobs wait 7 minutes"


def test_typed_text_survives_back_a_refusal_and_a_restart(ana):
    name = remember(ana, "Jobs wait 5 minutes")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}/edit")
        type_text(page, "Text", "Jobs wait 6 minutes")
        page.get_by_role("link", name="Settings").click()
        page.go_back()
        page.get_by_text("what you typed earlier").wait_for()
        page.get_by_label("Cited code").fill("nowhere.py")
        button(page, "Save").click()
        page.get_by_role("alert").wait_for()
        assert page.reload().request.method == "GET"
        assert page.get_by_label("Text", exact=True).input_value() == "Jobs wait 6 minutes"
        type_text(page, "Cited code: a file, FILE:10-20 or a glob on each line", "")
        served.stop()
        button(page, "Save").click()
        page.get_by_text("has stopped").wait_for()
    ana.ox("memory", "edit", name, "--text", "Jobs wait 7 minutes")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/{name}/edit")
        page.get_by_text("what you typed earlier").wait_for()
        button(page, "Save").click()
        page.get_by_text("Both edits are kept").wait_for()
        assert served.get("unsaved") == "[]"
    assert sorted(shown(ana, name)["forks"]) == ["Jobs wait 6 minutes", "Jobs wait 7 minutes"]


def test_ticks_never_move_to_other_memories_and_an_edited_one_is_left(ana):
    one, two = remember(ana, "One"), remember(ana, "Two")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories")
        page.get_by_label("Select Two").check()
        page.get_by_role("link", name="One", exact=True).click()
        remember(ana, "Three")
        page.go_back()
        assert page.locator("[name=ids]:checked").evaluate_all("all => all.map(it => it.value)") in ([], [two])
        for title in ("One", "Two"):
            page.get_by_label(f"Select {title}").check()
        ana.ox("memory", "edit", one, "--text", "One, corrected")
        page.get_by_label("Action for").select_option("retire")
        button(page, "Apply").click()
        page.get_by_text("Retired “Two”. “One, corrected”: It has changed").wait_for()
        page.wait_for_load_state()
        page.reload()
        assert "Retired" not in page.inner_text("main .note, main h1")
    assert [shown(ana, each)["state"] for each in (one, two)] == ["active", "retired"]


def test_a_double_click_acts_once_and_says_that_it_worked(ana):
    suggest(ana, "add", text="Print twice")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}suggestions")
        for label, said in (
            ("Reject", "Rejected 1"),
            ("Undo", "waiting again"),
            ("Approve", "Approved 1"),
            ("Undo", "Undone for 1"),
        ):
            pressed = page.get_by_role("button", name=label)
            pressed.evaluate(FIRST_CLICK)
            pressed.click()
            page.get_by_text(said).wait_for()
    assert not ana.ox("memory", "list", "--json").json["memories"]


def test_an_import_keeps_its_scope_on_every_page_and_is_undone(ana, tmp_path):
    (notes := tmp_path / "notes.md").write_text("".join(f"- Private note {number}\n" for number in range(60)))
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}memories/transfer")
        page.get_by_label("File", exact=True).set_input_files(notes)
        button(page, "Preview the import").click()
        page.get_by_label("Its memories go to").select_option("personal")
        button(page, "Next").click()
        page.get_by_text("Page 2").wait_for()
        page.go_back()
        button(page, "Import").click()
        page.get_by_text("60 of them for you alone").wait_for()
        assert "60 memories" in page.inner_text(".bulk")
        button(page, "Undo").click()
        page.get_by_text("Undid the import for 60").wait_for()
    assert not ana.ox("memory", "list", "--json").json["memories"]


def test_a_plan_is_decided_only_as_it_was_shown(ana, ben):
    plan = ana.ox("plan", "save", "--json", stdin="# Push jobs\n\nIn May.\n").json["slug"]
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{page.url}browse/plans/{plan}")
        ana.ox("plan", "save", stdin="# Push jobs\n\nIn June.\n")
        give_feedback(ana, plan, "Why June?")
        button(page, "Approve").click()
        page.get_by_text("The plan has changed").wait_for()
        assert page.locator("del, ins").all_text_contents() == ["May", "June"]

        type_text(page, "Remark", "Not sent yet")
        ana.sync(), ben.sync(), give_feedback(ben, plan, "Who pays?"), ben.sync(), ana.sync()
        page.get_by_text("Answer", exact=True).click()
        page.get_by_label("Outcome").select_option("wontfix")
        page.get_by_placeholder("Answer").fill("Shops are shut in May")
        button(page, "Resolve").click()
        page.get_by_text("That feedback has changed").wait_for()
        button(page, "Resolve all 2 remarks").click()
        page.get_by_text("Resolved 2 remarks").wait_for()
        page.get_by_text("what you typed earlier").wait_for()
        assert page.get_by_label("Remark").input_value() == "Not sent yet"
        assert page.get_by_placeholder("Answer").input_value() == "Shops are shut in May"
        assert page.get_by_label("Outcome").input_value() == "wontfix"
        button(page, "Approve").click()
        page.get_by_text("The plan is approved").wait_for()


def test_one_save_stores_the_changed_settings_and_no_other(ana):
    def values():
        names = ("recall.days", "recall.on_file", "memory.list_lines")
        return [ana.ox("config", "get", name, "--json").json["value"] for name in names]

    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}settings")
        page.get_by_label("Days of sessions and plans").fill("30")
        page.get_by_label("When a file is opened").uncheck()
        ana.ox("config", "set", "memory.list_lines", "7")
        ana.ox("config", "set", "recall.days", "45")
        button(page, "Save").click()
        page.get_by_text("has been set to 45").wait_for()
        button(page, "Save").click()
        button(page, "Undo").wait_for()
        assert values() == [30, False, 7]
        button(page, "Undo").click()
        page.get_by_text("Undone for 2 settings").wait_for()
    assert values() == [45, True, 7]


def test_a_remote_that_refuses_the_credentials(team):
    with servers.Http(team.root, "right-password").serving() as host:
        ana = team.member("ana", bound=False)
        ana.ox("init", "--team", host.url(team.remote))
        name = remember(ana, "Jobs wait")
        host.password = "changed"
        with ui.serving(ana) as served, ui.browsing(served) as page:
            home = page.url
            for _ in range(3):
                with page.expect_navigation():
                    button(page, "Sync now").press("Enter")
            text = page.inner_text("main")
            assert "Sync is failing" in text and "next automatic try is in" in text and "right-password" not in text
            page.goto(f"{home}memories/{name}")
            button(page, "Pin").click()
            page.get_by_text("may stay on your machine").wait_for()
            host.password = "right-password"
            ana.sync()
            page.goto(home)
            assert "failing" not in page.inner_text("main") and "Up to date" in page.inner_text("main")


def test_the_log_shows_what_a_model_merged(team, ana, ben, tmp_path):
    model = stand_in(tmp_path / "bin/model", 'say(re.sub(r"(?m)^[<=>]{7}.*\\n", "", blocks(read())["file"]))')
    sides = ("Plan.\n", "Plan.\nPush jobs.\n", "Plan.\nKeep polling.\n")
    team.collide(ana, ben, "data/plans/2026-03-04-print/plan.md", *sides, kind="ledger")
    ben.sync(env={"OX_LLM_MERGE_BIN": str(model)})
    with ui.serving(ben) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}conflicts/log")
        assert all(each in page.inner_text("main") for each in ("Merged by a model", "Push jobs.", "Keep polling."))


def test_the_side_bar_counts_and_searches_and_the_editor_completes(ana):
    remember(ana, "Printers jam in the heat", "--title", "Printer jams")
    suggest(ana, "add", text="Print twice")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        home = page.url
        page.locator("[data-count=suggestions]", has_text="1").wait_for()
        page.keyboard.type("/printers\n")
        assert page.locator("main mark").first.inner_text() == "Printer"
        page.goto(f"{home}memories/new")
        page.get_by_label("Text", exact=True).press_sequentially("See [[jam")
        button(page, "Printer jams").click()
        assert page.get_by_label("Text", exact=True).input_value() == "See [[printer-jams]]"


def test_a_page_that_must_wait_says_so_and_then_opens(ana):
    remember(ana, "One")
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.wait_for_load_state("networkidle")
        remember(ana, "Two")
        with ana.machine():
            file = index.location(cache.repo_of(workspace.current().checkout("team")))
        with closing(sqlite3.connect(file)) as other_writer:
            other_writer.executescript("UPDATE reflects SET head = NULL; BEGIN IMMEDIATE")
            page.goto(f"{page.url}memories")
            page.get_by_role("progressbar", name="Building the search index").wait_for()
        page.get_by_text("2 memories").wait_for()


def test_the_second_click_of_a_double_click_does_nothing_on_the_next_page(ana):
    for text in ("Drawers stick", "Rolls run out", "Labels curl"):
        suggest(ana, "add", text=text)
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}suggestions")
        page.clock.set_fixed_time(1000)  # however long the next page takes
        approve = page.get_by_role("button", name="Approve:").first
        with page.expect_navigation():
            approve.press("Enter")  # its note moves the buttons down
        with page.expect_navigation():
            approve.click()
        approve.click()
        page.wait_for_timeout(500)
    assert len(ana.ox("suggestions", "list", "--json").json["suggestions"]) == 1


def test_a_refusal_is_not_shown_again_once_it_is_out_of_date(ana):
    slug = ana.ox("plan", "save", "--json", stdin="# Push jobs\n\nTen shops\n").json["slug"]
    with ui.serving(ana) as served, ui.browsing(served) as page:
        page.goto(f"{page.url}browse/plans/{slug}")
        ana.ox("plan", "save", stdin="# Push jobs\n\nForty shops\n")
        page.get_by_label("Kind").select_option("approve")
        button(page, "Add feedback").click()
        page.get_by_text("The plan has changed since").wait_for()
        ana.ox("plan", "save", stdin="# Push jobs\n\nNinety shops\n")
        page.reload()
        assert "Ninety shops" in page.inner_text("article") and not page.get_by_role("alert").count()


def test_an_open_home_does_not_stay_green(ana):
    ana.sync()
    with ui.serving(ana) as served, ui.browsing(served) as page:
        assert page.locator("[data-health].good").count()
        served.stop()
        page.evaluate("later = Date.now() + 3_600_000; Date.now = () => later; dispatchEvent(new Event('focus'))")
        assert not page.locator("[data-health].good").count()


def test_no_retire_button_leaves_a_typed_reason_behind(ana):
    commit_code(ana, {"queue.py": "RETRIES = 3\n"})
    names = [remember(ana, f"Shop {number} retries", "--cite", "queue.py") for number in range(5)]
    commit_code(ana, {"queue.py": "RETRIES = 5\n"})
    with ui.serving(ana) as served, ui.browsing(served) as page:
        home = page.url
        fold = page.get_by_text("No longer true? Say why")
        buttons = page.get_by_role("button", name="Retire")
        for number, name in enumerate(names[:3]):
            page.goto(f"{home}memories/{name}")
            fold.click()
            assert buttons.count() == 3
            type_text(page, "Reason", "Five times now")
            if number == 0:
                fold.click()
            buttons.nth(number).click()
            page.get_by_text("Retired: Five times now").wait_for()
            assert not page.get_by_text("Is it still true?").count()
        page.goto(f"{home}memories/{names[3]}")
        button(page, "Retire it").click()
        page.get_by_text("Retired: its code has changed").wait_for()
        page.goto(f"{home}memories/{names[4]}")
        fold.click()
        type_text(page, "Reason", "Five times now")
        page.keyboard.press("Enter")
        page.get_by_text("Stale: Five times now").wait_for()
