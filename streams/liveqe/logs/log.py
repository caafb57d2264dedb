"""Reads files of any format as checked events, and counts what it skips."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from liveqe.engine.intake import checked
from liveqe.errors import InvalidInput
from liveqe.events import Segment
from liveqe.logs.delimited import read_delimited
from liveqe.logs.files import Format, files_in
from liveqe.logs.jsonl import read_jsonl
from liveqe.logs.parallel import read_parallel
from liveqe.logs.reading import Fields, Found, Place, Reading, Row, Skipped, bad
from liveqe.text.languages import pair_fields
from liveqe.text.tokens import MAX_TOKENS, tokenize
lazy from liveqe.logs.cat.before import Before
lazy from liveqe.logs.cat.rows import read_cat
lazy from liveqe.logs.cat.units import read_units
lazy from liveqe.logs.spreadsheet import read_spreadsheet

UNKNOWN_USER = "unknown"
MAX_REPORTED = 50  # bad rows; the rest are only counted
_TEXTS = ("source", "mt", "post_edit", "pseudo_reference")

log = logging.getLogger(__name__)


class Tally(msgspec.Struct):
    """`read` counts the rows that were used, and `noted` some of those."""

    read: int = 0
    skipped: dict[str, int] = msgspec.field(default_factory=Counter)
    noted: dict[str, int] = msgspec.field(default_factory=Counter)
    other_files: int = 0

    def __str__(self) -> str:
        lines = [f"Read {self.read:,} rows and skipped {sum(self.skipped.values()):,}."]
        lines += [f"  {count:,} skipped: {reason}" for reason, count in self.skipped.items()]
        lines += [f"  {count:,} {note}" for note, count in self.noted.items()]
        return "\n".join(
            lines + [f"  {self.other_files:,} files of other formats left out"] * bool(self.other_files)
        )


class Log[Kind: (Row, Segment)]:
    """Yields each usable row with its place, as a `Row`, or as a `Segment` whose post-edit is not read."""

    def __init__(self, paths: Iterable[str | Path], kind: type[Kind], reading: Reading | None = None) -> None:
        self.tally, self._paths, self._reading = Tally(), list(map(Path, paths)), reading or Reading()
        self._kind: type[Kind] = kind
        given = {name: getattr(self._reading, name) for name in ("user", "domain", "tenant")}
        self._defaults = {name: value for name, value in given.items() if value}
        self._defaults |= pair_fields(self._reading.pair) if self._reading.pair else {}

    def __iter__(self) -> Iterator[tuple[Place, Kind]]:
        self.tally = tally = Tally()
        before, number = self._before(), 0
        for path, format in (file for given in self._paths for file in files_in(given)):
            tally.other_files += format is None
            for line, fields in self._found(path, format, before) if format else ():
                number += 1
                event = fields if isinstance(fields, Skipped) else self._event(fields, number)
                if isinstance(event, Skipped):
                    self.skip(Place(path, line), event)
                else:
                    tally.read += 1
                    yield Place(path, line), event
        if self._paths and not tally.read:
            raise InvalidInput(f"{self._paths[0]} has no rows that can be used. {tally}")

    def skip(self, place: Place, why: Skipped) -> None:
        self.tally.skipped[why.reason] += 1
        if why.cause and self.tally.skipped[why.reason] <= MAX_REPORTED:
            log.warning("%s: %s", place, why.cause)

    def _before(self) -> Before | None:
        if not self._reading.before:
            return None

        paths = [path for path, format in files_in(self._reading.before) if format == "cat"]
        if not paths:
            raise InvalidInput(f"--before takes XLIFF or TMX, and {self._reading.before} has none")
        return Before(unit for path in paths for unit in read_units(path))

    def _found(self, path: Path, format: Format, before: Before | None) -> Found:
        """The libraries of a format load only when it is read."""
        if format == "cat":
            return read_cat(path, self._reading, before, self._kind is Segment)
        if format == "spreadsheet":
            return read_spreadsheet(path, self._reading)
        return {"jsonl": read_jsonl, "delimited": read_delimited, "parallel": read_parallel}[format](
            path, self._reading
        )

    def _event(self, fields: Fields, number: int) -> Kind | Skipped:
        try:
            self._complete(fields, number)
            event = checked(msgspec.convert(fields, self._kind, strict=False))
            for name in _TEXTS:
                text = getattr(event, name, None) or ""
                if len(text) > MAX_TOKENS:  # a shorter one is within limits
                    tokenize(text, self._reading.tokenized)
        except (InvalidInput, msgspec.ValidationError) as error:
            return bad(error)
        if event.origin == "tm":
            self.tally.noted["with a memory match as their suggestion, used like MT but counted apart"] += 1
        if isinstance(event, Row) and not event.reviewed and not event.gold_tags:
            self.tally.noted["not confirmed by an editor, and not learned"] += 1
        return event

    def _complete(self, fields: Fields, number: int) -> None:
        if fields.get("source") is None or fields.get("mt") is None:
            raise InvalidInput("a row needs `source` and `mt` (--column can name them)")
        if "source_lang" not in fields and isinstance(fields.get("pair"), str):
            fields |= pair_fields(fields["pair"])
        for name, value in self._defaults.items():
            fields[name] = fields.get(name) or value
        if not fields.get("source_lang") or not fields.get("target_lang"):
            raise InvalidInput("the row has no languages (--pair can give them)")
        if fields.get("segment_id") in (None, ""):
            fields["segment_id"] = str(number)
        if self._reading.memory_as_mt and fields.get("origin") == "tm":
            fields["origin"] = "mt"
        if self._kind is Row:
            fields["user"] = fields.get("user") or UNKNOWN_USER
            if fields.get("post_edit") is None:
                fields.update(post_edit="", reviewed=False)
