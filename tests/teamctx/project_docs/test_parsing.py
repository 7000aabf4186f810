import pytest

from teamctx.project_docs import decisions, rule_files


@pytest.mark.parametrize(
    ("written", "status", "path", "number"),
    [
        ("## Status\n\nAccepted\n\nSuperseded by [2. Drip](0002-drip.md)", "superseded", "adr/0002-drip.md", 2),
        ("* Status: superseded by [Drip](file:///home/a/2-drip.md)", "superseded", "adr/2-drip.md", None),
        ("**Status:** ~~Accepted~~ Superceded on 3 May 2021 by ADR-0007", "superseded", "", 7),
        ("| Status | Deprecated on 3 May 2021 |", "deprecated", "", None),
        ("**Status**\n\nOn hold", "on hold", "", None),
        ("Status: Accepted, now deprecated", "deprecated", "", None),
        ("Status: Accepted (option B rejected)", "accepted", "", None),
        ("Status: Accepted. Replaced the timer.", "accepted", "", None),
        ("Status: Accepted; superseded in part by ADR-9", "accepted", "", None),
        ("## Status\nAccepted\n\nSupersedes [1. The deprecated timer](1.md)", "accepted", "", None),
    ],
)
def test_a_decision_has_its_status_and_successor(written, status, path, number):
    found = decisions.parse("adr/0001-hose.md", f"# Hose\n\n📆 Date: 4 March 2019\n\n{written}\n")
    assert (found.status, found.successor_path, found.successor_number) == (status, path, number)
    assert found.date == "2019-03-04T00:00:00Z"


@pytest.mark.parametrize(
    ("path", "head", "paths"),
    [
        (".cursor/rules/a.mdc", "globs: *.py, pump/*.{c,h} # ours", ("*.py", "pump/*.c", "pump/*.h")),
        (".cursor/rules/a.mdc", "globs:\n  - *.py\n  - Makefile", ("*.py", "**/Makefile")),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", ()),
        ("web/.claude/rules/a.md", 'paths: ["src/**"]', ("web/src/**",)),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', ()),
        ("web/AGENTS.md", "title: Web", ("web",)),
    ],
)
def test_a_rule_has_its_paths(path, head, paths):
    assert rule_files.parse(path, f"---\n{head}\n---\nText").paths == paths
