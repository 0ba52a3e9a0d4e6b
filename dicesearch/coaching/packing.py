"""Packs a tree of JSON values and arrays into text that `script/unpack.js` reads."""

import base64
import gzip
import json
from typing import Any

import numpy as np

from dicesearch.runner.run import Tree

_TYPES = "int8", "int16", "int32"


def packed(tree: Tree) -> str:
    """Return base64 of the gzip of: the JSON's length in 8 bytes, the JSON, and the arrays.

    In the JSON an array is {"array": its type, "start": its first byte, "length": its size}. Each
    part begins on a multiple of 8 bytes. So no text of a user's stands in the page as markup.
    """
    arrays = bytearray()

    def stored(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        if array.dtype.kind != "f":
            highest = max(int(array.max(initial=0)), -1 - int(array.min(initial=0)))
            array = array.astype(next(kind for kind in _TYPES if highest <= np.iinfo(kind).max))
        found = {"array": array.dtype.name, "start": len(arrays), "length": array.size}
        arrays.extend(_aligned(array.astype(array.dtype.newbyteorder("<")).tobytes(), b"\0"))
        return found

    text = _aligned(json.dumps(tree, default=stored, allow_nan=False).encode(), b" ")
    whole = len(text).to_bytes(8, "little") + text + arrays
    return base64.b64encode(gzip.compress(whole, 6, mtime=0)).decode()


def _aligned(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 8)
