"""The date functions of expressions. The clock is UTC, and so is a time that names no zone."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime

from .values import as_number


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def today() -> date:
    return now().date()


def to_datetime(value: object) -> datetime | None:
    """From RFC 3339, RFC 2822, Unix seconds or a date. None for anything else."""
    moment = _read(value)
    return moment if moment is None or moment.tzinfo else moment.replace(tzinfo=UTC)


def _read(value: object) -> datetime | None:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    with suppress(ValueError, OverflowError, OSError):
        if (seconds := as_number(value)) is not None:
            return datetime.fromtimestamp(seconds, UTC)
    if isinstance(value, str):
        for read in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                return read(value.strip().upper())
    return None


def to_date(value: object) -> date | None:
    """The day in UTC."""
    moment = to_datetime(value)
    with suppress(OverflowError):
        return moment.astimezone(UTC).date() if moment else None
    return None


def unix(moment: datetime) -> int:
    return int(moment.timestamp())
