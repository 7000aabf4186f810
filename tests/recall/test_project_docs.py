"""Decision records and rules files, read where they lie."""

import json
import shlex

import pytest

from recall import hook
from tests.support.team import git
from tests.support.told import found

DECISION = "# {}\n\nDate: 2019-03-04\n\n## Status\n\n{}\n\n## Context\n\nWe must choose.\n\n## Decision\n\n{}\n"
RULES = "# Studio\n\n## Never\n\n- Fire the kiln unattended\n\n## Glazes\n\nSieve each glaze twice.\n"
CURSOR = "---\ndescription: Kiln code\nglobs: *.py, kiln/**\nalwaysApply: false\n---\nKeep heat in Celsius.\n"
CLAUDE = '---\npaths:\n  - "**/*.{py,pyi}"\n---\nName each cone by its number.\n'


@pytest.fixture(autouse=True)
def patient_hooks(monkeypatch):
    monkeypatch.setattr(hook, "SECONDS", 60)


def commit(member, files, folder=None):
    folder = folder or member.project
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Docs")


def told(member, agent="claude", session="", **fields):
    """At a prompt, or else when it reads the file `path`."""
    events = {"gemini": ("BeforeAgent", "AfterTool"), "cursor": ("", "postToolUse")}
    at_prompt, at_tool = events.get(agent, ("UserPromptSubmit", "PostToolUse"))
    call = {"cwd": str(member.project), "workspace_roots": [str(member.project)], "session_id": session, **fields}
    call["tool_input"] = {"file_path": str(member.project / fields.get("path", ""))}
    event = at_prompt if "prompt" in fields else at_tool
    ran = member.ox("agent", "hook", event, "--agent", agent, stdin=json.dumps(call))
    assert ran.err == ""
    return ran.out


@pytest.mark.parametrize("status", ["Superseded by [2. Electric](0002-electric.md)", "superseded by ADR-0002"])
def test_init_finds_decisions_and_a_superseded_one_ranks_below_its_successor(team, solo, status):
    old, new = "docs/adr/0001-gas.md", "docs/adr/0002-electric.md"
    commit(solo, {old: DECISION.format("1. Gas kilns", status, "Fire kilns with gas, as gas kilns are cheap.")})
    assert found(solo, "gas kilns")[old]["note"] == "superseded"
    later = DECISION.format("2. Electric kilns", "Accepted", "Use mains power from now on.")
    commit(solo, {new: later, "docs/adr/README.md": "# Kilns\n\nAn index\n", "AGENTS.md": RULES})
    said = solo.ox("init", "--team", team.remote).out
    assert "Found 2 decision records and 1 rules file" in said
    [example] = [line for line in said.splitlines() if "ox query" in line]
    assert "mains power" in solo.ox(*shlex.split(example)[1:3]).out

    hits = found(solo, "gas kilns", "--kind", "decision")
    assert list(hits) == [new, old] and hits[old]["note"] == f"superseded by {new}"
    assert (hits[new]["title"], hits[new]["created_at"][:10]) == ("2. Electric kilns > Decision", "2019-03-04")
    assert hits[new]["file_path"] == str(solo.project / new)
    solo.sync()
    assert "kiln" not in git(team.remote, "log", "--all", "-p").lower()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_checked_out_commit_counts(solo, encoding):
    prompt = "Sieve the glaze"
    commit(solo, {"AGENTS.md": RULES.replace("\n", "\r\n").encode(encoding)})
    assert "Studio > Glazes: Sieve each glaze twice" in told(solo, prompt=prompt)
    git(solo.project, "switch", "-c", "work")
    (solo.project / "AGENTS.md").write_text(RULES.replace("twice", "once"))
    assert "twice" in told(solo, prompt=prompt)
    commit(solo, {})
    assert "once" in told(solo, prompt=prompt)
    other = solo.home / "other"
    git(solo.project, "worktree", "add", "--detach", other, "main")
    assert "twice" in solo.ox("query", "sieve", cwd=other).out
    git(solo.project, "rm", "AGENTS.md")
    commit(solo, {})
    assert told(solo, prompt=prompt) == ""


