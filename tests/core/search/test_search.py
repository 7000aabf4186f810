import json
import shutil
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.search import tokens, writer
from tests.support.team import Member, bare


def found(member, *query):
    return [hit["text"] for hit in member.ox("query", *query, "--json").json["local_results"]]


def put_all(member, *facts):
    member.ox("memory", "put", json.dumps([{"content": each} if isinstance(each, str) else each for each in facts]))


FINDS = {
    "The printers retried twice": ["printer retry", "PRINTER", '"printers" AND (retried OR *', "NEAR(printers) -x ^"],
    "Call getHTTPResponseCode first": ["response code", "getHTTPResponseCode", "gethttpresponsecode", "http"],
    "See src/queue/print_worker.py": ["print_worker.py", "src/queue", "printWorker"],
    "Das Café an der Straße": ["cafe", "Cafe\u0301", "STRASSE"],
    "数据库连接池最多八个": ["连接池", "库"],
    "東京のプリンターは遅い": ["プリンター", "ﾌﾟﾘﾝﾀｰ", "東京"],
}


def test_what_can_be_found(solo):
    put_all(solo, *FINDS)
    for text, queries in FINDS.items():
        for query in queries:
            assert found(solo, query)[:1] == [text], query
    assert found(solo, "zebra") == found(solo, "*") == []


@given(st.text())
def test_no_query_is_read_as_syntax(text):
    assert not any(set(word) & set('"*^():+- ') for word in tokens.of_query(text))


def test_filters(solo):
    old = {"content": "Retry in src/a/worker.py", "who": "Zoë", "timestamp": "2020-03-04T12:00:00Z"}
    put_all(solo, old, "Retry the upload")
    for flags in (["--author", "ZOË"], ["--until", "4 March 2020"], ["--files", "src/a"], ["--files", "src/**/*.py"]):
        assert found(solo, "retry", *flags) == found(solo, *flags) == [old["content"]]
    assert found(solo, "retry", "--since", "2d") == ["Retry the upload"]
    assert found(solo, "retry", "--kind", "plan") == []
    for bad in (["--kind", "plam"], ["--since", "03/04/2020"], ["-k", "0"], ["-k", "x"]):
        solo.ox("query", "retry", *bad, status=2)


def test_near_duplicates_collapse_and_differing_facts_do_not(solo):
    said = "The staging printer accepts eight connections from the kiosk"
    others = [said.replace("eight", "four"), said.replace("accepts", "never accepts")]
    put_all(solo, said, said.lower() + ".", *others)
    hits = solo.ox("query", "staging printer", "--json").json["local_results"]
    assert sorted(len(hit["duplicates"]) for hit in hits) == [0, 0, 1]


def test_this_project_comes_first_and_other_teams_never_show(team, ana):
    sibling, stranger = (Member(team.root, name, f"git@example.com:acme/{name}.git") for name in ("kiosk", "other"))
    sibling.env = stranger.env = ana.env
    sibling.ox("init", "--team", team.remote)
    stranger.ox("init", "--team", bare(team.root / "other.git"))
    ana.put("The long note that mentions the quokka only in passing")
    sibling.put("quokka")
    stranger.put("quokka marker")
    assert found(ana, "quokka") == ["The long note that mentions the quokka only in passing", "quokka"]
    assert found(stranger, "quokka") == ["quokka marker"]
    # The other team's project, cloned where this one was.
    shutil.rmtree(ana.project)
    shutil.copytree(stranger.project, ana.project)
    assert found(ana, "quokka") == ["quokka marker"]


def rows(member):
    (file,) = member.home.glob(".cache/ox/index/*team*.sqlite")
    passages = "(SELECT unit, part, id, title, text, author, time, digest FROM passages)"
    tables = ("reflects", "(SELECT passages, words FROM totals)", "stems", passages)
    with sqlite3.connect(file) as db:
        return [sorted(db.execute(f"SELECT * FROM {table}")) for table in tables]


def test_an_index_that_caught_up_equals_a_new_one(ana, ben):
    ana.put("first fact")
    ana.write("MEMORY.md", "Deploy on Tuesdays\n" + "filler words here\n" * 400 + "the wombat is last\n")
    ana.write("memory/weekly/2026-W10.md", "---\nsources: [x]\n---\n# Week\nprinting\n".encode("utf-16"))
    ana.write("memory/daily/2026-03-04.md", "goes away\n")
    ana.sync()
    ben.sync()
    assert "wombat" in found(ben, "wombat")[0] and found(ben, "printing", "--until", "2026-03-02")
    ana.write("MEMORY.md", "Deploy on Fridays\n")
    (ana.path() / "memory/daily/2026-03-04.md").unlink()
    ana.sync()
    ben.sync()
    assert found(ben, "Tuesdays away") == [] and found(ben, "deploy", "--author", "ana") == ["Deploy on Fridays"]
    caught_up = rows(ben)
    ben.ox("index", "--rebuild")
    assert rows(ben) == caught_up


def statement(sql):
    def damage(file):
        db = sqlite3.connect(file, isolation_level=None)
        db.execute(sql)
        db.close()

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b"rubbish" * 999),
        lambda file: file.write_bytes(file.read_bytes()[:12288].ljust(file.stat().st_size, b"\xff")),
        statement("PRAGMA user_version = 999"),
        statement(f"UPDATE reflects SET head = '{'1' * 40}'"),
    ],
    ids=["missing", "rubbish", "corrupt inside", "another version", "its commit is gone"],
)
def test_a_bad_index_is_built_again(solo, damage):
    solo.put("the wombat")
    assert found(solo, "wombat")
    damage(next(solo.home.glob(".cache/ox/index/*.sqlite")))
    assert found(solo, "wombat") == ["the wombat"]


@given(st.text("ab \n", max_size=40), st.integers(0, 400))
def test_passages_lose_no_text(piece, times):
    parts = list(writer.passages(piece * times))
    assert "".join(parts) == piece * times and max(map(len, parts)) <= writer.PASSAGE
