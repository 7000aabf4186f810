"""What all commands have in common."""

import json

import pytest


@pytest.mark.parametrize(
    ("words", "cause", "way_out"),
    [
        ("query --bogus", "--bogus", "`ox query --help`"),
        ("qeury", "qeury", "`ox --help`"),
        ("--bogus", "--bogus", "`ox --help`"),
        ("memory show", "ID", "`ox memory show --help`"),
        ("session list --limit -1", "--limit", "`ox session list --help`"),
        ("status --all=yes", "--all", "--help"),
        ("conflicts resolve x --take local --from-current", "--from-current", "Leave it out"),
        ("conflicts resolve x --edit --to y", "--to", "Leave it out"),
    ],
)
def test_a_usage_error_reads_like_any_other(solo, words, cause, way_out):
    ran = solo.ox(*words.split(), "--json", status=2)
    said = json.loads(ran.out)
    assert cause in said["error"] and way_out in said["hint"]
    assert ran.err == f"error: {said['error']}\nhint: {said['hint']}\n"
    assert solo.ox(*words.split(), status=2).out == ""


def test_json_after_two_dashes_is_text(solo):
    assert solo.ox("memory", "show", "--", "--json", status=2).out == ""


def test_a_group_alone_shows_its_help(solo):
    ran = solo.run("conflicts", status=None)
    assert "resolve" in ran.out and "Example" in ran.out and ran.err == ""


def test_a_murmur_takes_the_scope_of_a_memory(solo):
    solo.ox("murmur", "Reworking the queue", "--scope", "project")
    assert [solo.ox("murmur", "list", "--scope", s, "--json").json["total"] for s in ("project", "team")] == [1, 0]


def test_a_fruitless_search_says_when_the_team_is_not_joined(solo):
    assert "ox init" not in solo.ox("query", "printer").err
    (solo.project / ".ox.toml").write_text('team = "git@example.com:acme/memory.git"\n')
    assert "ox init" in solo.ox("query", "printer").err
