"""Dates and times as people and other programs spell them. dateutil reads those that are not ISO 8601."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from core import clock
from core.errors import BadInput

_AGE = r"(?P<count>\d{1,6}) ?(?P<unit>m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
# Words that say nothing. dateutil does not know "Tues", and takes UTC+02 to lie west of Greenwich.
_NOISE = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<![a-z])(?:utc|gmt)\b"
_TIME_OF_DAY = r"(?<![\d:+])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? *(?:[ap]m)? *z? *(?:[+-]\d\d(?::?\d\d)?(?![\d:]))?"


def parse(text: str, what: str) -> datetime:
    """A time with no zone is UTC. Raises BadInput, naming `what`, if the text is no time or is ambiguous."""
    spelled = " ".join(text.lower().split())
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", spelled):  # Unix time, in seconds or milliseconds
            return datetime.fromtimestamp(int(spelled[:10]), UTC)
        if len(spelled) <= 80:
            return clock.parse(spelled) or _parse_free_form(spelled, what)
    raise BadInput(f"{what} is not a time.", "Write it as 2026-03-04 or 2026-03-04T09:15:00Z.")


def bound(text: str, what: str, *, end: bool = False) -> str:
    """The stamp for a flag such as --since, which also takes an age. With `end`, a date includes its whole day."""
    today = clock.now().date()
    named_days = {"today": str(today), "yesterday": str(today - timedelta(days=1))}
    text = named_days.get(text.strip().lower(), text.strip())
    age = re.fullmatch(_AGE, text.lower())
    if age:
        unit = _UNITS[age["unit"][0]]
        span = timedelta(**{unit: int(age["count"])})
        return clock.stamp(clock.now() - min(span, timedelta(days=365_000)))
    try:
        moment = parse(text, f"{what} {text[:80]!r}")
    except BadInput as error:
        raise BadInput(error.message, f"{error.hint} An age such as 30m, 2h or 7d works too.") from None
    if end and ":" not in text and not text.isdigit():
        moment = moment.replace(hour=23, minute=59, second=59)
    return clock.stamp(moment)


def _parse_free_form(spelled: str, what: str) -> datetime:
    """Raises ValueError where dateutil would guess: at a missing part, a short year, a bare hour or a zone's name."""
    from dateutil import parser

    spelled = re.sub(_NOISE, "", spelled)
    date = re.sub(_TIME_OF_DAY, " ", spelled, count=1)
    date = re.sub(r"\b(?:at|of)\b|(?<=\d)(?:st|nd|rd|th|t)\b| [+-]\d{4}$", " ", date)
    first, second, third = re.findall(r"[^\s,./-]+", date)
    year = first if first.isdigit() and len(first) == 4 else third
    is_dotted = year != first and bool(re.match(r"\s*\d+\.", date))  # 04.03.2026 has the day first
    moment = parser.parse(spelled, default=datetime(1, 1, 1, tzinfo=UTC), dayfirst=is_dotted)
    if f"{moment.year:04}" != year:
        raise ValueError(spelled)
    either_order = year != first and first.isdigit() and second.isdigit() and moment.day <= 12
    if either_order and not is_dotted and moment.day != moment.month:
        raise BadInput(
            f"{what} could have the day or the month first.",
            f"Write it as {moment:%Y-%d-%m} or {moment:%Y-%m-%d}.",
        )
    return moment.astimezone(UTC).replace(microsecond=0)
