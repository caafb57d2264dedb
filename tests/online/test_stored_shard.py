"""A shard's stored form: strict, versioned, and migrated from format 1."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from liveqe import codec
from liveqe.compiled import Array
from liveqe.engine.engine import Engine
from liveqe.engine.stored import shard as stored
from liveqe.errors import DamagedState, StateError
from tests.support.events import rows

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("size", [3, codec.LARGE])
@pytest.mark.parametrize("kind", ["?", "i1", "u1", "i2", "i4", "u4", "i8", "f2", "f4", "f8"])
def test_the_codec_reads_every_type_that_it_writes(kind, size):
    array = np.arange(size).clip(0, 100).astype(kind)
    copy = codec.decode(codec.encode(array), Array)
    assert (copy.dtype, copy.tolist()) == (array.dtype, array.tolist())


@pytest.mark.parametrize("expected", [0, codec.LARGE, 20 * codec.LARGE])
def test_the_parts_are_the_same_copies_however_much_room_was_made(expected):
    arrays = [np.ones(codec.LARGE + 1, "u1"), np.arange(codec.LARGE, dtype="f4").reshape(4, -1).T]
    plain, roomy = list(map(bytes, codec.encode(arrays))), codec.encode(arrays, codec.Room(expected))
    for array in arrays:
        array += 1
    assert roomy == plain


def test_the_codec_writes_nothing_that_it_cannot_read():
    with pytest.raises(TypeError):
        codec.encode(np.array(["text"]))


@pytest.fixture
def tree():
    engine = Engine()
    for row in rows(20):
        engine.learn(row)
    ((part,),) = map(stored.dump_shard, engine.shards.values())
    return msgspec.msgpack.decode(part)


def load(tree):
    return stored.load_shard([msgspec.msgpack.encode(tree)])


def test_a_missing_or_unknown_field_is_an_error(tree):
    editor = tree["sections"]["editors"]["state"]["known"]["hasty"]
    editor["renamed"] = editor.pop("recent")
    with pytest.raises(DamagedState, match="renamed` is unknown"):
        load(tree)
    del editor["renamed"]
    with pytest.raises(DamagedState, match="recent` is missing"):
        load(tree)


def test_a_later_release_s_section_is_refused(tree):
    tree["sections"]["words"]["version"] += 1
    with pytest.raises(StateError, match="upgrade liveqe"):
        load(tree)


def test_migrations_run_in_order(tree, monkeypatch):
    kind, version = stored.SECTIONS["hter"]
    monkeypatch.setitem(stored.SECTIONS, "hter", (kind, version + 2))
    monkeypatch.setitem(stored.MIGRATIONS, ("hter", version), lambda state: state | {"level": 0.25})
    monkeypatch.setitem(
        stored.MIGRATIONS, ("hter", version + 1), lambda state: state | {"level": 2 * state["level"]}
    )
    assert load(tree).model.part(kind).level == 0.5


def layout(info):
    """A type's fields at every depth."""
    if hasattr(info, "fields"):
        return {field.name: layout(field.type) for field in info.fields}
    inner = [getattr(info, name) for name in ("key_type", "value_type", "item_type") if hasattr(info, name)]
    inner += [*getattr(info, "item_types", ()), *getattr(info, "types", ())]
    return [layout(each) for each in inner] or type(info).__name__.removesuffix("Type").lower()


def test_no_section_changes_without_a_new_version():
    """If this fails: raise the part's `version`, add a migration, and add the new layout to the file."""
    released = json.loads((FIXTURES / "sections.json").read_text())
    for name, (kind, version) in stored.SECTIONS.items():
        if own := layout(msgspec.inspect.type_info(kind)):
            assert released.get(f"{name} {version}", own) == own, name
        assert all((name, old) in stored.MIGRATIONS for old in range(1, version))
    assert {key.split()[0] for key in released} <= set(stored.SECTIONS)


def test_gates_that_were_named_by_joined_strings_keep_their_scopes(tree):
    section = tree["sections"]["decision"]
    gate = next(iter(section["state"]["gates"].pop("scopes").values()))
    names = "0.333333", "0.333333\0", "0.333333\0law", "0.333333\0\0", "0.333333\0nmt\0", "0.1\0nmt\0law"
    section["version"] = 1
    section["state"]["gates"]["named"] = {name: gate | {"leader": n} for n, name in enumerate(names)}
    gates = load(tree).model.parts["decision"].gates
    assert [scope[1:] for scope in gates.scopes] == [
        (None, None), (None, ""), (None, "law"), ("", ""), ("nmt", ""), ("nmt", "law")
    ]  # fmt: skip
    assert [each.leader for each in gates.by_engine(1 / 3)] == [3, 4]
