"""Typed state to bytes and back, as MessagePack. Decoding runs no code.

The result is a list of parts. The first is the state, in which an array is its type, its shape, and its
data or, if it is large, the number of the part that holds the data.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from liveqe.errors import DamagedState

Part = bytes | memoryview
LARGE = 2**18
_TYPES = {name: np.dtype(name) for name in ("<f4", "<f8", "<i4", "<i8")}


def encode(state: object) -> list[Part]:
    """The parts are copies, so the state may go on changing while they are written."""
    parts: list[Part] = [b""]

    def from_array(array: Any) -> Any:
        if isinstance(array, np.float64):
            return float(array)
        if array.nbytes < LARGE:
            return array.dtype.str, array.shape, array.tobytes()
        parts.append(array.flatten().view(np.uint8).data)
        return array.dtype.str, array.shape, len(parts) - 1

    parts[0] = msgspec.msgpack.encode(state, enc_hook=from_array)
    return parts


def decode[State](parts: Sequence[Part], kind: type[State]) -> State:
    def to_array(_: type, stored: Any) -> Any:
        name, shape, data = stored
        return (
            np.frombuffer(parts[data] if isinstance(data, int) else data, _TYPES[name]).reshape(shape).copy()
        )

    try:
        return msgspec.msgpack.decode(parts[0], type=kind, dec_hook=to_array)
    except (msgspec.DecodeError, LookupError) as error:
        raise DamagedState(f"stored state does not have its stated format: {error}") from error
