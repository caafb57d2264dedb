"""The keys of the ledger's rows.

A key is the shard, a letter for the kind of row, a hash of the segment id, one of the document, and what
tells apart the rows that share those.
"""

from functools import lru_cache
from zlib import crc32

import msgspec

from liveqe.engine.names import CONTENT, SHARD_BYTES, digest, editor_of, marks_by, shard_of
from liveqe.events import Identity, PostEdit, Segment
from liveqe.text.languages import language

SEGMENT, TAUGHT, WAITING = b"s", b"t", b"w"


def kind_of(key: bytes) -> bytes:
    return key[SHARD_BYTES : SHARD_BYTES + 1]


@lru_cache(maxsize=4096)
def document_of(name: str | None) -> bytes:
    return digest(4, name or None)


@lru_cache(maxsize=1024)
def id_of(segment_id: str) -> bytes:
    return digest(8, segment_id)


def details_of(record: Identity) -> tuple[str, str, str]:
    """What of an identity a platform may leave out."""
    return record.document or "", language(record.source_lang).region, language(record.target_lang).region


def prefixes(group: bytes, record: Identity) -> tuple[bytes, bytes]:
    """Where the rows of the record's own document are, then those of the others that could fit it."""
    return group + document_of(record.document), group + (document_of(None) if record.document else b"")


def prediction_id(segment: Segment, number: int) -> str:
    """The key of the shard's `number`th prediction, so that an id or an MT finds it at once."""
    return (
        digest(8, segment.segment_id, segment.mt) + document_of(segment.document) + number.to_bytes(6)
    ).hex()


def waiting_group(record: Identity) -> bytes:
    return shard_of(record) + WAITING + id_of(record.segment_id)


def waiting_key(edit: PostEdit) -> bytes:
    return waiting_group(edit) + document_of(edit.document) + digest(8, msgspec.json.encode(edit).decode())


def taught_key(segment: Segment, user: str) -> bytes:
    names = segment.segment_id, *details_of(segment), segment.source, segment.mt, user
    return shard_of(segment) + TAUGHT + digest(16, *names)


@lru_cache(maxsize=4096)
def _sender(document: str | None, user: str) -> int:
    return int.from_bytes(digest(8, document or None, user))


def sent_mark(edit: PostEdit) -> int:
    """Knows a post-edit again, with or without its segment.

    No tenant goes into a mark's content, so that it holds when a history is given to another.
    """
    content = (
        int.from_bytes(id_of(edit.segment_id))
        ^ _sender(edit.document, edit.user)
        ^ crc32(edit.post_edit.encode())
    )
    return marks_by(editor_of(edit.tenant, edit.user)) + content % CONTENT


def learned_mark(key: bytes, post_edit: str | None) -> int:
    """Knows one text of one editor for one segment again, or with None, any text."""
    return int.from_bytes(key[-8:]) ^ (1 << 32 if post_edit is None else crc32(post_edit.encode()))
