"""The ledger's rows on disk, in pages that never change. A restored page is fetched when it is needed."""

import os
import struct
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import msgspec

from liveqe.engine.stored.reading import read
from liveqe.engine.stored.rows import Row
from liveqe.errors import NoRoom

_SPAN = struct.Struct("<II")
_encode = msgspec.msgpack.Encoder().encode


class Absent(Exception):
    """Pages that are only in a checkpoint are needed. Nothing has changed: fill them, and call again."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages


@contextmanager
def needing_room() -> Iterator[None]:
    """For work on temporary files."""
    try:
        yield
    except OSError as error:
        raise NoRoom(
            f"cannot write a temporary file in {tempfile.tempdir or 'TMPDIR'} ({error.strerror}). "
            "Free some space there, or point TMPDIR at a larger disk"
        ) from error


class Spill:
    """A private temporary file, which goes with the last of its pages. Only checkpoints last."""

    def __init__(self) -> None:
        with needing_room():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> int:
        start, rest = self.size, memoryview(data)
        with needing_room():
            while rest:
                written = os.pwrite(self._file.fileno(), rest, self.size)
                self.size, rest = self.size + written, rest[written:]
        return start

    def read(self, start: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, start)


def paged(rows: Sequence[Row]) -> bytes:
    """The offset of each row and of the end, then the rows."""
    encoded = list(map(_encode, rows))
    offsets = accumulate(map(len, encoded), initial=4 * (len(rows) + 1))
    return b"".join([struct.pack(f"<{len(rows) + 1}I", *offsets), *encoded])


class Page:
    """The rows with the serial numbers from `first` to before `end`, written no later than `time`."""

    def __init__(self, first: int, end: int, time: float) -> None:
        self.first, self.end, self.time = first, end, time
        self._spill: Spill | None = None
        self._start = self._size = 0

    @property
    def absent(self) -> bool:
        return self._spill is None

    def fill(self, spill: Spill, data: bytes) -> None:
        self._start, self._size, self._spill = spill.append(data), len(data), spill

    def data(self) -> bytes:
        return self._read(0, self._size)

    def row(self, serial: int) -> Row:
        start, end = _SPAN.unpack(self._read(4 * (serial - self.first), _SPAN.size))
        return read("row", self._read(start, end - start))

    def _read(self, start: int, size: int) -> bytes:
        if self._spill is None:
            raise Absent([self])
        return self._spill.read(self._start + start, size)
