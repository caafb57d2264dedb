"""The terms that a shard's post-edits suggest for the glossary."""

from liveqe.engine.shard import Shard
from liveqe.glossary.proposals import Edited, Proposal, propose
from liveqe.online.adaptive import Adaptive
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.online.heads.suggestions.phrasebook import Text
from liveqe.text.tokens import spell


def proposals_of(shard: Shard) -> list[Proposal]:
    """A post-edit that started from liveqe's own suggestions is no evidence of what editors want."""
    if not isinstance(shard.model, Adaptive):
        return []
    texts = (text for _, text in shard.model.part(Suggestions).book.teachers() if text.shown is None)
    return propose(map(_edited, texts), shard.tenant, shard.source_lang, shard.target_lang)


def _edited(text: Text) -> Edited:
    source, mt, edited, aligned = text.tokens()
    words = spell(text.source, source), spell(text.mt, mt), spell(text.post_edit, edited)
    return Edited(text.editor, *words, aligned.tolist())
