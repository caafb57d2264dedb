"""A shard to stored parts and back. This is the one place that reads them."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from liveqe import codec
from liveqe.engine.activity import Activity
from liveqe.engine.scores import Score
from liveqe.engine.shard import Shard
from liveqe.errors import DamagedState, StateError
from liveqe.online.adaptive import PARTS, Adaptive
from liveqe.online.baseline import Baseline
from liveqe.online.editors import Editors
lazy from liveqe.engine.stored.shard_1_migration import from_format_1

FORMAT = 2
Parts = Sequence[codec.Part]

# What a stored section is read as, and that class's version.
SECTIONS: dict[str, tuple[Any, int]] = {
    "scores": (dict[str, dict[str, Score]], 1),
    "activity": (Activity, 1),
    "editors": (Editors, 1),
    "baseline": (Baseline, 1),
    **{kind.name: (kind, kind.version) for kind in PARTS},
}


def _gates_by_scope(decision: Any) -> Any:
    """A gate's name was its limit, engine and domain, joined by NUL, without those that it lacked."""
    scopes = {}
    for name, gate in decision["gates"]["named"].items():
        limit, *rest = name.split("\0", 2)
        scopes[float(limit), *[None, None, *rest][-2:]] = gate
    return decision | {"gates": {"scopes": scopes, "engines": decision["gates"]["engines"]}}


# By a section's name and version: its plain fields at the next version. An array is [type, shape, data].
MIGRATIONS: dict[tuple[str, int], Callable[[Any], Any]] = {("decision", 1): _gates_by_scope}


class Section[State](msgspec.Struct):
    version: int
    state: State


class StoredShard[State](msgspec.Struct):
    """Each block and head has a section of its own. One that a release adds has none, and starts blank."""

    format: int
    tenant: str | None
    source_lang: str
    target_lang: str
    spellings: dict[str, str]
    predictions: int
    learned: int
    sections: dict[str, Section[State]]


class _Header(msgspec.Struct):
    format: int = 1


def dump_shard(shard: Shard, room: codec.Room | None = None) -> list[codec.Part]:
    model = shard.model
    own = {"editors": model.editors, **model.parts} if isinstance(model, Adaptive) else {"baseline": model}
    sections = {
        name: Section(SECTIONS[name][1], state)
        for name, state in (own | {"scores": shard.scores, "activity": shard.activity}).items()
    }
    names = shard.tenant, shard.source_lang, shard.target_lang
    return codec.encode(
        StoredShard(FORMAT, *names, shard.spellings, shard.predictions, model.learned, sections), room
    )


def load_shard(parts: Parts) -> Shard:
    try:
        found = msgspec.msgpack.decode(parts[0], type=_Header).format
    except msgspec.DecodeError as error:
        raise DamagedState(f"a stored shard cannot be read: {error}") from error
    if found > FORMAT:
        raise StateError(f"a shard has format {found} and this release reads up to {FORMAT}: upgrade liveqe")
    if found == 1:
        parts = codec.encode(from_format_1(parts))
    stored = codec.decode(parts, StoredShard[msgspec.Raw])
    states = {name: _read(name, section, parts) for name, section in stored.sections.items()}
    if "scores" not in states or not ("editors" in states or "baseline" in states):
        raise DamagedState("a stored shard lacks its scores or its editors")
    scores, editors = states.pop("scores"), states.pop("editors", None)
    activity = states.pop("activity", None) or Activity.of_scores(scores)
    model = states.get("baseline") or Adaptive(states.values(), editors, stored.learned)
    names = stored.tenant, stored.source_lang, stored.target_lang
    return Shard(*names, model, scores, stored.spellings, stored.predictions, activity)


def _read(name: str, section: Section[msgspec.Raw], parts: Parts) -> Any:
    if name not in SECTIONS or section.version > SECTIONS[name][1]:
        raise StateError(
            f"a shard has `{name}` at version {section.version}, which is unknown: upgrade liveqe"
        )
    (kind, version), state = SECTIONS[name], memoryview(section.state)
    for old in range(section.version, version):
        state = memoryview(msgspec.msgpack.encode(MIGRATIONS[name, old](msgspec.msgpack.decode(state))))
    return codec.decode([state, *parts[1:]], kind)
