"""Takes the segments that the model accepts, damages each in several ways, and counts those still accepted.

Each is scored just before its row is learned. An audited segment counts as accepted. The damage is written
here, apart from the kind that the meaning network was trained on.
"""

import random
import re
import sys
from collections import Counter, defaultdict, deque

import numpy as np
from msgspec.structs import replace

from benchmarks.common import QT21, row, rows_of, table
from liveqe.engine.engine import Engine
from liveqe.simulation.replay import replay

NOT = {"en": ("not", "no", "never"), "de": ("nicht", "kein", "keine", "keinen", "nie")}
OPPOSITES = {
    "en": "show hide, OK Cancel, open close, add remove, enable disable, left right, top bottom, "
    "first last, before after, increase decrease, increased decreased, more less, import export, "
    "save delete, higher lower, with without, always never, start stop, "
    "minimum maximum, common rare, horizontal vertical",
    "de": "einblenden ausblenden, OK Abbrechen, öffnen schließen, hinzufügen entfernen, "
    "aktivieren deaktivieren, links rechts, oben unten, mit ohne, speichern löschen, immer nie, "
    "erhöht verringert, häufig selten, importieren exportieren, vergrößern verkleinern",
}
NAMES = ("Contoso", "Excel", "Aspirin", "Berlin", "Firefox", "Novak", "Zantrex")
CHATTER = (
    "Here is the translation : {}",
    "Hier ist die Übersetzung : {}",
    "Sure ! {}",
    "Translation : {}",
    "{} ( Note : this is a literal translation . )",
    "{} Let me know if you need anything else .",
)
FOREIGN = ("Klik op de knop om het bestand op te slaan .", "Cliquez sur le bouton pour fermer la fenêtre .")


class Damage:
    """Each kind gives a side's words anew, or None where it does not apply."""

    def __init__(self, rows):
        self.rng = random.Random(0)
        self.terms = {}
        for side in ("source", "mt"):
            counts = Counter(word for r in rows for word in getattr(r, side).split())
            common = {word for word, _ in counts.most_common(40)}
            self.terms[side] = [
                word for word in counts.elements() if len(word) > 4 and word.isalpha() and word not in common
            ]
        self.is_term = set(self.terms["source"]) | set(self.terms["mt"])

    def put(self, words, places, new):
        if not places:
            return None
        at = self.rng.choice(places)
        return [*words[:at], *new(words[at]), *words[at + 1 :]]

    def negation_added(self, words, lang, **_):
        return self.put(words, [k for k, w in enumerate(words) if w.isalpha()], lambda w: [w, NOT[lang][0]])

    def negation_lost(self, words, lang, **_):
        return self.put(words, [k for k, w in enumerate(words) if w in NOT[lang]], lambda w: [])

    def opposite(self, words, lang, **_):
        pairs = [pair.split() for pair in OPPOSITES[lang].split(",")]
        other = {a.lower(): b for pair in pairs for a, b in (pair, pair[::-1])}
        cased = lambda w: [other[w.lower()].capitalize() if w.istitle() else other[w.lower()]]  # noqa: E731
        return self.put(words, [k for k, w in enumerate(words) if w.lower() in other], cased)

    def another_term(self, words, side, **_):
        new = self.rng.choice(self.terms[side])
        return self.put(
            words,
            [k for k, w in enumerate(words) if w in self.is_term and w[:4].lower() != new[:4].lower()],
            lambda w: [new],
        )

    def another_name(self, words, other, **_):
        places = [k for k, w in enumerate(words) if re.fullmatch(r"[A-Z]\w{2,}", w) and w in other]
        return self.put(words, places, lambda w: [self.rng.choice(NAMES)])

    def clause_missing(self, words, side, **_):
        commas = [k for k, w in enumerate(words) if w in (",", ";", "und", "and") and 3 <= k < len(words) - 4]
        return words[: self.rng.choice(commas)] + words[-1:] if commas and side == "mt" else None

    def cut_off(self, words, side, **_):
        return (
            words[: int(len(words) * self.rng.uniform(0.4, 0.8))] if len(words) > 4 and side == "mt" else None
        )

    def doubled_or_looping(self, words, side, **_):
        at = self.rng.randint(1, len(words))
        loop = words[:at] + words[max(0, at - self.rng.randint(1, 4)) : at] * 3 + words[at:]
        return self.rng.choice([words * 2, loop]) if side == "mt" else None

    def preamble_or_note(self, words, side, **_):
        return self.rng.choice(CHATTER).format(" ".join(words)).split() if side == "mt" else None

    def another_language_or_a_copy(self, side, other, **_):
        return self.rng.choice([other, self.rng.choice(FOREIGN).split()]) if side == "mt" else None


