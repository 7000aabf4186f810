"""A typed path is tried from the current folder, and then from the project's root."""

import pytest

from core.workspace import locate


@pytest.fixture
def inside(solo):
    """A folder below the project's root. `both.md` is in either."""
    folder = solo.project / "src"
    folder.mkdir()
    for path, text in {"top.md": "top", "both.md": "outer", "src/both.md": "inner", "src/kiln.py": "kiln"}.items():
        (solo.project / path).write_text(f"The {text} note\n")
    return folder


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("kiln.py", "src/kiln.py"),
        ("src/kiln.py", "src/kiln.py"),
        ("top.md", "top.md"),
        ("../top.md", "top.md"),
        ("both.md", "src/both.md"),
        ("*.py", "src/*.py"),
        ("src/", "src/"),
        ("to/come.py", "to/come.py"),
        ("./to_come.py", "src/to_come.py"),
    ],
)
def test_a_path_is_spelt_from_the_root(solo, inside, typed, meant):
    assert locate.in_project(typed, solo.project, inside) == meant


@pytest.mark.parametrize(("typed", "word"), [("both.md", "inner"), ("top.md", "top"), ("src/kiln.py", "kiln")])
@pytest.mark.parametrize(
    "command", ["memory put --file", "remember --file", "plan save --file", "import", "memory import"]
)
def test_every_command_that_reads_a_file_finds_it(solo, inside, command, typed, word):
    if typed.endswith(".py"):
        typed = str((inside / "kiln.py").rename(inside / "kiln.md").relative_to(solo.project))
    (inside / typed if word == "inner" else solo.project / typed).write_text(f"# Heat\n\nThe {word} note is here\n")
    solo.ox(*command.split(), typed, cwd=inside)
    found = solo.ox("query", "note", "--json").json["local_results"]
    assert any(f"The {word} note" in hit["text"] for hit in found)


def test_a_search_by_file_finds_what_was_recorded_from_elsewhere(solo, inside):
    solo.ox("murmur", "Reworking the burner", "--files", "kiln.py", cwd=inside)
    for typed, folder in (("src/kiln.py", solo.project), ("kiln.py", inside), ("src/kiln.py", inside)):
        (hit,) = solo.ox("query", "--files", typed, "--json", cwd=folder).json["local_results"]
        assert hit["files"] == ["src/kiln.py"]
