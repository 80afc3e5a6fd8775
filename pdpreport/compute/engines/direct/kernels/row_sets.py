"""A set of rows as one value that a kernel can keep in vector registers, with a bit for each row."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WORDS = 32
ROWS = 64 * WORDS
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _RowSet(numba.types.Type):
    def __init__(self) -> None:
        super().__init__(f"RowSet{WORDS}")


_SET = _RowSet()
register_model(_RowSet)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _load(_: Any, sets: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, *given: Any) -> Any:
        return builder.load(_address(context, builder, *given), align=8)

    return _SET(sets, numba.intp), emit


def _store(_: Any, sets: Any, at: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return numba.void(sets, numba.intp, _SET), emit


def _count(_: Any, rows: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for name, result in (("ctpop", _VECTOR), ("vector.reduce.add", _WORD)):
            kind = ir.FunctionType(result, [_VECTOR])
            value = builder.call(
                cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORDS}i64"), [value]
            )
        return value

    return numba.int64(_SET), emit


def _of_two(combine: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def typed(_: Any, first: Any, second: Any) -> Any:
        return _SET(_SET, _SET), lambda _context, builder, _signature, sets: combine(builder, *sets)

    return cast(Callable[[Any, Any], Any], intrinsic(typed))


# `sets` is a C-ordered array of uint64 with WORDS in its last axis, and `at` counts the sets in it.
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
count: Any = intrinsic(_count)
both = _of_two(lambda builder, first, second: builder.and_(first, second))
either = _of_two(lambda builder, first, second: builder.or_(first, second))
without = _of_two(lambda builder, first, second: builder.and_(first, builder.not_(second)))
