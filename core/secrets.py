"""Finds secrets in text before it is committed, and never repeats their values.

A rule is tried only where one of its trigger strings occurs, and compiled only then, so ordinary text costs
a few substring searches. To stay linear on hostile input, a pattern may fail only after a bounded scan, or
one that stops before the next place where it could start. Text may be JSON-encoded: a backslash ends a
value, quotes may be escaped, and `\\n` separates words.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.errors import BadInput


@dataclass(frozen=True)
class Secret:
    kind: str  # in plain words, such as "a GitHub token"
    name: str  # the pattern's name in a redaction mark
    line: int
    start: int
    end: int


# A word also starts after a JSON escape, or the colour code of a pasted log.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_PLACEHOLDER = r"""(?x)
    [<{\[(%] | \$[{(] | \$env: | \$[A-Za-z_]+$ | \$[A-Z_][A-Z0-9_]*$ | \$\d$ | \#\{ | \W*$ | :[a-z_]+$
  | (?:~|\.{1,2})?/[\w.-]+/ | [a-z]+:// | (?:env|vault|file|ssm|arn|secret): | ENC[\[(] | ![A-Za-z]+$
  | [A-Z]+(?:_[A-Z]+)+$ | (?i: .*(?:xxx|\*\*\*|\.\.\.|…|•••|redacted|placeholder|change[-_]?me|replace[-_]?me)
  | your | .*[-_\ ](?:your[-_\ ]|here$) | (?:example|dummy|fake|sample)(?:[-_\ ][a-z_\ -]*)?$
  | (?:(?:my|the|a|new|old|db|user|some)[-_\ ]?)?
    (?:pass(?:word|wd|phrase)?|pwd?|token|(?:api[-_\ ]?)?key|value|string)$ )
"""
# A name in code: a call, a subscript, an attribute, or a variable that is named for what it holds.
_EXPRESSION = r"""(?x)
    [A-Za-z_][\w.:]*[(\[] | [A-Za-z_]+(?:\.[A-Za-z_][A-Za-z_]+)+$
  | (?:[a-z]+_)+(?:password|passwd|pass|pwd?|secret|token|key|hash)$ | [a-z]+(?:Password|Secret|Token|Key)$
"""
# What follows `password:` in schemas, settings and notes.
_ORDINARY = r"""(?ix)(?:
    none|null|nil|undefined|true|false|yes|off|all|str|string|secretstr|text|bytes|varchar|required
  | empty|blank|unset|hidden|masked|unknown|unchanged|same|default|todo|tbd|n/a|invalid|incorrect|wrong
  | optional|missing|expired|rotated|changed|reset|hashed|encrypted|enabled|disabled|prompt|ask|stdin
  | include|write|read|1password|bitwarden|lastpass|keychain|vault|bcrypt|scrypt|argon2i?d?|pbkdf2|base64
  | sha-?\d+|scram-sha-256|\d+\+?-?(?:char|digit|byte|bit|day)[a-z]*
)$"""
_ASSIGNED = r"""(?x)
    (?P<label>(?i: pass(?:word|wd|phrase) | pwd
      | (?:api|access|secret|private|client|auth)[-_]?(?:key|secret|token) | token | secret ))
    (?:\\{0,7}["'])?
    (?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:(?!:))[ \t]{0,40})
    (?: (?P<quote>\\{0,7}["']) (?P<quoted>[^\s"'\\,}\])][^\n"'\\]{0,4095}+)
      | (?P<value>[^\s"'`\\,;&]{1,4096}+) )
"""


def _value(found: re.Match[str]) -> tuple[int, int]:
    groups = found.groupdict()
    return found.span(next((name for name in ("quoted", "value") if groups.get(name)), 0))


def _text(found: re.Match[str]) -> str:
    return found.string[slice(*_value(found))]


def _always(found: re.Match[str]) -> bool:
    return True


def _not_masked(found: re.Match[str]) -> bool:
    return not re.search(r"(?i)x{6}|your[-_]|[-_]here$", _text(found))


def _not_placeholder(found: re.Match[str]) -> bool:
    return not re.match(_PLACEHOLDER, _text(found))


def _generated(found: re.Match[str]) -> bool:
    """Whether the value holds a run that a machine made up, and not only words."""
    runs = re.findall(r"[A-Za-z0-9+]{16,}", _text(found))
    return any(not run.isalpha() and not run.isdigit() for run in runs) and _not_masked(found)


def _opaque(found: re.Match[str]) -> bool:
    text = _text(found)
    wordy = re.fullmatch(r"[A-Za-z_./-]+", text) and not re.search(r"(?:[a-z][A-Z]{2}.*){2}", text[:256])
    return not wordy and _not_masked(found)


def _basic(found: re.Match[str]) -> bool:
    from base64 import b64decode

    try:
        return ":" in b64decode(found["value"].rstrip("=") + "==").decode()
    except ValueError:
        return False


def _literal(found: re.Match[str]) -> bool:
    """Whether an assigned value is itself the thing, and not a stand-in for it or code that fetches it."""
    value = found["quoted"] or found["value"].rstrip(".:?)]}")
    if len(value) < 3 or re.match(_PLACEHOLDER, value) or re.match(_ORDINARY, value):
        return False
    in_path = found.string[found.start() - 1 : found.start()] == "/" and ":" in found["sign"]
    return bool(found["quoted"]) or not (in_path or re.match(_EXPRESSION, value))


def _unlike_a_word(value: str) -> bool:
    return len(value) >= 6 and bool(re.search(r"\d|[!@#$%^*+]\w", value))


def _password(found: re.Match[str]) -> bool:
    if not _literal(found):
        return False
    if found["label"].lower() == "pwd" and re.match(r"[/~.]|[A-Za-z]:", _text(found)):
        return False
    if found["quoted"] or found["sign"] == "=" or _unlike_a_word(found["value"]):
        return True
    # A plain word is a password on a line of a settings file, and prose in "password: ask Ana".
    before = found.string[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]
    after = found.string[found.end() : found.end() + 80].partition("\n")[0]
    return bool(re.fullmatch(r"[ \t-]*+[\w.-]*", before)) and not after.strip() and found["value"].isalpha()


def _key(found: re.Match[str]) -> bool:
    value = _text(found)
    return _literal(found) and (_unlike_a_word(value) or bool(found["quoted"] and re.fullmatch(r"\S{6,}", value)))


def _token(found: re.Match[str]) -> bool:
    return _literal(found) and _generated(found)


def _private_text(found: re.Match[str]) -> bool:
    return found["inside"].strip(" \n`.…") not in ("", "and")


class _Rule(NamedTuple):
    name: str
    kind: str
    triggers: str  # lower-case strings, one of which every match starts with
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = _not_masked


def _spellings(*names: str) -> str:
    return " ".join(name.replace("_", joint) for name in names for joint in ("_", "-", ""))


_UP_TO_A_TAG = r"[^<]*+(?:<(?!/?private>)[^<]*+)*"

# Where two rules match at one place, the earlier one names the secret.
_RULES = (
    _Rule(
        "private-key",
        "a private key",
        "-----begin",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[^-]*+(?:-(?!----)[^-]*+){0,20}-----END [A-Z0-9 ]{0,50}-----"
        r"|(?:(?:\s|\\[nr]){0,40}[A-Za-z0-9+/=]{16,}+)*)",
        _always,
    ),
    _Rule(
        "private-key",
        "a private key",
        "putty-user-key-file- age-secret-key-",
        r"(?s)PuTTY-User-Key-File-\d: .*?(?:Private-MAC: \w+|\Z)|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    ),
    _Rule(
        "private-text",
        "text marked private",
        "<private>",
        rf"(?i)<private>(?P<inside>{_UP_TO_A_TAG})</private>",
        _private_text,
    ),
    _Rule(
        "private-text",
        "text marked private",
        "<private>",
        # A tag left open covers the rest of the text, unless it is only being mentioned.
        r"""(?is)<private>(?![`'"/.,)]|\\"| (?:tag|block|section|marker|element)s?\b)"""
        rf"(?!{_UP_TO_A_TAG}</private>)(?P<inside>.+)",
        _private_text,
    ),
    _Rule("aws-key", "an AWS access key", "akia asia", _WORD_START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Rule(
        "github-token",
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_(?=[a-z_]{0,8}[A-Z0-9])[A-Za-z0-9_]{22,}",
    ),
    _Rule("gitlab-token", "a GitLab token", "glpat- glrt- gldt- glptt-", r"gl[a-z]{2,3}-[\w-]{20,}"),
    _Rule("anthropic-key", "an Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    _Rule(
        "model-api-key",
        "a model API key",
        "sk- gsk_ xai- hf_ pplx- r8_",
        _WORD_START + r"(?:sk-(?:proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}[\w-]*"
        r"|(?:gsk_|xai-|hf_|pplx-|r8_)[A-Za-z0-9]{30,})",
    ),
    _Rule(
        "google-key",
        "a Google API key or token",
        "aiza ya29. gocspx-",
        r"AIza[\w-]{30,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}",
    ),
    _Rule(
        "azure-key",
        "an Azure key",
        "accountkey= sharedaccesskey= &sig= ?sig=",
        r"(?i)(?:AccountKey|SharedAccessKey|[&?]sig)=(?P<value>[A-Za-z0-9+/%]{40,}={0,2})",
    ),
    _Rule("slack-token", "a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    _Rule(
        "webhook-url",
        "a Slack or Discord webhook address",
        "hooks.slack.com/ discord.com/api/webhooks/",
        r"(?:hooks\.slack\.com/services/\w{1,20}/\w{1,20}|discord\.com/api/webhooks/\d{1,30})"
        r"/(?P<value>[\w-]{20,})",
    ),
    _Rule(
        "stripe-key",
        "a Stripe key",
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
        _WORD_START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ),
    _Rule("npm-token", "an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _Rule("pypi-token", "a PyPI token", "pypi-age", r"pypi-AgE[\w-]{30,}"),
    _Rule(
        "service-token",
        "a cloud service's token",
        "sg. dop_v1_ shpat_ hvs. dckr_pat_ lin_api_ atatt3",
        _WORD_START + r"(?:SG\.[\w-]{22}\.|dop_v1_|shpat_|hvs\.|dckr_pat_|lin_api_|ATATT3)[\w-]{24,}",
        _opaque,
    ),
    _Rule("jwt", "a JSON web token", "eyj", _WORD_START + r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
    _Rule(
        "url-credentials",
        "a password in a URL",
        "://",
        # A port that is followed by a query, as in `host:80?to=a@b`, is not a password.
        r"""://[^\s/:"'\\\[?#]{0,256}+:(?!\d{1,5}[?#,;)])(?P<value>[^\s/"\\]{1,256})@[\w\[$<{]""",
        _not_placeholder,
    ),
    _Rule(
        "url-credentials",
        "a token in a URL",
        "http:// https://",
        r"https?://(?P<value>[\w-]{20,256}+)(?::|:x-oauth-basic)?@",
        _generated,
    ),
    _Rule(
        "bearer-token",
        "a bearer token",
        "bearer",
        r"(?i)bearer[ \t]{1,8}(?P<value>[a-z0-9._~+/-]{16,}=*)",
        _opaque,
    ),
    _Rule(
        "basic-credentials",
        "a password in an Authorization header",
        "authorization",
        r"""(?i)authorization[\\"' :=]{1,12}basic (?P<value>[a-z0-9+/]{8,}=*)""",
        _basic,
    ),
    _Rule("password", "a password", "password passwd passphrase pwd", _ASSIGNED, _password),
    _Rule(
        "api-key",
        "an API key or secret",
        _spellings("api_key", "access_key", "secret_key", "client_secret", "auth_token", "access_token"),
        _ASSIGNED,
        _key,
    ),
    _Rule("token", "a token or secret", "token secret " + _spellings("private_key"), _ASSIGNED, _token),
)
_TRIGGERS = tuple((trigger, rule) for rule in _RULES for trigger in rule.triggers.split())
_REDACTION_PASSES = 8


def _spans(text: str) -> Iterator[tuple[int, int, _Rule]]:
    # Folding through ASCII keeps offsets, which `str.lower` does not.
    folded = text.encode("ascii", "replace").lower().decode()
    for trigger, rule in [pair for pair in _TRIGGERS if pair[0] in folded]:
        pattern, at = re.compile(rule.pattern, re.ASCII), 0
        while (at := folded.find(trigger, at)) >= 0:
            found = pattern.match(text, at)
            if found and rule.confirm(found):
                yield *_value(found), rule
            at = found.end() if found else at + 1


def find_all(text: str) -> list[Secret]:
    """Every secret, in order. Ones that overlap are joined."""
    joined: list[tuple[int, int, _Rule]] = []
    for start, end, rule in sorted(_spans(text), key=lambda span: span[0]):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]), joined[-1][2])
        else:
            joined.append((start, end, rule))
    secrets, line, counted = [], 1, 0
    for start, end, rule in joined:
        line = line + text.count("\n", counted, start)
        counted = start
        secrets.append(Secret(rule.kind, rule.name, line, start, end))
    return secrets


def find(text: str) -> Secret | None:
    return next(iter(find_all(text)), None)


def refuse(text: str, what: str) -> None:
    """Raises BadInput if `text` holds a secret. `what` names the text, as the subject of a sentence."""
    if secret := find(text):
        raise BadInput(
            f"{what} holds {secret.kind} on line {secret.line}.",
            "Nothing was stored. Leave the secret out, or put a placeholder such as $NAME in its place.",
        )


def redact(text: str) -> str:
    """The text with a mark in place of each secret. The result passes `find`."""
    # Taking one secret out can uncover another that was run together with it.
    for _ in range(_REDACTION_PASSES):
        secrets = find_all(text)
        if not secrets:
            return text
        parts, at = [], 0
        for secret in secrets:
            parts += [text[at : secret.start], f"[REDACTED:{secret.name}]"]
            at = secret.end
        text = "".join(parts) + text[at:]
    return "[REDACTED:everything]"
