"""Joins a kernel with all that it calls, optimises the whole, and makes machine code of it."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from llvmlite import binding
from numba import typeof, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from liveqe.compiled.entry import Entry
from liveqe.compiled.functions import Unlinked, lowered
from liveqe.compiled.machine import engine, target

_target = cache(target)


def compile_entry(function: Callable[..., Any], arguments: tuple[Any, ...], name: str) -> tuple[bytes, bool]:
    """An object file with the C function `name`, and whether it calls numba's own, as `np.dot` does."""
    with global_compiler_lock:
        result = lowered(function, tuple(map(_type_of, arguments)))
        module = binding.parse_assembly(str(Entry(result, arguments, name).module))
        module.link_in(binding.parse_assembly((files(__package__) / "runtime.ll").read_text("utf-8")))
        for library in _called(result.library, {}):
            shared = (
                library._final_module if isinstance(library, Unlinked) else library._get_module_for_linking()
            )
            module.link_in(shared, preserve=True)
        for each in (*module.functions, *module.global_variables):
            if not each.is_declaration and each.name != name:
                each.linkage = "internal"
        _optimise(module)
        if any(each.name.startswith("numba.dynamic") for each in module.global_variables):
            raise TypeError(f"{function.__name__} must take a large array as an argument, not as a global")
        return _target().emit_object(module), _needs_numba(module)


def install_helpers() -> None:
    with global_compiler_lock:
        rtsys.initialize(cpu_target.target_context)


def _optimise(module: Any) -> None:
    """Loops over a sentence's words are too short to repay unrolling, and small code stays in the cache."""
    _forbid_unrolling()
    options = binding.create_pipeline_tuning_options(2)
    options.loop_interleaving = False
    passes = binding.create_pass_builder(_target(), options)
    passes.getModulePassManager().run(module, passes)


@cache
def _forbid_unrolling() -> None:
    binding.set_option("liveqe", "-unroll-runtime=false")


def _needs_numba(module: Any) -> bool:
    """A name that the linker cannot find would crash the process, so it is an error here."""
    engine()
    wanted = [
        each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")
    ]
    if missing := [name for name in wanted if not binding.address_of_symbol(name)]:
        raise TypeError(f"a kernel cannot use what needs {missing[0]}")
    return any(name.startswith(("numba", "NRT_")) for name in wanted)


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if isinstance(value, np.ndarray):
        return typeof(value).copy(layout="C" if value.flags.c_contiguous else "A")
    if isinstance(value, bytes):
        return types.Array(types.uint8, 1, "C", readonly=True)
    return types.int64 if type(value) is int else typeof(value)


def _called(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """The library and those that it needs. One that numba has finished already holds its own."""
    if library not in found and library is not rtsys.library:
        found[library] = None
        for other in library._linking_libraries if isinstance(library, Unlinked) else ():
            _called(other, found)
    return found
