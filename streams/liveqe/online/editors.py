"""A shard's editors: their experts, and whether each may teach the others."""

import zlib
from bisect import bisect_left
from itertools import accumulate, islice

import msgspec

from liveqe.compiled import Array
from liveqe.online.experts import Experts

REWRITE = 0.8  # a post-edit with this HTER has kept next to nothing
SUSPECT = 0.45  # how much more often than the others an editor must rewrite to be set aside
STAND_INS = (0.25, 0.75)  # their places among the post-edits, from the lightest editor's to the heaviest's
CANDIDATES = 100  # the newest editors, from whom they are picked
_BLANK = Experts()


class Editor(msgspec.Struct):
    salt: int
    streams: dict[str, Experts] = {}
    post_edits: int = 0
    rewrites: int = 0
    recent: float = 0.0  # the share of rewrites among the last few post-edits


class Editors(msgspec.Struct):
    known: dict[str, Editor] = {}
    post_edits: int = 0
    rewrites: int = 0
    forgotten: int = 0

    def salt(self, user: str | None) -> int:
        """What stands for the editor in the memory's keys. One who is erased and comes back gets another."""
        if not user:
            return 0
        editor = self.known.get(user)
        return editor.salt if editor else zlib.crc32(user.encode()) + (self.forgotten + 1 << 32)

    def experts(self, user: str | None, domain: str | None) -> Experts:
        editor = self.known.get(user or "")
        return editor.streams.get(domain or "", _BLANK) if editor else _BLANK

    def stand_ins(self, user: str | None, domain: str | None) -> list[int]:
        """For an unknown editor, the salts of a light and a heavy one, of the domain if it has any."""
        if (user or "") in self.known:
            return []
        editors = [
            each for each in islice(reversed(self.known.values()), CANDIDATES) if not self._suspect(each)
        ]
        streams = [(each.streams[domain or ""], each) for each in editors if (domain or "") in each.streams]
        streams = streams or [(stream, each) for each in editors for stream in each.streams.values()]
        ranked = sorted((s.mean.total / s.mean.count, s.mean.count, each.salt) for s, each in streams)
        ends = list(accumulate(count for _, count, _ in ranked))
        return sorted({ranked[bisect_left(ends, place * ends[-1])][2] for place in STAND_INS if ranked})

    def learn(self, user: str, domain: str, x: Array, predicted: list[float], hter: float) -> bool:
        """Returns False for a rewrite by an editor who, unlike the others, rewrites most segments."""
        if user not in self.known:
            self.known[user] = Editor(self.salt(user))
        editor, rewrite = self.known[user], hter >= REWRITE
        if domain not in editor.streams:
            editor.streams[domain] = Experts()
        editor.streams[domain].learn(x, predicted, hter)
        for counter in (self, editor):
            counter.post_edits += 1
            counter.rewrites += rewrite
        editor.recent += (rewrite - editor.recent) / min(editor.post_edits + 0.5, 10)
        return not (rewrite and self._suspect(editor))

    def forget(self, user: str) -> None:
        editor = self.known.pop(user)
        self.post_edits -= editor.post_edits
        self.rewrites -= editor.rewrites
        self.forgotten += 1

    def _suspect(self, editor: Editor) -> bool:
        others = self.post_edits - editor.post_edits
        return others >= 5 and editor.recent > SUSPECT + (self.rewrites - editor.rewrites) / others
