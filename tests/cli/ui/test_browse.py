import html
import re

from flows.capture import recorder
from ledger.digest import Entry
from tests.support import ui

LISTS = ("", "/sessions", "/discussions", "/summaries", "/summary", "/search")


def links(served, page, start):
    return [html.unescape(each) for each in re.findall(f'href="{served.home}({start}[^"]*)"', page)]


def save(member, text):
    return member.ox("plan", "save", "--json", stdin=text).json["slug"]


def test_a_plan_is_reviewed_and_decided(ana):
    slug, successor = save(ana, "# Push jobs\n\n<script>x</script>\n"), save(ana, "# Stream jobs\n")
    at = f"browse/plans/{slug}"
    with ui.serving(ana) as served:
        assert "&lt;script&gt;" in served.get(at)
        served.post(f"{at}/feedback", mark="comment", remark="Why five?")
        page = served.post(f"{at}/feedback", mark="request-change", remark="Add a limit")
        assert "Why five?" in page and "2 open" in served.get("browse")
        assert "Keep this" in served.post(f"{at}/feedback", 400, mark="shout", remark="Keep this")
        assert "is empty" in served.post(f"{at}/feedback", 400, mark="comment")
        anchor = re.search(r'name="anchor" value="(\w+)"', page)[1]
        assert 'value="Mine"' in served.post(f"{at}/resolve", 400, anchor=anchor, state="maybe", answer="Mine")
        assert "1 open" in served.post(f"{at}/resolve", anchor=anchor, state="addressed", answer="Five printers")
        assert "cannot be made" in served.post(f"{at}/status", 400, to="created")
        assert "plan is approved" in served.post(f"{at}/status", to="approved")
        assert "so already" in served.post(f"{at}/status", to="approved")
        assert len(links(served, served.get("browse"), "browse/plans/")) == 2
        assert "supersede itself" in served.post(f"{at}/status", 400, to="superseded", superseded_by=slug)
        assert f"superseded by {successor}" in served.post(f"{at}/status", to="superseded", superseded_by=successor)
        assert "Too dear" in served.post(f"browse/plans/{successor}/status", to="abandoned", reason="Too dear")
        assert len(links(served, served.get("browse?status=abandoned"), "browse/plans/")) == 1


def test_lines_lead_to_sources_and_results_to_pages(ana, tmp_path):
    ana.ox("config", "set", "sessions.record", "shared")
    with ana.machine():
        talk = [Entry("user", "Why is the printer slow?"), Entry("command", "cat <log>", exit_code=1)]
        recorder.save(ana.project, "claude-code", "s-1", talk)
    ana.ox("memory", "put", "The printer needs <b>wide</b> rolls", env={"OX_SESSION_ID": "s-1"})
    ana.ox("memory", "distill")
    save(ana, "# Replace the printer\n")
    (meeting := tmp_path / "meeting.txt").write_text("Ana: The printer <i>jams</i> & stops.\nBen: Buy another.\n")
    ana.ox("conversation", "import", meeting, "--title", "Printer talk", "--no-extract")
    with ui.serving(ana) as served:
        (daily,) = links(served, served.get("browse/summaries"), r"browse/summary\?")
        for summary in (daily, "browse/summary"):
            (line,) = links(served, served.get(summary), "browse/sources")
            page = served.get(line)
            assert "&lt;b&gt;wide" in page and "<dd>Ana</dd>" in page
        (session,) = links(served, page, "browse/sessions/")
        assert "cat &lt;log&gt;" in served.get(session) and session in served.get("browse/sessions")
        (discussion,) = links(served, served.get("browse/discussions"), "browse/discussions/")
        assert "Buy another." in served.get(discussion)
        found = links(served, served.get("browse/search", q="printer"), r"browse/\w+[/?]")
        assert {re.split("[/?]", each)[1] for each in found} >= {"plans", "sessions", "discussions", "sources"}
        assert all("printer" in served.get(each).lower() for each in found)
        assert "no longer in" in served.get("browse/sources?path=MEMORY.md&line=0", 400)
        for path in (".gitattributes", "memory/daily/../../x.md", "memory/daily/%00.md"):
            served.get(f"browse/summary?path={path}", 400)


def test_no_records_and_malformed_ones_break_no_page(team, ana):
    with ui.serving(team.member("new", bound=False)) as served:
        assert all('class="empty"' in served.get(f"browse{each}") for each in LISTS)
        assert "Nothing is waiting" in served.get("attention") and "ox query" in served.get("agent")
    broken = {
        "data/plans/x/meta.json": "[",
        "data/plans/x/events.jsonl": '{"event": "odd", "ts": 5, "author": []}\n{',
        "data/plans/x/feedback/round-1.json": '{"items": [{"anchor": "a", "note": 5}, 7]}',
        "sessions/x/meta.json": '{"title": 5, "files_touched": [1]}',
    }
    for path, content in broken.items():
        ana.write(path, content, "ledger")
    ana.write("discussions/x/metadata.json", "[")
    ana.write("discussions/x/distillation/distillation.jsonl", "{")
    ana.sync()
    with ui.serving(ana) as served:
        assert all("<h1>" in served.get(f"browse{each}") for each in LISTS)
        assert all("cannot be read" in served.get(f"browse/{each}/x") for each in ("plans", "discussions"))
        assert "not in the ledger" in served.get("browse/sessions/x")


def test_an_excerpt_of_a_summary_reads_as_it_was_written(solo):
    solo.put("Receipts use the <table> layout")
    solo.ox("memory", "distill")
    with ui.serving(solo) as served:
        page = served.get("browse/search", q="receipts", kind="summary")
    assert "&lt;table&gt;" in page and "&amp;lt;" not in page
