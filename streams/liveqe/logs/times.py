"""Timestamps as exports write them."""

import re
from datetime import UTC, datetime
from math import isfinite

from liveqe.errors import InvalidInput

MILLISECONDS_FROM = 1e11
_DOTTED = re.compile(r"(\d{1,2})\. ?(\d{1,2})\. ?(\d{4}),?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.](\d{1,2})[/.](\d{1,2})")


def seconds_of(timestamp: float | str, time_format: str | None = None) -> float:
    """Since 1970. A time with no zone is UTC. A date such as 01/02/2024 needs `time_format`.

    >>> seconds_of("1970-01-02T01:00+01:00"), seconds_of("2.1.1970 0:00"), seconds_of("1700000000000")
    (86400.0, 86400.0, 1700000000.0)
    """
    try:
        if isinstance(timestamp, str):
            if time_format or not re.fullmatch(r"\d{9,}([.,]\d+)?", timestamp):
                moment = datetime.strptime(timestamp, time_format) if time_format else _moment(timestamp)
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            timestamp = float(timestamp.replace(",", "."))
        if not isfinite(timestamp):
            raise ValueError
    except ValueError, re.error:
        raise InvalidInput(
            f"the time {timestamp!r} is not clear: "
            "give a --time-format such as '%d/%m/%Y %H:%M', or --file-order"
        ) from None
    return timestamp / 1_000 if timestamp > MILLISECONDS_FROM else timestamp


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _YEAR_FIRST.sub(r"\1-\2-\3", _DOTTED.sub(r"\3-\2-\1", text.upper()))
        return datetime.fromisoformat(
            re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text).removesuffix("UTC").strip()
        )
