"""Writes the fixture of a release, by running that release: `python -m tests.releases.pin 1`.

A fixture is a snapshot of one machine and its remotes, the answers that the release gave about it, and the
release's public Python names. Never write one again with later code.
"""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.releases import interface
from tests.releases.support import FIXTURES, ROOT_MARK, URLS, checked_out, route_urls
from tests.support.models import answering
from tests.support.team import ROOT, Member, Team, git

ADVICE = "The print queue lives in Postgres because Redis lost jobs."
SUGGESTED = {"suggestions": [{"action": "add", "text": ADVICE, "cites": ["README.md"]}]}
FEEDBACK = {"items": [{"anchor": "retries", "label": "Retry forever", "status": "request-change", "note": "Cap it"}]}


class Released(Member):
    """A member whose every command runs the release."""

    command = None

    def ox(self, *arguments, **options):
        return self.run(*arguments, command=self.command, **options)


def write_memories(ana, ben):
    def remember(*arguments):
        return ana.ox("remember", *arguments, "--json").json["id"]

    cited = remember("gotcha: The label printer drops jobs over 2 MB", "--cite", "src/worker.py:1-2")
    ana.ox("memory", "pin", cited)
    edited = remember("decision: Queue in Redis", "--title", "Queue", "--rationale", "Fast", "--scope", "team")
    ana.ox("memory", "edit", edited, "--text", "Queue in Postgres, see [[rolls]]")
    rolls = remember("Buy 80 mm rolls", "--title", "Rolls")
    stale = remember("Buy 57 mm rolls")
    ana.ox("memory", "stale", stale, "--successor", rolls)
    retired = remember("Deploy on Fridays")
    ana.ox("memory", "retire", retired)
    deleted = remember("A slip of the keyboard")
    ana.ox("memory", "delete", deleted, "--yes")
    personal = remember("preference: Answer briefly", "--scope", "personal")
    forked = remember("Print in black")
    for member in (ana, ben):
        member.sync()
    ana.ox("memory", "edit", forked, "--text", "Print in red")
    ben.ox("memory", "edit", forked, "--text", "Print in blue")
    for member in (ben, ana):
        member.sync()
    return [cited, edited, rolls, stale, retired, personal, forked]


def write_team_records(ana, ben):
    ana.put("The staging printer accepts eight connections")
    ben.put("The staging printer accepts four connections")
    ana.ox("memory", "retract", ana.put("The spooler never needs a restart"))
    ben.sync()
    ana.ox("memory", "distill")
    imported = ana.ox("conversation", "import", ROOT / "fixtures/discussions/printing.vtt", "--title", "Printing")
    discussion = imported.json["data"]["recording_id"]
    ana.ox("conversation", "add", discussion, "Keep spare rolls by the till.", "--topic", "Paper", "--cue", "1")
    ana.ox("import", "README.md", "--title", "How printing works")
    return discussion


def write_ledger_records(ana):
    ana.ox("murmur", "Reworking the print worker", "--files", "src/worker.py")
    ana.ox("plan", "save", "--file", "-", stdin="# Push print jobs\n\nRetry forever.\n")
    ana.ox("plan", "feedback", "apply", "push-print-jobs", stdin=json.dumps(FEEDBACK))
    ana.ox("plan", "feedback", "resolve", "push-print-jobs", "retries", "--note", "Capped at five")
    ana.ox("plan", "approve", "push-print-jobs")
    transcript = ana.home / "transcript.jsonl"
    transcript.write_bytes((ROOT / "fixtures/transcripts/claude.jsonl").read_bytes())
    for session, mode in (("kept-here", "local"), ("shared", "shared")):
        ana.ox("config", "set", "sessions.record", mode)
        payload = {"session_id": session, "cwd": str(ana.project), "transcript_path": str(transcript)}
        ana.ox("agent", "hook", "SessionEnd", stdin=json.dumps(payload))


