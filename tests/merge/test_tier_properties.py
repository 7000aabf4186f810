"""Generated documents and edits. A result is read by a few lines of code that know only the generator's forms."""

import json
import random
import re

import pytest

from merge import ladder
from merge.policy import Policy
from merge.tiers import markdown, rows
from merge.versions import Merged, Versions

SEEDS = range(400)
POLICIES = pytest.mark.parametrize("policy", [Policy(), Policy(union=lambda _path: True)], ids=["plain", "union"])


class Words:
    """No two texts share a word."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def new(self):
        self.count += 1
        return f"{''.join(self.random.choices('abcdefghijklmnopqrstuvwxyz', k=8))}{self.count}"

    def chance(self, share):
        return self.random.random() < share


CHILDREN = {
    "page": ["h2"],
    "h2": ["item", "item", "text", "lead", "fence", "h3"],
    "h3": ["item", "text"],
    "lead": ["item"],
    "item": ["sub"],
}
RANK = {"item": 0, "h3": 2}
FORMS = {
    "h2": "\n## {}\n",
    "h3": "\n### {}\n",
    "item": "- {}\n",
    "sub": "  - {}\n",
    "text": "\n{}.\n",
    "lead": "\n{}:\n",
    "fence": "\n```\n{}\n```\n",
    "page": "",
}


def node(words, kind):
    count = {"page": 3, "lead": 2, "item": words.chance(0.2)}.get(kind, words.random.randrange(4))
    children = [node(words, words.random.choice(CHILDREN[kind])) for _ in range(count if kind in CHILDREN else 0)]
    return kind, words.new(), sorted(children, key=lambda child: RANK.get(child[0], 1))


def edited(words, tree, rate, may_remove):
    kind, name, children = tree
    kept = [edited(words, each, rate, may_remove) for each in children if not (may_remove and words.chance(rate / 2))]
    if kind in CHILDREN and words.chance(2 * rate):
        kept.insert(words.random.randint(0, len(kept)), node(words, words.random.choice(CHILDREN[kind])))
    if may_remove and kind in ("sub", "text", "fence") and words.chance(rate):
        name = f"{name} {words.new()}"
    return kind, name, sorted(kept, key=lambda child: RANK.get(child[0], 1))


def written(tree):
    kind, name, children = tree
    return FORMS[kind].format(name) + "".join(map(written, children))


def parents(text):
    """Each line with the lines that it stands under."""
    found, section, subsection, lead, item, fenced = [], None, None, None, None, False
    for line in filter(None, text.split("\n")):
        if line == "```":
            fenced = not fenced
            continue
        if line.startswith("## "):
            section, subsection, lead = line, None, None
        elif line.startswith("### "):
            subsection, lead = line, None
        elif line.endswith((".", ":")):
            lead = line if line.endswith(":") else None
        elif line.startswith("- "):
            item = line
        found.append((line, section, subsection, lead, item if line.startswith("  ") else None, fenced))
    return found


def pages(seed, may_remove):
    words = Words(seed)
    base = node(words, "page")
    return written(base), *(written(edited(words, base, 0.15, may_remove)) for _ in "rl")


def climb(path, texts, policy):
    return ladder.climb(Versions(path, *map(str.encode, texts)), policy)


@POLICIES
@pytest.mark.parametrize("may_remove", [False, True], ids=["additions", "any edits"])
def test_markdown_keeps_every_addition_under_its_parent_and_revives_nothing(policy, may_remove):
    settled = 0
    for seed in SEEDS:
        base, remote, local = pages(seed, may_remove)
        decision = climb("a.md", (base, remote, local), policy)
        assert bool(decision.merged) == bool(climb("a.md", (base, local, remote), policy).merged), seed
        if decision.merged:
            settled += 1
            was, theirs, ours = (set(parents(text)) for text in (base, remote, local))
            result = parents(decision.merged.content.decode())
            old, one, other = ({line for line, *_ in each} for each in (was, theirs, ours))
            assert sorted(line for line, *_ in result) == sorted((one & other) | ((one | other) - old)), seed
            assert {each for each in theirs | ours if each[0] not in old} <= set(result), seed
            assert set(result) <= theirs | ours, seed
    assert settled >= len(SEEDS) * (0.5 if may_remove else 0.95)


def test_markdown_takes_a_one_sided_change_exactly():
    for seed in SEEDS:
        base, side, other = (text.encode() for text in pages(seed, may_remove=True))
        lines = re.split(rb"(?<=\n)", other)
        random.Random(seed).shuffle(lines)
        for text in (side, b"".join(lines)):
            for versions in ((base, text, base), (base, base, text), (base, text, text)):
                assert markdown.merge(Versions("a.md", *versions)) == Merged(text), seed


def tables(seed):
    words = Words(seed)
    base = {words.new(): {"a": words.new(), "b": words.new()} for _ in range(5)}
    shared = {words.new(): {"a": words.new()}}

    def side():
        kept = {name: row for name, row in base.items() if not words.chance(0.1)}
        changed = {
            name: {key: words.new() if words.chance(0.15) else row[key] for key in row} for name, row in kept.items()
        }
        return changed | {words.new(): {"a": words.new()}} | (shared if words.chance(0.5) else {})

    return base, side(), side()


def jsonl(table):
    return "".join(json.dumps({"id": name} | row) + "\n" for name, row in table.items())


def three_way(base, remote, local):
    """Raises LookupError at a clash."""
    if remote == local or base in (remote, local):
        return local if remote == base else remote
    if not (isinstance(remote, dict) and isinstance(local, dict)):
        raise LookupError
    merged = {key: three_way(*((each or {}).get(key) for each in (base, remote, local))) for key in remote | local}
    return {key: value for key, value in merged.items() if value is not None}


@POLICIES
def test_rows_merge_as_their_data_does_and_no_id_is_doubled(policy):
    for seed in SEEDS:
        three = tables(seed)
        texts = list(map(jsonl, three))
        decision = climb("a.jsonl", texts, policy)
        assert bool(decision.merged) == bool(climb("a.jsonl", [texts[0], texts[2], texts[1]], policy).merged), seed
        assert rows.merge(Versions("a.jsonl", *(texts[at].encode() for at in (0, 0, 1)))).content.decode() == texts[1]
        try:
            expected = three_way(*three)
        except LookupError:
            assert not decision.merged, seed
        else:
            assert sorted(decision.merged.content.decode().splitlines()) == sorted(jsonl(expected).splitlines()), seed


def settings(table):
    return "".join(
        f"{name}:\n" + "".join(f"  {key}: {value}\n" for key, value in row.items()) for name, row in table.items()
    )


@POLICIES
def test_no_tier_moves_or_revives_a_key(policy):
    for seed in SEEDS[:100]:
        base, remote, local = tables(seed)
        local[next(iter(local))]["added"] = "x"
        decision = climb("a.yaml", map(settings, (base, remote, local)), policy)
        try:
            expected = three_way(base, remote, local)
        except LookupError:
            assert not decision.merged, seed
        else:
            found = re.findall(r"(?m)^(\w+):\n((?:  .*\n)*)", decision.merged.content.decode())
            assert {name: dict(re.findall(r"(\w+): (\w+)", row)) for name, row in found} == expected, seed


def test_a_long_json_list_keeps_its_text():
    for seed in SEEDS[:60]:
        chooser = random.Random(seed)
        base = [{"id": number, "v": 0} for number in range(60)]
        one, other, gone = chooser.sample(range(60), 3)
        remote = [{**each, "v": int(each["id"] == one)} for each in base if each["id"] != gone]
        local = [*({**each, "w": 1} if each["id"] in (one, other) else each for each in base), {"id": 99}]
        expected = [{**each, "v": 1} if each["id"] == one else each for each in local if each["id"] != gone]
        indent = chooser.choice([None, 2])
        decision = climb("a.json", (json.dumps(each, indent=indent) for each in (base, remote, local)), Policy())
        assert decision.merged.content.decode() == json.dumps(expected, indent=indent), seed
