"""Finds the segment that a post-edit belongs to, and keeps both until then.

A ledger key is the shard, a letter for the kind of row, a hash of the segment id, one of the document, and
what tells apart the rows that share those.
"""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from liveqe.engine.journal import Arrival
from liveqe.engine.ledger import Ledger, Row
from liveqe.engine.names import SHARD_BYTES, digest, editor_of, shard_of
from liveqe.errors import LiveqeError
from liveqe.events import Identity, PostEdit, Segment
from liveqe.online.decisions import Verdict
from liveqe.online.example import BaseScores
from liveqe.text.languages import language

SEGMENT, TAUGHT, WAITING = b"s", b"t", b"w"
MAX_VERSIONS = 200  # how far back to look for the version that was made for a user
ERASED = b"null"


class Ambiguous(LiveqeError):
    """A post-edit fits several segments."""


class Kept(msgspec.Struct, array_like=True):
    """A segment as it was scored."""

    prediction_id: str
    segment: Segment
    learners: list[float]
    verdict: Verdict | None
    base: BaseScores | None


class Taught(msgspec.Struct, array_like=True):
    """An editor's latest version of a segment, and the prediction that their first version met."""

    prediction_id: str
    domain: str | None
    learners: list[float]
    verdict: Verdict | None
    post_edit: str
    revision: int | None
    number: int | None = None  # its place in the stream, if it counted
    shared: bool = False  # whether the shard's memory learned it


_encode = msgspec.json.Encoder().encode
_kept, _taught, _arrival = (msgspec.json.Decoder(kind) for kind in (Kept, Taught | None, Arrival))


def kind_of(key: bytes) -> bytes:
    return key[SHARD_BYTES : SHARD_BYTES + 1]


@lru_cache(maxsize=4096)
def _document(name: str | None) -> bytes:
    return digest(4, name or None)


def _details(record: Identity) -> tuple[str, str, str]:
    """What of an identity a platform may leave out."""
    return record.document or "", language(record.source_lang).region, language(record.target_lang).region


def _fits(a: Identity, b: Identity) -> bool:
    if (a.document, a.source_lang, a.target_lang) == (b.document, b.source_lang, b.target_lang):
        return a.segment_id == b.segment_id
    pairs = zip(_details(a), _details(b), strict=True)
    return a.segment_id == b.segment_id and all(x == y or not x or not y for x, y in pairs)


def _prefixes(base: bytes, record: Identity) -> list[bytes]:
    """Where the rows of the record's own document are, then those of the others that could fit it."""
    return [base + _document(record.document), base + (_document(None) if record.document else b"")]


