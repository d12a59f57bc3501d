"""A method or a model as a plain function, which gets what its parameters' names ask for."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from geodetect.core.checks import InputError

RANDOMNESS = ("seed", "rng")
REQUIRED = inspect.Parameter.empty
_LISTS = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Function:
    """It takes the `leading` arguments in order or by name, and the `offered` ones by name.

    Its other parameters are its *own*: a config can set them, and sweep them.
    """

    name: str
    call: Callable[..., Any]
    leading: Sequence[str] = ()
    offered: Sequence[str] = ()
    traits: Mapping[str, Any] | None = None  # a built-in's module; None for a user's function
    values: Mapping[str, Any] = field(default_factory=dict)  # of its own parameters

    @cached_property
    def _signature(self) -> inspect.Signature:
        try:
            return inspect.signature(getattr(self.call, "py_func", self.call))  # through numba
        except (TypeError, ValueError):  # compiled code may have none
            kind = inspect.Parameter.POSITIONAL_ONLY
            return inspect.Signature([inspect.Parameter(name, kind) for name in self.leading])

    @cached_property
    def _unnamed(self) -> dict[str, str]:
        """The parameters that stand in the place of a leading argument, under another name."""
        known, parameters = (*self.leading, *self.offered, *RANDOMNESS), self._signature.parameters
        return {
            name: meaning
            for (name, parameter), meaning in zip(parameters.items(), self.leading, strict=False)
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
            and (parameter.default is REQUIRED or name == meaning[0])
            and name not in known
            and meaning not in parameters
        }

    @cached_property
    def _sources(self) -> dict[str, str]:
        """What each parameter gets, unless it has a value of its own."""
        known = (*self.leading, *self.offered, *RANDOMNESS)
        sources = {
            name: name if name in known else self._unnamed.get(name)
            for name in self._signature.parameters
        }
        return {name: each for name, each in sources.items() if each and name not in self.values}

    @cached_property
    def _by_place(self) -> int:
        return sum(p.kind == p.POSITIONAL_ONLY for p in self._signature.parameters.values())

    @cached_property
    def own(self) -> dict[str, Any]:
        """Those that a config may set, with their defaults or REQUIRED.

        The x of fn(graph, x) is one, and gets the weights if it is not set.
        """
        known = (*self.leading, *self.offered, *RANDOMNESS)
        return {
            name: None if name in self._unnamed else parameter.default
            for name, parameter in self._signature.parameters.items()
            if name not in known
            and parameter.kind not in _LISTS
            and self._unnamed.get(name) != "graph"
        }

    def takes(self, *names: str) -> bool:
        return any(name in self._sources.values() for name in names)

    def returns(self, kind: type) -> bool:
        """Whether it is annotated to return this type."""
        annotation = self._signature.return_annotation
        return annotation is kind or str(annotation).rpartition(".")[2] == kind.__name__

    def trait(self, name: str, default: Any = None) -> Any:
        return (self.traits or {}).get(name, default)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """With those of its own parameters that `values` sets. None sets nothing."""
        chosen = {name: values[name] for name in self.own if values.get(name) is not None}
        for name, default in self.own.items():
            if default is REQUIRED and name not in chosen:
                raise InputError(f"{self.name} has no default for its parameter {name}: give it")
        return replace(self, values=chosen)

    def __call__(self, key: int, **given: Any) -> Any:
        """`key` is the source of the `seed` or `rng` that it may ask for."""
        if self.takes(*RANDOMNESS):
            given |= {
                "seed": key % 2**32,
                "rng": np.random.default_rng(key),
            }  # as all libraries take
        arguments = {name: given[source] for name, source in self._sources.items()}
        first = [arguments.pop(name) for name in list(arguments)[: self._by_place]]
        return self.call(*first, **arguments, **self.values)

    def wrong_result(self, result: object, problem: object) -> InputError:
        """An error that points at the function, as a traceback would."""
        code = getattr(inspect.unwrap(getattr(self.call, "py_func", self.call)), "__code__", None)
        place = ""
        if code:
            place = f'\n  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
        shown = (
            f"{result.dtype} of the shape {result.shape}"
            if isinstance(result, np.ndarray)
            else repr(result)[:200]
        )
        return InputError(f"{self.name} returned {shown}, but {problem}{place}")
