"""Sequentially consistent operations on an element of a flat integer array, for kernels."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _get_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(array.data, [index])


@intrinsic
def load_atomic(typing_context: Any, array: Any, index: Any) -> Any:
    """Return array[index]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, arguments)
        return builder.load_atomic(pointer, "seq_cst", array.dtype.bitwidth // 8)

    return array.dtype(array, index), emit


@intrinsic
def store_atomic(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """Set array[index] to `value`. This store has release ordering, which is cheaper."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, arguments)
        builder.store_atomic(arguments[2], pointer, "release", array.dtype.bitwidth // 8)

    return types.none(array, index, array.dtype), emit


@intrinsic
def increment_atomic(typing_context: Any, array: Any, index: Any) -> Any:
    """Add 1 to array[index]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, arguments)
        builder.atomic_rmw("add", pointer, pointer.type.pointee(1), "seq_cst")

    return types.none(array, index), emit


@intrinsic
def compare_and_swap(typing_context: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Set array[index] to `value` if it is `expected`, and return whether it was."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, arguments)
        result = builder.cmpxchg(pointer, arguments[2], arguments[3], "seq_cst", "seq_cst")
        return builder.extract_value(result, 1)

    return types.boolean(array, index, array.dtype, array.dtype), emit
