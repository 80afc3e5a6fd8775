"""How kernels are compiled, and the single instructions that they need."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])
# Kernels allocate nothing, and counting references to their arrays would take a third of their time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk for later runs."""
    # numba notices only changes to a kernel's own file, and would run stale code after one to its helpers.
    function.__qualname__ += f"_{_sources_in(Path(function.__code__.co_filename).parent)}"
    compile_with: Any = numba.njit
    try:
        return cast(F, compile_with(function, cache=True, **_OPTIONS))
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        return cast(F, compile_with(function, **_OPTIONS))


@cache
def _sources_in(folder: Path) -> str:
    files = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]


def inlined(function: F) -> F:
    """A helper that only kernels may call. LLVM inlines it in less time than numba would."""
    compile_with: Any = numba.njit
    return cast(F, compile_with(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(context: Any, word: Any) -> Any:
        return numba.int64(numba.uint64), lambda _context, builder, _types, words: emit(builder, words[0])

    return cast(Callable[[Any], int], intrinsic(typed))


count_bits = _instruction(lambda builder, word: builder.ctpop(word))
lowest_bit = _instruction(lambda builder, word: builder.cttz(word, ir.Constant(ir.IntType(1), 0)))
# The word itself, hidden from the optimiser. It would turn arithmetic on a comparison back into a branch.
opaque = _instruction(
    lambda builder, word: builder.asm(ir.FunctionType(word.type, [word.type]), "", "=r,0", [word], False)
)


def _multiply_add(context: Any, first: Any, second: Any, addend: Any) -> Any:
    def emit(_context: Any, builder: Any, _types: Any, numbers: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 3)
        return builder.call(
            builder.module.declare_intrinsic("llvm.fmuladd", [ir.DoubleType()], kind), numbers
        )

    return numba.float64(numba.float64, numba.float64, numba.float64), emit


multiply_add = cast(Callable[[float, float, float], float], intrinsic(_multiply_add))
