"""Parameters and their values as a reader of the paper would write them."""

import math
from collections.abc import Sequence
from typing import Any

from geodetect.studies.common.interface import Cell, Experiment

SYMBOLS = {
    **{"tau": "τ", "gamma": "γ", "w0": "w₀", "k_rule": "k", "intensity": "λ", "constant": "C"},
    **{"lambda_i": "λI", "lambda_s": "λs", "f1": "F1", "exact": "rate of exact recovery"},
}
_PHRASES = {
    ("correction", "degree_preserving"): "degree-preserving correction",
    ("correction", "as_printed"): "correction (2.3) as printed",
    ("correction", "none"): "no correction",
    ("weights", "iid"): "i.i.d. Pareto weights",
    ("weights", "quantile"): "Pareto quantiles as weights",
    ("weights", "none"): "no weights",
    ("norm", "euclidean"): "Euclidean norm",
    ("communities", 1): "one community",
    ("constant", "calibrated"): "calibrated C",
    ("constant", "least_risk"): "C of least risk",
}
_AFTER_VALUE = ("scaling", "norm", "model", "calibration", "kernel", "communities")


class Named(str):
    """A method's name, which still picks out its rows, with the label that readers see."""

    label: str


def with_labels(records: Sequence[Cell], experiment: Experiment) -> list[Cell]:
    """Cells, or rows of a summary, with their methods `Named`."""
    labels = {name: each["label"] for name, each in experiment.options["functions"].items()}
    labels |= experiment.options["figure"]["labels"]
    copies = [dict(record) for record in records]
    for record in (record for record in copies if record.get("method")):
        record["method"] = method = Named(record["method"])
        method.label = labels.get(method, str(method))
    return copies


def value_text(value: object) -> str:
    if value == math.inf:
        return "∞"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else str(getattr(value, "label", value))


def phrase(name: str, value: Any) -> str:
    """Such as "τ = 2.5", or "sparse scaling". A method goes by its label alone."""
    if name in ("method", "labels"):
        return value_text(value)
    if name in _AFTER_VALUE:
        return _PHRASES.get((name, value), f"{value_text(value)} {name}")
    symbol = SYMBOLS.get(name, name.replace("_", " "))
    return _PHRASES.get((name, value), f"{symbol} = {value_text(value)}")


def full_caption(experiment: Experiment, text: str) -> str:
    """A figure's caption, followed by all the parameters of its experiment."""
    options, parts = experiment.options, []
    for name, values in _values(with_labels(experiment.cells, experiment)).items():
        if name == "method":
            parts.append(f"method: {' or '.join(map(value_text, values))}")
        elif len(values) > 1 and not any(isinstance(value, str) for value in values):
            shown = values if len(values) <= 12 else [*values[:3], "…", values[-1]]
            parts.append(f"{phrase(name, shown[0])}, {', '.join(map(value_text, shown[1:]))}")
        elif name != "test":
            parts.append(" or ".join(phrase(name, value) for value in values))
    if options.get("half_width"):
        parts.append(f"graphs drawn until the half-width is {options['half_width']:g}")
    elif "replicates" in options:
        parts.append(f"{options['replicates']:,} graphs for each setting")
    parts += [phrase("level", options["level"])] if "level" in options else []
    return f"{text} Parameters: {'; '.join(parts)}; seed {experiment.seed}."


def _values(cells: Sequence[Cell]) -> dict[str, list[Any]]:
    found: dict[str, dict[Any, None]] = {}
    for cell in cells:
        for name, value in cell.items():
            if value is not None:
                found.setdefault(name, {})[value] = None
    return {name: list(values) for name, values in found.items()}
