"""Compiles a kernel in a second process, while this one compiles others.

numba's compiler has one lock, so only processes compile side by side. The second leaves its result
in the cache on disk. If it fails in any way, the kernel is compiled here when it is first called.
"""

import base64
import gc
import json
import os
import pickle
import sys
from importlib import import_module
from typing import Any

import numba

from dicesearch.child.process import Child
from dicesearch.kernels import waiting
from dicesearch.kernels.threads import thread_count


def compile_ahead(kernel: Any, *arguments: Any) -> bool:
    """Begin to compile a kernel for arguments of the same types as these, if it needs that and a
    second core can do it. Say whether it has begun."""
    signature, kept = tuple(map(numba.typeof, arguments)), kernel._cache
    if signature in kernel.overloads or thread_count() == 1 or not kept.lacks(kernel, signature):
        return False
    name = f"{kernel.py_func.__module__}:{kernel.py_func.__name__}"
    helper = Child(__name__, name, NUMBA_CACHE_DIR=str(kept.cache_path.parent))
    helper.send(base64.b64encode(pickle.dumps(signature)).decode())
    kept.coming[signature] = lambda: helper.receive(30 * waiting.seconds_for(kernel))
    waiting.announce(waiting.seconds_for(kernel) + 1)
    return True


def main(name: str) -> None:
    """Compile the kernel of this name, for the signature that the parent sends."""
    gc.disable()  # Looking for garbage would take a fifth of its short life.
    module, function = name.split(":")
    kernel = getattr(import_module(module), function)
    kernel.compile(pickle.loads(base64.b64decode(json.loads(sys.stdin.readline())[0])))
    os._exit(0)
