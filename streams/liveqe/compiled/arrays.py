"""What kernels get for `np`. numba would compile `np.empty` and `np.zeros` anew for each type and rank."""

from types import ModuleType
from typing import Any

import numpy as np
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.npydecl import parse_dtype

SIZE = cgutils.intp_t


def array_at(
    context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], strides: list[Any] | None = None
) -> Any:
    """`strides` count only if the array may have gaps. Otherwise the compiler should know the last one."""
    array, size = context.make_array(kind)(context, builder), _item_size(context, kind)
    if kind.layout == "C":
        strides = [size]
        for length in shape[:0:-1]:
            strides.insert(0, builder.mul(strides[0], length))
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _item_size(context: Any, kind: Any) -> Any:
    return SIZE(context.get_abi_sizeof(context.get_data_type(kind.dtype)))


def _new(shape: Any, dtype: Any, zeroed: bool) -> Any:
    is_tuple = isinstance(shape, types.BaseTuple)
    rank = len(shape) if is_tuple else 1
    kind = types.Array(parse_dtype(dtype) if dtype else types.float64, rank, "C")

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lengths = cgutils.unpack_tuple(builder, arguments[0]) if is_tuple else [arguments[0]]
        size, signs = _item_size(context, kind), SIZE(0)
        for length in lengths:
            size, signs = builder.mul(size, length), builder.or_(signs, length)
        with cgutils.if_unlikely(builder, cgutils.is_neg_int(builder, signs)):
            context.call_conv.return_user_exc(builder, ValueError, ("negative dimensions are not allowed",))
        data = context.nrt.meminfo_data(builder, context.nrt.meminfo_alloc_aligned(builder, size, 32))
        if zeroed:
            cgutils.memset(builder, data, size, 0)
        return array_at(context, builder, kind, data, lengths)

    return kind(types.UniTuple(types.intp, rank) if is_tuple else types.intp, dtype or types.none), emit


@extending.intrinsic
def empty(typing: Any, shape: Any, dtype: Any = None) -> Any:
    return _new(shape, dtype, False)


@extending.intrinsic
def zeros(typing: Any, shape: Any, dtype: Any = None) -> Any:
    return _new(shape, dtype, True)


NUMPY = ModuleType(np.__name__)
vars(NUMPY).update(vars(np), empty=empty, zeros=zeros)
