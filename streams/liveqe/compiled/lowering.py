"""How numba writes a kernel in LLVM's language. The time to compile goes with the length of that text."""

from typing import Any

from numba import types
from numba.core import cgutils, compiler_machinery, lowering, typed_passes


class _Lower(lowering.Lower):
    """Scratch memory needs no reference counts, and one item of an array needs no view."""

    def incref(self, kind: Any, value: Any) -> None:
        pass

    def decref(self, kind: Any, value: Any) -> None:
        pass

    def lower_block(self, block: Any) -> None:
        """Without numba's costly guard around each instruction, which adds its place to an error."""
        self.pre_block(block)
        for instruction in block.body:
            self.loc = instruction.loc
            self.lower_inst(instruction)
        self.post_block(block)

    def lower_getitem(self, wanted: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(wanted, expression, array, index, signature)
        kind = self.typeof(array.name).dtype
        return self.context.cast(
            self.builder, self.context.unpack_value(self.builder, kind, address), kind, wanted
        )

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name).dtype
        item = self.context.cast(self.builder, self.loadvar(value.name), self.typeof(value.name), kind)
        return self.context.pack_value(self.builder, kind, item, address)

    def _address(self, array: Any, index: Any) -> Any:
        """Of the item, or None unless the index is an integer for each axis of an array."""
        context, builder = self.context, self.builder
        kind, given = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(given, types.BaseTuple)
        kinds = given if is_tuple else [given]
        if not (isinstance(kind, types.Array) and kind.aligned and kind.ndim == len(kinds)):
            return None
        if not all(isinstance(each, types.Integer) for each in kinds):
            return None
        model, value, found = (
            context.data_model_manager[kind],
            self.loadvar(array.name),
            self.loadvar(index.name),
        )
        data, lengths = model.get(builder, value, "data"), model.get(builder, value, "shape")
        shape, places = cgutils.unpack_tuple(builder, lengths), []
        for each, place, length in zip(
            kinds, cgutils.unpack_tuple(builder, found) if is_tuple else [found], shape, strict=True
        ):
            place = context.cast(builder, place, each, types.intp)
            if each.signed:
                place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, length), place)
            places.append(place)
        strides = (
            () if kind.layout != "A" else cgutils.unpack_tuple(builder, model.get(builder, value, "strides"))
        )
        return cgutils.get_item_pointer2(context, builder, data, shape, strides, kind.layout, places)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(typed_passes.BaseNativeLowering):
    _name = "liveqe_lowering"
    lowering_class = _Lower
