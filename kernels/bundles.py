"""Bundles of arrays and numbers, which kernels are handed as one pointer.

numba passes a tuple by value, with seven words for each array in it, and counts a reference to each
array at every step. With a dozen arrays, that is most of what there is to compile, and much of the
time that a short sweep takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

_WORD = ir.IntType(64)


@dataclass(frozen=True, eq=False)
class Bundle:
    """A subclass's fields are C-contiguous arrays, whole numbers, floats or other bundles.

    Kernels read the fields, and may write into the arrays. They neither make bundles nor return
    their arrays.
    """

    @property
    def _values(self) -> list[Any]:
        return [getattr(self, name) for name in self.__dataclass_fields__]

    @cached_property
    def _numba_type_(self) -> _BundleType:
        kinds = tuple(map(_kind_of, self._values))
        return _type_of(type(self).__name__, (*self.__dataclass_fields__,), kinds)

    @cached_property
    def _words(self) -> np.ndarray:
        return np.array([word for value in self._values for word in _words_of(value)], np.int64)

    @cached_property
    def _address(self) -> int:
        return int(self._words.ctypes.data)

    def __reduce__(self) -> tuple:
        """Addresses mean nothing in another process."""
        return type(self), tuple(self._values)


@dataclass(frozen=True, eq=False)
class BundleArray(Bundle):
    """Bundles of one type, which kernels index with `get_item`. Unlike a tuple's, its type does not
    depend on its length."""

    first: Bundle
    addresses: np.ndarray

    @classmethod
    def build(cls, items: Sequence[Bundle]) -> BundleArray:
        """Return the array of these items, which it keeps alive."""
        assert len({item._numba_type_ for item in items}) == 1
        array = cls(items[0], np.array([item._address for item in items], np.int64))
        vars(array)["items"] = tuple(items)
        return array

    def __reduce__(self) -> tuple:
        return self.build, (vars(self)["items"],)


@intrinsic
def get_item(typing_context: Any, array: _BundleType, index: Any) -> Any:
    """Return an item of a `BundleArray`, without a bounds check."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _read(context, builder, array, arguments[0], "addresses")
        data = context.make_array(array.members["addresses"][0])(context, builder, addresses).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        return builder.inttoptr(builder.load(builder.gep(data, [offset])), _WORD.as_pointer())

    return array.members["first"][0](array, index), emit


def _kind_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return value.dtype, value.ndim
    if isinstance(value, Bundle):
        return value._numba_type_
    return types.float64 if isinstance(value, float) else types.int64


@cache
def _type_of(title: str, names: tuple[str, ...], kinds: tuple[Any, ...]) -> _BundleType:
    members, place = [], 0
    for name, kind in zip(names, kinds, strict=True):
        words = 1
        if isinstance(kind, tuple):
            kind, words = types.Array(numba.from_dtype(kind[0]), kind[1], "C"), 5 + 2 * kind[1]
        members.append((name, kind, place))
        place += words
    return _BundleType(title, tuple(members))


def _words_of(value: Any) -> list[int]:
    """An array's are those of numba's own structure for one that has no owner."""
    if isinstance(value, np.ndarray):
        return [0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides]
    if isinstance(value, Bundle):
        return [value._address]
    return [int(np.float64(value).view(np.int64) if isinstance(value, float) else value)]


class _BundleType(types.Type):
    """numba's type for a bundle. Each of its `members` has a name, a type and a first word."""

    def __init__(self, title: str, members: tuple[tuple[str, Any, int], ...]) -> None:
        self.members = {name: (kind, place) for name, kind, place in members}
        super().__init__(f"{title}({', '.join(str(kind) for _, kind, _ in members)})")


@register_model(_BundleType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, bundle: _BundleType) -> None:
        super().__init__(manager, bundle, _WORD.as_pointer())


@unbox(_BundleType)
def _unbox(bundle: _BundleType, instance: Any, call: Any) -> Any:
    address = call.pyapi.object_getattr_string(instance, "_address")
    pointer = call.builder.bitcast(call.pyapi.long_as_voidptr(address), _WORD.as_pointer())
    call.pyapi.decref(address)
    return NativeValue(pointer, is_error=call.pyapi.c_api_error())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> Any:
        return bundle.members[name][0] if name in bundle.members else None


@lower_getattr_generic(_BundleType)
def _read(context: Any, builder: Any, bundle: _BundleType, words: Any, name: str) -> Any:
    kind, place = bundle.members[name]
    pointer = builder.gep(words, [_WORD(place)])
    value = builder.load(builder.bitcast(pointer, context.get_value_type(kind).as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value
