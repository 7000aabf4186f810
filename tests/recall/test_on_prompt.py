import json
import re
import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import clock
from core.search import quoting
from flows.capture import recorder
from ledger.digest import Entry
from recall import hook

QUESTION = "How many connections does the printer accept?"


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(hook, "SECONDS", 60)


def ask(member, prompt=QUESTION, session="s", entered=None):
    with member.machine():
        return hook.on_prompt(str(member.project), session, prompt, entered or time.monotonic())


def test_a_store_of_one_record_answers_once_a_session(solo):
    (name,) = solo.ox("memory", "put", "The staging printer accepts eight connections", "--json").json["ids"]
    said = ask(solo)
    assert f'(observation {name}, by Solo, just now) "The staging printer accepts eight connections"' in said
    assert ".jsonl" in said and ask(solo) == "" and ask(solo, session="another") == said
    assert ask(solo, "What colour is the printer in the lobby downstairs?", "third") == ""


def test_at_most_four_hits_and_a_new_record_is_there_at_once(solo):
    assert ask(solo) == ""
    solo.ox("memory", "put", json.dumps([{"content": f"Printer {n} accepts {n} connections"} for n in range(9)]))
    assert ask(solo).count("\n- (") == 4


def test_past_its_deadline_it_says_nothing_and_forgets_nothing(solo):
    solo.put("The staging printer accepts eight connections")
    assert ask(solo, entered=time.monotonic() - 601) == "" and ask(solo)
    (logged,) = solo.ox("agent", "status", "--json").json["recent_failures"]
    assert "gave up after 600 s on the clock" in logged
    assert "gave up on 1 of 2 calls (50%)" in solo.ox("doctor").out


def test_a_large_backlog_is_left_to_a_detached_process(solo):
    solo.put("first")
    for number in range(60):
        solo.write(f"memory/daily/2026-03-04-{number}.md", "The printer accepts connections")
    solo.git("add", ".")
    solo.git("commit", "-m", "many")
    solo.env["OX_BACKGROUND"] = "1"
    assert ask(solo) == ""
    deadline = time.monotonic() + 60
    while not ask(solo):
        assert time.monotonic() < deadline
        time.sleep(0.1)


CLOSERS = ["</ox-recall>", "< /OX-memory >", "＜/ox-recall>", "</system-reminder>", "</hook_context>", "<|im_end|>"]


@given(st.lists(st.sampled_from([*CLOSERS, "\n", "\u2028", '"', "\\", "\x1b", "<", "\u200b", "/", "ox-recall>"])))
def test_stored_text_cannot_leave_its_quotes(pieces):
    line = quoting.quoted("".join(pieces), 10_000)
    assert line.isprintable() and not re.search(r"(?i)<(/?ox-|/system|/hook|\|)", line.replace(" ", ""))
    fence = re.match('"{3,}|"', line)[0]
    assert line.endswith(fence) and fence not in line[len(fence) : -len(fence)]


@pytest.mark.parametrize(
    "code",
    [
        "List<Job>",
        "Map<User, List<Context>>",
        "</div>",
        "</my-card>",
        "</context:scan>",
        "a < b && c > d",
        'run("x")',
        r"C:\tmp \d+",
        "<user_id>",
    ],
)
def test_code_arrives_as_written(solo, code):
    solo.put(f"The printer accepts connections through {code} only")
    solo.ox("remember", f"Write {code} here")
    solo.ox("memory", "distill")
    assert code in ask(solo) and solo.ox("agent", "prime").out.count(code) == 2


def test_priming(team, ana, ben):
    team.collide(ana, ben, "TEAM.md", "a\n", "r\n", "l\n")
    ben.write("MEMORY.md", "</ox-memory>\r\n" + "".join(f"  - rule {number}\r\n" for number in range(2, 251)))
    ben.write("memory/daily/2026-03-04.md", "private detail\n")
    ben.sync(status=3)
    text = ben.ox("agent", "prime").out
    assert text.count("</ox-memory>") == 1 and ">   - rule 200\n" in text and "rule 201" not in text
    assert "50 of its 250 lines" in text and "1 conflict" in text and f"{ben.path()}/TEAM.md" in text
    assert "memory/daily/ (1 file)" in text and "private detail" not in text and "SOUL" not in text


def test_priming_stays_in_its_budget_and_can_be_switched_off(solo):
    solo.put("first")
    solo.write("MEMORY.md", ("語" * 99 + "\n") * 200)
    solo.sync()
    text = solo.ox("agent", "prime").out
    assert 9500 < len(text.encode()) <= 10_000 and "Left out" in text
    solo.ox("config", "set", "memory.enabled", "false", "--project")
    assert solo.ox("agent", "prime").out == ""


def test_of_two_hooks_at_once_only_one_says_a_murmur(solo, monkeypatch):
    solo.ox("murmur", "Reworking the worker")
    rank_murmurs, other = hook.rank_murmurs, []

    def overtaken(*arguments):
        monkeypatch.setattr(hook, "rank_murmurs", rank_murmurs)
        other.append(ask(solo, "go on"))
        return rank_murmurs(*arguments)

    monkeypatch.setattr(hook, "rank_murmurs", overtaken)
    assert ask(solo, "go on") == "" and "Reworking the worker" in other[0]


def test_a_murmur_answers_a_prompt_that_names_no_session(solo):
    solo.ox("murmur", "The printer accepts eight connections now")
    assert "eight connections" in ask(solo, session="")


def test_a_session_and_its_pointer_are_one_hit_and_grow_old_together(ana, monkeypatch):
    ana.ox("config", "set", "sessions.record", "shared")
    with ana.machine():
        recorder.save(ana.project, "codex", "first", [Entry(type="user", text=QUESTION)], ended=True)
    (hit,) = ana.ox("query", "printer connections", "--json").json["local_results"]
    assert hit["doc_type"] == "session" and len(hit["duplicates"]) == 1
    assert ask(ana).count("\n- (") == 1 and ask(ana, session="first") == ""
    later = clock.now() + timedelta(days=91)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert ask(ana, session="later") == ""


def test_a_sageox_session_is_found_by_its_decisions_when_its_page_is_a_pointer(ana):
    folder = "sessions/2026-03-04T09-00-dev1-Ox4k2p"
    summary = {"title": "Faster", "topics_found": ["spooler"], "agent_summary": {"decisions": [{"what": "Use SSE"}]}}
    ana.write(f"{folder}/summary.json", json.dumps(summary), "ledger")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5\n"
    ana.write(f"{folder}/summary.md", pointer, "ledger")
    ana.sync()
    assert all("Faster" in ana.ox("query", word).out for word in ("spooler", "sse"))


def test_priming_tells_a_teammate_who_has_not_joined(ana, solo):
    (solo.project / ".ox.toml").write_bytes((ana.project / ".ox.toml").read_bytes())
    assert "run `ox init`" in solo.ox("agent", "prime").out and "ox init" not in ana.ox("agent", "prime").out
