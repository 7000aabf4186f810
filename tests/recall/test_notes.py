"""Which notes arrive at a prompt, a file and a failure, through the hook as an agent calls it."""

import json
import time

import pytest

from recall import hook
from tests.cli.commands.test_memory import remember
from tests.support.team import git

WEBHOOKS = "Payment webhooks can arrive twice, so every handler needs an idempotency key."
ORDER = "Add a handler for the refund webhook from the payment provider"
CHAT = "My weekend was long and wet, and the car would not start on the way home from the coast. " * 8
NOISE = "".join(f"tests/test_{number}.py::test_case PASSED\n" for number in range(299))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(hook, "SECONDS", 60)


def told(member, event, env=None, **fields):
    call = json.dumps({"session_id": "one", "cwd": str(member.project), **fields})
    ran = member.ox("agent", "hook", event, stdin=call, env=env)
    assert ran.err == ""
    return ran.out and ran.json["hookSpecificOutput"]["additionalContext"]


def prompt(member, text, **fields):
    return told(member, "UserPromptSubmit", prompt=text, **fields)


def read(member, path, **fields):
    return told(member, "PostToolUse", tool_name="Read", tool_input={"file_path": str(member.project / path)}, **fields)


def fail(member, output, **fields):
    return told(member, "PostToolUseFailure", tool_input={"command": "make"}, error=f"Exit code 2\n{output}", **fields)


def put(member, *texts):
    member.ox("memory", "put", json.dumps([{"content": text} for text in texts]))


@pytest.mark.parametrize(
    ("note", "asked"),
    [
        (WEBHOOKS, ORDER),
        (WEBHOOKS, f"{CHAT}{ORDER}. Thanks!"),
        (WEBHOOKS, f"{CHAT}\n\n{ORDER}"),
        (
            WEBHOOKS,
            f"Refunds are booked twice\n\n## Steps\n1. The payment webhook fires.\n2. Its handler runs.\n{NOISE}",
        ),
        ("Повторные вебхуки платежей исправили ключом идемпотентности", "Исправь повторные вебхуки возвратов"),
        ("Die Migration der Bestellungen sperrt die ganze Tabelle", "Schreib eine Migration für die Bestellungen"),
        ("支付回调可能重复到达，必须使用幂等键", "修复支付回调的重复问题"),
    ],
    ids=["order", "after chat", "below chat", "ticket", "Russian", "German", "Chinese"],
)
def test_any_prompt_brings_its_note(solo, note, asked):
    put(solo, note, "The kiln cools overnight", "Die Rechnung ist für die Kunden nicht sichtbar")
    said = prompt(solo, asked)
    assert note in said and said.count("\n- (") == 1


@pytest.mark.parametrize("asked", ["ok go ahead", "run the tests again", CHAT, "Was ist mit der Kantine?", ""])
def test_small_talk_brings_nothing(solo, asked):
    put(solo, WEBHOOKS, "Run the tests before you push", "Was mit der Rechnung ist, weiß Ana")
    assert prompt(solo, asked) == ""


@pytest.mark.parametrize("asked", ["ボタンの色を変えてください", "आज मौसम बहुत अच्छा है"])
def test_shared_grammar_brings_nothing(solo, asked):
    put(solo, "決済APIのリトライには必ず冪等キーを付けてください", "भुगतान सेवा रात में बंद रहती है")
    assert prompt(solo, asked) == ""
    assert "冪等" in prompt(solo, "決済のリトライを追加してください")


@pytest.mark.parametrize("path", ["app/[id]/page.tsx", "app/(shop)/cart.tsx", "docs/設計.md", "docs/Release Notes.md"])
def test_a_path_that_is_no_single_word_brings_its_note(solo, path):
    put(solo, f"Mind {path} when you deploy", f"Not old/{path} though")
    (solo.project / path).parent.mkdir(parents=True)
    (solo.project / path).write_text("x")
    said = read(solo, path)
    assert "when you deploy" in said and said.count("\n- (") == 1
    assert told(solo, "PostToolUse", session_id="2", tool_input={"command": f"cat '{path}'"}) == said


@pytest.mark.parametrize(
    "call",
    [
        {"command": "cd src && cat worker.py"},
        {"command": "pytest src/worker.py::test_a"},
        {"command": "bash -lc 'head src/worker.py'"},
        {"command": "cat worker.py", "dir_path": "src"},
        {"command": "cat worker.py", "workdir": "src"},
    ],
)
def test_a_file_read_through_the_shell_brings_its_note(solo, call):
    (solo.project / "src").mkdir()
    (solo.project / "src/worker.py").write_text("x")
    put(solo, "src/worker.py retries twice")
    assert "retries twice" in told(solo, "PostToolUse", tool_input=call)


