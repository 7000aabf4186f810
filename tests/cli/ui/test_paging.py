"""Going from page to page shows each row once, while rows come and go."""

import html
import re

import pytest

from cli.ui import paged
from flows.capture import recorder
from ledger.digest import Entry
from tests.cli.ui.busy_team import remember, suggest
from tests.cli.ui.test_memories import titles
from tests.support import ui


def pages(served, address, meanwhile):
    """Calls `meanwhile` before each click on Next."""
    page = served.get(address)
    yield page
    while following := re.search(f'rel="next" href="{served.home}([^"]+)"', page):
        meanwhile()
        page = served.get(html.unescape(following[1]))
        yield page


def shops(every_page):
    return sorted(int(number) for page in every_page for number in re.findall(r">Shop (\d+)<", page))


def save_plan(member, title):
    member.ox("plan", "save", stdin=f"# {title}\n")


def save_session(member, title):
    with member.machine():
        recorder.save(member.project, "claude-code", title, [Entry("user", title)])


def test_memories_that_arrive_repeat_none(ana, tmp_path):
    (tmp_path / "notes.md").write_text("".join(f"- Shop {number} has a till\n" for number in range(60)))
    ana.ox("memory", "import", tmp_path / "notes.md")
    late = ["Drawers stick", "Rolls run out"]
    arriving = iter(late)
    with ui.serving(ana) as served:
        every_page = pages(served, "memories", lambda: remember(ana, next(arriving)))
        seen = [title for page in every_page for title in titles(page)]
    assert sorted(seen) == sorted([*late, *(f"Shop {number} has a till" for number in range(60))])


@pytest.mark.parametrize(("address", "save"), [("browse", save_plan), ("browse/sessions", save_session)])
def test_ledger_records_that_arrive_repeat_none(ana, address, save):
    ana.ox("config", "set", "sessions.record", "local")
    count = paged.SIZE + 2
    for number in range(count):
        save(ana, f"Shop {number}")
    with ui.serving(ana) as served:
        assert shops(pages(served, address, lambda: save(ana, "The newest"))) == list(range(count))


@pytest.mark.parametrize("decided", [slice(2), slice(paged.CARDS - 3, paged.CARDS), slice(paged.CARDS)], ids=str)
def test_suggestions_that_are_decided_skip_none(ana, decided):
    made = [suggest(ana, "add", text=f"Shop {number}") for number in range(paged.CARDS + 3)]

    with ui.serving(ana) as served:
        assert shops(pages(served, "suggestions", lambda: ana.ox("suggestions", "reject", *made[decided]))) == list(
            range(len(made))
        )


def test_previous_leads_back_to_the_same_rows(ana):
    made = [suggest(ana, "add", text=f"Shop {number}") for number in range(2 * paged.CARDS + 6)]
    rejected = iter(made)
    with ui.serving(ana) as served:
        _, second, third = pages(served, "suggestions", lambda: ana.ox("suggestions", "reject", next(rejected)))
        previous = re.search(f'rel="prev" href="{served.home}([^"]+)"', third)[1]
        assert shops([served.get(html.unescape(previous))]) == shops([second])
