"""Instructions that LLVM does not choose by itself. Places count an array's items as if it were flat."""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
TILE_ROWS, TILE_VECTORS = 5, 2  # their sums and operands fill the processor's sixteen registers


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, arguments[0]).data, arguments[1:2]
    )


def _vector_at(builder: Any, address: Any) -> Any:
    return builder.bitcast(address, ir.VectorType(address.type.pointee, LANES).as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    blank, first = ir.VectorType(value.type, LANES)(None), ir.VectorType(cgutils.int32_t, LANES)(None)
    return builder.shuffle_vector(builder.insert_element(blank, value, cgutils.int32_t(0)), blank, first)


def _first(builder: Any, items: Any, wanted: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed("==", items, _spread(builder, wanted)), ir.IntType(LANES))
    return builder.zext(builder.cttz(bits, cgutils.false_bit), cgutils.intp_t)


@intrinsic
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Starts loading an item into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(cgutils.int32_t, (0, 3, 1)))

    return types.void(array, types.int64), emit


@intrinsic
def first_equal(typing: Any, array: Any, place: Any, wanted: Any) -> Any:
    """Which of the `LANES` 32-bit integers from a place on is the first to be `wanted`, or else `LANES`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = builder.load(_vector_at(builder, _address(context, builder, signature, arguments)), align=4)
        return _first(builder, items, arguments[2])

    return types.int64(array, types.int64, types.int32), emit


@intrinsic
def first_least(typing: Any, array: Any, place: Any) -> Any:
    """Which of the `LANES` 32-bit integers from a place on is the least."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        items = builder.load(_vector_at(builder, _address(context, builder, signature, arguments)), align=4)
        least = _call(builder, f"llvm.vector.reduce.smin.v{LANES}i32", cgutils.int32_t, items)
        return _first(builder, items, least)

    return types.int64(array, types.int64), emit


@intrinsic
def multiply_tile(typing: Any, left: Any, right: Any, out: Any, row: Any, column: Any) -> Any:
    """Writes a tile of the product of two matrices of 32-bit floats. Only `left` may have any strides.

    A tile that would pass an edge does its last row or vector again, so `out` needs `LANES` columns at least.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds, size, vector = signature.args, cgutils.intp_t, ir.VectorType(ir.FloatType(), LANES)
        arrays = [context.make_array(kinds[n])(context, builder, arguments[n]) for n in range(3)]

        def item(n: int, *place: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kinds[n], arrays[n], place)

        def within(axis: int, count: int, step: int) -> list[Any]:
            last = builder.sub(builder.extract_value(arrays[2].shape, axis), size(step))
            starts = (builder.add(arguments[3 + axis], size(n * step)) for n in range(count))
            return [_call(builder, "llvm.smin.i64", size, start, last) for start in starts]

        rows, columns = within(0, TILE_ROWS, 1), within(1, TILE_VECTORS, LANES)
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in product(rows, columns)]
        with cgutils.for_range(builder, builder.extract_value(arrays[0].shape, 1)) as loop:
            parts = [builder.load(_vector_at(builder, item(1, loop.index, j)), align=4) for j in columns]
            factors = [_spread(builder, builder.load(item(0, i, loop.index))) for i in rows]
            for total, pair in zip(sums, product(factors, parts), strict=True):
                builder.store(
                    _call(builder, f"llvm.fmuladd.v{LANES}f32", vector, *pair, builder.load(total)), total
                )
        for total, place in zip(sums, product(rows, columns), strict=True):
            builder.store(builder.load(total), _vector_at(builder, item(2, *place)), align=4)

    return types.void(left, right, out, types.int64, types.int64), emit
