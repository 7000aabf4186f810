"""The README runs, and the manual and the help name only what exists."""

import re
import shlex
import sys
from importlib import import_module

import pytest
import typer

from cli import app
from tests.support import ui
from tests.support.team import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PACKAGES = ("cli", "flows", "recall", "teamctx", "ledger", "merge", "core")
SOURCES = [path for name in PACKAGES for path in (ROOT / name).rglob("*.py")]


def command_lines(text):
    blocks = re.findall(r"(?ms)^ *```sh\n(.*?)^ *```", text)
    lines = (line.strip() for block in blocks for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match("(scripts/)?ox ", line)]


def test_the_readmes_commands_work(team, solo):
    """`scripts/check-install` runs the ones that install."""
    said = {}
    for words in command_lines(PAGES[0].read_text()):
        words = [re.sub("^git@[^#]+", str(team.remote), word) for word in words]
        if words == ["ui"]:
            with ui.serving(solo) as served:
                said["ui"] = served.get()
        else:
            said[words[0]] = solo.run(*words, *["--print", "--scheduler", "cron"] * (words[0] == "timer")).out
    assert "eight connections" in said["query"] and "spooler" in said["agent"] and "spooler" in said["ui"]
    assert "pushed" in said["sync"] and "sync --all --unattended" in said["timer"]


def commands(command=None, path=()):
    command = command or typer.main.get_command(app.build(list(app.COMMANDS)))
    yield path, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*path, name))


COMMANDS = dict(commands())


def unknown(words):
    """The words of a command line that ox would not know."""
    path = max((each for each in COMMANDS if tuple(words[: len(each)]) == each), key=len)
    below = [command for each, command in COMMANDS.items() if each[: len(path)] == path]
    flags = {flag for command in below for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    given = [word.partition("=")[0] for word in words if re.fullmatch(r"--?[a-z][\w=-]*", word)]
    stray = words[len(path) : len(path) + 1] if len(below) > 1 and path != ("murmur",) else []
    return [word for word in given if word not in {*flags, "--help"}] + [w for w in stray if re.fullmatch("[a-z]+", w)]


def mentions(text):
    return command_lines(text) + [each.split() for each in re.findall(r"`ox ([^`|]+)", text)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_real_commands_and_links(page):
    text = page.read_text()
    assert {" ".join(words): unknown(words) for words in mentions(text) if unknown(words)} == {}
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", text)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        headings = re.findall("(?m)^#+ (.*)", file.read_text()) if anchor else []
        assert file.exists() and anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings),
        ]


def test_every_command_has_an_example_that_it_takes():
    leaves = {path: each.help for path, each in COMMANDS.items() if not hasattr(each, "commands") and not each.hidden}
    assert [path for path, text in leaves.items() if f"ox {path[0]}" not in text and path[0] != "conv"] == []
    assert [words for text in leaves.values() for words in mentions(text) if unknown(words)] == []


def test_the_manual_names_every_variable():
    used = {name for path in SOURCES for name in re.findall(r"\b(?:SAGE)?OX_[A-Z_]+", path.read_text())}
    # Those for Codex only carry its own settings to it.
    manual = (ROOT / "docs/formats.md").read_text()
    assert [name for name in used if f"`{name}" not in manual and not name.startswith("OX_CODEX_")] == []


def test_messages_name_real_commands():
    named = (each.split() for path in SOURCES for each in re.findall(r"`ox ([^`|{\"\n]+)", path.read_text()))
    assert [words for words in named if unknown(words)] == []


def test_shell_completion(solo):
    def offered(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return solo.run(env={"_OX_COMPLETE": "complete_bash", **words}).out.split()

    assert offered("ox conf") == ["conflicts", "config"] and offered("ox memory dist") == ["distill"]
    assert offered("ox conflicts resolve x --take l") == ["local"] and offered("ox sy") == ["sync"]


def test_the_python_interface_exists_and_its_example_runs(ana):
    page = (ROOT / "docs/python.md").read_text()
    for module, names in re.findall(r"(?m)^\| `([\w.]+)` \| ([^|]+)", page):
        assert set(re.findall(r"\w+", names)) <= set(vars(import_module(module)))
    example = re.search(r"(?s)```python\n(.*?)```", page)[1]
    ran = ana.run(command=[sys.executable, "-c", example], env={"PYTHONPATH": str(ROOT)})
    assert ran.out == "The kiln needs an hour to cool\n"


def test_contributing_names_real_files():
    paths = re.findall(r"`((?:cli|flows|recall|teamctx|ledger|merge|core|tests)/[\w/.]*)`", PAGES[1].read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("command", [(), ("memory",), ("memory", "put"), ("conflicts", "resolve")])
def test_help_shows_no_type_for_a_flag(solo, command):
    assert "<bool>" not in solo.ox(*command, "--help").out
