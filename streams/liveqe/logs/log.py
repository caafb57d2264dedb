"""Reads files of any format as checked events, and counts what it skips."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from liveqe.engine.intake import checked
from liveqe.engine.names import digest
from liveqe.errors import InvalidInput
from liveqe.events import MAX_NAME_CHARACTERS, Segment
from liveqe.logs.delimited import read_delimited
from liveqe.logs.files import Format, check_kind, files_in
from liveqe.logs.jsonl import read_jsonl
from liveqe.logs.marks import ACCEPTED, NAME
from liveqe.logs.parallel import read_parallel
from liveqe.logs.reading import Fields, Found, Pair, Place, Purpose, Reading, Row, Skipped, bad
from liveqe.text.languages import language, pair_fields
from liveqe.text.tokens import MAX_TOKENS, tokenize
lazy from liveqe.logs.cat.before import Before
lazy from liveqe.logs.cat.rows import read_cat
lazy from liveqe.logs.cat.units import read_units
lazy from liveqe.logs.spreadsheet import read_spreadsheet

UNKNOWN_USER = "unknown"
MAX_REPORTED = 50  # bad rows; the rest are only counted
_TEXTS = ("source", "mt", "post_edit", "pseudo_reference", "target")
_PURPOSES: dict[type, Purpose] = {Segment: "score", Pair: "memory"}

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


class Log[Kind: (Row, Segment, Pair)]:
    """Yields each usable row with its place: a `Row`, a `Segment` whose post-edit is not read, or a `Pair`.

    `on_locked` is told the source of each unit that is skipped because it is locked.
    """

    def __init__(
        self,
        paths: Iterable[str | Path],
        kind: type[Kind],
        reading: Reading | None = None,
        on_locked: Callable[[Place, str], None] | None = None,
    ) -> None:
        reading = reading or Reading()
        self.reading = replace(reading, purpose=_PURPOSES.get(kind, reading.purpose))
        self.tally, self._paths, self._on_locked = Tally(), list(map(Path, paths)), on_locked
        self._kind: type[Kind] = kind
        given = {name: getattr(reading, name) for name in ("user", "domain", "tenant", "engine")}
        self._defaults = {name: value for name, value in given.items() if value}
        self._defaults |= pair_fields(reading.pair) if reading.pair else {}

    def __iter__(self) -> Iterator[tuple[Place, Kind]]:
        for _, rows in self.files():
            yield from rows

    def files(self) -> Iterator[tuple[Path, Iterator[tuple[Place, Kind]]]]:
        """Each file with its rows, which must be read before the next file's."""
        self.tally = tally = Tally()
        before, numbers = self._before(), count(1)
        for path, format in (file for given in self._paths for file in files_in(given)):
            tally.other_files += format is None
            if format:
                yield path, self._rows(path, self._found(path, format, before), numbers)
        if self._paths and not tally.read and not (self._kind is Segment and ACCEPTED in tally.skipped):
            raise InvalidInput(f"{self._paths[0]} has no rows that can be used. {tally}")

    def skip(self, place: Place, why: Skipped) -> None:
        self.tally.skipped[why.reason] += 1
        if why.cause and self.tally.skipped[why.reason] <= MAX_REPORTED:
            log.warning("%s: %s", place, why.cause)
        if why.source and self._on_locked:
            self._on_locked(place, why.source)

    def _rows(self, path: Path, found: Found, numbers: Iterator[int]) -> Iterator[tuple[Place, Kind]]:
        for (at, fields), number in zip(found, numbers, strict=False):
            event = fields if isinstance(fields, Skipped) else self._event(fields, number)
            if isinstance(event, Skipped):
                self.skip(Place(path, at), event)
            else:
                self.tally.read += 1
                yield Place(path, at), event

    def _before(self) -> Before | None:
        if not self.reading.before or self._kind is Pair:
            return None

        paths = [path for path, format in files_in(self.reading.before) if format == "cat"]
        if not paths:
            raise InvalidInput(f"--before takes XLIFF, PO or TMX, and {self.reading.before} has none")
        return Before(unit for path in paths for unit in read_units(path, self.reading))

    def _found(self, path: Path, format: Format, before: Before | None) -> Found:
        """The libraries of a format load only when it is read."""
        check_kind(path, format)
        if format == "cat":
            return read_cat(path, self.reading, before)
        if format == "spreadsheet":
            return read_spreadsheet(path, self.reading)
        return {"jsonl": read_jsonl, "delimited": read_delimited, "parallel": read_parallel}[format](
            path, self.reading
        )

    def _event(self, fields: Fields, number: int) -> Kind | Skipped:
        if self._kind is Pair:
            if fields.get("reviewed") is False or not str(fields.get("post_edit") or "").strip():
                return Skipped("no confirmed translation")
            fields["target"] = fields["mt"] = fields["post_edit"]
        try:
            self._complete(fields, number)
            event = msgspec.convert(fields, self._kind, strict=False)
            if isinstance(event, Pair):
                language(event.source_lang), language(event.target_lang)
            else:
                checked(event)
            for name in _TEXTS:
                if (
                    len(text := getattr(event, name, None) or "") > MAX_TOKENS
                ):  # a shorter one is within limits
                    tokenize(text, self.reading.tokenized)
        except (InvalidInput, msgspec.ValidationError) as error:
            return bad(error)
        if fields.get("origin") == "tm":
            self.tally.noted["with a memory match as their suggestion, used like MT but counted apart"] += 1
        if isinstance(event, Row):
            if not event.reviewed and not event.gold_tags:
                self.tally.noted["not confirmed by an editor, and not learned"] += 1
            if isinstance(event.metadata, dict) and NAME in event.metadata:
                self.tally.noted["joined to the prediction that liveqe had written into them"] += 1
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
        for name in ("segment_id", "document", "engine"):
            if isinstance(value := fields.get(name), str) and len(value) > MAX_NAME_CHARACTERS:
                fields[name] = (
                    f"{value[:200]}…{digest(8, value).hex()}"  # some tools use the source as the id
                )
        if self.reading.memory_as_mt and fields.get("origin") == "tm":
            fields["origin"] = "mt"
        if self._kind is Row:
            fields["user"] = fields.get("user") or UNKNOWN_USER
            if fields.get("post_edit") is None:
                fields.update(post_edit="", reviewed=False)
