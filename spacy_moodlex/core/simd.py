"""Vectors of float32 for numba kernels, one lane a topic.

They are LLVM's portable vectors, which it lowers to whatever the processor has. A vector is one cache line, so that a
few of them fit in the registers. A table's row is n lines, and line `row * n + part` is that part of the row.
"""

import operator
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16
_INT = ir.IntType(32)
_LINE = ir.VectorType(ir.FloatType(), LANES)
_HALF = ir.VectorType(ir.FloatType(), LANES // 2)
# The running sum of half a line: the lanes to add in each step, where 8 is none. Only the last step crosses its middle.
_RUNNING_SUM = [8, 0, 1, 2, 8, 4, 5, 6], [8, 8, 0, 1, 8, 8, 4, 5], [8, 8, 8, 8, 3, 3, 3, 3]
intrinsic: Any = extending.intrinsic  # numba's annotations count the typing context among the arguments


def list_row_parts(n_topics: int) -> tuple[int, ...]:
    """Return the line indices of a row. A tuple's length is part of its type, so a kernel is compiled for that many."""
    return tuple(range(-(-n_topics // LANES)))


def allocate_table(rows: int, columns: int) -> np.ndarray:
    """Return an uninitialized float32 table whose rows are whole cache lines."""
    width = LANES * len(list_row_parts(columns))
    memory = np.empty(rows * width + LANES, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + rows * width].reshape(rows, width)


def allocate_zeros(rows: int, columns: int) -> np.ndarray:
    table = allocate_table(rows, columns)
    table.fill(0)
    return table


def pad_table(table: np.ndarray, fill: float = 0) -> np.ndarray:
    """Return a copy of `table` whose rows are padded to whole lines with `fill`."""
    copy = allocate_table(*table.shape)
    copy[:, : table.shape[1]], copy[:, table.shape[1] :] = table, fill
    return copy


class Vector(types.Type):
    pass


_VECTOR = Vector("Vector")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, _LINE)


def _shuffle_lanes(builder: Any, vector: Any, indices: list[int]) -> Any:
    """Return the lanes at `indices`. An index past the last lane gives zero."""
    mask = ir.Constant(ir.VectorType(_INT, len(indices)), indices)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)


def _broadcast_number(context: Any, builder: Any, number: Any, kind: Any, vector: ir.VectorType) -> Any:
    number = context.cast(builder, number, kind, types.float32)
    return _shuffle_lanes(
        builder, builder.insert_element(ir.Constant(vector, None), number, _INT(0)), [0] * vector.count
    )


def _get_line_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Return the address of line `args[1]` in the table `args[0]`."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    line = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _LINE.as_pointer()), [line])


@intrinsic
def load_line(_: Any, table: Any, line: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_get_line_address(context, builder, signature, args), align=4)

    return _VECTOR(table, line), generate_code


@intrinsic
def store_line(_: Any, table: Any, line: Any, vector: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _get_line_address(context, builder, signature, args), align=4)

    return types.void(table, line, vector), generate_code


@intrinsic
def make_vector(_: Any, number: Any) -> Any:
    """Return a vector with `number` in every lane."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast_number(context, builder, args[0], number, _LINE)

    return _VECTOR(number), generate_code


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """Return `left * right + addend` for three vectors, fused where the processor can."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_LINE, [_LINE] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32"), args)

    return _VECTOR(left, right, addend), generate_code


@intrinsic
def clip_vector(_: Any, vector: Any, low: Any, high: Any) -> Any:
    """Limit each lane to the range between the vectors `low` and `high`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        raised = builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[0], args[1])
        return builder.select(builder.fcmp_ordered("<", raised, args[2]), raised, args[2])

    return _VECTOR(vector, low, high), generate_code


@intrinsic
def prefetch_line(_: Any, table: Any, line: Any) -> Any:
    """Start to bring a line into the cache, to be written."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.bitcast(_get_line_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INT, _INT, _INT])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind), [start, *map(_INT, (1, 3, 1))]
        )

    return types.void(table, line), generate_code


@intrinsic
def sample_column(_: Any, table: Any, line: Any, parts: Any, uniform: Any) -> Any:
    """Sample a column of the row at `line` by inverting its CDF at `uniform`. Return it with the row's sum.

    Horizontal operations are slow, so the row's half lines are stacked and accumulated in column-major order.
    """
    height = 2 * len(parts)

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(_get_line_address(context, builder, signature, args), _HALF.as_pointer())
        halves = [builder.load(builder.gep(start, [_INT(i)]), align=4) for i in range(height)]
        column_sums = list(accumulate(halves, builder.fadd))
        prefix_sums = column_sums[-1]
        for sources in _RUNNING_SUM:
            prefix_sums = builder.fadd(prefix_sums, _shuffle_lanes(builder, prefix_sums, sources))
        total = _shuffle_lanes(builder, prefix_sums, [_HALF.count - 1] * _HALF.count)
        target = builder.fmul(total, _broadcast_number(context, builder, args[3], uniform, _HALF))
        remainders = builder.fsub(target, builder.fsub(prefix_sums, column_sums[-1]))
        mask_type = ir.IntType(_HALF.count)
        masks = [builder.bitcast(builder.fcmp_ordered("<=", sums, remainders), mask_type) for sums in column_sums]
        n_passed = reduce(builder.add, [builder.ctpop(builder.zext(mask, _INT)) for mask in masks])
        lane, half = builder.udiv(n_passed, _INT(height)), builder.urem(n_passed, _INT(height))
        column = builder.zext(builder.add(builder.mul(half, _INT(_HALF.count)), lane), ir.IntType(64))
        return cgutils.make_anonymous_struct(builder, [column, builder.extract_element(total, _INT(0))])

    return types.Tuple((types.int64, types.float32))(table, line, parts, uniform), generate_code


def _define_operator(function: Any, instruction: str) -> None:
    """Give vectors an arithmetic operator, whose right side is a vector or a number."""

    @intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = args[1] if right == _VECTOR else _broadcast_number(context, builder, args[1], right, _LINE)
            return getattr(builder, instruction)(args[0], other)

        return left(left, right), generate_code

    @overload(function)
    def select_overload(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 (numba compares them)
        return (lambda left, right: apply_instruction(left, right)) if isinstance(left, Vector) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
