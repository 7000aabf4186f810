"""Related records, --replaces, and taking a replacement back."""

import random
import sqlite3
from contextlib import closing

import pytest

from core.search import index, standing
from core.search.standing import Effect
from core.workspace import cache
from tests.support.told import AGENT, anywhere, at_a_prompt, found, inbox, share

OLD, NEW = "The staging printer accepts eight connections", "Staging printer connections are capped at four now"
WORDS = "staging printer connections"


def write(member, kind, text, *flags, **options):
    if kind == "document":
        (member.project / "printer.md").write_text(text)
        return member.ox("import", "printer.md", "--json").json["id"]
    answer = member.ox(
        *(("memory", "put") if kind == "observation" else ("remember",)), text, "--json", *flags, **options
    ).json
    return answer.get("id") or answer["ids"][0]


@pytest.mark.parametrize("kind", ["observation", "memory", "document"])
def test_a_write_names_what_is_near_and_the_line_that_it_gives_replaces_that(solo, kind):
    old = write(solo, kind, OLD)
    assert solo.ox("memory", "put", "Invoices go out on Mondays").out == "Recorded 1 observation\n"
    assert solo.ox("remember", "Lunch is at noon", "--json").json["related"] == []
    *_, listed, hint = solo.ox("memory", "put", NEW).out.splitlines()
    assert OLD in listed
    solo.ox(*hint.partition(": ox ")[2].replace("ID", listed.split()[0]).split())
    assert old not in found(solo, WORDS)


@pytest.mark.parametrize("trouble", ["locked", "corrupt", "far behind"])
def test_a_write_neither_waits_for_the_index_nor_fails_with_it(solo, trouble):
    solo.put("Something to index")
    with solo.machine():
        path = index.location(cache.of_folder(str(solo.project)).repos[0])
    holder = sqlite3.connect(path, isolation_level=None)
    if trouble == "locked":
        holder.execute("BEGIN IMMEDIATE")
    elif trouble == "corrupt":
        holder.close()
        with open(path, "wb") as file:
            file.write(b"junk" * 2000)
    else:
        solo.ox("memory", "put", stdin="\n".join(f'{{"content": "Filler {n} {"x" * 9000}"}}' for n in range(300)))
    old = solo.put(OLD)
    assert [each["id"] for each in solo.ox("memory", "put", NEW, "--json").json["related"]] == [old]
    solo.ox("memory", "put", "The staging printer is gone", "--replaces", old)
    holder.close()


def test_remembering_leaves_a_large_backlog_of_memories_unindexed(solo, tmp_path):
    (tmp_path / "notes.md").write_text("".join(f"- Shop {number} has a till\n" for number in range(300)))
    solo.ox("memory", "import", tmp_path / "notes.md")
    with solo.machine():
        team = cache.of_folder(str(solo.project)).repos[0]
        index.delete(team)
        path = index.location(team)
    solo.ox("remember", "Lunch is at noon", env={"OX_BACKGROUND": "0"})
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM passages").fetchone() == (0,)


@pytest.mark.parametrize("successor", ["observation", "memory"])
@pytest.mark.parametrize("kind", ["observation", "memory", "document"])
def test_a_replaced_fact_leaves_every_clone_until_it_is_restored(ana, ben, kind, successor):
    old = write(ana, kind, OLD)
    ana.ox("memory", "distill")
    new = write(ana, successor, NEW, "--replaces", old)
    share(ana, ben)
    assert OLD not in anywhere(ben, WORDS) and NEW in at_a_prompt(ben, WORDS)
    with_old = found(ben, WORDS, "--include-superseded")
    assert with_old[old]["superseded_by"] == new and list(with_old).index(new) < list(with_old).index(old)
    if kind == "observation":
        ben.ox("memory", "distill")
        assert OLD not in ben.read("MEMORY.md")
    assert ben.ox("memory", "restore", old, "--json").json["changed"]
    share(ben, ana)
    assert old in found(ana, WORDS)


def test_an_observation_that_was_said_twice_is_replaced_whole(solo):
    first, _ = solo.put(OLD), solo.put(OLD.lower() + ".")
    new = write(solo, "observation", NEW, "--replaces", first)
    assert list(found(solo, WORDS)) == [new]


