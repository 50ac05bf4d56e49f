"""Parses dates as people spell them, and formats them as memtui writes them."""

import re
from datetime import UTC, datetime, timedelta


def now() -> datetime:
    return datetime.now(UTC)


def stamp(instant: datetime) -> str:
    """Format a UTC time as `YYYY-MM-DDTHH:MM:SSZ`."""
    return instant.isoformat()[:19] + "Z"


def read_instant(text: str) -> str:
    """Parse a date and time into ISO form in UTC, or into an ISO date if it gives no time."""
    instant = _read(text)
    if ":" not in text:
        return instant.date().isoformat()
    try:
        return stamp(instant.replace(tzinfo=None) - (instant.utcoffset() or timedelta()))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date; check its year and time zone") from None


def read_day(text: str) -> str:
    """Parse a date into YYYY-MM-DD. Raise `ValueError` if it is none, or is ambiguous."""
    return _read(text).date().isoformat()


def _read(text: str) -> datetime:
    text = text.strip()
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil import parser

    spelled = re.sub(r"(?<=\d)[年月]", "-", text).replace("日", " ")
    if re.match(r"\d{4}", spelled):
        day_first = (False, False)
    elif re.match(r"\d\d?\.\d\d?\.", spelled):  # Only day-first countries write dots.
        day_first = (True, True)
    else:
        day_first = (True, False)
    try:
        # Two readings, with different defaults, agree only if the text leaves nothing open.
        one, other = (
            parser.parse(spelled[:64], default=datetime(2000 + n, 1 + n, 1 + n), dayfirst=first)
            for n, first in enumerate(day_first)
        )
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text!r} is not a date; write it as YYYY-MM-DD") from None
    if one != other:
        raise ValueError(f"{text!r} could be more than one date; write it as YYYY-MM-DD")
    return one
