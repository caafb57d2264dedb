"""Turns units into rows: which text was the MT, and whether anybody post-edited it."""

from pathlib import Path

from liveqe.logs.cat.before import Before
from liveqe.logs.cat.unit import Suggestion, Unit
from liveqe.logs.cat.units import read_units
from liveqe.logs.inline import plain
from liveqe.logs.marks import ACCEPTED
from liveqe.logs.reading import Fields, Found, Reading, Skipped


def read_cat(path: Path, reading: Reading, before: Before | None) -> Found:
    for unit in read_units(path, reading):
        note = unit.note
        if note and note.state and note.state == unit.state:
            unit.confirmed, unit.hollow_state = None, note.state
        if not unit.source.strip() or (unit.target in ("", unit.source) and not plain(unit.source)):
            yield unit, Skipped("no text")
        elif note and note.still_locks(unit.target) and (unit.locked or unit.confirmed is not False):
            yield unit, Skipped(ACCEPTED, source=unit.source)
        elif reading.purpose == "memory":
            yield unit, _pair(unit)
        elif unit.locked:
            yield unit, Skipped("locked", source=unit.source)
        elif unit.drafted and not unit.confirmed and reading.purpose == "learn":
            yield unit, Skipped("edited, but not confirmed")
        else:
            yield unit, _row(unit, reading, before)


def _pair(unit: Unit) -> Fields | Skipped:
    unchanged = unit.note and unit.note.mt == unit.target
    if unit.confirmed is False or (unit.confirmed is None and (unit.filled_from == "mt" or unchanged)):
        return Skipped("not confirmed")
    return _fields(unit) | {"post_edit": unit.target}


def _row(unit: Unit, reading: Reading, before: Before | None) -> Fields | Skipped:
    """Where a file records no confirmation, only a changed text shows an editor's work."""
    mt = before.suggestion(unit) or _noted(unit) if before else _recorded(unit, reading)
    fields = _fields(unit)
    if mt:
        confirmed = unit.confirmed
        if confirmed is None:
            confirmed = reading.assume_confirmed or unit.target.split() != mt.text.split()
        if confirmed and unit.target.strip():
            fields["post_edit"] = unit.target
    elif before:
        return Skipped("no one unit of --before fits")
    elif not (mt := unit.filled()) or not (reading.purpose == "score" or _looks_unedited(unit, reading)):
        return Skipped("no MT (--before can give it)" if mt else "no translation")
    elif unit.confirmed:
        unit.hollow_state = unit.state
    fields.update(mt=mt.text, origin=mt.origin, engine=mt.engine)
    if unit.note and unit.note.mt == mt.text and reading.purpose != "score":
        fields["metadata"] = unit.note.metadata()
    return fields


def _recorded(unit: Unit, reading: Reading) -> Suggestion | None:
    """What the file has kept of the text that an editor started from. None if that is still the target."""
    best, open_target = unit.suggestion(), not unit.confirmed and not unit.drafted and unit.target.strip()
    if open_target and unit.confirmed is False:
        return _noted(unit) or best if best and unit.target == unit.source else None
    if unit.note or not best:
        return _noted(unit)
    if best.origin == (unit.filled_from or "mt"):
        return best
    if unit.filled_from == "mt" and unit.target.strip():  # so a match from the memory was not used
        return None
    return None if open_target and (unit.filled_from or reading.purpose == "score") else best


def _looks_unedited(unit: Unit, reading: Reading) -> bool:
    told = unit.confirmed is False or unit.filled_from or reading.purpose == "send"
    return bool(told) and not unit.confirmed and not unit.drafted


def _noted(unit: Unit) -> Suggestion | None:
    return unit.described(unit.note.mt, unit.note.origin) if unit.note else None


def _fields(unit: Unit) -> Fields:
    return {
        "segment_id": unit.id,
        "document": unit.document,
        "source_lang": unit.source_lang,
        "target_lang": unit.target_lang,
        "source": unit.source,
        "user": unit.user,
        "timestamp": unit.timestamp,
        "seconds": unit.seconds,
    }
