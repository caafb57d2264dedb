"""Keeps each scored segment, and finds the one that a post-edit belongs to."""

from collections.abc import Iterator

import msgspec

from liveqe.engine.join.ledger import NARROW, Ledger
from liveqe.engine.keys import SEGMENT, details_of, id_of, prefixes
from liveqe.engine.names import digest, editor_of, shard_of
from liveqe.engine.stored.reading import read
from liveqe.engine.stored.rows import Kept, Row
from liveqe.errors import LiveqeError
from liveqe.events import Identity, PostEdit

MAX_VERSIONS = 200  # how far back to look for the version that was made for a user
KIND_BYTES = 13  # of a key: the shard and the kind of row

_encode = msgspec.json.Encoder().encode


class Ambiguous(LiveqeError):
    """A post-edit fits several segments."""


def _fits(a: Identity, b: Identity) -> bool:
    if (a.document, a.source_lang, a.target_lang) == (b.document, b.source_lang, b.target_lang):
        return a.segment_id == b.segment_id
    pairs = zip(details_of(a), details_of(b), strict=True)
    return a.segment_id == b.segment_id and all(x == y or not x or not y for x, y in pairs)


def row_of(kept: Kept, time: float) -> Row:
    segment, name = kept.segment, bytes.fromhex(kept.prediction_id)
    base = shard_of(segment) + SEGMENT
    owner = editor_of(segment.tenant, segment.user) if segment.user else None
    return Row(base + name, base + id_of(segment.segment_id) + name[8:], owner, time, _encode(kept))


def without_user(row: Row) -> Row:
    kept = read("kept", row.value)
    kept.segment.user = None
    return row_of(kept, row.time)


class Voids(dict[bytes, int]):
    """The serial number below which the rows of an editor, or of one kind in one shard, no longer count.

    So an erasure takes the same short time however many rows there are.
    """

    def applied(self, serial: int, row: Row) -> Row | None:
        """An erased editor's segment stays, without their name."""
        if serial < self.get(row.key[:KIND_BYTES], 0):
            return None
        if row.owner and serial < self.get(row.owner, 0):
            return without_user(row) if row.alias else None
        return row


class Segments:
    def __init__(self, ledger: Ledger, voids: Voids) -> None:
        self._ledger, self._voids = ledger, voids
        self._newest: tuple[Row, Kept] | None = None  # the last segment kept, as written and as it is

    def keep(self, kept: Kept, time: float) -> None:
        self._newest = row_of(kept, time), kept
        self._ledger.write(self._newest[0])

    def supersedes(self, row: Row) -> bool:
        """Whether this version of a segment is kept, or a later one."""
        assert row.alias
        rows = (self._voids.applied(*found) for found in self._ledger.scan(row.alias[:NARROW]))
        newest = next(filter(None, rows), None)
        return newest is not None and (newest.alias or b"") >= row.alias

    def find(self, edit: PostEdit) -> Kept | None:
        """The version that the post-edit names, else the last one made for its user, else the last one."""
        group = shard_of(edit) + SEGMENT
        if edit.prediction_id:
            named = self._named(group, edit)
            if named or edit.mt is None:
                return named
        by_text = edit.mt is not None
        group += digest(8, edit.segment_id, edit.mt) if by_text else id_of(edit.segment_id)
        loose: dict[tuple[str, str, str], list[Kept]] = {}
        for prefix in prefixes(group, edit):
            exact: list[Kept] = []
            for kept in self._fitting(prefix, edit):
                details = details_of(kept.segment)
                (exact if details == details_of(edit) else loose.setdefault(details, [])).append(kept)
                if exact and exact[-1].segment.user == edit.user:
                    return exact[-1]
                if len(exact) == MAX_VERSIONS or (len(loose) > 1 and prefix == group):
                    break
            if exact:
                return exact[0]
        if len(loose) > 1:
            if by_text and edit.source is not None:
                return None
            raise Ambiguous("several segments fit: send the document and the regions, or the prediction_id")
        versions = next(iter(loose.values()), [])
        return next(
            (kept for kept in versions if kept.segment.user == edit.user), versions[0] if versions else None
        )

    def _fitting(self, prefix: bytes, edit: PostEdit) -> Iterator[Kept]:
        for found in self._ledger.scan(prefix):
            kept = self._opened(*found)
            if kept and _fits(kept.segment, edit) and edit.source in (None, kept.segment.source):
                yield kept

    def _named(self, group: bytes, edit: PostEdit) -> Kept | None:
        try:
            key = group + bytes.fromhex(edit.prediction_id or "")
        except ValueError:
            return None
        found = self._ledger.get(key)
        kept = self._opened(*found) if found else None
        return kept if kept and _fits(kept.segment, edit) else None

    def _opened(self, serial: int, stored: Row) -> Kept | None:
        row = self._voids.applied(serial, stored) if self._voids else stored
        if self._newest and row is self._newest[0]:
            return self._newest[1]
        return read("kept", row.value) if row else None
