"""Arithmetic on 32 floats at once, for compiled code.

Numba's compiler leaves loops this short unvectorised. These compile to whatever vector
instructions the processor has, and halve the time of the model `fast`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    rows = ir.VectorType(context.get_data_type(array_type.dtype), WIDTH).as_pointer()
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, rows), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Return the row'th 32 values of a contiguous array of float32 or int8."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        values = builder.load(_address(context, builder, array, *given), align=1)
        return values if array.dtype == types.float32 else builder.sitofp(values, _VECTOR)

    return _LANES(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, row: Any, values: Any) -> Any:
    """Write the row'th 32 values of a contiguous array of float32."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, *given[:2]), align=1)

    return types.void(array, types.intp, _LANES), build


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to bring the place'th value of a contiguous array into the cache, without waiting."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        data = context.make_array(array)(context, builder, given[0]).data
        address = builder.bitcast(builder.gep(data, given[1:]), pointer)
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(fetch, [address, number(0), number(3), number(1)])  # to read, to keep, data

    return types.void(array, types.intp), build


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """Return one number in every lane."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), given[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _LANES(types.float32), build


def _binary(operation: Any) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, given: operation(builder, *given)

    return intrinsic(typed)


add = _binary(lambda builder, a, b: builder.fadd(a, b))
times = _binary(lambda builder, a, b: builder.fmul(a, b))
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
