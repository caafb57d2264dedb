"""Writes the C function by which Python calls a kernel, to unpack its arguments and pack its results."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype

from liveqe.compiled.arrays import array_at
from liveqe.compiled.functions import scratch, symbol
from liveqe.compiled.machine import FLAGS, type_symbol

POINTER, SIZE, INT, SHORT = cgutils.voidptr_t, cgutils.intp_t, cgutils.int32_t, ir.IntType(16)
NULL = POINTER(None)
# Where the fields lie in a Python object, in a numpy array and in its dtype.
TYPE, HEAD = object.__basicsize__ - 8, object.__basicsize__
DATA, DIMENSIONS, SHAPE, STRIDES, _, DTYPE, FLAG_BITS = range(HEAD, HEAD + 56, 8)
CHARACTERS = HEAD + 9  # for the type and for the order of its bytes


class Entry:
    """The function's `self` is what it calls in its place if the arguments are not like the `examples`."""

    def __init__(self, result: Any, examples: tuple[Any, ...], name: str) -> None:
        self._context = context = result.target_context
        self.module = context.create_module(name)
        function = ir.Function(self.module, ir.FunctionType(POINTER, [POINTER, POINTER, SIZE]), name)
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        self._python, self._other = context.get_python_api(builder), function.append_basic_block()
        (other, given, count), signature = function.args, result.signature
        with builder.goto_block(self._other):
            builder.ret(self._call("PyObject_Vectorcall", POINTER, other, given, count, NULL))

        self._require(count, SIZE(len(examples)))
        arguments = [
            self._unpack(self._field(given, 8 * n, POINTER), example, kind)
            for n, (example, kind) in enumerate(zip(examples, signature.args, strict=True))
        ]
        free = builder.load(scratch(builder))
        status, value = context.call_internal_no_propagate(builder, result.fndesc, signature, arguments)
        builder.store(free, scratch(builder))  # nothing else can use it before the results are copied
        with cgutils.if_unlikely(builder, status.is_error):
            pickled = (builder.extract_value(builder.load(status.excinfoptr), k) for k in range(2))
            layout = context.insert_const_string(self.module, "y#")
            data, size = next(pickled), builder.sext(next(pickled), SIZE)
            call = cgutils.get_or_insert_function(
                self.module,
                ir.FunctionType(POINTER, [POINTER, POINTER], var_arg=True),
                "PyObject_CallFunction",
            )
            builder.ret(builder.call(call, [symbol(builder, "liveqe.raise"), layout, data, size]))
        with builder.if_then(status.is_none):
            self._python.return_none()
        kind = signature.return_type
        builder.ret(self._pack(value, kind.type if isinstance(kind, types.Optional) else kind))

    def _unpack(self, given: Any, example: Any, kind: Any) -> Any:
        context, builder, python = self._context, self._builder, self._python
        self._require(self._field(given, TYPE, POINTER), symbol(builder, type_symbol(type(example))))
        if isinstance(example, tuple):
            self._require(self._field(given, HEAD, SIZE), SIZE(len(example)))
            items = (python.tuple_getitem(given, n) for n in range(len(example)))
            return context.make_tuple(
                builder, kind, list(map(self._unpack, items, example, kind, strict=True))
            )
        if isinstance(example, bytes):
            size = self._field(given, HEAD, SIZE)
            return array_at(context, builder, kind, python.bytes_as_string(given), [size])
        if isinstance(example, np.ndarray):
            characters = int(np.frombuffer(f"{example.dtype.char}{example.dtype.byteorder}".encode(), "h")[0])
            self._require(
                self._field(self._field(given, DTYPE, POINTER), CHARACTERS, SHORT), SHORT(characters)
            )
            self._require(self._field(given, DIMENSIONS, INT), INT(example.ndim))
            flags = builder.and_(self._field(given, FLAG_BITS, INT), INT(FLAGS))
            self._require(flags, INT(example.flags.num & FLAGS))
            shape, strides = (
                [self._field(start, 8 * k, SIZE) for k in range(example.ndim)]
                for start in (self._field(given, SHAPE, POINTER), self._field(given, STRIDES, POINTER))
            )
            return array_at(context, builder, kind, self._field(given, DATA, POINTER), shape, strides)
        if isinstance(kind, types.Float):
            return context.cast(builder, python.float_as_double(given), types.float64, kind)
        if isinstance(kind, types.Boolean):
            return cgutils.as_bool_bit(builder, python.object_istrue(given))
        if isinstance(kind, types.Integer):  # as in a kernel, what does not fit in 64 bits wraps around
            return context.cast(
                builder, self._call("PyLong_AsUnsignedLongLongMask", SIZE, given), types.int64, kind
            )
        raise TypeError(f"a kernel cannot take a {type(example).__name__}")

    def _pack(self, value: Any, kind: Any) -> Any:
        context, builder, python = self._context, self._builder, self._python
        if isinstance(kind, types.BaseTuple):
            items = list(map(self._pack, cgutils.unpack_tuple(builder, value, len(kind)), kind, strict=True))
            packed = self._made(python.tuple_new(len(items)))
            for n, item in enumerate(items):
                python.tuple_setitem(packed, n, item)
            return packed
        if isinstance(kind, types.Array) and kind.layout == "C":
            array, base = context.make_array(kind)(context, builder, value), symbol(builder, "numpy.ndarray")
            shape = builder.bitcast(array._get_ptr_by_name("shape"), POINTER)
            described = INT(kind.ndim), shape, INT(as_dtype(kind.dtype).num)
            packed = self._made(
                self._call("liveqe.new_array", POINTER, base, *described, NULL, NULL, INT(0), INT(0), NULL)
            )
            cgutils.raw_memcpy(
                builder, self._field(packed, DATA, POINTER), array.data, array.nitems, array.itemsize
            )
            return packed
        if isinstance(kind, types.Number | types.Boolean | types.NoneType):
            return self._made(python.from_native_value(kind, value, None))
        raise TypeError(f"a kernel cannot return {kind} to Python")

    def _require(self, found: Any, wanted: Any) -> None:
        with cgutils.if_unlikely(self._builder, self._builder.icmp_unsigned("!=", found, wanted)):
            self._builder.branch(self._other)

    def _made(self, packed: Any) -> Any:
        """Passes on Python's error if it had no memory for the object."""
        with cgutils.if_unlikely(self._builder, cgutils.is_null(self._builder, packed)):
            self._builder.ret(NULL)
        return packed

    def _field(self, start: Any, offset: int, kind: Any) -> Any:
        place = self._builder.gep(start, [SIZE(offset)])
        return self._builder.load(self._builder.bitcast(place, kind.as_pointer()), align=1)

    def _call(self, name: str, returns: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(returns, [each.type for each in arguments])
        return self._builder.call(cgutils.get_or_insert_function(self.module, shape, name), arguments)
