"""Finds a secret by its label, in shell, code, settings, tables and prose.

A label and its value are judged together. The plainer the label and the assignment, the less the value has to look
like a secret: `PASSWORD=swordfish` is one, while a value that merely stands near the word "token" must look random.
Every look around a label is bounded, so the time stays linear.
"""

import re
import string
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from core.secret_values import FOREIGN_LABELS, LABEL_PARTS, Look, look_of


class Label(Enum):
    PASSWORD = ("password", "a password")
    KEY = ("api-key", "an API key or secret")
    TOKEN = ("token", "a token or secret")
    VAGUE = ("token", "a key or secret")  # such as a name that only ends in `_KEY`


class Found(NamedTuple):
    start: int
    end: int
    label: Label


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TRIGGER = re.compile(f"(?i)(?P<foreign>{'|'.join(FOREIGN_LABELS)})|{'|'.join(LABEL_PARTS)}")
_IN_A_NAME = string.ascii_letters + string.digits + "_.-"
_LONGEST_NAME = 60
_PASSWORD = re.compile(
    r"[a-z]{0,12}pass(?:word|wd|phrase|code)|(?:db|pg|ssh|require|store|key|user|admin|root)?(?:pass|pwd?)|psk"
)
_KINDS_OF_KEY = _set_of(
    """api access secret private client signing encryption master license licence app application account auth session
    integration subscription shared service admin consumer routing ingest deploy webhook hmac write unseal recovery"""
)
_VAGUE = _set_of("keys tokens secrets passwords creds credential credentials auth authorization")
_KEY = re.compile(r"(?:api|access|secret|private|client|auth|app)(?:key|secret|token)")
# After the label, these make it a fact about the secret, and before it, a thing that is done with one.
_ABOUT = _set_of(
    """file path dir url uri endpoint name names id ids length len size min max policy hash hashed digest field label
    hint prompt type format regex pattern ttl expiry expires timeout lifetime age count limit header prefix
    suffix env var ref arn version commit sha rev fingerprint checksum algorithm alg provider class manager
    encoder validator strength reset input placeholder error message text title enabled required command cmd
    helper alias store scanning address"""
)
_DONE_WITH = _set_of("""ask forgot forgotten reset change require use has is show hide enter allow no check confirm""")
_NO_SECRET = _set_of(
    """checksum public pub publishable primary foreign cache partition sort idempotency page next host site gpg"""
)

_QUOTES = "\"'`"
_SIGN = re.compile(
    r"""(?x) ["'`*\]\ ]{0,12}?
    (?: \([^()\n]{1,30}\)[ *]{0,3} )?
    (?: (?::[ ]?|[ ]As[ ]|[ ]) [&A-Za-z][\w\[\]|.<>?]{1,30}(?:[ ]\|[ ]None)? [ ]{1,3} (?==) )?
    (?P<sign> :=|=>|\?=|=(?![=~])|:(?!:)|：|\|{1,2}|→|[ ][—–][ ]|</t[dh]>\s{0,40}<td>|(?<=[\w"'])>|(?<=["']),|\((?=["'])
            | (?<=["'])[ ]{1,3}value=|'s[ ]|[ ](?:is|was|to|as)(?::|(?=\s))|[ \t](?=[^\s|=:*(—–→]) )
    (?P<gap> [ \t*]{0,40} )"""
)
_VALUE = re.compile(
    r"""(?x) [bruN@]? (?P<quote>["'`]{1,8}) (?P<quoted>[^\s"'`,}\])][^\n"'`]{0,4095}+)
    | (?P<bare>(?:(?!</|[;&,][\w ]{1,30}=|,\s|\*\*(?:\s|$))[^\s"'`|]){1,4096}+)"""
)
# The value may stand in a call that only wraps it, or in a field beside the one that holds its name.
_WRAPPER = re.compile(
    r"""(?x) (?:new[ ])? (?:[\w.:]{0,20}(?:[Ss]tring|Str|Secret|from|of|Some|[bB]ytes?)|\[\]byte) \( (?=b?["'])
    | ConvertTo-SecureString[ ](?:-String[ ])?"""
)
_IN_A_FIELD = re.compile(
    r"""(?x) (?: </\w{1,12}>\s{0,40}<(?:value|string) | "{1,8}[ ]\{[^{}]{0,200}?\bdefault[ ]{0,20} )
    (?P<sign>[>=]) (?P<gap>[ ]?)"""
)
_LEADS_TO_A_LABEL = re.compile(
    r"""(?P<value>[^\s"'`*]{8,60}\**?)["'`*]{0,3} (?:is|was|as) (?:the|our|my|its|your) (?:[\w-]{1,20} ){0,3}\Z"""
)
_WITH_A_USER = re.compile(
    r"""[:*= ]{1,6}(?:(?:are|is|with) )?["'`]?[\w.@-]{1,40}["'`]? ?[/:] ?["'`]?([^\s"'`]{6,60})"""
)
_NEAR = 70  # characters
_CANDIDATE = re.compile(r"[^\s\"'`|(),;=<>]{8,4096}+=*")
_OF_A_COMMIT = re.compile(
    r"(?i)\b(?:commit|fix(?:ed|es)?|sha\w*|rev\w*|merged?|since|in|at|by|see|id|hash|digest|\w*sum)\W{1,4}\Z"
)
_NEXT_ROW = re.compile(r"[^\n]{0,1000}+\n{1,4}+[ |]*+(?=[^\n]{0,1000}?[|+])")
_RULE = re.compile(r"[-+:= |]{1,1000}+(?:\n|\Z)")
_MOST_ROWS = 2000
_NEEDED_IN_A_CELL = {Label.PASSWORD: Look.MIXED, Label.KEY: Look.STRONG}
_LONG = 200  # characters; labels inside a harmless value of this length are skipped


