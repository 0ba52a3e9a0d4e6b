"""Compiles the functions that only kernels call, as far as LLVM's input and no further.

numba optimizes each function together with all that it calls, and generates its machine code. A
callee's machine code never runs, since its caller links its source again. With nested calls, that
work would be repeated at each depth, and would be half of the time to compile.

This overrides private methods of numba. If they are renamed, callees are just compiled in full.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _CodegenWithoutEnvironments:
    """A callee handles no Python object, so it needs no environment, and has no address for one."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CalleeCompiler(Compiler):
    def define_pipelines(self) -> Any:
        codegen = _CodegenWithoutEnvironments(self.state.targetctx.codegen())
        self.state.library = _LinkOnlyLibrary(codegen, self.state.func_id.func_qualname)
        return super().define_pipelines()


def compile_callee(function: Callable[..., Any], **options: Any) -> Any:
    """Return a dispatcher that kernels can call, without reference counts or a Python wrapper.

    Constant arguments get their plain types. Otherwise numba would compile a callee again for each
    constant, and for a counter's initial value.
    """
    dispatcher = numba.njit(
        no_cpython_wrapper=True, _nrt=False, pipeline_class=_CalleeCompiler, **options
    )(function)
    if not numba.config.DISABLE_JIT:
        get_template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda arguments, keywords: get_template(
            tuple(map(numba.types.unliteral, arguments)), keywords
        )
    return dispatcher
