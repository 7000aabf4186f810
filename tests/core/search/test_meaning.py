"""Search by meaning: with the real model in the slow lane, and without one in the fast lane."""

import json
import os
import shutil
import socket
import sys

import pytest

from cli.mcp.server import Server
from core.search.meaning import files, use
from tests.cli.mcp.test_tools import connected
from tests.support import ui
from tests.support.team import OX
from tests.support.told import found

BILLED, QUESTION = "Customers are billed on the first of each month", "When do we charge clients"
NOTES = [
    BILLED,
    "The scanner battery takes an hour to charge",
    "retry_limit is read in src/print/worker.py",
    "The limit on retries for print jobs is set in the worker's source",
    "Deploys are frozen on Fridays",
]
# Taken before the tests' environment is sealed. The download is kept between runs.
HUB = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_")) or "proxy" in name.lower()}
HUB.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
NO_HUB = {"HF_HUB_OFFLINE": "1"}


@pytest.fixture
def noted(solo):
    solo.ox("config", "set", "search.meaning", "true")
    solo.ox("memory", "put", stdin=json.dumps([{"content": each} for each in NOTES]))
    return solo


@pytest.fixture
def ready(noted):
    assert noted.run("index", "--json", env=HUB).json["embedded"] == len(NOTES)
    return noted


def texts(member, words, *flags):
    return [each["text"] for each in found(member, words, *flags).values()]


@pytest.mark.parametrize(
    ("model", "why"),
    [(None, "Run `ox index`"), ("/no/such/folder", "holds no model"), ("./models", "names no model"), ("", "extra")],
)
def test_without_a_model_search_goes_by_words_and_says_so_once(noted, monkeypatch, model, why):
    if model:
        noted.ox("config", "set", "search.model", model)
    if why == "extra":
        monkeypatch.setattr(files, "_LIBRARIES", ("no_such_library",))
    run = noted.ox if why == "extra" else noted.run
    first, second = (run("query", "billed", env=NO_HUB) for _ in range(2))
    assert BILLED in first.out and why in first.err and second.err == ""
    assert run("index", "--unattended", env=NO_HUB).err == ""
    assert "search.model" in run("index", env=NO_HUB, status=1).err or why == "extra"


def test_a_damaged_model_is_named(noted):
    for name in ("tokenizer.json", "model.onnx"):
        (noted.home / name).write_text("{}")
    noted.ox("config", "set", "search.model", noted.home)
    ran = noted.run("query", "billed")
    assert BILLED in ran.out and "cannot be used" in ran.err


@pytest.mark.slow
def test_a_paraphrase_is_found_an_identifier_wins_and_nonsense_finds_nothing(ready, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    assert texts(ready, QUESTION)[0] == BILLED
    for exact in ("retry_limit", "src/print/worker.py", "where is retry_limit set"):
        assert texts(ready, exact)[0] == NOTES[2]
    assert texts(ready, "sourdough recipes") == texts(ready, QUESTION, "--kind", "plan") == []

    ready.ox(
        "memory", "put", stdin=json.dumps([{"content": each} for each in ("เครื่องพิมพ์เสีย", "काम बाकी है", "Сервер упал")])
    )
    assert [text for words in ("🙂", "ภูเขา", "कम", "как испечь хлеб", "xqzv") for text in texts(ready, words)] == []

    [old] = found(ready, "billed", "-k", "1")
    memory = ready.ox("remember", "Invoices go out to customers every quarter", "--replaces", old, "--json").json["id"]
    assert next(iter(found(ready, QUESTION))) == memory and BILLED not in texts(ready, QUESTION)
    assert BILLED in texts(ready, QUESTION, "--include-superseded")


@pytest.mark.slow
def test_vectors_outlive_the_index_and_come_back_after_damage(ready):
    assert ready.ox("index", "--rebuild", "--json").json["embedded"] == 0
    [file] = ready.home.glob(".cache/ox/vectors/*/*.sqlite")
    file.write_bytes(b"junk" * 2000)
    assert BILLED in texts(ready, "billed")
    assert texts(ready, QUESTION)[0] == BILLED


@pytest.mark.slow
def test_embedding_goes_in_steps_and_words_find_the_rest_meanwhile(ready, monkeypatch):
    ready.ox("memory", "put", stdin=json.dumps([{"content": f"Kiln shelf{number} is full"} for number in range(30)]))
    assert texts(ready, "shelf3")[0] == "Kiln shelf3 is full"
    monkeypatch.setattr(use, "_STEP", 5)

    def interrupt(text):
        if "embedding" in text and ": 10 of" in text:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("cli.output.progress", interrupt)
        ready.ox("index", status=None)
    assert ready.ox("index", "--json").json["embedded"] == 30 - 8 - 10


@pytest.mark.slow
def test_a_folder_serves_as_the_model_for_the_tools_and_the_page(ready):
    with ready.machine():
        model = files.find("Xenova/all-MiniLM-L6-v2")
    shutil.copy(model.tokenizer, ready.home / "tokenizer.json")
    shutil.copy(model.weights, ready.home / "model.onnx")
    ready.ox("config", "set", "search.model", ready.home)
    with ready.machine(), connected(Server(str(ready.project))) as agent:
        assert BILLED in agent("memory_search", query=QUESTION)
        assert BILLED in agent("observation_put", text="Clients get their monthly invoice on the fifteenth")
    ready.ox("remember", "Passwords expire after ninety days")
    with ui.serving(ready) as page:
        assert BILLED in page.get("browse/search", q=QUESTION)
        assert "ninety days" in page.get("memories", q="credential rotation period")


@pytest.mark.slow
def test_neither_a_hook_nor_a_put_loads_the_model(ready):
    call = json.dumps({"cwd": str(ready.project), "prompt": "Which customers are billed?"})
    for arguments in (
        ("memory", "put", BILLED),
        ("agent", "hook", "UserPromptSubmit"),
        ("agent", "hook", "SessionStart"),
    ):
        ran = ready.run(*arguments, stdin=call, command=[sys.executable, "-X", "importtime", OX[1]])
        assert ran.out and "numpy" not in ran.err and "onnxruntime" not in ran.err
