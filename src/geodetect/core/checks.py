"""Argument checks, worded once for the Python interface and the config."""

import difflib
import math
from collections.abc import Iterable
from numbers import Integral, Real

from geodetect.core.memory import memory_limit


class InputError(ValueError):
    """Input that the user can mend. The message names the cause, so no traceback is needed."""


def check_integer(name: str, value: object, low: int, high: float = math.inf) -> int:
    """Return `value` as an int in [low, high]. A whole float, such as 1e6, counts."""
    if type(value) is int and low <= value <= high:  # the usual case, on every small replicate
        return value
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if whole and not isinstance(value, bool):
        number: int = int(value)  # type: ignore[call-overload]
        if low <= number <= high:
            return number
    allowed = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {allowed}, not {value!r}")


def check_real(
    name: str, value: object, low: float, high: float = math.inf, *, closed: str = ""
) -> float:
    """Return `value` as a float between the ends; `closed` admits "low", "high" or "both"."""
    with_low, with_high = closed in ("low", "both"), closed in ("high", "both")
    if isinstance(value, (float, Real)) and not isinstance(value, bool):
        number = float(value)
        if low < number < high or (with_low and number == low) or (with_high and number == high):
            return number
    allowed = f"{'of at least' if with_low else 'greater than'} {low:g}"
    if high < math.inf:
        allowed += f" and {'at most' if with_high else 'less than'} {high:g}"
    elif with_high:
        allowed += ", or inf"
    kind = "finite number" if high == math.inf and not with_high else "number"
    raise InputError(f"{name} must be a {kind} {allowed}, not {value!r}")


def check_choice(name: str, value: object, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name} must be one of {', '.join(choices)}, not {value!r}{suggestion(value, choices)}"
        )
    return value


def check_keys(given: Iterable[object], allowed: Iterable[str]) -> None:
    """Refuse the first key that is not allowed."""
    allowed = list(allowed)
    for key in given:
        if key not in allowed:
            raise InputError(
                f"unknown key {key!r}{suggestion(key, allowed)}; allowed: {', '.join(allowed)}"
            )


def set_fields(instance: object, **checked: object) -> None:
    """Replace fields of a frozen dataclass by their checked values."""
    vars(instance).update(checked)


def suggestion(typed: object, choices: Iterable[str]) -> str:
    """A "did you mean" to append to a message, or nothing if no choice is near."""
    near = difflib.get_close_matches(str(typed).lower(), list(choices), n=1)
    return f" (did you mean {near[0]!r}?)" if near else ""


def check_memory(job: str, needed: float, advice: str) -> None:
    """Refuse at once what would otherwise end with the process being killed."""
    # Looking the limit up takes as long as a small replicate, and Python itself needs 0.1 GB.
    if needed > 1e8 and needed > (limit := memory_limit()):
        raise InputError(
            f"{job} needs about {needed / 1e9:,.1f} GB, and this machine "
            f"allows {limit / 1e9:,.1f} GB: {advice}"
        )