@pytest.mark.parametrize(
    ("agent", "expected"),
    [("claude", ["Celsius", "bricks"]), ("cursor", ["cone"]), ("gemini", ["Celsius", "cone", "bricks"])],
)
def test_a_rule_for_a_file_reaches_the_agents_that_do_not_load_it(solo, agent, expected):
    commit(
        solo, {".cursor/rules/kiln.mdc": CURSOR, ".claude/rules/a.md": CLAUDE, "src/AGENTS.md": "Count the bricks.\n"}
    )
    said = told(solo, agent, path="src/heat.py")
    assert [word for word in ("Celsius", "cone", "bricks") if word in said] == expected
    assert told(solo, agent, path="notes.txt") == ""


def test_more_rules_than_fit_come_with_the_next_file(solo):
    commit(solo, {f".cursor/rules/{number}.mdc": CURSOR.replace("Celsius", f"unit{number}") for number in range(6)})
    said = told(solo, session="one", path="a.py") + told(solo, session="one", path="b.py")
    assert [said.count(f"unit{number}") for number in range(6)] == [1] * 6


@pytest.mark.parametrize("how", ["include", "link", "copy"])
def test_an_agent_is_not_sent_what_its_own_file_brings(solo, how):
    if how == "link":
        (solo.project / "CLAUDE.md").symlink_to("AGENTS.md")
    own = {"include": {"CLAUDE.md": "@AGENTS.md\n"}, "copy": {"CLAUDE.md": RULES.replace("Studio", "For Claude")}}
    commit(solo, {"AGENTS.md": RULES, **own.get(how, {})})
    assert told(solo, prompt="Sieve the glaze") == ""
    assert "twice" in told(solo, "gemini", prompt="Sieve the glaze")


def test_a_setting_adds_and_removes_paths(solo):
    commit(solo, {"AGENTS.md": RULES, "guides/glaze.md": "# Glaze\n\nSieve it.\n", "vendor/x/AGENTS.md": "Sieve.\n"})
    assert list(found(solo, "sieve")) == ["AGENTS.md#glazes"]
    solo.ox("config", "set", "docs.paths", "guides, !AGENTS.md", "--project")
    assert list(found(solo, "sieve")) == ["guides/glaze.md#glaze"]


@pytest.mark.parametrize(
    "rule",
    [
        "You must never:\n\n- Eat here\n- Fire the kiln unattended",
        "Never run any of these:\n\n```\nls\nfire kiln --unattended\n```",
        "| Never | Why |\n|-|-|\n| Eat here | Dust |\n| Fire the kiln unattended | Heat |",
        "Never do the following. We mean it.\n\nAsk if in doubt.\n\n- Fire the kiln unattended",
        "- Never\n  - Eat here\n  - Fire the kiln unattended",
    ],
)
def test_an_excerpt_keeps_what_its_rule_stands_under(solo, rule):
    commit(solo, {"AGENTS.md": f"# Studio\n\n{'Welcome to our little studio. ' * 15}\n\n{rule}\n"})
    excerpt = solo.ox("query", "kiln unattended").out.partition("\n")[0].lower()
    assert excerpt.count("welcome") <= 1 and excerpt.index("never") < excerpt.index("unattended")


def test_an_option_comes_with_what_was_decided(solo):
    record = "# Heat\n\n## Considered Options\n\n* Burn bottled propane\n\n## Decision Outcome\n\nMains power.\n"
    commit(solo, {"docs/decisions/0001-heat.md": record})
    assert "decided: Mains power." in told(solo, prompt="Order bottled propane")


def test_a_glob_may_name_every_file_and_leave_some_out(solo):
    commit(solo, {".cursor/rules/kiln.mdc": CURSOR.replace("*.py, kiln/**", "**/*, !tests/**")})
    assert "Celsius" in told(solo, path="a.txt") and told(solo, path="tests/a.py") == ""


def test_an_imported_copy_does_not_come_beside_its_file(solo):
    commit(solo, {".cursor/rules/kiln.mdc": CURSOR})
    solo.ox("memory", "import", ".cursor/rules")
    assert told(solo, path="a.py").count("Celsius") == 1 and told(solo, "cursor", path="a.py") == ""
