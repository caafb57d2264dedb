"""A post-edit as the trainer holds it. It is labelled each time that it is read, which spares memory."""

from typing import NamedTuple

from liveqe.labels.ter import BAD_GAP, BAD_WORD, compare
from liveqe.trained.samples import Labelled, Text


class Triple(NamedTuple):
    source: str
    mt: str
    post_edit: str
    tokenized: bool

    def labelled(self) -> Labelled:
        source, mt, edited = (Text.of(text, self.tokenized) for text in self[:3])
        edits = compare(mt.tokens, edited.tokens)
        return Labelled(source, mt, edits.bad[:-1, BAD_WORD], edits.bad[:, BAD_GAP], edits.hter, edited)
