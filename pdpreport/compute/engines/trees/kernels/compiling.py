"""How kernels are compiled, and the single instructions that they need."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk for later runs."""
    compile_with: Any = numba.njit
    # Kernels allocate nothing, and counting references to their arrays would take a third of their time.
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    try:
        return cast(F, compile_with(function, cache=True, **options))
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        return cast(F, compile_with(function, **options))


def inlined(function: F) -> F:
    """A helper for kernels."""
    compile_with: Any = numba.njit
    return cast(F, compile_with(function, inline="always"))


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return numba.int64(numba.uint64), lambda _context, builder, _types, words: emit(builder, words[0])

    return cast(Callable[[Any], int], intrinsic(typed))


count_bits = _instruction(lambda builder, word: builder.ctpop(word))
lowest_bit = _instruction(lambda builder, word: builder.cttz(word, ir.Constant(ir.IntType(1), 1)))
