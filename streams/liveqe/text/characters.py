"""What the tokeniser knows about each code point, looked up the first time that it appears."""

import numpy as np
import regex

UNKNOWN, SPACE, INVISIBLE, MARK, GLUE, DIGIT, LETTER, UPPER, UNSPACED, JOINER, SYMBOL = range(11)
KIND, FOLDED = range(2)

_KINDS = (
    (SPACE, r"[\s\x1c-\x1f]"),
    (GLUE, r"[\u200d\u17d2\u1039]"),  # the zero-width joiner, and Khmer and Myanmar stacking signs
    (MARK, r"[\p{M}\u200c\u00ad\u2060\p{Emoji_Modifier}]"),
    (INVISIBLE, r"[\p{Cf}\p{Cc}]"),
    (DIGIT, r"\p{N}"),
    (UNSPACED, r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"),
    (UPPER, r"[\p{Lu}\p{Lt}]"),
    (LETTER, r"[\p{L}_]"),
    (JOINER, r"[-‐‑'’./]"),
    (SYMBOL, r"(?s:.)"),
)
_CLASSIFIER = regex.compile("|".join(f"({pattern})" for _, pattern in _KINDS))

TABLE = np.zeros((0x110000, 2), np.int32)


def register(text: str) -> None:
    """Fills in `TABLE` for the characters of a text."""
    for character in set(text):
        folded = character.casefold() if len(character.casefold()) == 1 else character.lower()
        TABLE[ord(character)] = _KINDS[_CLASSIFIER.match(character).lastindex - 1][0], ord(folded[0])
