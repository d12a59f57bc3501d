"""The parameters of a config's methods and models, which become axes of its grid."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from geodetect.core.checks import InputError
from geodetect.methods.common.function import Function
from geodetect.studies.common import fields
from geodetect.studies.common.interface import Cell, Field

_SET_LATER = {"k": 1, "intensity": 1}  # a search, or λI, gives them their values
Finder = Callable[[str], Function | None]
# The columns that studies write. An axis of the same name would be taken for one of them.
COLUMNS = re.compile(
    r"(mean_|sd_|null_mean_)?(seed|replicate|measure|cpu_seconds|purpose|edges|vertices|triangles"
    r"|W|statistic|p_value|power|risk|rejected|found|C|C_untuned|converged|min_weight|members"
    r"|flagged|correct|precision|recall|f1|m|k_\w+|size|bias|rms_error|coverage|with_estimate"
    r"|warning|probability_from|expected|stated|observed|vertex|weight|W_a|member|stands_for|zeros"
    r"|weight_from|weight_to|estimator|errors|exact|information|recovery|x|y|label|one|other"
    r"|lambda_mean_i|failed_condition|wrong_share|behind_genie|study|rows|figure|score|difference|graphs|other_\w+)(_low|_high)?"
)


def function_name(find: Finder) -> fields.Parser:
    """For a key that names a method or a model."""

    def parse(name: str, raw: Any) -> str:
        find(fields.text(name, raw))
        return raw

    return parse


class OwnParameters:
    """Of the functions that an experiment names, under the keys of the study's FUNCTIONS."""

    def __init__(self, layers: list[Mapping[str, Any]], study: Any) -> None:
        """`layers` are the experiment's keys and those of its rows."""
        reserved, self._study = {*study.PARAMETERS, *study.OPTIONS}, study
        self.functions: dict[str, Function] = {}
        self._keys: dict[str, str] = {}  # of each function, the config key that names it
        for key, find in getattr(study, "FUNCTIONS", {}).items():
            default = {**study.PARAMETERS, **study.OPTIONS}[key].default
            parse = fields.one_or_more(function_name(find))
            given = [layer[key] for layer in layers if layer.get(key)]
            everywhere = key in layers[0] or all(key in row for row in layers[1:])
            for raw in given if everywhere else [*given, default]:
                for name in parse(key, raw) if raw else ():
                    if function := find(name):
                        self.functions[name], self._keys[name] = function, key
        written = {key for layer in layers for key in layer}
        self.axes = {
            name: [key for key in self._checked(name, reserved, written) if key in written]
            for name in self.functions
        }
        models, methods = (
            {
                key
                for name, keys in self.axes.items()
                for key in keys
                if self._is_model(name) == kind
            }
            for kind in (True, False)
        )
        for key in models & methods:
            raise InputError(f"{key} is a parameter of both a model and a method: rename one")

    def _is_model(self, name: str) -> bool:
        return self._keys[name] == "model"

    def _checked(self, name: str, reserved: set[str], written: set[str]) -> Iterable[str]:
        for key in self.functions[name].own:
            if key in getattr(self._study, "FOR_MODELS", ()) and self._is_model(name):
                continue
            # A method's `k` might be meant as its own or as the model's, so it is never guessed.
            if key in reserved or (key in written and COLUMNS.fullmatch(key)):
                raise InputError(
                    f"{name} has a parameter {key}, and the study uses that name: rename it. An "
                    "estimator or a model that needs the model's parameters can take `model`"
                )
            yield key

    def fields(self) -> dict[str, Field]:
        return {key: Field(_value, None) for keys in self.axes.values() for key in keys}

    def settle(self, cell: Cell) -> Cell:
        """Blank the axes that none of a cell's functions has, so that those run once."""
        used = [
            name
            for name, key in self._keys.items()
            if key in self._study.OPTIONS or cell[key] == name
        ]
        values = dict.fromkeys(self.fields())
        for name in used:
            defaults = self.functions[name].own
            values |= {key: _like(defaults[key], cell[key]) for key in self.axes[name]}
            self.functions[name].with_values(cell | values | _SET_LATER)
        return cell | values

    def _short(self, name: str) -> str:
        """A user's function goes by its own name, unless another has the same."""
        short = name.rpartition(":")[2]
        return (
            short
            if [each.rpartition(":")[2] for each in self.functions].count(short) == 1
            else name
        )

    def description(self) -> dict[str, Any]:
        """What summaries and figures need, so that they import no method."""
        return {
            name: {
                "role": "model" if self._is_model(name) else "method",
                "label": function.trait("LABEL", self._short(name)),
                "axes": self.axes[name],
                "figures": list(
                    function.trait("FIGURES", [] if function.traits else ["reliability"])
                ),
            }
            for name, function in self.functions.items()
        }


def _value(name: str, raw: Any) -> Any:
    """A number, true or false, or else one line of text."""
    text = fields.text(name, raw)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.match(r"[-+.]?\d|-?\.?inf$|∞", text, re.IGNORECASE):
        with suppress(InputError):
            return fields.number(name, text)
    if not re.match(r"[^\W\d]|[./~]", text) or text.lower() == "nan":
        raise InputError(f"{name} must be a number, true, false, or text that starts with a letter")
    return text


def _like(default: Any, value: Any) -> Any:
    """2, 2.0 and 2e0 share their rows, so they must reach the function as one type."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    whole = math.isfinite(value) and value == int(value) and not isinstance(default, float)
    return int(value) if whole else float(value)
