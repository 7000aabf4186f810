"""This installation: its version, and a random id that says nothing about the machine."""

import os
import re
from functools import cache

from core import durable, folders, locks


@cache
def version() -> str:
    from importlib import metadata

    return metadata.version("ox-memory")


def identifier() -> str:
    file = folders.state() / "machine.json"
    known = str(durable.read_state(file).get("id"))
    if re.fullmatch("[0-9a-f]{16}", known):
        return known
    with locks.held(folders.state() / "machine.lock", 10):
        if not re.fullmatch("[0-9a-f]{16}", str(durable.read_state(file).get("id"))):
            durable.write_json(file, {"id": os.urandom(8).hex()})
        return str(durable.read_state(file)["id"])
