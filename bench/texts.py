"""Invented text whose words are as unevenly common as in real notes."""

import itertools
import random

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
WORDS = ["".join(each) for each in itertools.product(_SYLLABLES, repeat=3)]
random.Random(0).shuffle(WORDS)
del WORDS[30_000:]
# Zipf's law, less its first ranks, which are stop words.
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(10, len(WORDS) + 10)))


def sentences(count: int, length: int = 18, seed: int = 1) -> list[str]:
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=length)) for _ in range(count)]