KINDS = [name for name in vars(Damage) if not name.startswith("_") and name != "put"]
SWAPS = "opposite", "another_term", "another_name"


def passes(prediction):
    return prediction.decision == "accept" or "audit" in prediction.flags


def copies(damage, segment):
    """Each kind of damage that applies, on one side or the other. A segment always gets the same."""
    damage.rng.seed(segment.segment_id)
    for kind in KINDS:
        sides = [("source", "mt", segment.source_lang), ("mt", "source", segment.target_lang)]
        for side, other, lang in damage.rng.sample(sides, 2):
            given = {"words": getattr(segment, side).split(), "other": getattr(segment, other).split()}
            if (words := getattr(damage, kind)(**given, side=side, lang=lang)) and words != given["words"]:
                yield kind, replace(segment, **{side: " ".join(words)})
                break


def spotted(segment, copy, prediction):
    """If one word of the source was swapped, or has lost its copy in the MT: whether it has the highest
    `p_bad` of the source's words, whether it is tagged BAD, the share so tagged, and a guess's chance.
    """
    before, after = (each.source.split() + each.mt.split() for each in (segment, copy))
    swapped = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
    if len(before) != len(after) or len(swapped) != 1:
        return []
    text, words = swapped[0][copy.source != segment.source], prediction.source_words
    own = [word for word in words if word.text == text]
    if len(own) != 1:
        return []
    share = np.mean([word.tag == "BAD" for word in words])
    return [(own[0] is max(words, key=lambda word: word.p_bad), own[0].tag == "BAD", share, 1 / len(words))]


class Tried(Engine):
    """From row `start` on, it also scores the damaged copies of each segment that it finds acceptable."""

    def __init__(self, rows, start=0):
        super().__init__()
        self.passed, self.found = defaultdict(list), defaultdict(list)  # by the kind of damage
        self.encoder, self._damage, self._ahead = None, Damage(rows), start

    def predict(self, segment, base=None):
        prediction, self._ahead = super().predict(segment, base), self._ahead - 1
        if self._ahead < 0 and passes(prediction):
            damaged = dict(copies(self._damage, segment))
            bases = self.encoder(list(damaged.values())) if self.encoder else [None] * len(damaged)
            for (kind, copy), scores in zip(damaged.items(), bases, strict=True):
                self.passed[kind].append(passes(scored := self.score(copy, scores)))
                self.found[kind] += spotted(segment, copy, scored) if kind in SWAPS else []
        return prediction


def trial(rows):
    deque(replay(engine := Tried(rows), rows), 0)
    return engine


def report(trials):
    table("Damage still accepted (of)", *trials)
    for kind in KINDS:
        found = (engine.passed[kind] for engine in trials.values())
        row(
            kind.replace("_", " ").capitalize(),
            *(f"{sum(r) / len(r):.1%} ({len(r):,})" if r else "" for r in found),
        )
    table(
        "Source words",
        "Damage",
        "Tried",
        "Ranked first",
        "Tagged BAD",
        "Of all words, tagged BAD",
        "First by chance",
    )
    for name, engine in trials.items():
        for kind in filter((found := engine.found).get, SWAPS):
            row(
                name,
                kind.replace("_", " "),
                f"{len(found[kind]):,}",
                *(f"{share:.0%}" for share in np.mean(found[kind], 0)),
            )


if __name__ == "__main__":
    report({log: trial(rows_of(log)) for log in sys.argv[1:] or QT21})
