"""A team's and a project's own rules, and the messages of a person's commits."""

import pytest

from core import redact_rules
from flows.capture import recorder
from ledger.digest import Entry
from tests.support.team import git

RULES = """# What we keep out

The word Bluebird is not for the record.

```redact
# code names
literal "Bluebird" -> [PROJECT]
regex "(?i)cust-\\d{4}" -> [CUSTOMER]
regex "(?<=a)b" -> [BAD]
```

```text
literal "harmless" -> [NOT A RULE]
```
"""


@pytest.fixture
def ruled(ana, ben):
    ben.write("docs/REDACT.md", RULES)
    for member in (ben, ana):
        member.sync()


def test_the_rules_refuse_a_write_without_repeating_the_text(ana, ruled):
    for command in (("memory", "put"), ("remember",), ("murmur",)):
        refusal = ana.ox(*command, "Ask CUST-1234 about it", status=2).err
        assert "docs/REDACT.md:8" in refusal and "1234" not in refusal
    ana.put("This is harmless")
    ana.write("docs/plan.md", "Bluebird ships in May\n")
    assert "Held back docs/plan.md" in ana.ox("sync").err
    assert "docs/REDACT.md:9 is ignored" in ana.ox("doctor", status=3).out
    assert "REDACT" not in ana.ox("agent", "prime").out + ana.ox("query", "Bluebird").out


def test_a_projects_rules_hold_there_alone_and_redact_a_session(ana, ben, ruled):
    (ana.project / ".sageox").mkdir()
    (ana.project / ".sageox/REDACT.md").write_text('```redact\nliteral "db-7.internal" -> [HOST]\n```\n')
    ana.ox("memory", "put", "It is on db-7.internal", status=2)
    ben.put("It is on db-7.internal")
    ana.ox("config", "set", "sessions.record", "shared")
    with ana.machine():
        recorder.save(ana.project, "claude", "one", [Entry("user", "Move Bluebird to db-7.internal")])
    assert ana.git("grep", "-lF", "Move [PROJECT] to [HOST]", kind="ledger")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_as_people_save_it(encoding):
    rules, faults = redact_rules.parse(RULES.replace("\n", "\r\n").replace("redact", "Redact").encode(encoding), "f")
    assert [rule.mark for rule in rules] == ["[PROJECT]", "[CUSTOMER]"] and len(faults) == 1


def test_no_pattern_hangs(monkeypatch):
    monkeypatch.setattr(redact_rules, "_SECONDS", 0.5)
    text = "a" * 300_000
    for pattern, found in (("(a+)+b", []), ("a*b|a", [(0, len(text))])):
        rules, _ = redact_rules.parse(f'```redact\nregex "{pattern}" -> [X]\n```'.encode(), "f")
        assert [span[:2] for span in redact_rules.find(rules, text)][-1:] == found


def test_a_secret_in_a_commit_message_stays_here_and_blocks_nothing(team, ana):
    token = "ghp" + "_" + "aB3dE6gH9" * 4
    ana.put("A first fact")
    ana.write("notes.md", "Fine\n")
    ana.git("add", "notes.md")
    ana.git("commit", "-m", f"Use {token} for now")
    ana.put("A later fact")
    said = ana.ox("sync").err
    assert "a GitHub token" in said and "--amend" in said and token not in said
    assert "Use [REDACTED:github-token] for now" in git(team.remote, "log", "--format=%s", "main")
    assert git(team.remote, "show", "main:notes.md") == "Fine" and ana.status()["ahead"] == 0
