"""Typed queries, on a record type of the test's own: search knows none."""

import json

import pytest

from core.repo import store
from core.repo.pending import Write
from core.search import records
from core.search.document import Document, Source, id_keys
from core.search.records import Query
from core.workspace import workspace


def read_pots(unit, files):
    for pot in json.loads(files[unit]):
        keys = [*id_keys(pot["id"]), ("glaze", pot["glaze"]), ("name", pot["name"])]
        yield Document(id=pot["id"], kind="pot", path=unit, text=pot["name"], time=pot["time"], keys=keys)


POTS = Source("pots", r"pots/.+\.json", lambda: read_pots)


def pot(number):
    return {
        "id": f"pot-{number:05}-end{number:05}",
        "name": f"{99_999 - number} jug",
        "glaze": "red" if number % 2 else "blue",
        "time": f"2026-03-{1 + number // 1440:02}T{number // 60 % 24:02}:{number % 60:02}:00Z",
    }


def pottery(member, count):
    with member.machine():
        here = workspace.current()
        write = Write(f"pots/{count}.json", json.dumps([pot(number) for number in range(count)]).encode())
        store.save(here.open("team"), [write], "Add pots", here.author)
        return records.opened(here, POTS, "team")


def numbers(hits):
    return [int(hit.document.id[4:9]) for hit in hits]


@pytest.mark.parametrize("count", [10, 1500], ids=["rare keys", "common keys"])
def test_lists_counts_and_pages(solo, count):
    last = count - 1
    with pottery(solo, count) as searcher:
        assert numbers(records.find(searcher, Query("pot"), limit=2, offset=1)) == [last - 1, last - 2]
        assert numbers(records.find(searcher, Query("pot", {"glaze": ["red"]}), "oldest", 2)) == [1, 3]
        assert numbers(records.find(searcher, Query("pot", without={"glaze": ["red"]}), "name", 1)) == [last - 1]
        assert records.count(searcher, Query("pot", {"glaze": ["blue"]})) == count // 2
        assert records.count(searcher, Query("pot", until=pot(3)["time"], since=pot(1)["time"])) == 3
        assert records.count(searcher, Query("vase")) == 0
        assert sum(records.count_by_day(searcher, Query("pot")).values()) == count


@pytest.mark.parametrize(
    ("typed", "found"),
    [("pot-00003-end00003", [3]), (" POT-00004", [4]), ("d00005", [5]), ("005", []), ("pot-0000%", [])],
)
def test_an_id_is_found_by_either_end(solo, typed, found):
    with pottery(solo, 10) as searcher:
        assert numbers(records.by_id(searcher, "pot", typed)) == found


def test_a_page_takes_as_many_steps_among_many_records_as_among_few(team):
    def steps(count):
        taken = []
        with pottery(team.member(f"potter{count}", bound=False), count) as searcher:
            searcher.indexes[0].db.set_progress_handler(lambda: taken.append(1), 10)
            assert len(records.find(searcher, Query("pot"), limit=10)) == 10
            assert len(records.by_id(searcher, "pot", "end00042")) == 1
        return len(taken)

    assert steps(5000) < 1.5 * steps(100)
