"""How a language writes what stands around its digits, from CLDR."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
lazy from babel import Locale

from liveqe.compiled import Array
from liveqe.text.checks.locales import locale_name
from liveqe.text.checks.numbers.glance import SIGN, UNIT, VALUE
from liveqe.text.checks.numbers.units import NO_UNIT, PERCENT, SYMBOLS, Unit, names_in
from liveqe.text.checks.numbers.words import UNSPACED, Words
from liveqe.text.scanner import WORD
from liveqe.text.tokens import tokenize

AM, PM = frozenset({"half-am"}), frozenset({"half-pm"})
_INDIC = "\u0900-\u0963\u0970-\u0dff"  # whose vowel signs are no letters to `re`
END_OF_WORD = rf"(?:(?<=[{UNSPACED}%])|(?![^\W\d_{UNSPACED}]|[{_INDIC}]))"

_EITHER_SEPARATOR = {"es", "ar"}  # large regions differ, so a tag without one says too little
_SCALES = {
    **{
        "十万": 10**5,
        "十億": 10**9,
        "百": 100,
        "千": 10**3,
        "万": 10**4,
        "萬": 10**4,
        "億": 10**8,
        "亿": 10**8,
        "兆": 10**12,
    },
    **{"백": 100, "lakh": 10**5, "crore": 10**7, "mln": 10**6, "mio": 10**6, "mn": 10**6},
    **{"bn": 10**9, "bln": 10**9, "mld": 10**9, "mrd": 10**9, "tsd": 10**3, "ngàn": 10**3, "tỉ": 10**9},
    **{"milión": 10**6, "miljon": 10**6, "tuhand": 10**3, "सय": 100, "मिलियन": 10**6, "बिलियन": 10**9},
}
_PERIODS = {
    AM: ("am", "morning1", "morning2"),
    PM: ("pm", "afternoon1", "afternoon2", "evening1", "evening2"),
    AM | PM: ("night1", "night2", "noon", "midnight"),
}


def _either(names: Iterable[str]) -> str:
    ordered = sorted(names, key=lambda name: (-len(name), name))
    return "|".join(re.escape(name).replace(r"\ ", " ?") for name in ordered) or "(?!)"


class Conventions:
    def __init__(self, name: str) -> None:
        locale = Locale.parse(name)
        symbols = locale.number_symbols["latn"]
        unsure = name == "root" or (locale.language in _EITHER_SEPARATOR and not locale.territory)
        self.code = locale.language
        self.decimal: str = "" if unsure else symbols["decimal"]
        self.group: str = "" if unsure else symbols["group"]
        self.words = Words(locale)

        self._units = names_in(locale)
        self._longest_unit = max(map(len, self._units))
        self._unit_starts = {name[:2].lower() for name in self._units}
        percent = (name[:4] for name, unit in self._units.items() if unit == PERCENT)
        self.percent = re.compile(_either({*percent, "proc", "pros", "ciento", "cent", "分"}), re.I)
        self.unit_before = re.compile(rf"(?<![A-Za-z])({_either(SYMBOLS)}) ?-?$|(?<=[A-Z])(\$) ?$")

        self._scales = _SCALES | _scales_of(locale)
        endings = rf"(?:(?<=[^\W\d{UNSPACED}]{{4}})[^\W\d]{{0,4}})?"
        self._scale = re.compile(
            rf"[ -]{{0,5}}(?:de |多|余)?({_either(self._scales)}){endings}{END_OF_WORD}\.?", re.I
        )

        self._periods = {"am": AM, "a.m.": AM, "pm": PM, "p.m.": PM} if self.code != "de" else {}
        for half, keys in _PERIODS.items():
            for width in locale.day_periods["format"]["wide"], locale.day_periods["format"]["abbreviated"]:
                self._periods |= {" ".join(width[key].lower().split()): half for key in keys if key in width}
        self._periods.pop("am" if self.code == "de" else "", None)
        periods = _either(self._periods)
        self._period_after = re.compile(rf" ?(?:[^\W\d]{{1,7}}(?:'clock)? )??({periods})(?![^\W\d])", re.I)
        self._period_before = re.compile(rf"({periods})の? *$", re.I)

        self.table = _table_of(
            *((name, UNIT, unit) for name, unit in self._units.items()),
            *((name, VALUE, meaning) for name, meaning in (self._scales | self._periods).items()),
            *((name, SIGN, name) for name in "-−–.▲"),
            *((name, VALUE, name) for name in "%<>≤≥"),
        )

    def scale_at(self, text: str, at: int) -> tuple[int, int]:
        """What `million`, `Mio.` or `万` multiplies by, or 1, and where it ends."""
        match = self._scale.match(text, at)
        if not match or (self.unit_at(text, at)[1] > match.end()):  # 5 千米 are 5 km
            return 1, at
        return self._scales.get(match[1].lower(), 1), match.end()

    def unit_at(self, text: str, at: int) -> tuple[Unit, int]:
        """The unit with the longest name that stands here, and where it ends."""
        start = at + len(gap := text[at : at + 5]) - len(gap.lstrip(" -"))
        ahead = text[start : start + self._longest_unit + 1].replace("° ", "°\0")
        if ahead[:2].lower() in self._unit_starts or ahead[:1].lower() in self._unit_starts:
            for end in reversed([match.end() for match in _UNIT_END.finditer(ahead)][:8]):
                name = ahead[:end].replace("\0", "")
                if unit := self._units.get(name) or self._units.get(name.lower()):
                    return unit, start + end
        return NO_UNIT, at

    def period_around(self, text: str, start: int, end: int) -> Unit:
        """The half of the day that words such as `pm` and `午後` name."""
        match = self._period_after.match(text, end)
        if not match and self.code in ("ja", "zh", "ko", "yue", "tr", "hu", "hi"):
            match = self._period_before.search(text, max(0, start - 16), start)
        return self._periods.get(match[1].lower(), AM | PM) if match else NO_UNIT


_UNIT_END = re.compile(rf"[{UNSPACED}]|(?:[^\W\d{UNSPACED}]|[{_INDIC}])++[²³]?|[^\w\s\0]")


def _scales_of(locale: Locale) -> dict[str, int]:
    """From patterns such as `00 million` for 10,000,000. An inflected word is known by its stem."""
    scales = {}
    for length, by_count in locale.compact_decimal_formats.items():
        for size, pattern in (
            (size, each.pattern) for sizes in by_count.values() for size, each in sizes.items()
        ):
            word = " ".join(re.sub("[0'.\u200f]", "", pattern.partition(";")[0]).lower().split())
            if "0" in pattern and (len(word) > 1 or not word.isascii()) and word:
                scale = int(size) // 10 ** (pattern.partition(";")[0].count("0") - 1)
                scales[word] = scale
                if length == "long" and len(word) > 5 and word[-1] in "aeiаиіяė":
                    scales.setdefault(word[:-1], scale)
    return scales


def _table_of(*names: tuple[str, int, object]) -> Array:
    """For `glance`. A word that is only part of a name, or means several things, stands for itself."""
    columns: dict[int, tuple[int, int, int]] = {}
    for name, kind, meaning in names:
        words = tokenize(name)[:, WORD].tolist()
        for word in words if kind == UNIT or not name.isascii() else words[-1:] if len(words) < 3 else ():
            column = word, hash(meaning) if len(words) == 1 else word, kind
            if word not in columns or len(words) == 1:
                columns[word] = (
                    column if columns.get(word, column)[1] in (word, column[1]) else (word, word, kind)
                )
    return np.array(sorted(columns.values()), np.int64).T.copy()


@lru_cache(4096)
def conventions_of(tag: str) -> Conventions:
    return _conventions(locale_name(tag))


_conventions = lru_cache(128)(Conventions)
