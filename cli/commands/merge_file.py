"""`ox merge-file`: the ladder on three files, with each tier's verdict."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli import output
from cli.options import Json
from flows.sync import merge_file as flow
from merge.ladder import Step
from merge.versions import Refused

_STYLES = {"merged": "green", "refused": "yellow", "skipped": "dim"}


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
    path = flow.repository_path(path)
    decision = flow.merge((base, remote, local), path, repo.value)
    merged = decision.merged
    content = merged.content if merged else None
    steps = [_step_row(step) for step in decision.steps]
    if as_json:
        tier, lost = (decision.tier, merged.lost) if merged else (None, None)
        text = None if content is None else content.decode(errors="replace")
        outcome = {"path": path, "merged": merged is not None, "tier": tier, "lost": lost}
        output.document({**outcome, "content": text, "steps": steps})
    else:
        for step in steps:
            output.message(f"{step['tier']:<11} {step['verdict']}: {step['reason']}", _STYLES[step["verdict"]])
        if merged:
            output.raw(content or b"")
        else:
            output.message("No tier settles it, so a sync would leave it for a person.")
    raise typer.Exit(0 if merged else 3)


def _step_row(step: Step) -> dict[str, str]:
    verdict = step.verdict
    if isinstance(verdict, Refused):
        return {"tier": step.tier, "verdict": "refused" if step.tried else "skipped", "reason": verdict.reason}
    reason = f"the {verdict.lost} side lost where they clash" if verdict.lost else "nothing lost"
    if verdict.content is None:
        reason += "; the file is deleted"
    return {"tier": step.tier, "verdict": "merged", "reason": reason}
