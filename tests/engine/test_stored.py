"""The stored form is strict. tests/services/test_formats.py opens what earlier releases wrote."""

from typing import get_args

import msgspec
import pytest

from liveqe.engine import journal, snapshots
from liveqe.engine.stored import reading
from liveqe.engine.stored import settings as stored
from liveqe.engine.stored.records import Configure, Tick
from liveqe.engine.stored.strict import VERSION
from liveqe.engine.transfer import units_of
from liveqe.errors import DamagedState, StateError
from liveqe.settings import Override, Settings
from tests.support.driven import Driven
from tests.support.events import post_edit, rows


def spoiled(value):
    """The value with each field in turn left out, and with one added to each struct."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value) and value:
        yield value | {"unknown": 1}
        for key, inner in value.items():
            yield {other: item for other, item in value.items() if other != key}
            yield from (value | {key: each} for each in spoiled(inner))
    elif isinstance(value, list) and value:
        yield from ([each, *value[1:]] for each in spoiled(value[0]))


@pytest.fixture(scope="module")
def driven():
    driven = Driven(overrides=(Override(domain="legal", risk=0),))
    driven.send(*rows(3), post_edit(segment_id="early"))
    return driven


def test_a_missing_or_unknown_field_is_an_error(driven):
    values = [("progress", snapshots.snapshot(driven.partition).progress[0])]
    values += [("units", msgspec.msgpack.encode([unit])) for unit in units_of(driven.engine)]
    tried = 0
    for kind, raw in values:
        reading.read(kind, raw)
        for value in spoiled(msgspec.msgpack.decode(raw)):
            tried += 1
            with pytest.raises(DamagedState, match=f"does not fit format {VERSION}"):
                reading.read(kind, msgspec.msgpack.encode(value))
    assert tried > 80


def test_so_is_a_row_that_is_too_short_or_too_long(driven):
    for row in driven.engine.join.rows():
        if kind := {b"s": "kept", b"t": "taught"}.get(row.key[12:13]):
            fields = msgspec.json.decode(row.value)
            for wrong in (fields[:-1], [*fields, 1]):
                with pytest.raises(DamagedState):
                    reading.read(kind, msgspec.json.encode(wrong))


def test_and_a_record_with_such_a_field():
    record = msgspec.json.decode(journal.encode(Configure(stored.converted(Settings(), stored.Settings))))
    del record["request"]  # which only a record that is waited for has
    for value in spoiled(record):
        with pytest.raises(StateError):
            journal.decode(msgspec.json.encode(value))


def test_every_older_format_has_its_migrations():
    assert list(reading.OLDER) == list(range(1, VERSION))
    assert all(kind in get_args(reading.Kind) for kinds in reading.OLDER.values() for kind in kinds)


def test_records_of_format_1():
    assert isinstance(journal.decode(b'{"type":"survey","version":1,"request":"r"}'), Tick)
    old = journal.decode(
        b'{"type":"import","version":1,"request":null,"name":"n","index":0,"data":"","last":true}'
    )
    assert (old.mode, old.tenant) == ("merge", None)
