"""Units and currencies: their names in a language, from CLDR, and how they convert."""

from collections import defaultdict
from collections.abc import Iterator

lazy from babel import Locale

Unit = frozenset[str]  # all that a name can mean: `pound` is a mass and a currency
NO_UNIT: Unit = frozenset()
PERCENT: Unit = frozenset({"concentr-percent"})

# CLDR's names, each with its size in its dimension's first unit. Those marked * convert only roughly.
_SIZES = {
    "length": "meter 1, kilometer 1e3, centimeter 1e-2, millimeter 1e-3, micrometer 1e-6, nanometer 1e-9, "
    "mile* 1609.344, yard* .9144, foot* .3048, inch* .0254",
    "mass": "gram 1, kilogram 1e3, milligram 1e-3, microgram 1e-6, tonne 1e6, pound* 453.592, ounce* 28.3495",
    "volume": "liter 1, deciliter .1, centiliter .01, milliliter .001, cubic-meter 1e3, gallon* 3.78541, "
    "fluid-ounce* .0295735",
    "area": "square-meter 1, square-kilometer 1e6, square-centimeter 1e-4, hectare 1e4, acre* 4046.86, "
    "square-foot* .092903, square-mile* 2589988",
    "speed": "kilometer-per-hour 1, mile-per-hour* 1.609344",
    "duration": "second 1, millisecond .001, minute 60, hour 3600, day 86400, week 604800, month 2629800, "
    "year 31557600",
    "digital": "byte 1, kilobyte 1e3, megabyte 1e6, gigabyte 1e9, terabyte 1e12, kilobit 125, megabit 125e3, "
    "gigabit 125e6",
    "power": "watt 1, milliwatt 1e-3, kilowatt 1e3, megawatt 1e6, gigawatt 1e9",
    "frequency": "hertz 1, kilohertz 1e3, megahertz 1e6, gigahertz 1e9",
    "pressure": "bar 1, millibar 1e-3, hectopascal 1e-3, kilopascal .01, "
    "pound-force-per-square-inch* .0689476",
    "energy": "kilojoule 1, kilocalorie* 4.184, kilowatt-hour 3600",
    "electric": "ampere 1, milliampere 1e-3, volt 0",
    "concentr": "percent 1, permille .1",
    "temperature": "celsius 0, fahrenheit 0",
}
SIZES = {
    f"{dimension}-{name.rstrip('*')}": (float(size), name.endswith("*"))
    for dimension, units in _SIZES.items()
    for name, size in map(str.split, units.split(","))
}
_CURRENCIES = (
    "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD KRW INR RUB UAH PLN CZK HUF RON BGN SEK NOK DKK TRY BRL "
    "MXN ILS AED SAR THB VND IDR ZAR"
)
_DOLLARS = "USD CAD AUD NZD HKD SGD TWD MXN BRL"
SYMBOLS = {
    **{code: code for code in _CURRENCIES.split()},
    **{"$": _DOLLARS, "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "₩": "KRW", "₹": "INR"},
    **{"₽": "RUB", "₴": "UAH", "₺": "TRY", "₪": "ILS", "%": "concentr-percent"},
}
_OTHER_SYMBOLS = "mol mmol µmol μmol nmol ng µl μl Ah mAh Wh MWh kV mV kN Nm kNm Pa MPa kΩ MΩ"
_ALSO = {
    **{
        "円": "JPY",
        "元": f"CNY {_DOLLARS}",
        "원": "KRW",
        "zł": "PLN",
        "Kč": "CZK",
        "руб": "RUB",
        "грн": "UAH",
    },
    **{"kbps": "digital-kilobit", "Mbps": "digital-megabit", "Gbps": "digital-gigabit"},
    **{symbol: f"symbol-{symbol.replace('µ', 'μ')}" for symbol in _OTHER_SYMBOLS.split()},
    **{"ドル": _DOLLARS, "달러": _DOLLARS, "ポンド": "GBP"},
    **{"℃": "temperature-celsius", "℉": "temperature-fahrenheit", "mcg": "mass-microgram"},
    **{"µg": "mass-microgram", "ml": "volume-milliliter", "l": "volume-liter", "KB": "digital-kilobyte"},
    **{"h": "duration-hour", "s": "duration-second", "lbs": "mass-pound", "分": "duration-minute"},
}
_ALSO_WORDS = {
    "in",
    "a",
    "d",
    "t",
    "w",
    "y",
    "c",
    "st",
    "us",
    "new",
    "real",
    "south",
    "united",
    "won",
    "min.",
}


def names_in(locale: Locale) -> dict[str, Unit]:
    """English names and symbols are understood in every language. A name in lower case fits any case."""
    names = defaultdict[str, set[str]](set)
    for name, meanings in (SYMBOLS | _ALSO).items():
        names[name].update(meanings.split())
    for each in locale, Locale("en"):
        for name, unit in (*_unit_names(each), *_currency_names(each)):
            name = " ".join(name.split()).rstrip(".")
            if name and (name.lower() if len(name) > 1 else name) not in _ALSO_WORDS:
                names[name.lower() if len(name) > 3 else name].add(unit)
    return {name: frozenset(units) for name, units in names.items()}


def _unit_names(locale: Locale) -> Iterator[tuple[str, str]]:
    patterns = locale._data["unit_patterns"]  # Babel has no public way to list a unit's forms
    for unit in SIZES:
        for length in ("long", "short"):
            for pattern in patterns.get(unit, {}).get(length, {}).values():
                if isinstance(pattern, str) and pattern.startswith("{0}"):
                    yield pattern[3:], unit


def _currency_names(locale: Locale) -> Iterator[tuple[str, str]]:
    """Whole names, and their words, since `dollars` alone is far more usual than `US dollars`."""
    for code in _CURRENCIES.split():
        plurals = locale._data["currency_names_plural"].get(code, {}).values()
        for name in {locale.currencies.get(code, code), *plurals}:
            yield name, code
            yield from ((word, code) for word in name.replace("-", " ").split() if len(word) > 3)


def _kinds(unit: Unit) -> set[str]:
    """Only units of one kind are compared, as a word after a number is not always its unit."""
    return {
        "money" if name.isupper() else name[:4] if name[:4] in ("dura", "half") else "size" for name in unit
    }


def clash(first: tuple[Unit, ...], second: tuple[Unit, ...]) -> bool:
    """Each has its unit, and then what that is per."""
    pairs = zip(first, second, strict=False)
    return any(a.isdisjoint(b) and (PERCENT in (a, b) or _kinds(a) & _kinds(b)) for a, b in pairs)


def converts(value: float, unit: Unit, other_value: float, other_unit: Unit) -> bool:
    """Whether two measures are one, such as 5 miles and 8 km."""
    for a, b in ((a, b) for a in unit & SIZES.keys() for b in other_unit & SIZES.keys()):
        (size, rough), (other_size, other_rough) = SIZES[a], SIZES[b]
        if a == b or a[:5] != b[:5]:
            continue
        if a.startswith("temperature"):
            celsius, fahrenheit = (value, other_value) if a.endswith("celsius") else (other_value, value)
            return abs((fahrenheit - 32) / 1.8 - celsius) <= max(1, 0.03 * celsius)
        tolerance = 0.07 if rough or other_rough else 1e-9
        if size and abs(value * size - other_value * other_size) <= tolerance * abs(value * size):
            return True
    return False
