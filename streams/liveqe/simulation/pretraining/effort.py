"""Learns the word network and the sentence network.

Features are gathered by running the adaptive model over many streams, and the networks are then trained on
them in random order. The memory's hashed weights follow the networks' errors, so the two steps alternate.
"""

from collections.abc import Iterator
from copy import deepcopy
from math import ceil
from random import Random

from liveqe.compiled import Array
from liveqe.labels.ter import compare
from liveqe.online import targets
from liveqe.online.adaptive import Adaptive
from liveqe.online.distribution import EDGE_NAMES, at_most
from liveqe.online.example import Example, Lesson
from liveqe.online.heads import sentence, words
from liveqe.online.learners.network import Network
from liveqe.simulation.pretraining.variation import Platform, Sentence
from liveqe.text.tokens import tokenize

Sample = tuple[Array, Array, Array, float]
Networks = dict[str, Network]
ROUNDS = ((0.2, 2), (1.0, 4))  # the share of each stream's rows, and the epochs
# Rows and variety of the streams made from each language pair. The short ones teach the cold start.
STREAMS = [
    (7_000, 0),
    (2_500, 0.5),
    (2_000, 1),
    *[(800, 1)] * 4,
    *[(100, 0.5)] * 4,
    *[(15, 0)] * 10,
    *[(1, 0)] * 100,
]


def untrained() -> Networks:
    model = Adaptive()
    return {
        "words": Network.blank(model.word_signals, model.sentence_signals, words.HIDDEN, targets.NAMES, 1),
        "sentence": Network.blank(sentence.SUMMARY, model.sentence_signals, sentence.HIDDEN, EDGE_NAMES, 2),
    }


def _gather(networks: Networks, platform: Platform) -> Iterator[Sample]:
    own = deepcopy(networks)
    model = Adaptive([words.Words(own["words"]), sentence.Sentence(own["sentence"])])
    model.limit(2**27)
    for source, mt, post_edit, reference, context in platform.rows():
        example = Example(tokenize(source, True), tokenize(mt, True), context, tokenize(reference, True))
        evidence, edits = model.read(example), compare(example.mt, tokenize(post_edit, True))
        model.learn(example, lesson := Lesson(edits, changed=mt != post_edit))
        yield evidence.words, evidence.sentence, lesson.targets, edits.hter


def _step(networks: Networks, sample: Sample, pace: float) -> None:
    rows, whole, wanted, hter = sample
    seen = networks["words"].forward(rows, whole)
    summary = sentence.summarise(seen[0])
    overall = networks["sentence"].forward(summary, whole)
    networks["sentence"].learn(summary, whole, overall, at_most(hter), sentence.RATE * pace)
    networks["words"].learn(rows, whole, seen, wanted, words.RATE * pace)


def pretrain(corpora: list[list[Sentence]], seed: int = 0) -> Networks:
    rng, networks = Random(seed), untrained()
    for share, epochs in ROUNDS:
        samples = [
            sample
            for corpus in corpora
            for rows, variety in STREAMS
            for sample in _gather(
                networks, Platform(rng.sample(corpus, min(len(corpus), ceil(share * rows))), variety, rng)
            )
        ]
        for epoch in range(epochs):
            rng.shuffle(samples)
            for n, sample in enumerate(samples):
                _step(networks, sample, 1.2 * (1 - (epoch + n / len(samples)) / epochs))
    return networks
