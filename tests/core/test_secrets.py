"""Fake tokens are put together here, so that no scanner takes this file for a leak."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import secrets
from core.errors import BadInput

RANDOM = "q7Rk2Vb9LmZ4tYw8Nc3Hd6Fs1Gj5Pa0EuKoBiT2e"
SHORT = RANDOM[:12]
WORD = "hunter" + "2!"
KEY_LINE = "-----{} OPENSSH PRIVATE" + " KEY-----"

# pattern name, the text around the value, the value
SECRETS = [
    ("private-key", "{}", f"{KEY_LINE.format('BEGIN')}\n{RANDOM}\nabc=\n{KEY_LINE.format('END')}"),
    ("private-key", "{}", f"{KEY_LINE.format('BEGIN')}\n{RANDOM}"),
    ("private-text", "pay: {} ok", "<private>Ben earns\n<b>more</b></private>"),
    ("private-text", "pay: {}", "<PRIVATE>never closed"),
    ("private-text", "{}", "<private>a<private>b</private>c</private>"),
    ("aws-key", "id {}.", "AKIA" + RANDOM[:16].upper()),
    ("aws-key", "\x1b[32m{}\x1b[0m", "ASIA" + RANDOM[:16].upper()),
    ("api-key", "aws_secret_access_key = {}", RANDOM[:20] + "/" + RANDOM[:19]),
    ("github-token", "use {} for CI", "ghp" + "_" + RANDOM[:36]),
    ("github-token", "GITHUB_TOKEN={}", "github_pat" + "_11" + RANDOM),
    ("gitlab-token", "{}", "glpat" + "-" + RANDOM[:20]),
    ("anthropic-key", "{}", "sk-ant" + "-api03-" + RANDOM),
    ("model-api-key", "{}", "sk-" + RANDOM),
    ("model-api-key", "{}", "sk-proj" + "-" + RANDOM),
    ("model-api-key", "{}", "hf" + "_" + RANDOM[:34]),
    ("google-key", "?key={}&q=1", "AIza" + RANDOM[:35]),
    ("azure-key", "AccountName=a;AccountKey={};", RANDOM * 2 + "=="),
    ("slack-token", "{}", "xoxb" + "-1234567890-" + RANDOM[:24]),
    ("webhook-url", "https://hooks.slack.com/services/T01/B01/{}", RANDOM[:24]),
    ("stripe-key", "{}", "sk_live" + "_" + RANDOM[:24]),
    ("npm-token", "{}", "npm" + "_" + RANDOM[:36]),
    ("pypi-token", "{}", "pypi-" + "AgEIcHlwaS5vcmc" + RANDOM),
    ("service-token", "{}", "dop_v1" + "_" + RANDOM),
    ("jwt", "{}", "eyJ" + RANDOM + ".eyJ" + RANDOM + "." + RANDOM),
    ("bearer-token", "Authorization: Bearer {}", RANDOM),
    ("basic-credentials", "Authorization: Basic {}", "YW5hOm" + "h1bnRlcjI="),
    ("url-credentials", "postgres://app:{}@db.example.com/app", WORD),
    ("url-credentials", "redis://:{}@cache:6379", "p@ss" + "w0rd"),
    ("url-credentials", "https://ana@example.com:{}@example.com/a.git", WORD),
    ("url-credentials", "https://{}@example.com/a.git", RANDOM),
    ("password", "log in with password={} today", "swordfish"),
    ("password", "DB_PASSWORD={}", WORD),
    ("password", "mysql --password='{}'", "correct horse"),
    ("password", 'config {{"password": "{}"}}', "swordfish"),
    ("password", "the admin password: {} works", WORD),
    ("password", "Server=db;Pwd={};", WORD),
    ("api-key", 'api_key = "{}"', "literal"),
    ("api-key", "X-Api-Key: {}", RANDOM),
    ("token", "CI_TOKEN={}", RANDOM),
    ("password", "The staging password: `{}`", SHORT),
    ("password", "**Password:** {}", SHORT),
    ("password", "<name>db.password</name>\n<value>{}</value>", SHORT),
    ("password", 'variable "db_password" {{\n  type = string\n  default = "{}"\n}}', WORD),
    ("password", 'let password = String::from("{}");', WORD),
    ("password", "Type {} as the root password.", SHORT),
    ("password", "Credentials: ana / {}", SHORT),
    ("password", "sqlplus payroll/{}@//db.example.com/main", "Maple" + "2026!"),
    ("password", "I made a password for the metrics role. It is {}.", "q7Zk" + "2mXv9Rb"),
    ("password", "user,password,host\nana,{},db", SHORT),
    ("password", 'getConnection("jdbc:h2:mem", "ana", "{}")', SHORT),
    ("password", "The password for the printer is {}.", SHORT),
    ("password", 'os.environ["PRINTER_PASS"] = "{}"', SHORT),
    ("password", 'password: str = "{}"', WORD),
    ("password", "PRINTER_PASSWORD_EU={}", WORD),
    ("password", "| Password | {} |", WORD),
    ("password", "| user | password |\n|---|---|\n| ana | {} |\n| ben | see the vault |", WORD),
    ("password", "- name: DB_PASSWORD\n  value: {}", SHORT),
    ("password", "<password>{}</password>", WORD),
    ("password", "lp --password {} report.pdf", WORD),
    ("password", "curl -su admin:{} https://example.com", WORD),
    ("password", "mysql -u root -p{} app", WORD),
    ("password", "CREATE USER app IDENTIFIED BY '{}';", WORD),
    ("api-key", "SECRET_KEY_BASE={}", "3f786850e387550f" * 4),
    ("bearer-token", "Authorization: Token {}", "3f786850e387550f" * 2),
]

HARMLESS = [
    "Login is broken on Windows11!",
    "password: {{ .Values.db.password | b64enc }}",
    f"It starts with `{KEY_LINE.format('BEGIN')}`.",
    'publicKeyToken="31bf3856ad364e35"',
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see 0195a3c2-7d1e-7c3a-9f00-5b2f6d1e8a44",
    "sha256:" + "9f86d081884c7d65" * 4,
    "password=$DB_PASSWORD password=${DB_PASSWORD} password=$(pass show db) password=%PASS%",
    'password=<your-password> password=xxx password=*** password="" password={{ vault.db }}',
    "password=os.environ['DB'] password = getpass() password=args.password password=db_password",
    "connect(user=user, password=password) or connect(password=None)",
    'api_key = "YOUR_API_KEY", api_key="<key>", api_key=settings.api_key',
    "The password is rotated monthly. Forgot the password: ask Ana. Password: 12 characters or more.",
    "password: required\npassword: str\nPassword: 1Password",
    "Never write `password=` in a URL, nor compare password == other",
    "The prompt ends in password:",
    "Leave it at password=\nand go on",
    "PasswordAuthentication=no, NOPASSWD: ALL, PWD=/home, /etc/passwd:root:x:0:0",
    "password=/run/secrets/db, password: op://team/db/password",
    "max_tokens=4096, token: expired, secret: lantern-tls-2024, id-token: write",
    "git@example.com:acme/lantern.git ssh://git@example.com:2222/acme/lantern.git",
    "https://user:password@example.com https://oauth2:${TOKEN}@example.com https://ana:***@example.com",
    "http://localhost:8080/@ana http://localhost:8080?to=ana@example.com http://[::1]:80/a@b",
    "Authorization: Bearer $TOKEN, or Bearer <token>; bearer authentication-scheme",
    "sk-learn-compatible-estimators and task-" + RANDOM,
    "ghp" + "_" + "x" * 36 + " sk-ant" + "-your-api-key-goes-right-here",
    "Text in `<private>` tags is refused, as are <private> blocks and <private>...</private>",
    "-----BEGIN PUBLIC KEY-----",
    '"@inquirer/password": "^4.0.2", one-time-password = "1.2.3", password-hash 0.5.0',
    "show_password=never, connect(user=name, password=typed), password_min_length: 12",
    'reset_password: "Choose a new one", "password": "Mot de passe"',
    "Fixed the token refresh in 3f786850e387550fdab836ed7e6dc881de23001b",
    "client_secret: renewed-2025-01-31, api_key_file: /etc/app/key, cache_key: " + RANDOM,
    "| setting | password |\n|---|---|\n| staging | `$PRINTER_PASS` |",
]


@pytest.mark.parametrize(("name", "around", "value"), SECRETS, ids=[row[0] for row in SECRETS])
def test_a_secret_is_found_named_and_redacted(name, around, value):
    text = "İ first line\n" + around.format(value)
    [secret] = secrets.find_all(text)
    assert (secret.name, secret.line, text[secret.start : secret.end]) == (
        name,
        2 + around.partition("{}")[0].count("\n"),
        value,
    )
    assert secrets.redact(text) == "İ first line\n" + around.format(f"[REDACTED:{name}]")
    assert secrets.find(json.dumps({"headline": text})).name == name
    with pytest.raises(BadInput, match=f"The note holds {secret.kind} on line {secret.line}") as refusal:
        secrets.refuse(text, "The note")
    assert value not in str(refusal.value) + repr(secret)


def test_a_plain_word_is_a_password_on_a_line_of_settings():
    assert secrets.find("db:\n  password: " + "swordfish\n").line == 2


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_passes_raw_and_as_a_record(text):
    assert secrets.redact(text) == text
    assert secrets.find(json.dumps({"headline": text, "who": "Ana"}, separators=(",", ":"))) is None


PIECES = [around.format(value) for _, around, value in SECRETS] + HARMLESS + list("\n \"'\\=:@") + ["password"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join))
def test_redacted_text_passes(text):
    redacted = secrets.redact(text)
    assert secrets.find(redacted) is None
    assert redacted != "[REDACTED:everything]"
