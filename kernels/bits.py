"""The processor's bit instructions on int64, for use inside kernels."""

from typing import Any

from llvmlite import ir
from numba import int64
from numba.extending import intrinsic


def _instruction(emit: Any) -> Any:
    def typer(typing_context: Any, bits: Any) -> Any:
        return int64(int64), lambda context, builder, signature, values: emit(builder, values[0])

    return intrinsic(typer)


_ZERO_IS_DEFINED = ir.Constant(ir.IntType(1), 0)

count_bits = _instruction(lambda builder, bits: builder.ctpop(bits))
reverse_bits = _instruction(lambda builder, bits: builder.bitreverse(bits))
lowest_bit = _instruction(lambda builder, bits: builder.cttz(bits, _ZERO_IS_DEFINED))
"""The place of the lowest set bit; 64 if there is none."""
highest_bit = _instruction(
    lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, _ZERO_IS_DEFINED))
)
"""The place of the highest set bit; -1 if there is none."""
