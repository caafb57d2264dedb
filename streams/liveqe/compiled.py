"""Compiles numeric kernels with numba and caches the machine code in the user's cache folder."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]

_PACKAGE = Path(__file__).parent
_REORDER = {"reassoc", "contract", "arcp", "nsz"}  # lets sums vectorise; NaN and infinity keep their meaning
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
    """Changes with the module and its imports: numba itself misses edits to what a kernel calls."""
    source = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py").read_bytes()
    imports = re.findall(rb"^from (liveqe\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256(source + "".join(_fingerprint(m.decode()) for m in imports).encode()).hexdigest()


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Where the cache cannot be written, each process compiles for itself."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = folder = str(Path(usual or _CACHE) / _fingerprint(function.__module__)[:16])
    with suppress(OSError):
        Path(folder).mkdir(parents=True, exist_ok=True)
    try:
        return numba.njit(
            function,
            cache=os.access(folder, os.W_OK),
            error_model="numpy",
            fastmath=_REORDER,
            no_cfunc_wrapper=True,
            **options,
        )
    finally:
        numba.config.CACHE_DIR = usual


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function on first use."""
    return _compile(function)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiles a function that allocates no array into its callers, free of reference counting."""
    return _compile(function, forceinline=True, _nrt=False)