@pytest.mark.parametrize("place", [".claude/worktrees/one", "../sibling"])
def test_a_file_in_another_worktree_brings_its_note(solo, place):
    (solo.project / "total.py").write_text("x")
    git(solo.project, "add", "total.py")
    git(solo.project, "commit", "-m", "Add totals")
    git(solo.project, "worktree", "add", "--detach", place)
    remember(solo, "Totals exclude VAT", "--cite", "total.py")
    assert "exclude VAT" in read(solo, f"{place}/total.py")


def test_a_sessions_own_note_comes_after_a_compaction(solo):
    solo.ox("memory", "put", WEBHOOKS, env={"CLAUDE_CODE_SESSION_ID": "one"})
    assert prompt(solo, ORDER) == ""
    told(solo, "SessionStart", source="compact")
    assert WEBHOOKS in prompt(solo, ORDER)


def test_a_word_in_capitals_is_no_error_code(solo):
    put(solo, "The audit log is enabled only for paying customers")
    assert fail(solo, "error: FEATURE_X must be ENABLED") == ""


def test_a_file_brings_the_notes_that_cite_cover_or_name_it(solo):
    (solo.project / "src/pay").mkdir(parents=True)
    (solo.project / "src/pay/card.py").write_text("x")
    remember(solo, "Cited", "--cite", "src/pay/card.py")
    solo.ox("memory", "edit", remember(solo, "By glob"), "--files", "src/**/*.py")
    put(solo, "Named in `pay/card.py:12`.", "卡号在card.py里", "Another one is lib/card.py", "And discard.py too")
    said = read(solo, "src/pay/card.py")
    assert said.count("\n- (") == 4 and all(each in said for each in ("Cited", "By glob", "Named in", "卡号"))
    assert read(solo, "src/pay/card.py") == read(solo, "README.md") == read(solo, "../card.py", session_id="2") == ""
    shell = {"tool_name": "Bash", "tool_input": {"command": "sed -n '1,9p' src/pay/card.py | head"}}
    assert told(solo, "PostToolUse", session_id="3", **shell) == said


@pytest.mark.parametrize("count", [8, 260])
def test_a_files_notes_are_ranked_by_the_sessions_prompt(solo, count):
    put(solo, "In card.py the refund path is untested", *(f"In card.py, field {n} is padded" for n in range(count)))
    solo.ox("index")
    assert "refund" not in read(solo, "card.py", session_id="no prompt")
    assert prompt(solo, "Customers want a refund") == prompt(solo, "ok go ahead") == ""
    assert "refund" in read(solo, "card.py").split("\n")[2]
    assert "refund" in read(solo, "card.py", agent_id="child").split("\n")[2]


def test_another_projects_file_of_the_same_name_brings_nothing(ana):
    other = json.dumps({"headline": "In card.py nothing works", "project": "example.com/acme/other"})
    ana.write("memory/.observations/2026-03-04/a.jsonl", other)
    ana.sync()
    assert read(ana, "card.py") == ""


@pytest.mark.parametrize(
    ("note", "output"),
    [
        ("If connection slots are reserved, restart pgbouncer", NOISE + "FATAL: connection slots are reserved"),
        ("If connection slots are reserved, restart pgbouncer", "E: cannot get connection slots\n" + NOISE * 3),
        ("TS2589 goes away with an explicit type", "src/a.ts(3,1): error TS2589: Instantiation is excessively deep"),
        ("EPERM means that the antivirus holds the folder", "Error: EPERM: operation not permitted, unlink 'x'"),
        ("A stale lockfile checksum needs `make relock`", "\x1b[31mbuild.rs:7: panic: stale lockfile checksum\x1b[0m"),
    ],
    ids=["last of 300", "first of 900", "a code", "a short code", "colours"],
)
def test_a_failure_brings_the_note_about_its_error(solo, note, output):
    put(solo, note, WEBHOOKS)
    assert told(solo, "PostToolUse", tool_input={"command": "make"}, tool_response={"stdout": output}) == ""
    assert fail(solo, NOISE + "Error: no space left on device") == fail(solo, output, is_interrupt=True) == ""
    said = fail(solo, output)
    assert note in said and said.count("\n- (") == 1 and fail(solo, output) == ""


def test_a_note_comes_again_only_after_a_compaction(solo):
    put(solo, WEBHOOKS)
    solo.ox("murmur", "Reworking the kiln")
    assert "ox memory put" in told(solo, "SessionStart", source="startup") and WEBHOOKS in prompt(solo, ORDER)
    assert told(solo, "SessionStart", source="resume") == prompt(solo, ORDER) == ""
    assert "ox memory put" in told(solo, "SessionStart", source="compact")
    again = prompt(solo, ORDER)
    assert WEBHOOKS in again and "kiln" not in again


