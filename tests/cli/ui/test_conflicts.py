import html
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from cli.ui import worddiff
from merge import choices
from merge.versions import Versions
from tests.support import ui

GAP = "".join(f"{number}\n" for number in range(4))
SECRET = "ghp_" + "aB3dE6gH9" * 4


def text(*parts):
    return "".join(f"{part}\n{GAP}" for part in parts)


def windows(content):
    return "\ufeff" + content.replace("\n", "\r\n")


def carried(page):
    """The hidden fields that the page's forms would send."""
    return dict(re.findall(r'name="(known|seen|seen_id|overwrite)" value="([^"]*)"', page))


def typed(page):
    return html.unescape(re.search(r'name="text".*?>\n(.*?)</textarea>', page, re.DOTALL)[1])


def collide(ana, ben, files, *flags, status=3):
    """Many collisions for the price of one. Returns the address of each conflict."""
    for at, (member, syncing) in enumerate([(ana, [ana, ben]), (ana, [ana]), (ben, [])]):
        for path, versions in files.items():
            if versions[at] is None:
                (member.path() / path).unlink(missing_ok=True)
            else:
                member.write(path, versions[at])
        for each in syncing:
            each.sync()
    return {each["path"]: f"conflicts/{each['id']}" for each in ben.sync(*flags, status=status)["conflicts"]}


def test_resolving_in_a_browser_arrives_in_another_clone(ana, ben):
    versions = [text(f"Retry {n} times", f"Ask <b>{who}</b>") for n, who in ((3, "Kim"), (4, "Lee"), (5, "Max"))]
    collide(ana, ben, {"rules.md": versions})
    with ui.serving(ben) as served, ui.browsing(served) as page:
        page.get_by_role("link", name="rules.md").click()
        first, second = page.locator(".clash").nth(0), page.locator(".clash").nth(1)
        first.get_by_label("Local").check()
        assert first.locator("del, ins").all_inner_texts() == ["3", "4", "5"]
        second.get_by_label("My own text").check()
        second.get_by_role("textbox").fill("Ask Lee\nor Max")
        page.get_by_role("button", name="Resolve").click()
        page.get_by_text("Resolved rules.md").wait_for()
    ben.sync()
    ana.sync()
    assert (ana.read("rules.md"), ana.conflicts()) == (text("Retry 5 times", "Ask Lee\nor Max"), [])


def test_every_kind_of_conflict_can_be_decided(ana, ben):
    at = collide(
        ana,
        ben,
        {
            "win.md": [windows(text(word, "x", "y")) for word in ("old", "remote", "local")],
            "race.md": [text(word, "x") for word in ("old", "remote", "local")],
            "conf.json": [json.dumps({"n": n}) for n in (1, 2, 3)],
            "gone.md": ["a\n", "edited\n", None],
            "logo.png": [b"\0a", b"\0r", b"\0l"],
            "latin.txt": [b"caf\xe9 1\n", b"caf\xe9 2\n", b"caf\xe9 3\n"],
            "Name.md": [None, "remote\n", None],
            "name.md": [None, None, "local\n"],
        },
    )
    with ui.serving(ben) as served:
        assert all(address in served.get("conflicts") for address in at.values())

        # Edits from before the page was opened, and from after, both survive. Looking commits neither.
        ben.write("win.md", windows(text("remote", "before", "y")))
        head, page = ben.git("rev-parse", "HEAD"), served.get(at["win.md"])
        assert "has changed since" in page and "not a union path" in page and ben.git("rev-parse", "HEAD") == head
        ben.write("win.md", windows(text("remote", "before", "after")))
        assert "needs a choice" in served.post(at["win.md"] + "/choose", 400, do="save", **carried(page))
        page = served.post(at["win.md"] + "/choose", do="check", **{"pick-1": "both"}, **carried(page))
        assert "Passes the checks" in page
        served.post(at["win.md"] + "/edit", do="save", text=typed(page), **carried(page))
        assert ben.read("win.md") == windows(text("remote\nlocal", "before", "after"))
        late = served.post(at["win.md"] + "/edit", 409, do="save", text="my words", **carried(page))
        assert "Ben resolved this conflict" in late and typed(late) == "my words"

        page, stale = served.get(at["race.md"] + "/edit"), served.get(at["race.md"])
        ben.write("race.md", text("again", "later"))
        assert "since you opened" in served.post(at["race.md"] + "/take", 409, take="local", **carried(stale))
        page = served.post(at["race.md"] + "/edit", 409, do="save", text=text("mine", "x"), **carried(page))
        assert all(word in typed(page) for word in ("again", "mine", "later"))
        served.post(at["race.md"] + "/edit", do="save", text=text("agreed", "later"), **carried(page))
        assert ben.read("race.md") == text("agreed", "later")

        page = served.get(at["conf.json"] + "/edit")
        for bad, why in (
            (typed(page), "marker"),
            ('{"n": ', "parse"),
            (f'{{"n": "{SECRET}"}}', "secret"),
            ("", "empty"),
        ):
            back = served.post(at["conf.json"] + "/edit", 400, do="save", text=bad, **carried(page))
            assert why in re.search(r'role="alert">\s*<span>(.*)', back)[1] and typed(back) == bad

        page = served.get(at["latin.txt"])
        assert "My own text" not in page
        served.post(at["latin.txt"] + "/choose", do="save", **{"pick-1": "local"}, **carried(page))
        for path in ("conf.json", "gone.md", "logo.png"):
            served.post(at[path] + "/take", take="local", **carried(served.get(at[path])))
        assert (ben.path() / "latin.txt").read_bytes() == b"caf\xe9 3\n" and ben.read("logo.png") == "\0l"
        assert not (ben.path() / "gone.md").exists()

        fields = carried(served.get(at["name.md"]))
        for path in ("NAME.md", "../out.md", ".git/config", ""):
            served.post(at["name.md"] + "/take", 400, take="beside", to=path, **fields)
        assert "No conflicts" in served.post(at["name.md"] + "/take", take="beside", to="other.md", **fields)
        assert (ben.read("Name.md"), ben.read("other.md")) == ("remote\n", "local\n")
        assert "resolved by Ben" in served.get("conflicts", show="resolved")
        served.get("conflicts/nothing", 400)


