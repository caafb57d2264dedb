"""Finds a kernel's machine code in the user's cache folder, or has it compiled, and makes it callable.

numba takes seconds to import and to set up, so a run that finds all its kernels does without it.
"""

import ctypes
import hashlib
import logging
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding

from liveqe.compiled.machine import FLAGS, PROCESSOR, engine, type_symbol
lazy from liveqe.compiled.linking import compile_entry, install_helpers

_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "liveqe"
_DIGEST_BYTES = 32
_FASTCALL = 0x80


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


def machine_code(function: Any, arguments: tuple[Any, ...], other: Callable[..., Any]) -> Callable[..., Any]:
    """The function for arguments of these types. It calls `other` with any that differ."""
    key = f"{_toolchain()} {_fingerprint(function.__module__)} {function.__qualname__} {_kind(arguments)}"
    label = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
    name = f"{label}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    if name not in _methods:
        code, needs_numba = _read(_FOLDER / name) or _compile(function, arguments, name)
        if needs_numba:
            install_helpers()
        engine().add_object_file(binding.ObjectFileRef.from_data(code))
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


def _read(path: Path) -> tuple[bytes, bool] | None:
    """A file that is missing or damaged is compiled again."""
    with suppress(OSError):
        data = path.read_bytes()
        if hashlib.sha256(data[_DIGEST_BYTES:]).digest() == data[:_DIGEST_BYTES]:
            return data[_DIGEST_BYTES + 1 :], bool(data[_DIGEST_BYTES])
    return None


def _compile(function: Any, arguments: tuple[Any, ...], name: str) -> tuple[bytes, bool]:
    """Where the cache cannot be written, each process compiles for itself."""
    _give_notice()
    code, needs_numba = compile_entry(function, arguments, name)
    data, draft = bytes([needs_numba]) + code, _FOLDER / f"{name}.{os.getpid()}"
    with suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(data).digest() + data)
        draft.replace(_FOLDER / name)
    return code, needs_numba


@cache
def _give_notice() -> None:
    logging.getLogger("liveqe").warning("Compiling for this machine, once. It can take half a minute.")


@cache
def _toolchain() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.[pl][yl]"))]
    versions = sys.version, np.__version__, llvmlite.__version__, PROCESSOR
    return hashlib.sha256(b"".join([*sources, repr(versions).encode()])).hexdigest()


@cache
def _fingerprint(module: str) -> str:
    """Changes with the module, and with those that it imports functions or constants from."""
    source = Path(sys.modules[module].__file__ or "").read_text("utf-8")
    imports = re.findall(r"\nfrom (liveqe\.[\w.]+) import (\([^)]*|.*)", source)
    used = [
        name for name, taken in imports if name in sys.modules and re.search(r"\b([a-z]\w*|[A-Z_]+)\b", taken)
    ]
    return hashlib.sha256("".join([source, *map(_fingerprint, used)]).encode()).hexdigest()
