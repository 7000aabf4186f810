"""A team a few weeks in, with something on every view of the page."""

import json
import re

from core.repo.snapshot import Snapshot
from core.workspace import workspace
from flows.capture import recorder
from flows.suggestions import storage
from flows.suggestions.suggestion import Change, Suggestion, change_of
from ledger.digest import Entry
from teamctx.memories import folding
from teamctx.memories.editor import Editor, new_id
from teamctx.memories.model import Fields
from tests.support.team import git

AGENT = {"CLAUDECODE": "1"}
CODE = {
    "printing/queue.py": "RETRIES = 3\nBACKOFF_SECONDS = 5\n",
    "docs/adr/0007-keep-the-queue-in-postgres.md": "# Keep the print queue in Postgres\n\n## Status\n\nAccepted\n\n"
    "## Decision\n\nPrinter jobs live in Postgres, since Redis lost them at each restart.\n",
    "AGENTS.md": "# Working here\n\n## Printers\n\nNever test against a shop's live printer.\n",
}
PLAN = """# Push print jobs to the shops

Shops poll every five seconds, which delays each receipt.

## Steps

- [x] Measure the delay in three shops
- [ ] Open one connection for each printer
- [ ] Retire the polling endpoint

| option | delay | connections |
|---|---|---|
| Polling | 2.5 s | short-lived |
| Server-sent events | 80 ms | one for each printer |
"""
MEMORIES = {
    "Receipts are 80 mm wide": ("reference", "Every shop uses 80 mm rolls, so a line holds 48 characters."),
    "Deploy before the shops open": (
        "howto",
        "A deploy drops each printer's connection. See [[jobs-retry-three-times]].",
    ),
    "Prices are whole cents": (
        "decision",
        "Floats gave totals that were a cent off. Round once, in `pricing/total.py`.",
    ),
    "Labels curl in the heat": (
        "gotcha",
        "Thermal labels near the grill fade within a day. Use the resin ribbon there.",
    ),
    "Polling interval": ("config", "Each printer polls every five seconds."),
}


def remember(member, text, *flags, **options):
    return member.ox("remember", text, *flags, "--json", **options).json["id"]


def suggest(member, action, memory=None, reason="", **fields):
    with member.machine():
        here = workspace.current()
        if memory:
            change = change_of(folding.read(Snapshot.of(here.checkout("team")), memory), **fields)
        else:
            change = Change(new_id(), Editor(here).check(Fields(**fields)))
        one = Suggestion("clean-up" if memory else "session", action, (change,), reason)
        storage.put(here, one)
        storage.note_place(here)
    return one.id


def give_feedback(member, plan, note, anchor="steps"):
    item = {"anchor": anchor, "label": "Steps", "status": "request-change", "note": note}
    member.ox("plan", "feedback", "apply", plan, stdin=json.dumps({"items": [item]}))


def commit_code(member, files):
    for path, content in files.items():
        (member.project / path).parent.mkdir(parents=True, exist_ok=True)
        (member.project / path).write_text(content)
    git(member.project, "add", ".")
    git(member.project, "commit", "-m", "Change the code")


