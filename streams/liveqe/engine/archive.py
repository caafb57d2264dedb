"""The file that `liveqe state export` writes: a line with the format, then one checksummed zstd frame of
length-prefixed MessagePack units.
"""

import os
import re
from collections.abc import Iterable, Iterator
from compression.zstd import CompressionParameter, ZstdError, ZstdFile
from typing import IO

import msgspec

from liveqe.engine.ledger import Row
from liveqe.errors import DamagedState, StateError

STATE_VERSION = 1  # of archives and checkpoints
_COMPRESSION: dict[int, int] = {
    CompressionParameter.compression_level: 1,
    CompressionParameter.checksum_flag: 1,
}
_TRAILER = b"\x50\x2a\x4d\x18\x04\0\0\0end\n"  # a frame that zstd skips; it shows that the checksum is there


class Erasures(msgspec.Struct, tag="erasures"):
    """When each editor was last erased. It comes before the shards and rows that it is about."""

    times: dict[bytes, float]


class Model(msgspec.Struct, tag="shard"):
    name: bytes
    parts: list[bytes]


class Rows(msgspec.Struct, tag="rows"):
    rows: list[Row]


class _End(msgspec.Struct, tag="end"):
    pass


Unit = Erasures | Model | Rows


def check_version(version: int, what: str) -> None:
    if version > STATE_VERSION:
        raise StateError(
            f"{what} has format {version} and this release reads up to {STATE_VERSION}: upgrade liveqe"
        )


class Writer:
    """The file is whole only after `close`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.write(b"liveqe state %d\n" % STATE_VERSION)
        self._stream = ZstdFile(file, "w", options=_COMPRESSION)

    def write(self, units: Iterable[Unit | _End]) -> None:
        for unit in units:
            raw = msgspec.msgpack.encode(unit)
            self._stream.write(len(raw).to_bytes(4))
            self._stream.write(raw)

    def close(self) -> None:
        self.write([_End()])
        self._stream.close()
        self._file.write(_TRAILER)


def read(file: IO[bytes]) -> Iterator[Unit]:
    """The checksum is known only at the end, so read all units before acting on any."""
    header = re.fullmatch(rb"liveqe state (\d+)\n", file.readline(32))
    if not header:
        raise StateError("this is not a file from `liveqe state export`")
    check_version(int(header[1]), "the file")
    start = file.tell()
    file.seek(-len(_TRAILER), os.SEEK_END)
    if file.read() != _TRAILER:
        raise DamagedState("the file is cut short")
    file.seek(start)
    stream = ZstdFile(file)
    try:
        while True:
            unit = msgspec.msgpack.decode(stream.read(int.from_bytes(stream.read(4))), type=Unit | _End)
            if isinstance(unit, _End):
                stream.read(1)  # to the frame's end, where its checksum is
                return
            yield unit
    except (ZstdError, EOFError, msgspec.DecodeError) as error:
        raise DamagedState(f"the file is damaged: {error}") from error
