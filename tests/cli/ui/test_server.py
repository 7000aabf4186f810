import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli.ui import markdown
from tests.support import ui


def test_only_the_person_with_the_address_gets_in(ana):
    with ui.serving(ana) as served:
        root, client = served.address.partition("?")[0], served.client
        for address in (root, f"{root}?token=wröng", root + served.home[1:]):
            assert httpx.get(address, trust_env=False).status_code == 403
        for headers in ({"Host": "example.com"}, {"Origin": "http://example.com"}, {"Origin": "null"}):
            assert client.get(served.address, headers=headers).status_code == 403
            assert client.post(served.home + "sync", data={"key": served.key}, headers=headers).status_code == 403
        served.post("sync", status=403, key="wrong")
        assert client.get(root).status_code == 403  # the cookie is not sent outside the secret path
        policy = client.get(served.home).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert "no such page" in served.get("nowhere", status=404)
        port = root.split(":")[2].strip("/")
        assert f"Port {port}" in ana.run("ui", "--no-open", "--port", port, status=1).err


def test_home_shows_health_and_syncs(team, ana, ben):
    team.collide(ana, ben, "<b>.md", "a\n", "r\n", "l\n")
    ben.ox("remember", "Receipts are <i>80 mm</i> wide")
    with ui.serving(ben) as served:
        page = served.post("sync")
    assert "parked 1 conflict" in page and "&lt;b&gt;.md" in page and "&lt;i&gt;80 mm" in page and "memories: 1" in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[x](javascript:alert(1))",
        "[x](JaVa&#115;cript:alert(1))",
        "<javascript:alert(1)>",
        "[x]\n\n[x]: data:text/html,hi",
        "[x](/elsewhere)",
        "![x](https://example.com/a.png)",
    ],
)
def test_markdown_is_inert(text):
    assert not any(tag in markdown.block(text) for tag in ("<script", "<a", "<img"))


@given(st.lists(st.sampled_from([*"[]()<>!\"'`\n|-: ", "https://a.test/", "onx=", "img", "```"])))
def test_no_markdown_makes_a_foreign_attribute(pieces):
    from html.parser import HTMLParser

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag != "img" and {name for name, _ in attributes} <= {"href", "rel", "title", "class", "start"}

    Parser().feed(markdown.block("".join(pieces)))
