"""The secret scan: how many made-up secrets it finds, how often it refuses real texts, and how its time grows.

    python -m bench.secret_scan [--cases FILE] [--show] [DATA...]

A case is a model-written, model-labelled line with slots for values, which are filled at random, so that no file
holds what looks like a credential. The default cases were not used to tune the scan. Each DATA is a gzipped JSON or
JSONL file of real texts with no secret in them: its `text`, `base`, `ours`, `theirs` and `resolved` fields are read.
"""

import argparse
import gzip
import json
import random
import re
import string
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import measure
from core import secrets

FILLINGS = 5
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
    "b64": _ALNUM + "+/",
    "b64url": _ALNUM + "-_",
}
_WORDS = ("Summer", "Falcon", "Printer", "Maple", "Orange", "Harbour", "Tiger", "Winter")


def filled(case: str, chance: random.Random) -> str:
    def value(slot: re.Match[str]) -> str:
        kind, _, length = slot[1].partition(":")
        if kind == "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        if kind == "humanpw":
            return f"{chance.choice(_WORDS)}{chance.randrange(10, 2030)}{chance.choice('!#$@*')}"
        if kind == "pw":
            return "".join(chance.choices(_ALNUM + chance.choice(("", "!@#$%^&*")), k=chance.randint(10, 16)))
        return "".join(chance.choices(_ALPHABETS[kind], k=int(length)))

    return re.sub("‹([a-z0-9:]+)›", value, case)


def on_cases(file: Path, show: bool) -> None:
    chance = random.Random(1)
    tried, flagged = Counter[tuple[bool, str]](), Counter[tuple[bool, str]]()
    for case in map(json.loads, file.read_text().splitlines()):
        texts = [filled(case["text"], chance) for _ in range(FILLINGS)]
        wrong = [text for text in texts if bool(secrets.find(text)) != case["secret"]]
        for kind in (case["kind"], "all"):
            tried[case["secret"], kind] += FILLINGS
            flagged[case["secret"], kind] += FILLINGS - len(wrong) if case["secret"] else len(wrong)
        if show and wrong:
            print("missed" if case["secret"] else "refused", len(wrong), repr(wrong[0][:200]))
    for is_secret, kind in sorted(tried, reverse=True):
        verdict = "secrets found" if is_secret else "look-alikes refused"
        what = f"{verdict}: {kind}, of {tried[is_secret, kind] // FILLINGS}"
        share = flagged[is_secret, kind] / tried[is_secret, kind]
        measure.report(what, share, at_least=0.95 if is_secret and kind == "all" else None)


def _texts(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from (text for name, each in value.items() for text in _texts(each, name))
    elif isinstance(value, list):
        yield from (text for each in value for text in _texts(each, key))
    elif isinstance(value, str) and key in ("text", "base", "ours", "theirs", "resolved"):
        yield value


def on_real_texts(files: list[Path], show: bool) -> None:
    texts = set[str]()
    for file in files:
        content = gzip.decompress(file.read_bytes())
        texts.update(
            _texts([json.loads(each) for each in (content.splitlines() if ".jsonl" in file.name else [content])])
        )
    alarms = [(text, secret) for text in sorted(texts) if (secret := secrets.find(text))]
    for text, secret in alarms if show else ():
        print(secret.name, repr(text[max(0, secret.start - 70) : secret.end + 20][:200]))
    measure.report(f"real texts refused, of {len(texts):,}", len(alarms))
    measure.report("in 2,000", 2000 * len(alarms) / len(texts), at_most=1)


def on_growth() -> None:
    def seconds(text: str) -> float:
        started = time.process_time()
        secrets.find_all(text)
        return time.process_time() - started

    units = (
        *("eyJ", "sk-", "://a:", "<private> tag<", "password=", "password: a ", 'token="', "bearer a", "-----BEGIN "),
        *("key ", "| password |\n|-|\n", "curl -u ", ":@tcp(", "a,password\n", "The api key is in the vault. "),
    )
    growth = (seconds(unit * (1_000_000 // len(unit))) / seconds(unit * (100_000 // len(unit))) for unit in units)
    measure.report("ten times the text, on the worst of 15 repeated fragments: times as long", max(growth), at_most=15)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("secret_cases.jsonl"))
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    on_cases(given.cases, given.show)
    if given.data:
        on_real_texts(given.data, given.show)
    on_growth()
