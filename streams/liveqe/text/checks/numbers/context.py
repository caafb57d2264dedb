"""What the words around a number say of it: a scale, a unit, a sign, an era, a half of the day."""

import re
from decimal import Decimal

from liveqe.text.checks.numbers.amounts import Amount, digits_in
from liveqe.text.checks.numbers.conventions import AM, PM, Conventions
from liveqe.text.checks.numbers.units import SIZES, SYMBOLS
from liveqe.text.checks.numbers.words import UNSPACED

_MINUS = re.compile(rf"(?:^|(?<=[\s(\[=:~<>≤≥/¦{UNSPACED}、。]))(?<![\d%] )(?<!\d[年月日時时分])[-▲][$€£¥]?$")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "民國": 1911, "民国": 1911}
_BOUNDS = dict(zip("<≤≦>≥≧", "<<<>>>", strict=True))
_BUDDHIST_ERA = 543
_LETTER_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_SUFFIX = re.compile(
    r" {0,5}(?:(?P<scale>[kKmMbB])(?:I?U)?(?![A-Za-z])"
    r"|(?P<month>[月월])|(?P<tenths>[割成折])|(?P<half>[^\W\d]{1,2}半))"
)
_DECADE = re.compile(r"(?:\d\d)?\d0(?:'?s\b|er|-?[ехx]|\. l| *年代|년대|-tal|-luv)|\d\d *世[纪紀]")
_RANGE = re.compile(r" ?(?:[-~〜/,、]|[^\W\d]{1,5}) ?[$€£]?")
_DURATIONS = {unit for unit in SIZES if unit.startswith("duration")}


def amounts_in(text: str, conventions: Conventions) -> list[Amount]:
    """The text is `normalised`."""
    amounts: list[Amount] = []
    for amount, kind in digits_in(text, conventions):
        start, value = amount.start, amount.values[0]
        if isinstance(value, Decimal) and not _read_half_of_day(amount, value, text, conventions):
            if kind == "time":
                amount.values += [Decimal(24)] * (value == 0)
                if value >= 13 and not text[amount.end - 1].isascii():  # 19時 may be `at seven`
                    amount.values, amount.units = [value, value - 12], (PM,)
            else:
                before = text[max(0, start - 16) : start]
                _read_scale(amount, value, text, conventions)
                _read_unit(amount, before, text, conventions)
                _read_sign(amount, start, before, text, conventions)
                _read_calendar(amount, value, before, conventions)
                if _DECADE.match(text, start):
                    amount.decade, amount.units = True, ()
                amount.minor |= _is_minor(amount, value, before, text[start + 1 : start + 2], conventions)
        if not (amounts and _continues(amounts[-1], amount, text)):
            amounts.append(amount)
    return amounts


def _read_half_of_day(amount: Amount, value: Decimal, text: str, conventions: Conventions) -> bool:
    if not (0 < value < 13 and (half := conventions.period_around(text, amount.start, amount.end))):
        return False
    amount.units = (half,)
    for each in amount, *amount.parts[:1]:
        hour = Decimal(each.values[0])
        each.values += [hour % 12] * (half != PM) + [hour % 12 + 12] * (half != AM)
    return True


def _read_scale(amount: Amount, value: Decimal, text: str, conventions: Conventions) -> None:
    while amount.scale < 10**12:
        scale, end = conventions.scale_at(text, amount.end)
        if scale == 1 or scale < amount.scale:
            break
        amount.scale, amount.end = amount.scale * scale, end
    if amount.scale > 1:
        amount.values, amount.parts = [Decimal(each) * amount.scale for each in amount.values], []
        amount.values += [value] * (text[amount.end - 1] in "조만")  # which also mean `article` and `only`
    elif suffix := _SUFFIX.match(text, amount.end):
        amount.month = bool(suffix["month"])
        if suffix["scale"]:
            amount.values.append(value * _LETTER_SCALES[suffix["scale"].lower()])
        elif suffix["tenths"]:  # 3割 is 30%, and 8折 is 20% off
            amount.values += [value * 10, 100 - value * 10, 100 - value]
        elif suffix["half"]:
            amount.values.insert(0, value + Decimal("0.5"))


def _read_unit(amount: Amount, before: str, text: str, conventions: Conventions) -> None:
    unit, end = conventions.unit_at(text, amount.end)
    prefix = conventions.unit_before.search(before, max(0, len(before) - 5))
    if prefix and not (unit and before.endswith(" ")):
        unit, end = frozenset(SYMBOLS[prefix[1] or "$"].split()), amount.end
        amount.start -= len(prefix[0])
    if unit and not amount.month:
        amount.units, amount.end = (unit,), end
        if (slash := text.find("/", end, end + 2)) > 0 and (per := conventions.unit_at(text, slash + 1))[0]:
            amount.units, amount.end = (unit, per[0]), per[1]


def _read_sign(amount: Amount, start: int, before: str, text: str, conventions: Conventions) -> None:
    amount.bound = _BOUNDS.get(before.rstrip(" =")[-1:], "")
    if "-" in before[-4:] or before.endswith("▲"):
        minus = _MINUS.search(text, max(0, start - 2), start)
        amount.sign = "minus" if minus else "dash"
        amount.start = min(amount.start, minus.start()) if minus else amount.start
    elif conventions.words.says_minus(text, start - len(before), amount.end + 30):
        amount.sign = "dash"


def _read_calendar(amount: Amount, value: Decimal, before: str, conventions: Conventions) -> None:
    if era := _ERAS.get(before.rstrip()[-2:]):
        amount.values, amount.units = [value + era, value], ()
    elif before.endswith(("FY", "FY ", " '")) and value < 100:
        amount.values += [value + 2000, value + 1900]
    elif conventions.code == "th" and 2400 < value < 2700:
        amount.values.append(value - _BUDDHIST_ERA)
    amount.month |= before.endswith(("tháng ", "Tháng "))


def _is_minor(amount: Amount, value: Decimal, before: str, following: str, conventions: Conventions) -> bool:
    """The digit of `CO2` or `3D` often becomes a word, and Japanese writes `1` for `a`, `per` and `each`."""
    if conventions.code in ("ja", "zh", "ko") and value in (1, 365):
        return not amount.units or amount.units[0] <= _DURATIONS
    in_name = (before[-1:].isascii() and before[-1:].isalpha()) or following == "D"
    return (in_name and value < 10) or before.lower().endswith("covid-")


def _continues(last: Amount, amount: Amount, text: str) -> bool:
    """Joins `1億2000万` into one amount. In `5 to 6 million`, the first number may share the scale."""
    first, second = last.values[0], amount.values[0]
    if isinstance(first, str) or isinstance(second, str):
        return False
    gap = text[last.end : amount.start]
    if last.scale > second and not last.units and gap in ("", " ") and (amount.scale > 1 or not gap):
        last.values, last.end, last.units, last.scale = (
            [first + second],
            amount.end,
            amount.units,
            amount.scale,
        )
        return True
    if 1 < last.scale < amount.scale and not gap:  # 2千5百万
        last.values = [first * (10**4 if amount.scale < 10**8 else 10**8) + second]
        last.end, last.units, last.scale = amount.end, amount.units, amount.scale
        return True
    if _RANGE.fullmatch(gap):
        last.month |= amount.month
        if last.scale == 1 < amount.scale:
            last.values.append(first * amount.scale)
        elif 1000 < first < 2100 and second < 100:  # 1914-18
            amount.values.append(first // 100 * 100 + second)
        elif amount.units in ((AM,), (PM,)) and not last.units and first < 12:
            last.values.append(first + 12)
    return False
