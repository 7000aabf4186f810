"""A real `ox ui` process, with a plain HTTP client or a real browser in front of it."""

import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import pytest

from tests.support.team import ROOT, need


@dataclass
class Served:
    address: str  # as printed
    client: httpx.Client
    home: str  # the project's own path, which ends in a slash
    key: str
    process: subprocess.Popen

    def stop(self):
        self.process.kill()
        self.process.wait()

    def get(self, path="", status=200, **query):
        """Waits for a cache that is being built, unless that is the page asked for."""
        while True:
            response = self.client.get(self.home + path, params=query or None)
            if response.status_code != 202 or status == 202:
                return _checked(response, status)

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
                while 'name="key"' not in first:  # the index is being built
                    first = client.get(address).text
                home, key = (re.search(f'{start}"([^"]+)"', first)[1] for start in ("data-home=", 'name="key" value='))
                yield Served(address, client, home, key, process)
        finally:
            process.kill()


@contextmanager
def browsing(served, **options):
    """A page in Chromium at the printed address. A script error or a breach of the content policy fails the test."""
    from playwright.sync_api import sync_playwright

    program, faults = need("chromium", "the journeys run in a real browser"), []
    quiet = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=quiet) as browser:
        page = browser.new_context(**options).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(served.address)
        page.get_by_role("heading", name="Home").wait_for()
        yield page
    assert not faults, faults


def serious_faults(page):
    """What axe-core finds wrong with the page's accessibility, and rates as serious or critical."""
    script = ROOT / ".tools/axe/node_modules/axe-core/axe.min.js"
    if not script.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed: run scripts/install-agents")
    page.evaluate(script.read_text())
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [f"{each['id']}: {each['nodes'][0]['html'][:200]}" for each in serious]