def write_machine_state(ana):
    ana.ox("config", "set", "recall.days", "45", "--project")
    ana.ox("config", "set", "suggestions.enabled", "true")
    ana.ox("config", "set", "suggestions.model", answering(ana.home / "model", json.dumps(SUGGESTED)))
    ana.ox("suggestions", "run", "--docs")
    ana.ox("config", "unset", "suggestions.model")
    for file in ana.home.glob("model*"):
        file.unlink()


def write_conflicts(team, ana, ben):
    for member in (ana, ben):
        member.sync()
    team.collide(ben, ana, "data/limits.json", '{"jobs": 1}\n', '{"jobs": 2}\n', '{"jobs": 3}\n')
    ana.sync()
    team.collide(ben, ana, "docs/hours.md", "Open at 8\n", "Open at 9\n", "Open at 10\n")
    ana.sync(status=3)
    ana.ox("conflicts", "resolve", "docs/hours.md", "--take", "local")
    team.collide(ana, ben, "docs/paper.md", "Paper is white\n", "Paper is cream\n", "Paper is grey\n")
    ben.sync(status=3)
    ana.sync()


def questions(ana, memories, discussion):
    sessions = ana.ox("session", "list", "--all", "--json").json["sessions"]
    yield from (["memory", verb, each] for each in memories for verb in ("show", "history"))
    yield from (["session", "show", each["session_id"], "--full"] for each in sessions)
    yield from (["conversation", verb, discussion] for verb in ("show", "topics", "transcript"))
    yield from (["query", word] for word in ("connections", "spooler", "rolls", "worker", "retry", "labels"))
    yield from (["conflicts", "show", each["id"]] for each in ana.conflicts())
    yield from (
        line.split()
        for line in (
            "status",
            "config list",
            "memory list --all",
            "memory disputes",
            "memory why connections",
            "conversation list",
            "murmur list --since 2000-01-01",
            "plan list",
            "plan view push-print-jobs",
            "plan feedback show push-print-jobs",
            "session list --all",
            "suggestions list",
            "conflicts list",
            "conflicts log",
        )
    )


def main(number, root):
    code = checked_out(number, root / "code")
    Released.command = [sys.executable, str(code / "ox.py")]
    (root / "machine").mkdir()
    team = Team(root / "machine")
    ana, ben = Released(team.root, "ana"), Released(team.root, "ben")
    for member in (ana, ben):
        route_urls(member.home, team.root)
        (member.project / "src").mkdir()
        (member.project / "src/worker.py").write_text("LIMIT = 2\nRETRIES = 5\n")
        (member.project / "README.md").write_text("# Lantern\n\nIt prints labels from a queue in Postgres.\n")
        member.ox("init", "--team", URLS["team"], "--ledger", URLS["ledger"])
        git(member.project, "add", ".")
        git(member.project, "commit", "-m", "Start")
    memories = write_memories(ana, ben)
    discussion = write_team_records(ana, ben)
    write_ledger_records(ana)
    write_machine_state(ana)
    write_conflicts(team, ana, ben)
    ana.put("This record was not pushed before the upgrade")
    answers = [
        {"ask": words, "answer": ana.ox(*words, "--json").json} for words in list(questions(ana, memories, discussion))
    ]

    folder = FIXTURES / number
    folder.mkdir(exist_ok=True)
    recorded = json.dumps({"root": str(team.root), "at": ana.status()["last_sync"], "answers": answers}, indent=1)
    (folder / "answers.json").write_text(recorded.replace(f'"{team.root}/', f'"{ROOT_MARK}/') + "\n")
    (folder / "names.txt").write_text("".join(f"{line}\n" for line in interface.public_names(code)))
    with tarfile.open(folder / "machine.tar.xz", "w:xz") as archive:
        for name in ("ana", "team.git", "ledger.git"):
            archive.add(team.root / name, name)


if __name__ == "__main__":
    os.environ.update(OX_BACKGROUND="0", GIT_CONFIG_NOSYSTEM="1")
    with tempfile.TemporaryDirectory(prefix="ox-release-") as scratch:
        main(sys.argv[1], Path(scratch))
