"""Secrets that are known by their shape: providers' tokens, private keys, and credentials in URLs and commands.

A rule is tried only where one of its trigger strings occurs, and compiled only then, so ordinary text costs
a few substring searches. To stay linear on hostile input, a pattern may fail only after a bounded scan, or
one that stops before the next place where it could start. Text may be JSON-encoded: a backslash ends a
value, quotes may be escaped, and `\\n` separates words.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from core.secret_values import Look, is_masked, is_placeholder, is_random, look_of

# A word also starts after a JSON escape, or the colour code of a pasted log.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"


def _value(found: re.Match[str]) -> tuple[int, int]:
    return found.span("value" if "value" in found.groupdict() else 0)


def _text(found: re.Match[str]) -> str:
    return found.string[slice(*_value(found))]


def _not_only_named(found: re.Match[str]) -> bool:
    """A key's first line may be quoted in a sentence."""
    return not (
        found[0].endswith("KEY-----") and found[0].count("-----") == 2 and found.string.startswith("`", found.end())
    )


def _not_masked(found: re.Match[str]) -> bool:
    return not is_masked(_text(found))


def _not_placeholder(found: re.Match[str]) -> bool:
    return not is_placeholder(_text(found))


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
        return _random(found)


def _like_a_password(found: re.Match[str]) -> bool:
    return look_of(_text(found), quoted=False) >= Look.MIXED and not re.fullmatch(
        r"[\d:./]+(?:/tcp|/udp)?", _text(found)
    )


def _strong(found: re.Match[str]) -> bool:
    return look_of(_text(found), quoted=False) >= Look.STRONG


def _random(found: re.Match[str]) -> bool:
    return is_random(_text(found)[:200])


def _private_text(found: re.Match[str]) -> bool:
    return found["inside"].strip(" \n`.…") not in ("", "and")


class Shape(NamedTuple):
    name: str
    kind: str
    triggers: str  # lower-case strings, one of which every match starts with
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = _not_masked
    lead: int = 0  # characters of the match that come before the trigger
    only_with: str = ""  # for a common trigger, a rare string that the text must hold too


_COMMAND = r"[\w-]{1,20}(?: [^\s|;&]{1,200}+){0,12}? "
_USER = r"""\\?["']?[\w.@+$-]{0,80}:"""
_ARGUMENT = r"""\\?["']?(?P<value>[^\s"'`\\]{1,256}+)"""
# The starts of other services' tokens. A long random run must follow.
_SERVICES = """
    dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ hvs. hvb. dckr_pat_ lin_api_ ATATT3 ATBB pul- PMAK- ntn_
    secret_ xkeysib- xsmtpsib- sntryu_ sntrys_ figd_ pscale_tkn_ pscale_pw_ glsa_ glc_ NRAK- NRII- sbp_ sb_secret_
    tskey- dapi dp.pt. dp.st. sq0atp- sq0csp- EAAA rubygems_ nfp_ rnd_ fo1_ fm2_ CCIPAT_ bkua_ squ_ sqp_ sqa_ AKCp
    cmVmdGtu key- ops_ re_ phx_ pat-na1- pat-eu1- lsv2_ pcsk_ nvapi- tvly- vercel_blob_rw_ HRKU- CFPAT- AVNS_ npg_
    hcaik_ LTAI
"""
_UP_TO_A_TAG = r"[^<]*+(?:<(?!/?private>)[^<]*+)*"

