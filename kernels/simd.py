"""Vectors of a fixed number of lanes, for kernels.

LLVM maps one to as many of the processor's vector registers as it takes, on any processor. Left
to vectorise our short inner loops itself, it spends more on their set-up than on the work.

`load` and `store` count elements from the start of a C-contiguous array, and check no bounds.
A width is a constant, or a tuple with that many entries. A mask is an integer with one bit a lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dicesearch.kernels.arrays import Floats
from dicesearch.kernels.jit import kernel

_INDEX = ir.IntType(32)


class Vector(types.Type):
    """numba's type for a vector."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype} x {width})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(context, builder, signature, arguments)` callable from kernels.

    `result` maps the arguments' types to the result's.
    """

    def wrap(emit: Callable[..., Any]) -> Any:
        def typed(*given: Any) -> Any:
            return result(*given)(*given), emit

        by_count = {
            1: lambda context, a: typed(a),
            2: lambda context, a, b: typed(a, b),
            3: lambda context, a, b, c: typed(a, b, c),
        }
        return intrinsic(prefer_literal=True)(by_count[result.__code__.co_argcount])

    return wrap


def _count(width: Any) -> int:
    return int(width.count if isinstance(width, types.BaseTuple) else width.literal_value)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes))


@_instruction(lambda array, index, width: Vector(array.dtype, _count(width)))
def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The vector of so many elements from `index` on."""
    vector = context.get_value_type(signature.return_type)
    return builder.load(_address(context, builder, signature, arguments, vector), align=1)


@_instruction(lambda array, places, step: Vector(array.dtype, places.width))
def gather(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The elements that lie a `step` on from a vector of places. Plain loads are as quick as the
    processors' own gathers, and on many much quicker."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = builder.gep(
        array.data, [context.cast(builder, arguments[2], signature.args[2], types.intp)]
    )
    found = ir.Constant(context.get_value_type(signature.return_type), None)
    for lane in map(_INDEX, range(signature.return_type.width)):
        element = builder.gep(first, [builder.extract_element(arguments[1], lane)])
        found = builder.insert_element(found, builder.load(element), lane)
    return found


@_instruction(lambda array, index, vector: types.none)
def store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Write the vector to the elements from `index` on."""
    address = _address(context, builder, signature, arguments, arguments[2].type)
    builder.store(arguments[2], address, align=1)


@_instruction(lambda array, index, vector: types.none)
def stream_out(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Store past the caches, to an address that starts a cache line. End with `flush_streams`."""
    address = _address(context, builder, signature, arguments, arguments[2].type)
    stored = builder.store(arguments[2], address, align=64)
    stored.set_metadata("nontemporal", builder.module.add_metadata([_INDEX(1)]))


@_instruction(lambda array: types.none)
def flush_streams(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Wait until other threads can see all that `stream_out` has written."""
    builder.fence("seq_cst")


@_instruction(lambda number, width: Vector(types.unliteral(number), _count(width)))
def splat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The number in every lane."""
    blank = ir.Constant(context.get_value_type(signature.return_type), None)
    first = builder.insert_element(blank, arguments[0], _INDEX(0))
    return _shuffle(builder, first, first, [0] * signature.return_type.width)


@_instruction(lambda a, b, c: a)
def fma(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """a * b + c."""
    vector = arguments[0].type
    shape = ir.FunctionType(vector, [vector] * 3)
    name = f"llvm.fmuladd.v{vector.count}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


@_instruction(lambda a, b: types.int64)
def above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The mask of lanes where a > b."""
    whole = isinstance(signature.args[0].dtype, types.Integer)
    lanes = (builder.icmp_signed if whole else builder.fcmp_ordered)(">", *arguments)
    return builder.zext(builder.bitcast(lanes, ir.IntType(lanes.type.count)), ir.IntType(64))


@_instruction(lambda a, b: a)
def maximum(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """a where a > b, and b elsewhere."""
    return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)


@_instruction(lambda a, b, c: c)
def unless_above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """0 where a > b, and c elsewhere."""
    a, b, c = arguments
    return builder.select(builder.fcmp_ordered(">", a, b), ir.Constant(c.type, None), c)


@_instruction(lambda mask, a, b: a)
def choose(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """a where the mask is set, and b elsewhere."""
    mask, a, b = arguments
    bits = builder.trunc(mask, ir.IntType(a.type.count))
    return builder.select(builder.bitcast(bits, ir.VectorType(ir.IntType(1), a.type.count)), a, b)


@_instruction(lambda vector: vector.dtype)
def lane_sum(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The sum of the lanes, by halves: the same order on every processor."""
    vector = arguments[0]
    while (half := vector.type.count // 2) > 0:
        low = _shuffle(builder, vector, vector, range(half))
        vector = builder.fadd(low, _shuffle(builder, vector, vector, range(half, 2 * half)))
    return builder.extract_element(vector, _INDEX(0))


@kernel
def scratch(size: int) -> Floats:
    """Room that starts on a cache line."""
    room = np.empty(size + 8)
    start = (-np.int64(room.ctypes.data) & 63) // 8
    return room[start : start + size]


def _arithmetic(operation: str, name: str) -> None:
    def typer(context: Any) -> Any:
        return lambda a, b: a if isinstance(a, Vector) and a == b else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = isinstance(signature.return_type.dtype, types.Integer)
        return getattr(builder, name if whole else f"f{name}")(*arguments)

    for spelling in (operation, f"i{operation}"):
        type_callable(getattr(operator, spelling))(typer)
        lower_builtin(getattr(operator, spelling), Vector, Vector)(emit)


for _names in (("add", "add"), ("sub", "sub"), ("mul", "mul"), ("truediv", "div")):
    _arithmetic(*_names)
