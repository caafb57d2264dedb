"""Learns the meaning network: to tell a source and its post-edit from a damaged copy of the two."""

from collections import Counter
from collections.abc import Iterator
from random import Random

import numpy as np

from liveqe.compiled import Array
from liveqe.events import Segment
from liveqe.online.blocks.adequacy import Adequacy
from liveqe.online.blocks.fluency import Fluency
from liveqe.online.evidence import NOTHING, Evidence
from liveqe.online.example import Context, Example
from liveqe.online.heads.meaning.head import HIDDEN, OUTPUTS, harm
from liveqe.online.heads.meaning.support import SIGNALS, WHOLE, support
from liveqe.online.learners.network import Network
from liveqe.text.tokens import tokenize

Pair = tuple[str, str]
Sample = tuple[Array, Array, int, bool]  # `support`, the source's words, and whether it is damaged
KINDS = {"swap": 9, "any": 2, "insert": 1, "drop": 1, "prefix": 1, "clause": 3, "cut": 1, "extra": 1}
FLUENT = 0.3  # the share of swaps that read as well as the original, as an opposite does
FAMILIAR = 0.5  # the share of pairs of which most words have been met together, as in a narrow domain
FIRST = 100  # pairs that are only learned
EPOCHS, RATE = 3, 2e-3


class Vandal:
    """Damages one side of a pair, with that side's own words."""

    def __init__(self, pairs: list[Pair], rng: Random) -> None:
        self._rng, self._texts = rng, [[text.split() for text in side] for side in zip(*pairs, strict=True)]
        self._counts = Counter(word for side in self._texts for text in side for word in text)

    def damaged(self, pair: Pair) -> Pair | None:
        rng, side = self._rng, int(self._rng.random() < 0.6)
        words, other = pair[side].split(), rng.choice(self._texts[side])
        terms, new = self._terms(words), [other[k] for k in self._terms(other)]
        if not (terms and new and len(words) > 3):
            return None
        (at,) = rng.choices(terms, [min(self._counts[words[k]], 50) ** 0.7 for k in terms])
        length = rng.randint(max(2, len(words) // 8), len(words) // 2)
        match rng.choices(list(KINDS), list(KINDS.values()))[0]:
            case "swap":
                words[at] = rng.choice(new)
            case "any":
                words[rng.randrange(len(words))] = rng.choice([word for word in other if word[-1].isalpha()])
            case "insert":
                words.insert(at, rng.choice(new))
            case "drop":
                del words[at]
            case "prefix":
                words[at] = rng.choice(new)[:2] + words[at]
            case "clause":
                start = rng.randrange(len(words) - length)
                del words[start : start + length]
            case "cut":
                del words[-length:]
            case "extra":
                words = rng.choice([other[:length] + words, words + other[-length:]])
        damaged = (pair[0], " ".join(words)) if side else (" ".join(words), pair[1])
        return None if damaged[side].lower() == pair[side].lower() else damaged

    @staticmethod
    def _terms(words: list[str]) -> list[int]:
        return [k for k, word in enumerate(words) if len(word.encode()) > 3 and word[-1].isalpha()]


def _gather(pairs: list[Pair], rng: Random) -> Iterator[Sample]:
    blocks, vandal = (Fluency(), Adequacy()), Vandal(pairs, rng)
    for block in blocks:
        block.limit(2**25)

    def recalled(source: str, mt: str) -> Evidence:
        segment = Segment(segment_id="-", source_lang="en", target_lang="en", source=source, mt=mt)
        evidence = Evidence(
            Example(tokenize(source), tokenize(mt), Context(), segment=segment), 0, 0, 0, False, NOTHING
        )
        for block in blocks:
            block.recall(evidence)
        return evidence

    for n, pair in enumerate(pairs):
        tokens = [tokenize(text) for text in pair]
        for _ in range(rng.randint(1, 4) if rng.random() < FAMILIAR else 0):
            start, share = rng.random() * 0.7, 0.3 + 0.3 * rng.random()
            for block in blocks:
                source, target = (
                    each[int(start * len(each)) : int((start + share) * len(each)) + 1] for each in tokens
                )
                block.study(source, target, NOTHING)
        if n >= FIRST and (damaged := vandal.damaged(pair)):
            whole, broken = recalled(*pair), recalled(*damaged)
            lengths = [(len(each.example.source), len(each.example.mt)) for each in (whole, broken)]
            if lengths[0] == lengths[1] and rng.random() < FLUENT:
                broken.source_ngrams, broken.mt_ngrams = whole.source_ngrams, whole.mt_ngrams
            for evidence in (whole, broken):
                rows, row = support(evidence)
                yield rows.astype(np.float16), row, len(evidence.example.source), evidence is broken
        for block in blocks:
            block.study(tokens[0], tokens[1], NOTHING)


def pretrain(corpora: list[list[Pair]], seed: int = 0) -> Network:
    """Only the segment is labelled, so its error is shared out by each word's part in its odds."""
    rng, network = Random(seed), Network.blank(SIGNALS, WHOLE, HIDDEN, OUTPUTS, seed)
    samples = [sample for pairs in corpora for sample in _gather(pairs, rng)]
    for epoch in range(EPOCHS):
        rng.shuffle(samples)
        for n, (stored, whole, source_words, damaged) in enumerate(samples):
            rows = stored.astype(np.float32)
            seen = network.forward(rows, whole)
            odds, shares = harm(seen[0], source_words)
            errors = np.float32(odds / (1 + odds) - damaged) * shares
            network.learn(
                rows, whole, seen, seen[0] - errors, RATE * (1 - (epoch + n / len(samples)) / EPOCHS)
            )
    return network
