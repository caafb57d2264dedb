"""Inline tags in a segment's text, which each format spells in its own way."""

import re
from collections import Counter

TAG = re.compile(r"""</?\w+(?: id="[^"]*")?/?>|\{\w{1,20}>|<\w{1,20}\}|\{\d{1,3}\}""")  # also Phrase's


def plain(text: str) -> str:
    """Without tags, and with single spaces."""
    return " ".join((TAG.sub("", text) if "<" in text or "{" in text else text).split())


def respelled(translation: str, its_source: str, source: str) -> str:
    """With the tags of `source`, which stand for those of the translation's own source, in their order.

    >>> respelled('<bpt id="7"/>Ja<ept id="7"/>', '<bpt id="7"/>Yes<ept id="7"/>', '<g id="1">Yes</g>')
    '<g id="1">Ja</g>'
    """
    theirs, ours = TAG.findall(its_source), TAG.findall(source)
    if theirs == ours or len(theirs) != len(ours):
        return translation
    spelling = dict(zip(_identities(theirs), ours, strict=True))
    identities = iter(_identities(TAG.findall(translation)))
    return TAG.sub(lambda tag: spelling.get(next(identities), tag[0]), translation)


def _identities(tags: list[str]) -> list[tuple[str, int]]:
    """A closing tag is known by the one that it closes, and equal tags by their order."""
    opened, seen, found = list[str](), Counter[str](), []
    for tag in tags:
        if tag.startswith("</") and opened:
            tag = "/" + opened.pop()
        elif tag[0] == "<" and tag[-1] == ">" and tag[-2] != "/":
            opened.append(tag)
        seen[tag] += 1
        found.append((tag, seen[tag]))
    return found
