"""Sixteen numbers as one value in compiled code, which LLVM maps to any processor's registers.

LLVM does not vectorise a search for the largest value by itself. And on short rows, the checks and
remainders of the loops that it does vectorise cost more than the work.

Each operation is a numba intrinsic: it takes its arguments' types, and returns its signature and a
function that emits the instructions. Arrays must be contiguous, and nothing checks their bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 16
MOST_POSITIONS = 1 << 16  # that `tagged` can tell apart
_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, LANES)
_intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, number: Any) -> None:
        self.number = number
        super().__init__(f"lanes of {number}")


def _model(manager: Any, lanes: _Lanes) -> Any:
    vector = ir.VectorType(manager.lookup(lanes.number).get_value_type(), LANES)
    return extending.models.PrimitiveModel(manager, lanes, vector)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def result(a: Any, b: Any) -> Any:
        return a if isinstance(a, _Lanes) and a == b else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=["contract"])

    extending.type_callable(operation)(lambda context: result)
    extending.lower_builtin(operation, _Lanes, _Lanes)(emit)


extending.register_model(_Lanes)(_model)
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    vector = context.get_value_type(_Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes,) = values
        for distance in (8, 4, 2, 1):
            partners = _INTS([lane ^ distance for lane in range(LANES)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, _INT(0))

    return emit


@_intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """array.flat[start : start + LANES]"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _Lanes(array.dtype)(array, types.intp), emit


@_intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, _Lanes(array.dtype)), emit


@_intrinsic
def repeated(typing: Any, value: Any) -> Any:
    return _Lanes(value)(value), lambda _, builder, __, values: _repeated(builder, *values)


@_intrinsic
def to_single(typing: Any, lanes: Any) -> Any:
    singles = ir.VectorType(ir.FloatType(), LANES)
    return _Lanes(types.float32)(lanes), lambda _, builder, __, x: builder.fptrunc(*x, singles)


@_intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    """Lane by lane."""
    return a(a, a), lambda _, builder, __, values: _larger(builder, *values)


@_intrinsic
def largest(typing: Any, lanes: Any) -> Any:
    return lanes.number(lanes), _reduction(_larger)


@_intrinsic
def total(typing: Any, lanes: Any) -> Any:
    return lanes.number(lanes), _reduction(ir.IRBuilder.fadd)


@_intrinsic
def tagged(typing: Any, lanes: Any, positions: Any) -> Any:
    """Single-precision values to two digits, each with its position in the bits that this frees.

    The largest of them tells where it came from.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept = builder.and_(builder.bitcast(values[0], _INTS), _INTS([-MOST_POSITIONS] * LANES))
        return builder.bitcast(builder.or_(kept, values[1]), values[0].type)

    return lanes(lanes, _Lanes(types.int32)), emit


@_intrinsic
def position(typing: Any, value: Any) -> Any:
    """Of a tagged value."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        tag = builder.and_(builder.bitcast(values[0], _INT), _INT(MOST_POSITIONS - 1))
        return builder.zext(tag, cgutils.intp_t)

    return types.intp(types.float32), emit


@_intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    """Of two doubles that are not NaN. Unlike `max`, it lets LLVM vectorise the loop around it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.maxnum.f64")
        return builder.call(function, values, fastmath=("nnan", "nsz"))

    return types.float64(types.float64, types.float64), emit
