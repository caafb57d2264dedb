"""Names for machine code, which change with all that it depends on."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding

from liveqe.compiled.machine import PROCESSOR


def name_of(function: Any, kinds: str) -> str:
    """`kinds` describes the arguments."""
    key = f"{_toolchain()} {_fingerprint(function.__module__)} {function.__qualname__} {kinds}"
    label = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
    return f"{label}-{hashlib.sha256(key.encode()).hexdigest()[:24]}"


@cache
def _toolchain() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.[pl][yl]"))]
    versions = sys.version, np.__version__, llvmlite.__version__, binding.get_process_triple(), PROCESSOR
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
