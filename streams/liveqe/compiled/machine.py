"""The processor that kernels are compiled for, and what their machine code finds by name in this process."""

import ctypes
import os
import pickle
import sys
from functools import cache
from typing import Any, NamedTuple, NoReturn

import numpy as np
from llvmlite import binding

from liveqe.errors import LiveqeError

_NAMED = os.environ.get("NUMBA_CPU_NAME")
PROCESSOR = (
    (_NAMED, "") if _NAMED else (binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten())
)

CONTIGUOUS, ALIGNED, WRITEABLE = 0x1, 0x100, 0x400  # numpy's flags
FLAGS = CONTIGUOUS | ALIGNED | WRITEABLE
SCRATCH_BYTES = 2**29  # only what a kernel touches takes memory
_NEW_ARRAY = 93  # the place of PyArray_New in numpy's table of C functions

_scratch = np.empty(SCRATCH_BYTES, np.uint8)
BOUNDS = np.array([_scratch.ctypes.data, _scratch.ctypes.data + SCRATCH_BYTES])  # of its free part


class Code(NamedTuple):
    """An object file with the function `name`, and whether it calls numba's own, as `np.dot` does."""

    name: str
    data: bytes
    needs_numba: bool


def target() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    kind, (cpu, features) = binding.Target.from_triple(binding.get_process_triple()), PROCESSOR
    relocation = "static" if kind.name.startswith("x86") else "default"
    return kind.create_target_machine(cpu, features, 3, relocation, "jitdefault", jit=True)


@cache
def engine() -> Any:
    """What links machine code into the process. Kernels take turns at the scratch memory by the GIL."""
    if not sys._is_gil_enabled():
        raise LiveqeError("liveqe needs the GIL: set PYTHON_GIL=1")
    pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_char_p)
    table = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(np._core._multiarray_umath._ARRAY_API, None)  # type: ignore[attr-defined]
    binding.add_symbol("liveqe.new_array", table[_NEW_ARRAY])
    binding.add_symbol("liveqe.scratch", BOUNDS.ctypes.data)
    binding.add_symbol("liveqe.raise", id(_raise))
    type_symbol(np.ndarray)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), target())


def type_symbol(kind: type) -> str:
    name = f"{kind.__module__}.{kind.__qualname__}"
    binding.add_symbol(name, id(kind))
    return name


def _raise(pickled: bytes) -> NoReturn:
    """numba keeps a kernel's exceptions pickled in its code."""
    kind, arguments, _ = pickle.loads(pickled)
    raise kind(*arguments or ())
