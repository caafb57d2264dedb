"""Counts why segments were not accepted, from their predictions' reasons."""

from collections import Counter
from typing import Any

from liveqe.events import Prediction
from liveqe.pages.formats import counted

MAX_LINES = 5
_TITLES = {  # any other kind is the name of a flag
    "effort": "Much editing is expected",
    "risk": "An edit is too likely",
    "evidence": "Too few post-edits so far",
    "new_engine": "A new MT engine",
    "meaning": "The meaning may differ",
    "repetition": "The MT repeats itself",
    "negation": "A negation may differ",
    "extra_text": "Text that is no translation",
    "corrected": "Corrected before",
    "unread": "The editor confirms unread",
    "audit": "Drawn for an audit",
    "policy": "No risk is allowed",
}


class Obstacles:
    def __init__(self) -> None:
        self._segments: Counter[str] = Counter()
        self._examples: dict[str, str] = {}  # the latest, since a count of missing evidence grows stale

    def add(self, prediction: Prediction) -> None:
        messages = {reason.kind: reason.message for reason in prediction.reasons}
        self._segments.update(messages.keys())
        self._examples |= messages

    def merge(self, other: Obstacles) -> None:
        self._segments.update(other._segments)
        self._examples = other._examples | self._examples

    def figures(self) -> list[dict[str, Any]]:
        """The most common first."""
        return [
            {"kind": kind, "title": _title(kind), "segments": segments, "example": self._examples[kind]}
            for kind, segments in self._segments.most_common()
        ]

    def lines(self) -> list[str]:
        return [
            f"{each['title']}: {counted(each['segments'], 'segment')}. For example: {each['example']}"
            for each in self.figures()[:MAX_LINES]
        ]


def _title(kind: str) -> str:
    return _TITLES.get(kind) or f"Flagged: {kind.replace('_', ' ')}"