# Where two rules match at one place, the earlier one names the secret.
_SHAPES = (
    Shape(
        "private-key",
        "a private key",
        "-----begin",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[^-]*+(?:-(?!----)[^-]*+){0,20}-----END [A-Z0-9 ]{0,50}-----"
        r"|(?:(?:\s|\\[nr]){0,40}[A-Za-z0-9+/=]{16,}+)*)",
        _not_only_named,
    ),
    Shape(
        "private-key",
        "a private key",
        "putty-user-key-file- age-secret-key-",
        r"(?s)PuTTY-User-Key-File-\d: .*?(?:Private-MAC: \w+|\Z)|AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    ),
    Shape(
        "private-text",
        "text marked private",
        "<private>",
        rf"(?i)<private>(?P<inside>{_UP_TO_A_TAG})</private>",
        _private_text,
    ),
    Shape(
        "private-text",
        "text marked private",
        "<private>",
        # A tag left open covers the rest of the text, unless it is only being mentioned.
        r"""(?is)<private>(?![`'"/.,)]|\\"| (?:tag|block|section|marker|element)s?\b)"""
        rf"(?!{_UP_TO_A_TAG}</private>)(?P<inside>.+)",
        _private_text,
    ),
    Shape("aws-key", "an AWS access key", "akia asia", _WORD_START + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Shape(
        "github-token",
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_(?=[a-z_]{0,8}[A-Z0-9])[A-Za-z0-9_]{22,}",
    ),
    Shape(
        "gitlab-token",
        "a GitLab token",
        "glpat- glrt- gldt- glptt- glcbt- gloas- glft- glsoat-",
        r"gl[a-z]{2,4}-[\w-]{20,}",
    ),
    Shape("anthropic-key", "an Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    Shape(
        "model-api-key",
        "a model API key",
        "sk- gsk_ xai- hf_ pplx- r8_",
        _WORD_START + r"(?:sk-(?:proj|svcacct|admin|or)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}[\w-]*"
        r"|(?:gsk_|xai-|hf_|pplx-|r8_)[A-Za-z0-9]{30,})",
    ),
    Shape(
        "google-key",
        "a Google API key or token",
        "aiza ya29. gocspx-",
        r"AIza[\w-]{30,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}",
    ),
    Shape(
        "azure-key",
        "an Azure key",
        "accountkey= sharedaccesskey= &sig= ?sig=",
        r"(?i)(?:AccountKey|SharedAccessKey|[&?]sig)=(?P<value>[A-Za-z0-9+/%]{40,}={0,2})",
    ),
    Shape("slack-token", "a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,}"),
    Shape(
        "webhook-url",
        "a Slack or Discord webhook address",
        "hooks.slack.com/ discord.com/api/webhooks/",
        r"(?:hooks\.slack\.com/services/\w{1,20}/\w{1,20}|discord\.com/api/webhooks/\d{1,30})"
        r"/(?P<value>[\w-]{20,})",
    ),
    Shape(
        "stripe-key",
        "a Stripe key",
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
        _WORD_START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ),
    Shape("npm-token", "an npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    Shape("pypi-token", "a PyPI token", "pypi-age", r"pypi-AgE[\w-]{30,}"),
    Shape(
        "service-token",
        "a cloud service's token",
        _SERVICES.lower(),
        _WORD_START + f"(?:{'|'.join(map(re.escape, _SERVICES.split()))})" + r"[\w=-]{20,}",
        _random,
    ),
    Shape("service-token", "a cloud service's token", "sg.", _WORD_START + r"SG\.[\w-]{22}\.[\w-]{24,}", _opaque),
    Shape("service-token", "a Terraform token", ".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{40,}", lead=14),
    Shape("service-token", "an Airtable token", "pat", _WORD_START + r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    Shape("google-key", "a Google refresh token", "1//0", _WORD_START + r"1//0[\w-]{40,}", _random),
    Shape("service-token", "a cluster's token", "--token", r"--token[ =](?P<value>[a-z0-9]{6}\.[a-z0-9]{16})\b"),
    Shape(
        "service-token",
        "a recovery key",
        "recovery",
        r"(?i)recovery[^\n]{1,60}?(?P<value>\d{6}(?:-\d{6}){7})",
    ),
    Shape(
        "api-key",
        "an encryption key",
        "fernet( aesgcm( hmac.new(",
        r"""[\w.]{6,8}\(b?["'](?P<value>[\w+/=-]{16,})""",
        _random,
    ),
    Shape("service-token", "a Mailchimp key", "-us", r"[0-9a-f]{32}-us\d\d?\b", lead=32),
    Shape("service-token", "a Telegram bot token", ":aa", r"\d{8}:AA[\w-]{30,}", lead=8),
    Shape(
        "service-token",
        "a Discord bot token",
        "mt nz od",
        _WORD_START + r"(?:MT|Nz|OD)[\w-]{21,26}\.[\w-]{6}\.[\w-]{27,}",
    ),
    Shape("azure-key", "an Azure client secret", "8q~", r"[\w.~-]{3}8Q~[\w.~-]{31,34}", lead=3),
    Shape("jwt", "a JSON web token", "eyj", _WORD_START + r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
    Shape(
        "url-credentials",
        "a password in a URL",
        "://",
        # A port that is followed by a query, as in `host:80?to=a@b`, is not a password.
        r"""://[^\s/:"'\\\[?#]{0,256}+:(?!\d{1,5}[?#,;)])(?P<value>[^\s/"\\]{1,256})@[\w\[$<{]""",
        _not_placeholder,
    ),
    Shape(
        "url-credentials",
        "a token in a URL",
        "http:// https://",
        r"https?://(?P<value>[\w-]{20,256}+)(?::|:x-oauth-basic)?@",
        _generated,
    ),
    Shape(
        "bearer-token",
        "a bearer token",
        "bearer",
        r"(?i)bearer[ \t]{1,8}(?P<value>[a-z0-9._~+/-]{16,}=*)",
        _opaque,
    ),
    Shape(
        "basic-credentials",
        "a password in an Authorization header",
        "authorization",
        r"""(?i)authorization[\\"' :=]{1,12}basic (?P<value>[a-z0-9+/]{8,}=*)""",
        _basic,
    ),
    Shape(
        "bearer-token",
        "a token in an Authorization header",
        "authorization",
        r"""(?i)authorization[\\"'\] :=,]{1,12}(?:token|api-?key|key|ssws|bot|dsn) """
        r"""(?:token=)?(?P<value>[\w.~+/-]{16,}=*)""",
        _opaque,
    ),
    Shape(
        "password",
        "a password",
        "curl wget http",
        _COMMAND + r"(?:-[a-zA-Z]{0,3}u|--user|--auth|-a)[ =]?" + _USER + _ARGUMENT,
        _like_a_password,
    ),
    Shape(
        "password",
        "a password",
        "mysql mariadb sshpass login mongo sqlcmd 7z zip ldap",
        _COMMAND + r"-[pPw] ?" + _ARGUMENT,
        _like_a_password,
    ),
    Shape(
        "password",
        "a password",
        "-u --user",
        r"-(?:[uU]|-user(?:name)?)[ =]?[^\s|;&]{1,80}+(?: [^\s|;&]{1,80}+){0,4}? -[pPw] ?" + _ARGUMENT,
        _like_a_password,
    ),
    Shape("password", "a password", "-u", r"""-U ?["']?[\w.\\/-]{1,80}%(?P<value>[^\s"']{1,256}+)""", _like_a_password),
    Shape(
        "password",
        "a password",
        "echo printf",
        r"(?:echo(?: -n)?|printf(?: '%s')?) "
        + _ARGUMENT
        + r"""\\?["']? *\|[^\n]{0,160}(?:password-stdin|passwd|sudo -S|with-token|passphrase-fd)""",
        _like_a_password,
    ),
    Shape(
        "password",
        "a password",
        "auth login credential",
        r"""(?i)(?:auth\w{0,12}|login|credentials?) ?=? ?[(\[] ?"""
        r"""\\?["'][^"'\n]{1,80}["'], ?\\?["'](?P<value>[^\s"'\\]{1,256}+)""",
        _like_a_password,
    ),
    Shape(
        "url-credentials",
        "a password in a database address",
        ":",
        r":(?P<value>[^\s:\"'\\]{1,80}?)@(?:tcp|unix)\(",
        _like_a_password,
        only_with="@tcp(",
    ),
    Shape(
        "password",
        "a password in a .pgpass line",
        ":5432:",
        r":5432:[\w*-]{1,64}:[\w*-]{1,64}:" + _ARGUMENT,
        _like_a_password,
    ),
    Shape(
        "password",
        "a password",
        "signtool certutil net",
        _COMMAND + r"/p[ :]" + _ARGUMENT,
        _like_a_password,
        only_with=" /p",
    ),
    Shape(
        "password",
        "a password",
        "add_user change_password",
        r"(?:add_user|change_password) [\w.@-]{1,80} " + _ARGUMENT,
        _strong,
    ),
    Shape(
        "password",
        "a password",
        "convertto-securestring",
        r"(?i)ConvertTo-SecureString (?:-String )?" + _ARGUMENT,
        _like_a_password,
    ),
    Shape(
        "password",
        "a password",
        "connect mysqli pdo(",
        r"""(?i)(?:connect(?:ion)?|mysqli|pdo)\((?:\\?["'][^"'\n]{1,200}+["'], ?){2}""" + _ARGUMENT,
        _strong,
    ),
    Shape("password", "a password", "redis-cli", _COMMAND + r"-a " + _ARGUMENT, _like_a_password),
    Shape("password", "a password", "htpasswd", r"htpasswd -\w*b\w* (?:\S{1,80} ){2}" + _ARGUMENT, _like_a_password),
    Shape(
        "password", "a password", "identified", r"(?i)identified (?:with \w{1,40} )?by " + _ARGUMENT, _like_a_password
    ),
)
_TRIGGERS = tuple((trigger, shape) for shape in _SHAPES for trigger in shape.triggers.split())


def find(text: str) -> Iterator[tuple[int, int, Shape]]:
    # Folding through ASCII keeps offsets, which `str.lower` does not.
    folded = text.encode("ascii", "replace").lower().decode()
    for trigger, shape in [pair for pair in _TRIGGERS if pair[1].only_with in folded and pair[0] in folded]:
        pattern = re.compile(shape.pattern, re.ASCII)
        at = 0
        while (at := folded.find(trigger, at)) >= 0:
            found = pattern.match(text, max(at - shape.lead, 0))
            if found and shape.confirm(found):
                yield *_value(found), shape
            at = max(found.end() if found else 0, at + 1)
