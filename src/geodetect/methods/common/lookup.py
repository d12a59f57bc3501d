"""From a method's name to its function: the same way for ours and for a user's.

A built-in method is a module in geodetect.methods, with a function for each *role* that it fills.
It may set these traits:

- LABEL, for legends;
- COST, its time in units of sampling a graph, for sizing jobs;
- FROM_DEGREES = True, if it is never given the weights;
- TUNED_FOR_SIZE = True, if the cut on its scores is to minimise the error of the size;
- FIGURES, the names of the optional figures that it has data for.
"""

import pkgutil
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from geodetect.core.checks import InputError, suggestion
from geodetect.core.user_code import load_function
from geodetect.methods.common.function import Function

Method = str | Callable[..., Any]
GRAPH_AND_WEIGHTS = ("graph", "weights")


def find(
    method: Method,
    roles: Sequence[str],
    leading: Sequence[str] = GRAPH_AND_WEIGHTS,
    offered: Sequence[str] = (),
) -> Function:
    """A built-in method, in the first of `roles` that it fills; `file.py:fn`; or a callable."""
    if isinstance(method, Function):
        return method
    if callable(method):
        return Function(getattr(method, "__name__", repr(method)), method, leading, offered)
    if isinstance(method, str) and is_reference(method):
        return Function(method, load_function(method), leading, offered)
    if method in built_in_names() and (call := _in_role(method, roles)):
        return Function(method, call, leading, offered, vars(import_module(module_of(method))))
    names = [name for name in built_in_names() if _in_role(name, roles)]
    raise InputError(
        f"method must be one of {', '.join(names)}, or your own as methods/mine.py:fn, "
        f"not {method!r}{suggestion(method, names)}"
    )


def is_reference(name: str) -> bool:
    """Whether a name is meant as that of a user's function."""
    return ":" in name or name.endswith(".py")


def module_of(name: str) -> str:
    """What the rows of a method depend on: its module, or else the user's reference."""
    return name if is_reference(name) else f"geodetect.methods.{name}"


def built_in_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parents[1])])
    return [module.name for module in modules if not module.ispkg]


def _in_role(name: str, roles: Sequence[str]) -> Any:
    module = import_module(module_of(name))
    return next((getattr(module, role) for role in roles if hasattr(module, role)), None)
