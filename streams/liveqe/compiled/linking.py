"""Makes machine code of a kernel and of those that it calls, each optimised once."""

from collections.abc import Callable, Iterable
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
from liveqe.compiled.machine import Code, engine, target

_RUNTIME = (files(__package__) / "runtime.ll").read_text("utf-8")


def compile_entry(function: Callable[..., Any], arguments: tuple[Any, ...], name: str) -> list[Code]:
    """The code of each kernel that the C function `name` needs, and then its own."""
    with global_compiler_lock:
        result = lowered(function, tuple(map(_type_of, arguments)), False)
        entry = binding.parse_assembly(str(Entry(result, arguments, name).module))
        needed = _with_callees(result.library)
        _tidy(entry)
        return [*needed, _code(entry, name, needed)]


def install_helpers() -> None:
    with global_compiler_lock:
        rtsys.initialize(cpu_target.target_context)


@cache
def _with_callees(kernel: Unlinked) -> tuple[Code, ...]:
    inlined, called = [kernel], list[Unlinked]()
    for library in inlined:
        for other in library._linking_libraries if isinstance(library, Unlinked) else ():
            if other is not rtsys.library and other not in inlined:
                (called if getattr(other, "symbol", None) else inlined).append(other)
    needed = dict.fromkeys(code for other in called for code in _with_callees(other))
    module = binding.parse_assembly(_RUNTIME)
    for library in inlined:
        own = library._final_module if isinstance(library, Unlinked) else library._get_module_for_linking()
        module.link_in(own, preserve=True)
    _optimise(module, kernel.symbol)
    return *needed, _code(module, kernel.symbol, needed)


def _tidy(entry: Any) -> None:
    """It only has to keep its variables in registers."""
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.run(entry, binding.create_pass_builder(_target(), binding.create_pipeline_tuning_options(1)))


def _optimise(module: Any, name: str) -> None:
    """Loops over a sentence's words are too short to repay unrolling, and small code stays in the cache."""
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != name:
            each.linkage = "internal"
    options = binding.create_pipeline_tuning_options(2)
    options.loop_interleaving = False
    passes = binding.create_pass_builder(_target(), options)
    passes.getModulePassManager().run(module, passes)


@cache
def _target() -> Any:
    binding.set_option("liveqe", "-unroll-runtime=false")
    return target()


def _code(module: Any, name: str, needed: Iterable[Code]) -> Code:
    """What the linker could not find would crash the process, so it is an error here."""
    engine()
    if any(each.name.startswith("numba.dynamic") for each in module.global_variables):
        raise TypeError(f"{name} must take a large array as an argument, not as a global")
    wanted = {
        each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")
    }
    if missing := [
        each for each in wanted - {code.name for code in needed} if not binding.address_of_symbol(each)
    ]:
        raise TypeError(f"{name} cannot use what needs {missing[0]}")
    return Code(
        name, _target().emit_object(module), any(each.startswith(("numba", "NRT_")) for each in wanted)
    )


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if isinstance(value, np.ndarray):
        return typeof(value).copy(layout="C" if value.flags.c_contiguous else "A")
    if isinstance(value, bytes):
        return types.Array(types.uint8, 1, "C", readonly=True)
    return types.int64 if type(value) is int else typeof(value)