def build(team, ana, ben):
    """Returns the address of each of Ana's views that no list leads to, by a name for it."""
    chen = team.member("chen")
    commit_code(ana, CODE)
    made = [
        remember(member, text, "--title", title, "--category", category, "--tag", "printing")
        for member, (title, (category, text)) in zip((ana, ben, chen, ben, ana), MEMORIES.items(), strict=True)
    ]
    text = "A printer job is retried three times, five seconds apart. Then it goes to the **dead letter** table."
    cited = remember(ana, text, "--title", "Jobs retry three times", "--cite", "printing/queue.py")
    ana.ox("memory", "edit", remember(ana, "The spring menu is frozen"), "--expires", "2020-05-01")
    remember(ana, "Answer briefly, and show the diff first", "--global")
    commit_code(ana, {"printing/queue.py": "RETRIES = 5\nBACKOFF_SECONDS = 5\n"})
    ana.put("The staging printer accepts eight connections")
    ben.put("The staging printer accepts four connections")
    observation = chen.put("The printer driver's __init__.py returns a List<Job>, never None")
    plan = ben.ox("plan", "save", "--json", stdin=PLAN).json["slug"]
    ben.ox("plan", "save", stdin=PLAN.replace("three shops", "twelve shops"))
    give_feedback(ben, plan, "What happens to a shop that is offline?")
    for member in (ana, ben, chen, ana, ben):
        member.sync()
    for member, width in ((ben, 42), (ana, 46)):
        member.ox(
            "memory", "edit", made[0], "--text", f"Every shop uses 80 mm rolls, so a line holds {width} characters."
        )
    ben.ox("config", "set", "--team", "review.required", "true")
    remember(ben, "Kitchen tickets print twice when the order is edited within a second", env=AGENT)
    ben.ox("murmur", "Moving the printer tests to the new driver")
    team.collide(ben, ana, "data/shops.txt", "Leeds\n", "Leeds and York\n", "Leeds and Hull\n")
    ana.sync()
    ben.sync()
    days = (f"# Releases\n\nWe release on {day}.\n" for day in ("Monday", "Tuesday", "Thursday"))
    team.collide(ben, ana, "docs/releases.md", *days)
    conflict = ana.sync(status=3)["conflicts"][0]["id"]
    suggestion = suggest(ana, "retire", made[4], "Printers no longer poll.", state="retired")
    suggest(ana, "add", reason="It took an hour to find.", text="The emulator needs `--no-cut`", category="gotcha")
    ana.ox("config", "set", "sessions.record", "shared")
    with ana.machine():
        talk = [Entry("user", "Why is the printer slow?"), Entry("command", "pytest -k queue", exit_code=1)]
        recorder.save(ana.project, "claude-code", "s-1", [*talk, Entry("assistant", "It waits for the **next poll**.")])
    (meeting := ana.home / "meeting.txt").write_text("Ana: The Leeds printer jams daily.\nBen: Let us replace it.\n")
    ana.ox("conversation", "import", meeting, "--title", "Weekly shop review", "--no-extract")
    (manual := ana.home / "manual.md").write_text("# Printer manual\n\nHold the feed button to print a test page.\n")
    ana.ox("import", manual)
    ana.ox("memory", "distill")
    ana.sync(status=None)
    return {
        "memory": f"memories/{cited}",
        "forked": f"memories/{made[0]}",
        "history": f"memories/{made[0]}/history",
        "editor": f"memories/{cited}/edit",
        "conflict": f"conflicts/{conflict}",
        "conflict-editor": f"conflicts/{conflict}/edit",
        "suggestion": f"suggestions/{suggestion}",
        "plan": f"browse/plans/{plan}",
        "observation": f"browse/sources?id={observation}",
    }


def views(served, named):
    """Every view's address, by a name for it."""
    plain = """digest attention conflicts conflicts?show=resolved conflicts/log suggestions browse memories memories/new
        memories?q=printer&category=note memories/graph memories/transfer browse/summaries browse/summary
        browse/sessions browse/discussions browse/discussions?q=jams browse/search?q=printer agent agent/memories
        agent/prompt settings nowhere"""
    tabs = (f"attention?tab={tab}" for tab in ("check", "disputed", "concurrent", "expired", "unseen", "unused"))
    found = {re.sub(r"\W", "-", each): each for each in (*plain.split(), *tabs)}
    pages = served.get("browse/search", q="printer") + "".join(map(served.get, ("conflicts/log", "browse/discussions")))
    for start in ("browse/sessions/", "browse/discussions/", r"browse/document\?", r"browse/file\?", "conflicts/log/"):
        found[re.sub(r"\W+", "-", start) + "one"] = re.search(f'href="{served.home}({start}[^"]+)"', pages)[1]
    preview = served.post("memories/import", files={"file": ("notes.md", b"- Drawers stick\n- Rolls run out\n")})
    return {"home": "", **found, **named, "import": re.search('(memories/import/[^"]*)"', preview)[1]}
