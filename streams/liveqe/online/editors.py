"""A shard's editors, whether each may teach the others, and who stands in for an unknown one."""

import zlib
from bisect import bisect_left
from itertools import accumulate, islice
from math import log

import msgspec

REWRITE = 0.8  # a post-edit with this HTER has kept next to nothing
SUSPECT = 0.45  # how much more often than the others an editor must rewrite to be set aside
RECENT = 10  # post-edits over which that is judged
MIN_OTHERS = 5  # post-edits by others, before anyone is compared with them
UNREAD = 0.97  # the share of segments that someone who does not read confirms unchanged
LIGHT = 0.55  # an editor who does read may well leave this share unchanged, whatever the others do
# Log odds that an editor confirms unread. Above the first they are doubted, and the second is the cap, from
# which about ten real edits clear them.
DOUBT, MAX_DOUBT = 12.0, 36.0
STAND_INS = (0.25, 0.75)  # their places among the post-edits, from the lightest editor's to the heaviest's
CANDIDATES = 32  # the newest editors, from whom they are picked


class Tally(msgspec.Struct):
    post_edits: int = 0
    rewrites: int = 0
    untouched: int = 0

    def add(self, other: Tally, sign: int = 1) -> None:
        self.post_edits += sign * other.post_edits
        self.rewrites += sign * other.rewrites
        self.untouched += sign * other.untouched


_NONE = Tally()


class Editor(Tally, kw_only=True):
    salt: int
    domains: dict[str, Tally] = {}
    hter: float = 0.0  # summed
    recent: float = 0.0  # the share of rewrites among the last few post-edits
    unread: float = 0.0  # a CUSUM of the log odds that they confirm unread
    run: int = 0  # unchanged segments in a row
    domain: str = ""  # of the last post-edit


class Editors(Tally):
    known: dict[str, Editor] = {}
    domains: dict[str, Tally] = {}
    forgotten: int = 0

    def salt(self, user: str | None) -> int:
        """What stands for the editor in the memory's keys. One who is erased and comes back gets another."""
        if not user:
            return 0
        editor = self.known.get(user)
        return editor.salt if editor else zlib.crc32(user.encode()) + (self.forgotten + 1 << 32)

    def stand_ins(self, user: str | None, domain: str | None) -> tuple[int, ...]:
        """For an unknown editor, the salts of a light and a heavy one, of the domain if it has any."""
        if (user or "") in self.known:
            return ()
        newest = islice(reversed(self.known.values()), CANDIDATES)
        editors = [each for each in newest if not self._rewrites(each) and not self._confirms_unread(each)]
        counts = [
            (each.domains[domain or ""].post_edits, each)
            for each in editors
            if (domain or "") in each.domains
        ]
        counts = counts or [(each.post_edits, each) for each in editors]
        ranked = sorted((each.hter / each.post_edits, count, each.salt) for count, each in counts)
        ends = list(accumulate(count for _, count, _ in ranked))
        return tuple(
            sorted({ranked[bisect_left(ends, place * ends[-1])][2] for place in STAND_INS if ranked})
        )

    def doubted(self, user: str | None) -> bool:
        """Whether the editor, unlike the others, lately confirms nearly every segment unchanged."""
        editor = self.known.get(user or "")
        return editor is not None and self._confirms_unread(editor)

    def all_doubted(self, user: str) -> list[int]:
        """The salts of those who are doubted, among the newest editors and this one."""
        editors = (self.known[user], *islice(reversed(self.known.values()), CANDIDATES))
        return [
            each.salt for each in editors if each.run + each.unread > DOUBT and self._confirms_unread(each)
        ]

    def learn(self, user: str, domain: str, hter: float, changed: bool) -> bool:
        """Whether to trust the post-edit: not if it is what a suspect editor always does."""
        editor = self.known.get(user) or self.known.setdefault(user, Editor(salt=self.salt(user)))
        rewrite, editor.domain = hter >= REWRITE, domain
        editor.unread = min(MAX_DOUBT, max(0.0, editor.unread + self._odds(editor, changed)))
        tallies = (
            self, self.domains.get(domain) or self.domains.setdefault(domain, Tally()),
            editor, editor.domains.get(domain) or editor.domains.setdefault(domain, Tally()),
        )  # fmt: skip
        for each in tallies:
            each.post_edits += 1
        for each in tallies if rewrite or not changed else ():
            each.rewrites += rewrite
            each.untouched += not changed
        editor.hter, editor.run = editor.hter + hter, 0 if changed else editor.run + 1
        editor.recent += (rewrite - editor.recent) / min(editor.post_edits + 0.5, RECENT)
        return not (rewrite and self._rewrites(editor)) and (changed or not self._confirms_unread(editor))

    def forget(self, user: str) -> None:
        self.add(editor := self.known.pop(user), -1)
        for domain, tally in editor.domains.items():
            self.domains[domain].add(tally, -1)
        self.forgotten += 1

    def _rewrites(self, editor: Editor) -> bool:
        others = self.post_edits - editor.post_edits
        return others >= MIN_OTHERS and editor.recent > SUSPECT + (self.rewrites - editor.rewrites) / others

    def _confirms_unread(self, editor: Editor) -> bool:
        """The run is judged anew, since there may have been nobody to compare it with at the time."""
        return editor.unread > DOUBT or (
            editor.run > DOUBT and editor.run * self._odds(editor, False) > DOUBT
        )

    def _odds(self, editor: Editor, changed: bool) -> float:
        """The log odds of such a post-edit from someone who does not read, against the domain's others."""
        everyone: Tally = self.domains.get(editor.domain, _NONE) if editor.domain else self
        own: Tally = editor.domains.get(editor.domain, _NONE) if editor.domain else editor
        untouched, others = everyone.untouched - own.untouched, everyone.post_edits - own.post_edits
        usual = max(LIGHT, min(UNREAD, (untouched + MIN_OTHERS) / (others + MIN_OTHERS)))
        return log((1 - UNREAD) / (1 - usual) if changed else UNREAD / usual)
