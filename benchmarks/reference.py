"""What liveqe is measured against, written with no code of liveqe's.

`errors` is the method of Turchi et al. (2014): the 17 QuEst features, and a passive-aggressive or a support
vector regressor. `plain_loop` is the program that one would write for it with river and sacrebleu.
Both take rows as dictionaries, and predict each row before they learn it.
"""

import gzip
import json
import re
import time
from collections import Counter, defaultdict
from itertools import pairwise
from math import log, log1p

import numpy as np
from river.linear_model import PARegressor
from river.preprocessing import StandardScaler
from sacrebleu.metrics import TER
from sklearn.svm import SVR

TOKEN = re.compile(r"\w+(?:[-'./]\w+)*|[^\w\s]")
BIGRAM_WEIGHT, VOCABULARY = 0.7, 10_000  # of the language models
FREQUENT = 3  # an n-gram seen more often is in QuEst's top quartile, and one seen once in its bottom one
TUBE = 0.05  # smaller errors teach neither regressor
WINDOW, EXACT_ROWS, STRIDE = 800, 100, 20  # the SVR is fitted anew for each row at first, and then in strides
LABELS_CHECKED, LABEL_TOLERANCE = 500, 0.025  # tokenisers differ by half as much

_ter = TER()


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def tokens(text):
    return TOKEN.findall(text.lower())


def hter(row):
    found = _ter.sentence_score(" ".join(tokens(row["mt"])), [" ".join(tokens(row["post_edit"]))])
    return min(found.score, 100) / 100


def stream_of(row):
    return row.get("user"), row.get("domain")


class Ngrams:
    """The counts of one language's words, pairs and triples so far."""

    def __init__(self):
        self.counts, self.length = Counter(), 0

    @staticmethod
    def orders(words):
        return words, list(pairwise(words)), list(zip(words, words[1:], words[2:], strict=False))

    def add(self, words):
        self.length += len(words)
        for grams in self.orders(words):
            self.counts.update(grams)

    def log_probability(self, words):
        counts, total = self.counts, 0.0
        for pair in pairwise(words):
            after = counts[pair] / (counts[pair[0]] + 1)
            alone = (counts[pair[1]] + 1) / (self.length + VOCABULARY)
            total += log(BIGRAM_WEIGHT * after + (1 - BIGRAM_WEIGHT) * alone)
        return total


class Quest:
    """The 17 features, with the earlier rows as their corpus. Words are aligned along the diagonal."""

    def __init__(self):
        self.source, self.target, self.translations = Ngrams(), Ngrams(), defaultdict(set)

    def step(self, row):
        """A row's features. It then joins the corpus."""
        source, mt, post_edit = tokens(row["source"]), tokens(row["mt"]), tokens(row["post_edit"])
        features = self._features(source, mt)
        self.source.add(source)
        self.target.add(post_edit)
        if post_edit:
            for place, word in enumerate(source):
                self.translations[word].add(post_edit[place * len(post_edit) // len(source)])
        return features

    def _features(self, source, mt):
        seen = [[self.source.counts[gram] for gram in grams] for grams in Ngrams.orders(source)]
        choices, length = [len(self.translations[word]) for word in source], len(source) or 1
        return [
            len(source),
            len(mt),
            len("".join(source)) / length,
            self.source.log_probability(source),
            self.target.log_probability(mt),
            len(mt) / (len(set(mt)) or 1),
            sum(map(log1p, choices)) / length,
            sum(n / (count + 1) for n, count in zip(choices, seen[0], strict=True)) / length,
            *(counts.count(1) / (len(counts) or 1) for counts in seen),
            *(sum(count > FREQUENT for count in counts) / (len(counts) or 1) for counts in seen),
            (len(source) - seen[0].count(0)) / length,
            *(sum(not word[0].isalnum() for word in words) for words in (source, mt)),
        ]


def standardised(features):
    """By the mean and the deviation of the rows so far, and within four deviations."""
    count = np.arange(1, len(features) + 1).reshape(-1, 1)
    mean, square = (np.add.accumulate(features**power) / count for power in (1, 2))
    return ((features - mean) / (square - mean**2).clip(min=1e-9) ** 0.5).clip(-4, 4)


def mean(_, labels):
    return (labels.cumsum() - labels) / np.arange(len(labels)).clip(min=1)


def pa(features, labels):
    """PA-I, whose aggressiveness falls from 0.2 to 0.005."""
    inputs = np.column_stack([features / 5, np.ones(len(labels))])
    weights, found = np.zeros(inputs.shape[1]), []
    for count, (x, label) in enumerate(zip(inputs, labels, strict=True), 1):
        found.append(x @ weights)
        if (loss := abs(label - found[-1]) - TUBE) > 0:
            weights += np.copysign(min(loss / (x @ x), max(0.2 / count, 0.005)), label - found[-1]) * x
    return np.array(found)


def svr(features, labels):
    """A batch SVR on the latest rows, which is the solution that an exact online one keeps."""
    found = np.zeros(len(labels))
    starts = [*range(1, min(EXACT_ROWS, len(labels))), *range(EXACT_ROWS, len(labels), STRIDE)]
    for start, end in pairwise([*starts, len(labels)]):
        past = slice(max(start - WINDOW, 0), start)
        fitted = SVR(gamma=0.02, C=0.1, epsilon=TUBE).fit(features[past], labels[past])
        found[start:end] = fitted.predict(features[start:end])
    return found


def errors(rows, labels):
    """The MAE of each learner, pooled and per stream. `paper` is the best regressor's, in hindsight."""
    checked = range(0, len(rows), len(rows) // LABELS_CHECKED or 1)
    if (gap := np.mean([abs(labels[n] - hter(rows[n])) for n in checked])) > LABEL_TOLERANCE:
        raise SystemExit(f"the labels differ from sacrebleu's by {gap:.3f} on average")
    features, streams, found = standardised(np.array(list(map(Quest().step, rows)))), defaultdict(list), {}
    for n, row in enumerate(rows):
        streams[stream_of(row)].append(n)
    for learner in (mean, pa, svr):
        for name, groups in (("pooled", [slice(None)]), ("per stream", streams.values())):
            missed = (abs(learner(features[g], labels[g]).clip(0, 1) - labels[g]).sum() for g in groups)
            found[f"{learner.__name__}, {name}"] = 100 * sum(missed) / len(rows)
    return found | {"paper": min(error for name, error in found.items() if not name.startswith("mean"))}


def plain_loop(rows):
    """Rows per CPU-second. Starting Python and reading the log are not counted."""
    quest, models = Quest(), defaultdict(lambda: StandardScaler() | PARegressor())
    started = time.process_time()
    for row in rows:
        model, features = models[stream_of(row)], dict(enumerate(quest.step(row)))
        model.predict_one(features)
        model.learn_one(features, hter(row))
    return len(rows) / (time.process_time() - started)