def find(text: str) -> Iterator[Found]:
    text = _unescaped(text)
    at = 0
    while trigger := _TRIGGER.search(text, at):
        start, end = trigger.span()
        if not trigger["foreign"]:
            lead = text[max(at, start - _LONGEST_NAME) : start]
            start -= len(lead) - len(lead.rstrip(_IN_A_NAME))
            tail = text[end : end + _LONGEST_NAME]
            end += len(tail[: len(tail) - len(tail.lstrip(_IN_A_NAME))].rstrip("."))
        at = end
        before = text[max(0, start - 80) : start].rpartition("\n")[2]
        label = Label.PASSWORD if trigger["foreign"] else _label(text[start:end], before)
        is_filtered_in_a_template = before.rfind("{{") > before.rfind("}}") and text.startswith(" |", end)
        if label is None or is_filtered_in_a_template:
            continue
        sign = _IN_A_FIELD.match(text, end) or _SIGN.match(text, end)
        value = sign and _VALUE.match(text, (_WRAPPER.match(text, sign.end()) or sign).end())
        found = _assigned(text[start:end], before, label, sign, value) if sign and value else None
        found = found or _after_a_user(text, start, end) or _nearby(text, end, label)
        found = found or _named_first(start, before, label)
        if found:
            at = max(at, found.end)
            yield found
        elif value and len(value["bare"] or "") > _LONG:
            at = value.end()
        elif "|" in before or text[end : end + 40].lstrip(" *`").startswith("|"):
            yield from _column(text, end, label)
        elif before[-1:] in (",", ";", "\t") or text[end : end + 1] in (",", ";", "\t"):
            yield from _separated_column(text, start, before, label)


def _unescaped(text: str) -> str:
    """JSON's escapes as what they stand for, at the same offsets."""
    if "\\" not in text:
        return text
    meant = {"n": "\n", "r": "\n", "t": " "}
    return re.sub(r"""\\{1,7}+(["'nrt])""", lambda found: meant.get(found[1], found[1]) * len(found[0]), text)


@lru_cache(maxsize=1000)
def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _label(name: str, before: str) -> Label | None:
    words = _words(name)
    for number in reversed(range(len(words))):
        previous = words[number - 1] if number else "".join(_words(before[-20:])[-1:])
        label = _label_of_word(words[number], previous, is_alone=len(words) == 1)
        if label is None:
            continue
        if _ABOUT.intersection(words[number + 1 :]) or previous in _NO_SECRET or words[0] == "public":
            return None
        return Label.VAGUE if _DONE_WITH.intersection(words[:number][:1]) and words[0] != "confirm" else label
    return None


def _label_of_word(word: str, previous: str, *, is_alone: bool) -> Label | None:
    if _PASSWORD.fullmatch(word) and word != "nopasswd":
        return Label.PASSWORD
    if _KEY.fullmatch(word) or (word in ("key", "secret", "token") and previous in _KINDS_OF_KEY):
        return Label.KEY
    if word.endswith(("token", "secret")):
        return Label.TOKEN
    if word in _VAGUE or (word == "key" and not is_alone):
        return Label.VAGUE
    return None


