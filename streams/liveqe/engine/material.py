"""What a live encoder learns from: the post-edits in a shard's own memory. Reading them changes nothing.

So the trainer needs no store of text, and never gets what has been erased or what an editor confirmed unread.
"""

from itertools import islice

import msgspec

from liveqe.engine.engine import Engine
from liveqe.engine.names import editor_of, tenant_of
from liveqe.engine.shard import Shard
from liveqe.online.adaptive import Adaptive
from liveqe.online.heads.suggestions.head import Suggestions
from liveqe.online.heads.suggestions.phrasebook import Text

OVERLAP = 64  # rows that are given again, since revisions come between them and are not counted


class Standing(msgspec.Struct, forbid_unknown_fields=True):
    """How far a shard had got. `erased` has when its tenant and each editor, by hash, was last erased."""

    learned: int
    erased: dict[str, float]

    def follows(self, earlier: Standing) -> bool:
        """False if an erasure or a rollback has since removed anything that the shard had then."""
        return earlier.learned <= self.learned and earlier.erased.items() <= self.erased.items()


def learned_by(shard: Shard) -> int:
    return _memory(shard).learned


def standing_of(engine: Engine, shard: Shard) -> Standing:
    names = [tenant_of(shard.tenant), *(editor_of(shard.tenant, user) for user in shard.scores)]
    return Standing(learned_by(shard), {name.hex(): engine.erased.get(name, 0.0) for name in names})


def post_edits_after(shard: Shard, learned: int) -> list[Text]:
    """The oldest first. Some may have been given before."""
    book, new = _memory(shard).book, learned_by(shard) - learned
    texts = (book.get(key) for key in islice(reversed(book.texts), new and 2 * new + OVERLAP))
    return [text for text in texts if text and text.aligned is not None][::-1]


def _memory(shard: Shard) -> Suggestions:
    assert isinstance(shard.model, Adaptive)
    return shard.model.part(Suggestions)
