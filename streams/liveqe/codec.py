"""Typed state to bytes and back, as MessagePack. Decoding runs no code.

The result is a list of parts. The first is the state, in which an array is its type, its shape, and its
data or, if it is large, the number of the part that holds the data.
"""

import mmap
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from liveqe.errors import DamagedState

Part = bytes | memoryview
LARGE = 2**18
NUMERIC = "biuf"  # the kinds of array that are written and read: booleans, integers and floats


class Room:
    """Memory for the copies of large arrays, which another thread can get ready.

    The system takes several times as long to hand out fresh memory as a copy takes to fill it.
    """

    def __init__(self, expected_bytes: int = 0) -> None:
        self._free = np.empty(2 * expected_bytes, np.uint8)  # what is never touched costs nothing
        self._free[: expected_bytes : mmap.PAGESIZE] = 0

    def copy(self, array: NDArray[Any]) -> memoryview:
        size = array.nbytes
        if size > len(self._free):
            return array.flatten().view(np.uint8).data
        taken, self._free = self._free[:size], self._free[size:]
        taken.view(array.dtype).reshape(array.shape)[...] = array
        return taken.data


def encode(state: object, room: Room | None = None) -> list[Part]:
    """The parts are copies, so the state may go on changing while they are written."""
    parts: list[Part] = [b""]
    copy = (room or Room()).copy

    def from_array(array: Any) -> Any:
        if not isinstance(array, np.ndarray | np.generic) or array.dtype.kind not in NUMERIC:
            raise TypeError(f"a {type(array).__name__} like this cannot be stored")
        if isinstance(array, np.generic):
            return array.item()
        if array.nbytes < LARGE:
            return array.dtype.str, array.shape, array.tobytes()
        parts.append(copy(array))
        return array.dtype.str, array.shape, len(parts) - 1

    parts[0] = msgspec.msgpack.encode(state, enc_hook=from_array)
    return parts


def decode[State](parts: Sequence[Part], kind: type[State]) -> State:
    """A field that is unknown or missing is an error, even one that has a default."""
    spelled: dict[int, Any] = {}

    def to_array(_: type, stored: Any) -> Any:
        name, shape, data = stored
        if np.dtype(name).kind not in NUMERIC:
            raise ValueError(f"{name} is not a type of number")
        array = np.frombuffer(parts[data] if isinstance(data, int) else data, name).reshape(shape).copy()
        spelled[id(array)] = stored
        return array

    try:
        state = msgspec.msgpack.decode(parts[0], type=kind, dec_hook=to_array)
        again = msgspec.msgpack.encode(state, enc_hook=lambda array: spelled[id(array)])
        if again != parts[0]:
            _compare(msgspec.msgpack.decode(parts[0]), msgspec.msgpack.decode(again), "$")
    except (msgspec.DecodeError, LookupError) as error:
        raise DamagedState(f"stored state does not have its stated format: {error}") from error
    return state


def _compare(stored: Any, read: Any, path: str) -> None:
    """Raises at the first field that only one of the two has."""
    if stored == read:
        return
    if isinstance(stored, list) and isinstance(read, list):
        stored, read = dict(enumerate(stored)), dict(enumerate(read))
    if isinstance(stored, dict) and isinstance(read, dict):
        for name in stored | read:
            if name not in stored or name not in read:
                raise LookupError(f"`{path}.{name}` is {'unknown' if name in stored else 'missing'}")
            _compare(stored[name], read[name], f"{path}.{name}")
