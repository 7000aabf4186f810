"""Whether two texts say the same: the one rule for search, memories, distillation and suggestions.

Taking two facts for one hides a fact, while missing a duplicate only shows a line twice. No list can hold every
language's ways to negate or count, so the rule lists the harmless differences instead: letter case, spacing, the
final full stop and, in English, a little filler and spelling. Every other character counts, and so does word order.

The prompt hook loads this module, so it imports nothing and compiles no pattern.
"""

_FULL_STOPS = ".!。！।۔"
_CLAUSE_ENDS = ",;:.!?"
_CODE_CHARACTERS = frozenset("`/\\_.=$%")

# Common in English and rare elsewhere. "is", "we", "in", "was" and "to" are words in other languages too.
_ENGLISH_MARKERS = frozenset(
    """the this that with from should must does doesn't don't can't cannot isn't aren't won't never always every when
    before after not need needs uses requires please fyi""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(("not", "no", "never", "cannot", "nor", "without", "almost", "nearly"))
_FILLERS = frozenset(("the", "our", "please", "actually"))
_OPENING_LABELS = frozenset(("fyi", "fyi,", "fyi:", "note:", "reminder:", "remember:", "remember,"))
_CHANGED_BY_ARTICLE = frozenset(("few", "little", "third", "quarter"))  # "a few" is not "few"
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NEGATED_VERBS = "do does did is are was were has have should must".split()  # noqa: SIM905
_SPELLINGS = {
    "%": "percent",
    "can't": "cannot",
    "won't": "will not",
    **{f"{verb}n't": f"{verb} not" for verb in _NEGATED_VERBS},
    **{word: str(number) for number, word in enumerate(NUMBER_WORDS)},
}


def says_the_same(one: str, other: str) -> bool:
    return normal_form(one) == normal_form(other)


def titled(title: str, text: str) -> str:
    """What a record says: "Never do this" turns its text around. A title that only starts the text adds nothing."""
    return text if text.startswith(title) else f"{title}\n{text}"


def normal_form(text: str) -> str:
    """Returns the text without its harmless differences. Use it as a key, to group many texts in linear time."""
    if not text.isascii():
        import unicodedata

        # Not NFKC, which would turn 10² into 102.
        text = unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    words = _lower_case(_split_words(text))
    if _NEGATIONS.isdisjoint(words) and not any(word.endswith("n't") for word in words):
        words = [word for word in words if word != "always"] or words  # but "not always" is not "not"
    if _is_english(words):
        words = _simplify_english(words) or words
    return " ".join(words)


def _split_words(text: str) -> list[str]:
    """Splits at spaces, and between a number and its unit. Drops the final full stop and keeps other punctuation."""
    chunks = text.split()
    if chunks:
        last = chunks[-1].rstrip(_FULL_STOPS)
        if last and not last.endswith("/"):  # the dots of "git add ." and "go test ./..." are arguments
            chunks[-1] = last
    words = []
    for chunk in chunks:
        unit = chunk.lstrip("0123456789")
        if unit != chunk and (unit.isalpha() or unit == "%"):
            words += [chunk.removesuffix(unit), unit]
        else:
            words.append(chunk)
    return words


def _lower_case(words: list[str]) -> list[str]:
    # Not casefold(), which would confuse the German "in Maßen" (a little) with "in Massen" (a lot).
    pairs = zip(["", *words], words, strict=False)
    return [word if _case_matters(previous, word) else word.replace("İ", "i").lower() for previous, word in pairs]


def _case_matters(previous: str, word: str) -> bool:
    """True for flags (-f, -F), for paths and code, and for units (5 m, 5 M; 5 Mb, 5 MB)."""
    word = word.rstrip(_CLAUSE_ENDS)
    if word.lstrip("(\"'").startswith("-") or not _CODE_CHARACTERS.isdisjoint(word):
        return True
    is_unit = previous[-1:].isdigit() and len(word) <= 4
    return is_unit and (len(word) == 1 or not word.isupper())


def _is_english(words: list[str]) -> bool:
    has_other_letters = any(character.isalpha() for word in words for character in word if not character.isascii())
    return not has_other_letters and not _ENGLISH_MARKERS.isdisjoint(words)


def _simplify_english(words: list[str]) -> list[str]:
    if words[0] in _OPENING_LABELS:
        words = words[1:]
    simple = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if not _is_filler(word, following):
            simple.append(_respell(word))
    return simple


def _is_filler(word: str, following: str) -> bool:
    following = following.rstrip(_CLAUSE_ENDS)
    if word in ("a", "an"):  # in "copy a to b" it is a name
        return len(following) > 2 and following.isalpha() and following not in _CHANGED_BY_ARTICLE
    return word in _FILLERS and following != ""


def _respell(word: str) -> str:
    """Gives one spelling to contractions and numbers. Plurals stay apart: "an hour" is not "hours"."""
    first, *thousands = word.split(",")
    if first.isdigit() and len(first) <= 3 and all(part.isdigit() and len(part) == 3 for part in thousands):
        return word.replace(",", "")
    return _SPELLINGS.get(word, word)
