"""A few segments for each decision, drawn by a fixed lottery that is not the audits'."""

from typing import Any, get_args

from liveqe.engine.names import digest
from liveqe.events import Decision, Label, PostEdit, Prediction
from liveqe.labels.ter import BAD_WORD, compare
from liveqe.pages.marked import Span, doubtful, pieces
from liveqe.text.scanner import END, START
from liveqe.text.tokens import tokenize

SAMPLES = 3
READABLE = range(4, 61)  # words; other segments are drawn only if these are too few

Entry = tuple[tuple[bool, bytes], PostEdit, Prediction, Label]  # first, its ticket


class Samples:
    def __init__(self) -> None:
        self._drawn: dict[str | None, list[Entry]] = {decision: [] for decision in get_args(Decision)}

    def add(self, row: PostEdit, prediction: Prediction, label: Label) -> None:
        ticket = len(label.tags) not in READABLE, digest(4, "sample", prediction.prediction_id)
        self._keep(prediction.decision, [(ticket, row, prediction, label)])

    def merge(self, other: Samples) -> None:
        for decision, entries in other._drawn.items():
            self._keep(decision, entries)

    def figures(self, tokenized: bool) -> list[dict[str, Any]]:
        return [_shown(*entry[1:], tokenized) for entries in self._drawn.values() for entry in entries]

    def _keep(self, decision: str | None, entries: list[Entry]) -> None:
        self._drawn[decision] = sorted(self._drawn[decision] + entries, key=lambda each: each[0])[:SAMPLES]


def _shown(row: PostEdit, prediction: Prediction, label: Label, tokenized: bool) -> dict[str, Any]:
    """`pieces` are those of the MT."""
    mt, source = row.mt or "", row.source or ""
    edited = _absent(mt, row.post_edit, tokenized)
    return {
        **{name: getattr(row, name) for name in ("segment_id", "source_lang", "target_lang", "post_edit")},
        "source": source,
        "decision": prediction.decision,
        "predicted_hter": prediction.hter,
        "hter": label.hter,
        "source_pieces": pieces(source),
        "pieces": pieces(mt, predicted=doubtful(prediction), edited=edited),
        "post_edit_pieces": pieces(row.post_edit, added=_absent(row.post_edit, mt, tokenized)),
    }


def _absent(text: str, other: str, tokenized: bool) -> list[Span]:
    """The words of a text that the other does not have in their place."""
    tokens = tokenize(text, tokenized)
    bad = compare(tokens, tokenize(other, tokenized)).bad[:-1, BAD_WORD]
    return [(start, end) for start, end in tokens[bad > 0][:, [START, END]].tolist()]