def _assigned(name: str, before: str, label: Label, sign: re.Match[str], value: re.Match[str]) -> Found | None:
    text = value.string
    if value.end() - value.start() < 3:
        return None
    is_quoted = bool(value["quoted"])
    first, last = value.span("quoted" if is_quoted else "bare")
    if not is_quoted:
        last = first + len(value["bare"].rstrip(".,;:?)]}。"))
    after = text[last : last + 80].partition("\n")[0]
    needed = _needed(label, name, sign["sign"], sign["gap"], value["quote"] or "", before, after)
    found = text[first:last]
    look = look_of(found, quoted=is_quoted and value["quote"][0] != "`")
    if look < needed or (look == Look.WORD and _reads_as_text(found, name)):
        return None
    if label is Label.VAGUE and sign["sign"].strip() in ("", "|") and re.fullmatch("[0-9A-Fa-f]+", found):
        return None  # a checksum or a fingerprint
    return None if _is_a_commit(found, before, sign["sign"]) else Found(first, last, label)


def _needed(label: Label, name: str, sign: str, gap: str, quote: str, before: str, after: str) -> Look:
    """How much like a secret the value must look."""
    is_assignment = sign in ("=", ":", ":=", "=>", "?=") or (sign.endswith((">", "value=")) and "<td" not in sign)
    is_literal = is_assignment and quote[:1] in ('"', "'")
    is_flag = name.startswith("-")
    is_short = _words(name)[-1:] in (["pass"], ["pw"], ["pwd"]) and len(_words(name)) == 1
    if label is Label.VAGUE or (before.endswith(("/", ":")) and sign == ":"):
        return Look.RANDOM
    if label is Label.TOKEN:
        return Look.STRONG if is_assignment or is_flag else Look.RANDOM
    if label is Label.KEY:
        return Look.WORD if is_literal else Look.MIXED if is_assignment or is_flag else Look.STRONG
    if is_short and name.lower() == "pass":
        return Look.STRONG
    is_argument = after[:1] in (",", ")") and not quote
    is_setting = not after.strip() and re.fullmatch(r"[ \t-]*+", before) and sign == ":"
    if is_literal or (sign == "=" and not (gap or is_argument)) or (is_setting and not is_short):
        return Look.WORD
    return Look.STRONG if sign.isspace() and not (is_flag or quote) else Look.MIXED


def _reads_as_text(value: str, name: str) -> bool:
    """A label or a sentence for people, a path, or the name of something, where any word would otherwise count."""
    is_sentence = " " in value and (value[0].isupper() or value[-1] in ".?!:" or not value.isascii())
    names_itself = re.search(r"(?i)pass|pwd|secret|token|key", value) and not re.search(r"\d", value)
    is_folder = name.lower().endswith("pwd") and re.match(r"[/~.]|[A-Za-z]:", value)
    return bool(is_sentence or names_itself or is_folder or not value.isascii() or re.search(r"[(){}$|]", value))


def _is_a_commit(value: str, before: str, sign: str) -> bool:
    is_id = re.fullmatch(r"[0-9a-f]{7,12}|[0-9a-f]{40}", value)
    return bool(is_id and sign != "=" and re.search(r"(?i)\b(?:commit|fix\w*|revert\w*|merged?)\b", before))


def _nearby(text: str, end: int, label: Label) -> Found | None:
    """A value later in the sentence, or on the next line where this one ends with the label."""
    window = text[end : end + _NEAR]
    if not re.search(r"[\dA-Z]", window):
        return None
    ends_the_line = re.match(
        r"""(?: is|["'`*:= >|(\\-]){0,8}\s+(?:```\w*\s+)?(?:(?:value|default)\s*[:=]|-)?""", window
    )
    from_here = ends_the_line.end() if ends_the_line and "\n" in ends_the_line[0] else 0
    reach = from_here + 3 if from_here else len(re.split(r"\n|[.!?] [A-Z]|[,;] (?!value)[\w -]{1,20}[:=]", window)[0])
    at = end + from_here
    while (candidate := _CANDIDATE.search(text, at, end + reach + 8)) and candidate.start() < end + reach:
        whole = _CANDIDATE.match(text, candidate.start())
        assert whole
        at = whole.end()
        value = whole[0].rstrip(".:?]}").removesuffix("**")
        lead_in = text[end : whole.start()]
        if _stands_out(value, lead_in, label):
            return Found(whole.start(), whole.start() + len(value), label)
    return None


