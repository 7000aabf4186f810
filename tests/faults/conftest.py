import pytest

from tests.support.team import Team

pytest.register_assert_rewrite("tests.faults.fleet", "tests.faults.scenes", "tests.support.crash")


@pytest.fixture
def team(tmp_path):
    """In a folder of its own, which can be saved and restored."""
    (tmp_path / "world").mkdir()
    return Team(tmp_path / "world")
