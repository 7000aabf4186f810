"""Showing one memory, plan, session, discussion or document, or a page of ten, among many records and among 100.

Usage: python -m bench.records [RECORDS] [ROUNDS]
"""

import json
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from bench import measure, stage
from teamctx.memories import files
from teamctx.memories.model import Citation, Fields, Version, path_of, slug_of

FEW = 100
COMMANDS = {
    "one memory": ["memory", "show", "kiln-number-7"],
    "ten memories": ["memory", "list", "--limit", "10"],
    "one plan": ["plan", "view", "plan-7"],
    "ten plans": ["plan", "list", "--limit", "10"],
    "one session": ["session", "show", f"ses_{stage.uuid(7)}"],
    "ten sessions": ["session", "list", "--all"],
    "one murmur, by its topic": ["murmur", "list", "topic-7", "--since", "30d"],
    "ten murmurs": ["murmur", "list", "--since", "30d"],
    "one discussion": ["conversation", "show", f"rec_{stage.uuid(7)}"],
    "ten discussions": ["conversation", "list", "--limit", "10"],
    "one document, by search": ["query", "manual7"],
    "one document, imported again": ["import", "manual.md"],
}


def encoded(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def stored(count: int) -> dict[str, dict[str, bytes]]:
    """The files of `count` records of each type, a minute apart, by the kind of their repository."""
    ledger, team, rows = {}, {}, []
    now = datetime.now(UTC)
    for number in range(count):
        moment, uuid = now - timedelta(minutes=number), stage.uuid(number)
        time, day, title = f"{moment:%Y-%m-%dT%H:%M:%SZ}", f"{moment:%Y-%m-%d}", f"Kiln number {number}"
        fields = Fields(title, slug=slug_of(title), scope="team", citations=(Citation("manual.md", hash="0"),))
        team[path_of(uuid, uuid)] = files.encode(Version(uuid, fields, at=time))
        plan = f"data/plans/{day}-plan-{number}"
        ledger[f"{plan}/plan.md"] = f"# {title}\n\nReline it with brick.\n".encode()
        ledger[f"{plan}/meta.json"] = encoded(topic=title, slug=f"plan-{number}")
        ledger[f"{plan}/events.jsonl"] = encoded(ts=time, plan_id=f"pln_{uuid}", event="created", status="draft")
        session = f"sessions/{moment:%Y-%m-%dT%H-%M}-dev-Ox{number}"
        ledger[f"{session}/meta.json"] = encoded(session_id=f"ses_{uuid}", title=title, created_at=time)
        ledger[f"{session}/summary.md"] = f"# {title}\n\nAsked: Reline it.\n".encode()
        murmur = encoded(id=uuid, timestamp=time, topic=f"topic-{number}", content=title)
        ledger[f"data/murmurs/{day}/{moment:%H}/{uuid}.json"] = murmur
        folder = f"{moment:%Y-%m-%d-%H-%M}-kiln-{number}"
        about = {"recording_id": f"rec_{uuid}", "title": title, "participants": ["Ana", "Ben"]}
        team[f"discussions/{folder}/metadata.json"] = encoded(**about, created_at=time, transcript_oid=f"sha256:{uuid}")
        team[f"discussions/{folder}/transcript.vtt"] = b"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana>Reline it.</v>\n"
        counts = {"decision_count": 0, "action_item_count": 0}
        rows.append({"folder": folder, **about, "topics": [], **counts, "has_keyframes": False, "recorded_at": time})
        document = f"data/docs/{moment:%Y/%m/%d}/manual-{number}"
        team[f"{document}/metadata.json"] = encoded(title=title, created_at=time, source_oid=f"sha256:{uuid}")
        team[f"{document}/extracted.md"] = f"See manual{number}.\n".encode()
    team["discussions/INDEX.json"] = json.dumps(rows, indent=2).encode()
    return {"ledger": ledger, "team": team}


def filled(root: Path, count: int) -> stage.Machine:
    machine = stage.Machine(root, f"among-{count}")
    machine.ox("init", "--team", machine.remote(f"team-{count}"), "--ledger", machine.remote(f"ledger-{count}"))
    for kind, contents in stored(count).items():
        machine.commit(machine.checkout(kind), [contents])
    (machine.project / "manual.md").write_text("# Manual\n\nHow the wheel works.\n")
    machine.ox("import", "manual.md")
    machine.ox("sync")  # it builds the indexes
    return machine


def main(count: int = 10_000, rounds: int = 9) -> None:
    with stage.temporary() as root:
        few, many = filled(root, FEW), filled(root, count)
        for what, command in COMMANDS.items():
            small, large = measure.in_turns(rounds, partial(few.ox, *command), partial(many.ox, *command))
            label = f"{what}: among {count:,} ({large.seconds * 1000:.0f} ms) / among {FEW}"
            measure.report(label, large.seconds / small.seconds, at_most=2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
