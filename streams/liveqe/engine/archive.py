"""The file that `liveqe state export` writes: a line with the format, then one checksummed zstd frame of
length-prefixed MessagePack lists of units. An empty list ends it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from compression.zstd import CompressionParameter, ZstdCompressor, ZstdError, ZstdFile
from typing import IO

import msgspec

from liveqe.engine.stored import reading
from liveqe.engine.stored.strict import VERSION
from liveqe.engine.stored.units import Model, Unit
from liveqe.errors import DamagedState, StateError

__all__ = ["Model", "Unit", "Writer", "read"]

_COMPRESSION: dict[int, int] = {
    CompressionParameter.compression_level: 1,
    CompressionParameter.checksum_flag: 1,
}
_TRAILER = b"\x50\x2a\x4d\x18\x04\0\0\0end\n"  # a frame that zstd skips; it shows that the checksum is there
_ROWS = b"\xa4type\xa4rows"  # near the start of a unit of rows, in every format


class Writer:
    """The file is whole only after `close`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.write(b"liveqe state %d\n" % VERSION)
        self._compressor = ZstdCompressor(options=_COMPRESSION)

    def write(self, units: Iterable[Unit]) -> None:
        for unit in units:
            self._put([unit])

    def close(self) -> None:
        self._put([])
        self._file.write(self._compressor.flush() + _TRAILER)

    def _put(self, units: list[Unit]) -> None:
        raw = msgspec.msgpack.encode(units)
        for piece in (len(raw).to_bytes(4), raw):
            self._file.write(self._compressor.compress(piece))


def read(file: IO[bytes], rows: bool = True) -> Iterator[Unit]:
    """The checksum is known only at the end, so read all units before acting on any.

    Without `rows`, the kept segments and post-edits are passed over.
    """
    header = re.fullmatch(rb"liveqe state (\d+)\n", file.readline(32))
    if not header:
        raise StateError("this is not a file from `liveqe state export`")
    version, start = int(header[1]), file.tell()
    reading.check_version(version, "the file")
    file.seek(-len(_TRAILER), os.SEEK_END)
    if file.read() != _TRAILER:
        raise DamagedState("the file is cut short")
    file.seek(start)
    stream = ZstdFile(file)
    try:
        while True:
            raw = stream.read(int.from_bytes(stream.read(4)))
            if rows or _ROWS not in raw[: len(_ROWS) + 2]:
                if not (units := reading.read("units", raw, version)):
                    stream.read(1)  # to the frame's end, where its checksum is
                    return
                yield from units
    except (ZstdError, EOFError) as error:
        raise DamagedState(f"the file is damaged: {error}") from error
