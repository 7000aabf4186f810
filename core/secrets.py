"""Finds secrets in text before it is committed, and never repeats their values.

It goes by a token's shape (`secret_shapes`), by a label with its value (`secret_labels`), by what looks like a password
near words about logging in (`secret_logins`), and by the team's and the project's own rules (`redact_rules`).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core import secret_logins, secret_shapes
from core.errors import BadInput
from core.own_rules import IN_FORCE
from core.secret_values import FOREIGN_LABELS, LABEL_PARTS

_REDACTION_PASSES = 8


@dataclass(frozen=True)
class Secret:
    kind: str  # in plain words, such as "a GitHub token"
    name: str  # the pattern's name in a redaction mark
    line: int
    start: int
    end: int
    mark: str = ""  # what takes its place, where a rule of the team's own says so


class _Span(NamedTuple):
    start: int
    end: int
    kind: str
    name: str
    mark: str = ""


def _spans(text: str, own_rules: bool) -> Iterator[_Span]:
    """Where two start at one place, the earlier one names the secret."""
    for start, end, shape in secret_shapes.find(text):
        yield _Span(start, end, shape.kind, shape.name)
    if any(map(text.casefold().__contains__, (*LABEL_PARTS, *FOREIGN_LABELS))):
        from core import secret_labels  # its patterns take a twentieth of a put's time to compile

        for start, end, label in secret_labels.find(text):
            name, kind = label.value
            yield _Span(start, end, kind, name)
    for start, end in secret_logins.find(text):
        yield _Span(start, end, "a password", "password")
    rules = IN_FORCE.get()() if own_rules else ()
    if rules:
        from core import redact_rules

        for start, end, rule in redact_rules.find(rules, text):
            yield _Span(start, end, f"text that the rule at {rule.place} forbids", "own-rule", rule.mark)


def find_all(text: str, *, own_rules: bool = True) -> list[Secret]:
    """Every secret, in order. Ones that overlap are joined."""
    joined: list[_Span] = []
    for span in sorted(_spans(text, own_rules), key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    secrets, line, counted = [], 1, 0
    for span in joined:
        line = line + text.count("\n", counted, span.start)
        counted = span.start
        secrets.append(Secret(span.kind, span.name, line, span.start, span.end, span.mark))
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
            parts += [text[at : secret.start], secret.mark or f"[REDACTED:{secret.name}]"]
            at = secret.end
        text = "".join(parts) + text[at:]
    return "[REDACTED:everything]"
