"""Turns text into what SQLite's tokenizer should see, and a query into plain words that are never FTS syntax."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Sequence

TOKENIZER = "porter unicode61 remove_diacritics 2 categories ''L* N* Co M*''"  # to stand between quotes
MOST_TERMS = 64
STOP_WORDS = frozenset(
    """a an the of to in on at for and or is are was were be been being am do does did has have had what when where
    which who whom whose why how with by from as it its that this these those s t d ll re ve m i me my we us our you
    your he him his she her they them their there here if so than then can could would should will shall might about
    into any some ever please also just anyone anybody someone""".split()  # noqa: SIM905
)

_TO_WORDS = "".join(each.lower() if each.isalnum() else " " for each in map(chr, range(128)))  # the same, for ASCII
_CAMEL = re.compile(r"[A-Z](?:(?<=[a-z].)|[A-Z][a-z]{2})")  # starting with the rarer letters makes it quick
# Left as text, for `re` to compile on first use: these take milliseconds.
_PARTS = r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z]+\d*|\d+"
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+"
)


def split(text: str, *, query: bool = False) -> list[str]:
    """An identifier gives itself and its parts. Text without spaces gives each pair of characters."""
    if not text.isascii():
        from core import letters

        text = re.sub(_UNSPACED, lambda run: _pairs(run[0], query), letters.plain(text))
    if not _CAMEL.search(text):
        return text.translate(_TO_WORDS).split() if text.isascii() else text.casefold().split()
    found = []
    for word in re.findall("[^\\W_]+", text) if text.isascii() else text.split():
        found.append(word.casefold())
        if _CAMEL.search(word):
            found += [part.casefold() for part in re.findall(_PARTS, word)]
    return found


def _pairs(run: str, query: bool) -> str:
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    if not pairs:
        return f" {run} "
    # An ideograph is a word by itself, so a query for one alone must find it. A longer query needs only the pairs.
    singles = [] if query else [each for each in run if each >= "\u3400"]
    return f" {' '.join(pairs + singles)} "


def of_query(text: str) -> list[str]:
    """A query's distinct words. Stop words are left out, unless it has no others."""
    every = list(dict.fromkeys(split(text, query=True)))
    return ([word for word in every if word not in STOP_WORDS] or every)[:MOST_TERMS]


class Stemmer:
    """SQLite's own tokenizer on a scratch table, so that stems agree with the index by construction."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        self._db.executescript(f"""
            CREATE VIRTUAL TABLE scratch USING fts5(head, body, content='', columnsize=0, tokenize='{TOKENIZER}');
            CREATE VIRTUAL TABLE places USING fts5vocab(scratch, instance);
            CREATE VIRTUAL TABLE totals USING fts5vocab(scratch, row);
        """)

    def _load(self, texts: Iterable[tuple[str, str]]) -> None:
        self._db.executescript("BEGIN; INSERT INTO scratch(scratch) VALUES ('delete-all')")
        rows = ((number, *text) for number, text in enumerate(texts))
        self._db.executemany("INSERT INTO scratch(rowid, head, body) VALUES (?, ?, ?)", rows)
        self._db.execute("COMMIT")

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        """Each stem, with a word that has it."""
        return {stem: word for word, stem in self.stem_each(words).items()}

    def stem_each(self, words: Collection[str]) -> dict[str, str]:
        """Each word's stem."""
        listed = list(words)
        self._load((word, "") for word in listed)
        return {listed[number]: stem for stem, number in self._db.execute("SELECT term, doc FROM places")}

    def positions(self, texts: Iterable[str], stems: Collection[str]) -> dict[tuple[int, int], str]:
        """Where these stems occur, by the text's number and the position in it."""
        self._load((text, "") for text in texts)
        asked = f"SELECT doc, offset, term FROM places WHERE term IN ({', '.join('?' * len(stems))})"
        return {(number, position): stem for number, position, stem in self._db.execute(asked, list(stems))}

    def frequencies(self, texts: Iterable[tuple[str, str]]) -> list[tuple[str, int]]:
        """Each stem, with the number of texts that hold it."""
        self._load(texts)
        return self._db.execute("SELECT term, doc FROM totals").fetchall()

    def occurrences(self, texts: Iterable[tuple[str, str]], stems: Collection[str]) -> list[tuple[int, str, bool]]:
        """For each occurrence of these stems: the text's number, the stem, and whether it is in the head."""
        self._load(texts)
        asked = f"SELECT doc, term, col = 'head' FROM places WHERE term IN ({', '.join('?' * len(stems))})"
        return self._db.execute(asked, list(stems)).fetchall()
