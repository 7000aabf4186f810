"""Git URLs: `URL#branch`, one spelling for each repository, and credentials kept out of sight."""

import os
import re
from dataclasses import dataclass

from core.errors import BadInput

_WITH_SCHEME = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)")
_SCP_STYLE = re.compile(r"(?:(?P<user>[^/@]+)@)?(?P<host>\[[^]]+\]|[^/:]+):(?P<path>.*)")
_CREDENTIALS = re.compile(r"(?i)(?<=://)(?:(?<=http://)|(?<=https://)|(?=[^/\s@]*:))[^/\s]+@")
_BAD_BRANCH = re.compile(r"^[-/.]|[/.]$|\.\.|//|/\.|@\{|\.lock(/|$)|[\x00-\x20\x7f~^:?*[\\]|^(HEAD|@)$")


@dataclass(frozen=True)
class Remote:
    url: str
    branch: str | None = None  # None follows the remote's default branch

    def __str__(self) -> str:
        return masked(self.spelled)

    @property
    def spelled(self) -> str:
        """With its credentials, for the user's own settings only."""
        return self.url + (f"#{self.branch}" if self.branch else "")

    @property
    def public(self) -> str:
        """Fit to be committed."""
        return Remote(without_credentials(self.url), self.branch).spelled

    @property
    def identity(self) -> str:
        return Remote(repository(self.url), self.branch).spelled


def parse(spelled: str, relative_to: str | None = None) -> Remote:
    url, mark, branch = spelled.strip().rpartition("#")
    if not mark:
        url, branch = branch, ""
    if not url or url.startswith("-") or re.search(r"[\x00-\x1f]", url):
        raise BadInput(f"{masked(spelled)!r} is not a git URL.", "Give one such as git@example.com:acme/memory.git.")
    if mark and not is_branch(branch):
        raise BadInput(f"{branch!r} is not a branch name.", "Write URL#branch, or leave the # out.")
    if is_path(url):
        url = os.path.abspath(os.path.join(relative_to or "", os.path.expanduser(url)))
    return Remote(url, branch or None)


def is_branch(name: str) -> bool:
    return bool(name) and not _BAD_BRANCH.search(name)


def is_path(url: str) -> bool:
    return not _WITH_SCHEME.fullmatch(url) and not _SCP_STYLE.fullmatch(url)


def names_a_helper(url: str) -> bool:
    """Whether git would start `git-remote-<something>` of the URL's own choosing."""
    found = _WITH_SCHEME.fullmatch(url)
    if found:
        return found["scheme"].lower() not in ("ssh", "git+ssh", "https", "http", "git", "file")
    return bool(re.match(r"[\w+.-]+::", url))


def normalised(url: str) -> str:
    """`host/path` for a hosted repository, whichever way it is reached; the real path for a local one."""
    found = _WITH_SCHEME.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not found or url.lower().startswith("file://"):
        return os.path.realpath(found["path"] if found else url)
    host = re.sub(r":\d*$", "", found["host"]).lower()
    path = found["path"].strip("/").removesuffix(".git")
    # The large hosts ignore letter case. Others may not, and two teams must never share a checkout.
    if host in ("github.com", "ssh.github.com", "gitlab.com", "bitbucket.org"):
        return f"{host.removeprefix('ssh.')}/{path.lower()}"
    return f"{host}/{path}"


def repository(url: str) -> str:
    """As `normalised`, with the port and the account where they may lead to another team's repository."""
    found = _WITH_SCHEME.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not found or url.lower().startswith("file://"):
        return normalised(url)
    host, _, path = normalised(url).partition("/")
    port = re.search(r":(?!(22|80|443)$)\d+$", found["host"])
    in_home = found["path"].startswith("/~/") if "scheme" in found.groupdict() else found["path"][:1] != "/"
    account = f"{found['user']}@" if in_home and found["user"] not in (None, "git") else ""
    return f"{account}{host}{port[0] if port else ''}/{path}"


def masked(text: str) -> str:
    """Any text, with the credentials of the URLs in it starred out."""
    return _CREDENTIALS.sub("***@", text)


def without_credentials(url: str) -> str:
    return _CREDENTIALS.sub("", url)
