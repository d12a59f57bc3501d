"""A community size that is a number, or a formula in n such as 0.01*n, n^(2/3) or 5*log(n)."""

import ast
import math
import operator
import re
from contextlib import suppress
from typing import Any

from geodetect.core.checks import InputError
from geodetect.studies.common import fields

_FUNCTIONS = {"log": math.log, "ln": math.log, "sqrt": math.sqrt}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def size_or_rule(name: str, raw: Any) -> int | str:
    rule = re.sub(r"(log|ln)n\b", r"\1(n)", str(raw).replace(" ", "").replace("**", "^"))
    # n^2/3 is usually meant as n^(2/3), which it is not.
    if (
        re.match(r"[\w.(]", rule)
        and re.search(r"n\b", rule)
        and not re.search(r"\^[\d.]+/\d", rule)
    ):
        with suppress(SyntaxError, LookupError, ArithmeticError, ValueError):
            _evaluate(rule, 100)
            return rule
    try:
        return fields.integer(0)(name, raw)
    except InputError as error:
        raise InputError(
            f"{error}; or tie it to n, as in 0.01*n, n/100, n^0.6, n^(2/3) or 5*log(n)"
        ) from None


def tied_size(rule: str, n: int | None, name: str = "k") -> int:
    """The formula's value, rounded to the nearest whole number."""
    if n is None:
        raise InputError(f"{name} is tied to n, but the model has no n")
    size = math.nan
    with suppress(ArithmeticError, ValueError):
        size = _evaluate(rule, n)
    if not 0.5 <= size < n + 0.5:
        raise InputError(f"{name} must be from 1 to n, but {rule} is {size:.4g} at n = {n}")
    return math.floor(round(size, 6) + 0.5)  # so that the last bit of a power decides nothing


def _evaluate(rule: str, n: int) -> float:
    def value(node: ast.expr) -> float:
        match node:
            case ast.Name("n"):
                return float(n)
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.BinOp(left, operation, right):
                return _OPERATORS[type(operation)](value(left), value(right))
            case ast.Call(ast.Name(function), [argument], []):
                return _FUNCTIONS[function](value(argument))
        raise SyntaxError

    formula = re.sub(r"(?<=[\d.)])(?=n\b|log|ln|sqrt)", "*", rule).replace("^", "**")
    return value(ast.parse(formula, mode="eval").body)
