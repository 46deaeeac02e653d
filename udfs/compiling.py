"""Numba's compiler, made to optimise a kernel once, together with all that it calls.

Left alone, it optimises each function twice and makes machine code of it, with two wrappers, and does all that again
inside every caller, and for every constant that is passed. This uses its private parts, so its version is pinned.
"""

import functools
from collections.abc import Callable
from typing import Any, ClassVar

from numba.core import codegen, compiler, registry, types

from glothouse.udfs import fingerprints

# Without reference counts nothing can be allocated, and passing arrays is free.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class Kernel:
    """A function that Python and other kernels can call. It is compiled when one of them first does."""

    def __init__(self, function: Callable[..., Any], is_inlined: bool) -> None:
        functools.update_wrapper(self, function)
        self._function, self._is_inlined = function, is_inlined

    def __call__(self, *arguments: Any) -> Any:
        return self._whole(*arguments)

    @functools.cached_property
    def _whole(self) -> Any:
        options = _OPTIONS | {"nogil": True}
        whole = registry.CPUDispatcher(self._function, targetoptions=options, pipeline_class=_WholeCompiler)
        whole.enable_caching()
        # Numba would look only at the time of the kernel's own file, and miss a change to a helper or a constant.
        whole._cache._cache_file._source_stamp = fingerprints.of(self._function)
        # Before it loads a cached kernel, Numba would spend a third of a second on what only compiling needs.
        whole._cache.load_overload = whole._cache._load_overload
        return whole

    @functools.cached_property
    def _part(self) -> Any:
        options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": self._is_inlined}
        return _Part(self._function, targetoptions=options, pipeline_class=_PartCompiler)

    @property
    def _numba_type_(self) -> Any:
        """What Numba takes it for inside a kernel."""
        return self._part._numba_type_


class _Part(registry.CPUDispatcher):  # type: ignore[misc]
    """A function as part of another's code."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def add_overload(self, result: Any) -> None:
        key = object()  # in place of the machine code by which Numba would know it
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=key)
        self.targetctx.insert_user_function(key, result.fndesc, [result.library])


class _WholeLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":  # a part; LLVM may then drop the arguments that it does not use
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _PartLibrary(_WholeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeCompiler(compiler.Compiler):  # type: ignore[misc]
    library = _WholeLibrary
    _pipelines: ClassVar[list[Any]] = []

    def define_pipelines(self) -> list[Any]:
        """They are the same for every kernel, and slow to set up."""
        self._pipelines[:] = self._pipelines or super().define_pipelines()
        return self._pipelines

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.flags.no_compile = self.library is _PartLibrary
        return super().compile_extra(function)


class _PartCompiler(_WholeCompiler):
    library = _PartLibrary
