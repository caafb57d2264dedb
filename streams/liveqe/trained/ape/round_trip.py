"""Makes training triples from text in the target language (Junczys-Dowmunt and Grundkiewicz 2016).

A sentence stands for a post-edit. It is translated to the source language, and back by an imitation of
the MT.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.logs.lines import read_lines
from liveqe.trained.ape.decoding import Voice, decode
from liveqe.trained.ape.translator import Translator, Words
from liveqe.trained.ape.triples import Triple, edits_between, parts
from liveqe.trained.job import Job
from liveqe.trained.samples import Text

EDGES = (0.0, 0.1, 0.2, 0.35, 0.5, 0.75)  # of the bands of HTER
KEPT = 0.5  # of the triples, if every band has enough

log = logging.getLogger(__name__)


def round_trip(job: Job, real: Sequence[Triple], epochs: int) -> list[Triple]:
    path, (_, source_lang, target_lang) = Path(job.options.monolingual or ""), job.shards[0]
    lines = [Text.of(line, job.tokenized).words for line in read_lines(path)]
    texts = [part for words in lines if words for (part,) in parts(words)]
    if not texts:
        raise InvalidInput(f"{path} has no text")

    def translated(inputs: list[Words], pairs: list[tuple[Words, Words]], *languages: str) -> list[Words]:
        translator = Translator(job.options.seq2seq)
        translator.prompt_for(*languages)
        translator.fit(job, "round-trip-{}-{}".format(*languages), pairs, epochs)
        return decode([Voice(translator.for_serving(), 1.0, inputs)], texts)

    sources = translated(
        texts, [(post_edit, source) for source, _, post_edit in real], target_lang, source_lang
    )
    mts = translated(sources, [(source, mt) for source, mt, _ in real], source_lang, target_lang)
    kept = like_real(
        list(zip(sources, mts, texts, strict=True)), real, np.random.default_rng(job.options.seed)
    )
    log.info("Kept %d of %d round-trip triples", len(kept), len(texts))
    return kept


def like_real(made: Sequence[Triple], real: Sequence[Triple], rng: np.random.Generator) -> list[Triple]:
    """No band of HTER gets more than its share among the real triples."""
    bands, shares = _bands(made), np.bincount(_bands(real), minlength=len(EDGES) + 1) / len(real)
    quotas = np.ceil(KEPT * len(made) * shares).astype(int)
    return [
        made[n]
        for band, quota in enumerate(quotas)
        for n in rng.permutation(np.flatnonzero(bands == band))[:quota]
    ]


def _bands(triples: Sequence[Triple]) -> Array:
    return np.searchsorted(EDGES, [edits_between(mt, post_edit).hter for _, mt, post_edit in triples])
