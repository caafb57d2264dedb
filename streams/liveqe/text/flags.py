"""Faults of a translation that need no model to see."""

import unicodedata
from collections import Counter
from functools import cache

import regex

from liveqe.compiled import Array, kernel
from liveqe.text.languages import Language
from liveqe.text.scanner import CAPITALS, FORM, LOWERCASE, MARKUP, MIXED, NUMBER, SHAPE, WORD
from liveqe.text.tokens import spell

_UNICODE_SCRIPTS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
_ALSO_WRITTEN_IN = {"sr": "Latn", "kk": "Latn", "bs": "Cyrl", "uz": "Cyrl"}
_NUMBER = regex.compile(
    r"(?P<date>\d{1,2}[./]\d{1,2}[./]\d{2,4}(?!\d))"
    r"|(?:(?!0)\d{1,3}(?:(?:[,.]\d\d(?=,\d{3}))*[.,'’ \u00a0\u202f\u2009\u066c]\d{3})+(?!\d)|\d+)"
    r"(?P<fraction>[.,\u066b]\d+)?"
)
_LETTER = regex.compile(r"\p{L}")


@kernel
def _survey(source: Array, mt: Array) -> tuple[bool, bool, bool]:
    """Whether the MT copies a source that has words, and whether markup or tokens with digits differ."""
    copied, worded = len(source) == len(mt), False
    markup = digits = 0
    for sign, tokens in ((1, source), (-1, mt)):
        for i in range(len(tokens)):
            shape = tokens[i, SHAPE]
            copied = copied and source[i, WORD] == mt[i, WORD]
            worded |= LOWERCASE <= shape <= CAPITALS
            markup += sign * tokens[i, FORM] * (shape == MARKUP)
            digits += sign * tokens[i, WORD] * (shape in (NUMBER, MIXED))
    return copied and worded, markup != 0, digits != 0


def _spelled(text: str, tokens: Array, *shapes: int) -> list[str]:
    return [
        word
        for word, shape in zip(spell(text, tokens), tokens[:, SHAPE].tolist(), strict=True)
        if shape in shapes
    ]


def _numbers(text: str, tokens: Array) -> Counter[str]:
    """The numbers, whatever their digits and separators. A date counts as its parts, in any order."""
    if MARKUP in tokens[:, SHAPE]:
        for markup in set(_spelled(text, tokens, MARKUP)):
            text = text.replace(markup, "|")
    found: Counter[str] = Counter()
    for match in _NUMBER.finditer(text):
        plain = "".join(str(unicodedata.decimal(c, " ")) for c in match[0]).split()
        if match["date"]:
            found.update(part.lstrip("0") for part in plain)
        else:
            fraction = plain.pop().rstrip("0") if match["fraction"] else ""
            found["".join(plain).lstrip("0") + (f".{fraction}" if fraction else "")] += 1
    return found


@cache
def _script_pattern(name: str, script: str) -> regex.Pattern[str] | None:
    names = f"{_UNICODE_SCRIPTS.get(script, script)} {_ALSO_WRITTEN_IN.get(name, '')}".split()
    try:
        return regex.compile("[" + "".join(rf"\p{{Script={name}}}" for name in names) + "]+")
    except regex.error:
        return None


def _in_wrong_script(source: str, mt: str, tokens: Array, target: Language) -> bool:
    """Under half of the letters are the target's, leaving aside names that come from the source."""
    if target.script is None or (
        target.script == "Latn" and len(mt.encode("ascii", "ignore")) > 0.85 * len(mt)
    ):
        return False
    expected = _script_pattern(target.name, target.script)
    if expected is None or 2 * (right := sum(map(len, expected.findall(mt)))) >= len(mt):
        return False
    words = _spelled(mt, tokens, *range(LOWERCASE, CAPITALS + 1))
    foreign = [word for word in words if not expected.search(word) and not (right and word in source)]
    return len(_LETTER.findall("".join(foreign))) > right


def flags(source: str, source_tokens: Array, mt: str, mt_tokens: Array, target: Language) -> list[str]:
    """The names of the faults found."""
    if not len(mt_tokens):
        return ["empty"]
    copied, markup_differs, digits_differ = _survey(source_tokens, mt_tokens)
    found = ["untranslated"] if copied else []
    if _in_wrong_script(source, mt, mt_tokens, target):
        found.append("wrong_script")
    if markup_differs:
        sent, got = Counter(_spelled(source, source_tokens, MARKUP)), Counter(_spelled(mt, mt_tokens, MARKUP))
        changed = (sent - got) + (got - sent)
        found += sorted({"tags" if item[0] == "<" or item[-1] == ">" else "placeholders" for item in changed})
    if digits_differ and _numbers(source, source_tokens) != _numbers(mt, mt_tokens):
        found.append("numbers")
    return found
