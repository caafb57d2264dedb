"""The work on text that needs no state: tokens, flags and labels. It remembers its last results."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from liveqe.compiled import Array
from liveqe.errors import InvalidInput
from liveqe.events import PostEdit, Reason, Segment
from liveqe.glossary.entries import Glossary
from liveqe.labels.ter import Edits, Ter, compare
from liveqe.online.example import MEMORY, BaseScores, Context, Example
from liveqe.text.checks import check
from liveqe.text.languages import language
from liveqe.text.scanner import NO_TOKENS
from liveqe.text.tokens import tokenize

REMEMBERED = 256


class Analysis:
    def __init__(self, tokenized: bool) -> None:
        self._tokenized = tokenized
        self.tokens = lru_cache(3 * REMEMBERED)(self._tokens)
        self.faults = lru_cache(REMEMBERED)(self._faults)
        self.edits = lru_cache(REMEMBERED)(self._edits)

    def example(
        self,
        segment: Segment,
        user: str | None,
        domain: str | None,
        base: BaseScores | None,
        glossaries: Sequence[Glossary] = (),
    ) -> Example:
        """Base scores for other tokens than ours, as after a change of settings, are left out."""
        engine = MEMORY if segment.origin == "tm" else segment.engine
        context = Context(
            user or None, domain or None, engine, segment.document, language(segment.target_lang).region
        )
        reference = (
            self.tokens("pseudo_reference", segment.pseudo_reference)
            if segment.pseudo_reference
            else NO_TOKENS
        )
        source, mt = self.tokens("source", segment.source), self.tokens("mt", segment.mt)
        base = base if base and len(base.words) == len(mt) else None
        faults = self.faults(segment.source, segment.mt, segment.source_lang, segment.target_lang)
        return Example(source, mt, context, reference, base, segment, self._tokenized, faults, glossaries)

    def prepare(self, events: Iterable[Segment | PostEdit]) -> None:
        """Does coming events' work ahead. It is twice as fast in one run as between the model's calls."""
        with suppress(Exception):  # an event's fault shows again at its turn
            for event in events:
                if event.source is not None and event.mt is not None:
                    self.faults(event.source, event.mt, event.source_lang, event.target_lang)
                if event.mt is not None and isinstance(event, PostEdit):
                    self.edits(event.mt, event.post_edit)

    def _tokens(self, field: str, text: str) -> Array:
        try:
            return tokenize(text, self._tokenized)
        except InvalidInput as error:
            raise error.at(field) from None

    def _faults(self, source: str, mt: str, source_lang: str, target_lang: str) -> tuple[Reason, ...]:
        return check(
            source, self.tokens("source", source), mt, self.tokens("mt", mt), source_lang, target_lang
        )

    def _edits(self, mt: str, post_edit: str) -> tuple[Edits, Ter]:
        edits = compare(self.tokens("mt", mt), self.tokens("post_edit", post_edit))
        return edits, edits.named()
