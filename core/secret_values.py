"""Tells a secret's value from a placeholder, a variable, a version, a type or a name, by its look alone."""

import re
from enum import IntEnum

# A label holds one of these.
LABEL_PARTS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "auth")
FOREIGN_LABELS = (
    "passwort", "kennwort", "contraseña", "mot de passe", "senha", "wachtwoord", "hasło", "lösenord",
    "пароль", "密码", "密碼", "パスワード", "비밀번호",
)  # fmt: skip


class Look(IntEnum):
    """Each is more like a secret than the one before."""

    HARMLESS = 0
    WORD = 1  # swordfish
    MIXED = 2  # hunter2
    STRONG = 3  # both letter cases with a digit or a symbol, and no name from code
    RANDOM = 4  # a long run that a machine made up


_PLACEHOLDER = r"""(?x)
    [<{\[(] | %\w+% | %[sdv](?![A-Za-z0-9]{4}) | %\( | \$[{(] | \$env: | \$[A-Za-z_]+$ | \$[A-Z_][A-Z0-9_]*$
    | \$\d$ | \#\{
  | 0x[0-9a-fA-F]{40}$ | \W*$ | :[a-z_]+$ | (?:~|\.{1,2})?/[a-z_.-][\w.-]*(?<![A-Z0-9+])/ | [a-z]+://
  | (?:env|vault|file|ssm|arn|secret|op): | ENC[\[(] | ![A-Za-z]+$ | @[\w/.-]+$ | __[A-Za-z_]+__$
  | [A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+$
  | (?i: .*(?:xxxx|\*\*\*|\.\.\.|…|•••|redacted|placeholder|change[-_]?(?:me|it|this)|replace[-_]?(?:me|with)|example)
  | xxx$ | your | .*[-_\ ](?:your[-_\ ]|here$) | (?:dummy|fake|sample|test|mock|not)(?:[-_\ ][a-z_\ -]*)?$
  | (?:(?:my|the|a|new|old|db|user|some)[-_\ ]?)?
    (?:pass(?:word|wd|phrase)?|pwd?|token|(?:api[-_\ ]?)?key|value|string)$ )
"""
# A name in code: a call, a subscript, an attribute, or a variable that is named for what it holds.
_EXPRESSION = r"""(?x)
    [&*$@]?[A-Za-z_][\w.:>-]*!?[(\[<](?:$|[\w$"')\[\]])
  | \$?[A-Za-z_][A-Za-z_]*\d?(?:(?:\??\.|::|->)[A-Za-z_][A-Za-z_]+\d?)+!?$
  | [&*]?_?(?:[a-z]+\d?_)+(?:password|passwd|pass|pwd?|secret|token|key|hash)\d?$
  | [&*]?_?[a-z]+(?:[A-Z][a-z]+)*(?:Password|Pass|Pwd|Secret|Token|Key)\d?$
"""
# What follows `password:` in schemas, settings and notes.
_ORDINARY = r"""(?ix)(?:
    none|null|nil|undefined|true|false|yes|off|all|any|str|string|secretstr(?:ing)?|text|bytes|varchar|required|char
  | empty|blank|unset|hidden|masked|unknown|unchanged|same|default|todo|tbd|n/a|invalid|incorrect|wrong|always|never
  | optional|missing|expired|rotated|changed|reset|hashed|encrypted|enabled|disabled|prompt|ask|stdin|auto|inherit
  | include|write|read|1password|bitwarden|lastpass|keychain|vault|bool(?:ean)?|number|securestring|secret|filtered
  | (?:bcrypt|scrypt|argon2|pbkdf2|base64|(?:scram-|hmac-?)?sha-?\d|md5
    |aes-?\d|rsa-?\d|ed25519|[hre]s\d{3}|oauth2|utf-?8)[\w/-]{0,24}
  | \d+\+?-?(?:char|digit|byte|bit|day|hour|min)[a-z]*
)$"""
# A version, a date, an address, a file, a ticket, or the hash of a password.
_OTHER_THING = r"""(?x)
    [~^<>=v]{0,3}\d+(?:\.[\dx*]+)+(?:[-+.]?[A-Za-z][\w.-]{0,20})?(?:,.*)?$ | \d{4}-\d\d-\d\d
  | [\w.+-]+@[a-z0-9-]+\.[a-z.]{2,}$ | [\w@/.-]+[@:=-]v?\d+\.\d+[\w.-]*$ | [A-Z]{2,10}-\d+$ | \#\d+$
  | \$(?:2[aby]|argon2\w*|[156y]|apr1|pbkdf2[\w-]*)\$
  | [\w./-]+\.(?:json|ya?ml|toml|txt|md|pem|key|p12|jks|jceks|env|xml|conf|py|[jt]sx?|java|go|rb|rs|sh|html)(?::\d+)?$
  | (?:sha\d+|SHA\d+)[:-] | pk_(?:live|test)_ | (?:required|nullable|sometimes)\|
"""
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|(?<![A-Za-z0-9])[A-Z]{3,}(?![A-Za-z0-9])")


def is_placeholder(value: str) -> bool:
    return bool(re.match(_PLACEHOLDER, value))


def is_masked(value: str) -> bool:
    return bool(re.search(r"(?i)x{6}|your[-_]|[-_]here$", value))


def look_of(value: str, *, quoted: bool) -> Look:
    start = value[:200]
    if (
        len(value) < 3
        or len(set(value)) == 1
        or is_placeholder(start)
        or re.match(_ORDINARY, start)
        or re.match(_OTHER_THING, start)
    ):
        return Look.HARMLESS
    if not quoted and re.match(_EXPRESSION, start) and _is_wordy(re.split(r"[(\[<]", start)[0]):
        return Look.HARMLESS
    if " " in value:
        return Look.WORD
    if is_random(start):
        return Look.RANDOM
    has_digit, has_symbol = bool(re.search(r"\d", start)), bool(re.search(r"[!@#$%^&*+?~]", start))
    is_slug = re.fullmatch(r"[a-z]+\d?(?:[-_./][a-z0-9]+)+", start)
    has_both_cases = start not in (start.lower(), start.upper())
    if len(value) >= 8 and has_both_cases and ((has_digit and has_symbol) or not _is_wordy(start)):
        return Look.STRONG
    is_mixed = has_digit or re.search(r"[!@#$%^*+]\w", start)
    return Look.MIXED if len(value) >= 6 and is_mixed and start.lower() != start.upper() and not is_slug else Look.WORD


def is_random(value: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9+/_-]{16,}", value)
    return any(_changes_often(run) and not _is_wordy(run) for run in runs) and not is_masked(value)


def _changes_often(run: str) -> bool:
    """Between letters and digits, or from a small letter to a capital. An id such as job_17_0042 seldom does."""
    changes = re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z])", run)
    return len(changes) >= max(3, len(run) // 10)


def _is_wordy(text: str) -> bool:
    """Whether most of its letters stand in words that can be said."""
    letters = sum(map(str.isalpha, text))
    said = (word for word in _WORD.findall(text) if re.search("(?i)[aeiouy]", word))
    in_words = sum(len(word) for word in said if not re.search("(?i)[^aeiouy]{5}", word))
    return (letters < 5 and text.isalpha()) or in_words >= 0.6 * len(re.sub(r"[\W_]|\d+$", "", text))
