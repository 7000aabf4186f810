"""A program written against a release keeps working."""

import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from core import old_names
from tests.releases.support import COMMITS, FIXTURES
from tests.support.team import ROOT


def find(module, name):
    found = import_module(module)
    owner, _, member = name.partition(".")
    found = getattr(found, owner)
    if not member or hasattr(found, member):
        return getattr(found, member, found)
    assert any(member in inspect.get_annotations(each) for each in found.__mro__), "it is gone"
    return None


def check_parameters(function, released):
    """Each released parameter keeps its name, its place and its default, and no new one is required."""
    positional, _, keywords = ([word for word in part.split(",") if word] for part in released.partition("*"))
    signature = inspect.signature(function)
    own = [None] * (next(iter(signature.parameters), "") == "self")
    names = [word.rstrip("=") for word in positional]
    assert list(signature.parameters)[len(own) :][: len(names)] == names, f"its parameters are now {signature}"
    signature.bind(*own, *names, **{word.rstrip("="): None for word in keywords})
    signature.bind(*own, **{word: None for word in positional + keywords if not word.endswith("=")})


@pytest.mark.parametrize("number", COMMITS)
def test_every_released_name_takes_the_same_arguments(number):
    broken = []
    for line in (FIXTURES / number / "names.txt").read_text().splitlines():
        module, name, parameters = re.fullmatch(r"(\S+) ?([\w.]*)(?:\((.*)\))?", line).groups()
        try:
            found = find(module, name) if name else import_module(module)
            assert not (name and inspect.ismodule(found)), "a submodule hides it"
            if parameters is not None:
                check_parameters(found, parameters)
        except (ImportError, AttributeError, AssertionError, TypeError) as error:
            broken.append(f"{line}: {str(error).splitlines()[0]}")
    assert not broken, "\n".join(broken)


def test_no_row_of_the_table_is_hidden_by_a_name_of_today():
    for module, names in old_names.NAMES.items():
        assert not names.keys() & vars(import_module(module)), module


def test_a_program_written_against_the_first_release(ana, ben):
    ran = ana.run(
        command=[sys.executable, str(Path(__file__).with_name("program_1.py"))], env={"PYTHONPATH": str(ROOT)}
    )
    assert ran.out == "done\n"
    ben.sync()
    assert ben.facts() == ["The kiln needs an hour"] and ben.read("docs/kiln.md") == "Hot\n"


def test_the_table_is_loaded_only_for_an_old_name():
    code = """if True:
        import sys
        import cli.main, cli.hooks, flows.sync.runner, recall.hook, recall.session_start
        assert "core.old_names" not in sys.modules
        import core.checkout, core.repo.checkout
        assert core.checkout is core.repo.checkout
        assert not hasattr(core.checkout, "no_such_name")
    """
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
    with pytest.raises(ModuleNotFoundError):
        import_module("core.no_such_module")


@pytest.mark.parametrize(
    ("module", "name"), [("ledger.murmurs", "Murmur"), ("merge.plan", "Plan"), ("core.git", "run")]
)
def test_a_star_import_gives_the_released_names(module, name):
    names = {}
    exec(f"from {module} import *", names)
    assert name in names