def test_a_stopped_sync_and_a_reopened_conflict(ana, ben):
    at = collide(ana, ben, {"a.md": ["old\n", "remote\n", "local\n"]}, "--no-park")["a.md"]
    with ui.serving(ben) as served:
        page = served.get(at)
        assert "Sync stopped" in page
        assert "applies it" in served.post(at + "/choose", do="save", **{"pick-1": "both"}, **carried(page))
        ben.sync("--no-park")
        ana.sync()
        assert ana.read("a.md") == "remote\nlocal\n"

        at = collide(ana, ben, {"b.md": ["old\n", "remote\n", "local\n"]})["b.md"]
        stale = served.get(at)
        ana.sync()
        for member, take in ((ana, "local"), (ben, "both")):
            member.ox("conflicts", "resolve", "b.md", "--take", take)
        ana.sync()
        ben.sync(status=None)
        page = served.post(at + "/take", 409, take="remote", **carried(stale))
        assert "Reopened" in page
        served.post(at + "/take", take=re.search(r'value="([^"]+)" formnovalidate>Keep Ben', page)[1], **carried(page))
    assert (ben.read("b.md"), ben.conflicts()) == ("remote\nlocal\n", [])


def test_what_lost_comes_back(ana, ben):
    names = ["data/kept.txt", "data/moved.txt", "data/purged.txt"]
    files = {name: [text(f"{word} {name}", "x") for word in ("old", "remote", "local")] for name in names}
    collide(ana, ben, files | {"data/gone.txt": ["a\n", None, "edited\n"]}, status=0)
    log = {each["path"][5:-4]: each for each in ben.ox("conflicts", "log", "--json").json["resolutions"]}
    at = {name: f"conflicts/log/{each['id']}" for name, each in log.items()}
    ben.write("data/kept.txt", text("local data/kept.txt", "later"))
    ben.write("data/moved.txt", text("rewritten", "x"))
    ben.write(".ox/purged/list", log["purged"]["lost_blob"] + "\n")
    ben.git("add", ".ox")
    ben.git("commit", "-m", "purge")
    with ui.serving(ben) as served:
        page = served.get("conflicts/log", lost=1)
        lost = re.findall(r"<h3>What lost</h3>(.*?)<details", page, re.DOTALL)
        assert sum("<del>remote</del><ins>local</ins>" in each for each in lost) == 2 and "purged from history" in page
        served.post(at["purged"], 400)
        served.post(at["kept"])
        assert ben.read("data/kept.txt") == text("remote data/kept.txt", "later")
        assert "already" in served.get(at["kept"])
        page = served.post(at["moved"], 409)
        served.post(at["moved"], 409, overwrite="another version")
        assert "--overwrite" in ben.ox("conflicts", "log", log["moved"]["id"], "--restore", status=3).err
        served.post(at["moved"], **carried(page))
        assert ben.read("data/moved.txt") == files["data/moved.txt"][1]
    assert ben.ox("conflicts", "log", log["gone"]["id"], "--restore", "--json").json["changed"]
    assert not (ben.path() / "data/gone.txt").exists()
    assert "purged" in ben.ox("conflicts", "log", log["purged"]["id"], status=2).err


def test_a_secret_and_a_version_outside_history_stay_lost(solo):
    solo.put("makes the checkout")
    solo.write("data/x.txt", f"token {SECRET}\n")
    solo.git("add", "data")
    solo.git("commit", "-m", "leak")
    leaked = solo.git("rev-parse", "HEAD:data/x.txt")
    dropped = solo.git("hash-object", "-w", "--stdin", input="dropped by a rewrite\n")
    entries = [{"path": "data/x.txt", "tier": "theirs", "lost": "remote", "lost_blob": it} for it in (leaked, dropped)]
    solo.write("data/x.txt", "clean\n")
    solo.git("commit", "-am", "merge\n\n" + "".join(f"Ox-Resolved: {json.dumps(each)}\n" for each in entries))
    for each in solo.ox("conflicts", "log", "--json").json["resolutions"]:
        refusal = solo.ox("conflicts", "log", each["id"], "--restore", "--overwrite", status=2).err
        assert ("secret" if each["lost_blob"] == leaked else "purged") in refusal
    assert solo.read("data/x.txt") == "clean\n"


def test_mixed_line_ends_stay_as_they_are():
    assert choices.like(b"a\nb\nnew\nc\n", b"a\r\nb\nc\r\n", "") == b"a\r\nb\nnew\r\nc\r\n"
    versions = Versions("f", b"a\nb\r\n", b"a\nr\r\n", b"a\nl\r\n")
    assert choices.by_clash(versions, {1: b"own"}) == b"a\nown\r\n"


@given(*[st.text("ab <&\n\r語", max_size=20)] * 3)
def test_marking_words_changes_no_text(base, one, other):
    def plain(markup):
        return html.unescape(re.sub("</?(del|ins|mark)>", "", str(markup)))

    assert [*map(plain, worddiff.three(base, one, other))] == [base, one, other]
    assert [*map(plain, worddiff.sides(one, other))] == [one, other]
    assert plain(re.sub("(?s)<del>.*?</del>", "", str(worddiff.inline(one, other)))) == other
