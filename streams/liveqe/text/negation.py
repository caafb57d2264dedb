"""Finds a text's negations, in the languages that `negation.toml` describes."""

import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import msgspec
lazy import regex

ALIKE = {"no": "nb", "nn": "nb", "bs": "hr", "ms": "id"}  # close enough in these few words
MIN_STEM = 3  # letters after a prefix

Span = tuple[int, int]


class _Negation(msgspec.Struct):
    words: str
    prefixes: str = "(?!)"
    weak: str = "(?!)"
    weak_prefixes: str = "(?!)"
    unspaced: bool = False


@cache
def _pattern(language: str) -> regex.Pattern[str] | None:
    known = tomllib.loads(files("liveqe.text").joinpath("negation.toml").read_text("utf-8"))
    if (fields := known.get(ALIKE.get(language, language))) is None:
        return None
    own = msgspec.convert(fields, _Negation)
    start, end = ("", "") if own.unspaced else (r"(?<!\w)", r"(?:(?!\w)|(?<=['’]))")
    rest = rf"\w{{{MIN_STEM},}}"
    return regex.compile(
        rf"{start}(?:(?P<sure>{own.words}){end}|(?:{own.prefixes})(?P<negated>{rest})"
        rf"|(?:{own.weak}){end}|(?:{own.weak_prefixes})(?P<weakened>{rest}))",
        regex.IGNORECASE,
    )


def negations(text: str, language: str, uses: Callable[[str], float]) -> tuple[list[Span], list[str]] | None:
    """The sure negations, and the words that may be one; None in a language that is not described.

    `uses` says how often a word has been met. A prefix negates only if the word is also used without it.

    >>> negations("Nelze to, nebo nepodporuje", "cs", {"podporuje": 3}.get)
    ([(0, 5), (15, 26)], [])
    """
    pattern = _pattern(language.partition("-")[0])
    if pattern is None:
        return None
    sure, weak, composed = [], [], unicodedata.normalize("NFC", text)
    for match in pattern.finditer(composed):
        if match["sure"] or (match["negated"] and uses(match["negated"])):
            sure.append(match.span() if composed == text else (0, len(text)))
        elif not match["weakened"] or uses(match["weakened"]):
            weak.append(match[0])
    return sure, weak
