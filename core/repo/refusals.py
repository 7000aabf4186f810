"""Why a git host refused a push, from its own words, and the way out of each rule.

The phrases are those of GitHub, GitLab, Bitbucket, Azure Repos, Gitea and Gerrit.
"""

import re
from typing import NamedTuple


class Refusal(NamedTuple):
    name: str
    phrases: str  # a pattern, in small letters
    way_out: str  # {kind} is the repository's kind, and {elsewhere} its URL with another branch


# GitHub names all its rules "protected branch" first, and the rule itself after that. So the particular ones go first.
_REFUSALS = (
    Refusal(
        "secret",
        r"push protection|cannot contain secrets|secrets? (was |were )?detected|gh009|vs403654|secret scanning",
        "The host has found a secret. Revoke it, and take its file out of the unpushed commits with "
        "`ox doctor --set-aside PATH`. If it is none, let it through as the host's message says.",
    ),
    Refusal(
        "size",
        r"gh001|size limit|maximum (allowed )?(file )?size|larger than the (allowed|maximum)|too large|http 413"
        r"|tf402462|(storage|size) quota|allocated storage|file size",
        "That is over the host's size limit. Take the large file out of the unpushed commits with "
        "`ox doctor --set-aside PATH`. If the whole repository is too large, ask the host's administrator.",
    ),
    Refusal(
        "branch",
        r"through (a )?pull request|required status check|approving review|cannot update this protected ref"
        r"|creations being restricted|branch name does not follow|locked branch",
        "The branch is protected, and ox pushes straight to it. Have it opened to the team, or move to a branch "
        "that is: `ox init --{kind} {elsewhere} --move`.",
    ),
    Refusal(
        "signature",
        r"verified signatures?|must be signed|unverified commit|unsigned commit|signed commits?|not signed\b(?!.off)",
        "The host wants signed commits. Set git up to sign in its global settings, and run "
        "`ox config set commit.sign true`. The commits that wait are signed too.",
    ),
    Refusal(
        "message",
        r"commit message|change-id|(jira|issue) (issue )?key",
        "The host has a rule for commit messages. Give ox's a prefix that satisfies it, as in "
        "`ox config set --team commit.prefix chore:`. The commits that wait get it too.",
    ),
    Refusal(
        "author",
        r"(author|committer)('s)? e-?mail|not a member of team|your own commits|private email|gh007|vs403702"
        r"|invalid (author|committer)|email address \S+ is not registered"
        r"|author name is inconsistent",
        "The host has a rule for authors. Set an address that it accepts with `git config user.email ADDRESS` in "
        "your project, or a `user.name`, and run `ox init`. Your commits that wait get the address too.",
    ),
    Refusal(
        "branch",
        r"protected branch|gh006|tf402455|permission denied to update branch|pushes to this branch|branch is protected",
        "",
    ),
    Refusal(
        "permission",
        r"permission to \S+ denied|write access|not allowed to (push|upload)|tf401027|read.only|error: 403|http 403"
        r"|insufficient permission|permission denied(?! \()|not authori[sz]ed|access denied",
        "You may read that repository, but not write to it. Ask its administrator for write access, "
        "or check that your token or key has it.",
    ),
)
_UNKNOWN = (
    "If one file is the cause, run `ox doctor --set-aside PATH`; otherwise check that you may write to that branch."
)


def way_out(said: bytes, kind: str, elsewhere: str) -> str:
    """For each rule that the host names, since it may name several at once."""
    text = " ".join(said[-100_000:].decode(errors="replace").lower().replace("remote:", " ").split())
    found = [each for each in _REFUSALS if re.search(each.phrases, text)]
    particular = [each.name for each in found if each not in _REFUSALS[-2:]]
    names = particular or [each.name for each in found[:1]]
    ways = (each.way_out for name in names for each in _REFUSALS if each.name == name and each.way_out)
    return " ".join(way.format(kind=kind, elsewhere=elsewhere) for way in ways) or _UNKNOWN
