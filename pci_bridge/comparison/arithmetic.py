"""Exact arithmetic over named counts. Expressions are parsed, and never run as code."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from sp_reasoner.base.errors import InputError, Place, TooLarge, did_you_mean
from sp_reasoner.base.limits import MAX_NESTING

_OPERATIONS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_MAX_BITS = 1000  # of a numerator or denominator, so that every value is also a float
_SYNTAX = "use numbers, names of counts, + - * / and brackets"


def calculate(expression: str, counts: Mapping[str, Fraction], place: Place) -> Fraction:
    """The value of an expression.

    >>> calculate("1 - calls / (calls + 40)", {"calls": Fraction(980)}, Place("a.toml"))
    Fraction(2, 51)
    """
    expression = " ".join(expression.split())
    if sum(map(expression.count, "+-*/(")) > MAX_NESTING:
        problem = f"an expression has more than {MAX_NESTING} operations"
        raise TooLarge(problem, "give its parts names", place)
    try:
        return _value(ast.parse(expression, mode="eval").body, counts, place)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"{expression!r} is not arithmetic", _SYNTAX, place) from None
    except ZeroDivisionError:
        raise InputError(f"{expression!r} divides by zero", "check the counts", place) from None


def _value(node: ast.expr, counts: Mapping[str, Fraction], place: Place) -> Fraction:
    match node:
        case ast.Constant(int() | float() as number) if abs(number) < math.inf:
            value = Fraction(repr(number))
        case ast.Name(name) if name in counts:
            value = counts[name]
        case ast.Name(name):
            hint = did_you_mean(name, counts, "define it under [counts], before its first use")
            raise InputError(f"unknown count {name!r}", hint, place)
        case ast.UnaryOp(ast.USub(), operand):
            value = -_value(operand, counts, place)
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
            operands = _value(left, counts, place), _value(right, counts, place)
            value = _OPERATIONS[type(operation)](*operands)
        case _:
            raise SyntaxError
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > _MAX_BITS:
        raise TooLarge("a number needs more than 300 digits", "round the counts", place)
    return value


def decimal(value: Fraction) -> int | float:
    """A whole number as an integer, any other as the nearest float."""
    return value.numerator if value.denominator == 1 else float(value)
