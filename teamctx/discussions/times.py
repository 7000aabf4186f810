"""Times in a recording, in milliseconds."""

import re

TIME = r"(?:\d{1,4}:\d{1,2}:\d{1,2}|\d{1,3}:\d\d)(?:[.,]\d{1,3})?"


def milliseconds(time: str, *, unpadded: bool = False) -> int | None:
    """A file with `unpadded` times drops the leading zeros of the milliseconds too: its 0:0:2.90 is 2.090 seconds."""
    if not re.fullmatch(TIME, time):
        return None
    whole, _, fraction = time.replace(",", ".").partition(".")
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(whole.split(":"))))
    digits = fraction.zfill(3) if unpadded else fraction.ljust(3, "0")
    return seconds * 1000 + int(digits)


def is_unpadded(time: str) -> bool:
    return bool(re.search(r":\d(?!\d)", time))


def format_time(time: int) -> str:
    minutes, seconds = divmod(time // 1000, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}.{time % 1000:03}"
