"""Sixteen float64 numbers that kernels treat as one, since LLVM doesn't vectorise their loops by itself.

It splits them to fit the processor. A set of lanes is an integer, with one bit for each.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
ALL_LANES = (1 << LANES) - 1

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _instruction(returns: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes a kernel function from one that emits LLVM for it. In `takes`, None is an array."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), takes, strict=True)
            return emit(builder, *(_convert(context, builder, *argument) for argument in given))

        def type_call(typing: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), generate

        type_call.__name__ = emit.__name__
        return intrinsic(type_call)

    return define


def _convert(context: Any, builder: Any, given: Any, value: Any, wanted: Any) -> Any:
    if wanted is None:
        return context.make_array(given)(context, builder, value).data
    if wanted == _lanes and given != _lanes:
        return _in_every_lane(builder, context.cast(builder, value, given, types.float64))
    return context.cast(builder, value, given, wanted)


def _in_every_lane(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _to_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


@_instruction(_lanes, None, types.int64)
def load(builder: Any, data: Any, at: Any) -> Any:
    """load(array, at): from a contiguous float64 array, by flat position."""
    return builder.load(_address(builder, data, at), align=8)


@_instruction(types.none, None, types.int64, _lanes)
def store(builder: Any, data: Any, at: Any, lanes: Any) -> Any:
    builder.store(lanes, _address(builder, data, at), align=8)


@_instruction(_lanes, _lanes)
def fill(builder: Any, lanes: Any) -> Any:
    """A number in every lane. The other functions here do this to any number they're given."""
    return lanes


@_instruction(_lanes, types.int64, _lanes, _lanes)
def where(builder: Any, bits: Any, chosen: Any, otherwise: Any) -> Any:
    """where(bits, chosen, otherwise): lane i comes from `chosen` if bit i is set."""
    # Each lane's bit is moved to its sign, which AVX2 blends by. Given the bits as flags, LLVM unpacks them
    # again on every turn of a loop.
    words = ir.VectorType(ir.IntType(64), LANES)
    signs = builder.shl(_in_every_lane(builder, bits), words([63 - lane for lane in range(LANES)]))
    flags = builder.icmp_signed("<", signs, words(None))
    return builder.select(flags, chosen, otherwise)


@_instruction(types.int64, _lanes, _lanes)
def at_most(builder: Any, lanes: Any, limit: Any) -> Any:
    return _to_bits(builder, builder.fcmp_ordered("<=", lanes, limit))


@_instruction(types.int64, _lanes)
def missing(builder: Any, lanes: Any) -> Any:
    return _to_bits(builder, builder.fcmp_unordered("uno", lanes, lanes))


@_instruction(types.int64, types.int64)
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_instruction(types.int64, types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """Its position. At least one bit must be set."""
    return builder.cttz(bits, ir.IntType(1)(1))


@_instruction(types.int64, types.boolean, types.int64, types.int64)
def either(builder: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """A choice between integers that stays free of branches, for conditions that a processor can't predict."""
    choice = builder.select(condition, chosen, otherwise)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _define_operator(python_operator: Any, name: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        # "contract" allows fused multiply-adds and nothing else: NaN and the order of sums are kept.
        return getattr(builder, name)(a, b, flags=("contract",))

    instruction = _instruction(_lanes, _lanes, _lanes)(emit)

    @overload(python_operator)
    def implement(a: Any, b: Any) -> Any:
        def apply(a: Any, b: Any) -> Any:
            return instruction(a, b)

        return apply if _lanes in (a, b) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
