"""Has numba turn kernels into LLVM's language, and lets them call each other.

numba would also optimise each function and make machine code of it, and do so again inside each caller. Here
that is left to `linking`.
"""

import inspect
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, codegen, compiler, typed_passes, untyped_passes
from numba.core.registry import cpu_target

from liveqe.compiled.arrays import NUMPY
from liveqe.compiled.lowering import Lowering
from liveqe.compiled.naming import name_of


class Unlinked(codegen.JITCodeLibrary):
    """A function as it was lowered, and the libraries of those that it calls."""

    symbol = ""  # the name of its machine code; it has none if it is inlined

    def add_ir_module(self, module: Any) -> None:
        self._final_module.link_in(binding.parse_assembly(str(module)))

    def finalize(self) -> None:
        pass


_NEEDLESS = (
    typed_passes.NopythonRewrites,  # fuses arithmetic on whole arrays, which is rare
    typed_passes.IRLegalization,  # ends each variable's life, for the reference counts
    # These are for what a kernel may not have.
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (Lowering if step is typed_passes.NativeLowering else step, text)
            for step, text in pipeline.passes
            if step not in _NEEDLESS
        ]
        pipeline.finalize()
        return [pipeline]


@cache
def lowered(function: Callable[..., Any], kinds: tuple[Any, ...], inline: bool) -> Any:
    """numba's result for arguments of these types."""
    flags, context = compiler.Flags(), cpu_target.target_context
    flags.nrt = flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model = "numpy"
    library = Unlinked(context.codegen(), function.__qualname__)
    body = FunctionType(function.__code__, function.__globals__ | {"np": NUMPY})
    result = compiler.compile_extra(
        cpu_target.typing_context, context, body, kinds, None, flags, {}, library, _Pipeline
    )
    own = library.get_function(result.fndesc.mangled_name)
    if inline:
        own.add_function_attribute("alwaysinline")
    else:
        described = repr([(kind, getattr(kind, "fields", None)) for kind in kinds])
        own.name = result.fndesc.mangled_name = library.symbol = name_of(function, described)
    return result


@cache
def intrinsic_type(definition: Callable[..., Any]) -> Any:
    made, typing = extending.intrinsic(definition), cpu_target.typing_context
    typing.refresh()
    return typing.resolve_value_type(made)


@cache
def kernel_type(function: Callable[..., Any], inline: bool) -> Any:
    """How numba calls it from another kernel. What it allocates and does not return is then given back."""

    def definition(typing: Any, *kinds: Any) -> Any:
        result = lowered(function, tuple(map(types.unliteral, kinds)), inline)
        signature = result.signature

        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            context.add_linking_libs([result.library])
            keeps = context.data_model_manager[signature.return_type].contains_nrt_meminfo()
            if inline or keeps or any(isinstance(kind, types.List) for kind in kinds):
                return context.call_internal(builder, result.fndesc, signature, arguments)
            free = builder.load(scratch(builder))
            value = context.call_internal(builder, result.fndesc, signature, arguments)
            builder.store(free, scratch(builder))
            return value

        return signature, emit

    own = inspect.signature(function)
    first = inspect.Parameter("_typing", inspect.Parameter.POSITIONAL_ONLY)
    definition.__signature__ = own.replace(parameters=[first, *own.parameters.values()])  # type: ignore[attr-defined]
    definition.__name__ = function.__name__
    return intrinsic_type(definition)


def symbol(builder: Any, name: str, kind: Any = cgutils.int8_t) -> Any:
    """The address that `machine` has given a name."""
    return builder.module.globals.get(name) or ir.GlobalVariable(builder.module, kind, name)


def scratch(builder: Any) -> Any:
    """Where the start of the free scratch memory is noted."""
    return symbol(builder, "liveqe.scratch", cgutils.intp_t)
