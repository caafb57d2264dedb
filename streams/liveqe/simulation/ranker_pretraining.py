"""Learns the starting weights of the suggestions' ranker from MLQE-PE's training sets.

    python -m liveqe.simulation.ranker_pretraining MLQE_PE_FOLDER OUT

Candidates are gathered by running the adaptive model over many streams, and the ranker is then trained on
them in random order. What a fix's record holds depends on the ranker, so the two steps alternate.
"""

import sys
from collections.abc import Iterator
from copy import deepcopy
from math import ceil
from pathlib import Path
from random import Random

from liveqe import codec
from liveqe.compiled import Array
from liveqe.events import Segment
from liveqe.labels.ter import compare
from liveqe.online.adaptive import Adaptive
from liveqe.online.example import Example, Lesson
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.online.heads.suggestions.judging import OUTPUTS, judge
from liveqe.online.heads.suggestions.pieces import words_of
from liveqe.online.heads.suggestions.ranker import HIDDEN, RATE
from liveqe.online.heads.suggestions.signals import SIGNALS, WHOLE
from liveqe.online.learners.network import Network
from liveqe.simulation.variation import Platform, Sentence
from liveqe.text.scanner import FORM
from liveqe.text.tokens import tokenize

ROUNDS = ((0.2, 2), (1.0, 3))  # the share of each stream's rows, and the epochs
# Rows and variety of the streams made from each language pair. The short ones teach the cold start.
STREAMS = [(2_000, 1), *[(800, 1)] * 2, *[(100, 0.5)] * 6, *[(15, 0.5)] * 10]


def _gather(ranker: Network, platform: Platform) -> Iterator[tuple[Array, Array, Array]]:
    model = Adaptive([Suggestions(deepcopy(ranker))])
    model.limit(2**27)
    for source, mt, post_edit, _, context in platform.rows():
        segment = Segment(segment_id="-", source_lang="und", target_lang="und", source=source, mt=mt)
        example = Example(
            tokenize(source, True), tokenize(mt, True), context, segment=segment, tokenized=True
        )
        edited = tokenize(post_edit, True)
        if work := model.read(example).notes.get(Suggestions.name):
            targets = judge(work.rows, work.new, example.mt, work.mt, edited, words_of(edited, FORM))
            yield work.signals, work.whole, targets
        model.learn(example, Lesson(compare(example.mt, edited), mt != post_edit, post_edit))


def pretrain(corpora: list[list[Sentence]], seed: int = 0) -> Network:
    rng, ranker = Random(seed), Network.blank(SIGNALS, WHOLE, HIDDEN, OUTPUTS, seed)
    for share, epochs in ROUNDS:
        platforms = [
            Platform(rng.sample(corpus, min(len(corpus), ceil(share * rows))), variety, rng)
            for corpus in corpora
            for rows, variety in STREAMS
        ]
        samples = [sample for platform in platforms for sample in _gather(ranker, platform)]
        for epoch in range(epochs):
            rng.shuffle(samples)
            for n, (signals, whole, targets) in enumerate(samples):
                pace = (1 - (epoch + n / len(samples)) / epochs) / 2
                ranker.learn(signals, whole, ranker.forward(signals, whole), targets, RATE * pace)
    return ranker


def _corpus(path: Path) -> list[Sentence]:
    columns = (path.with_suffix(kind).read_text("utf-8").splitlines() for kind in (".src", ".mt", ".pe"))
    return [Sentence.of(*row) for row in zip(*columns, strict=True)]


def main(folder: str, out: str) -> None:
    corpora = [_corpus(path) for path in sorted(Path(folder).glob("*/train.pe"))]
    if not corpora:
        raise SystemExit(f"{folder} has no PAIR/train.src, .mt and .pe")
    (weights,) = codec.encode(pretrain(corpora))
    Path(out).write_bytes(weights)


if __name__ == "__main__":
    main(*sys.argv[1:])
