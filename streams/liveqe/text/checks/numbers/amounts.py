"""Reads the numbers that a text writes in digits, with all that each can mean."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Literal

from liveqe.text.checks.numbers.conventions import Conventions
from liveqe.text.checks.numbers.units import Unit

MAX_DIGITS = 24
_FRACTIONS = "¼-¾⅐-⅞"
_FIRST = re.compile(f"[0-9.{_FRACTIONS}元]")
_NUMBER = re.compile(
    rf"""(?:
      (?P<date> (?:\d{{4}}([-/]|\.\ ?)\d\d?\2\d\d?
        | \d\d?([-/]|\.\ ?)\d\d?\3(?:\d{{4}}|\d\d))(?![.,]?\d) )
    | (?P<hour>[01]?\d|2[0-4])
      (?: (?::|\ :\ |\ ?h\ ?)(?P<minute>[0-5]\d)(?![\d:])
        | \ {{0,5}}[時时点點시](?![間间간])\ {{0,5}}
          (?:(?P<spoken>[0-5]?\d)\ {{0,5}}[分분]|(?P<half>[半반]))? )
    | (?:(?P<whole>\d{{1,6}})\ ?)?(?P<glyph>[{_FRACTIONS}])
    | (?:(?P<mixed>\d{{1,3}})\ )?(?P<over>\d\d?)/(?P<under>[1-9]\d?)(?![\d/]|[.,]\d)
    | (?P<digits> (?!0)\d{{1,3}}(?:(?:[ ']|\ ,\ {{1,5}})\d{{3}}(?!\d))++(?:[.,]\d++)?
        | \d++(?:[.,]\d++)*+ | (?<![\w.)\]¦])\.\d++ )
    | (?<=令和|平成|昭和)元
    )""",
    re.VERBOSE | re.ASCII,
)
_GROUPED = re.compile(
    r"(?!0)\d{1,3}(?:,\d\d(?=(?:,\d\d)*,\d{3}))*([ '.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?"
)
_MAY_BE_SEVERAL = re.compile(
    r"\d\d?\.\d\d?|\d{1,3}(?:[ ,]* \d{3})+|\d{1,4}(?:,(?:\d\d?|\d{4})){1,20}"
)  # 25.3. and 1,2,3
_UNUSUAL = re.compile("[^\0-\x7f\xc0-\u052f]")


@dataclass(slots=True, eq=False)
class Amount:
    """`values` are its readings, the likeliest first. `parts` are its pieces, if it may be written apart."""

    start: int
    end: int
    values: list[Decimal | str]
    parts: list[Amount] = field(default_factory=list)
    units: tuple[Unit, ...] = ()
    sign: str = ""  # `minus`, or `dash` where a dash or a word may be one
    bound: str = ""  # `<` or `>`
    month: bool = False
    decade: bool = False  # or a century
    minor: bool = False  # it may be left out or added, but not changed
    scale: int = 1


@cache
def _plain_characters() -> dict[int, str]:
    table = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
    for character in map(chr, range(128, 0x10000)):
        if (digit := unicodedata.digit(character, None)) is not None and character not in "²³":
            table[ord(character)] = str(digit)
    plain = "\u00a0\u202f\u2009\u2007\u3000’٫٬٪−–‑‐⁄￥￡º"
    return table | dict(zip(map(ord, plain), "     '.,%----/¥£°", strict=True))


def normalised(text: str) -> str:
    """With ASCII's digits and signs, and as long as it was."""
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    return re.sub(r"，(?<=\d，)(?=\d{3}(?!\d))", ",", text.translate(_plain_characters()))


def digits_in(text: str, conventions: Conventions) -> Iterator[tuple[Amount, Literal["time", "number"]]]:
    at = 0
    while first := _FIRST.search(text, at):  # far quicker than a search for the whole pattern
        match = _NUMBER.match(text, first.start())
        at = (match or first).end()
        if match:
            yield _read(match, conventions), "time" if match["hour"] else "number"


def _read(match: re.Match[str], conventions: Conventions) -> Amount:
    amount = Amount(*match.span(), [])
    if digits := match["digits"]:
        amount.values = _values(re.sub(" , +", " ", digits) if " ," in digits else digits, conventions)
        if _MAY_BE_SEVERAL.fullmatch(digits) and digits.strip("0123456789") != conventions.decimal:
            amount.parts = _pieces(match)
    elif match["date"]:
        amount.values, amount.parts = [match[0]], _pieces(match)
        for part in amount.parts:
            if part.end - part.start == 2:
                part.values += [century + Decimal(part.values[0]) for century in (1900, 2000)]
    elif match["hour"]:
        minute = 30 if match["half"] else int(match["minute"] or match["spoken"] or 0)
        amount.values = [int(match["hour"]) + Decimal(minute) / 100]
        amount.parts = _pieces(match) if minute else []
    elif match["glyph"]:
        over, under = unicodedata.normalize("NFKC", match["glyph"]).split("⁄")
        amount.values = [int(match["whole"] or 0) + Decimal(over) / int(under)]
        amount.parts = [Amount(*match.span(), [Decimal(n)]) for n in (match["whole"], over, under) if n]
    elif match["over"]:
        amount.values = [int(match["mixed"] or 0) + Decimal(match["over"]) / int(match["under"])]
        amount.parts = _pieces(match)
        if match[0] == "24/7":
            amount.values, amount.minor = [Decimal(24)], True
            amount.parts[1].minor = True
    else:
        amount.values, amount.minor = [Decimal(1)], True  # an era's first year
    return amount


def _pieces(match: re.Match[str]) -> list[Amount]:
    start = match.start()
    return [
        Amount(start + piece.start(), start + piece.end(), [Decimal(piece[0])], month=True)
        for piece in re.finditer(r"\d+", match[0])
    ]


def _values(digits: str, conventions: Conventions) -> list[Decimal | str]:
    """Only one separator before three digits is ambiguous, and then the language decides."""
    if len(digits) > MAX_DIGITS:
        return [digits]
    marks = [mark for mark in digits if not mark.isdigit()]
    if not marks:
        return [Decimal(digits)]
    values: list[Decimal | str] = []
    if (grouped := _GROUPED.fullmatch(digits)) and marks != [conventions.decimal]:
        whole = digits[: grouped.start(2) - 1] if grouped[2] else digits
        values.append(Decimal(re.sub(r"\D", "", whole) + "." + (grouped[2] or "0")))
    if marks in (["."], [","]) and not (values and marks == [conventions.group]):
        values.append(Decimal(digits.replace(",", ".")))
    return values or [digits.replace(",", ".")]
