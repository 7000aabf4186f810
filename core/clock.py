"""Times as the formats spell them (RFC 3339 in UTC), and as people read them."""

from datetime import UTC, datetime

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    return (moment or now()).astimezone(UTC).replace(microsecond=0, tzinfo=None).isoformat() + "Z"


def parse(text: object) -> datetime | None:
    """A stored time, or None when it is not one. A time with no zone is UTC."""
    if not isinstance(text, str):
        return None
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def ago(text: str | None) -> str:
    """A stored time as an age, such as "3 hours ago"."""
    moment = parse(text)
    if moment is None:
        return "at an unknown time"
    seconds = (now() - moment).total_seconds()
    for size, unit in _UNITS:
        if (count := int(seconds // size)) > 0:
            return f"{count} {unit}{'' if count == 1 else 's'} ago"
    return "just now"
