"""The rules on the code's shape that import-linter cannot hold."""

import ast
import re

import pytest

from tests.releases.interface import PACKAGES
from tests.support.team import ROOT

SOURCES = {str(path.relative_to(ROOT)): path.read_text() for name in PACKAGES for path in (ROOT / name).rglob("*.py")}


@pytest.mark.parametrize(
    ("pattern", "home"),
    [
        (r"\b(import_module|__import__)\(", "core/compat.py"),
        (r"\bflock\(", "core/locks.py"),
        (r"\b(FROM|JOIN) (passages|keys|search)\b", "core/search/"),
        (r"(?<![\w.])print\(|sys\.std(out|err)\b", "cli/"),
    ],
    ids=["import by string", "locks", "SQL on the index", "printing"],
)
def test_it_has_one_home(pattern, home):
    users = [path for path, text in SOURCES.items() if re.search(pattern, text)]
    assert users and [path for path in users if not path.startswith(home)] == []


def test_flows_has_only_folders():
    assert [path.name for path in (ROOT / "flows").glob("*.py")] == ["__init__.py"]


def test_an_init_file_at_most_hooks_in_the_old_names():
    for path, text in SOURCES.items():
        if path.endswith("/__init__.py"):
            assert ast.unparse(ast.parse(text)) in ("", "import core", "from core import compat\ncompat.install()"), (
                path
            )


def test_the_flat_modules_of_core_know_none_of_its_folders():
    flat = {path: text for path, text in SOURCES.items() if re.fullmatch(r"core/\w+\.py", path)}
    assert [path for path, text in flat.items() if re.search(r"from core\.(search|workspace|models|repo)", text)] == []
