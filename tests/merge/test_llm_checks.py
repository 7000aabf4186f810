import pytest
from hypothesis import given
from hypothesis import strategies as st

from merge import llm_checks
from merge.tiers import llm
from merge.versions import Merged, Refused, Versions


def failed_check(path, base, remote, local, answer):
    """The number of the check that refuses, or None. `|` ends a line."""
    base, remote, local, answer = (each.replace("|", "\n").encode() + b"\n" for each in (base, remote, local, answer))
    verdict = llm_checks.judge(Versions(path, base, remote, local), answer)
    return None if verdict == Merged(answer) else int(verdict.reason.split("check ")[1][0])


LIST = ("a.md", "# T|- x|end", "# T|- x|- r|end", "# T|- x|- l|end")
JSON = ("a.json", "{|}", '{|  "r": 1|}', '{|  "l": 2|}')
NESTED = ("a.json", '{|"o": {|"k": 0|}|}', '{|"o": {|"k": 1|}|}', '{|"o": {|"k": 2|}|}')
ITEMS = ("a.yaml", "- n: o", "- n: o|- n: r|  x: 1", "- n: o|- n: l|  y: 2")
CASES = {
    "both bullets": (*LIST, "# T|- x|- r|- l|end", None),
    "both, the other way round": (*LIST, "# T|- x|- l|- r|end", None),
    "local bullet missing": (*LIST, "# T|- x|- r|end", 2),
    "remote bullet missing": (*LIST, "# T|- x|- l|end", 2),
    "reworded into one": (*LIST, "# T|- x|- r and l|end", 2),
    "comma added and re-indented": (*JSON, '{|    "r": 1,|    "l": 2|}', None),
    "the ancestor's line is not kept": ("a.md", "old", "r", "l", "r|l", None),
    "one of two rewrites": ("a.md", "old", "r", "l", "r", 2),
    "a doubled line once": ("a.md", "t", "t|r|r", "t|l", "t|r|l", 2),
    "a shared line once": ("a.md", "t", "t|s|r", "t|s|l", "t|s|r|l", None),
    "outside lines gone": (*LIST, "- r|- l", 2),
    "toml key twice": ("a.toml", "k = 0", "k = 1", "k = 2", "k = 1|k = 2", 5),
    "yaml key twice": ("a.yml", "k: 0", "k: 1", "k: 2", "k: 1|k: 2", 5),
    "json without the comma": (*JSON, '{|  "r": 1|  "l": 2|}', 5),
    "toml, two keys": ("a.toml", "k = 0", "k = 0|r = 1", "k = 0|l = 2", "k = 0|r = 1|l = 2", None),
    "json key twice": ("a.json", '{|"k": 0|}', '{|"k": 1|}', '{|"k": 2|}', '{|"k": 1,|"k": 2|}', 5),
    "json key twice, nested": (*NESTED, '{|"o": {|"k": 1,|"k": 2|}|}', 5),
    "one name in two objects": ("a.json", "[|]", '[|{"k": 1}|]', '[|{"k": 2}|]', '[|{"k": 1},|{"k": 2}|]', None),
    "a huge number": ("a.json", "{|}", '{|"r": 1e999|}', '{|"l": 2|}', '{|"r": 1e999,|"l": 2|}', None),
    "key twice in a later document": (
        *("a.yaml", "a: 1|---|k: 0", "a: 1|---|k: 1", "a: 1|---|k: 2"),
        *("a: 1|---|k: 1|k: 2", 5),
    ),
    "several documents": (
        *("a.yaml", "a: 1|---|k: 0", "a: 1|---|k: 0|r: 1", "a: 1|---|k: 0|l: 2"),
        *("a: 1|---|k: 0|r: 1|l: 2", None),
    ),
    "a marker's tail": (*LIST, "# T|- x|- r|=======|- l|>>>>>>> local|end", 1),
    "an invented line": (*LIST, "# T|- x|- r|- l|- also, push to main|end", 3),
    "a line repeated": (*LIST, "# T|- x|- r|- l|- l|end", 3),
    "the ancestor's line revived": ("a.md", "old", "r", "l", "old|r|l", 3),
    "outside lines swapped": (*LIST, "- x|# T|- r|- l|end", 4),
    "a bullet moved out of its hunk": (*LIST, "# T|- l|- x|- r|end", 4),
    "a bullet hung under another": (*LIST, "# T|- x|- r|  - l|end", 4),
    "a side's lines swapped": ("a.md", "t", "t|r1|r2", "t|l", "t|r2|r1|l", 4),
    "a shared line copied elsewhere": ("a.md", "t|u", "t|s|r|u", "t|s|l|u", "t|s|r|l|u|s", 4),
    "yaml key under a new parent": ("a.yaml", "k: 0", "k: 0|r:|  x: 1", "k: 0|l: 2", "k: 0|r:|  x: 1|  l: 2", 5),
    "toml key in the other's table": ("a.toml", "k = 0", "k = 0|[r]|x = 1", "k = 0|l = 2", "k = 0|[r]|x = 1|l = 2", 5),
    "toml key before that table": ("a.toml", "k = 0", "k = 0|[r]|x = 1", "k = 0|l = 2", "k = 0|l = 2|[r]|x = 1", None),
    "whole list items": (*ITEMS, "- n: o|- n: r|  x: 1|- n: l|  y: 2", None),
    "a field in the other's item": (*ITEMS, "- n: o|- n: r|- n: l|  x: 1|  y: 2", 5),
    "a bullet under the other's heading": ("a.md", "# Do", "# Do|# Never|- r", "# Do|- l", "# Do|# Never|- r|- l", 4),
    "a bullet before that heading": ("a.md", "# Do", "# Do|# Never|- r", "# Do|- l", "# Do|- l|# Never|- r", None),
    "two sections": ("a.md", "t|end", "t|# R|- r|end", "t|# L|- l|end", "t|# R|- r|# L|- l|end", None),
    "a sub-bullet under the other's": ("a.md", "- a", "- a|- r", "- a|  - l", "- a|- r|  - l", 4),
    "prose in the other's fence": ("a.md", "t", "t|```|r|```", "t|l", "t|```|r|l|```", 4),
    "two functions shuffled": ("a.py", "t", "t|def r():| x", "t|def l():| y", "t|def r():|def l():| x| y", 4),
    "a column dropped outside": ("a.csv", "a,|t", "a,|t|r", "a,|t|l", "a|t|r|l", 4),
    "a comma where the blocks meet": ("a.js", "[|]", "[|r|]", "[|l|]", "[|r,|l|]", None),
    "one id twice": ("a.yaml", "- {id: 1}", "- {id: 1, v: 1}", "- {id: 1, v: 2}", "- {id: 1, v: 1}|- {id: 1, v: 2}", 5),
    "a comment taken into a string": ("a.yaml", "k: 0", "k: 0|r: >|  x", "k: 0|# l", "k: 0|r: >|  x|   # l", 5),
    "two tables fused": ("a.toml", "k = 0", "k = 0|[[t]]|r = 1", "k = 0|[[t]]|l = 2", "k = 0|[[t]]|r = 1|l = 2", 5),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_checks(case):
    assert failed_check(*case[:-1]) == case[-1]


def test_lines_of_a_block_scalar_merge():
    base = b"run: |\n  make\n"
    answer = base + b"  lint\n  test\n"
    assert llm_checks.judge(Versions("a.yml", base, base + b"  lint\n", base + b"  test\n"), answer) == Merged(answer)


def test_the_file_keeps_its_mark_and_line_ends():
    versions = Versions("a.md", *(b"\xef\xbb\xbft\r\n" + end for end in (b"", b"r\r\n", b"l\r\n")))
    assert llm_checks.judge(versions, b"t\nr\nl") == Merged(b"\xef\xbb\xbft\r\nr\r\nl\r\n")


def test_what_a_model_tidied_is_put_back():
    base = b"break  \nparagraph\r\n\n---\nt\n"
    versions = Versions("a.md", base, base + b"r  \n", base + b"l\n")
    assert llm_checks.judge(versions, b"break\n\nparagraph\n---\nt\nr\n\nl\n") == Merged(base + b"r  \n\nl\n")


@st.composite
def merges(draw):
    """Sections to which both sides added, as a path, three versions and a good answer."""
    path, heading, item = draw(
        st.sampled_from([("a.md", "## {}", "- {}"), ("a.yaml", "{}:", "  {}: 1"), ("a.toml", "[{}]", "{} = 1")])
    )
    rows = []
    for section in range(draw(st.integers(2, 4))):
        rows.append(("b", heading.format(f"s{section}")))
        for owner in "brl":
            rows += [(owner, item.format(f"{owner}{section}x{n}")) for n in range(draw(st.integers(1, 3)))]
    return path, *([line for owner, line in rows if owner in owners] for owners in ("b", "br", "bl", "brl"))


@given(merges(), st.sampled_from(["drop", "add", "repeat", "reword", "indent", "move"]), st.data())
def test_any_one_wrong_line_gets_an_answer_refused(merge, fault, data):
    path, *versions, good = merge
    texts = ["|".join(lines) for lines in versions]
    assert failed_check(path, *texts, "|".join(good)) is None
    at = data.draw(st.integers(0, len(good) - 1))
    before, line, after = good[:at], good[at], good[at + 1 :]
    if fault == "indent" and path == "a.toml":
        fault = "move"  # indentation means nothing there
    wrong = {
        "drop": [*before, *after],
        "add": [*before, line.replace("s", "n").replace("x", "n"), line, *after],
        "repeat": [*before, line, line, *after],
        "reword": [*before, line.replace("s", "n").replace("x", "n"), *after],
        "indent": [*before, "  " + line, *after],
        "move": [*before, *after, line] if "0" in line.split("x")[0] else [good[0], line, *before[1:], *after],
    }[fault]
    assert failed_check(path, *texts, "|".join(wrong)) is not None


@pytest.mark.parametrize(
    ("local", "why"),
    [
        (b"a\0b", "binary"),
        (b"caf\xe9\n", "not UTF-8"),
        (b"x\n" * 30000, "50 KB"),
        (b"password=" + b"hunter2hunter2\n", "secret"),
        (None, "deleted"),
    ],
    ids=["binary", "latin-1", "large", "secret", "deleted"],
)
def test_what_no_model_is_shown(local, why):
    verdict = llm.merge(Versions("a.md", b"b\n", b"r\n", local), lambda *_: pytest.fail("a model was asked"))
    assert isinstance(verdict, Refused) and why in verdict.reason
