"""The ways in which the other text can say a number that it does not have in digits."""

import re
from decimal import Decimal
from functools import lru_cache

from liveqe.text.checks.numbers.amounts import Amount
from liveqe.text.checks.numbers.conventions import Conventions
from liveqe.text.checks.numbers.units import converts
from liveqe.text.checks.numbers.words import bare

_ROMAN = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_bare = lru_cache(2)(bare)


def is_said_otherwise(amount: Amount, other: str, others: list[Amount], conventions: Conventions) -> bool:
    """`other` is the other text, `others` its amounts, and `conventions` its language's."""
    words = conventions.words
    for value in amount.values:
        if isinstance(value, Decimal) and (
            words.says(float(value), _bare(other))
            or (amount.month and value in range(1, 13) and words.names_month(int(value), _bare(other)))
            or (amount.decade and value > 100 and words.says(float(value % 100), _bare(other)))
            or _is_roman(value, other)
            or _is_converted(amount, value, others)
            or _is_of_a_decade(amount, value, others)
        ):
            return True
    parts = amount.parts if len(amount.parts) <= 3 else []
    return bool(parts) and all(is_said_otherwise(part, other, others, conventions) for part in parts)


def _is_roman(value: Decimal, other: str) -> bool:
    """Centuries, kings and wars. `I` alone is more often a word."""
    if value not in range(2, 40):
        return value == 1 and re.search(r"[^\W\d] I(?![\w'’]| [a-z]{2})|Ⅰ|\bI (?:в|w)", other) is not None
    numeral = "X" * (int(value) // 10) + _ROMAN[int(value) % 10]
    glyph = f"|{chr(0x215F + int(value))}" if value <= 12 else ""
    return re.search(rf"(?<![A-Za-z]){numeral}(?:e|ème)?(?![A-Za-z]){glyph}", other) is not None


def _is_converted(amount: Amount, value: Decimal, others: list[Amount]) -> bool:
    return bool(amount.units) and any(
        converts(_signed(amount, value), amount.units[0], _signed(other, other.values[0]), other.units[0])
        for other in others
        if other.units and isinstance(other.values[0], Decimal)
    )


def _signed(amount: Amount, value: Decimal | str) -> float:
    return -float(value) if amount.sign == "minus" else float(value)


def _is_of_a_decade(amount: Amount, value: Decimal, others: list[Amount]) -> bool:
    """The `1990s` are `90er` in German, and `20世纪90年代` in Chinese."""
    return any(
        (amount.decade or other.decade)
        and (value in (theirs % 100, theirs // 100 + 1) or value % 100 == theirs)
        for other in others
        if isinstance(theirs := other.values[0], Decimal)
        and 1000 <= max(value, theirs) < 2100
        and not theirs % 10
    )
