"""Finds a kernel's machine code in the user's cache folder, or has it compiled, and makes it callable.

numba takes seconds to import and to set up, so a run that finds all its kernels does without it.
"""

import ctypes
import logging
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from llvmlite import binding

from liveqe.compiled.machine import FLAGS, Code, engine, type_symbol
from liveqe.compiled.naming import name_of
lazy from liveqe.compiled.linking import compile_entry, install_helpers

_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "liveqe"
_FASTCALL = 0x80
# numba makes and discards errors by the thousand as it tries signatures, and would colour each message.
os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")


class _Method(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_Method), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))
_methods: dict[str, _Method] = {}  # Python keeps only a pointer to each
_loaded: set[str] = set()


def machine_code(function: Any, arguments: tuple[Any, ...], other: Callable[..., Any]) -> Callable[..., Any]:
    """The function for arguments of these types. It calls `other` with any that differ."""
    if (name := name_of(function, _kind(arguments))) not in _methods:
        for code in _read(_FOLDER / name) or _compile(function, arguments, name):
            if code.needs_numba:
                install_helpers()
            if code.name not in _loaded:
                engine().add_object_file(binding.ObjectFileRef.from_data(code.data))
                _loaded.add(code.name)
        engine().finalize_object()
        _methods[name] = _Method(function.__name__.encode(), engine().get_function_address(name), _FASTCALL)
    return _new_function(_methods[name], other, None)


def _kind(value: Any) -> str:
    """All that the machine code checks about an argument."""
    symbol = type_symbol(type(value))
    if isinstance(value, tuple):
        return f"{symbol}{getattr(value, '_fields', '')}({' '.join(map(_kind, value))})"
    if isinstance(value, np.ndarray):
        return f"{symbol}[{value.dtype.char}{value.dtype.byteorder} {value.ndim} {value.flags.num & FLAGS}]"
    return symbol


def _read(path: Path) -> list[Code] | None:
    """A file that is missing or damaged is compiled again."""
    with suppress(OSError):
        data = path.read_bytes()
        if zlib.crc32(data[4:]).to_bytes(4) == data[:4] and data[4:]:
            return msgspec.msgpack.decode(data[4:], type=list[Code])
    return None


def _compile(function: Any, arguments: tuple[Any, ...], name: str) -> list[Code]:
    """Where the cache cannot be written, each process compiles for itself."""
    _give_notice()
    codes = compile_entry(function, arguments, name)
    data, draft = msgspec.msgpack.encode(codes), _FOLDER / f"{name}.{os.getpid()}"
    with suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(zlib.crc32(data).to_bytes(4) + data)
        draft.replace(_FOLDER / name)
    return codes


@cache
def _give_notice() -> None:
    logging.getLogger("liveqe").warning("Compiling for this machine, once. It can take half a minute.")
