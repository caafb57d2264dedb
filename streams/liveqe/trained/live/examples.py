"""Labels post-edits for the encoder, and makes up more rows from them."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from liveqe.labels.ter import BAD_GAP, BAD_WORD, compare
from liveqe.trained.samples import Labelled, Text

CLEAN, DAMAGED = 0.1, 0.15  # the shares of rows whose MT gives way to the post-edit, or to a damaged copy


class Triple(NamedTuple):
    source: str
    mt: str
    post_edit: str
    tokenized: bool

    def labelled(self) -> Labelled:
        source, mt, edited = (Text.of(text, self.tokenized) for text in self[:3])
        edits = compare(mt.tokens, edited.tokens)
        return Labelled(source, mt, edits.bad[:-1, BAD_WORD], edits.bad[:, BAD_GAP], edits.hter, edited)


def varied(rows: Sequence[Triple], rng: Random) -> list[Triple]:
    """Real MT seldom loses or swaps a word, so alone it would not teach the encoder to read the source."""
    pool = [word for row in rows for word in row.post_edit.split()]

    def vary(row: Triple) -> Triple:
        words, draw = row.post_edit.split(), rng.random()
        if draw < CLEAN:
            return row._replace(mt=row.post_edit)
        if draw >= CLEAN + DAMAGED or len(words) < 4:
            return row
        for _ in range(rng.randint(1, 2)):
            at, (old, new) = rng.randrange(len(words)), rng.choices([(1, 1), (1, 0), (0, 1)], [5, 3, 2])[0]
            words[at : at + old] = rng.choices(pool, k=new)
        return row._replace(mt=" ".join(words))

    return list(map(vary, rows))
