"""The launcher: makes ox's own packages win on sys.path, then picks the fast path or typer."""

import gc
import os
import sys


def _own_packages_first() -> None:
    # `cli` and `core` are common names, so a project's PYTHONPATH may well hold its own.
    here = os.path.dirname(os.path.abspath(__file__))
    listed = os.environ.get("PYTHONPATH")
    foreign = {os.path.abspath(entry) for entry in listed.split(os.pathsep)} if listed else set()
    foreign = (foreign | {os.path.abspath(sys.path[0])}) - {here}
    sys.path.sort(key=lambda entry: os.path.abspath(entry) in foreign)
    if here not in sys.path:
        sys.path.insert(0, here)


def main() -> int:
    _own_packages_first()
    is_hook = sys.argv[1:3] == ["agent", "hook"]
    if is_hook:
        gc.disable()  # a hook lives for a moment, and collecting garbage, above all at exit, would take a tenth of it
    from cli.main import run

    status = run(sys.argv[1:])
    if is_hook:
        gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(main())
