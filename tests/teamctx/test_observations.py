import json
import re
import subprocess
import sys
import time
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamctx import observations
from teamctx.observations import Fact
from tests.support.team import ROOT

PATH = "memory/.observations/2026-03-04/name.jsonl"
WHEN = "2026-03-04T09:15:00Z"


def test_a_new_file_follows_the_format():
    facts = [Fact(text="one"), Fact(text="two", who="Ben", time=WHEN, category="ship")]
    path, data, ids = observations.new_file(facts, who="Ana", project="lantern")
    header, first, second = map(json.loads, data.splitlines())
    now = header["_meta"]["recorded_at"]
    name = re.fullmatch(rf"memory/\.observations/{now[:10]}/(.{{14}}7.{{21}})\.jsonl", path)[1]
    assert observations.is_observation(path) and not observations.is_observation("memory/daily/a.jsonl")
    assert ids == [f"{name}.2", f"{name}.3"]
    assert header == {"_meta": {"schema_version": "2", "source_type": "observation", "recorded_at": now}}
    shared = {"source_type": "observation", "project": "lantern"}
    assert first == {"headline": "one", "timestamp": now, "who": "Ana", **shared}
    assert second == {"headline": "two", "timestamp": WHEN, "who": "Ben", "category": "ship", **shared}


@given(st.lists(st.text().map("a\u2028{}".format), min_size=1, max_size=4))
def test_what_is_written_reads_back(texts):
    path, data, ids = observations.new_file([Fact(text=text) for text in texts], who="Ana", project="p")
    found, problems = observations.parse(path, data)
    assert [(each.id, each.text) for each in found] == list(zip(ids, texts, strict=True))
    assert not problems and len(data.decode().splitlines()) == len(texts) + 1


def test_schema_one_with_damage():
    lines = ['\ufeff{"schema_version":"1","recorded_at":"2026-03-04T09:15:00.123456789Z"}', "", "{cut", "[]"]
    lines += ['{"content":7}', '{"content":"kept \\ud800","who":3}']
    [found], problems = observations.parse(PATH, "\r\n".join(lines).encode())
    assert (found.id, found.text, found.time, found.who, found.path) == ("name.6", "kept ?", WHEN, "", PATH)
    assert [re.search(r"line (\d)", problem)[1] for problem in problems] == ["3", "4", "5"]


@given(st.binary())
def test_any_bytes_can_be_read(data):
    observations.parse(PATH, data)
    assert observations.rekey(data, ["old"], "new") == data


def test_rekey_changes_only_the_project():
    data = b'{"headline":"old","project":"%s","extra":[1]}\r\n{cut\n{"headline": "b", "project": "other"}\n'
    assert observations.rekey(data % b"old", {"old"}, "new") == data % b"new"


@pytest.mark.parametrize(
    ("text", "start"),
    [("two\n  lines\x1b", "two lines"), ("a" + "é" * 40, "a" + "é" * 24), ("a" * 60, "a" * 50)],
)
def test_commit_subject(text, start):
    assert observations.subject(text) == f"observation: {start}"


def test_reading_needs_no_library():
    code = "import sys, teamctx.observations; assert not {'pygit2', 'uuid6'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_files_name_is_a_uuid7_of_this_moment():
    before = time.time_ns() // 10**6
    names = [observations.new_file([observations.Fact(text="x")], who="", project="")[2][0][:-2] for _ in range(50)]
    for each in map(uuid.UUID, names):
        assert each.version == 7 and before <= each.int >> 80 <= time.time_ns() // 10**6 and str(each) in names
    assert len(set(names)) == 50 and names == sorted(names)
