"""The columns that a scored table gains, and what they tell when the table comes back."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from liveqe.logs.marks import ACCEPTED, NAME, Mark, Notes
from liveqe.logs.reading import Fields, Reading, Skipped

ADDED = tuple(f"{NAME}_{name}" for name in ("hter", "decision", "words", "suggested", "note"))
WIDTHS = (11, 15, 50, 50, 70)  # in characters
BEFORE = ("segment_id", "source", "mt", "post_edit")  # a new table's own columns stand around those
AFTER = ("document", "source_lang", "target_lang", "tenant", "domain", "engine", "origin", "user")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Line(NamedTuple):
    """A table's row and the row of its header, counted from 1, and the `places` for the added columns."""

    number: int
    header: int
    width: int
    places: list[int]
    sheet: str | None = None

    def __str__(self) -> str:
        return f"line {self.number}" if self.sheet is None else f"sheet {self.sheet!r}, row {self.number}"


def added_cells(mark: Mark) -> list[str]:
    prediction = mark.prediction
    return [
        str(prediction.hter),
        prediction.decision or "",
        mark.phrases(),
        prediction.suggested or "",
        mark.note(),
    ]


def own_cells(mark: Mark, names: tuple[str, ...]) -> list[str]:
    return [getattr(mark.segment, name, None) or "" for name in names]


def places_in(header: Sequence[str], left: int = 0) -> list[int]:
    """Those of an earlier scoring, and else the first free ones. `left` is the header's first column."""
    free = count(len(header))
    return [left + (header.index(name) if name in header else next(free)) for name in ADDED]


def as_text(cell: str) -> str:
    """For CSV, where a spreadsheet would run the cell as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _as_before(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell.startswith(_FORMULA_STARTS, 1) else cell


def returned(fields: Fields, comment: str, reading: Reading) -> Fields | Skipped:
    """An editor may have filled in a post-edit, or written over the MT."""
    if not (note := Notes(comment).on(_as_before(fields["source"]))):
        return fields
    fields = {name: _as_before(value) if isinstance(value, str) else value for name, value in fields.items()}
    target = fields.get("post_edit") or fields.get("mt", "")
    if note.still_locks(target):
        return Skipped(ACCEPTED, source=fields["source"])
    if reading.purpose != "score":
        if reading.assume_confirmed or target.split() != note.mt.split():
            fields["post_edit"] = target
        fields.update(mt=note.mt, metadata=note.metadata())
    return fields
