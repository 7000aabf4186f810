import pytest


def file(member):
    return member.home / ".config/ox/config.toml"


def test_set_get_unset(solo):
    assert solo.ox("config", "get", "sync.park").out == "true\n"
    assert solo.ox("config", "set", "sync.park", "no").out == "Set sync.park to false.\n"
    assert solo.ox("config", "get", "sync.park", "--json").json["value"] is False
    assert "sync.park = false  (user)" in solo.ox("config", "list").out
    assert solo.ox("config", "unset", "sync.park", "--json").json["source"] == "default"
    assert "was not set" in solo.ox("config", "unset", "sync.park").out


def test_a_projects_value_applies_there_only(solo):
    solo.ox("config", "set", "sync.timeout_seconds", "90", "--project")
    assert "keeps its own value" in solo.ox("config", "set", "sync.timeout_seconds", "60").err
    assert solo.ox("config", "get", "sync.timeout_seconds").out == "90\n"
    assert solo.ox("config", "get", "sync.timeout_seconds", "--general").out == "60\n"
    assert solo.ox("config", "get", "sync.timeout_seconds", cwd=solo.home).out == "60\n"
    listed = solo.ox("config", "list", "--project", "--json").json["settings"]
    assert [entry["name"] for entry in listed if entry["source"] == "project"] == ["sync.timeout_seconds"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("get", "sync.prak"), "Did you mean sync.park?"),
        (("unset", "timeout"), "Did you mean sync.timeout_seconds or model.timeout_seconds?"),
        (("set", "zzz", "1"), "ox config list"),
        (("set", "sync.park", "maybe"), "true or false"),
        (("set", "sync.timeout_seconds", "-5"), "from 1 to 3600"),
        (("set", "sync.timeout_seconds", "1.5"), "whole number"),
    ],
)
def test_mistakes_say_what_would_work(solo, arguments, said):
    assert said in solo.ox("config", *arguments, status=2).err
    assert not file(solo).exists()


def test_a_misspelt_name_in_the_file_is_pointed_out(solo):
    solo.ox("config", "set", "sync.park", "false")
    file(solo).write_text("[sync]\nprak = false\n")
    assert "Did you mean sync.park?" in solo.ox("config", "list").err
    solo.ox("config", "unset", "sync.prak")
    assert "warning" not in solo.ox("config", "list").err


def test_a_broken_file_is_never_overwritten(solo):
    solo.ox("config", "set", "sync.park", "false")
    file(solo).write_text("# mine\n[sync\n")
    assert "line 2" in solo.ox("config", "set", "sync.park", "true", status=2).err
    assert file(solo).read_text() == "# mine\n[sync\n"
