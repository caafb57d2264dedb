"""The glossary: false alarms on real post-edits, missing terms caught, and what 50,000 terms cost."""

import random
import time
from collections import Counter, defaultdict
from itertools import batched

import numpy as np

from benchmarks.common import QT21, data, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.glossary.entries import Entry, Glossary
from liveqe.glossary.matching import check_terms
from liveqe.logs.lines import read_together
from liveqe.simulation.replay import replay
from liveqe.text.tokens import tokenize

TERMS = 50_000
FOLLOWED = 0.98


def corpora():
    """Each has its pair, and its sources and post-edits."""
    for name in QT21:
        rows = rows_of(name)
        yield name, (rows[0].source_lang, rows[0].target_lang), [(r.source, r.post_edit) for r in rows]
    for pair in ("en-de", "en-zh", "et-en", "ro-en", "ru-en"):
        prefix = data() / "mlqe-pe" / pair
        yield (
            f"MLQE-PE {pair}",
            pair.split("-"),
            list(read_together(prefix / "train.src", prefix / "train.pe")),
        )


def mined(pairs):
    """Words that editors translate one way, found by exact spelling alone, so the matcher has no say.

    The source word has the target, as a word or inside one, in 98% of its segments, and the two occur
    together more than apart. No stand-in for a customer's glossary is public.
    """
    segments, together, targets = defaultdict(list), defaultdict(Counter), Counter()
    for source, post_edit in pairs:
        words = {w for w in post_edit.split() if w.isalpha() and (len(w) > 3 or w > "\u4e00") and len(w) > 1}
        targets.update(words)
        for word in {word for word in source.split() if len(word) > 3 and word.isalpha()}:
            segments[word].append(post_edit.lower())
            together[word].update(words)
    terms = {}
    for word, texts in segments.items():
        if len(texts) >= 20 and together[word]:
            dice, target = max((2 * n / (len(texts) + targets[t]), t) for t, n in together[word].items())
            if dice > 0.5 and sum(target.lower() in text for text in texts) >= FOLLOWED * len(texts):
                terms[word] = target
    return terms


def glossary_of(terms, pair):
    return Glossary([Entry({pair[0]: [source], pair[1]: [target]}) for source, target in terms])


def reasons(glossary, pair, source, mt):
    return check_terms([glossary], source, tokenize(source), mt, tokenize(mt), *pair)[0]


def alarms():
    """Terms come from a log's first half, and are checked on its second."""
    table(
        "Post-edits", "Terms", "With a term", "Of those, flagged", "Of all, flagged", "Term replaced: flagged"
    )
    for name, pair, pairs in corpora():
        terms = mined(pairs[: len(pairs) // 2])
        glossary, later = glossary_of(terms.items(), pair), pairs[len(pairs) // 2 :][:5_000]
        due = [(source, edit) for source, edit in later if reasons(glossary, pair, source, "")]
        flagged = sum(bool(reasons(glossary, pair, *texts)) for texts in due)
        damaged = [
            (source, edit.replace(target, "Zebra"))
            for source, edit in due[:1_000]
            for target in [terms[word] for word in source.split() if word in terms][:1]
            if edit.lower().count(target.lower()[:4]) == 1 and target in edit.split()
        ]
        caught = sum(bool(reasons(glossary, pair, *texts)) for texts in damaged)
        shares = flagged / len(due), flagged / len(later), caught / len(damaged)
        row(name, len(terms), len(due), *(f"{share:.1%}" for share in shares))


def large(rows):
    """The log's own terms, filled up with phrases of its words, so that most words start some term."""
    rng, terms = random.Random(0), mined([(r.source, r.post_edit) for r in rows])
    sources = sorted({word for r in rows for word in r.source.split() if word.isalpha()})
    targets = sorted({word for r in rows for word in r.post_edit.split() if word.isalpha()})
    while len(terms) < TERMS:
        terms[" ".join(rng.sample(sources, rng.choice((2, 2, 3))))] = " ".join(rng.sample(targets, 2))
    return glossary_of(terms.items(), (rows[0].source_lang, rows[0].target_lang))


def cost():
    """Two engines replay a log in turns of 200 rows, so that both meet the same load on the machine."""
    table("Log", "Flagged", "First 200 rows, extra s", "Rate lost, first half", "Rate lost, second half")
    for name in QT21[1:]:
        rows, engines = rows_of(name), (Engine(), Engine())
        list(replay(Engine(), rows[:50]))
        engines[1].set_glossary(None, None, large(rows))
        turns, flagged = [], 0
        for turn in batched(rows, 200, strict=False):
            turns.append([])
            for engine in engines:
                started = time.process_time()
                flagged += sum("terms" in prediction.flags for prediction, _ in replay(engine, turn))
                turns[-1].append(time.process_time() - started)
        halves = np.array_split(np.array(turns[1:]), 2)
        lost = (f"{1 - half[:, 0].sum() / half[:, 1].sum():.1%}" for half in halves)
        row(name, f"{flagged / len(rows):.1%}", f"{turns[0][1] - turns[0][0]:.1f}", *lost)


if __name__ == "__main__":
    alarms()
    cost()
