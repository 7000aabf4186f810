"""A real `ox ui` process, with a plain HTTP client or a real browser in front of it."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.support.team import need


@dataclass
class Served:
    address: str  # as printed
    client: httpx.Client
    home: str  # the project's own path, which ends in a slash
    key: str

    def get(self, path="", status=200, **query):
        return _checked(self.client.get(self.home + path, params=query or None), status)

    def post(self, path, status=200, files=None, **fields):
        """Follows the redirect, so the text holds the note."""
        return _checked(self.client.post(self.home + path, data={"key": self.key, **fields}, files=files), status)


def _checked(response, status):
    assert response.status_code == status and "Unexpected" not in response.text, response.text
    return response.text


@contextmanager
def serving(member):
    with member.spawn("ui", "--no-open") as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert address, process.stderr.read()
            with httpx.Client(
                base_url=address.partition("/?")[0], follow_redirects=True, timeout=60, trust_env=False
            ) as client:
                first = client.get(address).text
                home, key = (re.search(f'{start}"([^"]+)"', first)[1] for start in ("data-home=", 'name="key" value='))
                yield Served(address, client, home, key)
        finally:
            process.kill()


@contextmanager
def browsing(served, **options):
    """A page in Chromium at the printed address. A script error or a breach of the content policy fails the test."""
    from playwright.sync_api import sync_playwright

    program, faults = need("chromium", "the journeys run in a real browser"), []
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=quiet) as browser:
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(served.address)
        yield page
    assert not faults, faults
