import html
import re
import time

from core.search import usage
from recall import hook
from tests.support import ui

ASKED = "Why do the kitchen receipts fade?"


def quoted(page):
    return html.unescape(re.search(r"(?s)<pre>(.*?)</pre>", page)[1])


def test_it_shows_what_agents_are_told_and_counts_nothing(ana):
    kept = ana.ox("remember", "Kitchen receipts fade <b>near</b> the grill", "--json").json["id"]
    ana.ox("memory", "edit", ana.ox("remember", "Spare keys", "--json").json["id"], "--off")
    ana.ox("murmur", "Moving the printer")
    with ui.serving(ana) as served:
        assert quoted(served.get("agent")) == ana.ox("agent", "prime").out.strip()
        left = served.get("agent/memories", only="left")
        assert "it is switched off" in left and kept not in left and kept in served.get("agent/memories")
        first, again = (quoted(served.post("agent/prompt", prompt=ASKED)) for _ in range(2))
        assert "Offered: it shares" in served.post("agent/prompt", prompt="Fix the kitchen receipts that fade")
        assert kept in served.get("browse/search", q="receipts")
        with ana.machine():
            assert not usage.weights()
            assert first == again == hook.on_prompt(str(ana.project), "s-1", ASKED, time.monotonic() + 60)
        assert "grill" in first and "Moving the printer" in first
        ana.ox("config", "set", "memory.enabled", "false")
        assert "shown nothing" in served.get("agent") and "grill" not in served.post("agent/prompt", prompt=ASKED)
