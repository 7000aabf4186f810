"""`ox merge-file`: the ladder on three files, with each tier's verdict."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli import output
from cli.options import Json
from core import text
from flows.sync import merge_file as trial
from merge import lines
from merge.ladder import Step
from merge.versions import Refused, Versions


class Repo(StrEnum):
    team = "team"
    ledger = "ledger"


def merge_file(
    base: Annotated[Path, typer.Argument(metavar="BASE", help="The version that both sides started from.")],
    remote: Annotated[Path, typer.Argument(metavar="REMOTE", help="The version on the remote.")],
    local: Annotated[Path, typer.Argument(metavar="LOCAL", help="The local version.")],
    path: Annotated[
        str, typer.Option("--path", metavar="PATH", help="Its path in the repository, which decides the tiers.")
    ],
    repo: Annotated[Repo, typer.Option(case_sensitive=False, help="Whose rules apply.")] = Repo.team,
    as_json: Json = False,
) -> None:
    """Try the merge tiers on one file, and explain each verdict. No file is changed.

    The result goes to stdout. `/dev/null` stands for a version that does not exist. Exits 3 when no tier settles it.

    Example: `ox merge-file base.json remote.json local.json --path data/limits.json`
    """
    files = (base, remote, local)
    contents = (None if str(file) == os.devnull else text.read_bytes(file, lines.LARGEST) for file in files)
    versions = Versions(trial.inside(path), *contents)
    linked = any(file.is_symlink() and not str(file).startswith(("/dev/", "/proc/")) for file in files)
    decision = trial.decide(versions, repo.value, linked)
    merged = decision.merged
    if as_json:
        content = merged.content if merged else None
        output.document(
            {
                "path": versions.path,
                "merged": merged is not None,
                "tier": decision.tier if merged else None,
                "lost": merged and merged.lost,
                "content": None if content is None else content.decode(errors="replace"),
                "steps": [{"tier": each.tier, "verdict": _word(each), "reason": _why(each)} for each in decision.steps],
            }
        )
    else:
        for step in decision.steps:
            style = {"merged": "green", "refused": "yellow", "skipped": "dim"}[_word(step)]
            output.message(f"{step.tier:<11} {_word(step)}: {_why(step)}", style)
        if merged is None:
            output.message("No tier settles it, so a sync would leave it for a person.")
        else:
            output.raw(merged.content or b"")
    raise typer.Exit(0 if merged else 3)


def _word(step: Step) -> str:
    return "merged" if not isinstance(step.verdict, Refused) else "refused" if step.tried else "skipped"


def _why(step: Step) -> str:
    verdict = step.verdict
    if isinstance(verdict, Refused):
        return verdict.reason
    loss = f"the {verdict.lost} side lost where they clash" if verdict.lost else "nothing lost"
    return loss + ("; the file is deleted" if verdict.content is None else "")