class Join:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.waiting = 0
        self._newest: tuple[bytes, Kept | None] = b"", None  # the last segment kept, as written and as it is

    def restore(self, rows: list[Row], horizon: float) -> None:
        """Repeats a ledger's changes, less those that have expired."""
        for row in rows:
            if row.time >= horizon:
                if kind_of(row.key) == WAITING:
                    self.waiting += bool(row.value) - bool(self.ledger.get(row.key))
                self.ledger.write(row)

    def unlearn(self, shard: bytes, time: float) -> None:
        """Forgets which post-edits a shard has learned, but not which were erased."""
        for key in self.ledger.owned_keys(shard + TAUGHT):
            self.ledger.delete(key, time)

    @staticmethod
    def prediction_id(segment: Segment, number: int) -> str:
        """The key of the shard's `number`th prediction, so that an id or an MT finds it at once."""
        return (
            digest(8, segment.segment_id, segment.mt) + _document(segment.document) + number.to_bytes(6)
        ).hex()

    def keep(self, kept: Kept, time: float) -> None:
        segment, name = kept.segment, bytes.fromhex(kept.prediction_id)
        base = shard_of(segment) + SEGMENT
        owner = editor_of(segment.tenant, segment.user) if segment.user else None
        alias = base + digest(8, segment.segment_id) + name[8:]
        self._newest = _encode(kept), kept
        self.ledger.write(Row(base + name, alias, owner, time, self._newest[0]))

    def find(self, edit: PostEdit) -> Kept | None:
        """The version that the post-edit names, else the last one made for its user, else the last one."""
        base = shard_of(edit) + SEGMENT
        if edit.prediction_id:
            named = self._named(base, edit)
            if named or edit.mt is None:
                return named
        by_text = edit.mt is not None
        base += digest(8, edit.segment_id, edit.mt) if by_text else digest(8, edit.segment_id)
        loose: dict[tuple[str, str, str], list[Kept]] = {}
        for prefix in _prefixes(base, edit):
            exact: list[Kept] = []
            for _, _, value in self.ledger.scan("key" if by_text else "alias", prefix):
                kept = self._decoded(value)
                segment = kept.segment
                if not _fits(segment, edit) or edit.source not in (None, segment.source):
                    continue
                versions = (
                    exact if _details(segment) == _details(edit) else loose.setdefault(_details(segment), [])
                )
                versions.append(kept)
                if exact and exact[-1].segment.user == edit.user:
                    return exact[-1]
                if len(exact) == MAX_VERSIONS or (len(loose) > 1 and prefix == base):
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

    def _decoded(self, value: bytes) -> Kept:
        raw, kept = self._newest
        return kept if kept and value == raw else _kept.decode(value)

    def _named(self, base: bytes, edit: PostEdit) -> Kept | None:
        try:
            value = self.ledger.get(base + bytes.fromhex(edit.prediction_id or ""))
        except ValueError:
            return None
        kept = self._decoded(value) if value else None
        return kept if kept and _fits(kept.segment, edit) else None

    def wait(self, arrival: Arrival, time: float) -> None:
        edit = arrival.post_edit
        assert edit is not None
        content = digest(8, _encode(edit).decode())
        key = shard_of(edit) + WAITING + digest(8, edit.segment_id) + _document(edit.document) + content
        self.waiting += self.ledger.get(key) is None
        self.ledger.write(Row(key, None, editor_of(edit.tenant, edit.user), time, _encode(arrival)))

    def claim(self, segment: Identity, time: float) -> list[Arrival]:
        """Takes out the waiting post-edits that now have their segment, oldest first."""
        if not self.waiting:
            return []
        base = shard_of(segment) + WAITING + digest(8, segment.segment_id)
        claimed = []
        for _, key, value in sorted(
            {row for prefix in _prefixes(base, segment) for row in self.ledger.scan("key", prefix)}
        ):
            arrival = _arrival.decode(value)
            try:
                ready = self.find(arrival.post_edit) is not None
            except Ambiguous:
                ready = True
            if ready:
                self.ledger.delete(key, time)
                self.waiting -= 1
                claimed.append(arrival)
        return claimed

    @staticmethod
    def taught_key(segment: Segment, user: str) -> bytes:
        return (
            shard_of(segment)
            + TAUGHT
            + digest(16, segment.segment_id, *_details(segment), segment.source, segment.mt, user)
        )

    def taught(self, key: bytes) -> tuple[bool, Taught | None]:
        """Whether the editor has post-edited this before, and what, unless that has been erased."""
        value = self.ledger.get(key)
        return (True, _taught.decode(value)) if value else (False, None)

    def note(self, key: bytes, editor: bytes, taught: Taught, time: float) -> None:
        self.ledger.write(Row(key, None, editor, time, _encode(taught)))

    def expire(self, horizon: float) -> Iterator[Arrival]:
        """Forgets what is older, and yields the post-edits that were still waiting."""
        for row in self.ledger.expire(horizon):
            if kind_of(row.key) == WAITING:
                self.waiting -= 1
                yield waiting_in(row)

    def erase(self, editor: bytes, time: float) -> None:
        for row in list(self.ledger.rows(editor)):
            self.waiting -= kind_of(row.key) == WAITING
            self.ledger.write(without_editor(row._replace(time=time)))


def without_editor(row: Row) -> Row:
    """A segment loses its user, and a waiting post-edit goes.

    A learned one leaves a mark that bars its return.
    """
    if kind_of(row.key) != SEGMENT:
        return row._replace(owner=None, value=ERASED if kind_of(row.key) == TAUGHT else None)
    kept = _kept.decode(row.value or b"")
    kept.segment.user = None
    return row._replace(owner=None, value=_encode(kept))


def waiting_in(row: Row) -> Arrival:
    return _arrival.decode(row.value or b"")
