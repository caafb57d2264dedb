"""The terms that a shard's post-edits suggest for the glossary."""

from collections.abc import Iterable, Iterator

from liveqe.engine.shard import Shard
from liveqe.glossary.proposals import Edited, Proposal, propose
from liveqe.online.adaptive import Adaptive
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.text.tokens import spell


def proposals_of(shard: Shard) -> list[Proposal]:
    return proposals_from(post_edits_of(shard), shard.tenant, shard.source_lang, shard.target_lang)


def post_edits_of(shard: Shard) -> Iterator[Text]:
    """A post-edit that started from liveqe's own suggestions is no evidence of what editors want."""
    if isinstance(shard.model, Adaptive):
        yield from (text for _, text in shard.model.part(Suggestions).book.teachers() if text.shown is None)


def proposals_from(
    texts: Iterable[Text], tenant: str | None, source_lang: str, target_lang: str
) -> list[Proposal]:
    return propose(map(_edited, texts), tenant, source_lang, target_lang)


def _edited(text: Text) -> Edited:
    source, mt, edited, aligned = text.tokens()
    words = spell(text.source, source), spell(text.mt, mt), spell(text.post_edit, edited)
    return Edited(text.editor, *words, aligned.tolist())
