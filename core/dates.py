"""Dates and times as people and other programs spell them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from core import clock
from core.errors import BadInput

_MONTHS = "january february march april may june july august september october november december"
_TIME_OF_DAY = r"""(?x)
    (?<![\d:+]) (\d{1,2}):(\d\d) (?::(\d\d)(?:[.,]\d+)?)? \s?([ap]m)?
    \s?(?:utc|gmt|z)? \s?([+-]\d\d(?::?\d\d)?)?
"""
_AGE = r"(\d{1,6}) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?"
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse(text: str, what: str) -> datetime:
    """A time with no zone is UTC. `what` names it in the error, which an ambiguous date gets too."""
    spelt = " ".join(text.lower().split())
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", spelt):
            return datetime.fromtimestamp(int(spelt[:10]), UTC)
        if len(spelt) <= 80 and (moment := clock.parse(spelt) or clock.parse(_as_iso(spelt, what))):
            return moment
    raise BadInput(f"{what} is not a time.", "Write it as 2026-03-04 or 2026-03-04T09:15:00Z.")


def bound(text: str, what: str, *, end: bool = False) -> str:
    """The stamp for a flag such as --since, which also takes an age. With `end`, a date includes its whole day."""
    spelt = {"today": clock.stamp()[:10], "yesterday": clock.stamp(clock.now() - timedelta(1))[:10]}
    text = spelt.get(text.strip().lower(), text.strip())
    if age := re.fullmatch(_AGE, text.lower()):
        span = timedelta(**{_UNITS[age[2][0]]: int(age[1])})
        return clock.stamp(clock.now() - min(span, timedelta(365_000)))
    try:
        moment = parse(text, f"{what} {text[:80]!r}")
    except BadInput as error:
        raise BadInput(error.message, f"{error.hint} An age such as 30m, 2h or 7d works too.") from None
    whole_day = end and ":" not in text and not text.isdigit()
    return clock.stamp(moment.replace(hour=23, minute=59, second=59) if whole_day else moment)


def _as_iso(spelt: str, what: str) -> str:
    """ValueError if it is no date."""
    time = "00:00"
    # git prints the year between the time and its zone.
    spelt = re.sub(r"( [\d:]{8})( \d{4})( [+-]\d{4})$", r"\2\1\3", spelt)
    if found := re.search(_TIME_OF_DAY, spelt):
        hour, minute, second, half, zone = found.groups("")
        if half and int(hour) > 12:
            raise ValueError(spelt)
        hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
        time = f"{hours:02}:{minute}:{second or '00'}{zone}"
        spelt = f"{spelt[: found.start()]} {spelt[found.end() :]}"
    noise = r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|utc|gmt)\b|(?<=\d)(?:st|nd|rd|th|t)\b"
    parts = re.findall(r"[^\s,./-]+", re.sub(noise, " ", spelt))
    year, month, day = _date(parts, what, dotted=bool(re.match(r"\d+\.", spelt)))
    return f"{year}-{month:02}-{day:02}T{time}"


def _date(parts: list[str], what: str, dotted: bool) -> tuple[str, int, int]:
    year_first = bool(parts) and len(parts[0]) == 4 and parts[0].isdigit()
    year, first, second = parts if year_first else parts[-1:] + parts[:-1]
    if len(year) != 4:
        raise ValueError(year)
    for number, month in enumerate(_MONTHS.split(), 1):
        for name, day in ((first, second), (second, first)):
            if len(name) >= 3 and month.startswith(name):
                return year, number, int(day)
    one, two = int(first), int(second)
    if year_first:
        return year, one, two
    if one == two or one > 12 or (dotted and two <= 12):
        return year, two, one
    if two > 12:
        return year, one, two
    raise BadInput(
        f"{what} could have the day or the month first.",
        f"Write it as {year}-{two:02}-{one:02} or {year}-{one:02}-{two:02}.",
    )
