"""Makes a platform's stream out of a corpus that has no editors, engines or repeated sentences.

The starting weights learn from such streams what the memory's features mean. All variation is simulated.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from random import Random

from liveqe.online.example import Context

Words = list[str]


@dataclass
class Sentence:
    """A source, and its translation as a run of (MT, post-edit) phrases."""

    source: Words
    phrases: list[tuple[Words, Words]]

    @classmethod
    def of(cls, source: str, mt: str, post_edit: str) -> Sentence:
        a, b = mt.split(), post_edit.split()
        phrases: list[tuple[Words, Words]] = []
        for kind, i, j, k, m in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
            phrases += [([word], [word]) for word in a[i:j]] if kind == "equal" else [(a[i:j], b[k:m])]
        return cls(source.split(), phrases)


class Platform:
    """Editors, engines and habits drawn at random. With a `variety` of 0 it passes the corpus on as it is."""

    def __init__(self, sentences: list[Sentence], variety: float, rng: Random) -> None:
        self.sentences, self.rng = sentences, rng
        draw = lambda *options: rng.choice(options) if variety else options[0]  # noqa: E731
        self.diligence = {
            f"editor {n}": 1 - variety * rng.random() ** 2 * 0.8 for n in range(draw(1, 3, 6, 15))
        }
        self.quality = {f"engine {n}": variety * rng.random() * 0.7 for n in range(draw(1, 1, 3, 10))}
        self.domains = draw(1, 1, 3)
        self.repeats, self.near_repeats = draw(0, 0.02, 0.05, 0.5, 0.9), draw(0, 0.1, 0.3, 0.5)
        self.other_mt = draw(0, 0.1, 0.9)
        self.quirks = draw(0, 0.02, 0.06)
        self.synonyms = draw(0, 0.1, 0.2, 0.3)
        self.references = draw(0, 0, 0, 0.8)
        self.disagreement = draw(0, 0.2, 0.5)
        self.drift = draw(0, 0, 0.005)

    def rows(self) -> Iterator[tuple[str, str, str, str, Context]]:
        """Source, MT, post-edit, pseudo-reference (or nothing) and context."""
        rng, fresh = self.rng, iter(self.sentences)
        past: list[tuple[Sentence, Sentence, str, str]] = []
        for n, _ in enumerate(self.sentences):
            if n % 10 == 0:
                user = rng.choice(list(self.diligence))
                usual = f"domain {rng.randrange(self.domains)}"
                mood = rng.gauss(0, 0.1)
            engine, domain = rng.choice(list(self.quality)), usual
            if self.domains == 1 and len(self.diligence) < 10:
                user, mood = rng.choice(list(self.diligence)), 0
            if rng.random() < self.drift:
                self.diligence[user] = 1 - rng.random() ** 2
            if len(past) > 30 and rng.random() < self.repeats:
                original, sentence, first_engine, domain = rng.choice(past)
                if rng.random() < self.other_mt:
                    sentence = self._retranslated(original, engine, self.synonyms * 2 * rng.random())
                else:
                    engine = first_engine
            else:
                original = next(fresh)
                if len(past) > 30 and rng.random() < self.near_repeats:
                    original = self._spliced(rng.choice(past)[0], original)
                sentence = self._retranslated(original, engine, 0)
                past.append((original, sentence, engine, domain))
            reference = (
                _mt(self._retranslated(original, engine, 0.3)) if rng.random() < self.references else ""
            )
            context = Context(user, domain, engine, f"document {n // 10}" if mood else None)
            yield (
                " ".join(sentence.source),
                _mt(sentence),
                self._edited(sentence, user, mood),
                reference,
                context,
            )

    def _retranslated(self, sentence: Sentence, engine: str, synonyms: float) -> Sentence:
        """An engine's output: some errors are gone, and with other wording come new ones."""
        rng, phrases = self.rng, []
        fixed = self.quality[engine] + synonyms
        for mt, edited in sentence.phrases:
            if mt != edited and rng.random() < fixed:
                mt = edited
            if rng.random() < synonyms:
                other = [self._variant(word, rng.randrange(2)) for word in edited]
                mt, edited = other, other if rng.random() < 0.65 else edited
            phrases.append((mt, edited))
        return Sentence(sentence.source, phrases)

    def _spliced(self, old: Sentence, new: Sentence) -> Sentence:
        """An earlier sentence with a stretch of a new one in it."""
        length = self.rng.random() ** 2 * 0.8
        start = self.rng.random() * (1 - length)

        def splice(a: list, b: list) -> list:
            cut = lambda part, at: round(at * len(part))  # noqa: E731
            return (
                a[: cut(a, start)] + b[cut(b, start) : cut(b, start + length)] + a[cut(a, start + length) :]
            )

        return Sentence(splice(old.source, new.source), splice(old.phrases, new.phrases))

    def _edited(self, sentence: Sentence, user: str, mood: float) -> str:
        rng, words = self.rng, []
        diligence = self.diligence[user] + mood
        if rng.random() < (1 - diligence) / 3:
            return _mt(sentence)
        for mt, edited in sentence.phrases:
            if mt != edited and rng.random() < self.disagreement:
                edited = [
                    self._variant(word, rng.randrange(3)) if rng.random() < 0.5 else word for word in edited
                ]
            words += edited if rng.random() < diligence else mt
        for i, word in enumerate(words):
            if zlib.crc32(f"{user} {word}".encode()) < self.quirks * 2**32 and rng.random() < 0.7:
                words[i] = self._variant(word, 2)
            elif rng.random() < self.quirks * diligence:
                words[i] = self._variant(word, rng.randrange(2))
        return " ".join(words)

    @staticmethod
    def _variant(word: str, kind: int) -> str:
        return (word + word[0], word[::-1] + word[-1], word[-1] + word)[kind]


def _mt(sentence: Sentence) -> str:
    return " ".join(word for mt, _ in sentence.phrases for word in mt)
