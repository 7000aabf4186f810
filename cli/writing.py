"""How every command that writes a record ends: the push that OX_SYNC asks for, the result, and the notice."""

import os

from cli import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flows.workspace import Workspace


def always_syncs() -> bool:
    return os.environ.get("OX_SYNC", "").strip().lower() == "always"


def finish(
    here: "Workspace", kind: str, report: dict[str, object], line: str, as_json: bool, sync: bool = False
) -> int:
    """`kind` is the repository that was written to. Returns the exit status."""
    failure, shared = None, kind != "personal"
    if shared and (sync or always_syncs()):
        from cli.actions import sync as sync_action

        failure = sync_action.publish(here, kind)
        report = {**report, "pushed": failure is None}
    if as_json:
        output.document(report)
    else:
        output.result(line)
    if shared and here.notice:
        output.message(here.notice, "yellow")
    elif shared and here.binding.team and not here.checkout(kind).remote and not failure:
        output.message("not shared: this project has no ledger remote; run `ox init --ledger URL`", "yellow")
    if failure is None:
        return 0
    output.message(f"error: Recorded on this machine, but not pushed. {failure}", "red")
    output.message("hint: Do not write it again: the next `ox sync` that reaches the remote sends it.")
    return 1
