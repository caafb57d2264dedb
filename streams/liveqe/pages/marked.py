"""A segment's text, cut into pieces that carry marks."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from liveqe.events import Prediction
from liveqe.text.languages import language
from liveqe.text.scanner import END, MARKUP, SHAPE, START
from liveqe.text.tokens import tokenize

Span = tuple[int, int]
Pieces = list[dict[str, Any]]

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}


def direction(tag: str) -> str:
    """The language decides, since Arabic that starts with a tag or a Latin word is still Arabic.

    >>> direction("ar-EG"), direction("az-Arab"), direction("az")
    ('rtl', 'rtl', 'ltr')
    """
    return "rtl" if language(tag).script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"


def pieces(text: str, **marks: Iterable[Span]) -> Pieces:
    """Each piece has its `text`, and says whether it has each mark. `tag` marks tags, placeholders and URLs.

    >>> [(each["text"], each["tag"], each["new"]) for each in pieces("Open {0} now", new=[(9, 12)])]
    [('Open ', False, False), ('{0}', True, False), (' ', False, False), ('now', False, True)]
    """
    spans = {name: list(own) for name, own in marks.items()} | {"tag": _tags(text)}
    cuts = sorted({0, len(text), *(cut for own in spans.values() for span in own for cut in span)})
    covered = {name: {place for span in own for place in range(*span)} for name, own in spans.items()}
    return [
        {"text": text[start:end]} | {name: start in places for name, places in covered.items()}
        for start, end in pairwise(cuts)
    ]


def doubtful(prediction: Prediction) -> list[Span]:
    """The words of the MT that are predicted to change."""
    return [(word.start, word.end) for word in prediction.words or () if word.tag == "BAD"]


def _tags(text: str) -> list[Span]:
    tokens = tokenize(text)
    return [(start, end) for start, end in tokens[tokens[:, SHAPE] == MARKUP][:, [START, END]].tolist()]
