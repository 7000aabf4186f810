import platform
import re
from pathlib import Path

from cli import main
from recall import query

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


def test_an_unexpected_error_names_a_log_with_its_traceback_and_the_versions(solo, monkeypatch, capsys):
    def broken(*_):
        raise ZeroDivisionError(f"while reading {TOKEN[:4]}{TOKEN[4:]}")

    monkeypatch.setattr(query, "find", broken)
    with solo.machine():
        assert main.run(["query", "kiln"]) == 1
    said = capsys.readouterr().err
    assert "ZeroDivisionError" in said and "Traceback" not in said
    logged = Path(re.search(r"traceback is in (\S+);", said)[1]).read_text()
    assert "in broken" in logged and "ox-memory" in logged and platform.python_version() in logged
    assert TOKEN not in logged


def test_bad_input_is_no_bug(solo):
    solo.ox("query", status=2)
    assert list(solo.home.rglob("errors.log")) == []
