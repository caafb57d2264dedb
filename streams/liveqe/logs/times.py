"""Timestamps as exports write them."""

import re
from datetime import UTC, datetime
from functools import cache
from itertools import product
from math import isfinite

lazy from babel.dates import get_month_names

from liveqe.errors import InvalidInput

MILLISECONDS_FROM = 1e11
_DOTTED = re.compile(r"(\d{1,2})\. ?(\d{1,2})\. ?(\d{4}),?")
_NAMED = re.compile(
    r"""(?:[^\W\d]+\.?,?\ )??  # a weekday
        (?:(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?[\ /-]?(?:de\ |of\ )?(?P<month>[^\W\d]+)\.?(?:\ de)?
          |(?P<month_first>[^\W\d]+)\.?[\ /-](?P<day_second>\d{1,2})(?:st|nd|rd|th)?)
        ,?[\ /-](?P<year>\d{4}|\d\d)(?:,?\s(?:at\ )?(?P<clock>\d.*))?""",
    re.VERBOSE,
)
_LANGUAGES = "ca cs da de el es fi fr hr hu it nb nl pl pt ro ru sk sv tr uk".split()  # noqa: SIM905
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


def _with_named_month(parts: re.Match[str]) -> datetime:
    name = (parts["month"] or parts["month_first"]).casefold()
    month = _months("en").get(name) or _months(*_LANGUAGES).get(name)
    if not month:
        raise ValueError
    year, clock = int(parts["year"]), (parts["clock"] or "0:00").upper()
    clock = "".join(clock.split()).removesuffix("GMT")
    if twelve := re.fullmatch(r"(\d+)(.*?)([AP])\.?M\.?(.*)", clock):
        clock = f"{int(twelve[1]) % 12 + 12 * (twelve[3] == 'P')}{twelve[2]}{twelve[4]}"
    return _moment(f"{year + 2000 * (year < 100)}-{month}-{parts['day'] or parts['day_second']} {clock}")


@cache
def _months(*languages: str) -> dict[str, int]:
    """A name that stands for different months in two languages is left out."""
    found: dict[str, set[int]] = {"sept": {9}}
    for code, width, use in product(languages, ("wide", "abbreviated"), ("format", "stand-alone")):
        for number, name in get_month_names(width, use, code).items():  # type: ignore[arg-type]
            found.setdefault(name.casefold().removeprefix("de ").rstrip("."), set()).add(number)
    return {name: min(numbers) for name, numbers in found.items() if len(numbers) == 1}


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if named := _NAMED.fullmatch(text.strip()):
            return _with_named_month(named)
        text = _YEAR_FIRST.sub(r"\1-\2-\3", _DOTTED.sub(r"\3-\2-\1", text.upper()))
        return datetime.fromisoformat(
            re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text).removesuffix("UTC").strip()
        )
