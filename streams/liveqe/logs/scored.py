"""Chooses how a scored job is written, by the ending of the output's name."""

import gzip
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched, groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec

from liveqe.errors import InvalidInput
from liveqe.logs.files import Format, files_in, suffix_of
from liveqe.logs.marks import Mark
from liveqe.logs.reading import Reading
lazy from liveqe.logs import delimited, spreadsheet
lazy from liveqe.logs.cat import new, units

Writer = Callable[[Iterator[Mark], IO[bytes]], None]
_XLIFF = (".xlf", ".xliff")
_JSON_LINES = (".jsonl", ".ndjson", "")
_OF_ANY_JOB = (".jsonl", ".xlsx", ".csv", ".tsv", *_XLIFF)


class Output:
    """A marked copy of the only input, if it has that format. Otherwise a new file with all the `inputs`."""

    def __init__(
        self, path: Path, inputs: Sequence[tuple[Path, Format]], reading: Reading, lock: bool
    ) -> None:
        self.path, self.locks = path, Counter[bool]()  # accepted segments, by whether they could be locked
        self._lock, suffix = lock, suffix_of(path)
        source, format = inputs[0] if len(inputs) == 1 else (Path(), None)
        own = suffix_of(source)
        self._copies = format in ("cat", "delimited", "spreadsheet") and (
            suffix == own or (suffix in _XLIFF and format == "cat" and own not in (".po", ".tmx"))
        )
        if self._copies:
            self._write: Writer = partial(_marker(format), source, reading)
        elif suffix in _JSON_LINES + _OF_ANY_JOB:
            self._write = _writer(suffix)
        else:
            endings = dict.fromkeys([own] * (format not in (None, "jsonl", "parallel")) + list(_OF_ANY_JOB))
            raise InvalidInput(
                f"--out cannot write this job to {path.name}: use {', '.join(endings)} or a folder"
            )
        if lock and self._write is _write_lines:
            raise InvalidInput(
                "--lock-accepted needs an --out that has locks, such as XLIFF: JSON Lines has none"
            )
        self._copies &= format == "cat"

    def write(self, marks: Iterator[Mark], out: IO[bytes]) -> None:
        marks = self._locking(marks) if self._lock else marks
        if self.path.suffix.lower() != ".gz":
            return self._write(marks, out)
        with TemporaryFile() as plain, gzip.GzipFile("", "wb", 3, out, mtime=0) as packed:
            self._write(marks, plain)
            plain.seek(0)
            shutil.copyfileobj(plain, packed)

    def _locking(self, marks: Iterator[Mark]) -> Iterator[Mark]:
        """A CAT file's target is locked only if it is the text that was scored."""
        for _, each in groupby(marks, lambda mark: mark.at.number if self._copies else object()):
            group = list(each)
            accepted = [mark for mark in group if mark.prediction.decision == "accept"]
            fit = [mark for mark in accepted if not self._copies or mark.at.target == mark.segment.mt]
            for mark in fit:
                mark.locked = not self._copies or mark.at.lock_covers in (1, len(fit))
            self.locks.update(mark.locked for mark in accepted)
            yield from group


def jobs_in(paths: Iterable[Path]) -> list[tuple[Path, Format]]:
    return [(path, format) for given in paths for path, format in files_in(given) if format]


def folder_outputs(folder: Path, paths: list[Path], reading: Reading, lock: bool) -> dict[Path, Output]:
    """For each job, a file of the same name and format. Jobs in a folder keep their place in it."""
    outputs, sources = {}, dict[Path, Path]()
    for given in paths:
        top = given if given.is_dir() and len(paths) == 1 else given.parent
        is_inside = given.resolve() in folder.resolve().parents
        for path, format in jobs_in([given]):
            if not (is_inside and path.resolve().is_relative_to(folder.resolve())):  # an earlier result
                result, marked = folder / path.relative_to(top), format not in ("jsonl", "parallel")
                if not marked and suffix_of(result) not in _JSON_LINES[:2]:
                    result = result.with_name(f"{result.name}.jsonl")
                if (other := sources.setdefault(result.resolve(), path)) != path:
                    raise InvalidInput(f"{other} and {path} would both be written to {result}")
                outputs[path] = Output(result, [(path, format)], reading, lock and marked)
    for path in outputs:
        if path.resolve() in sources:
            raise InvalidInput(f"{path} is an input, and would be overwritten")
    return outputs


def _marker(format: Format | None) -> Callable[[Path, Reading, Iterator[Mark], IO[bytes]], None]:
    if format == "cat":
        return units.mark_units
    return delimited.mark_delimited if format == "delimited" else spreadsheet.mark_spreadsheet


def _writer(suffix: str) -> Writer:
    if suffix in _JSON_LINES:
        return _write_lines
    if suffix in _XLIFF:
        return new.write_xliff
    if suffix == ".xlsx":
        return spreadsheet.write_spreadsheet
    return partial(delimited.write_delimited, separator="\t" if suffix == ".tsv" else ",")


def _write_lines(marks: Iterator[Mark], out: IO[bytes]) -> None:
    encode = msgspec.json.Encoder().encode_lines
    for batch in batched(marks, 200, strict=False):
        out.write(encode([mark.prediction for mark in batch]))
