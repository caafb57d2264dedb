"""Learns the starting weights of the suggestions' ranker from MLQE-PE's training sets.

    python -m liveqe.simulation.pretraining.suggestions MLQE_PE_FOLDER OUT

Candidates are gathered by running the adaptive model over many streams, and the ranker is then trained on
them in random order. What a fix's record holds depends on the ranker, so the two steps alternate.
"""

import sys
import zlib
from collections.abc import Iterable, Iterator
from copy import deepcopy
from math import ceil
from pathlib import Path
from random import Random

from liveqe import codec
from liveqe.compiled import Array
from liveqe.events import Segment
from liveqe.labels.ter import compare
from liveqe.online.adaptive import Adaptive
from liveqe.online.example import Context, Example, Lesson
from liveqe.online.heads.suggestions.head import CANDIDATES, Suggestions
from liveqe.online.heads.suggestions.judging import OUTPUTS, judge
from liveqe.online.heads.suggestions.ranker import HIDDEN, RATE
from liveqe.online.heads.suggestions.signals import SIGNALS, WHOLE
from liveqe.online.learners.network import Network
from liveqe.simulation.pretraining.variation import Platform, Sentence
from liveqe.text.tokens import tokenize

Row = tuple[str, str, str, str, Context]
ROUNDS = ((0.1, 2), (1.0, 3))  # the share of each stream's rows, and the epochs
# Rows of the streams made from each language pair. The short ones teach the cold start.
VARIED, STEADY = (1_600, 600, 100, 100), (300, *[30] * 4, *[6] * 20)
TERMS, REPEATS, CONSISTENT = 0.04, 0.25, 0.9


def _steady(sentences: list[Sentence], rng: Random) -> Iterator[Row]:
    """What the corpus lacks: the engine keeps getting some `TERMS` wrong, and segments come back, whole or
    with one word changed. The editors are `CONSISTENT` about both.
    """
    salt, past = rng.random(), list[list[str]]()
    for sentence in sentences:
        if past and rng.random() < REPEATS:
            source, mt, edited = rng.choice(past)
            if rng.random() < 0.5 and (
                copied := sorted({*source.split()} & {*mt.split()} & {*edited.split()})
            ):
                word = rng.choice(copied)
                source, mt, edited = (
                    f" {text} ".replace(f" {word} ", f" {word}2 ") for text in (source, mt, edited)
                )
            edited = edited if rng.random() < CONSISTENT else mt
        else:
            source, mt = (
                " ".join(sentence.source),
                " ".join(word for old, _ in sentence.phrases for word in old),
            )
            words = (
                [word for _, new in sentence.phrases for word in new] if rng.random() < 0.6 else mt.split()
            )
            wrong = {word for word in words if zlib.crc32(f"{salt}{word}".encode()) < TERMS * 2**32}
            edited = " ".join(word + "s" * (word in wrong and rng.random() < CONSISTENT) for word in words)
            past.append([source, mt, edited])
        yield source, mt, edited, "", Context(f"editor {rng.randrange(2)}")


def _gather(ranker: Network, rows: Iterable[Row]) -> Iterator[tuple[Array, Array, Array]]:
    model = Adaptive([Suggestions(deepcopy(ranker))])
    model.limit(2**27)
    for source, mt, post_edit, _, context in rows:
        segment = Segment(segment_id="-", source_lang="und", target_lang="und", source=source, mt=mt)
        example = Example(
            tokenize(source, True), tokenize(mt, True), context, segment=segment, tokenized=True
        )
        edited = tokenize(post_edit, True)
        found = model.read(example).notes[CANDIDATES]
        if len(found.rows):
            yield found.signals, found.whole, judge(found.rows, found.new, example.mt, edited)
        model.learn(example, Lesson(compare(example.mt, edited), mt != post_edit, post_edit))


def pretrain(corpora: list[list[Sentence]], seed: int = 0) -> Network:
    rng, ranker = Random(seed), Network.blank(SIGNALS, WHOLE, HIDDEN, OUTPUTS, seed)
    for share, epochs in ROUNDS:
        samples = list[tuple[Array, Array, Array]]()
        for corpus in corpora:
            for rows in VARIED:
                samples += _gather(ranker, Platform(rng.sample(corpus, ceil(share * rows)), 1, rng).rows())
            for rows in STEADY:
                samples += _gather(ranker, _steady(rng.sample(corpus, ceil(share * rows)), rng))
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
