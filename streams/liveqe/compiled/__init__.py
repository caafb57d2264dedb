"""Compiles numeric kernels with numba and caches the machine code in the user's cache folder."""

import hashlib
import logging
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "liveqe"


class _Notice(event.Listener):
    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("liveqe."):
            self.said = True
            logging.getLogger("liveqe").warning("Compiling for this machine, once. It can take a minute.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())


@cache
def _fingerprint(module: str) -> str:
    """Changes with the module and what it imports functions or constants from, as numba misses such edits."""
    source = Path(sys.modules[module].__file__ or "").read_text("utf-8")
    imports = re.findall(r"(?m)^from (liveqe\.[\w.]+) import (\([^)]*|.*)", source)
    used = [name for name, taken in imports if re.search(r"\b([a-z]\w*|[A-Z_]+)\b", taken)]
    return hashlib.sha256("".join([source, *map(_fingerprint, used)]).encode()).hexdigest()


# There is no `fastmath`: with it, a loop's vector and scalar forms round differently, and which of them runs
# depends on where the arrays happen to lie in memory.
_compile: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function on first use. Where the cache cannot be written, each process does so itself."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder = str(Path(usual or _CACHE) / _fingerprint(function.__module__)[:16])
    with suppress(OSError):
        Path(folder).mkdir(parents=True, exist_ok=True)
    try:
        return _compile(function, cache=os.access(folder, os.W_OK))
    finally:
        numba.config.CACHE_DIR = usual


def nested[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that only other kernels call, which spares compiling a way in from Python."""
    return _compile(function, no_cpython_wrapper=True)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A `nested` function that makes and returns no array: it is inlined, free of reference counting."""
    return _compile(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)
