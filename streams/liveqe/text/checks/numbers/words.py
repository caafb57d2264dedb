"""Whether a text says a number in words. CLDR's rules spell it, and the text is searched for that."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

lazy from babel import Locale
lazy from unicode_rbnf import FormatPurpose, RbnfEngine
lazy from unicode_rbnf.engine import RbnfError

from liveqe.text.checks.numbers.stems import BELOW_ZERO, stems_of

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_HAN = "〇零一二两兩三四五六七八九十百千万萬億亿"
_PREFIXES = {"ar": "[وفبلك]?(?:ال|ل)?", "he": "[והבכלמש]{0,2}"}
_DROPPED = re.compile("[\u0300-\u036f\u064b-\u065f\u093c\u200b\u00adʼ’']")
_COMPOUNDING = {"de", "nl", "sv", "da", "nb", "fi", "et", "hu", "cs", "sk", "pl", "ru", "uk"}
_MAX_SPELLED = 10**13


def bare(text: str) -> str:
    """Without case, accents and hyphens, in which spellings of one word differ."""
    text = _DROPPED.sub("", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", text).replace("-", " ").replace("ß", "ss")


class Words:
    def __init__(self, locale: Locale) -> None:
        self._code, self._months = locale.language, locale.months
        self._engine = None
        for name in (locale.language, f"{locale.language}_{locale.script}", str(locale)):
            with suppress(ValueError):
                self._engine = RbnfEngine.for_language("no" if name == "nb" else name)
        one = self._spellings(1)
        minus = (
            said.removesuffix(word) for said in self._spellings(-1) for word in one if said.endswith(word)
        )
        self._minus = re.compile("|".join([BELOW_ZERO, *(re.escape(word.strip()) for word in minus if word)]))
        self._tens = {word for tens in range(20, 100, 10) for word in self._spellings(tens)}
        self._scales = {
            said.split()[-1] for n in (500, 5000, 5 * 10**6) for said in self._spellings(n) if " " in said
        }
        self._pattern = lru_cache(1024)(self._compile)
        self._larger, self._month = lru_cache(64)(self._spell_larger), lru_cache(12)(self._compile_month)

    def _spellings(self, value: int) -> set[str]:
        found: set[str] = set()
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL, FormatPurpose.YEAR):
            with suppress(ValueError, RbnfError):
                if self._engine and (value > 0 or purpose == FormatPurpose.CARDINAL):
                    found.update(self._engine.format_number(value, purpose).text_by_ruleset.values())
        return {bare(spelling) for spelling in found if spelling and not re.search(r"\d", spelling)}

    def _compile(self, value: float) -> re.Pattern[str]:
        spellings = self._spellings(int(value)) if value == int(value) and value < _MAX_SPELLED else set()
        if value >= 100:  # `a hundred` and `hundert` have no word for one
            spellings |= {
                s.removeprefix(one).strip()
                for s in spellings
                for one in self._spellings(1)
                if s.startswith(one)
            }
        if value in range(10, 100, 10) and self._code in ("ja", "zh"):
            spellings |= {
                f"{tenths}{sign}" for tenths in self._spellings(int(value) // 10) for sign in "割成"
            }
        if value not in range(10) and self._code in ("ja", "zh"):  # digit by digit, as years and decimals are
            spellings.add(f"{value:.12g}".translate(str.maketrans("0123456789.", "〇一二三四五六七八九点")))
        options = [self._inflected(spelling) for spelling in sorted(spellings)] + stems_of(self._code, value)
        either = "|".join(options) or "(?!)"
        if self._code in ("ja", "zh", "yue"):
            return re.compile(
                rf"(?<![{_HAN}])(?:{either})(?![{_HAN}])"
                if value >= 10
                else rf"(?<![十百千])(?:{either})(?![十百千万萬])"
            )
        if re.match(f"[{UNSPACED}]", min(spellings, default="")):
            return re.compile(either)
        return re.compile(rf"(?<![^\W\d]){_PREFIXES.get(self._code, '')}(?:{either})(?![^\W\d])")

    def _inflected(self, spelling: str) -> str:
        """A word may change its ending, or start a compound, but not become another number."""
        if self._code == "en":
            return r"(?: and)? ".join(map(re.escape, spelling.split())) + "(?:s|fold)?"
        if re.match(f"[{UNSPACED}]", spelling):
            return " *".join(map(re.escape, spelling.replace(" ", "")))
        stems = (
            re.sub("(?<=...)(?:[aeiouyаеиоуыьяіة]{1,2}s?|ون|ان)$", "", word) for word in spelling.split()
        )
        endings = r"[^\W\d]{0,20}" if self._code in _COMPOUNDING else r"[^\W\d]{0,4}"
        return " ?".join(
            re.escape(stem) + (endings if len(stem) > 3 else r"[^\W\d]{0,2}" * (len(stem) > 2))
            for stem in stems
        )

    def says(self, value: float, text: str) -> bool:
        """The text is `bare`."""
        for match in self._pattern(value).finditer(text):
            before = text[max(0, match.start() - 20) : match.start()].split()[-1:]
            after = re.findall(r"^ (\w+)", text[match.end() : match.end() + 20])
            part = self._tens.intersection(before) or self._scales.intersection(after)
            if value >= 10 or not (part or match[0].startswith(self._larger(value))):
                return True
        return False

    def _spell_larger(self, value: float) -> tuple[str, ...]:
        """`vierzig` and `vierzehn` start as `vier` does."""
        n = int(value)
        larger = (n + 10, 10 * n, 100 * n, 1000 * n, *range(20 + n, 100, 10)) if n else ()
        return tuple(word for each in larger for word in self._spellings(each))

    def names_month(self, number: int, text: str) -> bool:
        return bool(self._month(number).search(text))

    def _compile_month(self, number: int) -> re.Pattern[str]:
        names = [
            self._months[use][width][number]
            for use in ("format", "stand-alone")
            for width in ("wide", "abbreviated")
        ]
        options = {re.escape(bare(name).rstrip(".")) for name in names if not re.search(r"\d", name)}
        options |= {self._inflected(bare(name)) for name in names[::2] if not re.search(r"\d", name)}
        options |= {"sept"} if number == 9 else set()
        edge = rf"[^\W\d{UNSPACED}]"
        return re.compile(
            rf"(?<!{edge}){_PREFIXES.get(self._code, '')}(?:{'|'.join(sorted(options)) or '(?!)'})(?!{edge})"
        )

    def says_minus(self, text: str, start: int, end: int) -> bool:
        """`minus 5` and `5 below zero`."""
        return self._minus.search(text, start, end) is not None