def _named_first(start: int, before: str, label: Label) -> Found | None:
    """As in "use VALUE as the password"."""
    found = _LEADS_TO_A_LABEL.search(before) if re.search(" (?:is|was|as) ", before[-70:]) else None
    needed = Look.STRONG if label is Label.PASSWORD else Look.RANDOM
    if not found or look_of(found["value"], quoted=False) < needed or re.search(r"[.:/=(]\w", found["value"]):
        return None
    first, last = (start - len(before) + at for at in found.span("value"))
    return Found(first, last, label)


def _after_a_user(text: str, start: int, end: int) -> Found | None:
    """As in "credentials: USER / VALUE"."""
    pair = _WITH_A_USER.match(text, end) if text[start:end].lower().startswith("cred") else None
    if pair and look_of(pair[1], quoted=False) >= Look.STRONG and not re.search(r"[.:/]\w", pair[1]):
        return Found(*pair.span(1), Label.PASSWORD)
    return None


def _stands_out(value: str, lead_in: str, label: Label) -> bool:
    if (_OF_A_COMMIT.search(lead_in) and re.fullmatch(r"[0-9a-f]+", value)) or re.search(
        r"(?i)public|fingerprint|hash|ssh-", lead_in
    ):
        return False
    look = look_of(value, quoted=False)
    is_announced = re.search(r"(?:\b(?:is|was|to|of|es|ist|est|value|default)|[:=/—-]|^)[\s\"'`*(,]{1,6}\Z", lead_in)
    if look == Look.RANDOM and not re.search(r"[.:]|/[a-z]{3,}/", value):
        is_an_id = re.fullmatch(r"[0-9a-f-]+", value)
        return (
            len(value) >= 20 or label is Label.PASSWORD if is_announced else not is_an_id and label is not Label.VAGUE
        )
    has_symbol = re.search(r"[!@#$%^&*+?~]", value) and re.search(r"\d", value)
    can_be_short = label is Label.PASSWORD or (label is Label.VAGUE and lead_in.endswith("/ "))
    return (
        can_be_short and look >= Look.STRONG and bool(has_symbol or is_announced) and not re.search(r"[.:/]\w", value)
    )


def _column(text: str, end: int, label: Label) -> Iterator[Found]:
    """The cells below a table's heading."""
    line_start = text.rfind("\n", max(0, end - 400), end) + 1
    if end - line_start > 400 or not re.match(r"[ *`]{0,40}(?:\([^()|\n]{1,30}\) *)?[|\n]", text[end : end + 80]):
        return
    column = len(re.findall(r"\|+", text[line_start:end].lstrip(" |")))
    cell_in_column = re.compile(
        rf"(?:[^|\n]{{0,1000}}+\|){{{column}}}[ *`]*+([^\s|`\"]{{1,4096}}?)(?:\*\*|`)? *+(?:\||\n|\Z)"
    )
    needed = _NEEDED_IN_A_CELL.get(label, Look.RANDOM)
    has_no_rule = "||" in text[line_start:end]  # as in Confluence and Jira
    at = end
    for number in range(_MOST_ROWS):
        row = _NEXT_ROW.match(text, at)
        if not row:
            return
        at = row.end()
        is_rule = bool(_RULE.match(text, at))
        if is_rule != (number == 0 and not has_no_rule):
            return  # the label stands in a row and heads no column, or the table has ended
        cell = None if is_rule else cell_in_column.match(text, at)
        if cell and look_of(cell[1], quoted=False) >= needed:
            yield Found(*cell.span(1), label)


def _separated_column(text: str, start: int, before: str, label: Label) -> Iterator[Found]:
    """The cells below a heading in CSV. A row that holds another label ends it, so that no row is read twice."""
    heading = re.compile(r"[\w-]{1,40}+(?:([,;\t])[\w-]{1,40}+){1,30}+\n+").match(text, start - len(before))
    if not heading:
        return
    cell_in_column = re.compile(
        rf"(?:[^{heading[1]}\n]{{0,200}}+{heading[1]}){{{before.count(heading[1])}}}([^{heading[1]}\s]{{1,200}}+).{{0,999}}\n*"
    )
    at = heading.end()
    while row := cell_in_column.match(text, at):
        at = row.end()
        if look_of(row[1], quoted=False) >= _NEEDED_IN_A_CELL.get(label, Look.RANDOM):
            yield Found(*row.span(1), label)
        elif _TRIGGER.search(row[0]):
            return
