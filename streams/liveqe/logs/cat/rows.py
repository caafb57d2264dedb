"""Turns units into rows: which text was the MT, and whether anybody post-edited it."""

from pathlib import Path

from liveqe.logs.cat.before import Before
from liveqe.logs.cat.unit import Suggestion, Unit
from liveqe.logs.cat.units import read_units
from liveqe.logs.reading import Fields, Found, Reading, Skipped

_COPIED = ("document", "source_lang", "target_lang", "source", "user", "timestamp", "seconds")


def read_cat(path: Path, reading: Reading, before: Before | None, segments: bool) -> Found:
    """Where only `segments` are wanted, the target of a unit with no suggestion is its MT."""
    for unit in read_units(path):
        suggestion = before.suggestion(unit) if before else unit.suggestion()
        if segments and not before and not suggestion:
            suggestion = unit.filled()
        if unit.locked:
            yield unit.line, Skipped("locked")
        elif not unit.source.strip():
            yield unit.line, Skipped("no source")
        elif suggestion:
            yield unit.line, _fields(unit, suggestion, reading)
        else:
            yield (
                unit.line,
                Skipped("no one unit of --before fits" if before else "no MT (--before can give it)"),
            )


def _fields(unit: Unit, suggestion: Suggestion, reading: Reading) -> Fields:
    """Where a file records no confirmation, only a changed text shows an editor's work."""
    fields = {name: value for name in _COPIED if (value := getattr(unit, name)) is not None}
    fields.update(segment_id=unit.id, mt=suggestion.text, origin=suggestion.origin, engine=suggestion.engine)
    confirmed = unit.confirmed
    if confirmed is None:
        confirmed = reading.assume_confirmed or unit.target.split() != suggestion.text.split()
    if confirmed and unit.target.strip():
        fields["post_edit"] = unit.target
    return fields
