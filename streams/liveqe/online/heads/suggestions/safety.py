"""What no fix may do, however often editors made it: carry over another sentence's numbers, tags or names."""

import re
from collections import Counter

from liveqe.text.scanner import MARKUP, SHAPE
from liveqe.text.tokens import spell, tokenize

_DELICATE = re.compile(r"[\d<{%]|://|www\.")
_DIGITS = re.compile(r"\d+")
_NAME = re.compile(r"\b[^\W\d_]{3,}")


def _markup(text: str) -> list[str]:
    tokens = tokenize(text)
    return spell(text, tokens[tokens[:, SHAPE] == MARKUP])


def _numbers(text: str) -> list[str]:
    return _DIGITS.findall(text)


def is_safe(old: str, new: str, source: str, mt: str, their_source: str) -> bool:
    """Whether `new`, which an editor wrote for `their_source`, may stand for `old` in the MT of `source`.

    Tags and numbers may change only towards the source. For the very same source, an editor may also have
    moved the tags or converted the numbers.

    >>> is_safe("Pillen", "5 Tabletten", "Take 6 pills", "Nimm 6 Pillen", "Take 5 pills")
    False
    >>> is_safe("Pillen", "6 Tabletten", "Take 6 pills", "Nimm Pillen", "Take the 6 pills")
    True
    """
    same = source == their_source
    if _DELICATE.search(old + new):
        for found in (_markup,) if same else (_markup, _numbers):
            if (lost := found(old)) != (gained := found(new)):
                change, wanted = Counter(gained), Counter(found(source))
                change.subtract(lost)
                wanted.subtract(found(mt))
                if not (same or any(change.values())) or any(
                    n * n > n * wanted[item] for item, n in change.items()
                ):
                    return False
    if same or new.islower():
        return True
    names = [name for name in _NAME.findall(new) if name in their_source and not name.islower()]
    foreign = {name for name in names if name.lower() not in f"{source} {old}".lower()}
    return not foreign or foreign.isdisjoint(_NAME.findall(their_source))