@pytest.mark.parametrize(
    ("flags", "command", "why"),
    [
        (("--scope", "team"), ("memory", "put"), "own project"),
        ((), ("memory", "put"), "pinned"),
        ((), ("remember", "--scope", "personal"), "personal memory cannot"),
    ],
)
def test_what_may_not_be_replaced_stops_the_write(solo, flags, command, why):
    old = write(solo, "memory", OLD, *flags)
    solo.ox("memory", "pin", old)
    assert why in solo.ox(*command, NEW, "--replaces", old, env=AGENT, status=2).err
    assert "no observation, memory or document" in solo.ox(*command, NEW, "--replaces", "ffff0000", status=2).err
    assert list(found(solo, WORDS)) == [old]


def test_a_changed_document_replaces_its_earlier_version_in_that_project_only(team, ana):
    other = ana.home / "other"
    other.mkdir()
    ana.ox("init", "--team", team.remote, cwd=other)
    (other / "printer.md").write_text(OLD)
    write(ana, "document", OLD)
    theirs = ana.ox("import", "printer.md", "--json", cwd=other).json["id"]
    for text in (NEW, OLD, NEW):
        latest = write(ana, "document", text)
        hits = found(ana, WORDS).values()
        assert {name for hit in hits for name in (hit["id"], *hit["duplicates"])} == {latest, theirs}


@pytest.mark.parametrize("kind", ["observation", "memory"])
def test_the_agent_sees_which_of_two_is_newer(solo, kind):
    old, new = (write(solo, kind, text) for text in (OLD, NEW))
    answers = [at_a_prompt(solo, WORDS).replace("\\n", "\n")]
    answers += [solo.ox("agent", "prime").out] if kind == "memory" else []
    for answer in answers:
        [line] = [each for each in answer.splitlines() if OLD in each]
        assert f"older than {new[28:]}" in line and f"newer than {old[28:]}" in answer


@pytest.mark.parametrize("how", ["settle", "replace"])
def test_two_opposite_decisions_open_the_dispute_again(ana, ben, how):
    eight, four = (ana.put(f"The staging printer accepts {number} connections") for number in (8, 4))
    share(ana, ben)
    for member, right, wrong in ((ana, eight, four), (ben, four, eight)):
        member.ox("memory", *(("settle", right) if how == "settle" else ("replace", wrong, "--by", right)))
        assert list(found(member, WORDS)) == [right]
    share(ana, ben)
    assert set(found(ana, WORDS)) == {eight, four} and inbox(ben) == [("dispute", eight)]
    ben.ox("memory", *(("settle", four) if how == "settle" else ("replace", eight, "--by", four)))
    share(ben, ana)
    assert list(found(ana, WORDS)) == [four] and inbox(ana) == []


def test_two_memories_that_replace_each_other_go_to_the_inbox(ana, ben):
    one, other = (write(ana, "memory", text) for text in (OLD, NEW))
    share(ana, ben)
    ana.ox("memory", "replace", one, "--by", other)
    ben.ox("memory", "replace", other, "--by", one)
    share(ana, ben)
    assert sorted(inbox(ana)) == [("circle", one), ("circle", other)]
    ana.ox("memory", "restore", other)
    assert inbox(ana) == []


@pytest.mark.parametrize("seed", range(20))
def test_the_standing_does_not_depend_on_the_order_of_rulings(seed):
    chance = random.Random(seed)
    effects = []
    for number in range(14):
        name, other = chance.sample("abcde", 2)
        how = chance.choice([standing.REPLACED, standing.LOST, standing.HELD, standing.UNDONE, standing.UNDONE])
        if how == standing.UNDONE and effects:
            name, *_, other = chance.choice(effects)
        effects.append(Effect(name, how, "{}" if how == standing.HELD else other, f"ruling {number}"))

    def outcome(batches, removed):
        db = sqlite3.connect(":memory:")
        db.executescript(standing.SCHEMA)
        for batch in batches:
            standing.update(db, standing.add(db, batch))
        standing.update(db, standing.remove(db, removed))
        return sorted(standing.read(db, "abcde"))

    one_by_one = [[each] for each in chance.sample(effects, len(effects))]
    assert outcome(one_by_one, [effects[3].ruling]) == outcome([effects[:3] + effects[4:]], [])
