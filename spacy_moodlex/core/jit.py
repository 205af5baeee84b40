"""The decorators with which this package compiles functions."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """numba's modules allocate many long-lived objects, so collection during their import only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


with _pause_garbage_collection():
    import numba
    from numba.core.caching import FunctionCache
    from numba.extending import register_jitable


class _OptionalCache(FunctionCache):
    """A disk cache whose write errors, such as a full disk, only cost a later process a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with _pause_garbage_collection():  # the first load imports the rest of numba
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            # numba writes the index first, so it may now refer to an older version's data file.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()


class _InPlaceCache(_OptionalCache):
    """Loads without importing numba's compiler and memory runtime, which take longer than `import numba`."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _compile_lazily(function: Callable[..., Any], cache_type: type[FunctionCache], **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.jit(**options)(function)
    with suppress(RuntimeError):  # a read-only install with no writable home
        compiled._cache = cache_type(function)  # as `enable_caching` does
    return compiled


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, without the GIL, and cache on disk where a directory is writable.

    numba's cache does not notice a change to a callee in another file, so a kernel and its callees share a file.
    """
    return _compile_lazily(function, _OptionalCache)


def in_place_kernel(function: Callable[..., Any]) -> Any:
    """Compile a `kernel` that allocates no array: it writes to arrays that its caller passes, and returns only numbers.

    Without numba's reference counting and boxing of arrays, it is faster to compile, to load and to call.
    """
    return _compile_lazily(function, _InPlaceCache, _nrt=False)


def subroutine(function: Callable[..., Any]) -> Any:
    """Let kernels call a function that allocates no array, without compiling an entry point for Python."""
    return register_jitable(error_model="numpy", _nrt=False)(function)
