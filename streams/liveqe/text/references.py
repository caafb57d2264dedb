"""Character references, such as `&amp;` and `&#39;`, which stand for their characters."""

import html
import re
from collections.abc import Sequence

_REFERENCE = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,9}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")


def unescaped(text: str) -> tuple[str, Sequence[int]]:
    """The text with its characters, and where each of them, and the end, stood in the text as sent.

    >>> unescaped("a&amp;b")
    ('a&b', [0, 1, 6, 7])
    """
    pieces, offsets, done = [], list[int](), 0
    for match in _REFERENCE.finditer(text):
        if len(character := html.unescape(match[0])) == 1:
            pieces += [text[done : match.start()], character]
            offsets += range(done, match.start() + 1)
            done = match.end()
    if not pieces:
        return text, range(len(text) + 1)
    return "".join([*pieces, text[done:]]), [*offsets, *range(done, len(text) + 1)]