def test_a_subagent_is_primed_and_keeps_a_list_of_its_own(solo):
    remember(solo, "Kilns cool overnight")
    put(solo, "In card.py the refund path is untested")
    solo.ox("murmur", "Reworking the worker")
    assert "Kilns cool" in told(solo, "SubagentStart", agent_id="child")
    for who in ({"agent_id": "child"}, {"agent_id": "sibling"}, {}):
        said = read(solo, "card.py", **who)
        assert "refund path" in said and "Reworking" in said and read(solo, "card.py", **who) == ""


def test_the_budget_leaves_room_for_prompts_and_says_when_it_is_spent(solo):
    put(solo, WEBHOOKS, *(f"About part{number}.py: {'long ' * 900}" for number in range(6)))
    solo.ox("config", "set", "recall.session_bytes", "9000")
    said = [read(solo, f"part{number}.py") for number in range(6)]
    assert [len(each.encode()) > 2000 for each in said] == [True] * 2 + [False] * 4
    assert max(len(each.encode()) for each in said) <= 3000 and "had its share" in said[2] and not any(said[3:])
    assert WEBHOOKS in prompt(solo, ORDER)
    told(solo, "PreCompact")
    assert "part2.py" in read(solo, "part2.py")


@pytest.mark.parametrize("moment", ["start", "prompt", "file", "failure"])
def test_a_setting_switches_off_one_moment(solo, moment):
    put(solo, f"{WEBHOOKS} See card.py.")
    solo.ox("config", "set", f"recall.on_{moment}", "false")
    said = {
        "start": told(solo, "SessionStart"),
        "prompt": prompt(solo, ORDER, session_id="1"),
        "file": read(solo, "card.py", session_id="2"),
        "failure": fail(solo, "Error: payment webhook handler", session_id="3"),
    }
    assert [name for name, text in said.items() if not text] == [moment]


def test_explain_gives_each_notes_reason_and_changes_nothing(solo):
    put(solo, WEBHOOKS, "The payment page is blue, says card.py")
    solo.ox("memory", "retire", remember(solo, "A payment webhook needs no handler"))

    def reasons(*arguments, stdin=""):
        notes = solo.ox("agent", "explain", *arguments, "--json", stdin=stdin).json["notes"]
        return {each["title"].split()[2]: (each["offered"], each["reason"]) for each in notes}

    found = reasons(ORDER, "--session", "one")
    assert found["can"][0] and "the bar is" in found["can"][1]
    assert found["webhook"] == (False, "it is retired") and "too few" in found["page"][1]
    assert reasons("--files", "card.py") == {"page": (True, "it names the file card.py")}
    assert reasons("--failure", "-", stdin="Error: payment webhook handler")["can"][0]
    assert prompt(solo, ORDER) in solo.ox("agent", "explain", ORDER).out
    assert reasons(ORDER, "--session", "one")["can"] == (False, "the session has been shown it")
    solo.ox("agent", "explain", status=2)


def test_waiting_is_not_work(solo, monkeypatch):
    put(solo, WEBHOOKS)
    prompt(solo, "warm up")
    monkeypatch.setattr(hook, "SECONDS", 0.5)
    monkeypatch.setattr(hook, "rank_murmurs", lambda *_: time.sleep(1) or [])
    assert WEBHOOKS in prompt(solo, ORDER)


def test_a_slow_check_of_citations_costs_no_hit(solo, monkeypatch):
    def spin(*_):
        while True:
            pass

    (solo.project / "card.py").write_text("x")
    remember(solo, WEBHOOKS, "--cite", "card.py")
    (solo.project / "card.py").write_text("y")
    assert "needs check: card.py has changed" in prompt(solo, ORDER, session_id="0")
    monkeypatch.setattr(hook, "SECONDS", 0.5)
    monkeypatch.setattr("teamctx.memories.citations.ProjectTree.doubts", spin)
    said = prompt(solo, ORDER)
    assert WEBHOOKS in said and "cited code not checked" in said


def test_no_word_of_a_prompt_is_kept_that_the_store_lacks(solo):
    put(solo, WEBHOOKS)
    prompt(solo, f"{ORDER}, with the password tamarindquince")
    assert not any(b"tamarind" in each.read_bytes() for each in solo.home.rglob("*") if each.is_file())


def test_sageoxs_leftover_hooks_prime_once_and_make_no_noise(solo):
    sageox = {"AGENT_ENV": "claude-code"}
    assert told(solo, "SessionStart", env=sageox) and told(solo, "SessionStart") == ""
    assert told(solo, "PreCompact", env=sageox) == told(solo, "Unknown", env=sageox) == ""
    call = json.dumps({"session_id": "one"})
    assert [bool(solo.ox("agent", "prime", "--idempotent", stdin=call).out) for _ in range(2)] == [True, False]
