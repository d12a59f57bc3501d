"""Results of table format 1, seen as if they had the present one. Their files stay as they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from geodetect.studies.common.interface import Experiment
from geodetect.studies.common.results import Results
from geodetect.sweep.figure_settings import FIGURE_KEYS

if TYPE_CHECKING:
    import pandas as pd


def upgraded(experiment: Experiment) -> Experiment:
    """In format 1 the methods were an option, and the model had fewer keys."""
    options, cells = dict(experiment.options), experiment.cells
    if experiment.study == "block_model":
        cells = [{"model": None} | cell for cell in cells]
    elif experiment.study != "network":
        cells = [{"model": None, "host": None} | cell for cell in cells]
    if experiment.study in ("detection", "identification", "size", "significance"):
        cells = [
            cell
            | {"method": name}
            | ({"calibration": "marginal"} if experiment.study == "detection" else {})
            | ({"constant": None} if "constant" in cell and name != "paper" else {})
            for cell in cells
            for name in options.get("method") or [cell["test"]]
        ]
    options["functions"] = {
        name: {"role": "method", "label": name, "axes": [], "figures": ["vertices"]}
        for name in {cell["method"] for cell in cells if "method" in cell}
    }
    options["figure"] = {key: field.default for key, field in FIGURE_KEYS.items()}
    return replace(experiment, options=options, cells=cells)


def renamed_figure(experiment: Experiment, name: str) -> str:
    """A comparison of sizes drew today's `errors` under the name `size`."""
    return (
        "errors"
        if experiment.study == "size" and experiment.options["method"] != ["paper"]
        else name
    )


class UpgradedResults(Results):
    def _read(self, name: str) -> "pd.DataFrame":
        table = super()._read(name)
        for new, old in (("statistic", "W"), ("members", "k")):
            if new not in table and old in table:
                table[new] = table[old]
        if "constant" in table and "method" in table:
            table["constant"] = table["constant"].where(table["method"] == "paper")
        return table

    def _matching(self, parameters: Mapping[str, Any], name: str) -> "pd.DataFrame":
        columns = self.table(name).columns
        return super()._matching({k: v for k, v in parameters.items() if k in columns}, name)
